"""A filter on NumPy arrays, which `make bench` holds against `numeric-filter`."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from penstock_element import Field, Input, Parameter, element


class Readings(Input):
    field: Annotated[NDArray[np.float64], Field(description="The number to compare.")]


@element
def above(readings: Readings, *, limit: Annotated[float, Parameter(unit_of="field")]) -> NDArray[np.bool_]:
    """Keeps the events in which a number is above a limit."""
    return readings.field > limit
