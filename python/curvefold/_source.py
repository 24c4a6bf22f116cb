"""Presents whatever holds the input as columns of numpy arrays. Arrays are not copied."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._native import read_arrow

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ._types import Array, Mask

EXACT_FLOATS = 2**53
"""From here up, a float may be the rounded form of another integer."""
FROM_PANDAS = "_curvefold_from_pandas"
"""An attribute of masked results, such as a grid's cells, that tells the next call their origin."""


class Column:
    """One or more chunks of one type, each with a mask if it may hold nulls."""

    def __init__(self, chunks: Iterable[tuple[Array, Mask | None]]) -> None:
        self.chunks = list(chunks)
        self.starts = [0, *accumulate(len(values) for values, _ in self.chunks)]
        self.rows = self.starts.pop()
        self.dtype = self.chunks[0][0].dtype

    def cut(self, rows: slice) -> tuple[Array, Mask | None]:
        """The values and mask of rows that lie in one chunk."""
        index = bisect_right(self.starts, rows.start) - 1
        values, mask = self.chunks[index]
        rows = slice(rows.start - self.starts[index], rows.stop - self.starts[index])
        return values[rows], None if mask is None else mask[rows]


class Source(NamedTuple):
    columns: list[Column]
    is_single: bool = False
    """Whether the input was one point or key, and no batch."""
    interleaved: Array | None = None
    """The same points as one contiguous array without nulls, if they came so."""
    is_pandas: bool = False
    """Whether the input came from pandas, where the results are then likely to go."""

    @property
    def rows(self) -> int:
        return self.columns[0].rows


def read_values(data: object, noun: str) -> Source:
    """One key or step, or a column of them."""
    loaded = _load(data)
    if isinstance(loaded, np.ndarray) and loaded.ndim == 0:
        return Source([_to_column(loaded.reshape(1), noun)], is_single=True)
    return Source([_to_column(loaded, noun)], is_pandas=_is_pandas(data))


def read_points(data: object, axes: int) -> Source:
    """One point, or a point in each row of an array or a table."""
    loaded = _load(data)
    if isinstance(loaded, list):
        return _checked(loaded, axes, _is_pandas(data))
    if isinstance(loaded, Column):
        raise ValueError("expected a table of points, not one column; see the `_columns` methods")
    if loaded.shape == (axes,):
        return Source(_split(loaded.reshape(1, axes)), is_single=True)
    points = loaded.reshape(0, axes) if loaded.shape == (0,) else loaded
    if points.ndim != 2 or points.shape[1] != axes:
        raise ValueError(
            f"expected a point of {axes} coordinates or an array of shape (n, {axes}), "
            f"not shape {points.shape}"
        )
    is_plain = type(points) is np.ndarray and points.flags.c_contiguous
    return Source(
        _split(points), interleaved=points if is_plain else None, is_pandas=_is_pandas(data)
    )


def read_columns(data: object, axes: int) -> Source:
    """A table, or a column for each axis."""
    loaded = data if isinstance(data, list | tuple) else _load(data)
    if loaded is not data and isinstance(loaded, list):
        return _checked(loaded, axes, _is_pandas(data))
    if isinstance(loaded, Column) or (isinstance(loaded, np.ndarray) and loaded.ndim != 2):
        raise ValueError(f"expected {axes} columns, in a list, a table or an array's rows")
    _check_count(len(loaded), axes)
    columns = [_to_column(_load(column), "coordinate") for column in loaded]
    return _checked(columns, axes, any(map(_is_pandas, loaded)))


def read_axes(data: object) -> list[Column]:
    """The columns of a table, a struct or a fixed-size list, or else the one column."""
    loaded = _load(data)
    return loaded if isinstance(loaded, list) else [_to_column(loaded, "coordinate")]


def _is_pandas(data: object) -> bool:
    return hasattr(data, "iloc") or hasattr(data, FROM_PANDAS)


def _load(data: Any) -> Array | Column | list[Column]:  # noqa: ANN401
    if isinstance(data, Column):
        return data
    if isinstance(data, np.ndarray) and (type(data) is np.ndarray or np.ma.isMaskedArray(data)):
        return data
    if getattr(getattr(data, "dtype", None), "name", None) == "geometry":
        raise TypeError("expected numbers, not geometries; pass their x and y")
    # Through Arrow, pandas would need pyarrow, and a frame's index would become one more column.
    if isinstance(getattr(data, "dtype", None), np.dtype):
        return np.asarray(data)
    if hasattr(data, "iloc") and data.ndim == 2:
        return [_to_column(_load(column), "coordinate") for _, column in data.items()]
    if hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_stream__"):
        is_table, batches = read_arrow(data)
        columns = [Column(chunks) for chunks in zip(*batches, strict=True)]
        return columns if is_table else columns[0]
    return from_objects(data)


def from_objects(data: object) -> Array:
    # numpy would drop the masks of rows that are masked arrays.
    if isinstance(data, list | tuple) and any(hasattr(t, "mask") for t in set(map(type, data))):
        data = [row.tolist() if np.ma.isMaskedArray(row) else row for row in data]
    array = np.asarray(data)
    # Among floats numpy rounds large integers, and it pads bytes and makes text of numbers.
    is_rounded = array.dtype.kind == "f" and (abs(array) >= np.float64(EXACT_FLOATS)).any()
    return np.array(data, object) if is_rounded or array.dtype.kind in "SU" else array


def _to_column(loaded: Array | Column | list[Column], noun: str) -> Column:
    if isinstance(loaded, Column):
        return loaded
    if isinstance(loaded, list):
        raise ValueError(f"expected a column of {noun}s, not a table")
    if loaded.ndim != 1:
        raise ValueError(f"expected a column of {noun}s, not an array of shape {loaded.shape}")
    if type(loaded) is np.ndarray:
        return Column([(loaded, None)])
    return Column([(np.asarray(loaded), np.ma.getmaskarray(loaded))])


def _split(points: Array) -> list[Column]:
    return [_to_column(column, "coordinate") for column in points.T]


def _check_count(columns: int, axes: int) -> None:
    if columns != axes:
        raise ValueError(f"the number of columns is {columns} but must be {axes}")


def _checked(columns: list[Column], axes: int, is_pandas: bool) -> Source:
    _check_count(len(columns), axes)
    for axis, column in enumerate(columns):
        if column.rows != columns[0].rows:
            raise ValueError(
                f"column {axis} has {column.rows} rows, but column 0 has {columns[0].rows}"
            )
    return Source(columns, is_pandas=is_pandas)
