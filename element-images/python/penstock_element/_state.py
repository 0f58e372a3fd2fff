"""Takes a group's state apart into what the runtime stores, and puts it together again.

This is version 1 of the stored form, `Memory::First` in stateful.rs:

| type | is stored as |
|---|---|
| None, bool, int, float, str, datetime | itself |
| timedelta | microseconds |
| Enum | the member's name |
| list, set, frozenset, tuple | a list of the items |
| deque | a list of `maxlen` and the list of the items |
| dict | a list of pairs |
| dataclass | a list of pairs of a field's name and its value, so that fields may come and go |
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from datetime import timedelta
from enum import Enum
from typing import Any

from ._hints import SCALARS, DescriptionError, Hint, members_of

MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Codec:
    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]


ITSELF = Codec(lambda value: value, lambda value: value)
NOTHING = Codec(lambda _: None, lambda _: None)


def codec(hint: Hint, around: tuple[type, ...] = ()) -> Codec:
    if hint.literals or all(choice in SCALARS for choice in hint.choices):
        return ITSELF
    inner = _codec(hint, around)
    return Codec(lambda it: None if it is None else inner.dump(it), lambda it: None if it is None else inner.load(it))


def _codec(hint: Hint, around: tuple[type, ...]) -> Codec:
    origin, arguments = hint.origin, hint.arguments
    if origin is timedelta:
        return Codec(lambda value: value // MICROSECOND, lambda value: value * MICROSECOND)
    if isinstance(origin, type) and issubclass(origin, Enum):
        return Codec(lambda member: member.name, lambda name: origin[name])
    if isinstance(origin, type) and is_dataclass(origin) and origin not in around:
        return _record(origin, (*around, origin))
    parts = [codec(Hint.of(argument), around) for argument in arguments if argument is not ...]
    if parts and (origin in (list, set, frozenset) or (origin is tuple and arguments[-1] is ...)):
        return _collection(origin, parts[0])
    if parts and origin is tuple:
        return _tuple(parts)
    if parts and origin is dict:
        pairs = _collection(dict, _tuple(parts))
        return Codec(lambda value: pairs.dump(value.items()), pairs.load)
    if parts and origin is deque:
        items = _collection(list, parts[0])
        return Codec(lambda it: [it.maxlen, items.dump(it)], lambda it: deque(items.load(it[1]), it[0]))
    kinds = "bool, int, float, str, datetime, timedelta or an Enum"
    containers = "a list, set, tuple, deque, dict or dataclass of these that does not hold itself"
    raise DescriptionError(f"state cannot hold `{hint}`; use {kinds}, or {containers}")


def _collection(build: Callable[[Any], Any], item: Codec) -> Codec:
    if item is ITSELF:
        return Codec(list, build)
    return Codec(lambda items: list(map(item.dump, items)), lambda items: build(map(item.load, items)))


def _tuple(parts: list[Codec]) -> Codec:
    return Codec(
        lambda values: [part.dump(value) for part, value in zip(parts, values, strict=True)],
        lambda values: tuple(part.load(value) for part, value in zip(parts, values, strict=True)),
    )


def _record(cls: type, around: tuple[type, ...]) -> Codec:
    fields = {member.attribute: codec(member.hint, around) for member in members_of(cls) if not member.is_copy}
    return Codec(
        lambda record: [(name, field.dump(getattr(record, name))) for name, field in fields.items()],
        lambda pairs: cls(**{name: fields[name].load(value) for name, value in pairs if name in fields}),
    )
