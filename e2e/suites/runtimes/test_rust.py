"""The Rust SDK: its example on the cluster, and projects that are built outside the checkout."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

from support.commands import ROOT, run
from support.manifests import pipeline, publish, read, reading, step, stream
from support.tutorial import Shell, follow

# The projects share their dependencies, which take minutes to build once. The cluster's namespace has no network.
CARGO = {
    "CARGO_TARGET_DIR": str(Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "scaffolds"),
    "CARGO_NET_OFFLINE": "true",
}


def test_a_packed_element_keeps_its_state_when_its_pod_goes(namespace, kafka, tmp_path):
    run(
        os.environ["PENSTOCK"], "element", "pack", Path(os.environ["PENSTOCK_BIN"]) / "examples/spike", "--to", tmp_path
    )
    run(ROOT / "e2e/cluster/load", tmp_path / "spike.tar")
    readings, results = kafka.create_topic(namespace.topic("readings")), namespace.topic("results")
    steps = read(), step("strayed", "spike", field="value", limit=10, weight=0.5), publish()
    manifests = yaml.safe_dump_all([stream(key=["device"], time={"maxDelay": "0s"}), pipeline(*steps)])
    namespace.apply((tmp_path / "spike.yaml").read_text(), *namespace.manifests(manifests))
    namespace.wait_ready("main")

    kafka.produce(readings, [reading(0, 100, "one"), reading(0, 0, "two"), reading(1, 200), reading(2, 150)])
    first = reading(1, 200) | {"usual": 100}
    assert kafka.events(results, at_least=1) == [first]
    namespace.kubectl("delete", "pods", "--all")
    kafka.produce(readings, [reading(3, 40, "two"), reading(4, 20, "two")])
    assert kafka.events(results, at_least=2) == [first, reading(3, 40, "two") | {"usual": 0}]


@pytest.mark.full
def test_the_tutorial(namespace, tmp_path):
    shell = follow("sdk-rust.md", tmp_path, namespace, **CARGO)
    element = (shell.folder / "src/main.rs").read_text().split("\n#[cfg(test)]")[0]
    assert len(element.splitlines()) < 40


MISTAKES = [
    ("field: Field<f64>", "field: f64", "write `Field<f64>`"),
    ("field: Field<f64>", "field: Field<f32>", "use `f64`, `i64`"),
    ("weight: f64", "weight: f32", "a parameter cannot be a `f32`"),
    ("limit: Amount", "limit: f64", "use `Amount`"),
    ("positive,", "positiv,", "a field with a similar name exists"),
    ("out: Append<Strayed>", "out: Strayed", "write `Append<Strayed>`"),
    ("#[derive(Fields)]\nstruct Strayed {", "struct Strayed {", "use a struct with `#[derive(Fields)]`"),
    ("usual: f64", "usual: u8", "an event cannot hold a `u8`"),
    ("self.weight *", "event.get(&self.weight)? *", "use it as it is"),
    ("impl Stateful for", "#[cfg(false)]\nimpl Stateful for", "add `impl Stateless for Slips`"),
    (
        "    fn on_event",
        "fn on_timer(&self, t: &mut Timer, _: &mut Group<Self>) -> Result { t.emit(&self.out, Strayed { usual: 0. }) }"
        "\nfn on_event",
        "make it a `Summary<T>`",
    ),
]


@pytest.mark.full
def test_the_compiler_names_the_fix(tmp_path):
    shell = Shell.open(tmp_path, **CARGO)
    shell.run("penstock element new slips; cd slips")
    main = shell.folder / "src/main.rs"
    sound = main.read_text()
    for right, wrong, fix in MISTAKES:
        assert right in sound
        main.write_text(sound.replace(right, wrong))
        assert fix in shell.run("cargo build", fails=True)


AWKWARD = """
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: event}
spec:
  description: "*/ \\"quoted\\"\\n} fn main() {} \\u202e"
  role: processor
  image: other
  inputs:
    - name: in
      fields:
        [{name: type, type: number}, {name: größe, type: list, items: {type: float}}, {name: self, optional: true}]
  parameters:
    - {name: 2nd, oneOf: ["a b", a-b, "", "\\"", Self], description: "```"}
    - {name: 2-nd, type: integer, min: -5000000000, default: 5000000000}
    - {name: Option, type: record, members: [{name: fn, oneOf: [NUMBERS]}]}
  outputs:
    - {name: event, strategy: append, fields: [{name: "{type}!", like: type}, {name: "{self}?", type: boolean}]}
""".replace("NUMBERS", ", ".join(map(str, range(200))))


@pytest.mark.full
def test_generated_code_has_the_description_that_it_came_from(tmp_path):
    files = ROOT.glob("element-images/*/src/elements/*/element.yaml")
    manifests = [yaml.safe_load(text) for text in [*(file.read_text() for file in files), AWKWARD]]
    given = {it["metadata"]["name"]: it for it in manifests if can_be_generated(it["spec"])}
    assert len(given) > 50
    shell = Shell.open(tmp_path, **CARGO)
    (shell.folder / "given.yaml").write_text(yaml.safe_dump_all(given.values()))
    shell.run("\n".join(f"penstock element new {name} --from given.yaml" for name in given))

    # One program of them all, since linking is slow.
    modules, elements = "", ""
    for number, name in enumerate(given):
        code = (shell.folder / name / "src/main.rs").read_text()
        element = re.search(r"main::<(\w+)>", code)[1]
        code = re.sub(r"^(struct|enum) ", r"pub \1 ", code, flags=re.MULTILINE).replace("#![recursion_limit", "// ")
        (shell.folder / f"event/src/m{number}.rs").write_text(code)
        modules, elements = f"{modules}mod m{number};", f"{elements}.and::<m{number}::{element}>()"
    shell.run("cd event; cargo test")
    (shell.folder / "src/main.rs").write_text(
        '#![recursion_limit = "8192"]\n#![deny(warnings)]\n'
        f"{modules} fn main() -> std::process::ExitCode {{ penstock_element::Elements::default(){elements}.main() }}"
    )
    described = [json.loads(text) for text in shell.run("cargo run --quiet describe").split("---\n")[1:]]

    assert len(described) == len(given)
    for manifest in described:
        assert essence(manifest["spec"]) == essence(given[manifest["metadata"]["name"]]["spec"])


def can_be_generated(spec):
    return "publishes" not in spec and not (spec["role"] == "source" and "state" in spec)


def essence(spec):
    """Without what is said of the image, and what goes without saying."""

    def brief(node):
        if not isinstance(node, dict):
            return [brief(item) for item in node] if isinstance(node, list) else node
        return {key: brief(value) for key, value in node.items() if (key, value) != ("emits", "any")}

    of_the_image = {"image", "contract", "contractVersion", "groundings", "runtimes"}
    return brief({key: value for key, value in spec.items() if key not in of_the_image})
