"""What a stage's pod finds in its events, and what it does with those that a topic refuses."""

import json
import secrets
import time

import pytest
from confluent_kafka.admin import ConfigResource

from support.deployed import Deployed
from support.manifests import READING_FIELDS, START, pipeline, publish, read, reading, step, stream
from support.waiting import PATIENCE, wait_for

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


def test_watching_members_costs_no_event_and_blames_none_that_may_be_with_another_task(namespace, kafka):
    fields = [{"name": "device", "type": "integer"}, *READING_FIELDS[1:]]
    fleet = stream(key=["device"], quality={"frequency": "1 Hz"}, fields=fields)
    brief = step("brief", "project", fields=["value"])
    deployed = Deployed(namespace, kafka, [fleet, pipeline(read(), brief, publish())], partitions=2)
    deployed.start()
    topic, [pod] = namespace.topic("readings"), deployed.pods("results")
    kafka.produce(topic, [reading(0, 0) | {"device": 1}], partition=0)
    kafka.produce(topic, [reading(0, 1, "n/a"), reading(0, 2) | {"device": 2}], partition=1, key=lambda _: "keyed")

    assert sorted(event["value"] for event in deployed.results(3)) == [0, 1, 2]
    wait_for("a long silence", lambda: pod.metrics().total("penstock_input_silent_seconds") > 16)
    assert json.loads(pod.fetch("/findings"))["inputs"]["readings"]["silentMembers"] == ["2"]


def test_a_large_event_gets_past_a_small_limit_on_penstocks_own_topics(namespace, kafka):
    steps = read(), step("all", "numeric-filter", field="value", operator=">=", value=0), publish()
    deployed = Deployed(namespace, kafka, [stream(), pipeline(*steps, fusion="none")])
    deployed.start()
    status = deployed.status()
    [between] = status["applied"]["stages"][0]["outputs"]
    limits = {between: "100000", status["deadLetterTopic"]: "50000"}
    changes = [ConfigResource("topic", topic, {"max.message.bytes": limit}) for topic, limit in limits.items()]
    for change in kafka.admin.alter_configs(changes).values():
        change.result(PATIENCE)

    deployed.send([reading(0, 0), reading(1, 1, secrets.token_urlsafe(200_000)), reading(2, 2)], key="none")
    assert [event["value"] for event in deployed.results(2)] == [0, 2]
    [letter] = deployed.dead_letters(1)
    assert (letter["reason"], letter["truncated"]) == ("refused", True) and 10_000 < len(letter["original"]) < 50_000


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
