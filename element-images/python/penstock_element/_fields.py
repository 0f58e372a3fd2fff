"""Describes the fields of inputs and outputs."""

from dataclasses import MISSING
from typing import Any, is_typeddict

from ._arrays import ArrayType
from ._hints import SCALARS, DescriptionError, Hint, Json, Member, members_of, stated

DEEPEST = 16


def single(member: Member) -> Hint:
    """The hint of one value, where a member may stand for several."""
    hint = member.hint
    if not (hint.keys.get("many") or hint.keys.get("forEach")):
        return hint
    if not hint.is_list:
        raise DescriptionError(f"`{member.attribute}` stands for several values, so annotate it as a list")
    return hint.item


def requirement(member: Member, depth: int = 0) -> Json:
    implied = _implied(single(member), depth, is_output=False)
    if member.default not in (MISSING, None, []):
        raise DescriptionError(f"the only default of the field `{member.attribute}` is None, for when it is left out")
    optional = {"optional": True} if member.default is not MISSING else {}
    return stated({"name": member.attribute}, implied, optional, single(member).keys, member.hint.keys)


def output_field(member: Member, depth: int = 0) -> Json:
    keys = member.hint.keys
    if member.is_copy:
        return stated({"copy": member.attribute}, keys)
    hint = single(member)
    implied = _implied(hint, depth, is_output=True) | ({"optional": True} if hint.nullable else {})
    described = stated({"name": None if "replaces" in keys else member.attribute}, implied, hint.keys, keys)
    if not described.keys() & {"type", "like", "itemOf", "cases"}:
        raise DescriptionError(f"the output field `{member.attribute}` needs one type, or `Field(like=...)`")
    return described


def _implied(hint: Hint, depth: int, *, is_output: bool) -> Json:
    if depth == DEEPEST:
        raise DescriptionError(f"`{hint}` is nested more than {DEEPEST} levels deep, or holds itself")
    if array := ArrayType.of(hint):
        return {"type": array.items}
    if hint.type in SCALARS:
        return {"type": SCALARS[hint.type]}
    if set(hint.choices) == {int, float}:
        return {} if is_output else {"type": "number"}
    if hint.literals:
        return {"type": SCALARS.get(type(hint.literals[0])), "oneOf": hint.literals}
    if hint.is_list:
        items = _implied(hint.item, depth + 1, is_output=is_output)
        optional = {"optional": True} if is_output and hint.item.nullable else {}
        return {"type": "list", "items": stated(items, optional, hint.item.keys) or None}
    if is_typeddict(hint.type):
        describe = output_field if is_output else requirement
        return {"type": "object", "fields": [describe(member, depth + 1) for member in members_of(hint.type)]}
    if hint.origin is dict:
        return {"type": "object"}
    if hint.choices in ((Any,), (object,)):
        return {}
    kinds = "bool, int, float, `int | float`, str, datetime, a Literal, a list, a TypedDict or Any"
    raise DescriptionError(f"a field cannot be `{hint}`; use {kinds}")
