"""Files that differ become one table if no value or meaning changes, and are refused otherwise."""

import datetime as dt
import json
from decimal import Decimal
from pathlib import Path

import fastparquet
import geopandas as gpd
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from helpers import read_table, run, sql

SUFFIXES = ["parquet", "arrow"]


def save(path, table):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if path.endswith(".parquet"):
        return pq.write_table(table, path)
    with pa.ipc.new_file(path, table.schema) as file:
        file.write_table(table)


def two_files(first, second, suffixes=("parquet", "parquet")):
    """Saves each array as the column `v`, beside the `x` that keeps the files' order."""
    names = [f"{stem}.{suffix}" for stem, suffix in zip("ab", suffixes, strict=True)]
    for x, (name, values) in enumerate(zip(names, [first, second], strict=True)):
        save(name, pa.table({"x": [x] * len(values), "v": values}))
    return " ".join(names)


def refusal(sort, arguments, *words):
    message = sort(f"{arguments} -o out.parquet", code=1)
    assert [word for word in words if word not in message] == [], message
    assert not Path("out.parquet").exists()


@pytest.mark.parametrize("output", SUFFIXES)
@pytest.mark.parametrize("suffixes", [(a, b) for a in SUFFIXES for b in SUFFIXES])
def test_columns_are_matched_by_name_and_filled_with_nulls(sort, suffixes, output):
    required = pa.schema([pa.field(name, pa.int64(), nullable=False) for name in "xy"])
    save(f"a.{suffixes[0]}", pa.table({"x": [1], "y": [2]}, required))
    save(f"b.{suffixes[1]}", pa.table({"z": ["new"], "Y": [None], "x": [3]}))
    report = sort(f"a.{suffixes[0]} b.{suffixes[1]} -o out.{output} --by x")
    assert read_table(f"out.{output}").to_pydict() == {
        "x": [1, 3],
        "y": [2, None],
        "z": [None, "new"],
    }
    assert "note: the files differ" in report and '"z" is null' in report


MOMENT = dt.datetime(2020, 1, 2, 3, 4, 5)
INSTANT = MOMENT.replace(tzinfo=dt.UTC)
WIDER = [
    (1, pa.int32(), 2**40, pa.int64(), pa.int64()),
    (200, pa.uint8(), -1, pa.int8(), pa.int16()),
    (2**62, pa.uint64(), -1, pa.int32(), pa.int64()),
    (0.5, pa.float32(), 0.1, pa.float64(), pa.float64()),
    (None, pa.null(), [1], pa.list_(pa.int8()), pa.list_(pa.int8())),
    (
        Decimal("123.4"),
        pa.decimal128(4, 1),
        Decimal("0.567"),
        pa.decimal128(3, 3),
        pa.decimal128(6, 3),
    ),
    (MOMENT, pa.timestamp("ms"), MOMENT, pa.timestamp("us"), pa.timestamp("us")),
    (
        INSTANT,
        pa.timestamp("s", "UTC"),
        INSTANT,
        pa.timestamp("ns", "UTC"),
        pa.timestamp("ns", "UTC"),
    ),
    (dt.time(1), pa.time32("ms"), dt.time(2), pa.time64("us"), pa.time64("us")),
    (dt.timedelta(1), pa.duration("s"), dt.timedelta(2), pa.duration("us"), pa.duration("us")),
    (b"ab", pa.binary(2), b"abc", pa.binary(3), pa.binary()),
    ([1], pa.list_(pa.int8()), [300], pa.list_(pa.int16()), pa.list_(pa.int16())),
    (
        [("k", 1)],
        pa.map_(pa.string(), pa.int8()),
        [("l", 2)],
        pa.map_(pa.string(), pa.int64()),
        pa.map_(pa.string(), pa.int64()),
    ),
]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("one", "its_type", "other", "other_type", "wider"), WIDER)
def test_types_widen(sort, one, its_type, other, other_type, wider, suffix, step):
    arrays = [pa.array([one], its_type), pa.array([other], other_type)][::step]
    sort(f"{two_files(*arrays, [suffix] * 2)} -o out.{suffix} --by x")
    after = read_table(f"out.{suffix}")["v"]
    assert (after.type, after.to_pylist()) == (wider, [one, other][::step])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_struct_fields_are_matched_by_name_at_any_depth(sort, suffix):
    first = pa.array([{"a": 1, "in": [{"p": 1, "q": "one"}]}, None])
    second = pa.array([{"in": [{"r": 2.5, "q": "two"}, None], "b": True}])
    sort(f"{two_files(first, second, [suffix] * 2)} -o out.{suffix} --by x")
    assert read_table(f"out.{suffix}")["v"].to_pylist() == [
        {"a": 1, "in": [{"p": 1, "q": "one", "r": None}], "b": None},
        None,
        {"a": None, "in": [{"p": None, "q": "two", "r": 2.5}, None], "b": True},
    ]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("first", "second", "types"),
    [
        (pa.array([1]), pa.array(["1"]), ["Int64", "Utf8"]),
        (pa.array([1]), pa.array([1.0]), ["Int64", "Float64"]),
        (pa.array([MOMENT]), pa.array([INSTANT]), ["UTC"]),
        (pa.array([-1]), pa.array([2**63], pa.uint64()), ["Int64", "UInt64"]),
        (pa.array([dt.datetime(9999, 1, 1)]), pa.array([1], pa.timestamp("ns")), ["µs", "ns"]),
    ],
)
def test_what_no_type_holds_is_refused_with_both_files(sort, first, second, types, step):
    refusal(sort, f"{two_files(*[first, second][::step])} --by x", "a.parquet", "b.parquet", *types)


def test_all_partitions_get_one_schema_and_a_missing_sort_column_is_null(sort):
    save("in/day=1/a.parquet", pa.table({"x": pa.array([2, 1], pa.int32())}))
    save("in/day=2/b.parquet", pa.table({"y": [7], "x": [2**40]}))
    assert "2 rows have no value to sort by" in sort("in -o out --by x,y")
    schemas = [pq.read_schema(path).remove_metadata() for path in Path("out").rglob("*.parquet")]
    assert schemas == [pa.schema({"x": pa.int64(), "y": pa.int64()})] * 2
    assert json.loads(run("score in --by y --json").stdout)["filters"][0]["read"] == pytest.approx(
        1 / 3
    )


def test_csv_files_are_matched_by_name(sort):
    Path("a.csv").write_text('x,y\n1,"2"\n')
    Path("b.csv").write_text('z;Y;x\n"a,b";4;3\n')
    assert "a.csv lacks columns" in sort("a.csv b.csv -o out.parquet --by x,y")
    assert pq.read_table("out.parquet").to_pydict() == {
        "x": [1, 3],
        "y": [2, 4],
        "z": [None, "a,b"],
    }
    sort("a.csv b.csv -o out.csv --by x")
    assert Path("out.csv").read_text() == 'x,y,z\n1,"2",\n3,4,"a,b"\n'


def places(xs, crs="EPSG:4326"):
    return gpd.GeoDataFrame({"id": xs}, geometry=[shapely.Point(x, x) for x in xs], crs=crs)


def test_no_crs_is_the_same_as_epsg_4326(sort):
    places([1]).to_parquet("a.parquet")
    table = pq.read_table("a.parquet")
    geo = json.loads(table.schema.metadata[b"geo"])
    del geo["columns"]["geometry"]["crs"]
    pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), "b.parquet")
    sort("a.parquet b.parquet -o merged.parquet")
    assert gpd.read_parquet("merged.parquet").crs == "EPSG:4326"
    places([1], "EPSG:3857").to_parquet("b.parquet")
    refusal(sort, "a.parquet b.parquet", "a.parquet", "b.parquet", "EPSG:3857")


@pytest.mark.parametrize("inputs", ["old.parquet new.parquet", "new.parquet old.parquet"])
@pytest.mark.parametrize("writer", ["curvefold", "geopandas"])
def test_rows_beside_a_file_with_a_covering_get_their_boxes(sort, inputs, writer):
    places([1, 2]).to_parquet("old.parquet", write_covering_bbox=writer == "geopandas")
    sort("old.parquet -o old.parquet --force")
    places([3, 4]).to_parquet("new.parquet")
    sort(f"{inputs} -o out.parquet")
    assert pq.read_schema("out.parquet").names == ["id", "geometry", "bbox"]
    assert sorted(gpd.read_parquet("out.parquet", bbox=(2, 2, 3, 3))["id"]) == [2, 3]


def period(name, frequency, engine):
    frame = pd.DataFrame({"x": [1], "v": pd.period_range("2020", periods=1, freq=frequency)})
    frame.to_parquet(name, engine=engine)


def enum(name, category, _):
    pl.DataFrame({"x": [1], "v": pl.Series([category], dtype=pl.Enum([category]))}).write_parquet(
        name
    )


def ordered(name, categories, engine):
    frame = pd.DataFrame({"x": [1], "v": pd.Categorical(["a"], list(categories), ordered=True)})
    frame.to_parquet(name, engine=engine)


def legacy_spark(name, calendar, _):
    metadata = {"org.apache.spark.version": "3.5.0", f"org.apache.spark.{calendar}": ""}
    pq.write_table(pa.table({"x": [1], "v": [dt.date(1000, 1, 1)]}, metadata=metadata), name)


def stored_crs(name, code, _):
    about = {
        "ARROW:extension:name": "geoarrow.wkb",
        "ARROW:extension:metadata": '{"crs":"projjson:k"}',
    }
    schema = pa.schema([("x", pa.int64()), pa.field("v", pa.binary(), metadata=about)])
    crs = json.dumps({"id": {"authority": "EPSG", "code": code}})
    pq.write_table(
        pa.table([[1], [shapely.Point(1, 1).wkb]], schema.with_metadata({"k": crs})), name
    )


@pytest.mark.parametrize(
    ("write", "one", "other", "engine"),
    [
        (period, "D", "M", "pyarrow"),
        (enum, "a", "b", None),
        (ordered, "ab", "ba", "pyarrow"),
        (ordered, "ab", "ac", "fastparquet"),
        (legacy_spark, "legacyDateTime", "other", None),
        (stored_crs, 3857, 2154, None),
    ],
)
def test_values_that_look_alike_but_mean_different_things_are_refused(
    sort, write, one, other, engine
):
    for name, kind in [("a", one), ("b", other), ("c", one)]:
        write(f"{name}.parquet", kind, engine)
    sort("a.parquet c.parquet -o alike.parquet --by x")
    refusal(sort, "a.parquet b.parquet --by x", "a.parquet", "b.parquet")


def test_a_category_that_is_added_later_takes_its_place_in_the_order(sort):
    ordered("a.parquet", "ac", "pyarrow")
    ordered("b.parquet", "abc", "pyarrow")
    sort("a.parquet b.parquet -o out.parquet --by x")
    assert pd.read_parquet("out.parquet")["v"].dtype == pd.CategoricalDtype(
        list("abc"), ordered=True
    )


@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])
def test_pandas_reads_reconciled_frames_with_their_labels(sort, engine):
    first = pd.DataFrame({"x": pd.array([2, 1], "int32"), "n": [2**60 + 1, 0]})
    second = pd.DataFrame({"x": [2**40], "t": [MOMENT]}, pd.RangeIndex(2, 3))
    first.to_parquet("a.parquet", engine=engine)
    second.to_parquet("b.parquet", engine=engine)
    sort("a.parquet b.parquet -o out.parquet --by x")
    after = pd.read_parquet("out.parquet", engine=engine)
    assert (list(after.index), list(after["x"])) == ([1, 0, 2], [1, 2, 2**40])
    assert (after["n"][0], after["t"][2]) == (2**60 + 1, MOMENT)


@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])
def test_whole_numbers_beside_nulls_stay_exact_in_pandas(sort, engine):
    pd.DataFrame({"x": [1], "v": [2**60 + 1]}).to_parquet("a.parquet")
    pd.DataFrame({"x": [2], "v": pd.array([None], "Int64")}).to_parquet("b.parquet")
    sort("a.parquet b.parquet -o out.parquet --by x")
    assert pd.read_parquet("out.parquet", engine=engine)["v"].tolist() == [2**60 + 1, pd.NA]


def test_one_range_index_over_many_files_follows_its_rows(sort):
    frame = pd.DataFrame({"x": range(24, 0, -1)}, pd.RangeIndex(10, 34, name="id"))
    frame.to_parquet("in", engine="fastparquet", row_group_offsets=2, file_scheme="hive")
    sort("in -o out.parquet --by x")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame[::-1])


@pytest.mark.parametrize(
    "names", [["p=en-US/a", "p=en/a", "p=fr/a"], ["east", "north", "west"], ["a1", "b", "c"]]
)
def test_a_frame_that_is_the_whole_table_keeps_the_labels_that_pandas_shows(sort, names):
    whole = pa.Table.from_pandas(pd.DataFrame({"x": range(6)}, pd.RangeIndex(10, 16, name="id")))
    for number, name in enumerate(names):
        Path(f"in/{name}").parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(whole.slice(2 * number, 2), f"in/{name}.parquet")
    sort("in -o out/ --by x")
    assert pd.read_parquet("out")["x"].to_dict() == pd.read_parquet("in")["x"].to_dict()


@pytest.mark.parametrize(("index", "lost"), [("id", '"id"'), (None, "row numbers")])
@pytest.mark.parametrize(("names", "other_rows"), [(["train", "test"], 1), (["z"], 3)])
def test_the_labels_of_files_in_no_known_order_are_not_guessed(
    sort, names, other_rows, index, lost
):
    whole = pa.Table.from_pandas(pd.DataFrame({"x": range(6)}, pd.RangeIndex(10, 16, name=index)))
    Path("in").mkdir()
    pq.write_table(pa.table({"x": [9] * other_rows}), "in/other.parquet")
    for number, name in enumerate(names):
        pq.write_table(whole.slice(3 * number, 3), f"in/{name}.parquet")
    assert f"{lost} are dropped" in sort("in -o out.parquet --by x")
    assert pq.read_schema("out.parquet").names == ["x"]


@pytest.mark.parametrize("name", ["id", None])
@pytest.mark.parametrize(("scheme", "added"), [("hive", 4), ("hive", 3), ("simple", 4)])
def test_a_range_index_runs_on_through_the_appends_of_fastparquet(sort, name, scheme, added):
    frame = pd.DataFrame({"x": range(4 + added, 0, -1)}, pd.RangeIndex(10, 14 + added, name=name))
    fastparquet.write("in.parquet", frame[:4], file_scheme=scheme)
    fastparquet.write("in.parquet", frame[4:], file_scheme=scheme, append=True)
    sort("in.parquet -o out.parquet --by x")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame[::-1])


def test_indexes_that_differ_lose_no_label_and_gain_none(sort):
    pd.DataFrame({"x": [1]}, pd.Index([2**60 + 1], name="id")).to_parquet("a.parquet")
    pd.DataFrame({"x": [2]}, pd.Index([MOMENT])).to_parquet("b.parquet")
    pd.DataFrame({"x": [3]}).to_parquet("c.parquet")
    assert "indexes differ" in sort("a.parquet b.parquet -o ab.parquet --by x")
    assert pd.read_parquet("ab.parquet")["id"].tolist() == [2**60 + 1, pd.NA]
    sort("b.parquet c.parquet -o bc.parquet --by x")
    assert pd.read_parquet("bc.parquet").index.tolist() == [MOMENT, pd.NaT]


def test_a_geometry_of_the_null_type_takes_the_others_crs(sort):
    save("a.parquet", pa.table({"id": [0], "geometry": [None]}))
    places([1], "EPSG:3857").to_parquet("b.parquet")
    sort("a.parquet b.parquet -o out.parquet")
    assert gpd.read_parquet("out.parquet").crs == 3857


def test_times_with_and_without_a_zone_are_refused(sort):
    for name, kind in [("a", "TIME"), ("b", "TIMETZ")]:
        sql(f"COPY (SELECT 1 AS x, '01:00'::{kind} AS t) TO '{name}.parquet'")
    refusal(sort, "a.parquet b.parquet --by x", "a.parquet", "b.parquet", "UTC")


def test_unfinished_files_are_left_out_with_a_note(sort):
    for name in ["done", "failed", "copied"]:
        save(f"in/{name}.parquet", pa.table({"x": [name]}))
    Path("in/copied.parquet").rename("in/copied.parquet._COPYING_")
    Path("in/empty.parquet").touch()
    Path("in/_spark_metadata").mkdir()
    Path("in/_spark_metadata/0").write_text(
        'v1\n{"path":"file:///old/d%6Fne.parquet","action":"add"}'
    )
    notes = [line for line in sort("in -o out.parquet --by x").splitlines() if "left out" in line]
    assert [note.rpartition("/")[2] for note in notes] == [
        "empty.parquet",
        "failed.parquet",
        "copied.parquet._COPYING_",
    ]
    assert pq.read_table("out.parquet")["x"].to_pylist() == ["done"]
    assert "Spark stream" in sort("in/done.parquet -o in/done.parquet --by x --force", code=1)


def test_partitions_do_not_mix_with_loose_files_and_are_no_columns(sort):
    for name in ["lake/month=3/a.parquet", "new.parquet"]:
        save(name, pa.table({"x": [1]}))
    assert "new.parquet: it is in no partition" in sort(
        "lake/month=3 new.parquet -o out/ --by x", code=1
    )
    for folder in ["lake", "lake/month=3"]:
        assert "a folder's name" in sort(f"{folder} -o out/ --by x,month", code=1)
