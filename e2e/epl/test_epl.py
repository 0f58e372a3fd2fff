"""What `penstock export --epl` writes gives, on real Esper, the events that Penstock gives. No cluster is needed."""

import json
import os
import random
from pathlib import Path

import pytest
import yaml

from support.commands import ROOT, attempt, run
from support.jvm import jvm_command
from support.manifests import resource

PENSTOCK = os.environ.get("PENSTOCK", "penstock")
HERE = Path(__file__).parent
PIPELINES = yaml.safe_load((HERE / "pipelines.yaml").read_text())
STREAMS = {"a": "left-hand", "b": "right-hand", "odd": "select"}
SEEDS = range(int(os.environ.get("EPL_SEEDS", 2)))
START = 1_704_067_200_000


def events(seed):
    """Times on a grid and a millisecond beside it, so that many are equal, or at the edge of a window."""
    chance, time, sent = random.Random(seed), START, []

    def maybe(*values):
        return chance.choice([*values, None])

    for number in range(150):
        time += chance.choice([0, 0, 250, 250, 500, 1000])
        own = time + chance.choice([0, 0, 0, 0, -1, 1])
        plain = {"time": own, "id": number, "site": maybe("n", "s"), "heat": maybe(37.0, 0.1, 0.2, 36.9, 100.0)}
        plain["count"] = maybe(0, 1, 2, 3, -7)
        rich = plain | {
            "outlet": maybe(98.6, 212.0, 32.18, 1 / 3),
            "x": maybe(0.0, -0.0, 0.1, 0.7, -2.5, 1e20, 2.0**53),
            "big": maybe(1, 2**53 + 1, 2**63 - 1, -(2**63)),
            "open": maybe(True, False),
            "text": maybe("", "abc", "abc\n", "aß", " é😀\u00a0", "1x", 'it\'s "so"; \\ //'),
        }
        odd = {
            "at": own,
            "order": chance.choice("aabbc"),
            "Mem.total": maybe(1.0, 2.0, 90.0, 91.0),
            "T [°C]": maybe(-1.0, 2.0, 3.0, 4.0),
            'it\'s "so"; //': maybe("'"),
            "_time": maybe(5),
            "Penstock": maybe(6),
            "Mem_total": [1.5] * (number % 3),
            "where": maybe({"from": number, "a.b": {"höhe": maybe(1.5)}}),
        }
        stream, event = chance.choice([("a", rich), ("a", rich), ("b", plain), ("b", plain), ("odd", odd)])
        sent.append({"stream": STREAMS[stream], "time": own, "event": event})
    return sorted(sent, key=lambda it: it["time"])


def write(folder, spec):
    pipeline = resource("Pipeline", "main", **spec)
    (folder / "main.yaml").write_text((HERE / "streams.yaml").read_text() + "---\n" + yaml.safe_dump(pipeline))
    return folder / "main.yaml"


def plan_of(folder, spec):
    return json.loads(run(PENSTOCK, "plan", write(folder, spec), "--output=json"))["pipelines"][0]


def with_sources(steps):
    read = {source for step in steps for source in step.get("from", [])}
    return [{"name": name, "stream": stream} for name, stream in STREAMS.items() if name in read] + steps


def complete(folder, spec):
    """Adds the streams, and a sink for each port that nothing reads."""
    spec = {key: value for key, value in spec.items() if key != "anyOrder"}
    if "query" in spec:
        return spec | {"steps": [{"name": "end", "element": "log"}]}
    steps = with_sources(spec["steps"])
    planned = plan_of(folder, spec | {"steps": [*steps, {"name": "end", "element": "log", "from": [steps[0]["name"]]}]})
    read = {source for step in planned["steps"] for source in step["from"]}
    ports = [f"{it['name']}.{port}" for it in planned["steps"] if it["name"] != "end" for port in it["outputs"]]
    sinks = [{"name": port.replace(".", "-"), "element": "log", "from": [port]} for port in ports if port not in read]
    return spec | {"steps": steps + sinks}


def on_penstock(folder, streams):
    """The results for each seed. What the tests expect does not matter."""
    tests = []
    for seed in SEEDS:
        for stream in streams:
            lines = (json.dumps(it["event"]) + "\n" for it in events(seed) if it["stream"] == stream)
            (folder / f"{stream}-{seed}.jsonl").write_text("".join(lines))
        tests.append({"name": str(seed), "given": {it: f"{it}-{seed}.jsonl" for it in streams}, "deadLetters": []})
    (folder / "main.test").write_text(yaml.safe_dump({"tests": tests}))
    verdicts = json.loads(attempt(PENSTOCK, "test", folder, "--output=json", "--transcripts").stdout)["tests"]
    assert all("transcript" in verdict for verdict in verdicts), verdicts
    return [verdict["transcript"]["results"] for verdict in verdicts]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each pipeline, Penstock's results and Esper's, from one start of a JVM."""
    cases, ours = [], []
    for name, spec in PIPELINES.items():
        folder = tmp_path_factory.mktemp(name)
        streams = {step["stream"] for step in plan_of(folder, complete(folder, spec))["steps"] if "stream" in step}
        ours.append(on_penstock(folder, streams))
        runs = []
        for seed in SEEDS:
            sent = (it for it in events(seed) if it["stream"] in streams)
            typed = [it | {"stream": "stream_" + it["stream"].replace("-", "_")} for it in sent]
            runs.append({"events": typed, "end": START + 3_600_000, "jumps": seed % 2 == 0})
        cases.append({"module": run(PENSTOCK, "export", "--epl", folder), "outputs": list(ours[-1][0]), "runs": runs})
    *java, jars, _ = jvm_command("esper")
    classes = tmp_path_factory.mktemp("classes")
    source = ROOT / "element-images/jvm/esper/src/test/java/dev/penstock/esper/Replay.java"
    run("javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars, "-d", classes, source)
    theirs = json.loads(run(*java, f"{jars}:{classes}", "dev.penstock.esper.Replay", stdin=json.dumps(cases)))
    return dict(zip(PIPELINES, zip(ours, theirs, strict=True), strict=True))


def comparable(value, name=""):
    """Only a deviation, which is a root, may be rounded differently."""
    if isinstance(value, dict):
        return {key: comparable(item, key) for key, item in sorted(value.items())}
    if isinstance(value, float):
        return float(f"{value:.14g}") if name.endswith("stddev") else value + 0.0
    return value


@pytest.mark.parametrize("name", PIPELINES)
def test_esper_gives_the_same_events(outcomes, name):
    ours, theirs = outcomes[name]
    assert not isinstance(theirs, str), theirs
    for sink in ours[0]:
        assert any(results[sink] for results in ours), f"no event reaches {sink}"
        for seed, both in enumerate(zip(ours, theirs, strict=True)):
            penstock, esper = ([comparable(event) for event in results[sink]] for results in both)
            if PIPELINES[name].get("anyOrder"):
                penstock, esper = sorted(penstock, key=json.dumps), sorted(esper, key=json.dumps)
            assert esper == penstock, f"{sink}, with seed {seed}"


def test_all_that_has_no_exact_form_is_refused_at_once(tmp_path):
    steps = yaml.safe_load("""
        - {name: ranked, element: top-k, from: [a], with: {groupBy: [site], k: 2, window: 1m}}
        - {name: listed, element: filter, with: {condition: 'ranking.exists(it, it.count > 1)'}}
        - {name: sound, element: filter, from: [a], with: {condition: open}}
        - {name: weighted, element: moving-aggregate, with: {fields: [x], functions: [timeAvg], window: 1m}}
        - {name: brief, element: join, from: [a, b], with: {within: 500us}}
        - {name: anycase, element: text-filter, from: [a], with: {field: text, operator: matches, value: '(?i)a'}}
        - {name: often, element: pattern, from: [a], with: {match: {event: a, times: 3}, within: 1m}}
    """)
    done = attempt(PENSTOCK, "export", "--epl", write(tmp_path, complete(tmp_path, {"steps": steps})))

    assert (done.returncode, done.stdout) == (1, "")
    for step in steps:
        is_named = f"step `{step['name']}`, with the element `{step['element']}`" in done.stderr
        assert is_named == (step["name"] != "sound"), done.stderr
