"""`curvefold.spark.sort`, and Spark as a reader of the local sort."""

import bisect
import decimal
import re
import struct

import curvefold
import curvefold.spark
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as sf

BY = ["x", "y"]


def towns(rows):
    """Points around centres of very uneven size."""
    random = np.random.default_rng(5)
    centres = random.uniform(-90, 90, (300, 2))[random.zipf(1.3, rows) % 300]
    x, y = (centres + random.normal(0, 0.1, (rows, 2))).T
    return pa.table({"id": np.arange(rows), "x": x, "y": y})


def collect(df):
    """The rows, from the first partition to the last, and the partitions' sizes."""
    table = df.withColumn("partition", sf.spark_partition_id()).toArrow()
    assert np.all(np.diff(table["partition"]) >= 0)
    return table.drop_columns("partition"), np.bincount(table["partition"])


def assert_balanced(sizes, partitions):
    assert len(sizes) == partitions
    assert sizes.max() <= 1.5 * sizes.mean()


def plan_of(df):
    return df._jdf.queryExecution().executedPlan().toString()


def test_skewed_points_are_kept_balanced_and_prune_as_a_local_sort_does(frame, tmp_path):
    table = towns(200_000)
    ordered = curvefold.spark.sort(frame(table), by=BY, partitions=24)
    ordered.write.parquet(str(tmp_path / "out"))
    parts = [pq.read_table(file) for file in sorted((tmp_path / "out").glob("part-*"))]
    assert pa.concat_tables(parts).sort_by("id").equals(table)
    assert_balanced(np.array([len(part) for part in parts]), 24)

    def groups_with(cap):
        local = tmp_path / f"{cap}.parquet"
        return curvefold.sort(tmp_path / "in", local, by=BY, row_group_size=cap).row_groups

    # A local group ends anywhere from half its cap, so the cap for as many groups must be sought.
    caps = range(13_000, 10_000, -200)
    cap = caps[bisect.bisect_left(caps, 24, key=groups_with)]
    ours, theirs = (curvefold.score(tmp_path / name, by=BY) for name in ["out", f"{cap}.parquet"])
    assert theirs.row_groups >= ours.row_groups == 24
    for our_box, their_box in zip(ours.filters, theirs.filters, strict=True):
        assert our_box.read <= 1.25 * their_box.read


def test_a_table_within_the_sample_gets_the_local_order_with_missing_values_last(frame):
    random = np.random.default_rng(6)
    x = random.random(3000)
    x[::50] = np.nan
    table = pa.table(
        {
            "x": pa.array(x, mask=np.arange(3000) % 70 == 1),
            "word": [f"é{number}" for number in random.integers(0, 10**6, 3000)],
            "at": pa.array({"time": at} for at in random.integers(0, 10**15, 3000)).cast(
                pa.struct([("time", pa.timestamp("us", "UTC"))])
            ),
            "price": pa.array(random.integers(-999, 999, 3000, np.int32)).cast(
                pa.decimal128(30, 2)
            ),
            "id": range(3000),
        }
    )
    order = {"by": ["X", "word", "at.time", "price"], "curve": "morton", "scale": "linear"}
    rows, sizes = collect(curvefold.spark.sort(frame(table), **order))
    assert rows["id"].to_pylist() == curvefold.argsort(table, **order).tolist()
    assert np.isnan(rows["x"].to_numpy()[-103:]).all()
    assert_balanced(sizes, 3)


def test_only_the_sort_columns_go_through_python_and_only_once(frame):
    plan = plan_of(curvefold.spark.sort(frame(towns(100)), by=BY, partitions=2))
    assert len(re.findall("EvalPython", plan)) == plan.count("Exchange") == 1
    assert re.search(r"ArrowEvalPython \[place\([\w#]+, [\w#]+\)#\d+\]", plan)


def test_only_a_sample_reaches_the_driver_and_it_is_not_biased_by_rand(spark, monkeypatch):
    df = spark.range(1_000_000).select("id", sf.rand(0).alias("x"), sf.rand(1).alias("y"))
    fetched, to_arrow = [], type(df).toArrow
    monkeypatch.setattr(type(df), "toArrow", lambda df: fetched.append(to_arrow(df)) or fetched[-1])
    curvefold.spark.sort(df, by=BY, partitions=4)
    [sample] = fetched
    assert sample.num_columns == 2
    assert 60_000 < len(sample) < 70_000
    assert np.allclose([np.mean(column.to_numpy()) for column in sample], 0.5, atol=0.01)


def test_odd_names_and_types_keep_their_schema_and_values(spark):
    df = spark.range(40).selectExpr(
        "id * 7 % 40 as `a.b`",
        "named_struct('c d', date_add(date'2020-01-01', int(id)), 'e', array(id, null)) as `k``ey`",
        "id as key",
        "-id as key",
        "map(id, array(string(id))) as partition",
        "parse_json(concat('{\"v\":', id, '}')) as c0",
        "collate(string(id), 'UTF8_LCASE') as `é *`",
        "make_ym_interval(0, int(id)) as place",
        "make_interval(0, 1, 0, int(id)) as span",
        "null as nothing",
    )
    df = df.select("*", sf.lit(1).alias("noted", metadata={"comment": "kept"}))
    ordered = curvefold.spark.sort(
        df, by=["a.b", "k`ey.c d", "é *", "place", "nothing"], partitions=2
    )
    assert ordered.schema == df.schema

    def texts(df):
        return sorted(df.select(sf.struct("*").cast("string")).collect())

    assert texts(ordered) == texts(df)


@pytest.mark.parametrize(
    "values",
    [
        [float("-inf"), -2.5000000000000004, -2.5, 0.0, 1e300, float("inf"), float("nan"), None],
        ["", *("a long prefix " + end for end in ["A", "B", "a", "b", "z", "é"]), None],
    ],
)
def test_one_column_is_a_plain_sort_with_equal_values_together(frame, values):
    shuffled = np.random.default_rng(7).permutation(np.arange(400) % 8)
    df = frame(pa.table({"v": pa.array(values).take(shuffled)}))
    if isinstance(values[0], str):
        df = df.select(sf.collate("v", "UTF8_LCASE").alias("v"))
    rows, sizes = collect(curvefold.spark.sort(df, by="v", partitions=4))
    assert repr(rows["v"].to_pylist()) == repr([value for value in values for _ in range(50)])
    assert sizes.tolist() == [100] * 4


def test_a_hot_key_is_spread_in_a_way_that_the_order_of_rows_cannot_change(frame):
    table = towns(20_000)
    hot = np.arange(20_000) % 10 > 0
    table = pa.table({"id": table["id"], **{c: np.where(hot, 0.0, table[c]) for c in BY}})
    df = frame(table).withColumn("unhashable", sf.create_map("id", "x"))
    placements = []
    for rows in [df, df.repartition(3).sortWithinPartitions(sf.desc("id"))]:
        ordered = curvefold.spark.sort(rows, by=BY, partitions=6)
        rows, sizes = collect(ordered.drop("unhashable"))
        assert_balanced(sizes, 6)
        assert rows.select(BY).equals(table.take(curvefold.argsort(table, by=BY)).select(BY))
        placements.append([sorted(ids) for ids in np.split(rows["id"].to_numpy(), sizes.cumsum())])
    assert placements[0] == placements[1]
    assert sorted(sum(placements[0], [])) == list(range(20_000))


def test_copies_of_one_row_are_spread_too(spark):
    df = spark.range(0, 6000, 1, 1).selectExpr("if(id % 100 = 0, id, 3050) as v")
    rows, sizes = collect(curvefold.spark.sort(df, by="v", partitions=3))
    assert rows["v"].to_pylist() == sorted([*range(0, 6000, 100), *[3050] * 5940])
    assert_balanced(sizes, 3)


@pytest.mark.parametrize("rows", [0, 2])
def test_fewer_rows_than_partitions(spark, rows):
    df = spark.range(rows).selectExpr("id as x", "string(id) as y")
    ordered = curvefold.spark.sort(df, by=BY, partitions=3)
    assert ordered.schema == df.schema
    assert sorted(ordered.collect()) == [(row, str(row)) for row in range(rows)]


def test_a_geometry_is_the_default(frame):
    table = towns(500)
    points = [struct.pack("<BIdd", 1, 1, row["x"], row["y"]) for row in table.to_pylist()]
    df = frame(table.append_column("wkb", pa.array(points)))
    ordered = curvefold.spark.sort(df.select("id", sf.st_geomfromwkb("wkb").alias("shape")))
    assert [row.id for row in ordered.collect()] == curvefold.argsort(table, by=BY).tolist()


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"by": None}, ValueError, "name columns with `by`"),
        ({"by": "longitud"}, ValueError, 'did you mean "longitude"'),
        ({"by": "tags"}, ValueError, "'tags' has the type array<bigint>, which has no order"),
        ({"scale": ["rank", "rank"]}, ValueError, "`scale` has 2 values"),
        ({"partitions": 0}, ValueError, "`partitions` must be at least 1"),
        ({"partitions": 10**6}, ValueError, "`partitions` must be at most 32768"),
        ({"df": pa.table({})}, TypeError, "`df` must be a Spark DataFrame, not Table"),
    ],
)
def test_refusals(spark, keywords, error, message):
    df = spark.range(1).selectExpr("id as longitude", "array(id) as tags")
    with pytest.raises(error, match=re.escape(message)):
        curvefold.spark.sort(**{"df": df, "by": "longitude", **keywords})


def test_an_older_spark_is_refused(spark, monkeypatch):
    monkeypatch.setattr(spark, "version", "4.0.1")
    with pytest.raises(ValueError, match="needs Spark 4.1 or later, and this is 4.0.1"):
        curvefold.spark.sort(spark.range(1), by="id")


@pytest.mark.parametrize("compression", ["zstd", "snappy", "gzip", "lz4", "none"])
def test_spark_reads_the_local_sorts_output(spark, tmp_path, compression):
    table = towns(30_000)
    ids = table["id"].to_numpy()
    more = {
        "small": pa.array(ids, pa.int32(), mask=ids % 9 == 0),
        "few": pa.array(["a", "b", None]).take(ids % 3),
        "text": table["id"].cast(pa.string()),
        "flag": ids % 2 == 0,
        "single": table["x"].cast(pa.float32()),
        "time": pa.array(ids * 10**9, pa.timestamp("us", "UTC")),
        "day": pa.array(ids, pa.int32()).cast(pa.date32()),
        "price": pa.array([decimal.Decimal(int(i)) / 100 for i in ids], pa.decimal128(12, 2)),
        "wide": table["id"].cast(pa.decimal128(30, 2)),
        "nested": pa.array([{"ids": [i, None]} for i in ids]),
    }
    pq.write_table(pa.table({**table.to_pydict(), **more}), tmp_path / "in.parquet")
    output = tmp_path / "out"
    curvefold.sort(
        tmp_path / "in.parquet", output, by=BY, compression=compression, rows_per_file=20_000
    )
    read = spark.read.parquet(str(output)).toArrow().sort_by("id")
    expected = pq.read_table(tmp_path / "in.parquet")
    assert read.cast(expected.schema).equals(expected)


def test_spark_reads_back_its_own_int96_timestamps(spark, tmp_path):
    df = spark.range(100).selectExpr("id", "timestamp_micros(id * 123456789012345) as time")
    df.write.parquet(str(tmp_path / "in"))
    assert pq.ParquetFile(next(tmp_path.glob("in/part*"))).schema[1].physical_type == "INT96"
    curvefold.sort(tmp_path / "in", tmp_path / "out.parquet", by="id")
    read = spark.read.parquet(str(tmp_path / "out.parquet"))
    assert read.dtypes == df.dtypes
    assert read.orderBy("id").collect() == df.collect()


def test_partitions_are_fitted_to_queries(frame, tmp_path):
    random = np.random.default_rng(3)
    table = towns(100_000).append_column("kind", pa.array(random.choice(list("abcd"), 100_000)))
    df = frame(table.append_column("tags", pa.array([[1]] * 100_000)))
    queries = [
        f"SELECT * FROM t WHERE kind = 'a' AND id BETWEEN {i} AND {i + 999}"
        for i in range(0, 90_000, 3001)
    ]
    queries += [
        f"SELECT * FROM t WHERE x BETWEEN {x} AND {x + 2} AND tags IS NOT NULL"
        for x in range(-90, 90, 6)
    ]
    ordered = curvefold.spark.sort(df, queries=queries, partitions=24)
    rows, sizes = collect(ordered)
    assert sorted(rows["id"].to_pylist()) == list(range(100_000))
    assert_balanced(sizes, 24)
    ordered.write.parquet(str(tmp_path / "tree"))
    curvefold.spark.sort(df, by=["kind", "id", "x"], partitions=24).write.parquet(
        str(tmp_path / "curve")
    )
    tree, curve = (
        curvefold.score(tmp_path / name, queries=queries).queries.read for name in ["tree", "curve"]
    )
    assert tree < 0.85 * curve
