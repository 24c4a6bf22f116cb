"""`argsort` gives the order of `sort`, whatever holds the rows."""

import datetime
import decimal

import curvefold
import duckdb
import geopandas
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def order_of_sort(tmp_path):
    def order(table, by=None, **keywords):
        source = tmp_path / "in.parquet"
        if isinstance(table, pa.Table):
            pq.write_table(table, source, row_group_size=7001)
        else:
            table.to_parquet(source)
        curvefold.sort(source, tmp_path / "out.parquet", by=by, force=True, **keywords)
        return pq.read_table(tmp_path / "out.parquet")["id"].to_pylist()

    return order


def mixed(rows):
    random = np.random.default_rng(2)
    x, numbers = random.lognormal(size=rows), random.integers(-500, 500, rows)
    x[::97] = np.nan
    words = pa.array(np.char.add("word ", numbers.astype(str)))
    return pa.table(
        {
            "id": np.arange(rows),
            "x": pa.array(x, mask=random.random(rows) < 0.01),
            "n": random.integers(0, 2**64, rows, np.uint64),
            "word": words,
            "kind": words.dictionary_encode(),
            "day": pa.array(random.integers(0, 9000, rows, np.int32), pa.date32()),
            "price": pa.array(numbers, pa.int32()).cast(pa.decimal128(14, 2)),
            "at": pa.StructArray.from_arrays([pa.array(random.random(rows))], ["y"]),
        }
    )


@pytest.mark.parametrize(
    ("by", "keywords"),
    [
        (["x", "at.y"], {}),
        (["KIND", "n", "day"], {"curve": "morton", "scale": ["rank", "linear", "rank"]}),
        (["price", "word"], {"scale": "linear"}),
        ("x", {}),
        ("word", {}),
    ],
)
def test_more_rows_than_the_sample_in_uneven_chunks(order_of_sort, by, keywords):
    table = mixed(80_000)
    chunked = pa.concat_tables([table[:5], table[5:5], table[5:70_000], table[70_000:]])
    order = curvefold.argsort(chunked, by=by, **keywords)
    assert order.dtype == np.int64
    assert order.tolist() == order_of_sort(table, by, **keywords)


def test_values_so_long_that_the_sample_is_thinned(order_of_sort):
    random = np.random.default_rng(3)
    blobs = [random.bytes(3000) for _ in range(5000)]
    table = pa.table({"id": range(5000), "blob": blobs, "x": random.random(5000)})
    assert curvefold.argsort(table, by=["blob", "x"]).tolist() == order_of_sort(
        table, ["blob", "x"]
    )


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_arrow,
        pa.Table.to_pandas,
        lambda table: table.to_pandas().set_index("n"),
        lambda table: table.to_batches()[0],
        pa.Table.to_reader,
        lambda table: duckdb.connect().from_arrow(table),
    ],
)
def test_every_kind_of_table_gives_the_same_order(convert):
    table, by = mixed(2000), ["x", "kind", "word", "at.y", "price", "day"]
    assert curvefold.argsort(convert(table), by=by, threads=1).tolist() == (
        curvefold.argsort(table, by=by).tolist()
    )


def test_a_slice_is_ordered_as_its_own_rows(order_of_sort):
    table, by = mixed(2000), ["word", "at.y"]
    expected = [row - 700 for row in order_of_sort(table[700:], by)]
    assert curvefold.argsort(table[700:], by=by).tolist() == expected
    assert curvefold.argsort(pl.from_arrow(table)[700:], by=by).tolist() == expected


def test_one_column_is_a_stable_sort_with_nan_and_then_nulls_last():
    table = pa.table({"x": [None, 2.0, float("nan"), -2.5, 2.0, -2.5000000000000004]})
    assert curvefold.argsort(table, by="x").tolist() == [5, 3, 1, 4, 2, 0]
    assert curvefold.argsort(table[:0], by="x").tolist() == []


def test_other_columns_are_not_converted():
    odd = [object(), decimal.Decimal(1), datetime.date.min]
    frame = pd.DataFrame({7: [3, 1, 2], "odd": odd}, index=odd)
    assert curvefold.argsort(frame, by="7").tolist() == [1, 2, 0]
    frame = pl.DataFrame({"^x$": [3, 1, 2], "wide": pl.Series([1, 2, 3], dtype=pl.Int128)})
    assert curvefold.argsort(frame, by="^x$").tolist() == [1, 2, 0]


def test_geopandas_defaults_to_its_active_geometry(order_of_sort):
    x, y, z = np.random.default_rng(4).random((3, 500))
    columns = {"id": range(500), "other": geopandas.points_from_xy(z, x), "z": z}
    frame = geopandas.GeoDataFrame(columns, geometry=geopandas.points_from_xy(x, y).buffer(0.1, 1))
    for by in [None, ["other"], ["geometry", "z"], ["z"]]:
        assert curvefold.argsort(frame, by=by).tolist() == order_of_sort(frame, by)


@pytest.mark.parametrize(
    ("table", "by", "error", "message"),
    [
        (pd.DataFrame({"longitude": [1]}), "longitud", ValueError, 'did you mean "longitude"'),
        (pd.DataFrame({"x": [1]}), None, ValueError, "name columns with `by`"),
        (pa.table({"x": [[1]]}), "x", ValueError, "has no order"),
        (pa.table([[1], [2]], names=["x", "x"]), "x", ValueError, "could both be"),
        (pa.array([1]), "x", TypeError, "expected a table"),
        (np.zeros((2, 2)), "x", TypeError, "ndarray"),
        (pl.LazyFrame({"x": [1]}), "x", TypeError, "LazyFrame"),
    ],
)
def test_refusals(table, by, error, message):
    with pytest.raises(error, match=message):
        curvefold.argsort(table, by=by)
