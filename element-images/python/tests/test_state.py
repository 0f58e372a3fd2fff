"""Elements that remember. `run` also restarts each from its stored state after every event."""

import math
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import Enum

import numpy as np
import pytest

from penstock_element import Group, Input, Output, State, _state, copied, element
from penstock_element._hints import Hint
from penstock_element.testing import Stream, describe, run

FIELDS = [
    {"name": "pump", "type": "string"},
    {"name": "at", "type": "timestamp", "encoding": "epochSeconds"},
    {"name": "x", "type": "integer"},
]


def readings(*rows):
    return Stream([dict(zip(["pump", "at", "x"], row, strict=True)) for row in rows], fields=FIELDS, key=["pump"])


class Reading(Input):
    level: int


class Sum(State, version=3):
    total: int = 0


class Total(Output):
    total: int


def test_each_group_has_its_state_which_a_failed_call_leaves_alone():
    @element
    def running(reading: Reading, group: Group[Sum]) -> Total:
        group.state.total += reading.level
        if reading.level == 13:
            group.forget()
            raise ValueError("unlucky")
        return Total(group.state.total if reading.level != 7 else "seven")

    outcome = run(running, readings(("a", 1, 1), ("b", 1, 10), ("a", 2, 13), ("a", 3, 7), ("a", 4, 2), ("b", 4, 20)))
    assert sorted((it["pump"], it["total"]) for it in outcome.events) == [("a", 1), ("a", 3), ("b", 10), ("b", 30)]
    assert [letter["original"]["x"] for letter in outcome.dead_letters] == [13, 7]
    assert describe(running)["spec"]["state"] == {"groupBy": "groupBy", "version": 3}


def test_alarms_go_by_event_time_and_may_pass_on_the_latest_event():
    class Session(Output, port="sessions", strategy="custom"):
        pump: None = copied(copy="groupBy")
        total: int
        end: datetime

    @element
    class Sessions:
        gap: timedelta

        def on_event(self, reading: Reading, group: Group[Sum]) -> None:
            group.state.total += reading.level
            group.wake_at(group.time + self.gap)

        def on_alarm(self, group: Group[Sum]) -> list[Total | Session]:
            group.forget()
            return [Total(group.state.total), Session(group.state.total, group.time)]

    outcome = run(Sessions, readings(("a", 0, 1), ("a", 5, 2), ("a", 30, 4)), with_={"gap": "10s"})
    assert outcome.ports == {
        "out": [{"pump": "a", "at": 5, "x": 2, "total": 3}, {"pump": "a", "at": 30, "x": 4, "total": 4}],
        "sessions": [{"pump": "a", "total": 3, "end": 15}, {"pump": "a", "total": 4, "end": 40}],
    }


def test_a_group_is_forgotten_after_its_time():
    @element
    def recent(reading: Reading, group: Group[Sum]) -> Total:
        group.state.total += reading.level
        group.forget_after(group.time + timedelta(seconds=10))
        return Total(group.state.total)

    assert [it["total"] for it in run(recent, readings(("a", 0, 1), ("a", 9, 1), ("a", 30, 1))).events] == [1, 2, 1]


def test_several_inputs():
    class Left(Input, port="left"):
        a: int

    class Right(Input, port="right"):
        b: int

    class Pair(Output):
        pass

    @element
    def pair(event: Left | Right, group: Group[None]) -> Pair | None:
        return Pair() if isinstance(event, Right) else None

    outcome = run(pair, readings(("a", 2, 1)), readings(("a", 1, 5), ("a", 3, 6)))
    assert [(it["left"]["x"], it["right"]["x"]) for it in outcome.events] == [(1, 6)]
    assert "has had none yet" in outcome.dead_letters[0]["message"]


def test_memory_outside_the_group_is_found_out():
    @element
    class Forgetful:
        total: int = field(default=0, init=False)

        def on_event(self, reading: Reading, group: Group[None]) -> Total:
            self.total += reading.level
            return Total(self.total)

    with pytest.raises(ValueError, match="with restarts"):
        run(Forgetful, readings(("a", 0, 1), ("a", 10, 1), ("a", 20, 1)))


class Mode(Enum):
    OFF = 0
    ON = 1


@dataclass(frozen=True)
class Peak:
    at: datetime
    level: float | None


class Rich(State):
    lowest: float = math.inf
    mode: Mode = Mode.OFF
    window: deque[int] = field(default_factory=lambda: deque(maxlen=2))
    peaks: dict[tuple[str, int], set[Peak]] = field(default_factory=dict)
    waited: timedelta | None = None


PEAK = Peak(datetime(2026, 1, 1, tzinfo=UTC), None)
RICH = Rich(-math.inf, Mode.ON, deque([1, 2], 2), {("a", 1): {PEAK}}, timedelta(seconds=1))


def test_rich_state_comes_back_as_it_was_or_is_refused_at_once():
    @element
    def keeper(reading: Reading, group: Group[Rich]) -> bool:
        was_kept = group.state == RICH and group.state.window.maxlen == 2
        group.state = [RICH, Rich(lowest=2**64 + 1), Rich(lowest=np.float32(1))][reading.level]
        return was_kept

    outcome = run(keeper, readings(("a", 0, 0), ("a", 10, 1), ("a", 20, 2)))
    assert [event["at"] for event in outcome.events] == [20]
    assert [it["message"][:42] for it in outcome.dead_letters] == ["its state cannot hold 18446744073709551617"]


def test_the_first_stored_form_is_still_read_though_fields_have_come_and_gone():
    peaks = [[["a", 1], [[["at", PEAK.at], ["level", None]]]]]
    stored = [["gone", 1], ["mode", "ON"], ["window", [2, [1, 2]]], ["peaks", peaks], ["waited", 1_000_000]]
    assert _state.codec(Hint.of(Rich)).load(stored) == Rich(**vars(RICH) | {"lowest": math.inf})
