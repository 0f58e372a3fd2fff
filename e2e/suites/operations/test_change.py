"""Changing a pipeline while events flow, and what `kubectl apply` says of it beforehand."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import Event

import pytest
import yaml

from support.commands import attempt
from support.deployed import Deployed
from support.manifests import READING_FIELDS, START, pipeline, publish, read, reading, resource, step, stream
from support.operator import condition, wait_event, wait_reason
from support.waiting import wait_for

FACT = {"knowledge": {"instance": "plant:pump1", "property": "plant:limit"}}


def facts(limit):
    pump = {"id": "plant:pump1", "properties": {"plant:limit": limit}}
    return resource("KnowledgeGraph", "plant", prefixes={"plant": "https://example.org/plant#"}, instances=[pump])


def count(window="1d"):
    return step("count", "moving-aggregate", fields=["value"], functions=["count"], window=window)


def above(limit, name="high"):
    return step(name, "numeric-filter", field="value", operator=">", value=limit)


def warnings(namespace, *documents):
    """What the webhook would say."""
    command = ["kubectl", "--namespace", namespace.name, "apply", "--dry-run=server", "-f-"]
    done = attempt(*command, stdin=yaml.safe_dump_all(documents))
    assert done.returncode == 0, done.stderr
    return done.stderr


@contextmanager
def flowing(main):
    """Sends readings of the value 5, a second of event time apart. Yields the list of those sent."""
    sent, stop = [], Event()

    def feed():
        while not stop.wait(0.2):
            sent.append(reading(len(sent), 5))
            main.send(sent[-1:])

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        try:
            yield sent
        finally:
            stop.set()
            feeding.result()


def sorting(namespace, kafka):
    """Numbers the readings, and sends each to `results` or to `rest`: at first to `rest`."""
    rest = step("rest", "kafka-publisher", "high.rejected", topic="rest")
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), count(), above(FACT), publish(), rest)])
    namespace.apply(facts(9))
    main.start()
    return main


def wait_for_more(main, topic):
    main.results(len(main.results(topic=topic)) + 3, topic)


def test_parameters_and_facts_change_in_the_pod_and_a_new_step_costs_no_event(namespace, kafka):
    main = sorting(namespace, kafka)
    (pod,) = namespace.pods()
    with flowing(main) as sent:
        wait_for_more(main, "rest")
        namespace.apply(facts(1))
        wait_for_more(main, "results")

        main.step("high")["with"]["operator"] = "<"
        assert "restart" not in warnings(namespace, main.documents[-1])
        main.start()
        wait_for_more(main, "rest")
        assert namespace.pods() == [pod] and pod.restarts() == 0

        # It adds a field to the events that `count` has stored.
        main.spec["steps"].insert(1, step("double", "compute", fields=[{"name": "twice", "expression": "value * 2"}]))
        said = warnings(namespace, main.documents[-1])
        assert "the stage `count` restarts as `double`; the state of `count` is kept" in said
        main.start()
        wait_for_more(main, "rest")
        assert namespace.pods() != [pod]
    main.send([reading(len(sent) + 10)])

    def both():
        events = main.results() + main.results(topic="rest")
        return len(events) >= len(sent) and sorted((event["time"] - START, event["value_count"]) for event in events)

    assert wait_for("every reading", both) == [(second, second + 1) for second in range(len(sent))]


@pytest.mark.full
@pytest.mark.alone
def test_a_fact_and_a_parameter_take_effect_within_five_seconds(namespace, kafka):
    main = sorting(namespace, kafka)
    (pod,) = namespace.pods()

    def seconds_until_more(topic, change):
        before = len(main.results(topic=topic))
        change()
        applied = time.time()
        first = kafka.records(namespace.topic(topic), before + 1)[before]
        return first.timestamp()[1] / 1000 - applied

    with flowing(main):
        wait_for_more(main, "rest")
        fact = seconds_until_more("results", lambda: namespace.apply(facts(1)))
        main.step("high")["with"]["value"] = 7
        parameter = seconds_until_more("rest", main.apply)
    print(f"a fact took {fact:.1f} s, and a parameter {parameter:.1f} s")
    assert fact < 5 and parameter < 5 and namespace.pods() == [pod]


@pytest.mark.full
def test_a_new_graph_restarts_only_the_stages_that_it_touches(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), count(), above(0), publish(), fusion="none")])
    main.start()
    before = {name: main.pods(name) for name in main.stages()}
    with flowing(main) as sent:
        wait_for_more(main, "results")
        main.spec["steps"].insert(3, above(1, "higher"))
        main.start()
        wait_for_more(main, "results")
    main.send([reading(len(sent) + 10)])

    assert [event["value_count"] for event in main.results(len(sent))] == list(range(1, len(sent) + 1))
    assert main.pods("count") == before["count"] and main.pods("results") != before["results"]


@pytest.mark.full
def test_state_is_rebuilt_and_nothing_is_emitted_twice(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), count("15s"), publish())])
    main.send(reading(second) for second in (10, 20, 30, 40))
    main.start()
    main.results(3)

    main.step("count")["with"]["window"] = "1h"
    assert "the edit will wait: the state of `count` cannot be kept" in warnings(namespace, main.documents[-1])
    main.spec["onStateChange"] = "reset"
    assert "the state of `count` starts empty" in warnings(namespace, main.documents[-1])
    main.spec["onStateChange"] = "rebuild"
    main.start()
    main.send(reading(second) for second in (50, 60))

    assert "`count`" in wait_event(namespace, "StateRebuilt")
    assert [event["value_count"] for event in main.results(5)] == [1, 2, 2, 4, 5]
    assert main.dead_letters() == []


@pytest.mark.full
def test_a_completed_run_keeps_no_pods_until_a_new_one_begins(namespace, kafka):
    def until(second):
        return datetime.fromtimestamp(START + second, UTC).isoformat()

    main = Deployed(namespace, kafka, [stream(idle_after="1s"), pipeline(read(), publish(), until=until(3))])
    main.send(reading(second) for second in range(6))
    main.apply()
    namespace.wait_condition("pipeline", "main", reason="Completed")
    wait_for("its pods to end", lambda: not namespace.find("pods"))
    assert main.results(3) == [reading(second) for second in range(3)]

    main.apply(title="Still complete")
    namespace.wait_condition("pipeline", "main", reason="Completed")
    main.apply(until=until(5))
    assert "`until`" in wait_reason(namespace, "StateChange")
    assert not namespace.find("pods")

    main.apply(run=2)
    namespace.wait_condition("pipeline", "main", reason="Completed")
    assert main.results(8)[3:] == [reading(second) for second in range(5)]


@pytest.mark.full
def test_a_version_that_kafka_or_kubernetes_would_refuse_leaves_the_old_one_running(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), above(-1), publish())])
    main.start()
    pods = namespace.pods()

    main.apply(fusion="none", topics={"replication": 3})
    assert "Kafka refused to create the topic" in wait_reason(namespace, "Failed")

    namespace.kubectl("create", "quota", "one", "--hard=count/deployments.apps=1")
    wait_for("the quota to count", lambda: namespace.get("quota", "one")["status"].get("used"))
    main.apply(topics={})
    assert "exceeded quota" in wait_reason(namespace, "Failed")

    main.send([reading(1)])
    assert main.results(1) == [reading(1)] and namespace.pods() == pods
    assert condition(namespace.get("pipeline", "main"), "Running")["status"] == "True"


def test_the_webhook_names_broken_readers_but_not_those_of_another_namespace(new_namespace, kafka):
    home, guest = new_namespace(), new_namespace()
    export = {"step": "brief", "as": "values", "readers": [guest.name]}
    brief = step("brief", "project", fields=["time", "value"])
    main = Deployed(home, kafka, [stream(readers=[guest.name]), pipeline(read(), brief, exports=[export])])
    main.apply()
    wait_for("the export", lambda: home.get("eventstream", "values"))
    for namespace, name, source in [
        (home, "neighbour", "values"),
        (guest, "private-a", f"{home.name}/values"),
        (guest, "private-b", f"{home.name}/readings"),
    ]:
        steps = [{"name": "in", "stream": source}, above(0, f"{name}-step"), step("out", "log")]
        namespace.apply(pipeline(*steps, name=name, suspend=True))
        wait_reason(namespace, "Suspended", name)
    readings = main.documents[0]
    foreign = f"readers in the namespace `{guest.name}` would break"

    readings["spec"]["title"] = "Harmless"
    assert warnings(home, readings) == ""

    readings["spec"]["fields"] = READING_FIELDS[:2]
    said = warnings(home, readings)
    assert "Pipeline main would break: [unknown-field]" in said and foreign in said and "private" not in said

    main.step("brief")["with"]["fields"] = ["time"]
    said = warnings(home, main.documents[-1])
    assert "Pipeline neighbour would break: [unknown-field]" in said and foreign in said and "private" not in said
