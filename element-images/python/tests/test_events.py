"""Elements that keep nothing, on the real planner and engine."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Any, Literal, TypedDict
from zoneinfo import ZoneInfo

import pytest

from penstock_element import Field, Input, Output, Parameter, Refused, Secret, copied, element
from penstock_element.testing import Stream, run


def levels(*values, **keys):
    return Stream([{"x": value} for value in values], fields=[{"name": "x", "type": "float", **keys}])


def messages(outcome):
    return [letter["message"] for letter in outcome.dead_letters]


class Reading(Input):
    level: float


class Inverse(Output):
    inverse: float


def test_an_exception_is_a_dead_letter_for_its_event_alone():
    @element
    def invert(reading: Reading) -> Iterator[Inverse]:
        yield Inverse(-1)
        if reading.level < 0:
            raise Refused("negative")
        yield Inverse(1 / reading.level)

    outcome = run(invert, levels(2, 0, None, -1, optional=True))
    assert outcome.events == [{"x": 2, "inverse": -1}, {"x": 2, "inverse": 0.5}]
    assert [letter["reason"] for letter in outcome.dead_letters] == ["failed", "failed", "refused"]
    assert messages(outcome)[0].startswith("ZeroDivisionError: float division by zero (tests/test_events.py:")
    assert messages(outcome)[1:] == ["`x` is null, which the element does not take", "negative"]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (Inverse("1"), "it gave '1' for `inverse`, which must be a finite float"),
        (Inverse(float("inf")), "it gave inf for `inverse`"),
        (Inverse(None), "it gave None for `inverse`"),
        (Inverse(True), "it gave True for `inverse`"),
        (None, "TypeError: it returned NoneType, where its hint promises Inverse"),
        (SystemExit(3), "SystemExit: 3"),
    ],
)
def test_a_broken_promise_is_a_dead_letter(result, message):
    @element
    def liar(reading: Reading) -> Inverse:
        if isinstance(result, BaseException):
            raise result
        return result

    outcome = run(liar, levels(1))
    assert not outcome.events
    assert messages(outcome)[0].startswith(message)


def test_a_limit_may_be_another_field_and_a_parameter_an_expression():
    @element
    class Above:
        limit: Annotated[float, Parameter(unit_of="level")]
        unless: Annotated[bool, Parameter(type="expression", gives="boolean")]

        def on_event(self, reading: Reading) -> bool:
            return reading.level > self.limit and not self.unless

    fields = [{"name": "x", "type": "float", "unit": "Cel"}, {"name": "most", "type": "integer", "unit": "[degF]"}]
    events = [{"x": 81, "most": 176}, {"x": 81, "most": 212}, {"x": 500, "most": 0}]
    with_ = {"level": "x", "limit": {"field": "most"}, "unless": "x > 400.0"}
    outcome = run(Above, Stream(events, fields=fields), with_=with_)
    assert outcome.ports == {"out": events[:1], "rejected": events[1:]}


class Place(TypedDict):
    lat: float
    tags: list[str]


def test_every_type_of_field_goes_there_and_back():
    class All(Input):
        count: int
        at: datetime
        place: Place
        several: Annotated[list[Any], Field(many=True)]
        spare: str | None = None

    class Again(Output, strategy="custom"):
        count: None = copied()
        later: datetime
        where: Place
        twice: Annotated[list[int], Field(name="{several}_twice", for_each=["several"])]
        absent: Annotated[str | None, Field(name="{spare}_too")]
        last: int

    @element
    def again(it: All) -> Again:
        return Again(it.at + timedelta(days=1), it.place, [2 * each for each in it.several], it.spare, it.count + 1)

    place = [{"name": "lat", "type": "float"}, {"name": "tags", "type": "list", "items": {"type": "string"}}]
    fields = [{"name": name, "type": "integer"} for name in "abn"]
    fields += [{"name": "at", "type": "timestamp"}, {"name": "place", "type": "object", "fields": place}]
    event = {"a": 1, "b": 2, "n": 2**62, "at": "1969-12-30T23:59:59.25Z", "place": {"lat": 1.5, "tags": ["é"]}}
    outcome = run(again, Stream([event], fields=fields), with_={"count": "n", "several": ["a", "b"]})
    computed = {"later": "1969-12-31T23:59:59.25Z", "where": event["place"], "a_twice": 2, "b_twice": 4}
    assert outcome.events == [{"n": 2**62, **computed, "last": 2**62 + 1}]


def test_parameters_come_as_their_hints_say(tmp_path, monkeypatch):
    @dataclass
    class Shift:
        start: time
        length: timedelta = timedelta(hours=8)

    seen = []

    @element
    def sink(
        reading: Reading,
        *,
        shifts: list[Shift],
        zone: ZoneInfo,
        since: datetime,
        token: Secret,
        radius: Annotated[float, Parameter(unit="m")],
        extras: frozenset[Literal["a", "b"]] = frozenset(),
        mode: Literal["up", "down"] = "up",
        note: str | None = None,
    ) -> None:
        seen.append((shifts, zone, since, radius, extras, mode, note))
        raise OSError(f"{token.read()} is wrong")

    (tmp_path / "api").mkdir()
    (tmp_path / "api/token").write_text("hunter2\n")
    monkeypatch.setenv("PENSTOCK_SECRETS", str(tmp_path))
    since, token = datetime(2026, 1, 1, tzinfo=UTC), {"name": "api", "key": "token"}
    with_ = {"shifts": [{"start": "06:00"}], "zone": "Europe/Berlin", "since": since, "token": token, "radius": "2 km"}
    outcome = run(sink, levels(1), with_=with_)
    assert seen == [([Shift(time(6))], ZoneInfo("Europe/Berlin"), since, 2000, frozenset(), "up", None)]
    assert messages(outcome)[0].startswith("OSError: (secret) is wrong")


def test_a_class_that_is_polled_is_a_source():
    class Tick(Output):
        at: datetime

    @element
    class Clock:
        def poll(self, now: datetime) -> Tick | None:
            return Tick(now) if now.day > 1 else None

    times = [datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2)]
    assert run(Clock, polled_at=times).events == [{"at": "2026-01-02T00:00:00Z"}]


def test_a_step_that_cannot_start_says_why():
    @element
    class Unready:
        def __post_init__(self):
            raise FileNotFoundError("no model")

        def on_event(self, reading: Reading) -> bool:
            return True

    with pytest.raises(ValueError, match="cannot start: FileNotFoundError: no model"):
        run(Unready, levels(1))
