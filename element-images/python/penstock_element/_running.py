"""What the runtime calls: it starts an element for a step, and hands it events."""

import json
import math
import re
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from . import _arrays, _fields, _parameters
from ._arrays import ArrayType, Column
from ._declarations import Group, Late, Output, Refused
from ._definition import Definition
from ._hints import SCALARS, Hint, Json, Member, members_of
from ._signature import Result

Emitted = list[tuple[int, list[Any]]]

_offered: dict[str, Definition] = {}


def offer(definitions: Iterable[Definition]) -> list[tuple[str, str, str]]:
    """Lets steps start these elements, and returns them as the runtime's catalog wants them."""
    definitions = list(definitions)
    _offered.update((it.name, it) for it in definitions)
    return [(it.name, it.kind, it.manifest) for it in definitions]


def start(text: str) -> tuple["Running", str]:
    """For a step of an invocation graph: its element, and what that wants of each input's events."""
    step = json.loads(text)
    running = Running(_offered[step["element"]], step["with"])
    return running, json.dumps([reader.wanted for reader in running.readers])


def explain(error: BaseException) -> tuple[str, str]:
    """The reason and the message of an exception's dead letter."""
    if isinstance(error, Late | Refused):
        return "late" if isinstance(error, Late) else "refused", str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frames_outside = [it for it in frames if Path(it.filename).parent != Path(__file__).parent]
    # The author's own last line says more than one deep in a library.
    own = [it for it in frames_outside if it.filename == frames_outside[0].filename]
    place = f" ({'/'.join(Path(own[-1].filename).parts[-2:])}:{own[-1].lineno})" if own else ""
    return "failed", f"{type(error).__name__}: {error}{place}"


class Reader:
    """Builds an input's object from the flat list of values that the runtime hands over."""

    def __init__(self, cls: type, given: Json, varying: list[Member], *, in_columns: bool) -> None:
        self.cls, self.in_columns = cls, in_columns
        self.wanted: list[Json] = []
        self.arrays: list[ArrayType] = []
        self.places: dict[str, int | slice] = {}
        self.unbound: dict[str, None] = {}
        for member in members_of(cls):
            bound, hint, first = given.get(member.name), _fields.single(member), len(self.wanted)
            if member.hint.keys.get("many"):
                for name in bound or []:
                    self._want({"field": name}, hint, name)
                self.places[member.attribute] = slice(first, len(self.wanted))
            elif bound is None:
                self.unbound[member.attribute] = None
            else:
                self.places[member.attribute] = self._want({"field": bound}, hint, bound)
        self.varying = {it.attribute: self._want(given[it.name], it.hint, it.name) for it in varying}

    def _want(self, source: Json, hint: Hint, name: str) -> int:
        kind, takes_null = SCALARS.get(hint.type), hint.nullable or hint.choices in ((Any,), (object,))
        if self.in_columns:
            array = ArrayType.of(hint) or ArrayType(kind or "string")
            self.arrays.append(array)
            kind, takes_null = array.items, array.holds_nulls
        refusal = None if takes_null else f"`{name}` is null, which the element does not take"
        self.wanted.append({"source": source, "type": kind, "refusal": refusal})
        return len(self.wanted) - 1

    def read(self, values: list[Any], settings: dict[str, Any]) -> Any:
        for attribute, place in self.varying.items():
            settings[attribute] = values[place]
        return self.cls(**{attribute: values[place] for attribute, place in self.places.items()}, **self.unbound)


@dataclass(frozen=True)
class Writer:
    """Takes what a function returns apart into ports and computed values."""

    form: str
    ports: dict[type, tuple[int, list[tuple[str, bool]]]]
    """For each output, its number and its attributes, with whether each stands for several fields."""

    @classmethod
    def of(cls, result: Result, outputs: list[type[Output]], given: Json) -> "Writer":
        def attributes(output: type) -> list[tuple[str, bool]]:
            members = (it for it in members_of(output) if not it.is_copy and _exists(_fields.output_field(it), given))
            return [(it.attribute, bool(it.hint.keys.get("forEach"))) for it in members]

        return cls(result.form, {output: (outputs.index(output), attributes(output)) for output in result.outputs})

    def emitted(self, result: Any) -> Emitted:
        if self.form == "verdict":
            if result not in (True, False):
                raise TypeError(f"it returned {type(result).__name__}, where its hint promises a bool")
            return [(0 if result else 1, [])]
        if result is None and self.form != "one":
            return []
        return [self.one(each) for each in result] if self.form == "many" else [self.one(result)]

    def one(self, event: object) -> tuple[int, list[Any]]:
        if type(event) not in self.ports:
            promised = " or ".join(output.__name__ for output in self.ports) or "None"
            raise TypeError(f"it returned {type(event).__name__}, where its hint promises {promised}")
        port, attributes = self.ports[type(event)]
        values: list[Any] = []
        for attribute, is_several in attributes:
            (values.extend if is_several else values.append)(getattr(event, attribute))
        return port, values


def _exists(field: Json, given: Json) -> bool:
    """The planner leaves out an output field that rests on something that the step has left out."""

    def values(reference: str) -> list[Any]:
        found = [given]
        for part in reference.split("."):
            inner = [it[part] for it in found if isinstance(it, dict) and part in it]
            found = [item for it in inner for item in (it if isinstance(it, list) else [it])]
        return found

    def is_filled(template: str | None) -> bool:
        return template is not None and all(map(values, re.findall("{([^{}]+)}", template)))

    def is_given(*keys: str) -> bool:
        return any(values(field[key]) for key in keys if key in field)

    return bool(field.get("forEach")) or (
        (is_filled(field.get("name")) or is_given("replaces"))
        and (is_filled(field.get("type")) or is_given("like", "itemOf") or "cases" in field)
        and ("ifGiven" not in field or is_given("ifGiven"))
        and not is_given("unlessGiven")
        and all(any(it in choices for it in values(name)) for name, choices in field.get("when", {}).items())
    )


class Running:
    def __init__(self, definition: Definition, given: Json) -> None:
        self.definition = definition
        varying = [it for it in definition.parameters if _parameters.varies(it, given)]
        self.blanks = {it.attribute: math.nan if it.hint.type is float else None for it in varying}
        fixed = {it.attribute: _parameters.read(it, given) for it in definition.parameters if it not in varying}
        if definition.method:
            self.instance = definition.target(**fixed, **self.blanks)
            self.call, self.settings = getattr(self.instance, definition.method), vars(self.instance) if varying else {}
        else:
            self.call = partial(definition.target, **fixed, **self.blanks)
            self.settings = self.call.keywords
        ports, in_columns = definition.spec["inputs"], definition.kind == "columns"
        self.readers = [
            Reader(cls, given, [it for it in varying if _port_of(it, ports) is port], in_columns=in_columns)
            for cls, port in zip(definition.inputs, ports, strict=True)
        ]
        self.writers = [Writer.of(result, definition.outputs, given) for result in definition.results]

    def on_event(self, values: list[Any]) -> Emitted:
        return self.writers[0].emitted(self.call(self.readers[0].read(values, self.settings)))

    def poll(self, now: datetime) -> Emitted:
        return self.writers[0].emitted(self.call(now))

    def on_batch(self, columns: list[Column], count: int) -> tuple[bytes, list[Any]]:
        """Returns a byte for each event that says whether it goes on, or none if all do; and the computed columns."""
        reader, writer = self.readers[0], self.writers[0]
        arrays = [kind.array(column) for kind, column in zip(reader.arrays, columns, strict=True)]
        result, kept = self.call(reader.read(arrays, self.settings)), b""
        if writer.form == "mask":
            return _arrays.mask(result, count), []
        if writer.form == "masked":
            mask, result = result
            kept = _arrays.mask(mask, count)
        computed = [array for _, arrays in writer.emitted(result) for array in arrays]
        return kept, [_arrays.column(array, count) for array in computed]

    def on_group(
        self, event: tuple[int, list[Any]] | None, context: tuple[list[Any], datetime, datetime | None, Any]
    ) -> tuple[Emitted, Any, list[tuple[str, datetime | None]]]:
        """Without an event, the group's alarm has gone off. Returns the state and the orders for timers as well."""
        key, time, last_alarm, stored = context
        state = self.definition.codec.load(stored or [])
        group = Group(state, tuple(key), time, last_alarm)
        # Or this call would see values of another group's event.
        self.settings.update(self.blanks)
        if event:
            emitted = self.writers[0].emitted(self.call(self.readers[event[0]].read(event[1], self.settings), group))
        else:
            emitted = self.writers[1].emitted(self.instance.on_alarm(group))
        return emitted, self.definition.codec.dump(group.state), group._orders


def _port_of(parameter: Member, ports: list[Json]) -> Json:
    """The input whose events give a varying parameter its values."""
    keys = parameter.hint.keys
    for port in ports:
        if port["name"] == keys.get("input") or keys.get("unitOf") in [field["name"] for field in port["fields"]]:
            return port
    return ports[0]
