"""`Healthy` when it is the stage that fails, whatever image it runs."""

from itertools import count
from signal import SIGKILL

import pytest

from suites.operations.elements import FORMER_VERSION, faulty, former_poison, plain
from suites.operations.sensors import faults, sensors, wait_fault
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, step, stream
from support.operator import condition, wait_reason
from support.waiting import wait_for

pytestmark = pytest.mark.full

MAIN = "pipeline/main"


def test_a_stage_that_hangs_and_then_falls_behind(namespace, kafka):
    steps = read(), step("work", "slow", field="value"), step("out", "log")
    main = Deployed(namespace, kafka, [faulty("slow"), stream(), pipeline(*steps)])
    main.start()
    main.send([reading(0, 35_000)])
    assert wait_fault(namespace, MAIN, "StageStuck", "no progress")["stage"] == "work"
    namespace.wait_condition("pipeline", "main", "Healthy")

    seconds = count(1)

    def flooded():
        main.send(reading(next(seconds), 10) for _ in range(1000))
        return faults(namespace, MAIN)

    [fault] = wait_for("the lag to show", flooded, every=2)
    assert (fault["reason"], fault["step"]) == ("LagGrowing", "readings")


def test_a_stage_that_keeps_crashing(namespace, kafka):
    steps = read(), step("fragile", "poison", field="value", deadly=13), step("out", "log")
    main = Deployed(namespace, kafka, [faulty("poison"), stream(), pipeline(*steps)])
    main.start()
    [pod] = main.pods("fragile")
    main.send(reading(second, 13) for second in range(2))
    fault = wait_fault(namespace, MAIN, "StageCrashing", f"kubectl logs --previous {pod.name}")
    assert fault["stage"] == "fragile"

    def has_ended():
        pod.hurry()
        return "StageCrashing" not in [fault["reason"] for fault in faults(namespace, MAIN)]

    wait_for("the crashes to end", has_ended, every=2)
    assert len(main.dead_letters(2)) == 2


def test_a_sink_that_is_away_for_a_while_is_named_and_loses_nothing(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), publish())])
    main.start()
    # While an edit waits, the operator does not make the topic again.
    main.step("readings")["stream"] = "missing"
    main.apply()
    wait_reason(namespace, "Waiting")
    kafka.delete_topics([topic := namespace.topic("results")])
    main.send(events := [reading(second) for second in range(3)])
    assert wait_fault(namespace, MAIN, "SinkUnreachable", f"topic {topic}")["step"] == "results"

    wait_for("no other fault", lambda: len(faults(namespace, MAIN)) == 1)
    version = namespace.wait_condition("pipeline", "main", "Running", "False")["metadata"]["resourceVersion"]
    [pod] = main.stage_pods("results")
    before = pod.metrics().total("penstock_task_restarts_total")
    wait_for("more attempts", lambda: pod.metrics().total("penstock_task_restarts_total") >= before + 4, every=2)
    assert namespace.get("pipeline", "main")["metadata"]["resourceVersion"] == version, "the status flaps"

    kafka.create_topic(topic)
    assert main.results(3) == events and main.dead_letters() == []
    namespace.wait_condition("pipeline", "main", "Healthy")


def test_a_plain_element_without_metrics_is_judged_by_its_pod_and_its_streams_topic(namespace, kafka):
    documents = [plain(), stream(quality={"frequency": "1 Hz"}), pipeline(read(), step("out", "plain"))]
    main = Deployed(namespace, kafka, documents)
    with sensors(kafka, namespace.topic("readings"), "one") as devices:
        main.start()
        healthy = condition(namespace.wait_condition("pipeline", "main", "Healthy"), "Healthy")
        assert "`out` do not give all the metrics" in healthy["message"]
        devices.devices = []
        assert wait_fault(namespace, MAIN, "Silent")["step"] == "readings"

        devices.devices = ["one"]
        [pod] = main.pods("out")

        def killed():
            if "running" in pod.container()["state"]:
                pod.signal(SIGKILL)
            return "StageCrashing" in [fault["reason"] for fault in faults(namespace, MAIN)]

        wait_for("the crashes to show", killed, every=2)
        namespace.wait_condition("pipeline", "main", "Healthy")


@pytest.mark.skipif(FORMER_VERSION != "0.1.0", reason="set PENSTOCK_FORMER to a checkout of 0.1.0, after `make build`")
def test_an_image_of_the_first_sdk_is_judged_by_its_counters_too(namespace, kafka):
    steps = read(), step("theirs", "poison", field="value", deadly=13), step("out", "log")
    main = Deployed(namespace, kafka, [former_poison(), stream(quality={"frequency": "1 Hz"}), pipeline(*steps)])
    with sensors(kafka, namespace.topic("readings"), "one"):
        main.start()
        healthy = condition(namespace.wait_condition("pipeline", "main", "Healthy"), "Healthy")
        assert "pods of `theirs` do not give all the metrics" in healthy["message"]
        main.send([b"not JSON"])
        wait_fault(namespace, MAIN, "DeadLetters", "`undecodable`")
    assert wait_fault(namespace, MAIN, "Silent")["stage"] == "theirs"
