"""Turns a decorated function or class into a description."""

import dataclasses
import inspect
import json
import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass
from typing import Any, TypeVar, dataclass_transform, overload

from . import _fields, _native, _parameters, _state
from ._arrays import ArrayType
from ._declarations import Group, Input, Output, State
from ._hints import DescriptionError, Hint, Json, Keys, members_of, stated
from ._signature import Signature

T = TypeVar("T", bound=Callable[..., Any])

METHODS = ("on_event", "on_batch", "poll")
FILTER_PORTS = [{"name": name, "strategy": "keep", "emits": "atMostOne"} for name in ("out", "rejected")]


@overload
def element(target: T, /) -> T: ...
@overload
def element(*, name: str = ..., group_by: str | None = ..., **keys: object) -> Callable[[T], T]: ...
@dataclass_transform(kw_only_default=True, field_specifiers=(dataclasses.field,))
def element(target: T | None = None, /, **keys: Any) -> T | Callable[[T], T]:
    """Makes an element of a function, whose keywords are the parameters; or of a class, whose fields are.

    `group_by` names the requirement or `key` parameter that picks a group; with `None`, the stream is one group.
    The other keywords are keys of the description, such as `title`, `rules` and `pod`.
    """

    def define(target: T) -> T:
        try:
            target.__element__ = Definition(target, keys)  # type: ignore[attr-defined]
        except DescriptionError as error:
            raise DescriptionError(f"`{target.__name__}` cannot be an element: {error}") from None
        return target

    return define(target) if target else define


def definition_of(target: object) -> "Definition | None":
    # A subclass is no element unless it is decorated too.
    found = vars(target).get("__element__") if inspect.isclass(target) or inspect.isfunction(target) else None
    return found if isinstance(found, Definition) else None


class Definition:
    def __init__(self, target: Any, keys: dict[str, Any]) -> None:
        keys = dict(keys)
        words = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", target.__name__)
        self.name: str = keys.pop("name", words.strip("_").replace("_", "-").lower())
        self.target, self.method = target, ""
        self.alarm: Signature | None = None
        description = target.__doc__ and " ".join(target.__doc__.split())
        if inspect.isclass(target):
            main = self._read_class()
        else:
            main = Signature.of(target, is_method=False)
            self.parameters = main.keywords
        self.result, self.state = main.result, main.state()
        self.inputs = () if self.method == "poll" else main.inputs()
        self.results = [self.result, *([self.alarm.result] if self.alarm else [])]
        self.outputs = list(dict.fromkeys(output for result in self.results for output in result.outputs))
        self.kind = self._kind()
        spec = self._spec()
        if self.state:
            self._add_state(spec, self.state, keys.pop("group_by", "groupBy" if len(self.inputs) == 1 else "key"))
            spec["state"] = stated(spec["state"], keys.pop("state", {}))
        self.spec = stated({"description": description}, spec, Keys(keys).keys)
        try:
            self.manifest = _native.manifest(self.name, json.dumps(self.spec, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise DescriptionError(error) from None

    def _read_class(self) -> Signature:
        cls = self.target if "__dataclass_fields__" in vars(self.target) else dataclass(kw_only=True)(self.target)
        self.parameters = list(members_of(cls))
        methods = [name for name in METHODS if hasattr(cls, name)]
        if len(methods) != 1:
            raise DescriptionError(f"it needs exactly one of the methods {', '.join(METHODS)}")
        self.method = methods[0]
        if hasattr(cls, "on_alarm"):
            self.alarm = Signature.of(cls.on_alarm, is_method=True)
        return Signature.of(getattr(cls, self.method), is_method=True)

    def _kind(self) -> str:
        """How the runtime drives it."""
        forms = {result.form for result in self.results}
        members = [it for cls in (*self.inputs, *self.outputs) for it in members_of(cls) if not it.is_copy]
        arrays = {ArrayType.of(_fields.single(member)) is not None for member in members}
        if self.alarm and (not self.state or [it.origin for it in self.alarm.arguments] != [Group]):
            raise DescriptionError("`on_alarm` takes only a `Group[...]`, which `on_event` must take as well")
        if len(self.inputs) > 1 and not self.state:
            raise DescriptionError("it has several inputs, so it must take a `Group[...]`")
        if forms & {"verdict", "mask"} and (self.outputs or not self.inputs):
            raise DescriptionError("a filter needs an input, and returns nothing but its verdict")
        if True in arrays or forms & {"mask", "masked"} or self.method == "on_batch":
            if self.state or not self.inputs:
                raise DescriptionError("arrays are for elements that have an input and keep no state")
            if False in arrays:
                raise DescriptionError("it takes batches, so each field of its input and output must be an array")
            if forms & {"verdict", "many"} or len(self.outputs) != (self.result.form in ("one", "masked")):
                raise DescriptionError("for a batch it returns a mask, one `Output`, a tuple of both, or None")
            return "columns"
        return "source" if not self.inputs else "alarms" if self.alarm else "groups" if self.state else "events"

    def _spec(self) -> Json:
        is_filter = any(result.form in ("verdict", "mask") for result in self.results)
        outputs = FILTER_PORTS if is_filter else [self._output(cls) for cls in self.outputs]
        inputs = [_input(cls) for cls in self.inputs]
        for ports in inputs, outputs:
            names = [port["name"] for port in ports]
            if twice := [name for name in names if names.count(name) > 1]:
                raise DescriptionError(f'two ports are named `{twice[0]}`; rename one, as in `class X(..., port="x")`')
        return {
            "role": "source" if not inputs else "processor" if outputs else "sink",
            "image": f"localhost/{self.name}",
            "contract": "native",
            "contractVersion": 2,
            "inputs": inputs,
            "parameters": [_parameters.describe(member) for member in self.parameters],
            "outputs": outputs,
            "groundings": {"protocols": ["kafka"], "formats": ["any"]},
        }

    def _output(self, cls: type[Output]) -> Json:
        fields = [_fields.output_field(member) for member in members_of(cls)]
        strategy = "fixed" if not self.inputs else "append" if fields else "keep"
        from_alarm = self.alarm and cls in self.alarm.result.outputs
        emits = "any" if from_alarm or not self.inputs else self.result.emits
        return stated({"strategy": strategy, "emits": emits, "fields": fields}, cls.__port__.keys)

    def _add_state(self, spec: Json, state: Hint, group_by: str | None) -> None:
        is_state = isinstance(state.type, type) and issubclass(state.type, State)
        if state.choices and not is_state:
            raise DescriptionError("its `Group` must hold a subclass of `State`, or None")
        if is_state and (missing := [it for it in members_of(state.type) if it.default is MISSING]):
            raise DescriptionError(f"give `{missing[0].attribute}` in its state a default, with which a group starts")
        self.codec = _state.codec(state) if is_state else _state.NOTHING
        spec["state"] = stated({"groupBy": group_by, "version": state.type.__version__ if is_state else None})
        declared = [*spec["parameters"], *(field for port in spec["inputs"] for field in port["fields"])]
        if group_by is None or group_by in [it["name"] for it in declared]:
            return
        description = "The fields that pick a group; the stream's key unless stated."
        grouping = {"name": group_by, "optional": True, "description": description}
        if len(self.inputs) == 1:
            spec["inputs"][0]["fields"].append(grouping | {"many": True})
        else:
            spec["parameters"].append(grouping | {"type": "key"})


def _input(cls: type[Input]) -> Json:
    return stated(cls.__port__.keys, {"fields": [_fields.requirement(member) for member in members_of(cls)]})
