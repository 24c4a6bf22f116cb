"""Brings a block of values to a type that the kernels read, and refuses what would not survive."""

from __future__ import annotations

import operator
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from ._source import EXACT_FLOATS

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ._types import Array, Bounds, DType, Mask

UINT32, UINT64, INT64, FLOAT64 = map(np.dtype, ("uint32", "uint64", "int64", "float64"))
WIDE = np.dtype("V16")
"""A key above 64 bits, as big-endian bytes."""
COORDINATES = (UINT32, UINT64, INT64, *map(np.dtype, ("int32", "uint16", "uint8")))
# `float` takes these, but should not.
_NOT_REAL = (bool, np.bool_, np.complexfloating, np.flexible)


def coordinate_types(bits: int) -> list[DType]:
    """The types that hold every coordinate, with the default first."""
    return [dtype for dtype in COORDINATES if np.iinfo(dtype).max >= 2**bits - 1]


def key_types(bits: int) -> list[DType]:
    """The types that hold every key, with the default first."""
    narrow = [dtype for dtype in (UINT64, INT64, UINT32) if np.iinfo(dtype).max >= 2**bits - 1]
    return narrow or [WIDE]


def read_floats(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(Reader().read_object(value, axis, None) for axis, value in enumerate(values))


def read_bounds(bounds: Iterable[Iterable[float]]) -> Bounds:
    pairs = []
    for axis, pair in enumerate(bounds):
        ends = list(pair) if hasattr(pair, "__iter__") else []
        if len(ends) != 2:
            raise ValueError(f"the bounds of axis {axis} must be a pair (lo, hi), not {pair!r}")
        lo, hi = (Reader().read_object(end, axis, None) for end in ends)
        pairs.append((lo, hi))
    return tuple(pairs)


def find_nulls(values: Array) -> Mask | None:
    """The rows that hold NaN or `None`, if there can be any."""
    if values.dtype.kind == "f":
        # The maximum is NaN if any value is, and takes no memory to find.
        return np.isnan(values) if np.isnan(values.max(initial=0)) else None
    if values.dtype.kind == "O":
        return np.fromiter(map(_is_null, values), bool, len(values))
    return None


def _is_null(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "MaskedConstant")


def _is_wide_key(value: object) -> bool:
    if isinstance(value, np.void):
        return bool(value.dtype == WIDE)
    return isinstance(value, bytes) and len(value) == WIDE.itemsize


class Reader:
    """Reads floats, from numbers of any type."""

    noun = "coordinate"

    def choose(self, dtypes: Sequence[DType]) -> DType:
        """The one type that columns of these types are brought to."""
        self.check_kinds(dtypes, "iufO")
        return FLOAT64

    def convert(self, values: Array, dtype: DType, axis: int, first_row: int) -> Array:
        """Values without nulls, in the chosen type."""
        if values.dtype.kind != "O":
            return values.astype(dtype, copy=False)
        rows = enumerate(values, first_row)
        return np.array([self.read_object(value, axis, row) for row, value in rows], dtype)

    def read_object(self, value: Any, axis: int, row: int | None) -> float:  # noqa: ANN401
        if isinstance(value, _NOT_REAL) or not hasattr(value, "__float__"):
            raise TypeError(f"{self.place(value, axis, row)} is not a real number")
        try:
            return float(value)
        except OverflowError:
            raise ValueError(f"{self.place(value, axis, row)} is too large for a float") from None

    def check_kinds(self, dtypes: Sequence[DType], kinds: str) -> None:
        for dtype in dtypes:
            if dtype.kind not in kinds:
                raise TypeError(f"{self.noun}s must be numbers, not {dtype}")

    def place(self, value: object, axis: int, row: int | None) -> str:
        where = f" on axis {axis}" if self.noun == "coordinate" else ""
        what = f"{self.noun} {value!r:.80}{where}"
        return what if row is None else f"row {row}: {what}"


class Integers(Reader):
    """Reads integers, from integers of any type and from whole floats.

    The kernel checks the range of the types in `direct`, so those are passed on as they are.
    """

    def __init__(self, noun: str, lasts: Sequence[int], direct: Sequence[DType]) -> None:
        self.noun, self.first, self.lasts, self.direct = noun, 0, lasts, direct

    def choose(self, dtypes: Sequence[DType]) -> DType:
        if dtypes[0] in (WIDE, np.dtype("S16")) and WIDE in self.direct:
            return WIDE
        self.check_kinds(dtypes, "iufO")
        common = np.result_type(*dtypes).newbyteorder("=")
        if common in self.direct:
            return common
        if common.kind == "O" and self.lasts[0] >= 2**64:
            return WIDE
        return INT64 if self.first < 0 else UINT64

    def convert(self, values: Array, dtype: DType, axis: int, first_row: int) -> Array:
        if values.dtype.kind == "O":
            numbers = [self.read_object(v, axis, row) for row, v in enumerate(values, first_row)]
            if dtype == WIDE:
                return np.frombuffer(b"".join(number.to_bytes(16) for number in numbers), WIDE)
            return np.array(numbers, dtype)
        if dtype == WIDE:
            return values.view(WIDE)
        if not np.can_cast(values.dtype, dtype):
            for row in np.flatnonzero(self._suspects(values, axis)).tolist():
                self.read_object(values[row].item(), axis, first_row + row)
        return values.astype(dtype, copy=False)

    def _suspects(self, values: Array, axis: int) -> Mask:
        """The rows that `read_object` refuses."""
        if values.dtype.kind == "f":
            values = values.astype(np.promote_types(values.dtype, FLOAT64), copy=False)
            is_inexact = (values != np.floor(values)) | (abs(values) >= EXACT_FLOATS)
            last = min(self.lasts[axis], EXACT_FLOATS)
        else:
            is_inexact = False
            last = min(self.lasts[axis], np.iinfo(values.dtype).max)
        suspects: Mask = is_inexact | (values < self.first) | (values > last)
        return suspects

    def read_object(self, value: Any, axis: int, row: int | None) -> int:  # noqa: ANN401
        if isinstance(value, float | np.floating):
            if value != np.floor(value):
                remedy = "; a Grid turns floats into cells" if self.noun == "coordinate" else ""
                raise ValueError(f"{self.place(value, axis, row)} is not a whole number{remedy}")
            if abs(float(value)) >= EXACT_FLOATS:
                fault = "is too large for a float to hold exactly; pass integers"
                raise ValueError(f"{self.place(value, axis, row)} {fault}")
            number = int(value)
        elif isinstance(value, Decimal):
            if not value.is_finite() or value != value.to_integral_value() or abs(value) > 2**128:
                raise ValueError(f"{self.place(value, axis, row)} is not a whole number in range")
            number = int(value)
        elif WIDE in self.direct and _is_wide_key(value):
            number = int.from_bytes(value)
        elif isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
            raise TypeError(f"{self.place(value, axis, row)} is not an integer")
        else:
            number = operator.index(value)
        if not self.first <= number <= self.lasts[axis]:
            limits = f"{self.first} to {self.lasts[axis]}"
            raise ValueError(f"{self.place(number, axis, row)} is outside {limits}")
        return number
