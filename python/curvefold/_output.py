"""Makes the array that a batch writes, or checks the one that the caller gave."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np

from ._source import EXACT_FLOATS, FROM_PANDAS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._source import Source
    from ._types import Array, DType, Mask, Wanted


def prepare(
    out: Array | None, shape: tuple[int, ...], dtype: Wanted, fit: Sequence[DType]
) -> Array:
    """`fit` lists the types that hold every result, with the default first."""
    if out is None:
        return np.empty(shape, _checked_type(fit[0] if dtype is None else np.dtype(dtype), fit))
    if not isinstance(out, np.ndarray) or (type(out) is not np.ndarray and np.ma.isMA(out)):
        raise TypeError(f"out must be a numpy array without a mask, not {type(out).__name__}")
    if dtype is not None and np.dtype(dtype) != out.dtype:
        raise TypeError(f"dtype is {np.dtype(dtype)}, but out holds {out.dtype}")
    _checked_type(out.dtype, fit)
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but must have {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.size and 0 in np.squeeze(out).strides:
        raise ValueError("out overlaps itself")
    return out


def _checked_type(dtype: DType, fit: Sequence[DType]) -> DType:
    if dtype.newbyteorder("=") not in fit:
        names = " or ".join(map(str, fit))
        raise TypeError(f"the results need {names} to hold them all, not {dtype}")
    return dtype


def check_apart(outputs: Sequence[Array], source: Source) -> None:
    """Refuses outputs that would overwrite rows that are still to be read, or each other."""
    inputs = [values for column in source.columns for values, _ in column.chunks]
    for index, output in enumerate(outputs):
        if any(np.shares_memory(output, values) for values in inputs):
            raise ValueError("out overlaps the input")
        if any(np.shares_memory(output, other) for other in outputs[:index]):
            raise ValueError("the columns of out overlap each other")


def warn_of_rounding(source: Source, outputs: Sequence[Array], nulls: Mask | None) -> None:
    """pandas makes floats of an integer array that has a masked row."""
    if (
        not source.is_pandas
        or nulls is None
        or not nulls.any()
        or outputs[0].dtype.kind not in "iu"
    ):
        return
    for values in (output[~nulls] for output in outputs):
        if max(int(values.max(initial=0)), -int(values.min(initial=0))) > EXACT_FLOATS:
            warnings.warn(
                "some rows are null, so pandas would round these results to float64 if you put "
                "them in a frame; curvefold.key gives a nullable column that keeps every digit",
                stacklevel=4,
            )
            return


def with_mask(results: Array, nulls: Mask | None, source: Source) -> Array:
    """Masks the null rows, and blanks them for those who drop the mask."""
    if nulls is None:
        return results
    blanks = {"f": np.nan, "O": None}
    results[nulls] = blanks.get(results.dtype.kind, np.zeros((), results.dtype))
    mask = nulls.repeat(results.shape[1]).reshape(results.shape) if results.ndim == 2 else nulls
    masked = np.ma.MaskedArray(results, mask.copy())
    if source.is_pandas:
        setattr(masked, FROM_PANDAS, True)
    return masked
