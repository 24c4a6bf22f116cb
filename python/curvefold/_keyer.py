"""The keywords of the `key` functions, as a mapping from columns to keys."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _native
from ._curve import Curve
from ._geo import Codec
from ._grid import Grid
from ._instants import holds_instants, in_seconds, seconds_of
from ._keywords import typed, wrong_type
from ._numbers import INT64, UINT64, as_floats, key_types, read_bounds
from ._source import Column, read_values

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._types import Array, DType

KeyBounds: TypeAlias = Iterable[Iterable[float | date | np.datetime64]]
Bits: TypeAlias = int | Iterable[int]

SIGNED_BITS = 63


def axes_of(by: object, single: type | tuple[type, ...]) -> list[Any]:
    """`by` as a list. `single` has the types that stand for one axis."""
    if isinstance(by, set | frozenset):
        raise wrong_type("by", "a list, as the axes have an order", by)
    columns = list(by) if isinstance(by, Iterable) and not isinstance(by, single) else [by]
    if not columns:
        raise ValueError("`by` must name at least one column")
    return columns


class Keyer:
    """It gives the keys of `curvefold encode`, and can be pickled."""

    dtype: DType
    """The keys' type: signed wherever that holds them all, and objects for text."""

    def __init__(
        self,
        axes: int,
        curve: str = "hilbert",
        bits: Bits | None = None,
        bounds: KeyBounds | None = None,
        clamp: bool = False,
        scheme: str | None = None,
        level: int | None = None,
    ) -> None:
        pairs = None if bounds is None else read_bounds(map(_ends_in_seconds, bounds))
        if pairs is not None and len(pairs) != axes:
            raise ValueError(f"`bounds` has {len(pairs)} axes, but `by` has {axes}")
        self.encoder: Curve | Codec
        self.grid, self.clamp, self.has_bounds = None, clamp, pairs is not None
        if scheme is not None:
            if bits is not None or curve != "hilbert":
                raise ValueError("a `scheme` takes no `curve` and no `bits`")
            if axes != 2:
                raise ValueError(f"a `scheme` has 2 axes, but `by` has {axes}")
            self.encoder = Codec(scheme, level=level, bounds=pairs)
            is_text = self.encoder._native.is_text()
            self.dtype = np.dtype(object) if is_text else UINT64 if scheme == "s2" else INT64
            return
        if level is not None:
            raise ValueError("`level` needs a `scheme`")
        if clamp and pairs is None:
            raise ValueError("`clamp` needs `bounds`")
        make = getattr(Curve, _native.cube_curve_name(typed("curve", curve, str)))
        made: Curve = make(axes, max(1, SIGNED_BITS // axes) if bits is None else bits)
        self.encoder = made
        self.dtype = INT64 if made.key_bits <= SIGNED_BITS else key_types(made.key_bits)[0]
        if pairs is not None:
            self.grid = Grid(pairs, made._native.bits(), clamp=clamp)

    def keys(self, data: Sequence[object], threads: int | None) -> tuple[Array, Array]:
        """The keys of a column for each axis, and which of them are null."""
        columns = [read_values(column, "coordinate").columns[0] for column in data]
        dated = [axis for axis, column in enumerate(columns) if holds_instants(column)]
        for axis in dated:
            if not self.has_bounds:
                raise ValueError(f"axis {axis} holds dates or timestamps, and so needs `bounds`")
            columns[axis] = in_seconds(columns[axis])
        try:
            inputs = self._within_bounds(columns, threads)
        except ValueError as error:
            for axis in dated:
                error.add_note(f"Axis {axis} holds dates or timestamps, as seconds since 1970 UTC.")
            raise
        keys = self.encoder.encode_columns(inputs, dtype=self.dtype, threads=threads)
        return np.asarray(keys), np.ma.getmaskarray(keys)

    def _within_bounds(self, columns: list[Column], threads: int | None) -> Sequence[object]:
        """What the encoder takes: a curve's cells, or a scheme's coordinates."""
        if self.grid is not None:
            return self.grid.cell_columns(columns, threads=threads)
        if isinstance(self.encoder, Codec):
            bounds = self.encoder.bounds
            if self.clamp:
                return [as_floats(columns[axis], axis).clip(*bounds[axis]) for axis in (0, 1)]
            # Most schemes would take a latitude of 100, though it comes from swapped columns.
            Grid(bounds, 1).cell_columns(columns, dtype=np.uint8, threads=threads)
        return columns


def _ends_in_seconds(ends: Iterable[object]) -> Iterable[float]:
    return list(map(seconds_of, ends)) if isinstance(ends, Iterable) else ends  # type: ignore[arg-type]
