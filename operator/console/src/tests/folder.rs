use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::{Value, json};

use super::Served;
use crate::store::Folder;

const STREAM: &str = "# The pump.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  fields: [{name: time, type: timestamp}, {name: oil, type: float, unit: Cel}]
  grounding: {protocol: kafka, format: json, topic: pump}
";
const PIPELINE: &str = "apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata:
  name: hot   # not cold
spec:
  steps:
    - {name: readings, stream: pump}
    - {name: limit, element: numeric-filter, with: {field: oil, operator: '>', value: 80 °C}}
    - {name: alerts, element: kafka-publisher, with: {topic: alerts}}

# The end.
";
const FOREIGN: &str = "apiVersion: v1\nkind: Service\nmetadata:   {name: 'hot'}  ";
const HOT: &str = "resources/Pipeline/hot";

fn names(list: Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|resource| resource["name"].as_str().unwrap().into()).collect()
}

#[test]
fn an_edit_changes_no_other_byte_of_its_file() {
    let plain = format!("---\n{STREAM}--- # next\n{PIPELINE}---\n{FOREIGN}");
    for text in [format!("\u{feff}{}", plain.replace('\n', "\r\n")), plain] {
        let console = Served::folder(&[("deep/all.yml", &text)]);
        fs::set_permissions(console.path("deep/all.yml"), PermissionsExt::from_mode(0o640)).unwrap();
        let opened = console.get(HOT);
        assert_eq!((&opened["yaml"], &opened["file"]), (&json!(PIPELINE), &json!("deep/all.yml")));

        let (status, saved) = console.edit(HOT, "80 °C", "90 °C");

        assert_eq!((status, &saved["version"]), (200, &console.get(HOT)["version"]));
        assert_eq!(console.read("deep/all.yml"), text.replace("80 °C", "90 °C"));
        assert_eq!(fs::metadata(console.path("deep/all.yml")).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(console.path("deep")).unwrap().count(), 1);
    }
}

#[test]
fn a_deletion_takes_only_its_document_and_at_last_the_file() {
    let console = Served::folder(&[("a.yaml", &format!("{PIPELINE}---\n{STREAM}"))]);
    assert_eq!(console.ask("DELETE", HOT, json!({})).0, 204);
    assert_eq!(console.read("a.yaml"), STREAM);
    fs::write(console.path("a.yaml"), format!("{STREAM}---\n{PIPELINE}")).unwrap();
    assert_eq!(console.ask("DELETE", HOT, json!({})).0, 204);
    assert_eq!(console.read("a.yaml"), STREAM);
    assert_eq!(console.ask("DELETE", "resources/EventStream/pump", json!({})).0, 204);
    assert!(!console.path("a.yaml").exists());
}

#[test]
fn edits_on_disk_show_and_are_not_overwritten() {
    let text = format!("{STREAM}---\n{PIPELINE}");
    let console = Served::folder(&[("a.yaml", &text)]);
    let mine = json!({"yaml": PIPELINE.replace("80", "90"), "version": console.get(HOT)["version"]});

    fs::write(console.path("a.yaml"), text.replace("80", "100")).unwrap();
    assert_eq!(console.get("resources/Pipeline")[0]["manifest"]["spec"]["steps"][1]["with"]["value"], "100 °C");
    assert_eq!(console.ask("PUT", HOT, mine.clone()).1["conflict"], "changed");
    assert_eq!(console.ask("PUT", HOT, json!({"yaml": PIPELINE})).1["conflict"], "exists");

    fs::write(console.path("a.yaml"), text.replace("The pump", "A neighbour")).unwrap();
    assert_eq!(console.ask("PUT", HOT, mine).0, 200);
    assert_eq!(console.read("a.yaml"), text.replace("The pump", "A neighbour").replace("80", "90"));
}

#[test]
fn a_new_resource_gets_a_file_of_its_own_and_names_its_namespace_if_it_must() {
    let console = Served::folder(&[("hot.yaml", FOREIGN)]);
    let (status, tried) = console.ask("PUT", HOT, json!({"yaml": format!("---\n{PIPELINE}"), "dryRun": true}));
    assert_eq!((status, &tried["warnings"][0]["code"]), (200, &json!("unknown-stream")));
    assert!(!console.path("hot-pipeline.yaml").exists());
    console.ask("PUT", HOT, json!({"yaml": format!("---\n{PIPELINE}")}));
    assert_eq!([console.read("hot.yaml"), console.read("hot-pipeline.yaml")], [FOREIGN, PIPELINE]);

    console.ask("PUT", "/api/namespaces/lab/resources/EventStream/pump", json!({"yaml": STREAM}));
    console.ask("PUT", "/api/namespaces/lab/resources/Pipeline/hot", json!({"yaml": PIPELINE}));
    assert_eq!(console.read("pump.yaml"), STREAM.replace("{name: pump}", "{name: pump, namespace: lab}"));
    assert_eq!(console.read("hot-pipeline-lab.yaml"), PIPELINE.replace("cold\n", "cold\n  namespace: lab\n"));
    assert_eq!(console.get("/api/session")["namespaces"], json!(["default", "lab"]));
    assert_eq!(console.get("resources/EventStream"), json!([]));
}

#[test]
fn errors_keep_a_manifest_out_and_what_it_breaks_is_told() {
    let text = format!("{STREAM}---\n{PIPELINE}");
    let console = Served::folder(&[("a.yaml", &text)]);
    let (status, refusal) = console.edit(HOT, "80 °C", "3 bar");
    assert_eq!((status, &refusal["diagnostics"][0]["line"]), (422, &json!(8)));
    for wrong in ["", "a: [", &text, STREAM, &PIPELINE.replace("hot ", "other "), &format!("{PIPELINE}---\n{FOREIGN}")]
    {
        assert_eq!(console.edit(HOT, PIPELINE, wrong).0, 422, "{wrong}");
    }
    assert_eq!(console.read("a.yaml"), text);

    let (status, saved) = console.edit("resources/EventStream/pump", "Cel", "bar");
    assert_eq!((status, &saved["warnings"][0]["resource"]["name"]), (200, &json!("hot")));
    assert_eq!(console.ask("POST", "check", json!({"yaml": ""})).1["diagnostics"][0]["line"], 16);
    // It was wrong before, so that is no reason to refuse another edit.
    assert_eq!(console.edit(HOT, "not cold", "to be mended").0, 200);
}

#[test]
fn nothing_outside_the_folder_is_read_or_written() {
    let console = Served::folder(&[("../outside/hot.yaml", PIPELINE), (".hidden/hot.yaml", PIPELINE)]);
    symlink("../outside", console.path("linked")).unwrap();
    symlink("../outside/hot.yaml", console.path("hot.yaml")).unwrap();
    assert_eq!(console.get("resources/Pipeline"), json!([]));

    let escaping = json!({"yaml": PIPELINE.replace("hot ", "../new ")});
    assert_eq!(console.ask("PUT", "resources/Pipeline/..%2Fnew", escaping).0, 422);
    assert_eq!(console.ask("PUT", HOT, json!({"yaml": PIPELINE.replace("80", "90")})).1["file"], "hot-pipeline.yaml");
    assert_eq!(console.read("../outside/hot.yaml"), PIPELINE);
}

#[test]
fn json_stays_json_and_a_list_is_left_alone() {
    let graph = |name| json!({"apiVersion": "penstock.dev/v1alpha1", "kind": "KnowledgeGraph", "metadata": {"name": name}, "spec": {"description": "old"}});
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [graph("listed")]}).to_string();
    let console = Served::folder(&[("one.json", &graph("one").to_string()), ("list.json", &list)]);

    assert_eq!(console.edit("resources/KnowledgeGraph/one", "\"old\"", " new").0, 200);
    assert_eq!(serde_json::from_str::<Value>(&console.read("one.json")).unwrap()["spec"]["description"], "new");
    assert_eq!(console.edit("resources/KnowledgeGraph/listed", "old", "new").0, 422);
    assert_eq!(console.read("list.json"), list);
}

#[test]
fn an_export_is_listed_but_belongs_to_its_pipeline() {
    let exporting = PIPELINE.replace("spec:\n", "spec:\n  exports: [{step: limit, as: hot-oil}]\n");
    let console = Served::folder(&[("a.yaml", STREAM), ("b.yaml", &exporting)]);
    assert_eq!(names(console.get("resources/EventStream")), ["hot-oil", "pump"]);
    assert_eq!(console.get("resources/EventStream/hot-oil")["managedBy"]["source"], "Pipeline hot");
    assert_eq!(console.ask("DELETE", "resources/EventStream/hot-oil", json!({})).0, 422);
}

#[test]
fn a_project_is_kept_until_a_manifest_changes_and_samples_are_found_by_name() {
    let files = [("a.yaml", STREAM), ("data/pump.CSV", "oil\n1\n"), ("fan.json", r#"{"apiVersion": "v1"}"#)];
    let console = Served::folder(&files);
    let folder = Folder::open(&console.path(""), "default".into()).unwrap();
    let first = folder.project("default").unwrap();
    assert!(std::sync::Arc::ptr_eq(&first, &folder.project("default").unwrap()));
    fs::write(console.path("b.yaml"), PIPELINE).unwrap();
    assert_eq!(folder.project("default").unwrap().manifests.documents.len(), 2);
    assert_eq!(folder.sample("pump"), Some(folder.path().join("data/pump.CSV")));
    assert_eq!((folder.sample("fan"), folder.sample("../plant/data/pump")), (None, None));
}
