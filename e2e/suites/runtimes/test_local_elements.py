"""With `--element`, `penstock run` and `penstock test` run somebody's element with no cluster."""

import json
import os
import random
from pathlib import Path

import pytest
import yaml

from support.commands import ROOT, attempt
from support.manifests import resource

PENSTOCK, BIN = os.environ["PENSTOCK"], Path(os.environ["PENSTOCK_BIN"])
HEADROOM = f"--element=headroom={ROOT / 'element-images/shell/headroom'}"
FIELDS = [{"name": "time", "type": "timestamp"}, {"name": "pump", "type": "string"}, {"name": "heat", "type": "float"}]
HOT = {"field": "heat", "operator": ">", "value": 50}


def readings(count):
    """Of five pumps, a second apart. A few are late, and a few cannot be read."""
    chance, lines = random.Random(1), []
    for number in range(count):
        minutes, seconds = divmod(number - (30 if number % 97 == 96 else 0), 60)
        time = f"2024-03-01T{minutes // 60:02}:{minutes % 60:02}:{seconds:02}Z"
        heat = "ERR" if number % 500 == 7 else chance.randrange(1000) / 8
        lines.append(json.dumps({"time": time, "pump": f"p{chance.randrange(5)}", "heat": heat}))
    return "\n".join(lines)


@pytest.fixture
def run_steps(tmp_path):
    def run(steps, *flags, count=3000):
        stream = resource("EventStream", "pump", fields=FIELDS, key=["pump"], grounding={"topic": "pump"})
        steps = [{"name": "readings", "stream": "pump"}, *steps, {"name": "end", "element": "log"}]
        (tmp_path / "m.yaml").write_text(yaml.safe_dump_all([stream, resource("Pipeline", "p", steps=steps)]))
        letters = tmp_path / "letters.jsonl"
        letters.write_text("")
        command = [PENSTOCK, "run", tmp_path / "m.yaml", "--input=pump=-", f"--dead-letters={letters}", *flags]
        done = attempt(*command, stdin=readings(count))
        return done, sorted(done.stdout.splitlines()), sorted(letters.read_text().splitlines())

    return run


def step(name, element, parameters, **more):
    return {"name": name, "element": element, "with": parameters, **more}


def test_a_native_element_gives_the_same_through_the_pipe(run_steps):
    steps = [
        step("hot", "numeric-filter", HOT, where="pump != 'p0'"),
        step("smooth", "moving-aggregate", {"fields": "heat", "functions": "avg", "window": "1m"}),
        step("cooled", "sequence", {"within": "10s"}, **{"from": ["smooth", "hot.rejected"]}),
        step("peaks", "window-aggregate", {"fields": "first.heat_avg", "functions": "max", "window": "5m"}),
    ]
    _, expected, expected_letters = run_steps(steps)
    assert len(expected) > 30 and {json.loads(it)["reason"] for it in expected_letters} == {"late", "undecodable"}

    flags = [f"--element={it['element']}={BIN / 'penstock-standard'}" for it in steps]
    for some in [flags, flags[::2], flags[1::2]]:
        done, events, letters = run_steps(steps, *some)
        assert (done.returncode, events, letters) == (0, expected, expected_letters), done.stderr


def test_a_native_element_follows_the_clock_of_a_test(tmp_path):
    stream = resource("EventStream", "pump", fields=FIELDS, key=["pump"], grounding={"topic": "pump"})
    sums = step("sums", "window-aggregate", {"fields": "heat", "functions": "sum", "window": "1m"})
    steps = [{"name": "readings", "stream": "pump"}, step("hot", "numeric-filter", HOT), sums]
    steps.append({"name": "end", "element": "log"})
    (tmp_path / "m.yaml").write_text(yaml.safe_dump_all([stream, resource("Pipeline", "p", steps=steps)]))

    def given(time, heat):
        return {"pump": [{"time": time, "pump": "a", "heat": heat}]}

    script = [
        {"given": given("10s", 60), "wait": "49s", "expect": {"hot": [{"heat": 60}], "end": []}},
        {"given": given("59s", 70), "wait": "1s", "expect": {"end": [{"heat_sum": 130}]}},
        {"given": given("30s", 80), "deadLetters": [{"reason": "late", "step": "sums"}]},
        {"given": given("70s", 90), "wait": "forever", "expect": {"sums": [{"heat_sum": 130}, {"heat_sum": 90}]}},
        {"expect": {"end": [{"heat_sum": 90}]}},
    ]
    (tmp_path / "p.test").write_text(json.dumps({"tests": [{"name": "sums", "script": script}]}))
    flags = [f"--element={name}={BIN / 'penstock-standard'}" for name in ("numeric-filter", "window-aggregate")]
    for some in [[], flags, flags[:1], flags[1:]]:
        done = attempt(PENSTOCK, "test", tmp_path, *some)
        assert done.returncode == 0, done.stdout
    done = attempt(PENSTOCK, "test", tmp_path, "--element=numeric-filter=false")
    assert done.returncode == 1 and "it ended with exit status: 1" in done.stdout


@pytest.mark.full
def test_a_plain_element_describes_itself_and_hands_on_event_time(run_steps):
    steps = [
        step("margin", "headroom", {"level": "heat", "limit": 200}, where="heat > 20.0"),
        step("least", "window-aggregate", {"fields": "headroom", "functions": "min", "window": "5m"}),
    ]
    done, events, _ = run_steps(steps, HEADROOM, count=9000)
    assert done.returncode == 0, done.stderr

    steps[0] = step(
        "margin", "compute", {"fields": {"name": "headroom", "expression": "200.0 - heat"}}, where="heat > 20.0"
    )
    assert events == run_steps(steps, count=9000)[1] and len(events) == 150


@pytest.mark.parametrize(
    ("flag", "status", "words"),
    [
        ("numeric-filter=false", 1, "step `hot` (element `numeric-filter`) failed: it ended with exit status: 1"),
        ("numeric-filter=true", 1, "must serve the argument `pipe`"),
        ("numeric-filter=echo hello", 1, '"hello pipe\\n" is not a frame'),
        ("numeric-filter=./no-such-program", 1, "exit status: 127"),
        ("project=true", 2, "no step uses that element"),
        ("spike=true", 1, "the manifests do not describe `spike`, and neither does its command"),
        ("numeric-filter", 2, "give an element and its command"),
    ],
)
def test_a_command_that_is_no_element_is_named(run_steps, flag, status, words):
    done, events, _ = run_steps([step("hot", "numeric-filter", HOT)], f"--element={flag}", count=10)
    assert (done.returncode, events) == (status, []) and words in done.stderr, done.stderr
