"""Dates and times as axes: their seconds since 1970 UTC. One without a zone is taken as UTC."""

from __future__ import annotations

from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

import numpy as np

from ._source import Column

if TYPE_CHECKING:
    from ._types import Array

_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")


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
    """The fraction is added last, so that an instant is the same float in every unit."""
    whole = instants.astype("M8[s]")
    seconds: Array = (whole - _EPOCH) / _SECOND + (instants - whole) / _SECOND
    return seconds
