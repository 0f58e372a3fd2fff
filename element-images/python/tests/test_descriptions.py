"""What code amounts to as a description, and what is refused."""

import re
from datetime import timedelta
from typing import Annotated, Literal

import numpy as np
import pytest
from numpy.typing import NDArray

from penstock_element import DescriptionError, Field, Group, Input, Output, Parameter, State, element
from penstock_element.testing import describe


class Reading(Input, event_type="sosa:Observation"):
    """A temperature."""

    level: Annotated[int | float, Field(means="sosa:hasSimpleResult", quality={"accuracy": {"max": "1 K"}})]
    mode: Literal["on", "off"] | None = None


class Alert(Output):
    excess: Annotated[float | None, Field(like="level")]


def test_the_description_comes_from_the_hints():
    @element(title="Too hot", rules=[{"ordered": ["soon", "late"]}])
    class TooHot:
        """Says when
        it is."""

        soon: Annotated[timedelta, Parameter(keeps_state=True)]
        late: timedelta = timedelta(minutes=5)

        def on_event(self, reading: Reading) -> Alert | None: ...

    manifest = describe(TooHot)
    level = {"name": "level", "type": "number", "means": "sosa:hasSimpleResult"}
    fields = [
        level | {"quality": {"accuracy": {"max": "1 K"}}},
        {"name": "mode", "type": "string", "oneOf": ["on", "off"], "optional": True},
    ]
    excess = {"name": "excess", "like": "level", "type": "float", "optional": True}
    assert manifest["metadata"] == {"name": "too-hot"}
    assert manifest["spec"] == {
        "title": "Too hot",
        "description": "Says when it is.",
        "role": "processor",
        "image": "localhost/too-hot",
        "contract": "native",
        "contractVersion": 2,
        "inputs": [{"name": "in", "description": "A temperature.", "eventType": "sosa:Observation", "fields": fields}],
        "parameters": [
            {"name": "soon", "type": "duration", "keepsState": True},
            {"name": "late", "type": "duration", "default": "300s"},
        ],
        "rules": [{"ordered": ["soon", "late"]}],
        "outputs": [{"name": "out", "strategy": "append", "fields": [excess], "emits": "atMostOne"}],
        "groundings": {"protocols": ["kafka"], "formats": ["any"]},
    }


class Columns(Input):
    level: NDArray[np.float64]


class Other(Output):
    pass


class Undefaulted(State):
    count: int


class Unstorable(State):
    model: object = None


def unhinted(reading: Reading): ...
def positional(reading: Reading, limit: float) -> bool: ...
def bare(level: float) -> bool: ...
def plain(reading: Reading) -> float: ...
def clash(reading: Reading) -> Alert | Other: ...
def odd(reading: Reading, *, limit: complex) -> bool: ...
def misspelt(reading: Reading, *, limit: Annotated[float, Parameter(unti="m")]) -> bool: ...
def dangling(reading: Reading, *, limit: Annotated[float, Parameter(unit_of="levle")]) -> bool: ...
def mixed(readings: Columns) -> Alert: ...
def remembering(readings: Columns, group: Group[None]) -> NDArray[np.bool_]: ...
def undefaulted(reading: Reading, group: Group[Undefaulted]) -> bool: ...
def unstorable(reading: Reading, group: Group[Unstorable]) -> bool: ...
async def waiting(reading: Reading) -> bool: ...


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (unhinted, "needs a type hint for `return`"),
        (positional, "put parameters after a `*`"),
        (bare, "must be a subclass of `Input`"),
        (plain, "it cannot return `float`"),
        (clash, "two ports are named `out`"),
        (odd, "the parameter `limit` cannot be `complex`"),
        (misspelt, "unknown field `unti`"),
        (dangling, "no requirement or parameter `levle`"),
        (mixed, "must be an array"),
        (remembering, "keep no state"),
        (undefaulted, "give `count` in its state a default"),
        (unstorable, "state cannot hold `object`"),
        (waiting, "must not be async"),
    ],
)
def test_code_that_describes_nothing_is_refused_at_once(function, message):
    with pytest.raises(DescriptionError, match=f"`{function.__name__}` cannot be an element: .*{re.escape(message)}"):
        element(function)
