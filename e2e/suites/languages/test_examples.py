"""Each example gives on the cluster what its test expects, exactly once, though its pods are killed half way."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from suites.languages.replay import PENSTOCK, committed, examples
from support.commands import run
from support.deployed import assert_same
from support.pods import Pod
from support.waiting import wait_for

SHORT = ("first", "quiet-presses")
CASES = [pytest.param(it, id=str(it), marks=[] if it.folder.name in SHORT else pytest.mark.full) for it in examples()]


def test_the_short_form_names_examples():
    assert set(SHORT) <= {example.folder.name for example in examples()}


def end_of(transcript):
    """Just after the test's clock; or, where its time runs out, a month after its last event."""
    if transcript["end"]:
        return datetime.fromisoformat(transcript["end"]) + timedelta(microseconds=1)
    return datetime.fromtimestamp(max(it["reached"] for it in transcript["given"]) / 1e9, UTC) + timedelta(days=30)


def publish_exports(spec, namespace):
    """An export's own topic is not in JSON. Returns the step whose events each new sink gets."""
    exported = {f"replayed-{export['as']}": export["step"] for export in spec.get("exports", []) if "steps" in spec}
    for name, step in exported.items():
        publisher = {"name": name, "element": "kafka-publisher", "with": {"topic": namespace.topic(name)}}
        spec["steps"].append(publisher | {"from": [step]})
    return exported


@pytest.mark.parametrize("example", CASES)
def test_an_example_survives_a_kill_half_way(example, namespace, kafka):
    transcript, documents = example.transcript(), example.manifests(namespace)
    streams = {it["metadata"]["name"]: it["spec"] for it in documents if it["kind"] == "EventStream"}
    topics = {name: kafka.create_topic(spec["grounding"]["topic"]) for name, spec in streams.items()}
    documents[-1]["spec"]["until"] = end_of(transcript).isoformat()
    exported = publish_exports(documents[-1]["spec"], namespace)
    planned = run(PENSTOCK, "plan", "-", "-n", namespace.name, "--output=json", stdin=yaml.safe_dump_all(documents))
    [plan] = json.loads(planned)["pipelines"]
    given = sorted(transcript["given"], key=lambda event: event["reached"])
    assert len(given) > 1, "the first test of a pipeline needs events before and after the kill"

    def send(events):
        records = {topic: [] for topic in topics.values()}
        for event in events:
            records[topics[event["stream"]]].append(event["json"].encode())
        for topic, values in records.items():
            kafka.produce(topic, values)
        return {topic: len(values) for topic, values in records.items()}

    counts = send(given[: len(given) // 2])
    namespace.apply(*documents)
    namespace.wait_ready(example.pipeline)
    graphs = [stage["invocation"] for stage in plan["stages"]]
    readers = [(graph["group"], source["grounding"]["topic"]) for graph in graphs for source in graph["inputs"]]
    wait_for(
        "the first half to be committed",
        lambda: all(committed(kafka, group, topic) == counts[topic] for group, topic in readers if topic in counts),
    )
    pods = namespace.pods(f"penstock.dev/pipeline={example.pipeline}")
    assert len(pods) >= len(plan["stages"])
    with ThreadPoolExecutor() as pool:
        list(pool.map(Pod.crash, pods))
    send(given[len(given) // 2 :])

    # Now that all is sent, silence may end the run.
    for spec in streams.values():
        spec["time"]["idleAfter"] = "1s"
    namespace.apply(*documents)
    status = namespace.wait_condition("pipeline", example.pipeline, reason="Completed")["status"]

    sinks = {it["name"]: it["with"]["topic"] for it in plan["steps"] if it["element"] == "kafka-publisher"}
    expected = {name: transcript["results"][exported.get(name, name)] for name in sinks}
    assert any(expected.values()), "the first test of a pipeline needs results on a topic"
    for name, topic in sinks.items():
        assert_same(kafka.events(topic), expected[name])
    found, wanted = kafka.events(status["deadLetterTopic"]), transcript["deadLetters"]
    assert_same(*([(letter["step"], letter["reason"]) for letter in letters] for letters in (found, wanted)))
