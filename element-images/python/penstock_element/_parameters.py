"""Describes parameters, and reads what the planner has resolved them to."""

from collections.abc import Callable
from dataclasses import MISSING, is_dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from . import _native
from ._declarations import Secret
from ._fields import DEEPEST
from ._hints import SCALARS, DescriptionError, Hint, Json, Member, as_json, members_of, stated

TYPES = SCALARS | {timedelta: "duration", time: "timeOfDay", ZoneInfo: "timeZone", Secret: "secret"}
READERS: dict[Any, Callable[[Any], Any]] = {
    float: float,
    datetime: datetime.fromisoformat,
    time: time.fromisoformat,
    timedelta: lambda text: timedelta(microseconds=_native.nanoseconds(text) // 1000),
    ZoneInfo: ZoneInfo,
    Secret: lambda entry: Secret(**entry),
}
# Each says what a parameter is, in the place of its hint.
KINDS = {"type", "oneOf", "anyOf", "instanceOf", "table"}


def describe(member: Member, depth: int = 0) -> Json:
    hint, keys = member.hint, member.hint.keys
    implied: Json = {}
    if hint.is_list and not keys.keys() & {"anyOf", "table"} and keys.get("type") not in ("key", "area"):
        hint, keys, implied = hint.item, hint.item.keys | keys, {"many": True}
    if is_dataclass(hint.type) and hint.type is not Secret:
        if depth == DEEPEST:
            raise DescriptionError(f"`{hint}` is nested more than {DEEPEST} levels deep, or holds itself")
        members = [it for it in members_of(hint.type) if it.name != "id" or "instanceOf" not in keys]
        implied["members"] = [describe(it, depth + 1) for it in members] or None
    if not keys.keys() & KINDS:
        implied |= _kind(member.attribute, hint)
    if member.default is None or member.default in ([], frozenset()):
        implied["optional"] = True
    elif member.default is not MISSING:
        implied["default"] = as_json(member.default)
    return stated({"name": member.attribute}, implied, keys)


def _kind(name: str, hint: Hint) -> Json:
    if hint.type in TYPES:
        return {"type": TYPES[hint.type]}
    if hint.literals:
        return {"oneOf": hint.literals}
    if hint.origin in (set, frozenset) and hint.item.literals:
        return {"anyOf": hint.item.literals}
    if is_dataclass(hint.type):
        return {"type": "record"}
    kinds = "bool, int, float, str, datetime, time, timedelta, ZoneInfo, Secret, a Literal, a dataclass or a list"
    raise DescriptionError(f"the parameter `{name}` cannot be `{hint}`; use {kinds}, or state `Parameter(type=...)`")


def read(member: Member, given: Json) -> Any:
    if member.name in given:
        return _value(member.hint, member, given[member.name])
    if member.default in ([], frozenset()):
        return type(member.default)()
    return None


def _value(hint: Hint, member: Member, value: Any) -> Any:
    if hint.is_list or hint.origin in (set, frozenset):
        return (list if hint.is_list else hint.origin)(_value(hint.item, member, item) for item in value)
    if hint.type is Path:
        return Path(_native.mount(member.hint.keys.get("type") == "configMap", value))
    if hint.type in (int, float) and isinstance(value, dict):
        raise ValueError(f"its parameter `{member.name}` takes only a number, not {value}")
    if hint.type in READERS:
        return READERS[hint.type](value)
    if is_dataclass(hint.type):
        record: Any = hint.type
        return record(**{it.attribute: read(it, value) for it in members_of(record)})
    return value


def varies(member: Member, given: Json) -> bool:
    """Whether it has a value for each event: that of an expression, or of the field in `{field: NAME}`."""
    value, keys = given.get(member.name), member.hint.keys
    is_expression = keys.get("type") in ("expression", "template")
    return isinstance(value, dict) and (is_expression or ("unitOf" in keys and "field" in value))
