"""Elements that take arrays."""

from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from above import above
from numpy.typing import NDArray

from penstock_element import Field, Input, Output, element
from penstock_element.testing import Stream, run

Floats, Mask = NDArray[np.float64], NDArray[np.bool_]


def numbers(values):
    return Stream([{"x": value} for value in values], fields=[{"name": "x", "type": "integer", "optional": True}])


class Readings(Input):
    x: Floats


class Roots(Output):
    root: Floats


def test_a_filter_rejects_nulls():
    outcome = run(above, numbers([1, 5, None, 3]), with_={"limit": 2})
    assert outcome.ports == {"out": [{"x": 5}, {"x": 3}], "rejected": [{"x": 1}, {"x": None}]}


def test_only_the_events_that_cause_an_exception_are_dead_letters():
    sizes = []

    @element
    def picky(readings: Readings) -> Roots:
        sizes.append(len(readings.x))
        if np.isin(readings.x, [0, 137, 138, 499]).any():
            raise ValueError("not that one")
        return Roots(readings.x**0.5)

    outcome = run(picky, numbers(range(500)))
    assert [letter["original"]["x"] for letter in outcome.dead_letters] == [0, 137, 138, 499]
    assert outcome.events == [{"x": x, "root": pytest.approx(x**0.5)} for x in range(1, 499) if x not in (137, 138)]
    assert sizes[0] == 500 and len(sizes) < 80


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_result_that_is_no_number_fails_only_if_its_event_goes_on():
    @element
    def root(readings: Readings) -> tuple[Mask, Roots]:
        return readings.x != -9, Roots(np.sqrt(readings.x))

    outcome = run(root, numbers([4, -1, -9]))
    assert outcome.events == [{"x": 4, "root": 2}]
    assert [(it["original"], it["message"]) for it in outcome.dead_letters] == [
        ({"x": -1}, "it gave NaN for `root`, which must be a finite float")
    ]


@pytest.mark.parametrize(
    ("result", "message"), [(np.array([True] * 7), "has the shape (7,)"), (np.array([1]), "an array of booleans")]
)
def test_a_mask_of_the_wrong_form_is_refused(result, message):
    @element
    def wrong(readings: Readings) -> Mask:
        return result

    [letter] = run(wrong, numbers([1])).dead_letters
    assert message in letter["message"]


TYPES = {"b": "boolean", "i": "integer", "f": "float", "s": "string", "t": "timestamp"}
FULL = {"b": False, "i": -(2**63), "f": 0.5, "s": "é", "t": "2026-01-01T00:00:00.000000001Z"}
EMPTY = dict.fromkeys(TYPES)
AGAIN = Field(optional=True)


def there_and_back(copy, events):
    fields = [{"name": name, "type": kind, "optional": True} for name, kind in TYPES.items()]
    fields.append({"name": "at", "type": "timestamp"})
    stream = Stream([event | {"at": "2026-01-01 00:00:00"} for event in events], fields=fields, time={"field": "at"})
    return run(copy, stream, with_={name: name for name in TYPES})


def test_numpy_columns_of_every_type():
    class Given(Input):
        b: Mask
        i: NDArray[np.int64]
        f: Floats
        s: NDArray[np.object_]
        t: NDArray[np.datetime64]

    class Copies(Output, strategy="fixed"):
        b: Mask
        i: NDArray[np.int64]
        f: Annotated[Floats, AGAIN]
        s: Annotated[NDArray[np.object_], AGAIN]
        t: Annotated[NDArray[np.datetime64], AGAIN]

    @element
    def copy(it: Given) -> Copies:
        return Copies(**vars(it))

    sparse = EMPTY | {"b": True, "i": 1}
    outcome = there_and_back(copy, [FULL, EMPTY, sparse])
    assert outcome.events == [FULL, sparse]
    assert [letter["message"] for letter in outcome.dead_letters] == ["`b` is null, which the element does not take"]


def test_arrow_columns_of_every_type():
    class Given(Input):
        b: pa.BooleanArray
        i: pa.Int64Array
        f: pa.DoubleArray
        s: pa.StringArray
        t: pa.TimestampArray

    class Copies(Output, strategy="fixed"):
        b: Annotated[pa.BooleanArray, AGAIN]
        i: Annotated[pa.Int64Array, AGAIN]
        f: Annotated[pa.DoubleArray, AGAIN]
        s: Annotated[pa.StringArray, AGAIN]
        t: Annotated[pa.TimestampArray, AGAIN]

    @element
    def copy(it: Given) -> Copies:
        return Copies(**vars(it))

    @element
    def positive(it: Given) -> pa.BooleanArray:
        return pc.greater(it.f, 0)

    assert there_and_back(copy, [FULL]).events == [FULL]
    assert there_and_back(copy, [FULL, EMPTY]).events == [FULL, EMPTY]
    assert [event["f"] for event in there_and_back(positive, [EMPTY, FULL]).events] == [0.5]
