"""The shapes that a query can have."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from ._native import Shape as NativeShape
from ._numbers import read_floats
from ._value import Call, Reduced, call

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class Geometry(Protocol):
    """Such as shapely's geometries, and GeoPandas' series and frames."""

    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


class Shape:
    """A circle, a distance on the globe, a rectangle or polygons. Each includes its boundary.

    The `cover` of a `Curve`, a `Grid` or a `geo.Codec` turns it into ranges of keys.

    >>> from curvefold import Curve
    >>> Curve.hilbert(2, 4).cover(Shape.circle([3, 4], 2), 2).sql()
    '("key" BETWEEN 9 AND 32 OR "key" BETWEEN 51 AND 57)'
    """

    __slots__ = ("_call", "_native")
    _native: NativeShape
    # Polygons have none, so that their source is not kept alive.
    _call: Call | None

    def __init__(self) -> None:
        raise TypeError("make a shape with Shape.circle, near, rectangle or polygon")

    @classmethod
    def _of(cls, native: NativeShape, made_by: Call | None = None) -> Shape:
        shape = object.__new__(cls)
        shape._native, shape._call = native, made_by
        return shape

    @classmethod
    def circle(cls, center: Iterable[float], radius: float) -> Shape:
        """The points at most `radius` from `center`, in the keys' units and any number of axes."""
        center = read_floats(center)
        return cls._of(NativeShape.circle(center, radius), call(cls.circle, center, radius))

    @classmethod
    def near(cls, center: Iterable[float], meters: float) -> Shape:
        """The places at most `meters` from `(longitude, latitude)`, as `geo.distance` measures."""
        center = read_pair(center)
        return cls._of(NativeShape.near(center, meters), call(cls.near, center, meters))

    @classmethod
    def rectangle(cls, lo: Iterable[float], hi: Iterable[float]) -> Shape:
        """The points from corner `lo` to corner `hi`, in two axes."""
        lo, hi = read_pair(lo), read_pair(hi)
        return cls._of(NativeShape.rectangle(lo, hi, False), call(cls.rectangle, lo, hi))

    @classmethod
    def wrapping_rectangle(cls, lo: Iterable[float], hi: Iterable[float]) -> Shape:
        """A rectangle whose `lo` may have the larger x, as across the antimeridian."""
        lo, hi = read_pair(lo), read_pair(hi)
        return cls._of(NativeShape.rectangle(lo, hi, True), call(cls.wrapping_rectangle, lo, hi))

    @classmethod
    def polygon(cls, polygons: Geometry | Mapping[str, Any] | str) -> Shape:
        """All the polygons of GeoJSON, of WKT, or of anything with `__geo_interface__`.

        Edges are straight in the polygons' own coordinates. An invalid ring raises `ValueError`.
        """
        if isinstance(polygons, str):
            return cls._of(NativeShape.parse(polygons))
        return cls._of(NativeShape.polygons(list(_geometries(polygons))))

    def __reduce__(self) -> Reduced:
        if self._call:
            return self._call.reduced()
        return Shape.polygon, ({"type": "MultiPolygon", "coordinates": self._native.coordinates()},)

    def __repr__(self) -> str:
        return str(self._call or "Shape.polygon(...)")


def read_shape(shape: Shape | Geometry) -> Shape:
    return shape if isinstance(shape, Shape) else Shape.polygon(shape)


def read_pair(point: Iterable[float]) -> tuple[float, ...]:
    values = read_floats(point)
    if len(values) != 2:
        raise ValueError(f"a point has 2 coordinates, not {len(values)}")
    return values


def _geometries(source: object) -> Iterator[tuple[str, object]]:
    """The type and the coordinates of each geometry."""
    match getattr(source, "__geo_interface__", source):
        case {"type": "FeatureCollection", "features": parts} | {"geometries": parts}:
            for part in parts:
                yield from _geometries(part)
        case {"type": "Feature", "geometry": geometry}:
            if geometry is not None:
                yield from _geometries(geometry)
        case {"type": kind, "coordinates": coordinates}:
            yield kind, coordinates
        case Mapping():
            raise ValueError("the mapping is no GeoJSON geometry, feature or collection")
        case other:
            raise TypeError(
                f"a polygon must be GeoJSON, WKT or have __geo_interface__, "
                f"not be {type(other).__name__}"
            )
