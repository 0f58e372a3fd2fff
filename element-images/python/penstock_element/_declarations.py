"""What an element's author declares things with. Each keyword is a key of the description, in snake_case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Generic, Literal, TypedDict, TypeVar, Unpack, dataclass_transform

from . import _native
from ._hints import Keys

Condition = Mapping[str, Sequence[object]]
S = TypeVar("S", bound="State | None")


class _CommonKeys(TypedDict, total=False):
    name: str | None
    description: str
    type: str | None
    unit: str
    one_of: Sequence[object] | None
    optional: bool | None
    many: bool
    difference: bool


class _FieldKeys(_CommonKeys, total=False):
    means: str
    range: Mapping[str, float]
    quality: Mapping[str, object]
    items: Mapping[str, object]
    fields: Sequence[Mapping[str, object]]
    # Of an input's fields.
    any_type_when: Condition
    defaults_to_key: bool
    # Of an output's fields.
    copy: str
    like: str
    item_of: str
    replaces: str
    keeps: Sequence[Literal["type", "meaning", "unit", "quality", "range", "optional"]]
    per: str
    encoding: str
    for_each: Sequence[str]
    when: Condition
    if_given: str
    unless_given: str
    optional_when: Condition
    cases: Sequence[Mapping[str, object]]


class _ParameterKeys(_CommonKeys, total=False):
    default: object
    min: object
    max: object
    positive: bool
    step: float
    unit_of: str
    units: Sequence[str]
    relative: bool
    type_of: str
    any_of: Sequence[object]
    instance_of: str
    properties: Sequence[str]
    property: str
    members: Sequence[Mapping[str, object]]
    table: Mapping[str, str]
    unique: bool
    schemes: Sequence[str]
    gives: str
    input: str
    over: str
    placeholders: str
    keeps_state: bool


class _InputKeys(TypedDict, total=False):
    event_type: str
    quality: Mapping[str, object]


class _OutputKeys(TypedDict, total=False):
    strategy: Literal["keep", "append", "fixed", "custom", "transform"]
    emits: Literal["one", "atMostOne", "any"]
    input: str
    event_type: str
    key: Sequence[str]


class Field(Keys):
    """What a type does not say of a field: `Annotated[float, Field(unit="Cel")]`."""

    def __init__(self, **keys: Unpack[_FieldKeys]) -> None:
        super().__init__(keys)


class Parameter(Keys):
    """What a type does not say of a parameter: `Annotated[float, Parameter(unit_of="level")]`."""

    def __init__(self, **keys: Unpack[_ParameterKeys]) -> None:
        super().__init__(keys)


def copied(*, init: Literal[False] = False, **keys: Unpack[_FieldKeys]) -> Any:
    """In a `custom` output, `level: None = copied()` stands for the fields that the requirement `level` is bound to."""
    return field(default=None, init=init, repr=False, metadata={Keys: Keys(keys)})


def _declare(cls: type, port: str, keys: Mapping[str, object], *, kw_only: bool) -> Keys:
    # Before `dataclass` makes up a docstring.
    declared = Keys({"name": port, "description": cls.__doc__ and " ".join(cls.__doc__.split()), **keys})
    dataclass(cls, kw_only=kw_only)
    return declared


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
class Input:
    """The fields that an element needs of an input. A step binds each to a field of its stream."""

    __port__: ClassVar[Keys]

    def __init_subclass__(cls, port: str = "in", **keys: Unpack[_InputKeys]) -> None:
        cls.__port__ = _declare(cls, port, keys, kw_only=True)


@dataclass_transform(field_specifiers=(field, copied))
class Output:
    """The fields that an element computes for an output. Unless stated, they are appended to the input's."""

    __port__: ClassVar[Keys]

    def __init_subclass__(cls, port: str = "out", **keys: Unpack[_OutputKeys]) -> None:
        cls.__port__ = _declare(cls, port, keys, kw_only=False)


@dataclass_transform(field_specifiers=(field,))
class State:
    """What an element remembers of a group. Raise `version` when a field changes its type or its meaning."""

    __version__: ClassVar[int | None]

    def __init_subclass__(cls, version: int | None = None) -> None:
        cls.__version__ = version
        dataclass(cls)


@dataclass(slots=True)
class Group(Generic[S]):
    """One group's memory and timers. Changes take effect only if the call returns without an exception."""

    state: S
    key: tuple[Any, ...]
    """The values of the fields that the step groups by."""
    time: datetime
    """That of the event, or of the alarm."""
    last_alarm: datetime | None = None
    """Of any group on this group's clock. Only an event that follows a silence can be at or before it."""
    _orders: list[tuple[str, datetime | None]] = field(default_factory=list, repr=False)

    def wake_at(self, time: datetime | None) -> None:
        """Sets the group's one alarm, or clears it. It goes off once, even if the stream falls silent."""
        self._orders.append(("wake_at", time))

    def forget_after(self, time: datetime | None) -> None:
        """Drops the group once events show that this time has passed, unless an alarm is set then."""
        self._orders.append(("forget_after", time))

    def forget(self) -> None:
        """Drops the group, and its alarm, when this call returns."""
        self._orders.append(("forget", None))


@dataclass(frozen=True)
class Secret:
    """A parameter that refers to a key of a Kubernetes Secret."""

    name: str
    key: str

    def read(self) -> str:
        """Call it for each use, so that a rotation takes effect. What was read is kept out of dead letters."""
        return _native.secret(self.name, self.key)


class Late(Exception):
    """Makes a dead letter with the reason `late`: the result that the event belongs in was already emitted."""


class Refused(Exception):
    """Makes a dead letter with the reason `refused`: a target or a limit would not take the event."""
