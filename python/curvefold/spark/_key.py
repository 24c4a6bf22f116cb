"""The key of `Curve.encode` as a Spark column."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import Column

from .. import _keywords, _native
from .._curve import Curve
from .._grid import Grid
from .._keywords import CurveName
from ._columns import in_python

SIGNED_BITS = 63


def key(
    by: Iterable[str | Column],
    *,
    curve: CurveName = "hilbert",
    bits: int | None = None,
    bounds: Iterable[Iterable[float]] | None = None,
    clamp: bool = False,
) -> Column:
    """Gives each row's key, as `curvefold encode` does. A null or NaN gives a null.

    A key of up to 63 bits is a long. Spark has no unsigned type, so a wider one is binary, which
    sorts rightly: 8 big-endian bytes for 64 bits, and 16 above.

    Args:
        by: A column of numbers, or its name, for each axis.
        curve: The curve.
        bits: Bits on each axis. The default is the most that keep a key within 63 bits.
        bounds: `(lo, hi)` for each axis. Without them, values are cells: whole numbers from 0.
        clamp: A value outside the bounds goes to the cell at the edge, and is no error.
    """
    if isinstance(by, set | frozenset):
        raise _keywords.wrong_type("by", "a list, as the axes have an order", by)
    columns = [by] if isinstance(by, str | Column) else list(by)
    if not columns:
        raise ValueError("`by` must name at least one column")
    make = getattr(Curve, _native.cube_curve_name(_keywords.typed("curve", curve, str)))
    encoder: Curve = make(
        len(columns), max(1, SIGNED_BITS // len(columns)) if bits is None else bits
    )
    grid = None if bounds is None else Grid(bounds, encoder.bits, clamp=clamp)
    if grid is None and clamp:
        raise ValueError("`clamp` needs `bounds`")
    if grid is not None and grid.axes != encoder.axes:
        raise ValueError(f"`bounds` has {grid.axes} axes, but `by` has {encoder.axes}")

    def key(*arrays: pa.Array) -> pa.Array:
        # Spark has given this task one core.
        cells = arrays if grid is None else grid.cell_columns(arrays, threads=1)
        return _to_arrow(encoder.encode_columns(cells, threads=1), encoder.key_bits)

    return in_python(key, "long" if encoder.key_bits <= SIGNED_BITS else "binary", columns)


def _to_arrow(keys: NDArray[Any], key_bits: int) -> pa.Array:
    values, nulls = np.asarray(keys), np.ma.getmaskarray(keys)
    if key_bits <= SIGNED_BITS:
        return pa.array(values.view(np.int64), mask=nulls)
    big_endian = values.astype(">u8") if key_bits == 64 else values
    width = big_endian.itemsize
    return pa.array(big_endian.view(f"S{width}"), pa.binary(width), mask=nulls).cast(pa.binary())
