"""`penstock element verify` passes elements that keep the contract, and names the rule that any other breaks."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support.commands import ROOT, attempt, run

PENSTOCK, BIN = os.environ["PENSTOCK"], Path(os.environ["PENSTOCK_BIN"])
SHELL = ROOT / "element-images/shell"
UNRULY = [sys.executable, Path(__file__).with_name("unruly.py")]
PLAIN_CHECKS = "ready description invocation metrics position events fields copies emits bad-input stop restart kill"

PIPELINE = """
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  fields: [{name: pump, type: string}, {name: heat, type: float, unit: Cel}]
  grounding: {topic: readings}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: margins}
spec:
  steps:
    - {name: readings, stream: pump}
    - {name: margin, element: headroom, with: {level: heat, limit: 176 °F}}
    - {name: tight, element: numeric-filter, with: {field: headroom, operator: "<", value: 10 K}}
    - {name: alerts, element: kafka-publisher, with: {topic: alerts}}
"""


def verify(*arguments):
    """The messages of the checks, by their outcomes and names."""
    done = attempt(PENSTOCK, "element", "verify", "--output=json", *arguments)
    assert done.stdout, done.stderr
    outcomes = {"passed": {}, "failed": {}, "skipped": {}}
    for check in json.loads(done.stdout)["checks"]:
        outcomes[check["outcome"]][check["name"]] = check.get("message")
    assert done.returncode == (1 if outcomes["failed"] else 0)
    return outcomes


def test_a_shell_script_keeps_the_plain_contract():
    outcomes = verify("--", SHELL / "headroom")
    assert list(outcomes["passed"]) == PLAIN_CHECKS.split(), outcomes


@pytest.mark.full
def test_the_shell_script_runs_on_the_cluster(namespace, kafka):
    element = yaml.safe_load((SHELL / "element.yaml").read_text())
    element["spec"]["image"] = run(ROOT / "e2e/cluster/load", "shell").strip()
    readings = kafka.create_topic(namespace.topic("readings"), partitions=2)
    namespace.apply(element, *namespace.manifests(PIPELINE))
    pipeline = namespace.wait_ready("margins")
    kafka.produce(readings, [{"pump": "a", "heat": 60}, b"{", {"pump": "b", "heat": 75.5}], partition=0)
    kafka.produce(readings, [{"pump": "c", "heat": 81}], partition=1)

    alerts = sorted(kafka.events(namespace.topic("alerts"), at_least=2), key=lambda event: event["pump"])
    assert alerts == [{"pump": "b", "heat": 75.5, "headroom": 4.5}, {"pump": "c", "heat": 81, "headroom": -1}]
    [letter] = kafka.events(pipeline["status"]["deadLetterTopic"], at_least=1)
    assert (letter["reason"], letter["step"], letter["original"]) == ("undecodable", "margin", "{")


@pytest.mark.full
def test_an_image_is_verified_with_its_own_description():
    runners = [name for name in ["docker", "podman"] if shutil.which(name) and attempt(name, "info").returncode == 0]
    if not runners:
        pytest.skip("it takes docker or podman")
    run(ROOT / "deploy/images/build", "shell")
    loaded = run(runners[0], "load", "--input", Path(os.environ["PENSTOCK_IMAGES"], "shell.tar"))
    outcomes = verify("--image", loaded.split()[-1])
    assert list(outcomes["passed"]) == PLAIN_CHECKS.split(), outcomes


@pytest.mark.full
def test_a_stateful_element_of_the_sdk_keeps_the_native_contract(kafka):
    outcomes = verify("--kafka", kafka.bootstrap, "--", BIN / "examples/spike")
    assert not outcomes["failed"], outcomes
    assert {"progress", "order", "partitions", "until", "restart", "kill", "bare-events"} <= set(outcomes["passed"])


@pytest.mark.full
def test_the_built_in_broker_says_what_it_cannot_show():
    parameters = ["--with=fields=[sample_number]", "--with=functions=max", "--with=window=1m"]
    outcomes = verify("--element=window-aggregate", *parameters, "--", BIN / "penstock-standard")
    assert not outcomes["failed"] and "restart" in outcomes["passed"], outcomes
    assert "--kafka" in outcomes["skipped"]["kill"]


@pytest.mark.full
def test_a_source_is_verified_by_what_it_emits():
    outcomes = verify("--element=simulator", "--", BIN / "penstock-standard")
    assert list(outcomes["passed"]) == ["ready", "description", "invocation", "metrics", "fields", "stop"], outcomes


@pytest.mark.full
@pytest.mark.parametrize(
    ("contract", "fault", "failures"),
    [
        ("plain", "none", {}),
        ("plain", "never-ready", {"ready": "/readyz answers 404"}),
        ("plain", "other-description", {"description": "differs in `title`"}),
        ("plain", "other-invocation", {"invocation": "not the graph"}),
        ("plain", "prose", {"metrics": "all is well"}),
        ("plain", "idle-task", {"metrics": "less than its 2 tasks"}),
        ("plain", "never-commits", {"position": "240 records"}),
        ("plain", "fussy", {"events": "a quote"}),
        ("plain", "wrong-type", {"fields": "`twice`"}),
        ("plain", "null", {"fields": "`twice`"}),
        ("plain", "out-of-range", {"fields": "`range`"}),
        ("plain", "further-field", {"fields": "`thrice`"}),
        ("plain", "changes-a-field", {"copies": "no event that went in"}),
        ("plain", "drops-some", {"emits": "`emits: one`"}),
        ("plain", "crashes", {"bad-input": "UnicodeDecodeError"}),
        ("plain", "no-dead-letters", {"bad-input": "0 of 3"}),
        ("plain", "ignores-sigterm", {"stop": "still runs 20 s"}),
        ("plain", "ends-badly", {"stop": "exit status: 3"}),
        ("plain", "commits-first", {"kill": "it lost"}),
        ("plain", "drops-work", {"restart": "it lost", "kill": "it lost"}),
        ("native", "none", {}),
        ("native", "no-progress", {"progress": "has not had progress"}),
        ("native", "early-progress", {"order": "not marked late"}),
        ("native", "ignores-key", {"partitions": "its key picks"}),
        ("native", "integer-for-float", {"fields": "must be of type float"}),
        ("native", "no-reload", {"reload": "penstock_invocation_info"}),
        ("native", "no-until", {"until": "0 of its 2 tasks"}),
        ("native", "no-transactions", {"kill": "too many"}),
        ("native", "forgets", {"restart": "lost its state", "kill": "lost its state"}),
        ("native", "claims-json", {"bare-events": "not a native record"}),
    ],
)
def test_a_broken_rule_fails_its_own_check_and_no_other(request, contract, fault, failures):
    broker = ["--kafka", request.getfixturevalue("kafka").bootstrap] if contract == "native" else []
    outcomes = verify(*broker, "--timeout=30s", "--", *UNRULY, contract, fault)
    assert set(outcomes["failed"]) == set(failures), outcomes
    assert all(words in outcomes["failed"][check] for check, words in failures.items()), outcomes
    assert failures or not outcomes["skipped"], outcomes
