"""Spark reads the same from its own files after they have been through the command."""

import awkward
import curvefold.spark
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import run


@pytest.fixture(autouse=True)
def fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(df, folder):
    df.coalesce(1).write.mode("append").parquet(str(folder))
    return next(folder.glob("part*"))


def answers(spark, path, rule="true"):
    df = spark.read.parquet(str(path)).where(rule).orderBy("id").drop("key", "geometry", "bbox")
    return df.schema, df.selectExpr(*(f"cast(`{name}` AS string)" for name in df.columns)).collect()


@pytest.mark.parametrize(
    ("command", "added"),
    [
        ("sort {} --geometry x,y --crs unknown --row-group-size 64", "bbox"),
        ("encode {} --by x,y", "key"),
    ],
)
def test_values_types_and_filters_stay_and_new_columns_show(spark, frame, tmp_path, command, added):
    df = frame(awkward.table()).selectExpr(
        "*", "map('k', id) AS map", "make_ym_interval(1, int(id)) AS months"
    )
    part, out = write(df, tmp_path / "table"), tmp_path / "out.parquet"
    run(f"{command.format(part)} -o {out}")
    for rule in ["true", "v > 100", "instant < '2020-02-01'"]:
        assert answers(spark, out, rule) == answers(spark, part, rule)
    assert spark.read.parquet(str(out)).where(f"{added} IS NOT NULL").count() == awkward.ROWS


def test_two_appends_become_one_table(spark, tmp_path):
    write(spark.sql("SELECT 1 AS id, timestamp'2020-01-01' AS t"), tmp_path / "in")
    write(
        spark.sql("SELECT 'new' AS note, 3000000000 AS id, if(rand() < 0, now(), NULL) AS t"),
        tmp_path / "in",
    )
    run("sort in -o out.parquet --by id")
    df = spark.read.parquet(str(tmp_path / "out.parquet"))
    assert dict(df.dtypes) == {"id": "bigint", "t": "timestamp", "note": "string"}
    rows = df.selectExpr("id", "string(t)", "note").collect()
    assert list(map(tuple, rows)) == [(1, "2020-01-01 00:00:00", None), (3000000000, None, "new")]


def test_a_file_sorted_onto_itself_passes_sparks_checksum(spark, tmp_path):
    part = write(spark.range(1000, 0, -1), tmp_path / "in")
    run(f"sort {part} -o {part} --by id --force")
    assert spark.read.parquet(str(tmp_path / "in")).first().id == 1


@pytest.mark.parametrize("setting", ["int96RebaseModeInWrite", "datetimeRebaseModeInWrite"])
@pytest.mark.parametrize("by", ["id", "t"])
def test_old_times_keep_their_calendar(spark, tmp_path, setting, by):
    spark.conf.set(f"spark.sql.parquet.{setting}", "LEGACY")
    try:
        part = write(
            spark.sql("SELECT 1 AS id, timestamp'0001-01-01' AS t, date'1000-01-01' AS d"),
            tmp_path / "in",
        )
    finally:
        spark.conf.unset(f"spark.sql.parquet.{setting}")
    run(f"sort {part} -o out.parquet --by {by}")
    assert answers(spark, tmp_path / "out.parquet") == answers(spark, part)


def test_int96_with_nanoseconds_stays_readable(spark, tmp_path):
    table = pa.table(
        {"id": [2, 1], "t": pa.array([1_700_000_000_000_000_001, None], pa.timestamp("ns"))}
    )
    pq.write_table(table, "in.parquet", flavor="spark")
    run("sort in.parquet -o out.parquet --by id")
    assert answers(spark, tmp_path / "out.parquet") == answers(spark, tmp_path / "in.parquet")
    assert pq.read_table("out.parquet") == table.take([1, 0])


def test_a_sort_by_a_timestamp_warns_of_int96(spark):
    df = spark.sql("SELECT now() AS t")
    with pytest.warns(UserWarning, match="outputTimestampType"):
        curvefold.spark.sort(df, "t")


def test_a_number_of_partitions_that_is_auto_is_sparks_default(spark, monkeypatch):
    """Only some platforms take that setting, so it is played here."""
    get = type(spark.conf).get
    monkeypatch.setattr(
        type(spark.conf), "get", lambda conf, key: "auto" if "shuffle" in key else get(conf, key)
    )
    plan = curvefold.spark.sort(spark.range(9), "id")._jdf.queryExecution().toString()
    assert ", 200" in plan
