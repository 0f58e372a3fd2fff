"""Flink in one process: under `penstock run`, and embedded in a stage's pod."""

from datetime import UTC, datetime

import pytest
import yaml

from suites.runtimes.fleet import aggregate, awkward, fleet_stream, gist, last_events, run_locally, try_locally
from support.commands import ROOT, on_node
from support.deployed import Deployed, assert_same
from support.faults import network_of
from support.jvm import load_jvm_image
from support.manifests import START, pipeline, publish, read, reading, resource, step, stream
from support.tutorial import Shell, follow
from support.waiting import wait_for

EXAMPLE = ROOT / "element-images/jvm/flink/src/main/resources/elements/flink-sql/example.yaml"
TOTALS = """SELECT device, window_time, SUM(`value`) AS total
    FROM TUMBLE(TABLE events, DESCRIPTOR(rowtime), INTERVAL '10' SECOND)
    GROUP BY device, window_start, window_end, window_time"""


def sql(query):
    output = [{"name": "device", "type": "string"}, {"name": "total", "type": "integer"}]
    return step("query", "flink-sql", query=query, output=output)


def summed(name, field, window, **more):
    return step(name, "window-aggregate", fields=[field], functions=["sum"], window=window, **more)


@pytest.fixture
def deploy(namespace, kafka):
    load_jvm_image("flink")
    return lambda *documents, partitions=1: Deployed(namespace, kafka, documents, partitions)


def test_a_window_on_flink_gives_the_results_and_dead_letters_of_ours(deploy, tmp_path):
    documents = [fleet_stream(), pipeline(read(), aggregate("sums", "window", window="20s"), publish())]
    # A field that the pipeline does not use may be broken.
    events = [event | {"site": None} for event in awkward(1000)]
    results, letters = run_locally(tmp_path, documents, events)
    assert {letter["reason"] for letter in letters} == {"late", "failed"}
    deployed = deploy(*documents)
    deployed.send([*events, *last_events(6)])
    deployed.apply()
    assert_same(deployed.results(len(results)), results)
    assert_same(gist(deployed.dead_letters(len(letters))), gist(letters))
    # Whoever reaches a Flink can run code in it.
    sockets = on_node("ip", "netns", "exec", network_of(deployed.pods("sums")[0]), "ss", "-Hltn").splitlines()
    addresses = [line.split()[3] for line in sockets]
    assert len(addresses) > 1 and [it.split(":")[-1] for it in addresses if "127.0.0.1" not in it] == ["8080"]


@pytest.mark.full
@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("window", {"window": "25s", "every": "10s", "emptyWindows": True, "maxEmptyWindows": 3}),
        ("window", {"window": "4s", "every": "11s", "groupBy": ["device", "site"]}),
        ("window", {"window": "7s", "groupBy": ["site"], "percentile": 33.3}),
        ("moving", {"window": "8s"}),
        ("moving", {"window": "9 events", "groupBy": []}),
    ],
    ids=["overlapping", "with gaps", "mixing members", "moving by time", "moving by count"],
)
def test_every_function_gives_the_same_bits_as_ours(tmp_path, kind, parameters):
    first = aggregate("first", kind, **parameters)
    # Which results are late for a step that mixes members shows that time is passed on alike.
    mixed = step("mixed", "batch-aggregate", fields=["value_count"], functions=["count"], size=10, groupBy=[])
    documents = [fleet_stream(), pipeline(read(), first, mixed, publish())]
    flags, events = ("--print=first", "--print=mixed"), awkward(3000)
    results, letters = run_locally(tmp_path, documents, events, *flags)
    assert len(results) > 50 and {letter["reason"] for letter in letters} == {"late", "failed"}
    found, found_letters = run_locally(tmp_path, documents, events, *flags, on_flink=[first["element"]])
    assert_same(found, results)
    assert_same(gist(found_letters), gist(letters))


@pytest.mark.full
def test_a_pod_killed_midway_loses_and_doubles_nothing(deploy, tmp_path):
    moving = aggregate("smooth", "moving", window="30s")
    documents = [fleet_stream(maxDelay="1m"), pipeline(read(), moving, summed("sums", "value_count", "1m"), publish())]
    events = awkward(9000, devices=20)
    results, letters = run_locally(tmp_path, documents, events)
    deployed = deploy(*documents, partitions=3)
    deployed.start()
    [pod] = deployed.pods("smooth")
    deployed.send(events[:3000])
    deployed.results(20)
    deployed.send(events[3000:6000])
    pod.crash()
    wait_for("the job to be restored", lambda: "/chk-" in pod.logs() and pod.container()["ready"])
    deployed.send(events[6000:])
    deployed.namespace.kubectl("delete", "pod", pod.name)
    deployed.send(last_events(20))
    assert_same(deployed.results(len(results)), results)
    # No step reads the time field itself, so it does not cross the repartition. The letters' `eventTime` has it.
    for letter in letters:
        letter["original"].pop("at", None)
    found = deployed.dead_letters(len(letters))
    assert_same(gist(found), gist(letters))
    times, expected = (sorted(datetime.fromisoformat(it["eventTime"]) for it in each) for each in (found, letters))
    assert times == expected
    assert "/savepoint-" in deployed.pods("smooth")[0].logs()


@pytest.mark.full
def test_silence_closes_a_window_and_makes_only_its_events_late(deploy):
    sums = summed("sums", "value", "10s") | {"runtime": "flink"}
    deployed = deploy(stream(idle_after="2s"), pipeline(read(), sums, publish()))
    deployed.send([reading(7, 1), reading(9, 2)])
    deployed.apply()
    assert [result["value_sum"] for result in deployed.results(1)] == [3]
    # Time has run on past both.
    deployed.send([reading(9, 4), reading(10, 8), reading(19, 16)])
    assert [result["value_sum"] for result in deployed.results(2)] == [3, 24]
    [late] = deployed.dead_letters(1)
    assert late["original"]["value"] == 4 and "was closed during a silence" in late["message"]


@pytest.mark.full
def test_a_query_ends_at_until_and_its_time_goes_on_to_the_next_step(deploy):
    until = datetime.fromtimestamp(START + 45, UTC).isoformat()
    steps = [read(), sql(TOTALS), summed("sums", "total", "20s"), publish()]
    deployed = deploy(stream(idle_after="2s"), pipeline(*steps, until=until))
    deployed.send([reading(second, second) for second in range(60)])
    deployed.apply()
    deployed.namespace.wait_condition("pipeline", "main", reason="Completed")
    assert [result["total_sum"] for result in deployed.results()] == [sum(range(20)), sum(range(20, 40))]
    assert deployed.dead_letters() == []


@pytest.mark.full
def test_a_query_passes_silence_on_and_keeps_its_place_when_it_is_replaced(deploy):
    query = sql("SELECT device, `value` AS total FROM events")
    deployed = deploy(stream(idle_after="2s"), pipeline(read(), query, summed("sums", "total", "10s"), publish()))
    deployed.send([reading(7, 1), reading(9, 2)])
    deployed.start()
    assert [result["total_sum"] for result in deployed.results(1)] == [3]
    deployed.step("query")["with"]["query"] = "SELECT device, 10 * `value` AS total FROM events"
    deployed.apply(onStateChange="reset")
    deployed.namespace.wait_ready("main")
    deployed.send([reading(10, 4), reading(19, 5)])
    assert [result["total_sum"] for result in deployed.results(2)] == [3, 90]
    assert deployed.dead_letters() == []


@pytest.mark.full
def test_the_example_of_flink_sql_gives_what_it_shows(tmp_path):
    example = yaml.safe_load(EXAMPLE.read_text())
    grounding = {"protocol": "kafka", "format": "json", "topic": "pumps"}
    pumps = resource("EventStream", "pumps", grounding=grounding, **example["streams"]["pumps"])
    documents = [pumps, pipeline(*example["steps"], publish())]
    results = run_locally(tmp_path, documents, example["input"]["pumps"], on_flink=["flink-sql"])
    assert results == [example["output"]["peaks"], []]


@pytest.mark.full
def test_a_row_that_cannot_be_worked_out_or_is_not_as_promised_is_a_dead_letter(tmp_path):
    documents = [
        stream(),
        pipeline(read(), sql("SELECT device, 12 / NULLIF(`value`, 5) AS total FROM events"), publish()),
    ]
    events = [reading(second, value) for second, value in enumerate([3, 0, 5, 4])]
    results, letters = run_locally(tmp_path, documents, events, on_flink=["flink-sql"])
    assert [result["total"] for result in results] == [4, 3]
    messages = ["in its result, `total` is null, but is not `optional`", "java.lang.ArithmeticException: / by zero"]
    assert sorted(letter["message"] for letter in letters) == messages


@pytest.mark.full
@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("CREATE TABLE t (x INT) WITH ('connector' = 'datagen')", "must be one SELECT"),
        ("SELECT device, `value` AS total FROM events; DROP VIEW events", "must be one SELECT"),
        ("SELECT OBJECT_OF /**/ ('java.lang.Thread') FROM events", "can name a Java class"),
        ("SELECT device, SUM(`value`) AS total FROM events GROUP BY device", "would change rows"),
        ("SELECT device, 0.5 AS total FROM events", "gives `total` as DECIMAL"),
        ("SELECT device, heat AS total FROM events", "Column 'heat' not found"),
    ],
    ids=["DDL", "two statements", "a class", "updates", "another type", "an unknown column"],
)
def test_a_query_is_refused_with_its_reason(tmp_path, query, words):
    done = try_locally(tmp_path, [stream(), pipeline(read(), sql(query), publish())], [], on_flink=["flink-sql"])
    assert done.returncode == 1 and words in done.stderr, done.stderr


@pytest.mark.full
def test_the_tutorial_builds_packs_and_runs_an_element(tmp_path, namespace, kafka):
    shell = follow("flink.md", tmp_path, namespace, MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    documents = yaml.safe_load_all((shell.folder / "pipeline.yaml").read_text())
    deployed = Deployed(namespace, kafka, list(documents), partitions=2)
    deployed.spec["steps"][-1] = step("results", "kafka-publisher", topic=namespace.topic("results"))
    # Silence closes the window.
    pumps = [("p1", 55, 60.0), ("p2", 56, 61.0), ("p1", 58, 72.5), ("p2", 59, 62.0)]
    events = [{"at": f"2024-03-05T14:00:{second}Z", "pump": pump, "temperature": heat} for pump, second, heat in pumps]
    deployed.send(events, "plant.pumps", key="pump")
    deployed.apply()
    assert deployed.results(1) == [{"pump": "p1", "since": "2024-03-05T14:00:00Z", "spread": 12.5}]


@pytest.mark.full
def test_a_description_gives_typed_code_that_runs(tmp_path):
    inputs = [{"name": "in", "fields": [{"name": "class", "type": "number"}, {"name": "by", "many": True}]}]
    parameters = [
        {"name": "default", "type": "float", "default": 1},
        {"name": "modes", "anyOf": ["a"], "default": ["a"]},
    ]
    outputs = [
        {"name": "out", "strategy": "append", "fields": [{"name": "{class}_score", "type": "float"}]},
        {"name": "new", "strategy": "custom", "fields": [{"copy": "by"}, {"name": 'say "when"', "type": "timestamp"}]},
    ]
    described = {"inputs": inputs, "parameters": parameters, "outputs": outputs, "state": {"groupBy": "by"}}
    element = resource("PipelineElement", "job", role="processor", image="job", **described)
    shell = Shell.open(tmp_path, MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    (shell.folder / "job.yaml").write_text(yaml.safe_dump(element))
    shell.run("penstock element new job --runtime flink --from job.yaml && cd job && mvn --quiet --batch-mode package")
    documents = [stream(), pipeline(read(), step("mine", "job", by=["device"], **{"class": "value"}), publish())]
    command = f"--element=job=java -cp '{shell.folder}/target/jars/*' @{shell.folder}/java.args"
    appended, _ = run_locally(tmp_path, documents, [reading(1, 7)], command, "--print=mine")
    assert appended == [reading(1, 7) | {"value_score": 0.0}]
    grouped, _ = run_locally(tmp_path, documents, [reading(1, 7)], command, "--print=mine.new")
    assert [(result["device"], result['say "when"']) for result in grouped] == [("one", 0)]
