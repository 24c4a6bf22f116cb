"""Curves: from points to keys and back."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from . import _native
from ._batch import DIRECT_ROWS, Kernel
from ._numbers import (
    COORDINATES,
    INT64,
    UINT32,
    UINT64,
    Integers,
    coordinate_types,
    key_types,
    read_bits,
    spelt_bits,
)
from ._region import DEFAULT_MAX_RANGES, Cover, KeyRange, Region
from ._shape import read_shape
from ._source import read_columns, read_points, read_values
from ._value import Call, Value, call

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ._shape import Geometry, Shape
    from ._types import Array, Data, Wanted


class Curve(Value):
    """An order of the cells of a grid: a bijection between points and keys.

    Make one with `Curve.hilbert`, `Curve.morton`, `Curve.gilbert` or `Curve.gilbert3d`.

    Batches take lists, numpy arrays, and pyarrow, Polars or pandas data. A null or NaN gives a
    masked row. They share three keywords:

    - `out`: the array to write into, which is then returned. With it, a null is an error.
    - `dtype`: the type of the results, if it is not to be the default.
    - `threads`: the most threads to use. By default, a large batch uses every core.

    A value that is negative, too large or not whole raises `ValueError`, with its row.
    """

    __slots__ = ("_decoder", "_encoder", "_native", "_sides")

    def __init__(self) -> None:
        raise TypeError("make a curve with Curve.hilbert, morton, gilbert or gilbert3d")

    @staticmethod
    def hilbert(axes: int, bits: int | Iterable[int]) -> Curve:
        """Skilling's Hilbert curve, with 1 to 64 `bits` on an axis and up to 65,536 in a key.

        With a list of bits, one for each axis, a key has up to 128. So does one that has ranges.
        """
        each = read_bits(bits)
        native = _native.Curve.hilbert(axes, each)
        return _blank()._wrap(native, call(Curve.hilbert, int(axes), spelt_bits(each)))

    @staticmethod
    def morton(axes: int, bits: int | Iterable[int]) -> Curve:
        """The Morton or Z-order curve: with equal bits, bit `k` of axis `i` is `k * axes + i`."""
        each = read_bits(bits)
        native = _native.Curve.morton(axes, each)
        return _blank()._wrap(native, call(Curve.morton, int(axes), spelt_bits(each)))

    @staticmethod
    def gilbert(width: int, height: int) -> Curve:
        """The generalised Hilbert curve for sides of 1 to 2**32 cells. It has no ranges."""
        native = _native.Curve.gilbert(width, height)
        return _blank()._wrap(native, call(Curve.gilbert, *native.sides()))

    @staticmethod
    def gilbert3d(width: int, height: int, depth: int) -> Curve:
        """The same for a cuboid."""
        native = _native.Curve.gilbert3d(width, height, depth)
        return _blank()._wrap(native, call(Curve.gilbert3d, *native.sides()))

    def _wrap(self, native: _native.Curve, made_by: Call) -> Curve:
        self._native, self._call, self._sides = native, made_by, tuple(native.sides())
        coordinates = Integers("coordinate", [side - 1 for side in self.sides], COORDINATES)
        as_bytes = np.dtype(f"V{native.key_bytes()}")
        as_numbers = (UINT64, INT64, UINT32) if self.key_bits <= 128 else ()
        keys = Integers("key", [self.last_key], (*as_numbers, as_bytes))
        self._encoder = Kernel(
            native.encode_block, coordinates, key_types(self.key_bits), interleaves=True
        )
        self._decoder = Kernel(
            native.decode_block, keys, coordinate_types(self.bits), self.axes, interleaves=True
        )
        return self

    @property
    def axes(self) -> int:
        """The number of coordinates in a point."""
        return len(self._sides)

    @property
    def bits(self) -> int:
        """The bits that hold any coordinate."""
        return max(self._native.bits())

    @property
    def key_bits(self) -> int:
        """The bits that hold any key."""
        return self._native.key_bits()

    @property
    def last_key(self) -> int:
        """The greatest key, which is one less than the number of cells."""
        return math.prod(self._sides) - 1

    @property
    def sides(self) -> tuple[int, ...]:
        """The number of cells along each axis."""
        return self._sides

    @overload
    def encode(self, points: Sequence[int]) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def encode(
        self,
        points: Data,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> Array: ...
    def encode(
        self,
        points: Any,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> int | Array:
        """The key of one point, as an int, or the keys of an `(n, axes)` array or a table.

        Keys are uint64, or on request uint32 or int64 if those hold them all. Above 64 bits they
        are big-endian bytes, which sort rightly and which `int.from_bytes` reads: `V16` up to 128
        bits, and the fewest bytes above.
        """
        if out is None and dtype is None and threads is None:
            key = self._native.encode(points)
            if key is not None:
                return key
        return self._encoder.to_values(read_points(points, self.axes), out, dtype, threads)

    def encode_columns(
        self,
        columns: Data,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> Array:
        """As `encode`, for a table or a list with one column for each axis."""
        return self._encoder.to_values(read_columns(columns, self.axes), out, dtype, threads)

    @overload
    def decode(self, keys: int) -> tuple[int, ...]: ...
    @overload
    def decode(
        self,
        keys: Data,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> Array: ...
    def decode(
        self,
        keys: Any,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> tuple[int, ...] | Array:
        """The point of one key, as a tuple, or those of many as an `(n, axes)` array.

        Coordinates are uint32, or uint64 above 32 bits. On request they are uint8, uint16, int32
        or int64, if that holds them all.
        """
        if (
            type(keys) is int
            and 0 <= keys < 2**128
            and out is None
            and dtype is None
            and threads is None
            and (point := self._native.decode(keys))
        ):
            return point
        return self._decoder.to_points(read_values(keys, "key"), out, dtype, threads)

    def decode_columns(
        self,
        keys: Data,
        *,
        out: Sequence[Array] | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> tuple[Array, ...]:
        """As `decode`, into one array for each axis."""
        return self._decoder.to_columns(read_values(keys, "key"), out, dtype, threads)

    def walk(self) -> Iterator[tuple[int, ...]]:
        """Every cell, in key order."""
        decode = self._native.decode
        return (decode(key) or self.decode(key) for key in range(self.last_key + 1))

    def cells(self) -> Array:
        """Every cell, in key order, as an `(n, axes)` array of uint32. There may be up to 2**32.

        `image[tuple(curve.cells().T)]` flattens an array whose shape is the curve's `sides`.
        """
        if self.last_key >= 2**32:
            raise ValueError(
                f"the curve has over 2**32 cells, as its keys have {self.key_bits} bits"
            )
        cells = np.empty((self.last_key + 1, self.axes), UINT32)
        is_gilbert = self._call.make in (Curve.gilbert, Curve.gilbert3d)
        for first in range(0, len(cells), DIRECT_ROWS):
            block = cells[first : first + DIRECT_ROWS]
            if is_gilbert:
                self._native.walk_block(first, block)
            else:
                self.decode(np.arange(first, first + len(block)), out=block)
        return cells

    def ranges(
        self, lo: Iterable[int], hi: Iterable[int], max_ranges: int | None = DEFAULT_MAX_RANGES
    ) -> list[KeyRange]:
        """At most `max_ranges` ranges that hold the cells from corner `lo` to corner `hi`.

        Both corners are included. `None` gives the exact ranges, up to 2**20 of them.
        """
        return self.region(lo, hi).ranges(max_ranges=max_ranges)

    def region(self, lo: Iterable[int], hi: Iterable[int], *, wrap: Iterable[int] = ()) -> Region:
        """The cells from corner `lo` to corner `hi`, both included.

        On an axis listed in `wrap`, `lo` may exceed `hi`: the box then runs over the edge.
        """
        return Region._of(self._native.region(lo, hi, wrap))

    def cover(self, shape: Shape | Geometry, max_ranges: int = DEFAULT_MAX_RANGES) -> Cover[int]:
        """At most `max_ranges` ranges that hold every cell in a shape, which is given in cells."""
        shape = read_shape(shape)
        native = self._native.cover(shape._native, max_ranges)
        return Cover._of(native, self.cover, shape, max_ranges)

    def bounding_box(self, start: int, end: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The corners of the smallest box that holds the keys from `start` to `end`, included."""
        lo, hi = self._native.bounding_box(start, end)
        return tuple(lo), tuple(hi)

    def neighbor(self, key: int, axis: int, steps: int) -> int | None:
        """The key of the cell `steps` further along `axis`, or `None` beyond the edge."""
        return self._native.neighbor(key, axis, steps)


def _blank() -> Curve:
    return object.__new__(Curve)
