"""Codecs for the keys of other systems."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from . import _native
from ._batch import Block, Kernel
from ._numbers import FLOAT64, INT64, UINT32, UINT64, Integers, Reader, read_bounds
from ._region import DEFAULT_MAX_RANGES, Cover
from ._shape import read_pair, read_shape
from ._source import read_columns, read_points, read_values
from ._value import Value, call

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ._shape import Geometry, Shape
    from ._types import Array, Bounds, Data, DType, Wanted


class Codec(Value):
    """Turns points into the keys of a scheme at one level, and keys into their cells' centres.

    | `scheme` | `level` (default) | keys | `dtype` may also be |
    | --- | --- | --- | --- |
    | `s2` | 0 to 30 (30) | uint64 | |
    | `s2-signed` | 0 to 30 (30) | int64 | |
    | `s2-token` | 0 to 30 (30) | str | uint64, the cell id |
    | `geohash` | 1 to 12 (12) | str | uint64, which sorts as the text does |
    | `tile`, `quadkey` | 0 to 31 | str | uint64, the PMTiles id |
    | `pmtiles` | 0 to 31 | uint64 | int64 |
    | `geopandas` | 1 to 16 (16) | uint64 | int64, uint32 |
    | `flatgeobuf` | 16 | uint64 | int64, uint32 |

    The last two take x and y in any unit, and need `bounds`, the `(lo, hi)` of each. The others
    take longitude, then latitude. Each accepts the points that its original does. Batches work as
    those of `Curve` do, and hold text in arrays of objects.
    """

    __slots__ = ("_decoder", "_encoder", "_native", "_scheme")

    def __init__(
        self,
        scheme: str,
        *,
        level: int | None = None,
        bounds: Iterable[Iterable[float]] | None = None,
    ) -> None:
        pairs = None if bounds is None else read_bounds(bounds)
        if pairs is not None and len(pairs) != 2:
            raise ValueError(f"the number of bounds is {len(pairs)} but must be 2, for x and y")
        self._scheme, self._native = scheme, _native.Codec(scheme, level, pairs)
        key_types = _key_types(scheme, self._native)
        keys = _Keys(self._native, is_signed=key_types[0] == INT64)
        self._encoder = Kernel(self._encode_block, Reader(), key_types)
        self._decoder = Kernel(self._decode_block, keys, [FLOAT64], width=2)
        self._call = call(Codec, scheme, level=self.level, bounds=pairs)

    @property
    def scheme(self) -> str:
        """The name of the scheme."""
        return self._scheme

    @property
    def level(self) -> int:
        """The level, length or zoom of the keys that this codec makes."""
        return self._native.level()

    @property
    def bounds(self) -> Bounds:
        """The `(lo, hi)` of x and of y: ±180 and ±90 unless the scheme is planar."""
        return tuple(self._native.bounds())

    @overload
    def encode(self, points: Sequence[float], *, dtype: Wanted = None) -> int | str: ...  # type: ignore[overload-overlap]
    @overload
    def encode(
        self,
        points: Data,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> Array: ...
    def encode(
        self,
        points: Any,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> int | str | Array:
        """The key of one point, or the keys of an `(n, 2)` array or a table."""
        if out is None and dtype is None and threads is None:
            key = self._native.encode(points)
            if key is not None:
                return key
        return self._encoder.to_values(read_points(points, 2), out, dtype, threads)

    def encode_columns(
        self,
        columns: Data,
        *,
        out: Array | None = None,
        dtype: Wanted = None,
        threads: int | None = None,
    ) -> Array:
        """As `encode`, for a column of x and a column of y."""
        return self._encoder.to_values(read_columns(columns, 2), out, dtype, threads)

    @overload
    def decode(self, keys: int | str) -> tuple[float, ...]: ...  # type: ignore[overload-overlap]
    @overload
    def decode(
        self, keys: Data, *, out: Array | None = None, threads: int | None = None
    ) -> Array: ...
    def decode(
        self, keys: Any, *, out: Array | None = None, threads: int | None = None
    ) -> tuple[float, ...] | Array:
        """The centre of one key's cell, as a tuple, or those of many as an `(n, 2)` array.

        Keys are numbers or text. Unless the scheme is planar, they may be of any level.
        """
        if (
            type(keys) is (str if self._native.is_text() else int)
            and out is None
            and threads is None
        ):
            return self._native.decode(str(keys))
        return self._decoder.to_points(read_values(keys, "key"), out, None, threads)

    def decode_columns(
        self, keys: Data, *, out: Sequence[Array] | None = None, threads: int | None = None
    ) -> tuple[Array, ...]:
        """As `decode`, into a column of x and a column of y."""
        return self._decoder.to_columns(read_values(keys, "key"), out, None, threads)

    def cover(self, shape: Shape | Geometry, max_ranges: int = DEFAULT_MAX_RANGES) -> Cover[Any]:
        """At most `max_ranges` ranges that hold the key of every point of a shape, at this level.

        Their ends are numbers or text, as `encode` gives them, and they follow that order. The
        scheme `tile` has no ranges.

        >>> from curvefold import Shape
        >>> list(Codec("geohash", level=5).cover(Shape.near((-5.6, 42.6), meters=100)))
        [KeyRange(start='ezs42', end='ezs42', is_inside=False)]
        """
        shape = read_shape(shape)
        native = self._native.cover(shape._native, max_ranges)
        return Cover._of(native, self.cover, shape, max_ranges)

    def parent(self, key: int | str) -> int | str | None:
        """The cell one level up that holds this one, or `None` at the top level."""
        return self._native.parent(self._text(key))

    def children(self, key: int | str) -> list[int | str]:
        """The cells one level down, in order: 32 for a geohash, and four for the others."""
        return self._native.children(self._text(key))

    def neighbors(self, key: int | str) -> list[int | str]:
        """The cells of the same level that share an edge or a corner with this one, in order."""
        return self._native.neighbors(self._text(key))

    def cell_bounds(self, key: int | str) -> Bounds:
        """The `(lo, hi)` of x and of y in the smallest box round a cell."""
        return tuple(self._native.cell_bounds(self._text(key)))

    def _text(self, key: int | str) -> str:
        if isinstance(key, str):
            return key
        # Digits would pass for the text of another cell.
        if self._native.is_text():
            raise TypeError(f"a {self.scheme} key must be text here, not {type(key).__name__}")
        return str(operator.index(key))

    def _encode_block(self, block: Block) -> None:
        [output] = block.outputs
        is_text = output.dtype == object
        keys = np.empty(len(output), UINT64) if is_text else output.view(f"u{output.itemsize}")
        self._native.encode_block(block._replace(outputs=[keys]))
        if is_text:
            output[:] = self._native.write_keys(keys.tolist())

    def _decode_block(self, block: Block) -> None:
        self._native.decode_block(block._replace(inputs=[block.inputs[0].view(UINT64)]))


def _key_types(scheme: str, native: _native.Codec) -> list[DType]:
    if scheme == "s2-signed":
        return [INT64]
    if native.is_text():
        return [np.dtype(object), UINT64]
    if native.is_planar():
        return [UINT64, INT64, UINT32]
    return [UINT64, INT64] if native.fits_int64() else [UINT64]


class _Keys(Integers):
    """Reads keys from numbers or from their text."""

    def __init__(self, native: _native.Codec, is_signed: bool) -> None:
        self.native, self.dtype = native, INT64 if is_signed else UINT64
        limits = np.iinfo(self.dtype)
        super().__init__("key", [limits.max], [self.dtype])
        self.first = limits.min

    def choose(self, dtypes: Sequence[DType]) -> DType:
        return self.dtype if dtypes[0].kind in "UT" else super().choose(dtypes)

    def convert(self, values: Array, dtype: DType, axis: int, first_row: int) -> Array:
        if values.dtype.kind in "OUT" and isinstance(values[0], str):
            keys = self.native.parse_keys(values.tolist(), first_row)
            return np.array(keys, UINT64).view(dtype)
        return super().convert(values, dtype, axis, first_row)


def distance(start: Iterable[float], end: Iterable[float]) -> float:
    """The metres between two places, longitude first, on a sphere of radius 6,371,008.8 m."""
    return _native.distance(read_pair(start), read_pair(end))


def tile_id(zoom: int, tile: Iterable[int]) -> int:
    """The PMTiles id of the tile `(x, y)` at a zoom from 0 to 31."""
    return _native.tile_id(zoom, tile)


def tile_from_id(id: int) -> tuple[int, tuple[int, int]]:
    """The zoom and the tile `(x, y)` that have this PMTiles id."""
    return _native.tile_from_id(id)
