"""Whatever holds the numbers, the keys are the same."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from curvefold import Curve, Grid, geo

CURVE = Curve.hilbert(2, 7)
POINTS = np.random.default_rng(1).integers(0, 128, (1000, 2))
KEYS = [CURVE.encode(point) for point in POINTS.tolist()]


def unaligned(array):
    buffer = np.zeros(array.nbytes + 1, np.uint8)[1:]
    moved = buffer.view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


LAYOUTS = {
    "plain": np.ascontiguousarray,
    "fortran": np.asfortranarray,
    "strided": lambda array: array.repeat(3, axis=0)[::3],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "unaligned": unaligned,
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
}
COLUMNS = {
    "list": list,
    "objects": lambda values: np.array(values, object),
    "pyarrow": pa.array,
    "sliced": lambda values: pa.array([None, 1, 2, *values, 3], pa.int16())[3:-1],
    "chunked": lambda v: pa.chunked_array([v[:0], v[:1], v[1:2], v[2:2], v[2:]], pa.uint32()),
    "dictionary": lambda values: pa.array(values).dictionary_encode(),
    "polars": pl.Series,
    "pandas": lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    "nullable": lambda values: pd.Series(values, dtype="Int32"),
    "floats": lambda values: np.array(values, np.float32),
    "masked": lambda v: np.ma.array(
        [-1 if x is None else x for x in v], mask=[x is None for x in v]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], *np.typecodes["Float"]])
def test_every_type_and_layout_is_read(dtype, layout):
    points = layout(POINTS.astype(dtype))
    points.flags.writeable = False
    assert CURVE.encode(points).tolist() == KEYS
    assert CURVE.encode_columns(points.T).tolist() == KEYS
    assert CURVE.encode(points[5]) == KEYS[5]
    keys = layout(np.arange(128).astype(dtype))
    assert CURVE.decode(keys).tolist() == [list(CURVE.decode(key)) for key in range(128)]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("dtype", ["uint32", "uint64", "int64"])
def test_every_layout_is_written(dtype, layout):
    keys, points = layout(np.zeros(1000, dtype)), layout(np.zeros((1000, 2), dtype))
    assert CURVE.encode(POINTS, out=keys) is keys
    assert keys.tolist() == KEYS
    assert CURVE.decode(keys, out=points) is points
    assert points.tolist() == POINTS.tolist()
    points[...] = 0
    CURVE.decode_columns(keys, out=points.T)
    assert points.tolist() == POINTS.tolist()


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_every_column_is_read(make):
    xs, ys = POINTS.T.tolist()
    assert CURVE.encode_columns([make(xs), np.array(ys, np.uint64)]).tolist() == KEYS
    assert CURVE.decode(make(KEYS)).tolist() == POINTS.tolist()


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_a_null_gives_a_masked_row_or_an_error_with_out(make):
    columns = [make([None, 3, 3, 0]), make([1, 5, None, 0])]
    curve = Curve.hilbert(2, 4)
    assert curve.encode_columns(columns).tolist() == [None, 52, None, 0]
    assert curve.decode(make([None, 52])).tolist() == [[None, None], [3, 5]]
    cells = Grid([(0, 16)] * 2, 4).cell_columns(columns)
    assert curve.encode_columns(cells).tolist() == [None, 52, None, 0]
    with pytest.raises(ValueError, match="row 0 is null"):
        curve.encode_columns(columns, out=np.empty(4, np.uint64))


@pytest.mark.parametrize(
    "nulls", [[None] * 2, [pd.NA] * 2, pa.nulls(2), pl.Series([None] * 2), np.full(2, np.nan)]
)
def test_a_column_may_be_all_null(nulls):
    assert CURVE.encode_columns([nulls, [1, 2]]).tolist() == [None, None]


def test_a_table_may_have_a_column_of_type_null():
    assert CURVE.encode(pl.DataFrame({"x": [1], "y": [None]})).tolist() == [None]


def test_masks_survive_in_a_list():
    rows = list(np.ma.array([[0, 0], [0, 0]], mask=[[0, 1], [0, 0]]))
    assert CURVE.encode(rows).tolist() == [None, 0]
    assert CURVE.encode(list(rows[0])) is None


def test_a_single_null_gives_none():
    assert CURVE.encode([1, None]) is CURVE.encode([np.nan, 1]) is CURVE.decode(None) is None


def test_a_row_after_a_null_is_named_rightly():
    with pytest.raises(ValueError, match="row 2: coordinate 128 on axis 1"):
        CURVE.encode([[None, 999], [None, 0], [1, 128]])


def test_tables_hold_points_or_columns():
    data = {"x": POINTS[:, 0], "y": POINTS[:, 1]}
    table = pa.table(data)
    for points in [
        pa.concat_tables([table[:10], table[10:]]),
        table.to_batches()[0],
        pl.DataFrame(data),
        pd.DataFrame(data, index=[f"row {row}" for row in range(1000)]),
        pl.Series(POINTS),
        pa.array([[0, 0], *POINTS.tolist()], pa.list_(pa.uint8(), 2))[1:],
    ]:
        assert CURVE.encode(points).tolist() == CURVE.encode_columns(points).tolist() == KEYS
    assert CURVE.encode(table.to_reader()).tolist() == KEYS


def test_a_null_point_is_masked_whatever_its_fields_hold():
    mask = pa.array([False, True, False])
    points = pa.StructArray.from_arrays([[1, 1, 0], [1, 1, 0]], ["x", "y"], mask=mask)
    assert CURVE.encode(points[1:]).tolist() == [None, 0]


def test_a_stream_that_fails_says_why():
    def batches():
        yield pa.record_batch({"x": [1], "y": [2]})
        raise RuntimeError("the well is dry")

    schema = pa.schema({"x": pa.int64(), "y": pa.int64()})
    with pytest.raises(ValueError, match="the well is dry"):
        CURVE.encode(pa.RecordBatchReader.from_batches(schema, batches()))


@pytest.mark.parametrize("empty", [[], np.zeros(0, int), pa.chunked_array([], pa.int8())])
def test_a_batch_may_be_empty(empty):
    assert CURVE.encode_columns([empty, empty]).shape == CURVE.encode([]).shape == (0,)
    assert CURVE.decode(empty).shape == (0, 2)


def test_large_ints_beside_floats_are_not_rounded():
    assert Curve.morton(1, 64).encode_columns([[2**63 + 1, np.nan, 1.0]]).tolist() == [
        2**63 + 1,
        None,
        1,
    ]


def test_wide_keys_sort_as_their_numbers_and_travel_through_arrow():
    curve = Curve.hilbert(3, 32)
    assert curve.encode([2**32 - 1, 0, 0]) == 2**96 - 1
    points = np.random.default_rng(2).integers(0, 2**32, (500, 3)) >> np.arange(500)[:, None] % 33
    keys, numbers = curve.encode(points), [curve.encode(point) for point in points]
    assert [int.from_bytes(key) for key in np.sort(keys)] == sorted(numbers)
    assert curve.decode(keys[7]) == tuple(points[7])
    column = pa.array(keys.tolist(), pa.binary(16))
    for same in [column, pl.Series(column), keys.tolist(), list(keys), keys.view("S16")]:
        assert curve.decode(same).tolist() == points.tolist()
    masked = curve.encode([[None, 0, 0], [10, 20, 30]])
    assert curve.decode(masked).tolist() == [[None] * 3, [10, 20, 30]]


ROWS = 1 << 21


@pytest.mark.parametrize(
    ("encode", "make", "share"),
    [
        (CURVE.encode, lambda: np.zeros((ROWS, 2), np.uint32), 0.002),
        (CURVE.encode, lambda: np.zeros((ROWS, 2), np.int64, order="F"), 0.002),
        (CURVE.encode_columns, lambda: [pa.array(np.zeros(ROWS, np.int32))] * 2, 0.002),
        (
            geo.Codec("geopandas", level=16, bounds=[(0, 1)] * 2).encode,
            lambda: np.zeros((2, ROWS)).T,
            0.002,
        ),
        (CURVE.encode, lambda: np.zeros((ROWS, 2), ">i2"), 0.2),
    ],
)
def test_the_input_is_not_copied(encode, make, share):
    data, out = make(), np.ones(ROWS, np.uint64)
    tracemalloc.start()
    try:
        encode(data, out=out, threads=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < share * out.nbytes
    assert not out.any()
