"""Brings a block of values to a type that the kernels read, and refuses what would not survive."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from ._source import EXACT_FLOATS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._source import Column
    from ._types import Array, Bounds, DType, Mask

UINT32, UINT64, INT64, FLOAT64 = map(np.dtype, ("uint32", "uint64", "int64", "float64"))
COORDINATES = (UINT32, UINT64, INT64, *map(np.dtype, ("int32", "uint16", "uint8")))
# `float` takes these, but should not.
_NOT_REAL = (bool, np.bool_, np.complexfloating, np.flexible)


def coordinate_types(bits: int) -> list[DType]:
    """The types that hold every coordinate, with the default first."""
    return [dtype for dtype in COORDINATES if np.iinfo(dtype).max >= 2**bits - 1]


def key_types(bits: int) -> list[DType]:
    """The types that hold every key, with the default first."""
    narrow = [dtype for dtype in (UINT64, INT64, UINT32) if np.iinfo(dtype).max >= 2**bits - 1]
    # A wider key is big-endian bytes.
    return narrow or [np.dtype(f"V{max(16, (bits + 7) // 8)}")]


def read_bits(bits: int | Iterable[int]) -> list[int]:
    """The bits of all axes, or those of each. The native module checks the numbers."""
    if not isinstance(bits, Iterable) or isinstance(bits, str) or getattr(bits, "ndim", 1) == 0:
        return [bits]  # type: ignore[list-item]
    if not (each := list(bits)):
        raise ValueError("`bits` is empty")
    return each


def spelt_bits(each: Sequence[int]) -> int | tuple[int, ...]:
    """The one spelling, by which curves and grids are compared."""
    return int(each[0]) if len(set(each)) == 1 else tuple(map(int, each))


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


def as_floats(column: Column, axis: int) -> Array:
    """A copy of a column, with NaN for its nulls."""
    reader = Reader()
    floats = np.empty(column.rows, reader.choose([column.dtype]))
    for start, (values, mask) in zip(column.starts, column.chunks, strict=True):
        nulls = np.zeros(len(values), bool)
        for found in (mask, find_nulls(values)):
            nulls |= False if found is None else found
        numbers = reader.convert(np.where(nulls, 0, values), FLOAT64, axis, start)
        floats[start : start + len(values)] = np.where(nulls, np.nan, numbers)
    return floats


def _is_null(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "MaskedConstant")


def _shown(value: object) -> str:
    """Python refuses to write an integer of thousands of digits."""
    is_huge = isinstance(value, int) and value.bit_length() > 256
    return f"{value:#x}"[:20] + "…" if is_huge else f"{value!r:.80}"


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
        what = f"{self.noun} {_shown(value)}{where}"
        return what if row is None else f"row {row}: {what}"


class Integers(Reader):
    """Reads integers, from integers of any type and from whole floats.

    The kernel checks the range of the types in `direct`, so those are passed on as they are.
    """

    def __init__(self, noun: str, lasts: Sequence[int], direct: Sequence[DType]) -> None:
        self.noun, self.first, self.lasts, self.direct = noun, 0, lasts, direct
        self.wide = next((dtype for dtype in direct if dtype.kind == "V"), None)
        """The type of a key as bytes, if it may come so."""

    def choose(self, dtypes: Sequence[DType]) -> DType:
        if self.wide is not None and dtypes[0].kind in "VS":
            if (size := dtypes[0].itemsize) != self.wide.itemsize:
                raise TypeError(f"keys as bytes must have {self.wide.itemsize} each, not {size}")
            return self.wide
        self.check_kinds(dtypes, "iufO")
        common = np.result_type(*set(dtypes)).newbyteorder("=")
        if common in self.direct:
            return common
        needs_bytes = UINT64 not in self.direct or (common.kind == "O" and self.lasts[0] >= 2**64)
        if self.wide is not None and needs_bytes:
            return self.wide
        return INT64 if self.first < 0 else UINT64

    def convert(self, values: Array, dtype: DType, axis: int, first_row: int) -> Array:
        if values.dtype.kind in "VS":
            return values.view(dtype)
        if values.dtype.kind == "O" or dtype.kind == "V":
            numbers = [self.read_object(v, axis, row) for row, v in enumerate(values, first_row)]
            if dtype.kind == "V":
                return np.frombuffer(b"".join(n.to_bytes(dtype.itemsize) for n in numbers), dtype)
            return np.array(numbers, dtype)
        if not np.can_cast(values.dtype, dtype):
            for row in np.flatnonzero(self._suspects(values, axis)).tolist():
                self.read_object(values[row].item(), axis, first_row + row)
        return values.astype(dtype, copy=False)

    def _is_key_as_bytes(self, value: object) -> bool:
        if self.wide is None:
            return False
        if isinstance(value, np.void):
            return bool(value.dtype == self.wide)
        return isinstance(value, bytes) and len(value) == self.wide.itemsize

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
        elif self._is_key_as_bytes(value):
            number = int.from_bytes(value)
        elif self.wide is not None and isinstance(value, bytes):
            fault = f"has {len(value)} bytes, but must have {self.wide.itemsize}"
            raise TypeError(f"{self.place(value, axis, row)} {fault}")
        elif isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
            raise TypeError(f"{self.place(value, axis, row)} is not an integer")
        else:
            number = operator.index(value)
        if not self.first <= number <= self.lasts[axis]:
            limits = f"{self.first} to {_shown(self.lasts[axis])}"
            raise ValueError(f"{self.place(number, axis, row)} is outside {limits}")
        return number
