"""Runs an element on the real planner and engine, with no cluster and no Kafka."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from . import _native, _running
from ._definition import Definition, definition_of
from ._hints import as_json

__all__ = ["Outcome", "Stream", "describe", "run"]


class Stream:
    """Events, and the spec of their EventStream, such as `fields` and `key`. It needs no grounding."""

    def __init__(self, events: Iterable[Mapping[str, object]], **spec: object) -> None:
        self.events, self.spec = list(events), spec


@dataclass(frozen=True)
class Outcome:
    """Events are as JSON has them, so times are text."""

    events: list[dict[str, Any]]
    """Those of its first port; for a sink, those that it got."""
    ports: dict[str, list[dict[str, Any]]]
    dead_letters: list[dict[str, Any]]
    """Each has a `reason`, a `message` and the `original`."""


def describe(element: object) -> dict[str, Any]:
    """Its PipelineElement."""
    return dict(json.loads(_definition(element).manifest))


def run(
    element: object,
    *streams: Stream,
    with_: Mapping[str, object] | None = None,
    knowledge: Mapping[str, object] | None = None,
    polled_at: Iterable[datetime] = (),
) -> Outcome:
    """Plans a step with a stream for each input, and runs it to the end of their events, so that all alarms go off.

    `knowledge` is the spec of a KnowledgeGraph. An element with state runs again, with restarts from what it stored.
    Raises `ValueError` if that changes its results, or if the step cannot be planned or started.
    """
    catalog = _running.offer([_definition(element)])
    inputs = [(_text(stream.spec), _text(stream.events)) for stream in streams]
    graph = None if knowledge is None else _text(knowledge)
    return Outcome(*json.loads(_native.trial(catalog, inputs, _text(with_ or {}), graph, list(polled_at))))


def _text(value: object) -> str:
    return json.dumps(as_json(value), allow_nan=False)


def _definition(element: object) -> Definition:
    if definition := definition_of(element):
        return definition
    raise TypeError(f"{element!r} is not a function or class that is decorated with `@element`")
