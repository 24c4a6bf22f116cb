"""`sort` takes tables and streams as it takes files."""

import sqlite3
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import awkward
import curvefold
import geopandas as gpd
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import faults, linux_only, measure, run
from polars.testing import assert_frame_equal

BY = ["x", "y"]


@pytest.fixture(autouse=True)
def fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "present", [lambda table: table, pa.Table.to_reader, lambda table: table.to_batches()[0]]
)
@pytest.mark.parametrize("rows", [awkward.ROWS, 1])
def test_arrow_data_gives_what_its_file_gives(present, rows):
    table = awkward.table().drop_columns("v").slice(0, rows)
    pq.write_table(table, "in.parquet")
    summary = curvefold.sort(present(table), "out/", BY, row_group_size=64)
    curvefold.sort("in.parquet", "expected.parquet", BY)
    assert pq.read_table("out") == pq.read_table("expected.parquet")
    assert (summary.rows, summary.bytes_before, summary.files[0].suffix) == (rows, None, ".parquet")


@pytest.mark.parametrize(
    "index",
    [
        None,
        pd.RangeIndex(5, 5 + awkward.ROWS),
        pd.Index([f"r{i}" for i in range(awkward.ROWS)], object),
    ],
)
def test_pandas_gets_its_frame_back(index):
    frame = (
        awkward.frame()
        .drop(columns="size")
        .assign(late=[None] * (awkward.ROWS - 1) + [Decimal("1.5")])
    )
    frame = frame if index is None else frame.set_axis(index)
    curvefold.sort(frame, "out.parquet", BY, row_group_size=64)
    frame.to_parquet("expected.parquet")
    expected = pd.read_parquet("expected.parquet").take(curvefold.argsort(frame, BY))
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected)


def test_pandas_keeps_labels_that_are_not_text():
    frame = pd.DataFrame({2020: [1, 2], 2021: [3, 4]})
    curvefold.sort(frame, "out.parquet", "2020")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame)


def test_polars_gets_its_frame_back():
    level = pl.lit("high").cast(pl.Enum(["low", "high"]))
    frame = pl.from_arrow(awkward.table()).with_columns(
        level=level, kind=pl.col("unique").cast(pl.Categorical), none=None
    )
    curvefold.sort(frame, "out.parquet", BY)
    assert_frame_equal(pl.read_parquet("out.parquet").sort("id"), frame)


@pytest.mark.parametrize("crs", [3857, None])
@pytest.mark.parametrize("rows", [0, 200])
def test_geopandas_becomes_geoparquet_on_its_active_geometry(crs, rows):
    points = gpd.points_from_xy(range(rows), range(rows), crs=crs)
    frame = gpd.GeoDataFrame(
        {"id": range(rows), "other": points, "shape": points.buffer(1)}, geometry="shape"
    )
    assert curvefold.sort(frame, "out.parquet").by == ["shape"]
    after = gpd.read_parquet("out.parquet").sort_values("id")
    assert faults("out.parquet") == [] and (after.crs, list(after.geometry)) == (
        crs,
        list(frame.geometry),
    )


def test_coordinates_become_a_geometry():
    curvefold.sort(pl.DataFrame({"x": [500], "y": [2]}), "out.parquet", geometry=BY, crs="unknown")
    assert gpd.read_parquet("out.parquet").geometry[0].wkt == "POINT (500 2)"
    with pytest.raises(ValueError, match="`crs`"):
        curvefold.sort(pl.DataFrame({"x": [500], "y": [2]}), "other.parquet", geometry=BY)


def stream(batches):
    return pa.RecordBatchReader.from_batches(
        pa.schema({"x": pa.int64()}), (pa.record_batch({"x": x}) for x in batches)
    )


def test_a_stream_is_read_on_the_callers_thread_and_only_once_the_call_is_sound():
    rows = stream(map(list, sqlite3.connect(":memory:").execute("VALUES (2), (1)")))
    Path("taken.parquet").touch()
    with pytest.raises(FileExistsError):
        curvefold.sort(rows, "taken.parquet", "x")
    with pytest.raises(ValueError, match="no column"):
        curvefold.sort(rows, "out.parquet", "z")
    assert curvefold.sort(rows, "out.parquet", "x").rows == 2


def test_a_stream_that_fails_leaves_nothing():
    with pytest.raises(ValueError, match="by zero"):
        curvefold.sort(stream([1 // x] for x in [1, 0]), "out.parquet", "x")
    assert list(Path().iterdir()) == []


@linux_only
def test_a_stream_keeps_to_the_limit():
    script = """if True:
        import curvefold, numpy as np, pyarrow as pa, sys
        batch = pa.record_batch({"x": np.arange(100_000), "pad": ["p" * 100] * 100_000})
        batches = pa.RecordBatchReader.from_batches(batch.schema, [batch] * int(sys.argv[1]))
        curvefold.sort(batches, "out.parquet", "x", memory="128MB", temp_dir=".", force=True)"""
    (_, _, idle), (code, message, peak) = (
        measure([sys.executable, "-c", script, count]) for count in ["0", "40"]
    )
    assert code == 0 and peak - idle < 128_000_000, message
    assert pq.read_metadata("out.parquet").num_rows == 4_000_000


def test_notes_are_warnings_and_part_of_the_summary():
    Path("in.tsv").write_text('x\tname\n1\t"a" b\n')
    with pytest.warns(UserWarning, match='`quote="none"`') as caught:
        summary = curvefold.sort("in.tsv", "out.parquet", "x")
    assert summary.notes == [str(warning.message) for warning in caught]


@pytest.mark.parametrize(
    "present", [pa.table, pl.DataFrame, lambda columns: pa.table(columns).to_pandas()]
)
def test_decimals_get_the_keys_of_encode(present):
    def keys(flags):
        run(f"encode in.parquet --by x --bits 64 -o out.parquet --force {flags}")
        return pq.read_table("out.parquet")["key"].to_pylist()

    curve, grid = curvefold.Curve.hilbert(1, 64), curvefold.Grid([(0, 1)], 64)
    fractions = {"x": [Decimal(3**40 * i % 10**20).scaleb(-20) for i in range(200)]}
    pq.write_table(pa.table(fractions), "in.parquet")
    nearest = grid.cell_columns([[float(x) for x in fractions["x"]]])
    assert (
        curve.encode_columns(grid.cell_columns(present(fractions))).tolist()
        == keys("--bounds 0:1")
        == curve.encode_columns(nearest).tolist()
    )
    cells = {"x": [Decimal(2**63 + 1), Decimal("3.00")]}
    pq.write_table(pa.table(cells), "in.parquet")
    assert curve.encode_columns(present(cells)).tolist() == keys("") == [2**63 + 1, 3]


@pytest.mark.parametrize(
    "values",
    [
        [7] * 64 + ["007"],
        [True] * 64 + [7],
        [Decimal("1.5")] * 64 + [1.2345],
        [datetime(2026, 1, 1, 12, 30)] * 64 + [date(2026, 1, 2), datetime(2026, 1, 1, 12, 30)],
    ],
)
def test_objects_of_mixed_types_are_refused_wherever_a_slice_starts(tmp_path, values):
    frame = pd.DataFrame({"x": range(len(values)), "v": pd.Series(values, dtype=object)})
    with pytest.raises((pa.ArrowInvalid, pa.ArrowTypeError)):
        curvefold.sort(frame, tmp_path / "out.parquet", "x")


def test_polars_objects_and_lazy_frames_are_refused(tmp_path):
    frame = pl.DataFrame({"x": [1], "y": pl.Series([object()], dtype=pl.Object)})
    for call in [
        lambda: curvefold.sort(frame, tmp_path / "out.parquet", "x"),
        lambda: curvefold.argsort(frame, "y"),
        lambda: curvefold.sort(
            type("Own", (pl.DataFrame,), {})(frame.to_dict()), "out.parquet", "x"
        ),
        lambda: curvefold.argsort(frame, where="y = 'a'"),
        lambda: curvefold.argsort_points(frame),
        lambda: curvefold.key(frame, ["x", "y"], bits=8),
        lambda: curvefold.Curve.hilbert(2, 32).decode(frame["y"]),
    ]:
        with pytest.raises(TypeError, match="'y' holds Python objects"):
            call()
    with pytest.raises(TypeError, match="collect"):
        curvefold.sort(frame.lazy(), tmp_path / "out.parquet", "x")
    assert curvefold.argsort(frame[["x"]].lazy().collect_batches(), "x").tolist() == [0]
    assert curvefold.argsort(frame, "x", where=[]).tolist() == [0]
