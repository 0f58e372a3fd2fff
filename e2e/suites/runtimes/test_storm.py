"""The example of a Storm bolt as an element, at least once."""

import os
from pathlib import Path

import pytest
import yaml

from support.commands import ROOT, attempt
from support.deployed import Deployed, difference
from support.jvm import jvm_command, load_jvm_image
from support.manifests import pipeline, publish, read, step, stream
from support.waiting import wait_for

DESCRIPTION = ROOT / "element-images/jvm/storm-example/src/main/resources/element.yaml"


def dew_points(namespace, kafka, unit, partitions=1):
    element = yaml.safe_load(DESCRIPTION.read_text())
    element["spec"]["image"] = load_jvm_image("storm-example")
    fields = [
        {"name": "device", "type": "string"},
        {"name": "heat", "type": "float", "unit": unit},
        {"name": "damp", "type": "float", "unit": "%"},
    ]
    dew = step("dew", "dew-point", temperature="heat", humidity="damp")
    return Deployed(namespace, kafka, [element, stream(fields=fields), pipeline(read(), dew, publish())], partitions)


def test_a_bolt_gets_its_units_and_what_it_cannot_take_is_a_dead_letter(namespace, kafka):
    deployed = dew_points(namespace, kafka, "°F")
    deployed.send([{"device": device, "heat": 68, "damp": damp} for device, damp in [("a", 100), ("b", 0), ("c", 50)]])
    deployed.apply()
    found = [(result["device"], round(result["dewPoint"], 1)) for result in deployed.results(2)]
    assert found == [("a", 20.0), ("c", 9.3)]
    [letter] = deployed.dead_letters(1)
    assert (letter["reason"], letter["step"]) == ("failed", "dew") and "a humidity above 0" in letter["message"]


@pytest.mark.full
def test_a_pod_killed_midway_loses_nothing(namespace, kafka):
    deployed = dew_points(namespace, kafka, "Cel", partitions=2)
    deployed.start()
    events = [{"device": f"d{number}", "heat": 20, "damp": 50} for number in range(30_000)]
    [pod] = deployed.pods("dew")
    deployed.send([b"not JSON", *events])
    deployed.results(1)
    pod.crash()

    def lost():
        found = [result["device"] for result in deployed.results(len(events))]
        return difference(found, [event["device"] for event in events]).get("lost")

    wait_for("every event's result", lambda: not lost())
    assert {letter["reason"] for letter in deployed.dead_letters(1)} == {"undecodable"}


@pytest.mark.full
def test_it_keeps_the_contract(kafka):
    penstock = Path(os.environ["PENSTOCK_BIN"], "penstock")
    done = attempt(penstock, "element", "verify", f"--kafka={kafka.bootstrap}", "--", *jvm_command("storm-example"))
    assert done.returncode == 0, done.stdout + done.stderr
