"""Takes type hints apart."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import MISSING, dataclass
from datetime import datetime, time, timedelta
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict
from zoneinfo import ZoneInfo

Json = dict[str, Any]

SCALARS: dict[Any, str] = {bool: "boolean", int: "integer", float: "float", str: "string", datetime: "timestamp"}


class DescriptionError(TypeError):
    """An element's code does not amount to a description."""


class Keys:
    """Keys of a description, as a manifest spells them. `None` takes away one that a type implies."""

    def __init__(self, keys: Mapping[str, object]) -> None:
        self.keys = {re.sub("_(.)", lambda it: it[1].upper(), key): as_json(value) for key, value in keys.items()}


def as_json(value: object) -> Any:
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us" if value.microseconds else f"{value.total_seconds():.0f}s"
    if isinstance(value, datetime | time):
        return value.isoformat()
    if isinstance(value, ZoneInfo):
        return value.key
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        members = ((it.name, getattr(value, it.attribute)) for it in members_of(type(value)))
        return {name: as_json(member) for name, member in members if member is not None}
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Set):
        return [as_json(item) for item in (sorted(value) if isinstance(value, Set) else value)]
    return value


def stated(*layers: Json) -> Json:
    """The keys of all layers, of which later ones win."""
    merged = {key: value for layer in layers for key, value in layer.items()}
    return {key: value for key, value in merged.items() if value is not None}


@dataclass(frozen=True)
class Hint:
    """A type hint, less its `Annotated` and its `| None`."""

    choices: tuple[Any, ...]
    nullable: bool
    keys: Json

    @classmethod
    def of(cls, hint: Any) -> "Hint":
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            inner = cls.of(arguments[0])
            keys = {key: value for it in arguments[1:] if isinstance(it, Keys) for key, value in it.keys.items()}
            return cls(inner.choices, inner.nullable, inner.keys | keys)
        if origin in (Union, UnionType):
            parts = [cls.of(argument) for argument in arguments]
            choices = tuple(choice for part in parts for choice in part.choices)
            keys = {key: value for part in parts for key, value in part.keys.items()}
            return cls(choices, any(part.nullable for part in parts), keys)
        return cls((), True, {}) if hint in (None, NoneType) else cls((hint,), False, {})

    @property
    def type(self) -> Any:
        """`Any` unless it is one type."""
        return self.choices[0] if len(self.choices) == 1 else Any

    @property
    def origin(self) -> Any:
        return get_origin(self.type) or self.type

    @property
    def arguments(self) -> tuple[Any, ...]:
        return get_args(self.type)

    @property
    def item(self) -> "Hint":
        return Hint.of(self.arguments[0] if self.arguments else Any)

    @property
    def is_list(self) -> bool:
        return self.origin in (list, Sequence)

    @property
    def literals(self) -> list[Any]:
        return list(self.arguments) if self.origin is Literal else []

    def __str__(self) -> str:
        return " | ".join(it.__name__ if isinstance(it, type) else str(it) for it in self.choices) or "None"


@dataclass(frozen=True)
class Member:
    """A field of a class, or a keyword of a function."""

    attribute: str
    hint: Hint
    default: Any
    """`MISSING` if it has none."""
    is_copy: bool = False

    @property
    def name(self) -> str:
        return str(self.hint.keys.get("name") or self.attribute)


def members_of(cls: Any) -> Iterator[Member]:
    hints = get_type_hints(cls, include_extras=True)
    if is_typeddict(cls):
        yield from (Member(name, Hint.of(hint), MISSING) for name, hint in hints.items())
        return
    for field in dataclasses.fields(cls):
        if copy := field.metadata.get(Keys):
            yield Member(field.name, Hint((), True, copy.keys), MISSING, is_copy=True)
        elif field.init:
            default = field.default if field.default_factory is MISSING else field.default_factory()
            yield Member(field.name, Hint.of(hints[field.name]), default)
