"""Nothing but the order changes, as other readers see it."""

import datetime as dt
import json
import os
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from helpers import sql
from pyarrow import feather

PUBLIC = os.environ.get("CURVEFOLD_PUBLIC_FILES")
PUBLIC_FILES = sorted(Path(PUBLIC).resolve().glob("*/*.parquet")) if PUBLIC else []


def many_types(rows=3000):
    random = np.random.default_rng(1)
    numbers = random.permutation(rows).tolist()

    def column(make, kind):
        return pa.array([None if n % 11 == 0 else make(n) for n in numbers], kind)

    point = pa.struct([("x", pa.float32()), ("tags", pa.list_(pa.string()))])
    return pa.table(
        {
            "id": range(rows),
            "x": random.normal(size=rows),
            "int8": column(lambda n: n % 200 - 100, pa.int8()),
            "int32": random.integers(-(2**31), 2**31, rows, np.int32),
            "int64": random.integers(-(2**63), 2**63, rows, np.int64),
            "uint32": random.integers(0, 2**32, rows, np.uint32),
            "uint64": random.integers(0, 2**64, rows, np.uint64),
            "flag": column(lambda n: n % 2 == 0, pa.bool_()),
            "price": column(lambda n: Decimal(n - 99) / 100, pa.decimal128(9, 2)),
            "wide": column(lambda n: Decimal(-n * 10**20), pa.decimal128(38, 4)),
            "day": column(int, pa.date32()),
            "time": column(int, pa.time64("us")),
            "nanos": column(lambda n: n * 10**14 + 1, pa.timestamp("ns")),
            "zoned": column(lambda n: n * 1000, pa.timestamp("s", "Asia/Tokyo")),
            "span": column(int, pa.duration("ms")),
            "text": column(lambda n: f"é{n}", pa.string()),
            "view": column(lambda n: f"more than twelve bytes {n}", pa.string_view()),
            "blob": column(lambda n: bytes([n % 256]) * (n % 5), pa.binary()),
            "kind": column(lambda n: "abc"[n % 3], pa.dictionary(pa.int8(), pa.string())),
            "list": column(lambda n: [n, None][: n % 3], pa.list_(pa.int32())),
            "pair": pa.array([[n, -n] for n in numbers], pa.list_(pa.int16(), 2)),
            "point": column(lambda n: {"x": n, "tags": ["t"] * (n % 3)}, point),
            "map": column(lambda n: [("k", n)], pa.map_(pa.string(), pa.int64())),
        }
    )


def rows_of(table):
    """The rows in a fixed order, as text, so that NaN equals itself."""
    as_counts = [c.cast(pa.int64()) if pa.types.is_timestamp(c.type) else c for c in table.columns]
    return sorted(map(repr, zip(*(column.to_pylist() for column in as_counts), strict=True)))


def assert_same_leaves(before, after):
    """But for the changes of physical type that the manual lists."""
    for old, new in zip(pq.ParquetFile(before).schema, pq.ParquetFile(after).schema, strict=True):
        assert new.path == old.path
        if old.physical_type == "INT96":
            assert (new.physical_type, new.logical_type.type) == ("INT64", "TIMESTAMP")
            continue
        assert str(new.logical_type) == str(old.logical_type)
        if old.logical_type.type == "DECIMAL" and old.physical_type.endswith("BYTE_ARRAY"):
            allowed = ("INT32", "INT64") if old.precision <= 18 else ("FIXED_LEN_BYTE_ARRAY",)
            assert new.physical_type in allowed
        else:
            assert new.physical_type == old.physical_type


@pytest.mark.parametrize("by", ["text", "x,price,kind,nanos,flag,point.x,blob,wide"])
def test_three_readers_find_the_same_table(sort, by):
    pq.write_table(many_types(), "in.parquet", row_group_size=700)
    sort(f"in.parquet -o out.parquet --by {by} --row-group-size 500")
    before, after = pq.read_table("in.parquet"), pq.read_table("out.parquet")
    assert after.schema == before.schema
    assert rows_of(after) == rows_of(before)
    assert after["id"] != before["id"]
    assert_same_leaves("in.parquet", "out.parquet")
    assert pl.read_parquet("out.parquet").sort("id").equals(pl.read_parquet("in.parquet"))
    assert sql("FROM 'in.parquet' EXCEPT ALL FROM 'out.parquet'") == []


@pytest.mark.parametrize("codec", ["none", "zstd", "lz4"])
def test_arrow_files_keep_their_types(sort, codec):
    table = many_types().replace_schema_metadata({"owner": "me"})
    levels = pa.array(["low", "mid", "high"])
    indices = pa.array(np.arange(len(table)) % 3, pa.int8())
    table = table.append_column(
        "level", pa.DictionaryArray.from_arrays(indices, levels, ordered=True)
    )
    nested = pa.ListArray.from_arrays(range(len(table) + 1), table["kind"].chunk(0))
    table = table.append_column("kinds", nested)
    feather.write_feather(table, "in.arrow", chunksize=700)
    sort(f"in.arrow -o out.arrow --by x,level --row-group-size 500 --compression {codec}")
    after = feather.read_table("out.arrow")
    assert after.schema == table.schema
    assert after.schema.metadata[b"owner"] == b"me"
    assert after["level"].chunk(0).dictionary == levels
    assert rows_of(after) == rows_of(table)
    assert pl.read_ipc("out.arrow").sort("id").equals(pl.read_ipc("in.arrow"))


def test_formats_convert_as_pyarrow_converts_them(sort):
    table = many_types()
    with pa.ipc.new_stream("in.arrows", table.schema) as stream:
        stream.write_table(table, 700)
    pq.write_table(table, "in.parquet")
    expected = pq.read_table("in.parquet")
    sort("in.arrows -o out.parquet --by x,day")
    sort("in.parquet -o out.arrow --by x,day")
    assert pq.read_table("out.parquet").schema == expected.schema
    assert feather.read_table("out.arrow").schema == expected.schema
    assert rows_of(pq.read_table("out.parquet")) == rows_of(expected)
    assert rows_of(feather.read_table("out.arrow")) == rows_of(expected)
    assert feather.read_table("out.arrow")["id"] == pq.read_table("out.parquet")["id"]


def test_pyarrow_and_duckdb_skip_groups_by_floats(sort):
    x, y = np.random.default_rng(1).random((2, 64_000))
    pq.write_table(pa.table({"x": x, "y": y}), "in.parquet")
    sort("in.parquet -o out.parquet --by x,y --row-group-size 1200")
    (file,) = ds.dataset("out.parquet").get_fragments()
    (needed,) = file.split_by_row_group((ds.field("x") < 0.1) & (ds.field("y") < 0.1))
    # DuckDB can only answer if it skips every other group, as those are overwritten.
    data = bytearray(Path("out.parquet").read_bytes())
    for number in set(range(file.num_row_groups)) - {needed.row_groups[0].id}:
        start = file.metadata.row_group(number).column(0).data_page_offset
        data[start : start + 100] = b"\xff" * 100
    Path("holed.parquet").write_bytes(data)
    count = sql("SELECT count(*) FROM 'holed.parquet' WHERE x < 0.1 AND y < 0.1")
    assert count == [(np.sum((x < 0.1) & (y < 0.1)),)]


def test_a_sort_says_whether_it_helped(sort):
    x, y = np.random.default_rng(1).random((2, 20_000))
    pq.write_table(pa.table({"x": x, "y": y}), "in.parquet")
    assert "down from 100" in sort("in.parquet -o out.parquet --by x,y --row-group-size 100")
    assert "down from 100" in sort("in.parquet -o out --by x,y --rows-per-file 5000")
    assert "input was better" in sort("out.parquet -o out.parquet --by x,y --force")


def test_int96_keeps_distant_dates_or_nanoseconds(sort):
    distant = pa.array([dt.date(9999, 12, 31), None, dt.date(1, 1, 1)]).cast(pa.timestamp("us"))
    fine = pa.array([3, -1, 2], pa.timestamp("ns"))
    table = pa.table({"distant": distant, "fine": fine})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True)
    sort("in.parquet -o out.parquet --by distant")
    assert pq.read_table("out.parquet").equals(table.take([2, 0, 1]))

    for name, column in [("a", distant), ("b", fine)]:
        pq.write_table(pa.table({"t": column}), name, use_deprecated_int96_timestamps=True)
    assert "both nanoseconds and dates" in sort("a b -o both.parquet --by t", code=1)


def test_ids_logical_types_and_metadata_are_kept(sort):
    fields = [
        pa.field("n", pa.int32(), nullable=False, metadata={"PARQUET:field_id": "7"}),
        pa.field("uuid", pa.uuid(), metadata={"PARQUET:field_id": "8", "unit": "none"}),
        pa.field("json", pa.json_()),
    ]
    columns = [[2, 1], [uuid.UUID(int=n).bytes for n in (5, 6)], ["{}", "[]"]]
    table = pa.table(columns, schema=pa.schema(fields, {"owner": "me"}))
    pq.write_table(table, "in.parquet")
    sort("in.parquet -o out.parquet --by n,uuid --scale linear,rank --curve morton")
    before, after = pq.ParquetFile("in.parquet"), pq.ParquetFile("out.parquet")
    assert after.schema.equals(before.schema)
    assert [f.metadata for f in after.schema_arrow] == [f.metadata for f in before.schema_arrow]
    assert after.metadata.metadata[b"owner"] == after.schema_arrow.metadata[b"owner"] == b"me"
    assert json.loads(after.metadata.metadata[b"curvefold"]) == {
        "version": 1,
        "curve": "morton",
        "columns": ["n", "uuid"],
        "scales": ["linear", "rank"],
    }


def test_intervals_and_bloom_filters_from_duckdb_are_kept(sort):
    sql(
        "COPY (SELECT -i AS n, 'k' || i % 10 * 2 AS k, to_months(i::INT) + to_days(3) AS gap "
        "FROM range(5000) t(i)) TO 'in.parquet'"
    )
    sort("in.parquet -o out.parquet --by n")
    rows = "SELECT n, k, gap::VARCHAR FROM '{}.parquet' ORDER BY n"
    assert sql(rows.format("out")) == sql(rows.format("in"))
    excludes = "SELECT bloom_filter_excludes FROM parquet_bloom_probe('out.parquet', 'k', '{}')"
    assert (sql(excludes.format("k3")), sql(excludes.format("k4"))) == ([(True,)], [(False,)])


def test_claims_about_the_old_order_are_dropped(sort):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [3, 2, 1]}, index=pd.RangeIndex(10, 13))
    frame.to_parquet("in.parquet", sorting_columns=[pq.SortingColumn(0)])
    sort("in.parquet -o out.parquet --by b")
    assert not pq.read_metadata("out.parquet").row_group(0).sorting_columns
    assert pd.read_parquet("out.parquet").index.tolist() == [12, 11, 10]


@pytest.mark.parametrize("output", ["out.parquet", "out.arrow"])
def test_dictionaries_get_wider_indices_when_joined(sort, output):
    kind = pa.dictionary(pa.int8(), pa.string())
    words = [f"w{n:03}" for n in range(200)]
    pq.write_table(pa.table({"w": pa.array(words[100:], kind)}), "a.parquet")
    pq.write_table(pa.table({"w": pa.array(words[:100], kind)}), "b.parquet")
    sort(f"a.parquet b.parquet -o {output} --by w")
    column = (pq if output.endswith("parquet") else feather).read_table(output)["w"]
    assert column.to_pylist() == words
    assert column.type == pa.dictionary(pa.int16(), pa.string())


@pytest.mark.parametrize("output", ["out.parquet", "out.arrow", "out/"])
def test_no_rows_give_a_file_with_the_schema(sort, output):
    pq.write_table(many_types().slice(0, 0), "in.parquet")
    sort(f"in.parquet -o {output} --by x,text")
    after = (feather if output.endswith("arrow") else pq).read_table(output)
    assert (len(after), after.schema) == (0, pq.read_schema("in.parquet"))


def test_a_damaged_file_is_an_error_and_no_panic(sort):
    feather.write_feather(pa.table({"x": range(1000)}), "in.arrow", compression="uncompressed")
    length, beyond_the_end = (n.to_bytes(8, "little") for n in (8000, 9000))

    data = Path("in.arrow").read_bytes()
    Path("in.arrow").write_bytes(data.replace(bytes(24) + length, bytes(24) + beyond_the_end))
    assert sort("in.arrow -o out.arrow --by x", code=1).startswith("error: in.arrow: it is damaged")


def test_a_different_schema_is_named(sort):
    pq.write_table(pa.table({"x": [1], "y": [1]}), "a.parquet")
    pq.write_table(pa.table({"x": [1], "y": [1.5]}), "b.parquet")
    message = sort("a.parquet b.parquet -o out.parquet --by x", code=1)
    assert 'b.parquet: differs from a.parquet: it has "y" Float64, not "y" Int64' in message


@pytest.mark.parametrize(
    "flags",
    [
        "--memory 100MB",
        "--threads 0",
        "--row-group-size 0",
        "--rows-per-file 0",
        "--scale rank,rank",
        "--compression zstd:99",
        "--by a,b,c,d,e,f,g,h",
    ],
)
def test_wrong_usage_names_the_flag(sort, flags):
    assert flags.split()[0] in sort(f"absent.parquet -o out.parquet --by x {flags}", code=2)


@pytest.mark.skipif(not PUBLIC, reason="CURVEFOLD_PUBLIC_FILES is not set")
@pytest.mark.parametrize("path", PUBLIC_FILES, ids=lambda path: path.name)
def test_public_files_come_through(sort, path):
    Path("in.parquet").symlink_to(path)
    before = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
    by = [field.name for field in before.schema if not pa.types.is_nested(field.type)][-2:]
    if path.parent.name == "geoparquet":
        sort("in.parquet -o out.parquet --no-bbox")
    elif by:
        sort(f"in.parquet -o out.parquet --by {','.join(by)} --row-group-size 100")
    else:
        name = before.schema.names[0]
        assert "has no order" in sort(f"in.parquet -o out.parquet --by {name}", code=1)
        return
    after = pq.read_table("out.parquet")
    assert after.schema == before.schema
    if path.name == "int96_from_spark.parquet":
        # The count that its authors publish. pyarrow misreads this date, of the year 290000.
        assert after["a"].cast(pa.int64())[4].as_py() == 9089380393200000000
        before, after = before.take([0, 1, 2, 3, 4]), after.take([0, 1, 2, 3, 5])
    assert rows_of(after) == rows_of(before)
    assert_same_leaves(path, "out.parquet")
