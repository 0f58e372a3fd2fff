"""Columns as NumPy or Arrow arrays. Neither library is imported unless an element's hints name it."""

from dataclasses import dataclass
from typing import Any, get_args

from ._hints import DescriptionError, Hint

NUMPY_KINDS = {"b": "boolean", "i": "integer", "f": "float", "M": "timestamp", "O": "string", "U": "string"}
ARROW_CLASSES = {
    "BooleanArray": "boolean",
    "Int64Array": "integer",
    "DoubleArray": "float",
    "TimestampArray": "timestamp",
    "StringArray": "string",
}
# The forms in which the runtime hands columns over, and takes them back.
BUFFERS = {"boolean": "int64", "integer": "int64", "float": "float64", "timestamp": "datetime64[ns]"}

Column = tuple[bytearray | list[Any], bytearray | None]
"""The values, and a byte for each that says whether it is null."""


@dataclass(frozen=True)
class ArrayType:
    items: str
    """The type of a field."""
    is_arrow: bool = False

    @classmethod
    def of(cls, hint: Hint) -> "ArrayType | None":
        library = getattr(hint.origin, "__module__", "").partition(".")[0]
        if library == "pyarrow":
            if items := ARROW_CLASSES.get(hint.origin.__name__):
                return cls(items, is_arrow=True)
            raise DescriptionError(f"`{hint}` cannot be a column; use one of pyarrow's {', '.join(ARROW_CLASSES)}")
        if library != "numpy":
            return None
        import numpy as np

        scalars = {np.bool_: "b", np.int64: "i", np.float64: "f", np.datetime64: "M", np.object_: "O"}
        last = hint.arguments[-1] if hint.arguments else None
        scalar = Hint.of(get_args(last)[0] if Hint.of(last).origin is np.dtype else last).origin
        if scalar not in scalars:
            names = "np.bool_, np.int64, np.float64, np.datetime64 or, for text, np.object_"
            raise DescriptionError(f"`{hint}` cannot be a column; use an NDArray of {names}")
        return cls(NUMPY_KINDS[scalars[scalar]])

    @property
    def holds_nulls(self) -> bool:
        return self.is_arrow or self.items not in ("boolean", "integer")

    def array(self, column: Column) -> Any:
        import numpy as np

        values, nulls = column
        array = np.array(values, object) if isinstance(values, list) else np.frombuffer(values, BUFFERS[self.items])
        if self.items == "boolean":
            array = array == 1
        if not self.is_arrow:
            return array
        import pyarrow as pa

        arrow_type = {"string": pa.string(), "timestamp": pa.timestamp("ns", "UTC")}.get(self.items)
        return pa.array(array, arrow_type, mask=nulls and np.frombuffer(nulls, np.bool_))


def _checked(given: Any, count: int, what: str) -> Any:
    import numpy as np

    array = np.asanyarray(given)
    if array.shape != (count,):
        raise ValueError(f"{what} must have one value for each event, but for {count} it has the shape {array.shape}")
    return array


def mask(given: Any, count: int) -> bytes:
    """A null counts as false."""
    import numpy as np

    array = _checked(given.fill_null(False) if hasattr(given, "fill_null") else given, count, "a mask")
    if array.dtype != np.bool_:
        raise TypeError(f"a mask must be an array of booleans, not of {array.dtype}")
    return np.ma.filled(array, False).tobytes() if hasattr(array, "mask") else bytes(array.tobytes())


def column(given: Any, count: int) -> tuple[str, bytes] | list[Any]:
    """As a buffer with its type where that loses nothing, or else as Python's own values."""
    array = _checked(given, count, "a computed array")
    items = NUMPY_KINDS.get(array.dtype.kind)
    if getattr(given, "null_count", 0) and items != "timestamp":
        return list(given.to_pylist())
    if items not in BUFFERS or hasattr(array, "mask"):
        return list(array.tolist())
    cells = array.astype(BUFFERS[items], copy=False)
    if items == "timestamp" and cells.astype(array.dtype).tobytes() != array.tobytes():
        raise ValueError("a computed array has a time outside the years 1678 to 2261")
    return items, cells.tobytes()
