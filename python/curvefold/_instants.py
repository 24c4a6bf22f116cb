"""Dates and timestamps as axes: seconds since 1970 UTC. One without a zone is taken as UTC."""

from __future__ import annotations

from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

import numpy as np

from ._source import EXACT_FLOATS, Column

if TYPE_CHECKING:
    from ._types import Array

_SECOND = np.timedelta64(1, "s")


def holds_instants(column: Column) -> bool:
    if column.dtype == object:
        return any(isinstance(value, date) for values, _ in column.chunks for value in values)
    return column.dtype.kind == "M"


def in_seconds(column: Column) -> Column:
    def convert(values: Array) -> Array:
        if values.dtype == object:
            return np.fromiter(map(seconds_of, values), object, len(values))
        return _seconds(values)

    return Column((convert(values), mask) for values, mask in column.chunks)


def seconds_of(value: object) -> object:
    """A date or a time in seconds, and any other value as it is."""
    # pandas' own type has nanoseconds.
    if hasattr(value, "to_datetime64"):
        value = value.to_datetime64()
    elif isinstance(value, datetime) and value.tzinfo is not None:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, date | np.datetime64):
        return float(_seconds(np.array([np.datetime64(value)]))[0])
    return value


def _seconds(instants: Array) -> Array:
    """The nearest floats, so that an instant is the same in every unit."""
    instants = instants.astype(np.promote_types(instants.dtype, "M8[s]"), copy=False)
    unit, count = np.datetime_data(instants.dtype)
    ticks = instants.view(np.int64) * count
    per_second = int(_SECOND.astype(f"m8[{unit}]").view(np.int64))
    whole, rest = np.divmod(ticks, per_second)
    # Few ticks are exact as floats. With more, the fraction's own rounding is too small to matter.
    are_few = abs(whole) < EXACT_FLOATS // per_second
    seconds = np.where(are_few, ticks / per_second, whole + rest / per_second)
    return np.where(np.isnat(instants), np.nan, seconds)
