"""The key of `Curve.encode` as a Spark column."""

from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import Column

from .._key import to_arrow
from .._keyer import Bits, KeyBounds, Keyer, axes_of
from .._keywords import CurveName
from .._numbers import INT64, UINT64
from ._columns import in_python


def key(
    by: Iterable[str | Column],
    *,
    curve: CurveName = "hilbert",
    bits: Bits | None = None,
    bounds: KeyBounds | None = None,
    clamp: bool = False,
) -> Column:
    """Gives each row's key, as `curvefold encode` does. A null or NaN gives a null.

    A key of up to 63 bits is a long. Spark has no unsigned type, so a wider one is binary, which
    sorts rightly: 8 big-endian bytes for 64 bits, 16 up to 128 bits, and the fewest above.

    Args:
        by: A column of numbers, dates or timestamps, or its name, for each axis.
        curve: The curve.
        bits: Bits on each axis, or a list of them. The default keeps a key within 63 bits.
        bounds: `(lo, hi)` for each axis. Without them, values are cells: whole numbers from 0.
            A date or a timestamp counts as its seconds since 1970 UTC, here and in a column.
        clamp: A value outside the bounds goes to the cell at the edge, and is no error.
    """
    columns = axes_of(by, (str, Column))
    keyer = Keyer(len(columns), curve, bits, bounds, clamp)

    def key(*arrays: pa.Array) -> pa.Array:
        # Spark has given this task one core.
        keys, nulls = keyer.keys(arrays, threads=1)
        if keys.dtype == INT64:
            return to_arrow(keys, nulls)
        as_bytes = keys.astype(">u8").view("V8") if keys.dtype == UINT64 else keys
        return to_arrow(as_bytes, nulls).cast(pa.binary())

    return in_python(key, "long" if keyer.dtype == INT64 else "binary", columns)
