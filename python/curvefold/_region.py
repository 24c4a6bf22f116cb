"""A query box on a curve, and the key ranges that cover it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ._native import Region as NativeRegion

DEFAULT_MAX_RANGES = 32


class KeyRange(NamedTuple):
    """The keys from `start` to `end`, both included."""

    start: int
    end: int
    is_inside: bool
    """Whether every point with such a key lies in the box, and so needs no filter."""


class Region:
    """The cells of a query box on a curve. `Curve.region` and `Grid.region` make one."""

    __slots__ = ("_native",)
    _native: NativeRegion

    def __init__(self) -> None:
        raise TypeError("make a region with Curve.region or Grid.region")

    @classmethod
    def _of(cls, native: NativeRegion) -> Region:
        region = object.__new__(cls)
        region._native = native
        return region

    def ranges(self, max_ranges: int | None = DEFAULT_MAX_RANGES) -> list[KeyRange]:
        """At most `max_ranges` sorted ranges that hold every cell of the region, and few others.

        `None` gives the exact ranges, and an error if there are more than 2**20 of them.
        """
        return list(map(KeyRange._make, self._native.ranges(max_ranges)))

    def exact_ranges(self) -> Iterator[KeyRange]:
        """The ranges that hold the region's cells and no others, found as they are asked for."""
        return (KeyRange._make(found) for found in self._native.exact_ranges())

    def next_key(self, key: int) -> int | None:
        """The first key at or after `key` whose cell is in the region, if there is one."""
        return self._native.next_key(key)
