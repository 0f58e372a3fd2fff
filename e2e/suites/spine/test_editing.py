"""What an edit does to a running pipeline."""

from signal import SIGSTOP

import pytest
from confluent_kafka.admin import NewPartitions

from support.deployed import Deployed
from support.faults import frozen
from support.manifests import READING_FIELDS, pipeline, publish, read, reading, step, stream
from support.operator import condition, wait_event, wait_reason
from support.waiting import PATIENCE, wait_for


def counting(namespace, kafka, partitions=1, readings=None, **spec):
    """Counts the readings of the last hour. A result comes when a later reading has."""
    count = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="1h")
    keep = step("keep", "numeric-filter", field="value", operator=">=", value=0)
    main = Deployed(
        namespace, kafka, [readings or stream(), pipeline(read(), count, keep, publish(), **spec)], partitions
    )
    main.start()
    return main


def send(main, *indexes):
    main.send(reading(10 * index, index) for index in indexes)


def counts(main, at_least):
    return [event["value_count"] for event in main.results(at_least)]


def test_a_new_parameter_restarts_no_stage(namespace, kafka):
    main = counting(namespace, kafka, fusion="none")
    send(main, 1, 2, 3)
    assert counts(main, 2) == [1, 2]
    before = {name: main.pods(name) for name in main.stages()}

    main.step("keep")["with"]["value"] = 4
    main.start()
    send(main, 4, 5, 6)

    assert counts(main, 4) == [1, 2, 4, 5]
    assert {name: main.pods(name) for name in main.stages()} == before


def test_a_pipeline_that_stops_planning_keeps_running_and_can_be_suspended(namespace, kafka):
    main = counting(namespace, kafka)
    pods = namespace.pods()
    broken = main.documents[0] | {"spec": main.documents[0]["spec"] | {"fields": READING_FIELDS[:2]}}

    namespace.apply(broken)

    assert "the earlier version keeps running" in wait_reason(namespace, "Invalid")
    assert main.status()["diagnostics"][0].items() >= {"code": "unknown-field", "step": "count"}.items()
    assert condition(namespace.get("pipeline", "main"), "Running")["status"] == "True"
    send(main, 1, 2, 3)
    assert counts(main, 2) == [1, 2] and namespace.pods() == pods

    namespace.kubectl("patch", "pipeline/main", "--type=merge", '--patch={"spec": {"suspend": true}}')
    wait_for("its pods to end", lambda: not namespace.find("pods"))
    main.apply(suspend=True)
    wait_reason(namespace, "Suspended")
    send(main, 4)
    main.apply(suspend=False)
    assert counts(main, 3) == [1, 2, 3]


def test_an_edit_that_loses_state_waits_for_consent_and_a_new_run_starts_over(namespace, kafka):
    main = counting(namespace, kafka)
    send(main, 1, 2, 3)
    assert counts(main, 2) == [1, 2]
    pods = namespace.pods()

    main.step("count")["with"]["window"] = "2h"
    main.apply()
    assert "the state of `count` cannot be kept" in wait_reason(namespace, "StateChange")
    assert namespace.pods() == pods

    main.spec["onStateChange"] = "reset"
    main.start()
    assert "`count`" in wait_event(namespace, "StateDropped")
    send(main, 4, 5, 6)
    assert counts(main, 4) == [1, 2, 1, 2]

    main.apply(run=2)
    assert counts(main, 9)[4:] == [1, 2, 3, 4, 5]


def test_fusing_first_drains_the_topics_between_the_stages(namespace, kafka):
    main = counting(namespace, kafka, fusion="none")
    between = set(kafka.topics(f"penstock.{namespace.name}."))
    with frozen(main.pods("results")[0]):
        send(main, 1, 2, 3, 4)
        wait_for("events for the sink", lambda: main.metric("keep", "penstock_step_events_out_total") == [3])
        main.apply(fusion="auto")
        wait_reason(namespace, "Draining")
        wait_for(
            "the stages above to end", lambda: not main.pods("count") and not namespace.pods("penstock.dev/stage=keep")
        )
    namespace.wait_ready("main")
    send(main, 5, 6)

    assert counts(main, 5) == [1, 2, 3, 4, 5]
    assert len(namespace.find("deployments")) == len(namespace.find("configmaps", "penstock.dev/stage")) == 1
    remaining = set(kafka.topics(f"penstock.{namespace.name}."))
    assert remaining < between and remaining == {topic["name"] for topic in main.status()["topics"]}


@pytest.mark.full
def test_a_topic_that_cannot_be_drained_in_time_is_kept_and_named(namespace, kafka):
    keep = step("keep", "numeric-filter", field="value", operator=">=", value=0)
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), keep, publish(), fusion="none")])
    main.start()
    (sink,) = main.pods("results")
    sink.signal(SIGSTOP)
    send(main, 1)
    wait_for("an event for the sink", lambda: main.metric("keep", "penstock_step_events_out_total") == [1])
    main.apply(fusion="auto")
    wait_reason(namespace, "Draining")

    long_ago = '{"status": {"drainingSince": "2020-01-01T00:00:00Z"}}'
    namespace.kubectl("patch", "pipeline/main", "--subresource=status", "--type=merge", "--patch", long_ago)
    namespace.wait_ready("main")

    (kept,) = (topic["name"] for topic in main.status()["topics"] if topic["state"] == "Kept")
    assert kept in wait_event(namespace, "LeftBehind") and kafka.records(kept)
    namespace.kubectl("delete", "pipeline/main")
    assert kafka.topics(f"penstock.{namespace.name}.") == {}


@pytest.mark.full
def test_a_step_inserted_above_a_window_leaves_its_state(namespace, kafka):
    main = counting(namespace, kafka)
    send(main, 1, 2, 3)
    assert counts(main, 2) == [1, 2]

    main.spec["steps"].insert(1, step("sane", "numeric-filter", field="value", operator="<", value=100))
    main.start()
    send(main, 4, 5)

    assert counts(main, 4) == [1, 2, 3, 4]


@pytest.mark.full
def test_tasks_are_fixed_for_a_run(namespace, kafka):
    readings = stream(key=["device"])
    readings["spec"]["grounding"]["partitionedByKey"] = True
    main = counting(namespace, kafka, partitions=2, readings=readings)
    assert main.status()["applied"]["tasks"] == 2

    topic = namespace.topic("readings")
    kafka.admin.create_partitions([NewPartitions(topic, 3)])[topic].result(PATIENCE)
    assert "`count`" in wait_reason(namespace, "StateChange")
    main.spec["onStateChange"] = "reset"
    main.start()
    assert main.status()["applied"]["tasks"] == 2

    main.apply(tasks=4)
    assert "give `run` a new number" in wait_reason(namespace, "StateChange")

    del main.spec["tasks"]
    main.step("count")["replicas"] = 2
    main.spec["run"] = 2
    main.start()
    assert main.status()["applied"]["tasks"] == 3 and len(main.pods("count")) == 2
    assert kafka.topics(f"penstock.{namespace.name}.main.state.") == {f"penstock.{namespace.name}.main.state.count": 3}
