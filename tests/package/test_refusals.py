"""Bad input raises ValueError or TypeError, with the place and the cause."""

import re

import numpy as np
import pyarrow as pa
import pytest
from curvefold import Curve, Grid, Region, argsort, geo
from curvefold.dragon import Dragon, count_squares

CURVE, WIDE = Curve.hilbert(2, 32), Curve.hilbert(3, 32)
GRID, HASH = Grid([(-180, 180), (-90, 90)], 32), geo.Codec("geohash")
KEYS = np.zeros(4, np.uint64)
ZEROS = [[0, 0]] * 4

VALUE_ERRORS = {
    "the 65536-bit limit": lambda: Curve.hilbert(2000, 63),
    "bits must not be negative: -1": lambda: Curve.morton(2, -1),
    "axes is too large": lambda: Curve.morton(10**50, 1),
    "the width must be from 1": lambda: Curve.gilbert(0, 1),
    "coordinate 4294967296 on axis 0 is outside 0 to 4294967295": lambda: CURVE.encode([2**32, 0]),
    "coordinate -1 on axis 1 is outside 0 to 4294967295": lambda: CURVE.encode([0, -1]),
    "row 1: coordinate -1 on axis 0": lambda: CURVE.encode(np.array([[0, 0], [-1, 0]], np.int8)),
    "row 0: coordinate -2 on axis 1": lambda: CURVE.encode_columns([KEYS[:1], [-2]]),
    f"row 1: coordinate {2**70} on axis 0": lambda: CURVE.encode([[0, 0], [2**70, 0]]),
    "row 1: coordinate 0.5 on axis 1 is not a whole": lambda: CURVE.encode([[0, 0], [0, 0.5]]),
    "row 0: coordinate inf on axis 0": lambda: CURVE.encode(np.array([[np.inf, 0]])),
    "too large for a float to hold exactly": lambda: CURVE.decode(np.array([2.0**53])),
    "key -1 is outside 0 to 18446744073709551615": lambda: CURVE.decode(-1),
    f"key {2**128} is outside": lambda: WIDE.decode(2**128),
    f"row 0: key {2**128 - 1} is outside": lambda: WIDE.decode(np.array([b"\xff" * 16], "V16")),
    "the number of coordinates is 3 but must be 2": lambda: CURVE.encode([1, 2, 3]),
    "not shape (2, 4)": lambda: CURVE.encode(np.zeros((2, 4), int)),
    "the number of columns is 1 but must be 2": lambda: CURVE.encode_columns([KEYS]),
    "column 1 has 1 rows, but column 0 has 4": lambda: CURVE.encode_columns([KEYS, [1]]),
    "a column of keys, not a table": lambda: CURVE.decode(pa.table({"key": [1]})),
    "out has shape (4,), but must have (1,)": lambda: CURVE.encode([[0, 0]], out=KEYS),
    "out is read-only": lambda: CURVE.encode(ZEROS, out=np.frombuffer(bytes(32), np.uint64)),
    "out overlaps the input": lambda: CURVE.encode(KEYS.view(np.uint32).reshape(4, 2), out=KEYS),
    "overlaps the input": lambda: CURVE.encode_columns([pa.array(KEYS), [0] * 4], out=KEYS),
    "overlap each other": lambda: CURVE.decode_columns([0] * 4, out=[KEYS, KEYS]),
    "out overlaps itself": lambda: CURVE.encode(ZEROS, out=np.ndarray(4, "u8", KEYS, strides=0)),
    "threads must be at least 1": lambda: CURVE.encode(ZEROS, threads=0),
    "max_ranges must be at least 1": lambda: CURVE.ranges([0, 0], [1, 1], max_ranges=0),
    "more than 1048576 exact ranges": lambda: CURVE.ranges(
        [1, 1], [2**32 - 2] * 2, max_ranges=None
    ),
    "does not support ranges": lambda: Curve.gilbert(3, 5).ranges([0, 0], [1, 1]),
    "does not wrap": lambda: GRID.region(CURVE, [170, 0], [-170, 1]),
    "must be finite, the lower first": lambda: Grid([(1, 0)], 4),
    "must be a pair (lo, hi)": lambda: geo.Codec("geopandas", bounds=[0, 0, 1, 1]),
    "row 1: coordinate 181.0 on axis 0 is outside": lambda: GRID.cell([[0, 0], [181, 0]]),
    "too large for a float": lambda: GRID.cell([10**400, 0]),
    "is none of the schemes": lambda: geo.Codec("h3"),
    "needs a level": lambda: geo.Codec("tile"),
    'row 1: "a" is no geohash key': lambda: HASH.decode(["e", "a"]),
    "row 0: key -5 is outside": lambda: geo.Codec("s2").decode([-5]),
    "the generation must be from 0 to 62": lambda: Dragon(63),
    "a point has 2 coordinates, not 3": lambda: Dragon(1).steps_at([0, 0, 0]),
    "row 1: step -1 is outside 0 to 4": lambda: Dragon(2).vertices_at([0, -1]),
    "the limit is 17179869184": lambda: count_squares([Dragon(35)]),
}
TYPE_ERRORS = {
    "for an array of points, use curvefold.argsort_points": lambda: argsort(np.zeros((4, 3))),
    "Curve.hilbert": Curve,
    "Curve.region": Region,
    "bits must be an integer, not 2.0": lambda: Curve.hilbert(2, 2.0),
    "a coordinate must be an integer, not 0.5": lambda: CURVE.ranges([0.5, 0], [1, 1]),
    "must be numbers, not bool": lambda: CURVE.encode([True, False]),
    "must be numbers, not complex128": lambda: GRID.cell([1j, 0]),
    "must be numbers, not datetime64": lambda: CURVE.decode(np.zeros(1, "M8[s]")),
    "row 0: coordinate '1' on axis 1 is not an integer": lambda: CURVE.encode([[0, "1"]]),
    "row 0: coordinate '1' on axis 0 is not a real number": lambda: GRID.cell([["1", 0]]),
    "on axis 1 is not a real number": lambda: GRID.cell([[None, 0], [0, np.complex64(1j)]]),
    "has 5 bytes, but must have 16": lambda: WIDE.decode([b"short"]),
    "not a column of Boolean": lambda: CURVE.decode(pa.array([True])),
    "need uint64 to hold them all, not uint32": lambda: CURVE.encode(ZEROS, dtype=np.uint32),
    "not float64": lambda: CURVE.encode(ZEROS, out=np.zeros(4)),
    "dtype is int64, but out holds uint64": lambda: CURVE.encode(ZEROS, out=KEYS, dtype="i8"),
    "without a mask": lambda: CURVE.encode(ZEROS, out=np.ma.array(KEYS)),
    "not int64": lambda: geo.Codec("s2").encode([0, 0], dtype=np.int64),
    "row 1: key 5 is not text": lambda: HASH.decode(["e", 5]),
    "expected dragons, not int": lambda: count_squares([1]),
}


@pytest.mark.parametrize("message", VALUE_ERRORS)
def test_value_errors(message):
    with pytest.raises(ValueError, match=re.escape(message)):
        VALUE_ERRORS[message]()


@pytest.mark.parametrize("message", TYPE_ERRORS)
def test_type_errors(message):
    with pytest.raises(TypeError, match=re.escape(message)):
        TYPE_ERRORS[message]()


def test_out_may_lie_between_the_columns_of_the_input():
    table = np.array([[3, 5, 0]] * 100, np.uint64)
    Curve.hilbert(2, 4).encode(table[:, :2], out=table[:, 2])
    assert table.tolist() == [[3, 5, 52]] * 100
