"""A column of keys for a pandas, Polars or pyarrow table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._keyer import Bits, KeyBounds, Keyer, axes_of
from ._keywords import CurveName, wrong_type
from ._lakes import is_instance
from ._source import read_axes

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable

    import pandas as pd
    import polars as pl
    import pyarrow as pa

    from ._types import Array, DType

NAME = "key"


def key(
    table: Any,  # noqa: ANN401
    by: Hashable | Iterable[Hashable],
    *,
    curve: CurveName = "hilbert",
    bits: Bits | None = None,
    bounds: KeyBounds | None = None,
    clamp: bool = False,
    scheme: str | None = None,
    level: int | None = None,
    threads: int | None = None,
) -> Any:  # noqa: ANN401
    """Gives each row's key, as `curvefold encode` does, in a column of the table's own library.

    A null or NaN gives a null. A pandas series has the frame's index. Keys of up to 63 bits are
    int64, those of 64 are uint64, and wider ones are big-endian binary, which sorts rightly.

    Args:
        table: A pandas, Polars or pyarrow table.
        by: A column of numbers, dates or timestamps for each axis. A column of fixed-size lists
            gives several axes.
        curve: The curve.
        bits: Bits on each axis, or a list of them. The default keeps a key within 63 bits.
        bounds: `(lo, hi)` for each axis. Without them, values are cells: whole numbers from 0.
            A date or a timestamp counts as its seconds since 1970 UTC, here and in a column.
        clamp: A value outside the bounds goes to the cell at the edge, and is no error.
        scheme: Another system's keys, as in `geo.Codec`, in place of a curve's.
        level: The scheme's level, length or zoom.
        threads: The most threads to use. By default, a large table uses every core.
    """
    is_arrow = is_instance(table, "pyarrow", "Table", "RecordBatch")
    is_pandas = is_instance(table, "pandas", "DataFrame")
    if is_instance(table, "polars", "LazyFrame"):
        raise TypeError("for a lazy frame, use the expression curvefold.polars.key")
    if not (is_arrow or is_pandas or is_instance(table, "polars", "DataFrame")):
        raise wrong_type("table", "a pandas, Polars or pyarrow table", table)

    names, present = axes_of(by, str), list(table.column_names if is_arrow else table.columns)
    for name in names:
        if (found := present.count(name)) != 1:
            fault = f"{found} columns" if found else "no column"
            raise ValueError(f"the table has {fault} {name!r}; its columns are {present!r:.200}")
    columns = [axis for name in names for axis in read_axes(_without_periods(table[name]))]
    keyer = Keyer(len(columns), curve, bits, bounds, clamp, scheme, level)
    keys, nulls = keyer.keys(columns, threads)
    if is_pandas:
        return _to_pandas(keys, nulls, table.index)
    return to_arrow(keys, nulls) if is_arrow else to_polars(keys, nulls)


def _without_periods(column: Any) -> object:  # noqa: ANN401
    """A pandas period counts as its start. Through Arrow it would be a mere ordinal."""
    if getattr(getattr(column, "type", None), "extension_name", None) == "pandas.period":
        column = column.to_pandas()
    dtype = getattr(column, "dtype", None)
    if is_instance(dtype, "pandas", "CategoricalDtype"):
        dtype = column.cat.categories.dtype
    is_periods = is_instance(dtype, "pandas", "PeriodDtype")
    return column.astype(dtype).dt.to_timestamp() if is_periods else column


def to_arrow(keys: Array, nulls: Array) -> pa.Array:
    import pyarrow as pa

    if keys.dtype.kind == "V":
        return pa.array(keys.view(f"S{keys.itemsize}"), pa.binary(keys.itemsize), mask=nulls)
    return pa.array(keys, pa.string() if keys.dtype == object else None, mask=nulls)


def polars_type(dtype: DType) -> pl.DataType:
    import polars as pl

    return {"i": pl.Int64(), "u": pl.UInt64(), "V": pl.Binary(), "O": pl.String()}[dtype.kind]


def to_polars(keys: Array, nulls: Array) -> pl.Series:
    import polars as pl

    if keys.dtype.kind in "VO":
        return pl.Series(NAME, _objects(keys, nulls).tolist(), polars_type(keys.dtype))
    return pl.Series(NAME, keys).scatter(np.flatnonzero(nulls), None)


def _to_pandas(keys: Array, nulls: Array, index: pd.Index) -> pd.Series:
    import pandas as pd

    if keys.dtype.kind in "VO":
        dtype = "string" if keys.dtype == object else object
        return pd.Series(_objects(keys, nulls), index, dtype, NAME)
    return pd.Series(pd.arrays.IntegerArray(keys, nulls), index, name=NAME)


def _objects(keys: Array, nulls: Array) -> Array:
    objects = keys.astype(object)
    objects[nulls] = None
    return objects
