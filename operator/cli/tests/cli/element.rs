//! `penstock element new` and `pack`, as far as they need no compiler.

use super::{Desk, resource};

fn element(name: &str, parameter: &str) -> String {
    let spec = format!("role: sink\n  image: x\n  inputs: [{{name: in}}]\n  parameters: [{parameter}]");
    resource("PipelineElement", name, &spec)
}

#[test]
fn a_new_project_has_its_name_and_overwrites_nothing() {
    let desk = Desk::new();
    desk.penstock("element new pump-2").ok();
    assert!(desk.read("pump-2/src/main.rs").contains("#[element(name = \"pump-2\")]\nstruct Pump2 {"));
    assert!(desk.read("pump-2/Cargo.toml").contains("name = \"pump-2\""));
    assert!(desk.read("pump-2/pipeline.yaml").contains("element: \"pump-2\""));
    desk.penstock("element new pump-2").fails(1, &["exists already"]);
}

#[test]
fn what_cannot_start_a_project_is_refused() {
    let two = element("one", "") + &element("two", "{name: limit, type: duration, optional: true}");
    let desk = Desk::new().with("two.yaml", two).with("bad.yaml", element("one", "{name: x, type: float, unit: nope}"));
    for name in ["../up", "Pump", "2nd", "a.b", "a--b", "a-"] {
        desk.penstock(&format!("element new {name}")).fails(2, &["small letters"]);
    }
    desk.penstock("element new build").fails(1, &["my-build"]);
    desk.penstock("element new a --sdk .").fails(1, &["not a checkout"]);
    desk.penstock("element new a --from none.yaml").fails(1, &["none.yaml"]);
    desk.penstock("element new a --from bad.yaml").fails(1, &["unknown-unit", "bad.yaml"]);
    desk.penstock("element new a --from two.yaml").fails(1, &["several elements", "`two`"]);
    assert!(!desk.0.path().join("a").exists());
    desk.penstock("element new two --from two.yaml").ok();
    assert!(desk.read("two/src/main.rs").contains("    #[parameter]\n    limit: Option<Duration>,\n"));
}

#[test]
fn what_cannot_be_packed_is_refused() {
    let desk = Desk::new().with("script.sh", "#!/bin/sh\n");
    desk.penstock("element pack").fails(1, &["Cargo.toml", "penstock element new"]);
    desk.penstock("element pack script.sh").fails(1, &["not a compiled program"]);
    desk.penstock("element pack /bin/true").fails(1, &["describes no element"]);
    desk.penstock("element pack /bin/false").fails(1, &["does not describe"]);
    desk.penstock("element pack --image Big/Name").fails(2, &["cannot name an image"]);
}
