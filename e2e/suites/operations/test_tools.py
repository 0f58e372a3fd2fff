"""`penstock send`, `dead-letters`, `tail` and `status`, with nothing but a kubeconfig."""

import itertools
import json
import signal

import pytest
import yaml

from suites.operations.cli import Cli
from support.manifests import READING_FIELDS, START, TWO_DAYS, pipeline, publish, read, reading, resource, step, stream
from support.waiting import wait_for

HIGH = step("high", "numeric-filter", field="value", operator=">", value=10)
CONTROLS = "\x1b\x7f\x9b\u202e"


def apply(namespace, *documents):
    namespace.apply(*namespace.manifests(yaml.safe_dump_all(documents)))


def values(kafka, namespace, topic, at_least):
    return sorted(event["value"] for event in kafka.events(namespace.topic(topic), at_least))


def test_a_file_is_sent_and_a_mended_letter_reaches_its_own_pipeline_once(namespace, kafka, tmp_path):
    readings, cli = kafka.create_topic(namespace.topic("readings"), 2), Cli(namespace)
    other = pipeline(read(), publish("copies"), name="other")
    apply(namespace, stream(key=["device"]), pipeline(read(), publish()), other)

    sheet = tmp_path / "readings.csv"
    rows = ["Readings;;", "VALUE;Device;Time", f"1;Kühler;{START}", f"n/a;two;{START}", ";;", f"2;two;{START + 1}"]
    sheet.write_bytes("\r\n".join(rows).encode("cp1252"))
    refused = cli.run("send", "readings", sheet, status=1).stderr
    assert "readings.csv:4: `value` is `n/a`" in refused and "nothing was sent" in refused
    assert "Sent 2 events" in cli.run("send", "readings", sheet, "--skip-bad").stderr
    sent = {record.key().decode(): json.loads(record.value()) for record in kafka.records(readings, 2)}
    assert sent == {"Kühler": reading(0, 1, "Kühler"), "two": reading(1, 2, "two")}

    kafka.produce(readings, [reading(2) | {"value": "\x1b[2J\x9b3"}, b"\xff\x1b[2J"], partition=0)
    first, second = wait_for("two letters", lambda: len(found := cli.letters("main")) == 2 and found)
    assert (first["reason"], first["step"], first["state"]) == ("undecodable", "readings", "open")
    for form in ("text", "json"):
        shown = cli.run("dead-letters", "main", "--output", form).stdout
        assert "[2J" in shown and not set(CONTROLS) & set(shown)
    assert cli.letters("main", "--reason=late") == [] and cli.letters("main", "--last=1", "--since=1h") == [second]

    assert "mend the stream, or the letter" in cli.run("dead-letters", "main", "--resend", status=1).stderr
    mended = json.dumps(first | {"original": reading(2, 3)}, indent=2)
    resend = ["dead-letters", "main", "--resend", "--mended=-"]
    assert cli.run(*resend, "--dry-run", stdin=mended).stdout == "Would resend 1 dead letter.\n"
    assert cli.run(*resend, stdin=mended).stdout == "Resent 1 dead letter.\n"
    assert cli.run(*resend, stdin=mended).stdout == "Resent 0 dead letters; 1 resent already.\n"
    assert [letter["state"] for letter in cli.letters("main", "--all")] == ["resent", "open"]

    # Behind the resent record in its partition, so both pipelines have passed that.
    kafka.produce(readings, [reading(3, 4)], partition=0)
    assert values(kafka, namespace, "results", 4) == [1, 2, 3, 4]
    assert values(kafka, namespace, "copies", 3) == [1, 2, 4]


@pytest.mark.full
def test_letters_are_resent_after_the_stream_or_the_step_is_mended(namespace, kafka):
    readings, cli = kafka.create_topic(namespace.topic("readings")), Cli(namespace)

    def version(most, expression, **spec):
        fields = [*READING_FIELDS[:2], READING_FIELDS[2] | {"range": {"max": most}}]
        share = step("share", "compute", fields=[{"name": "share", "expression": expression}])
        apply(namespace, stream(fields=fields, outOfRange="reject"), pipeline(read(), share, publish(), **spec))

    version(100, "100 / value")
    events = [reading(0, 0), *(reading(n, 100 + n) for n in range(1, 451))]
    cli.run("send", "readings", "-", stdin="\n".join(map(json.dumps, events)))
    namespace.wait_ready("main")
    wait_for("the letters", lambda: len(cli.letters("main")) == 451)

    version(1000, "100 / (value + 1)")
    namespace.wait_ready("main")
    done = cli.run("dead-letters", "main", "--resend", status=1)
    assert done.stdout == "Resent 450 dead letters.\n" and "--allow-repeats" in done.stderr
    assert cli.run("dead-letters", "main", "--resend", "--allow-repeats").stdout == "Resent 1 dead letter.\n"
    everything = [0, *range(101, 551)]
    assert values(kafka, namespace, "results", 451) == everything

    # What was resent is known to the next gateway too.
    [gateway] = namespace.pods("penstock.dev/gateway,penstock.dev/pipeline")
    namespace.kubectl("delete", "pod", gateway.name)
    assert cli.letters("main") == []

    assert all("reason" in it for it in kafka.events(namespace.get("pipeline", "main")["status"]["deadLetterTopic"]))

    # A run that reads nothing; then one with the number under which the copies were sent, as after a revert.
    version(1000, "100 / (value + 1)", run=2, until="2020-01-01T00:00:00Z")
    namespace.wait_condition("pipeline", "main", reason="Completed")
    version(1000, "100 / (value + 1)")
    kafka.produce(readings, [reading(500, 999)])
    wait_for("the replay", lambda: 999 in values(kafka, namespace, "results", 903))
    replayed = [value for value in values(kafka, namespace, "results", 903) if value != 999]
    assert replayed == sorted(everything * 2), "a new run reads the originals, and not their copies"
    assert {letter["state"] for letter in cli.letters("main", "--all")} == {"earlierRun"}

    def is_gone():
        annotations = namespace.get("eventstream", "readings")["metadata"]["annotations"]
        return not namespace.pods("penstock.dev/stream") and "penstock.dev/gateway-request" not in annotations

    wait_for("the stream's gateway to end by itself", is_gone, every=3)
    namespace.kubectl("delete", "pipeline/main")
    assert not kafka.topics(f"penstock.{namespace.name}.")


@pytest.mark.full
def test_tail_follows_every_replica_through_a_restart_and_status_shows_the_flow(namespace, kafka, tmp_path):
    readings, cli = kafka.create_topic(namespace.topic("readings"), 2), Cli(namespace)
    apply(namespace, stream(key=["device"]), pipeline(read(), HIGH | {"replicas": 2}, publish()))
    namespace.wait_ready("main")
    seconds = itertools.count()

    def shows(tail, value):
        def probe():
            for partition in (0, 1):
                events = [
                    reading(next(seconds), each, f"{partition}{CONTROLS}") | {CONTROLS: 0} for each in (value, 50)
                ]
                kafka.produce(readings, events, partition=partition)
            return {event["device"][0] for event in tail.lines() if event["value"] == value} == {"0", "1"}

        wait_for(f"{value} from both partitions", probe)

    with cli.start(tmp_path, "tail", "main", "high.rejected") as tail:
        wait_for("both pods", lambda: tail.said("Following") == 2)
        shows(tail, 1)
        crashed, deleted = namespace.pods("penstock.dev/stage")
        crashed.crash()
        namespace.kubectl("delete", "pod", deleted.name)
        wait_for("both pods again", lambda: tail.said("Following") >= 4)
        shows(tail, 2)
        times = [event["time"] for event in tail.lines()]
        assert {event["value"] for event in tail.lines()} == {1, 2} and len(set(times)) == len(times)
        assert tail.lines()[0]["device"][1:] == CONTROLS and not set(CONTROLS) & set(tail.stdout.read_text())
    namespace.wait_condition("pipeline", "main", "Healthy", "False", "SchemaDrift")
    for flags in (["main", "--over=100ms"], ["main", "--over=100ms", "--output=json"], []):
        shown = cli.run("status", *flags).stdout
        assert "does not declare" in shown and not set(CONTROLS) & set(shown)
    wait_for("the stream's drift", lambda: "does not declare" in cli.run("status", "readings").stdout)
    assert "did you mean `main`" in cli.run("status", "mian", status=2).stderr
    assert "did you mean `high`" in cli.run("tail", "main", "hihg", status=2).stderr
    assert "port `refused`" in cli.run("tail", "main", "high.refused", status=2).stderr

    many = tmp_path / "many.jsonl"
    many.write_text("".join(json.dumps(reading(n, n % 2 * 20, f"d{n % 8}")) + "\n" for n in range(50_000)))
    with cli.start(tmp_path, "send", "readings", many, "--rate=100") as sending:
        for name in ("readings", "results"):
            shown = json.loads(cli.run("tail", "main", name, "--count=1", "--times").stdout)
            assert shown["event"]["device"].startswith("d") and shown["time"].startswith("2020-")

        def steps():
            found = {each["name"]: each for each in cli.json("status", "main")["steps"]}
            assert 50 < (found["high"]["rateIn"] or 0) < 200, found
            assert found["readings"]["rateOut"]["out"] > found["high"]["rateOut"]["rejected"] > 0, found
            return found

        found = wait_for("the rates", steps)
        assert (found["results"]["from"], found["results"]["stage"]) == (["high"], "high")
        assert found["readings"]["lag"] is not None
        assert "numeric-filter" in cli.run("status", "main").stdout and "EventStream" in cli.run("status").stdout

        sending.process.send_signal(signal.SIGINT)
        assert sending.process.wait(60) == 1
        row = sending.stderr.read_text().split("--resume-after ")[1].strip()
    cli.run("send", "readings", many, "--resume-after", row)
    sent = [event["time"] for event in kafka.events(readings, 50_000) if event["device"].startswith("d")]
    assert sorted(sent) == list(range(START, START + 50_000))


@pytest.mark.full
def test_each_command_names_the_permission_that_it_lacks_and_writes_only_what_the_namespace_may(
    new_namespace, kafka, tmp_path
):
    ours, theirs = new_namespace(), new_namespace()
    shared = kafka.create_topic(theirs.topic("readings"))
    apply(theirs, stream(readers=[ours.name]))
    foreign = {"name": "readings", "stream": f"{theirs.name}/readings"}
    apply(ours, stream("own"), pipeline(foreign, HIGH, exports=[{"step": "high", "as": "highs"}]))
    kafka.produce(shared, [b"broken"])
    ours.wait_ready("main")
    event = json.dumps(reading(0))

    viewer = Cli(ours).as_user(tmp_path, "viewer")
    shown = viewer.run("status", "main").stdout
    assert "numeric-filter" in shown and "pods/proxy" in shown
    assert '"pods/portforward"' in viewer.run("tail", "main", "high", status=1).stderr
    assert 'cannot patch resource "pipelines"' in viewer.run("dead-letters", "main", status=1).stderr
    assert 'cannot patch resource "eventstreams"' in viewer.run("send", "own", "-", stdin=event, status=1).stderr

    user = Cli(ours).as_user(tmp_path, "author", "troubleshooter")
    [letter] = wait_for("the letter", lambda: user.letters("main"))
    mended = json.dumps(letter | {"original": event})
    refused = user.run("dead-letters", "main", "--resend", "--mended=-", stdin=mended, status=1).stderr
    assert "a stream of this namespace" in refused and len(kafka.records(shared)) == 1
    assert "only the pipeline `main` writes" in user.run("send", "highs", "-", stdin=event, status=1).stderr
    assert "it does not exist" in user.run("send", "own", "-", stdin=event, status=1).stderr

    apply(ours, pipeline(read("own"), publish(), name="over", until="2020-09-14T00:00:00Z"))
    wait_for("its topic", lambda: kafka.topics(ours.topic("own")))
    kafka.produce(ours.topic("own"), [b"broken", reading(TWO_DAYS)])
    ours.wait_condition("pipeline", "over", reason="Completed")
    assert "the run is completed" in user.run("dead-letters", "over", "--resend", status=1).stderr


@pytest.mark.full
def test_events_are_sent_with_the_fields_of_their_class(namespace, kafka):
    topic, cli = kafka.create_topic(namespace.topic("readings")), Cli(namespace)
    namespace.apply(resource("EventStream", "readings", eventType="urn:ex:Reading", grounding={"topic": topic}))
    assert "no fields for `urn:ex:Reading`" in cli.run("send", "readings", "-", stdin='{"heat": 70}', status=1).stderr
    turtle = "<urn:ex:heat> rdfs:domain <urn:ex:Reading> ; rdfs:range xsd:double ."
    namespace.apply(resource("KnowledgeGraph", "model", turtle=turtle))
    namespace.wait_condition("eventstream", "readings")
    cli.run("send", "readings", "-", stdin='{"heat": 70.5}')
    assert kafka.events(topic, 1) == [{"heat": 70.5}]


@pytest.mark.full
def test_a_step_that_is_copied_for_a_context_is_tailed_there_too(namespace, kafka, tmp_path):
    readings, cli = kafka.create_topic(namespace.topic("readings")), Cli(namespace)
    late = {"name": "late", "schedule": {"from": "12:00", "to": "18:00", "timezone": "UTC"}}
    varied = HIGH | {"byContext": [{"context": "late", "with": {"operator": "<"}}]}
    apply(namespace, stream(), pipeline(read(), varied, publish(), contexts=[late]))
    namespace.wait_ready("main")
    seconds = itertools.count()

    def shown():
        kafka.produce(readings, [reading(next(seconds), 3)])
        return tail.lines()

    with cli.start(tmp_path, "tail", "main", "high") as tail:
        assert wait_for("an event of the late shift", shown)[0]["value"] == 3
