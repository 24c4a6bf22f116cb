"""Shapes, their covers, and a cell's relatives."""

import csv
import json
import pickle

import geopandas
import numpy as np
import pandas as pd
import pytest
import s2sphere
import shapely
from curvefold import Cover, Curve, Grid, Shape, geo
from helpers import run
from places import CODECS, POINTS, SHAPES, WORLD

HOLED = shapely.from_wkt("POLYGON((0 0, 9 1, 5 8, 0 0), (4 2, 6 2, 5 4, 4 2))")
APART = shapely.box(20, 20, 23, 22)
BOTH = shapely.MultiPolygon([HOLED, APART])


@pytest.mark.parametrize(
    "source",
    [
        BOTH.wkt,
        shapely.to_geojson(BOTH),
        json.loads(shapely.to_geojson(BOTH)),
        shapely.force_3d(BOTH, 7),
        shapely.reverse(BOTH),
        shapely.GeometryCollection([HOLED, shapely.Polygon(), APART]),
        geopandas.GeoSeries([HOLED, APART]),
        geopandas.GeoDataFrame({"at": pd.Timestamp(0), "geometry": [HOLED, None, APART]}),
    ],
    ids=lambda source: type(source).__name__,
)
def test_every_form_of_a_polygon_gives_the_cells_that_shapely_finds(source):
    curve = Curve.hilbert(2, 5)
    cover = curve.cover(Shape.polygon(source), 1000)
    keys = [key for start, end, _ in cover for key in range(start, end + 1)]
    assert keys == np.flatnonzero(shapely.intersects_xy(BOTH, list(curve.walk()))).tolist()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_grid_covers_each_shape(shape):
    (shape, is_in), curve, grid = SHAPES[shape], Curve.morton(2, 20), Grid(WORLD, 20)
    keys, found = curve.encode(grid.cell(POINTS)), np.zeros(len(POINTS), bool)
    for start, end, is_inside in grid.cover(curve, shape, 200):
        in_range = (start <= keys) & (keys <= end)
        found |= in_range
        assert not is_inside or is_in[in_range].all()
    assert found[is_in].all() and found.sum() < 1.3 * is_in.sum()


@pytest.mark.parametrize("codec", CODECS.values(), ids=CODECS)
def test_the_command_prints_the_same_ranges_in_each_format(codec):
    cover = codec.cover(Shape.near((-45, -35), 1609.344 * 200), 5)
    flags = f"ranges --near -45,-35 --within 200mi --max-ranges 5 --scheme {codec.scheme}"
    flags += f" --level {codec.level}"
    flags += " --bounds -180:180,-90:90" * (codec.scheme in ("geopandas", "flatgeobuf"))
    rows = list(csv.reader(run(flags).stdout.splitlines()))
    assert rows[1:] == [[str(start), str(end), str(inside).lower()] for start, end, inside in cover]
    objects = json.loads(run(f"{flags} --format json").stdout)
    assert [tuple(found.values()) for found in objects] == list(cover)
    sql = run(f"{flags} --format sql --dialect spark --column k").stdout
    assert sql == cover.sql(column="k", dialect="spark") + "\n"


def test_a_cover_is_a_sequence_and_a_box_has_sql_too():
    curve = Curve.hilbert(2, 5)
    cover = curve.cover(APART, max_ranges=2)
    assert isinstance(cover, Cover) and len(cover) == 2 and [cover[0], *cover[1:]] == list(cover)
    assert curve.cover(Shape.circle([-9, -9], 1)).sql() == "(1 = 0)"
    expected = "(`key` BETWEEN 10 AND 132 OR `key` BETWEEN 210 AND 229)"
    assert curve.region([3, 3], [8, 10]).sql(2, dialect="mysql") == expected


@pytest.mark.parametrize("name", SHAPES)
def test_shapes_and_covers_pickle_and_a_cover_tells_which_keys_it_holds(name):
    shape, is_in = SHAPES[name]
    for codec in geo.Codec("s2-signed"), geo.Codec("geohash", level=6):
        cover = codec.cover(shape)
        assert codec.cover(pickle.loads(pickle.dumps(shape))) == cover != codec.cover(shape, 1)
        assert pickle.loads(pickle.dumps(cover)).sql() == cover.sql() and cover[0] in cover
        keys = codec.encode(POINTS).tolist()
        held = np.array([key in cover for key in keys])
        assert held.tolist() == [any(a <= key <= b for a, b, _ in cover) for key in keys]
        assert held[is_in].all() and not held.all()


def test_s2_cells_have_the_relatives_and_bounds_that_s2sphere_gives():
    corners = [(45, 35.2644), (-135, -35.2644), (180, 0), (0, 90), (45, 3)]
    for level in (1, 2, 9, 29):
        codec = geo.Codec("s2", level=level)
        for key in codec.encode(np.vstack([corners, POINTS[:30]])):
            cell = s2sphere.CellId(int(key))
            assert codec.parent(key) == cell.parent().id()
            assert codec.children(key) == [child.id() for child in cell.children()]
            assert codec.neighbors(key) == sorted({c.id() for c in cell.get_all_neighbors(level)})
            box, (lons, lats) = s2sphere.Cell(cell).get_rect_bound(), codec.cell_bounds(key)
            assert lats == pytest.approx((box.lat_lo().degrees, box.lat_hi().degrees), abs=1e-11)
            # s2sphere gives a cell at a pole every longitude.
            if not box.lng().is_full():
                assert lons[1] - lons[0] == pytest.approx(np.degrees(box.lng().get_length()), 1e-5)


def test_relatives_are_spelt_and_sorted_as_the_scheme_stores_them():
    geohash, quadkey = geo.Codec("geohash"), geo.Codec("quadkey", level=1)
    around = ["ezefp", "ezefr", "ezefx", "ezs40", "ezs41", "ezs43", "ezs48", "ezs49"]
    assert geohash.neighbors("ezs42") == around
    assert (geohash.parent("e"), quadkey.parent("2"), quadkey.parent("")) == (None, "", None)
    assert quadkey.children("21") == ["210", "211", "212", "213"]
    assert geo.Codec("tile", level=0).parent("6/30/57") == "5/15/28"
    assert quadkey.cell_bounds("1") == ((0, 180), (0, pytest.approx(85.0511287798066)))
    assert geo.Codec("s2-signed").neighbors(1 << 60) == [n << 60 for n in (-7, -5, 3, 5)]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (Shape, TypeError, "Shape.circle"),
        (lambda: Shape.near((1, 2, 3), 5), ValueError, "2 coordinates"),
        (lambda: Shape.near((40, -100), 5), ValueError, "longitude and then a latitude"),
        (lambda: geo.distance((0, 0), (40, -100)), ValueError, "longitude and then a latitude"),
        (lambda: Shape.rectangle((9, 0), (1, 1)), ValueError, "does not wrap"),
        (lambda: Shape.polygon("district.geojson"), ValueError, 'starts with "district.geojson"'),
        (lambda: Shape.polygon(shapely.Point(0, 0)), ValueError, "a Point has no area"),
        (lambda: Shape.polygon({"type": "Topology"}), ValueError, "no GeoJSON"),
        (
            lambda: Shape.polygon("POLYGON((0 0, 1 0, 1 1, 0 1))"),
            ValueError,
            "ring 1 is not closed",
        ),
        (lambda: Curve.hilbert(2, 4).cover([(0, 0)]), TypeError, "__geo_interface__"),
        (lambda: Curve.hilbert(2, 4).cover(APART, None), ValueError, "never exact"),
        (lambda: Curve.hilbert(2, 32).cover(APART).sql(), ValueError, "63 bits"),
        (lambda: Curve.hilbert(2, 4).cover(APART).sql(dialect="oracle"), ValueError, "spark"),
        (lambda: Curve.hilbert(2, 4).cover(APART).sql(column=""), ValueError, "`column`"),
        (lambda: geo.Codec("tile", level=3).cover(APART), ValueError, "quadkey or pmtiles"),
        (lambda: geo.Codec("geohash").parent(123), TypeError, "must be text"),
        (lambda: CODECS["geopandas"].children(1), ValueError, "no parent or children"),
    ],
)
def test_a_refusal_names_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_cover_takes_a_key_of_a_wide_array():
    curve = Curve.hilbert(2, 40)
    near, far = curve.encode([[5, 5], [2**39, 5]])
    cover = curve.cover(Shape.circle([5, 5], 3))
    assert (near in cover, far in cover) == (True, False)


def test_a_polygon_without_rings_and_a_geometry_for_numbers_are_named():
    with pytest.raises(ValueError, match="list of rings"):
        Shape.polygon({"type": "Polygon", "coordinates": [[0, 0], [1, 0], [1, 1], [0, 0]]})
    with pytest.raises(TypeError, match="pass their x and y"):
        geo.Codec("s2").encode(geopandas.GeoSeries([shapely.Point(1, 2)]))
