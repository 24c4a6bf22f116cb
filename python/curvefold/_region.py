"""Ranges of keys: the cover of a shape, and a query box on a curve."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import starmap
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, overload

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ._native import Cover as NativeCover
    from ._native import Region as NativeRegion
    from ._value import Reduced

DEFAULT_MAX_RANGES = 32

Dialect = Literal["standard", "spark", "mysql"]

if TYPE_CHECKING:
    import typing_extensions

    # With the default, a bare `KeyRange` holds integers.
    Key = typing_extensions.TypeVar("Key", default=int)
else:
    Key = TypeVar("Key")


class KeyRange(NamedTuple, Generic[Key]):
    """The keys from `start` to `end`, both included."""

    start: Key
    end: Key
    is_inside: bool
    """Whether every point with such a key lies in the query, and so needs no filter."""


class Cover(Sequence[KeyRange[Key]]):
    """Sorted ranges that hold the key of every point of a shape, and few others.

    `key in cover` tells whether one of them holds a key.
    """

    __slots__ = ("_native", "_ranges", "_recipe")
    _native: NativeCover
    _recipe: Reduced
    _ranges: list[KeyRange[Key]] | None

    def __init__(self) -> None:
        raise TypeError("make a cover with Curve.cover, Grid.cover or geo.Codec.cover")

    @classmethod
    def _of(cls, native: NativeCover, make: Callable[..., Any], *arguments: object) -> Cover[Key]:
        cover = object.__new__(cls)
        cover._native, cover._ranges, cover._recipe = native, None, (make, arguments)
        return cover

    def sql(self, *, column: str = "key", dialect: Dialect = "standard") -> str:
        """A predicate in brackets, which is true where `column` is in one of the ranges.

        `standard` quotes the name for SQLite, PostgreSQL and DuckDB.
        """
        return self._native.sql(column, dialect)

    def _listed(self) -> list[KeyRange[Key]]:
        if self._ranges is None:
            self._ranges = list(starmap(KeyRange, self._native.ranges()))
        return self._ranges

    @overload
    def __getitem__(self, index: int) -> KeyRange[Key]: ...
    @overload
    def __getitem__(self, index: slice) -> list[KeyRange[Key]]: ...
    def __getitem__(self, index: int | slice) -> KeyRange[Key] | list[KeyRange[Key]]:
        return self._listed()[index]

    def __iter__(self) -> Iterator[KeyRange[Key]]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def __contains__(self, key: Any) -> bool:  # noqa: ANN401
        ranges = self._listed()
        if isinstance(key, tuple):
            return key in ranges
        if isinstance(key, bytes | np.void):
            key = int.from_bytes(key if isinstance(key, bytes) else key.tobytes())
        index = bisect_left(ranges, key, key=attrgetter("end"))
        return index < len(ranges) and bool(ranges[index].start <= key)

    def __eq__(self, other: object) -> bool:
        return self._listed() == other._listed() if isinstance(other, Cover) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> Reduced:
        return self._recipe

    def __repr__(self) -> str:
        return f"Cover({self._listed()})"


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
        return list(starmap(KeyRange, self._native.ranges(max_ranges)))

    def sql(
        self,
        max_ranges: int | None = DEFAULT_MAX_RANGES,
        *,
        column: str = "key",
        dialect: Dialect = "standard",
    ) -> str:
        """Those ranges as a predicate, as `Cover.sql` writes it."""
        return self._native.cover(max_ranges).sql(column, dialect)

    def exact_ranges(self) -> Iterator[KeyRange]:
        """The ranges that hold the region's cells and no others, found as they are asked for."""
        return (KeyRange._make(found) for found in self._native.exact_ranges())

    def next_key(self, key: int) -> int | None:
        """The first key at or after `key` whose cell is in the region, if there is one."""
        return self._native.next_key(key)
