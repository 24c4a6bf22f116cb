"""Places with their keys in every scheme, and shapes with the places that each holds."""

import numpy as np
import shapely
from curvefold import Shape, geo

WORLD = [(-180, 180), (-90, 90)]
CODECS = {
    "s2": geo.Codec("s2"),
    "s2_signed": geo.Codec("s2-signed", level=17),
    "s2_token": geo.Codec("s2-token", level=13),
    "geohash": geo.Codec("geohash", level=6),
    "quadkey": geo.Codec("quadkey", level=15),
    "pmtiles": geo.Codec("pmtiles", level=31),
    "geopandas": geo.Codec("geopandas", bounds=WORLD),
    "flatgeobuf": geo.Codec("flatgeobuf", bounds=WORLD),
}
POINTS = np.random.default_rng(1).uniform([-180, -90], [180, 90], (4000, 2))
KEYS = {column: codec.encode(POINTS) for column, codec in CODECS.items()}


def near(center, meters):
    distances = np.array([geo.distance(center, point) for point in POINTS])
    return Shape.near(center, meters), distances <= meters


def polygon(text):
    geometry = shapely.from_wkt(text)
    return Shape.polygon(geometry), shapely.intersects_xy(geometry, POINTS)


SHAPES = {
    # In these faces of S2, the top bit of an id is set for some and not for others.
    "atlantic": near((-45, -35), 3e6),
    "pole": near((0, 85), 1e6),
    "date line": (
        Shape.wrapping_rectangle((160, -30), (-150, 10)),
        ((POINTS[:, 0] >= 160) | (POINTS[:, 0] <= -150)) & (abs(POINTS[:, 1] + 10) <= 20),
    ),
    "ring": polygon("POLYGON((-60 -40, 70 -30, 10 60, -60 -40), (0 0, 20 0, 10 20, 0 0))"),
}


def check(column, shape, select):
    """`select` runs a cover's predicate on a column, and gives the rows' numbers."""
    shape, is_in = SHAPES[shape]
    cover = CODECS[column].cover(shape)
    keys = enumerate(KEYS[column].tolist())
    in_ranges = [row for row, key in keys if any(r.start <= key <= r.end for r in cover)]
    assert sorted(select(cover)) == in_ranges
    assert set(np.flatnonzero(is_in)) <= set(in_ranges)
    assert 50 < len(in_ranges) < 2 * is_in.sum()
