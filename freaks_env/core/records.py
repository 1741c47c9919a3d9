"""Fixed-size records, declared as annotated classes so that the type checker sees their fields.

    class Hand(Record):
        count: int
        cards: Annotated[Ints, 10]

A `Record` class is never instantiated: values are NumPy records of `dtype_of(Hand)`.
"""

from typing import Annotated, Any, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Shorts = NDArray[np.int16]
Bytes = NDArray[np.int8]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]

# Scalars are as wide as Numba's own arithmetic, so a rule is compiled once whatever it is passed.
_SCALARS: dict[Any, Any] = {int: np.int64, float: np.float64, bool: np.bool_}


class Record:
    """Fields are `int`, `float`, `bool`, another record, or `Annotated[Ints, rows, columns]` and the like."""


def dtype_of(record: type[Record]) -> np.dtype[Any]:
    """The aligned NumPy dtype of a `Record` class."""
    if "_dtype" not in vars(record):  # kept on the class, since a worker's copy of it may not resolve the hints
        cast(Any, record)._dtype = _derive_dtype(record)
    return cast(np.dtype[Any], vars(record)["_dtype"])


def _derive_dtype(record: Any) -> np.dtype[Any]:
    hints, fields = get_type_hints(record, include_extras=True), []
    leading = [name for base in record.__mro__ if vars(base).get("_leads") for name in base.__annotations__]
    for name, hint in ({name: hints[name] for name in leading} | hints).items():
        if hasattr(np.record, name):
            raise TypeError(f"{record.__name__}.{name} would be hidden by NumPy's attribute of that name")
        fields.append((name, _field_dtype(hint)))
    return np.dtype((np.record, np.dtype(fields, align=True)))


def _field_dtype(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        array, *shape = get_args(hint)
        element = {Ints: "i4", Longs: "i8", Shorts: "i2", Bytes: "i1", Floats: "f4", Doubles: "f8"}[array]
        return (element, tuple(shape))
    if isinstance(hint, type) and issubclass(hint, Record):
        return dtype_of(hint)
    return _SCALARS.get(hint, hint)


def new_records(record: type[Record], count: int) -> Records:
    """A vector of zeroed records. Kernels take vectors, and rules take one of their items."""
    return np.zeros(count, dtype_of(record))
