"""What a stage's pod finds in its events, and what it does with those that a topic refuses."""

import json
import time

import pytest

from support.deployed import Deployed
from support.manifests import READING_FIELDS, START, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

pytestmark = pytest.mark.full


def test_silent_members_are_named_and_remembered(namespace, kafka):
    fields = [*READING_FIELDS[:2], READING_FIELDS[2] | {"range": {"max": 9}}]
    fleet = stream(key=["device"], quality={"frequency": "1 Hz"}, fields=fields)
    deployed = Deployed(namespace, kafka, [fleet, pipeline(read(), publish())])
    deployed.start()
    [pod] = deployed.pods("results")

    def found(*devices):
        deployed.send(reading(int(time.time()) - START, 10, device) | {"extra": 1} for device in devices)
        return json.loads(pod.fetch("/findings"))["inputs"].get("readings", {})

    found("a", "b", "c")
    wait_for("b and c to be silent", lambda: found("a").get("silentMembers") == ["b", "c"])
    assert found("a")["undeclared"] == ["extra"] and "`value` is 10" in found("a")["outOfRange"]
    metrics = pod.metrics()
    assert (metrics.total("penstock_input_members"), metrics.total("penstock_input_silent_members")) == (3, 2)
    for name in ("input_event_seconds_total", "input_latency_seconds_count", "step_latency_seconds_count", "broker_up"):
        assert metrics.total(f"penstock_{name}") > 0, name

    pod.crash()
    wait_for("only c to be silent", lambda: found("a", "b").get("silentMembers") == ["c"])
    wait_for("the stream to be silent", lambda: pod.metrics().total("penstock_input_silent_seconds") > 3)


@pytest.mark.parametrize("delivery", ["exactlyOnce", "atLeastOnce"])
def test_what_a_topic_refuses_becomes_a_dead_letter(namespace, kafka, delivery):
    kafka.create_topic(namespace.topic("results"), config={"max.message.bytes": "10000"})
    kafka.create_topic(namespace.topic("compacted"), config={"cleanup.policy": "compact"})
    second = step("second", "numeric-filter", "readings", field="value", operator="==", value=2)
    main = pipeline(read(), publish(), second, publish("compacted"), delivery=delivery)
    deployed = Deployed(namespace, kafka, [stream(), main])
    # A batch is compressed before the broker measures it.
    large = "".join(str(hash((number, 1))) for number in range(3000))
    deployed.send([reading(0, 0), reading(1, 1, large), reading(2, 2)], key="none")
    deployed.apply()

    letters = {letter["step"]: letter for letter in deployed.dead_letters(2)}
    assert {letter["reason"] for letter in letters.values()} == {"refused"}
    assert "max.message.bytes" in letters["results"]["message"] and large in letters["results"]["original"]
    assert "without a key" in letters["compacted"]["message"]
    values = [event["value"] for event in deployed.results(2)]
    assert (values if delivery == "exactlyOnce" else sorted(set(values))) == [0, 2]
    wait_for("both sinks to be up", lambda: deployed.metric("results", "penstock_output_up") == [2])
