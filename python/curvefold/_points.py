"""Orders and splits an array of points in one call."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _native
from ._keywords import count, typed
from ._numbers import as_floats
from ._source import from_objects, read_axes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._keywords import CurveName, ScaleName
    from ._types import Array


def argsort_points(
    points: ArrayLike,
    *,
    curve: CurveName = "hilbert",
    scale: ScaleName = "isotropic",
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Gives the positions of points along a curve: in `points[order]`, neighbours are close.

    Equal points keep their order, and those with a NaN or a masked value come last.

    >>> argsort_points([[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]]).tolist()
    [0, 3, 2, 1]

    Args:
        points: An `(n, axes)` array of numbers with any number of axes, or a table of numbers.
        curve: The curve.
        scale: `isotropic` keeps distances. `linear` and `rank` stretch each axis by itself, which
            suits axes in different units.
        threads: The most threads to use. The default is one for each core.
    """
    if any(hasattr(points, name) for name in ("iloc", "__arrow_c_stream__", "__arrow_c_array__")):
        columns = read_axes(points)
        points = np.column_stack([as_floats(column, axis) for axis, column in enumerate(columns)])
    array = _floats("points", points)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"`points` must have the shape (n, axes), not {array.shape}")
    threads = None if threads is None else count("threads", threads)
    names = typed("curve", curve, str), typed("scale", scale, str)
    return _native.argsort_points(array, *names, threads).view(np.int64)


def partition(
    points: ArrayLike,
    parts: int,
    *,
    weights: ArrayLike | None = None,
    scale: ScaleName = "isotropic",
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Splits points into compact parts of equal weight, and gives each point's part, from 0.

    The parts are stretches of the order of `argsort_points`. A part's weight differs from the mean
    by at most that of the heaviest point.

    >>> partition([[0, 0], [9, 0], [9, 9], [0, 9]], 2).tolist()
    [0, 1, 1, 0]

    Args:
        points: An `(n, axes)` array of numbers.
        parts: The number of parts.
        weights: One for each point, and none negative. The default is 1 for each.
        scale: As in `argsort_points`.
        threads: The most threads to use. The default is one for each core.
    """
    parts = count("parts", parts, most=2**31)
    order = argsort_points(points, scale=scale, threads=threads)
    labels = np.empty_like(order)
    if weights is None:
        labels[order] = np.arange(len(order)) * parts // max(len(order), 1)
        return labels
    ordered = _shares(weights, len(order))[order]
    # A point goes to the part that holds its middle.
    middles = np.cumsum(ordered) - ordered / 2
    labels[order] = np.minimum(middles * parts, parts - 1)
    return labels


def _shares(weights: ArrayLike, rows: int) -> Array:
    """The weights as shares of their sum."""
    array = _floats("weights", weights).astype(np.float64, copy=False)
    if array.shape != (rows,):
        raise ValueError(f"`weights` must have the shape ({rows},), not {array.shape}")
    is_valid = np.isfinite(array) & (array >= 0)
    if not is_valid.all():
        row = is_valid.argmin()
        raise ValueError(f"row {row}: the weight {array[row]} must be finite and not negative")
    if rows and not array.any():
        raise ValueError("all `weights` are 0")
    # In two steps, as their sum may overflow.
    array = array / array.max(initial=0)
    shares: Array = array / array.sum()
    return shares


def _floats(keyword: str, values: ArrayLike) -> Array:
    """A contiguous array of the narrower float that holds them, with NaN for masked values."""
    array = from_objects(values) if isinstance(values, list | tuple) else np.asarray(values)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"`{keyword}` must be numbers, not {array.dtype}")
    if array.dtype == object and any(isinstance(value, str | bytes) for value in array.flat):
        raise TypeError(f"`{keyword}` must be numbers, not text")
    floats = np.require(
        array, np.float32 if np.can_cast(array.dtype, "f4") else np.float64, ["C", "A"]
    )
    return np.where(np.ma.getmask(values), np.nan, floats) if np.ma.is_masked(values) else floats
