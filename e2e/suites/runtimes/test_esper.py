"""The element `epl`: Esper on event time, exactly once."""

import json
import os
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from suites.operations.secured_kafka import SecuredKafka, operator_rights, secret, tenant_rights
from support.commands import ROOT, attempt
from support.deployed import Deployed, assert_same
from support.jvm import jvm_command, load_jvm_image
from support.manifests import START, TWO_DAYS, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

PENSTOCK = Path(os.environ["PENSTOCK_BIN"], "penstock")
EXAMPLE = ROOT / "element-images/jvm/esper/src/main/resources/elements/epl/example.yaml"
DEVICE_AND_TOTAL = [{"name": "device", "type": "string"}, {"name": "total", "type": "integer"}]


def epl(statement, **parameters):
    return step("query", "epl", statement=statement, output=DEVICE_AND_TOTAL, **parameters)


def totals(window, **parameters):
    return epl(f"select device, sum(value) as total from input{window} group by device", **parameters)


@pytest.fixture
def deploy(namespace, kafka):
    load_jvm_image("esper")
    return lambda *documents, partitions=1: Deployed(namespace, kafka, documents, partitions)


def test_a_pattern_goes_by_event_time(deploy):
    rises = epl(
        "select a.device as device, b.value - a.value as total from pattern"
        " [every a=input -> b=input(device = a.device, value > a.value + 10) where timer:within(1 min)]"
    )
    readings = stream(time={"idleAfter": "never", "maxDelay": "30s"})
    deployed = deploy(readings, pipeline(read(), rises | {"where": "value < 1000"}, publish()))
    out_of_order = [reading(20, 75, "a"), reading(0, 60, "a")]
    too_slow = [reading(30, 60, "b"), reading(40, 5000, "b"), reading(100, 90, "b")]
    deployed.send([*out_of_order, *too_slow, reading(25, 99, "a"), reading(TWO_DAYS)])
    deployed.apply()
    assert deployed.results(1) == [{"device": "a", "total": 15}]
    [late] = deployed.dead_letters(1)
    assert (late["reason"], late["step"], late["original"]) == ("late", "query", reading(25, 99, "a"))
    assert late["source"] == {"streams": ["readings"], "partition": 0, "offset": 5}


@pytest.mark.full
@pytest.mark.parametrize("seconds", [None, 50], ids=["all of the past", "a horizon"])
def test_a_pod_killed_midway_loses_and_doubles_nothing(deploy, seconds):
    query = totals(f"#time({seconds} sec)", horizon=f"{seconds}s") if seconds else totals("")
    if seconds:
        # Only a row for each event, and none when one leaves the window.
        query["with"]["statement"] = query["with"]["statement"].replace("as total", "as total, value")
    deployed = deploy(stream(), pipeline(read(), query, publish()), partitions=3)
    deployed.start()
    events = [reading(second, second % 97, f"d{second % 12}") for second in range(6000)]
    [pod] = deployed.pods("query")
    for start in (0, 2000, 4000):
        deployed.send(events[start : start + 1000])
        deployed.results(start + 500)
        deployed.send(events[start + 1000 : start + 2000])
        if start == 0:
            pod.crash()
        elif start == 2000:
            deployed.namespace.kubectl("delete", "pod", pod.name)
    for partition in range(3):
        deployed.send([reading(TWO_DAYS)], partition=partition)

    def total(now):
        seen = events[max(now - seconds + 1, 0) if seconds else 0 : now + 1]
        return sum(event["value"] for event in seen[::-12])

    expected = [{"device": event["device"], "total": total(now)} for now, event in enumerate(events)]
    assert_same(deployed.results(len(events)), expected)
    assert deployed.dead_letters() == []
    [state] = deployed.metric("query", "penstock_step_state_bytes")
    assert state < 50_000 if seconds else state > 100_000


@pytest.mark.full
def test_a_run_ends_at_until_and_time_goes_on_to_the_next_step(deploy):
    batches = totals("#time_batch(10 sec, 0L)")
    sums = step("sums", "window-aggregate", fields=["total"], functions=["sum"], window="20s")
    until = datetime.fromtimestamp(START + 40, UTC).isoformat()
    deployed = deploy(stream(idle_after="2s"), pipeline(read(), batches, sums, publish(), until=until), partitions=2)
    deployed.send([reading(second, second) for second in range(50)])
    deployed.apply()
    deployed.namespace.wait_condition("pipeline", "main", reason="Completed")
    assert [result["total_sum"] for result in deployed.results()] == [sum(range(20)), sum(range(20, 40))]
    assert deployed.dead_letters() == []


@pytest.mark.full
def test_a_statement_that_calls_java_is_refused_and_can_be_mended(deploy):
    query = epl("select System.getProperty('java.version') as device, value as total from input")
    deployed = deploy(stream(), pipeline(read(), query, publish()))
    deployed.send([reading(0, 7), reading(TWO_DAYS)])
    deployed.apply()
    wait_for("the reason", lambda: any("method `getProperty`" in pod.logs() for pod in deployed.pods("query")))
    deployed.step("query")["with"]["statement"] = "select device, value as total from input"
    deployed.apply(onStateChange="reset")
    assert deployed.results(1) == [{"device": "one", "total": 7}]


@pytest.mark.full
def test_a_horizon_can_be_added_to_a_running_step_and_one_that_is_too_short_is_reported(deploy):
    deployed = deploy(stream(), pipeline(read(), totals(""), publish()))
    deployed.start()
    [pod] = deployed.pods("query")
    revision = pod.fetch("/invocation")
    deployed.step("query")["with"]["horizon"] = "5s"
    deployed.start()
    wait_for("the pod to take it in", lambda: pod.fetch("/invocation") != revision)
    for second in range(0, 60, 4):
        deployed.send([reading(second, 1)])
        deployed.results(second // 4)
    pod.crash()
    [letter] = deployed.dead_letters(1)
    assert letter["reason"] == "failed" and "looks further back than `horizon`" in letter["message"]


@pytest.mark.full
def test_the_example_runs_without_a_cluster(tmp_path):
    example = yaml.safe_load(EXAMPLE.read_text())
    [(name, spec)], [(printed, expected)] = example["streams"].items(), example["output"].items()
    manifests, events = tmp_path / "manifests.yaml", tmp_path / "events.jsonl"
    manifests.write_text(yaml.safe_dump_all([stream(name, **spec), pipeline(*example["steps"], publish())]))
    events.write_text("".join(f"{json.dumps(event)}\n" for event in example["input"][name]))
    element = f"--element=epl={shlex.join(jvm_command('esper'))}"
    done = attempt(PENSTOCK, "run", manifests, f"--input={name}={events}", f"--print={printed}", element)
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected, done.stderr


@pytest.mark.full
def test_it_keeps_the_contract(kafka, tmp_path):
    manifests = tmp_path / "manifests.yaml"
    manifests.write_text(yaml.safe_dump_all([stream(), pipeline(read(), totals("#length(5)"), publish())]))
    done = attempt(PENSTOCK, "element", "verify", manifests, f"--kafka={kafka.bootstrap}", "--", *jvm_command("esper"))
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.full
@pytest.mark.alone
def test_a_kafka_that_asks_for_a_password_or_a_certificate(installation, new_namespace, kafka, tmp_path):
    load_jvm_image("esper")
    plant, home = new_namespace(), installation.home
    broker = SecuredKafka(home, kafka.bootstrap.split(":")[0], tmp_path)
    home.apply(secret(broker.admit("operator", operator_rights(plant.topic(""))), "penstock-operator-kafka"))
    plant.apply(secret(broker.admit("plant", tenant_rights(plant))))
    deployed = Deployed(plant, broker.superuser, [stream(), pipeline(read(), totals(""), publish())])
    deployed.send([reading(0, 1)])

    def install(listener, **security):
        address = broker.addresses[listener]
        installation.install(plant, kafka={"bootstrapServers": address, "security": security})
        deployed.apply()
        wait_for(
            "a pod at that address", lambda: any(address in it.fetch("/invocation") for it in deployed.pods("query"))
        )

    install("scram", tls=True, sasl="SCRAM-SHA-512")
    deployed.send([reading(10, 1)])
    assert deployed.results(1) == [{"device": "one", "total": 1}]
    install("mutual", tls=True, clientCertificate=True)
    deployed.send([reading(20, 1)])
    assert deployed.results(2)[1:] == [{"device": "one", "total": 2}]
