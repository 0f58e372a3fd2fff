"""Elements that go wrong are named in `Healthy`, and harm no other pipeline."""

import pytest
from confluent_kafka import Consumer, TopicPartition

from suites.operations.elements import faulty, plain
from suites.operations.sensors import faults, wait_fault
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, step, stream
from support.operator import condition
from support.waiting import wait_for

MAIN = "pipeline/main"


def blame(namespace, reason, name="main"):
    """The message of `Healthy`, once it has this reason."""
    return condition(namespace.wait_condition("pipeline", name, "Healthy", "False", reason), "Healthy")["message"]


@pytest.mark.full
def test_three_that_fail_leave_a_reader_of_the_same_stream_alone(namespace, kafka):
    absent = faulty("liar")
    absent["spec"]["image"] = "localhost/no-such-element:1"
    works = {
        "absent": step("work", "liar"),
        "crashing": step("work", "poison", field="value", deadly=13),
        "hanging": step("work", "slow", field="value"),
    }
    bad = [pipeline(read(), work, name=name, exports=[{"step": "work", "as": name}]) for name, work in works.items()]
    documents = [absent, faulty("poison"), faulty("slow"), stream(), *bad, pipeline(read(), publish())]
    main = Deployed(namespace, kafka, documents)
    main.start()
    main.send(events := [reading(0, 3_600_000), *(reading(second, 13) for second in range(1, 9))])

    said = blame(namespace, "CannotStart", "absent")
    assert "(element `liar`)" in said and "`localhost/no-such-element:1` cannot be pulled" in said
    assert "(element `slow`): a task makes no progress" in blame(namespace, "StageStuck", "hanging")
    assert "(element `poison`): it keeps ending" in blame(namespace, "StageCrashing", "crashing")
    assert main.results(len(events)) == events
    namespace.wait_condition("pipeline", "main", "Healthy")

    namespace.apply(faulty("liar"))
    namespace.wait_condition("pipeline", "absent", "Healthy")


def test_a_native_element_that_breaks_its_promise_reaches_no_reader(namespace, kafka):
    first = pipeline(read(), step("work", "liar"), publish(), exports=[{"step": "work", "as": "scored"}])
    other = pipeline(read("scored"), publish("copies"), name="other")
    main = Deployed(namespace, kafka, [faulty("liar"), stream(), other, first])
    main.start()
    main.send([reading(0, 101)])
    said = blame(namespace, "BrokenPromise")
    assert said.startswith("step `work` (element `liar`)") and "values that it rules out" in said

    main.send(reading(second, value) for second, value in enumerate([-1, -2, 7], 1))
    for topic in "results", "copies":
        assert [event["score"] for event in main.results(2, topic)] == [101, 7]
    assert [(letter["step"], letter["message"]) for letter in main.dead_letters(2)] == [
        ("work", "`score` has no value, and is not `optional`"),
        ("work", "the value of `score` is not of the type integer"),
    ]


@pytest.mark.full
def test_a_plain_element_that_emits_nonsense_and_then_hangs_behind_its_probes(namespace, kafka):
    """Its image only answers the probes; the test does the rest of its work."""
    element = plain()
    element["spec"] |= {"role": "processor", "outputs": [{"name": "out", "strategy": "keep"}]}
    main = Deployed(namespace, kafka, [element, stream(), pipeline(read(), step("work", "plain"), publish())])
    main.start()
    [stage] = (it for it in main.status()["applied"]["stages"] if it["name"] == "work")
    consumer = Consumer(kafka.settings() | {"group.id": stage["group"]})

    def commit(offset):
        consumer.commit(offsets=[TopicPartition(namespace.topic("readings"), 0, offset)], asynchronous=False)

    main.send(reading(second) for second in range(3))
    kafka.produce(stage["outputs"][0], [reading(0) | {"value": "none"}, reading(1)])
    commit(2)
    said = blame(namespace, "BrokenPromise")
    assert said.startswith("step `work` (element `plain`)") and "do not fit its output" in said
    assert main.results(1) == [reading(1)]

    wait_fault(namespace, MAIN, "StageStuck", "has committed nothing")
    assert "(element `plain`)" in blame(namespace, "StageStuck")
    commit(3)
    consumer.close()
    wait_for("it to count as moving", lambda: "StageStuck" not in [it["reason"] for it in faults(namespace, MAIN)])
