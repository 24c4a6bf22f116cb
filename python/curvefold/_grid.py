"""Grids: from floats to cells, and back to the cells' centres."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._batch import Kernel
from ._curve import Curve
from ._numbers import (
    COORDINATES,
    FLOAT64,
    Integers,
    Reader,
    coordinate_types,
    read_bits,
    read_bounds,
    read_floats,
    spelt_bits,
)
from ._region import DEFAULT_MAX_RANGES, Cover, Region
from ._shape import read_shape
from ._source import read_columns, read_points
from ._value import Value, call

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ._shape import Geometry, Shape
    from ._types import Array, Bounds, Data, Wanted


class Grid(Value):
    """Divides a box of floats, with `(lo, hi)` on each axis, into `2**bits` cells along each.

    A value's cell is `floor((v - lo) / (hi - lo) * 2**bits)`, and `hi` falls in the last cell. A
    value outside the bounds raises `ValueError`, unless `clamp` puts it in the cell at the edge.
    `bits` may be a list with a number for each axis. Batches work as those of `Curve` do.

    >>> Grid([(-180, 180), (-90, 90)], 4).cell([2.35, 48.86])
    (8, 12)
    """

    __slots__ = ("_bounds", "_cells", "_centers", "_clamp", "_native")

    def __init__(
        self, bounds: Iterable[Iterable[float]], bits: int | Iterable[int], *, clamp: bool = False
    ) -> None:
        self._bounds, self._clamp = read_bounds(bounds), bool(clamp)
        each = read_bits(bits)
        self._native = native = _native.Grid(self._bounds, each, self._clamp)
        lasts = [2 ** int(bits) - 1 for bits in each] * (self.axes // len(each))
        cells = Integers("coordinate", lasts, COORDINATES)
        self._cells = Kernel(native.cell_block, Reader(), coordinate_types(self.bits), self.axes)
        self._centers = Kernel(native.center_block, cells, [FLOAT64], self.axes)
        self._call = call(Grid, self.bounds, spelt_bits(each), clamp=self.clamp)

    @property
    def axes(self) -> int:
        """The number of coordinates in a point."""
        return len(self._bounds)

    @property
    def bits(self) -> int:
        """The bits that hold any coordinate of a cell."""
        return self._native.bits()

    @property
    def bounds(self) -> Bounds:
        """The `(lo, hi)` of each axis."""
        return self._bounds

    @property
    def clamp(self) -> bool:
        """Whether a value outside the bounds goes to the cell at the edge."""
        return self._clamp

    @overload
    def cell(self, points: Sequence[float]) -> tuple[int, ...]: ...  # type: ignore[overload-overlap]
    @overload
    def cell(
        self,
        points: Data,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> Array: ...
    def cell(
        self,
        points: Any,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> tuple[int, ...] | Array:
        """The cell of one point, as a tuple, or those of an `(n, axes)` array or a table.

        Cells have the types that `Curve.decode` gives.
        """
        is_plain = out is None and dtype is None and threads is None
        if is_plain and (cell := self._native.cell(points)):
            return tuple(cell)
        return self._cells.to_points(read_points(points, self.axes), out, dtype, threads)

    def cell_columns(
        self,
        columns: Data,
        *,
        out: Sequence[Array] | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> tuple[Array, ...]:
        """As `cell`, with one column for each axis, ready for `Curve.encode_columns`."""
        return self._cells.to_columns(read_columns(columns, self.axes), out, dtype, threads)

    @overload
    def center(self, cells: Sequence[int]) -> tuple[float, ...]: ...  # type: ignore[overload-overlap]
    @overload
    def center(
        self, cells: Data, *, out: Array | None = None, threads: int | None = None
    ) -> Array: ...
    def center(
        self, cells: Any, *, out: Array | None = None, threads: int | None = None
    ) -> tuple[float, ...] | Array:
        """The centre of one cell, as a tuple, or those of an `(n, axes)` array or a table."""
        if out is None and threads is None and (center := self._native.center(cells)):
            return tuple(center)
        return self._centers.to_points(read_points(cells, self.axes), out, None, threads)

    def center_columns(
        self, columns: Data, *, out: Sequence[Array] | None = None, threads: int | None = None
    ) -> tuple[Array, ...]:
        """As `center`, with one column for each axis."""
        return self._centers.to_columns(read_columns(columns, self.axes), out, None, threads)

    def region(
        self, curve: Curve, lo: Iterable[float], hi: Iterable[float], *, wrap: Iterable[int] = ()
    ) -> Region:
        """The cells on `curve` that can hold a point from corner `lo` to corner `hi`, included.

        The box is clipped to the bounds and rounded outwards, so no match is missed. On an axis
        listed in `wrap`, `lo` may exceed `hi`, as for longitudes from 170 to -170.
        """
        native = self._native.region(_native_curve(curve), read_floats(lo), read_floats(hi), wrap)
        return Region._of(native)

    def cover(
        self, curve: Curve, shape: Shape | Geometry, max_ranges: int = DEFAULT_MAX_RANGES
    ) -> Cover[int]:
        """At most `max_ranges` ranges of `curve` that hold every point of a shape."""
        shape = read_shape(shape)
        native = self._native.cover(_native_curve(curve), shape._native, max_ranges)
        return Cover._of(native, self.cover, curve, shape, max_ranges)


def _native_curve(curve: Curve) -> _native.Curve:
    if not isinstance(curve, Curve):
        raise TypeError(f"curve must be a Curve, not {type(curve).__name__}")
    return curve._native
