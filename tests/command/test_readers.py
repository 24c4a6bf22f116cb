"""Whichever tool wrote a file reads the same values, types and filter results after
`sort` or `encode`. Spark's turn is in tests/spark."""

import datetime as dt
import json
from pathlib import Path

import awkward
import fastparquet
import geopandas as gpd
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import run, sql
from polars.testing import assert_frame_equal

SORT = "sort in.parquet -o out.parquet --by x,y --row-group-size 64"
ENCODE = "encode in.parquet -o out.parquet --by x,y"
through_each_command = pytest.mark.parametrize("command", [SORT, ENCODE])


@through_each_command
def test_pyarrow(command):
    more = {
        "unsigned": pa.array([2**64 - 1 - i for i in range(awkward.ROWS)], pa.uint64()),
        "seconds": pa.array(range(awkward.ROWS), pa.timestamp("s", "Europe/Paris")),
        "map": pa.array(
            [[("k", i)] for i in range(awkward.ROWS)], pa.map_(pa.string(), pa.int32())
        ),
    }
    table = awkward.table()
    pq.write_table(
        pa.table(dict(zip(table.column_names, table.columns, strict=True)) | more), "in.parquet"
    )
    run(command)
    for rule in [
        None,
        [("v", ">", 50)],
        [("unique", "==", "é1")],
        [("moment", "<", dt.datetime(2020, 2, 1))],
    ]:
        before, after = (
            pq.read_table(name, filters=rule).sort_by("id")
            for name in ["in.parquet", "out.parquet"]
        )
        assert after.select(before.column_names).schema == before.schema
        assert len(before) and repr(after.select(before.column_names).to_pydict()) == repr(
            before.to_pydict()
        )


def assert_same_frames(read, **options):
    before, after = (
        read(name, **options).sort_values("id") for name in ["in.parquet", "out.parquet"]
    )
    assert len(before)
    pd.testing.assert_frame_equal(
        after.drop(columns="key", errors="ignore"), before, check_exact=True
    )


@through_each_command
@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])
@pytest.mark.parametrize("is_int96", [False, True])
def test_pandas(command, engine, is_int96):
    frame = awkward.frame()
    int96 = {
        "pyarrow": {"use_deprecated_int96_timestamps": True},
        "fastparquet": {"times": "int96"},
    }
    if is_int96:
        frame = frame[["id", "x", "y", "v", "nanos"]].assign(whole=frame["nanos"].dt.floor("s"))
    frame.to_parquet("in.parquet", engine=engine, **(int96[engine] if is_int96 else {}))
    run(command)
    assert_same_frames(pd.read_parquet, engine=engine)
    rule = {"filters": [("v", ">", 50)], "engine": engine} | (
        {"row_filter": True} if engine == "fastparquet" else {}
    )
    before, after = (
        sorted(pd.read_parquet(name, **rule)["id"]) for name in ["in.parquet", "out.parquet"]
    )
    assert before == after != []


@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])
@pytest.mark.parametrize("width", [50, 100])
def test_fastparquet_reads_text_that_repeats_in_only_some_row_groups(engine, width):
    """There are groups of one value, of nulls, of one row, and of over 1 MiB of distinct values."""
    group = 25_000
    texts = ["same"] * group + [None] * group + [f"{n:0{width}}" for n in range(group)] + ["last"]
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    Path("in").mkdir()
    for start in range(0, len(frame), 5000):
        part = frame[start : start + 5000]
        part.to_parquet(f"in/{start:05}.parquet", engine=engine, index=False)
    for source, output in [("in", "once.parquet"), ("once.parquet", "twice.parquet")]:
        run(f"sort {source} -o {output} --by id --row-group-size {group}")
        assert pq.read_metadata(output).num_row_groups == 4
    for name in ["in", "once.parquet", "twice.parquet"]:
        after = pd.read_parquet(name, engine="fastparquet")
        assert after["text"].fillna("").tolist() == frame["text"].fillna("").tolist()


def test_much_distinct_text_gets_no_large_dictionary():
    table = pa.table({"id": range(100_000), "text": [f"{n:060}" for n in range(100_000)]})
    pq.write_table(table, "in.parquet", row_group_size=5000)
    run("sort in.parquet -o out.parquet --by id")
    before, after = (pq.read_metadata(f"{name}.parquet").row_group(0) for name in ["in", "out"])
    assert before.column(1).has_dictionary_page and not after.column(1).has_dictionary_page


@pytest.mark.parametrize("codec", ["zstd", "snappy", "gzip", "brotli", "lz4", "none"])
def test_categories_are_listed_in_every_codec_for_every_reader(codec):
    frame = pd.concat([awkward.frame()[["x", "y", "level", "many"]]] * 40, ignore_index=True)
    frame.assign(id=range(len(frame))).to_parquet("in.parquet")
    run(f"sort in.parquet -o out.parquet --by x,y --compression {codec}")
    expected = frame[["level", "many"]]
    for engine in ["pyarrow", "fastparquet"]:
        after = pd.read_parquet("out.parquet", engine=engine).sort_values("id", ignore_index=True)
        pd.testing.assert_frame_equal(after[["level", "many"]], expected)
    rows = "SELECT level, many FROM '{}.parquet' ORDER BY id"
    assert sql(rows.format("out")) == sql(rows.format("in"))
    assert pl.read_parquet("out.parquet")["level"].null_count() == frame["level"].isna().sum()


def test_int96_in_a_category_stays_a_time(sort):
    times = pd.Categorical(pd.to_datetime(["2020-01-02", "2021-03-04"]).as_unit("ns"))
    pd.DataFrame({"id": [1, 0], "t": times}).to_parquet(
        "in.parquet", use_deprecated_int96_timestamps=True
    )
    sort("in.parquet -o out.parquet --by id")
    assert list(pd.read_parquet("out.parquet")["t"]) == list(times)[::-1]


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(3, name="id"), pd.RangeIndex(5, 8), pd.RangeIndex(9, 0, -3, name="x")]
)
@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_a_range_index_follows_its_rows(sort, index, suffix):
    frame = pd.DataFrame({"x": [3, 1, 2]}, index)
    frame.to_parquet("in.parquet")
    sort(f"in.parquet -o out.{suffix} --by x")
    after = (pd.read_parquet if suffix == "parquet" else pd.read_feather)(f"out.{suffix}")
    pd.testing.assert_frame_equal(after, frame.iloc[[1, 2, 0]])


@through_each_command
def test_polars(command):
    level = pl.when(pl.col("id") % 2 == 0).then(pl.lit("high")).otherwise(pl.lit("low"))
    frame = pl.from_arrow(awkward.table()).with_columns(
        level=level.cast(pl.Enum(["low", "mid", "high"])),
        kind=level.cast(pl.Categorical),
        pair=pl.concat_arr("x", "y"),
        span=pl.duration(milliseconds="id"),
    )
    frame.write_parquet("in.parquet")
    run(command)
    for rule in [pl.lit(True), pl.col("v") > 100, pl.col("level") > "mid", pl.col("kind") == "low"]:
        before, after = (
            pl.scan_parquet(name).filter(rule).sort("id").collect()
            for name in ["in.parquet", "out.parquet"]
        )
        assert len(before)
        assert_frame_equal(after.drop("key", strict=False), before)


@through_each_command
def test_duckdb(command):
    pq.write_table(awkward.table(), "source.parquet")
    more = "uuid() u, to_days(id::INT) span, id::HUGEINT huge, '[1]'::JSON j, TIME '01:02:03' t"
    sql(f"COPY (SELECT *, {more} FROM 'source.parquet') TO 'in.parquet'")
    run(command)
    columns = "typeof(COLUMNS(lambda c: c != 'key')), COLUMNS(lambda c: c != 'key')::VARCHAR"
    for rule in ["true", "v > 100", "price < 1", "struct.a = 8"]:
        query = f"SELECT {columns} FROM '{{}}.parquet' WHERE {rule} ORDER BY id"
        assert sql(query.format("out")) == sql(query.format("in")) != []


@through_each_command
@pytest.mark.parametrize(
    "options", [{}, {"geometry_encoding": "geoarrow"}, {"write_covering_bbox": True}]
)
def test_geopandas(command, options):
    frame = awkward.frame()
    shapes = gpd.points_from_xy(frame["x"], frame["y"]).buffer(2, 1)
    gpd.GeoDataFrame(frame, geometry=shapes, crs=3857).to_parquet("in.parquet", **options)
    run(command)
    assert_same_frames(gpd.read_parquet)
    assert gpd.read_parquet("out.parquet").crs == 3857
    if "write_covering_bbox" in options:
        before, after = (
            sorted(gpd.read_parquet(name, bbox=(0, 0, 200, 200))["id"])
            for name in ["in.parquet", "out.parquet"]
        )
        assert before == after != []


def test_delta_encodings_are_used_only_when_asked_for(sort):
    pq.write_table(awkward.table(), "in.parquet")
    for flags, has_delta in [("", False), ("--parquet-version 2", True)]:
        sort(f"in.parquet -o out.parquet --by x,y --force {flags}")
        encodings = sql("SELECT string_agg(encodings) FROM parquet_metadata('out.parquet')")
        assert ("DELTA" in encodings[0][0]) == has_delta


def test_only_the_chunk_with_a_nan_loses_its_bounds(sort):
    values = [float("nan") if i == 5 else i for i in range(100)]
    pq.write_table(
        pa.table({"id": range(100), "v": values, "in": [[v] for v in values]}), "in.parquet"
    )
    sort("in.parquet -o out.parquet --by id --row-group-size 50")
    footer = pq.read_metadata("out.parquet")
    for column in [1, 2]:
        assert [footer.row_group(i).column(column).statistics.has_min_max for i in range(2)] == [
            False,
            True,
        ]


def test_pandas_reads_a_new_column_beside_labels_that_are_numbers():
    pd.DataFrame([[3, 5]]).to_parquet("in.parquet")
    run("encode in.parquet --by 0,1 --bits 4 -o out.parquet")
    assert pd.read_parquet("out.parquet").to_numpy().tolist() == [[3, 5, 52]]


def test_an_avro_schema_gains_the_new_column():
    fields = [{"name": name, "type": ["null", "long"], "doc": "kept"} for name in "xy"]
    metadata = {
        "parquet.avro.schema": json.dumps({"type": "record", "name": "r", "fields": fields})
    }
    pq.write_table(pa.table({"x": [1], "y": [2]}, metadata=metadata), "in.parquet")
    run(ENCODE)
    after = json.loads(pq.read_metadata("out.parquet").metadata[b"parquet.avro.schema"])
    assert after["fields"] == [*fields, {"name": "key", "type": ["null", "long"], "default": None}]


def test_checksums_and_summaries_go_with_the_file_that_they_describe(sort):
    fastparquet.write("in", pd.DataFrame({"x": range(999, 0, -1)}), file_scheme="hive")
    for name in [".part.0.parquet.crc", ".other.crc", "_SUCCESS"]:
        Path("in", name).touch()
    sort("in/part.0.parquet -o in/part.0.parquet --by x --force")
    assert sorted(path.name for path in Path("in").iterdir()) == [
        ".other.crc",
        "_SUCCESS",
        "part.0.parquet",
    ]

    sort("in -o out/ --by x")
    for name in [".part-00000.parquet.crc", "_metadata", "_SUCCESS"]:
        Path("out", name).touch()
    sort("out -o out --by x --force")
    assert sorted(path.name for path in Path("out").iterdir()) == ["_SUCCESS", "part-00000.parquet"]
