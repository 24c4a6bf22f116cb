"""Curves, grids, ranges and geographic keys, by known answers."""

import copy
import doctest
import itertools
import pickle

import curvefold
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from curvefold import Curve, Grid, _grid, dragon, geo

VALUES = {
    "Curve.hilbert(2, 4)": Curve.hilbert(np.int8(2), 4),
    "Curve.morton(2, 4)": Curve.morton(2, 4),
    "Curve.gilbert(2, 4)": Curve.gilbert(2, 4),
    "Grid(((0.0, 1.0),), 4, clamp=False)": Grid([[0, 1]], 4),
    "Grid(((0.0, 1.0),), 4, clamp=True)": Grid(np.array([[0, 1]]), 4, clamp=True),
    "Codec('s2', level=30, bounds=None)": geo.Codec("s2"),
    "Codec('geopandas', level=16, bounds=((0.0, 1.0), (0.0, 2.0)))": geo.Codec(
        "geopandas", level=16, bounds=[(0, 1), (0, 2)]
    ),
    "Dragon(3, start=(1, 2), direction=0)": dragon.Dragon(3, start=[1, 2]),
}


@pytest.mark.parametrize("text", VALUES)
def test_values_compare_hash_print_and_pickle(text):
    value = VALUES[text]
    assert repr(value) == text
    assert {value, pickle.loads(pickle.dumps(value)), copy.deepcopy(value)} == {value}
    assert [*VALUES.values(), text].count(value) == 1


def test_a_curve_knows_its_size():
    curve = Curve.gilbert(5, 3)
    assert (curve.axes, curve.bits, curve.key_bits, curve.last_key) == (2, 3, 4, 14)
    assert (curve.sides, Curve.hilbert(2, 64).sides) == ((5, 3), (2**64, 2**64))


def test_results_have_the_documented_types():
    for bits, key, coordinate in [(4, "u8", "u4"), (32, "u8", "u4"), (33, "V16", "u8")]:
        curve = Curve.hilbert(2, bits)
        assert (curve.encode([[0, 0]]).dtype, curve.decode([0]).dtype) == (key, coordinate)
    assert Curve.hilbert(2, 16).encode([[65535, 0]], dtype="u4").tolist() == [2**32 - 1]


def test_gilbert_fills_its_rectangle():
    assert list(Curve.gilbert(3, 2).walk()) == [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0), (1, 0)]
    curve = Curve.gilbert(37, 21)
    cells = curve.decode(np.arange(37 * 21))
    assert sorted(map(tuple, cells.tolist())) == list(itertools.product(range(37), range(21)))
    assert curve.encode(cells).tolist() == list(range(37 * 21))
    with pytest.raises(ValueError, match="coordinate 21 on axis 1 is outside 0 to 20"):
        curve.encode([[0, 21]])


def test_ranges_cover_a_box():
    curve = Curve.hilbert(2, 5)
    exact = curve.ranges([3, 3], [8, 10], max_ranges=None)
    assert (len(exact), exact[:2]) == (10, [(10, 10, True), (26, 28, True)])
    [capped] = curve.ranges(np.array([3, 3]), (8, 10), max_ranges=1)
    assert (capped.start, capped.end, capped.is_inside) == (10, 229, False)
    region = curve.region([3, 3], [8, 10])
    assert list(region.exact_ranges()) == exact
    assert (region.next_key(11), region.next_key(230)) == (26, None)
    assert Curve.hilbert(2, 64).ranges([0, 0], [2**64 - 1] * 2) == [(0, 2**128 - 1, True)]


def test_keys_have_boxes_and_neighbours():
    assert Curve.hilbert(2, 4).bounding_box(64, 191) == ((0, 8), (15, 15))
    assert (Curve.morton(2, 4).neighbor(1, 0, 1), Curve.morton(2, 4).neighbor(1, 1, -1)) == (
        4,
        None,
    )


def test_a_grid_maps_floats_to_cells_and_back():
    grid = Grid([(-180, 180), (-90, 90)], 2, clamp=True)
    cells = grid.cell([[-180, 0], [181, -np.inf], [np.nan, 0]])
    assert cells.tolist() == [[0, 2], [3, 0], [None, None]]
    centers = grid.center(cells)
    np.testing.assert_equal(centers.data, [[-135, 22.5], [135, -67.5], [np.nan] * 2])
    assert grid.center([0, 2]) == (-135, 22.5)
    assert np.array(grid.center_columns([[0], [2]])).tolist() == [[-135], [22.5]]


def test_a_box_of_floats_wraps():
    grid, curve = Grid([(-180, 180), (-90, 90)], 31), Curve.hilbert(2, 31)
    ranges = grid.region(curve, [170, -10], [-170, 10], wrap=[0]).ranges(max_ranges=8)
    keys = curve.encode(grid.cell([[175, 0], [-175, 0], [0, 0]])).tolist()
    assert [any(r.start <= key <= r.end for r in ranges) for key in keys] == [True, True, False]


@pytest.mark.parametrize("make", [list, pa.array, pl.Series, lambda v: np.array(v, object)])
def test_text_keys_go_both_ways(make):
    codec = geo.Codec("geohash", level=1)
    assert codec.encode_columns([[np.nan, -5.6], [0, 42.6]]).tolist() == [None, "e"]
    assert codec.decode(make([None, "e"])).tolist() == [[None, None], [-22.5, 22.5]]


def test_planar_keys_are_the_same_in_32_bits():
    codec = geo.Codec("flatgeobuf", bounds=[(0, 1), (0, 1)])
    columns = np.random.default_rng(0).random((2, 5000))
    assert (codec.encode_columns(columns, dtype="u4") == codec.encode_columns(columns)).all()
    columns[1, 4500] = 2
    with pytest.raises(ValueError, match="row 4500: coordinate 2.0 on axis 1"):
        codec.encode_columns(columns, dtype="u4")


def test_text_keys_are_also_numbers():
    assert geo.Codec("quadkey", level=3).encode([-22, -50]) == "213"
    key = geo.Codec("quadkey", level=3).encode([-22, -50], dtype=np.uint64)
    assert key == geo.tile_id(3, (3, 5))
    assert geo.Codec("tile", level=3).decode(key) == tuple(
        geo.Codec("tile", level=3).decode(np.array(["3/3/5"]))[0]
    )


@pytest.mark.parametrize("scheme", ["s2", "s2-signed", "s2-token", "geohash", "tile", "pmtiles"])
def test_one_point_gives_what_a_batch_does(scheme):
    codec, grid = geo.Codec(scheme, level=9), Grid([(-180, 180), (-90, 90)], 40)
    points = [[-120, 10.5], (0.0, -90)]
    for there, back in [(codec.encode, codec.decode), (grid.cell, grid.center)]:
        singles = [there(point) for point in points]
        assert singles == [there(np.array(point)) for point in points]
        assert [list(back(single)) for single in singles] == back(there(points)).tolist()
        assert there([np.nan, 0]) is None


@pytest.mark.parametrize("module", [curvefold, _grid, dragon, geo])
def test_docstrings_run(module):
    results = doctest.testmod(module)
    assert results.attempted and not results.failed
