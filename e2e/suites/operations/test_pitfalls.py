"""Failures that users of similar systems reported, and that no other test brings about."""

import pytest

from support import operator
from support.deployed import Deployed
from support.faults import cut_off
from support.manifests import READING_FIELDS, pipeline, publish, read, reading, step, stream
from support.namespace import SYSTEM
from support.operator import wait_reason
from support.waiting import PATIENCE, wait_for

pytestmark = pytest.mark.full


def test_fahrenheit_is_never_mixed_into_a_window_of_celsius(namespace, kafka):
    fields = [*READING_FIELDS[:2], {"name": "value", "type": "float", "unit": "Cel"}]
    mean = step("mean", "moving-aggregate", fields=["value"], functions=["avg"], window="1h")
    main = Deployed(namespace, kafka, [stream(fields=fields), pipeline(read(), mean, publish())])

    def means(at_least):
        return [event["value_avg"] for event in main.results(at_least)]

    main.send([reading(0, 100), reading(10, 100)])
    main.start()
    assert means(1) == [100]

    main.spec["steps"].insert(1, step("imperial", "convert-unit", field="value", to="°F"))
    main.apply()
    assert "mean" in wait_reason(namespace, "StateChange")
    main.send([reading(20, 100)])
    assert means(2) == [100, 100]

    main.spec["onStateChange"] = "reset"
    main.start()
    main.send([reading(30, 100), reading(40, 100)])
    assert means(3) == [100, 100, pytest.approx(212)]


def test_neighbours_share_a_topic_and_one_that_cannot_reach_the_broker_harms_none(namespace, kafka):
    lost = pipeline(read(), publish(), name="lost")
    main = Deployed(namespace, kafka, [stream(), lost, pipeline(read(), publish())])
    main.start()
    namespace.wait_ready("lost")

    (pod,) = namespace.pods("penstock.dev/pipeline=lost")
    with cut_off(pod):
        namespace.wait_condition("pipeline", "lost", "Healthy", "False", "BrokerUnreachable")
        main.send([reading(1)])
        assert main.results(1) == [reading(1)]
        namespace.wait_condition("pipeline", "main", "Healthy")
    assert main.results(2) == [reading(1)] * 2

    # One of the two created the topic, which is the user's all the same.
    namespace.kubectl("delete", "pipeline/lost")
    main.send([reading(2)])
    assert main.results(3) == [reading(1), reading(1), reading(2)]
    namespace.kubectl("delete", "pipeline/main")
    assert len(main.results()) == 3


@pytest.mark.alone
def test_after_everything_restarts_ready_and_healthy_wait_for_the_broker(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), publish())])
    main.start()
    namespace.wait_condition("pipeline", "main", "Healthy")

    def true_conditions():
        return {it["type"] for it in main.status()["conditions"] if it["status"] == "True"} & {"Ready", "Healthy"}

    try:
        with operator.scaled(0):
            SYSTEM.kubectl("scale", "statefulset/penstock-kafka", "--replicas=0")
            SYSTEM.kubectl("wait", "pod/penstock-kafka-0", "--for=delete", f"--timeout={PATIENCE}s")
            namespace.kubectl("delete", "pods", "--all")
        wait_for("the new operator's verdict", lambda: not true_conditions())
        namespace.wait_condition("pipeline", "main", "Healthy", "False", "BrokerUnreachable")
        with pytest.raises(AssertionError):
            wait_for("a false hope", true_conditions, timeout=10)
    finally:
        SYSTEM.kubectl("scale", "statefulset/penstock-kafka", "--replicas=1")
        SYSTEM.kubectl("rollout", "status", "statefulset/penstock-kafka", f"--timeout={PATIENCE}s")

    wait_for("the pipeline to recover", lambda: true_conditions() == {"Ready", "Healthy"})
    main.send([reading(1)])
    assert main.results(1) == [reading(1)]
