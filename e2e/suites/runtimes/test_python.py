"""The Python SDK: its own tests, its examples on the cluster, and projects outside the checkout."""

import json
import os
import random
import sys

import pytest
import yaml

from support.commands import ROOT, run
from support.deployed import Deployed, assert_same
from support.manifests import READING_FIELDS, pipeline, publish, read, reading, step, stream
from support.python import EXAMPLES, SDK, install_sdk, load_example, offline, program
from support.tutorial import Shell, follow
from support.waiting import wait_for

PENSTOCK = os.environ.get("PENSTOCK", "penstock")


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    return install_sdk(tmp_path_factory.mktemp("sdk"))


def test_the_wheel_passes_the_sdks_tests(sdk):
    run(*sdk, sys.executable, "-m", "pytest", SDK / "tests", EXAMPLES)


def test_the_tutorial(namespace, tmp_path):
    follow("sdk-python.md", tmp_path, namespace, **offline())


@pytest.mark.full
def test_a_python_program_keeps_the_contract(sdk, kafka):
    address = os.environ["KAFKA_BOOTSTRAP"]
    run(PENSTOCK, "element", "verify", "--with", "limit=45", "--kafka", address, "--", *program(sdk, "above"))


@pytest.mark.full
def test_a_model_scores_pump_readings(namespace, kafka, tmp_path):
    dice = random.Random(1)
    usual = "".join(f"{dice.gauss(12, 0.5)},{dice.gauss(4, 0.1)},{dice.gauss(70, 2)}\n" for _ in range(300))
    history = f"--from-literal=readings.csv=current,pressure,temperature\n{usual}"
    namespace.kubectl("create", "configmap", "usual", history)
    units = {"amps": "A", "outlet": "bar", "motor": "[degF]"}
    fields = [*READING_FIELDS, *({"name": it, "type": "float", "unit": units[it], "optional": True} for it in units)]
    steps = read(), step("scored", "pump-score", history="usual"), publish()
    pumps = Deployed(namespace, kafka, [load_example("pump-score", tmp_path), stream(fields=fields), pipeline(*steps)])
    events = [reading(second, second) | {"amps": 12, "outlet": 4, "motor": 158} for second in range(600)]
    events[100]["outlet"], events[200]["amps"], events[300]["motor"] = 2.5, None, 212
    pumps.send(events)
    pumps.start()

    results = pumps.results(at_least=599)
    assert [event["value"] for event in results] == [second for second in range(600) if second != 200]
    assert [event["value"] for event in results if event["unusual"]] == [100, 300]
    [letter] = pumps.dead_letters(at_least=1)
    assert (letter["reason"], letter["original"]["value"]) == ("failed", 200)


FRAGILE = """
import os
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray
from penstock_element import Group, Input, Output, State, element

class Readings(Input):
    values: NDArray[np.int64]

@element
def fragile(readings: Readings) -> NDArray[np.bool_]:
    if 666 in readings.values:
        os._exit(1)
    return readings.values > 0

class Reading(Input):
    value: int

class Sum(State):
    total: int = 0

class Total(Output):
    total: int

@element
class Sessions:
    def on_event(self, reading: Reading, group: Group[Sum]) -> Total:
        group.state.total += reading.value
        group.wake_at(group.time + timedelta(hours=1))
        return Total(group.state.total)

    def on_alarm(self, group: Group[Sum]) -> Total:
        group.forget()
        return Total(-group.state.total)
"""


@pytest.mark.full
def test_state_and_timers_outlive_an_event_that_kills_the_interpreter(namespace, kafka, sdk, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "fragile"\ndependencies = ["numpy"]')
    (tmp_path / "fragile.py").write_text(FRAGILE)
    run(*sdk, PENSTOCK, "element", "pack", tmp_path)
    run(ROOT / "e2e/cluster/load", tmp_path / "dist/fragile.tar")
    namespace.apply((tmp_path / "dist/fragile.yaml").read_text())
    steps = read(), step("sifted", "fragile", values="value"), step("summed", "sessions", value="value"), publish()
    readings = stream(key=["device"], by_key=True, time={"maxDelay": "0s", "idleAfter": "never"})
    sums = Deployed(namespace, kafka, [readings, pipeline(*steps)], partitions=2)
    devices = ["one", "two", "three", "four"]
    sums.send(reading(second, value, device) for second, value in [(0, 1), (1, 0)] for device in devices)
    sums.start()
    sums.results(at_least=4)

    sums.send(
        [reading(2, 666), *(reading(at, value, it) for at, value in [(3, 2), (9000, 5), (9001, 0)] for it in devices)]
    )
    [pod] = sums.pods("sifted")

    def set_aside():
        pod.hurry()
        return sums.dead_letters()

    [letter] = wait_for("the deadly event to be set aside", set_aside, every=3)
    assert letter["original"]["value"] == 666
    totals = [(0, 1, 1), (3, 2, 3), (3, 2, -3), (9000, 5, 5)]
    expected = [reading(at, value, it) | {"total": total} for at, value, total in totals for it in devices]
    assert_same(sums.results(at_least=16), expected)


@pytest.mark.full
@pytest.mark.parametrize("name", ["json", "class", "element"])
def test_a_scaffold_works_as_it_is_whatever_its_name(name, sdk, tmp_path):
    shell = Shell.open(tmp_path)
    shell.run(f"penstock element new {name} --runtime python; cd {name}; {' '.join(sdk)} python -m pytest")


AWKWARD = r"""
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: output}
spec:
  description: '""'' \ {x} import os \'
  role: processor
  image: other
  inputs:
    - name: in
      fields:
        - {name: float, type: number, optional: true}
        - {name: größe, type: list, items: {type: float}}
        - {name: self, description: "a\nb \"\"\" \u202e"}
  parameters:
    - {name: 2nd, oneOf: ["a b", "", "\"", 3], default: ""}
    - {name: 2-nd, type: integer, min: -5000000000, default: 5000000000}
    - {name: time, type: record, members: [{name: time, type: timeOfDay, optional: true}, {name: for, type: duration}]}
  outputs:
    - {name: in, strategy: append, fields: [{name: "{self}!", like: self}, {name: "{float}?", type: boolean}]}
"""


@pytest.mark.full
def test_generated_code_has_the_description_that_it_came_from(sdk, tmp_path):
    files = ROOT.glob("element-images/*/src/elements/*/element.yaml")
    manifests = [yaml.safe_load(text) for text in [*(file.read_text() for file in files), AWKWARD]]
    unfit = {"union", "failover", "route", "pattern", "sparql-agent"}
    given = {it["metadata"]["name"]: it for it in manifests if not it["spec"].keys() & {"publishes", "listens"}}
    assert len(given) > 50
    shell = Shell.open(tmp_path)
    (shell.folder / "given.yaml").write_text(yaml.safe_dump_all(given.values()))
    for name in unfit:
        refusal = shell.run(f"penstock element new {name} --runtime python --from given.yaml", fails=True)
        assert "a Python element cannot have" in refusal
        del given[name]

    together = tmp_path / "together"
    together.mkdir()
    for number, (name, manifest) in enumerate(given.items()):
        (shell.folder / "one.json").write_text(json.dumps(manifest))
        shell.run(f"penstock element new {name} --runtime python --from one.json")
        (together / f"m{number}.py").write_text((shell.folder / name / "elements/__init__.py").read_text())
    shell.run(f"cd output; {' '.join(sdk)} python -m pytest")
    run("env", f"MYPYPATH={SDK}", "mypy", "--strict", "--config-file", SDK / "pyproject.toml", together)

    imports = "".join(f"import m{it}; e{it} = [*vars(m{it}).values()][-1]\n" for it in range(len(given)))
    (together / "everything.py").write_text(imports)
    printed = run(*sdk, sys.executable, "-m", "penstock_element", together / "everything.py", "describe")
    described = {it["metadata"]["name"]: essence(it["spec"]) for it in map(json.loads, printed.split("---\n")[1:])}
    assert described == {name: essence(manifest["spec"]) for name, manifest in given.items()}


def essence(spec):
    """Without what is said of the image, and what goes without saying."""

    def brief(node):
        if not isinstance(node, dict):
            return [brief(item) for item in node] if isinstance(node, list) else node
        return {key: brief(value) for key, value in node.items() if (key, value) != ("emits", "any")}

    of_the_image = {"image", "contract", "contractVersion", "groundings", "runtimes", "delivery"}
    # Only Penstock's own adapters keep state.
    of_the_image |= {"state"} if spec["role"] == "source" else set()
    return brief({key: value for key, value in spec.items() if key not in of_the_image})
