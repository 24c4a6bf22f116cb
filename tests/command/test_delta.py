"""Delta tables: their features, their live rows, and what the commit says."""

import json
import os
import tarfile
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from deltalake.schema import PrimitiveType
from helpers import contents, run
from lakes import counts, optimize, points, recorded
from logged import (
    actions,
    commits,
    delta_rows,
    duck,
    rows,
    with_features,
    with_vector,
    write_commit,
)


def append(start, count, **options):
    table = points(start, count, day=[i % 2 for i in range(count)])
    write_deltalake("lake", table, mode="append", **options)


def test_it_commits_an_optimize_and_then_takes_only_what_is_new():
    for start in range(0, 9000, 3000):
        append(start, 3000, partition_by=["day"])
    before, files = delta_rows("lake"), set(contents())
    assert counts(optimize("--by x,y --dry-run")) == (9000, 6, 2) and set(contents()) == files
    assert counts(optimize("--by x,y --row-group-size 100")) == (9000, 6, 2)
    assert next(iter(DeltaTable("lake").history()))["operation"] == "OPTIMIZE"
    assert {one["dataChange"] for one in actions("lake", "add") + actions("lake", "remove")} == {
        False
    }
    assert delta_rows("lake") == rows(DeltaTable("lake").to_pyarrow_table()) == before
    assert files < set(contents())
    assert json.loads(run("score lake --json").stdout)["filters"][0]["read"] < 0.05

    append(9000, 10)
    assert counts(optimize("--partition day=1")) == (5, 1, 1)
    assert counts(optimize()) == (5, 1, 1)
    assert counts(optimize()) == (0, 0, 0) and len(commits("lake")) == 7
    assert "a folder's name" in run("optimize lake --by day", 1).stderr


def test_statistics_are_true_and_cover_the_sort_columns():
    at = datetime(2026, 1, 2, 3, 4, 5, 678901)
    columns = {
        "nan": [1.0, float("nan")],
        "text": ["a" * 50, "b" * 50],
        "exact": pa.array([Decimal("-0." + "3" * 30), None], pa.decimal128(38, 30)),
        "at": [at.replace(tzinfo=UTC)] * 2,
        "local": [at] * 2,
        "on": [date(1, 1, 1), date(9999, 12, 31)],
        "s": [{"a": 1}, None],
        "unindexed": [1, 2],
        "last": [3, 4],
    }
    write_deltalake(
        "lake", pa.table(columns), configuration={"delta.dataSkippingNumIndexedCols": "7"}
    )
    optimize("--by last")
    statistics = json.loads(actions("lake", "add")[0]["stats"], parse_float=Decimal)
    bounds = {
        name: [low, statistics["maxValues"][name]] for name, low in statistics["minValues"].items()
    }
    assert bounds == {
        "text": ["a" * 32, "b" * 31 + "c"],
        "exact": [columns["exact"][0].as_py()] * 2,
        "at": ["2026-01-02T03:04:05.678Z", "2026-01-02T03:04:05.679Z"],
        "local": ["2026-01-02T03:04:05.678", "2026-01-02T03:04:05.679"],
        "on": ["0001-01-01", "9999-12-31"],
        "s": [{"a": 1}] * 2,
        "last": [3, 4],
    }
    assert [statistics["nullCount"][name] for name in ["nan", "exact", "s"]] == [0, 1, {"a": 1}]


def test_deleted_rows_stay_deleted_and_many_make_a_file_due():
    append(0, 3000)
    with_features("lake", [], ["deletionVectors"])
    optimize("--by x,y --row-group-size 500")
    for positions, written in [(range(0, 3000, 20), 0), (range(0, 3000, 5), 2400)]:
        [add] = actions("lake", "add")
        write_commit("lake", *with_vector("lake", add, positions))
        before = delta_rows("lake")
        run("sort lake -o live.parquet --by id --force")
        assert rows(pq.read_table("live.parquet")) == before
        assert (
            json.loads(run("score lake --json").stdout)["rows"]
            == len(before)
            == 3000 - len(positions)
        )
        assert optimize()["rows_rewritten"] == written
        assert delta_rows("lake") == before
    write_commit("lake", *with_vector("lake", actions("lake", "add")[0], range(2400)))
    assert counts(optimize()) == (0, 1, 0) and delta_rows("lake") == []


@pytest.mark.parametrize("mode", ["name", "id"])
def test_the_order_follows_columns_that_swap_names(mode):
    nested = [{"a": [{"b": 1}], "m": [("k", 2)]}] * 500
    kind = pa.struct(
        {"a": pa.list_(pa.struct({"b": pa.int64()})), "m": pa.map_(pa.string(), pa.int64())}
    )
    table = points(0, 500, day=[1] * 500, s=pa.array(nested, kind))
    write_deltalake(
        "lake", table, partition_by=["day"], configuration={"delta.columnMapping.mode": mode}
    )
    before = delta_rows("lake")
    optimize("--by x")
    assert delta_rows("lake") == before
    [metadata] = actions("lake", "metaData", 0)
    schema = json.loads(metadata["schemaString"])
    schema["fields"][1]["name"], schema["fields"][2]["name"] = "y", "x"
    write_commit("lake", {"metaData": metadata | {"schemaString": json.dumps(schema)}})
    before = delta_rows("lake")
    optimize("--full")
    assert delta_rows("lake") == before
    assert recorded(Path("lake", actions("lake", "add")[0]["path"]))["columns"] == ["y"]


def test_moved_rows_keep_their_ids_and_versions():
    append(0, 100)
    [add] = actions("lake", "add")
    names = {
        f"rowTracking.materializedRow{what}ColumnName": what for what in ["Id", "CommitVersion"]
    }
    with_features(
        "lake",
        ["rowTracking", "domainMetadata"],
        ["deletionVectors"],
        enableRowTracking="true",
        **names,
    )
    mark = {
        "domain": "delta.rowTracking",
        "configuration": '{"rowIdHighWaterMark":1099}',
        "removed": False,
    }
    tracked = add | {"baseRowId": 1000, "defaultRowCommitVersion": 2}
    write_commit("lake", *with_vector("lake", tracked, [3, 50]), {"domainMetadata": mark})
    before = delta_rows("lake")
    for version, first in [(3, 1100), (4, 1198)]:
        optimize("--by x,y --full")
        [add], [mark] = actions("lake", "add"), actions("lake", "domainMetadata")
        assert (add["baseRowId"], add["defaultRowCommitVersion"]) == (first, version)
        assert json.loads(mark["configuration"]) == {"rowIdHighWaterMark": first + 97}
        stored = pq.read_table(Path("lake", add["path"])).to_pylist()
        assert {(row["Id"] - row["id"], row["CommitVersion"]) for row in stored} == {(1000, 2)}
    assert delta_rows("lake") == before


def test_an_in_commit_timestamp_comes_first_and_rises():
    append(0, 10)
    with_features("lake", ["inCommitTimestamp"], enableInCommitTimestamps="true")
    write_commit("lake", {"commitInfo": {"inCommitTimestamp": 2**45}})
    optimize("--by x")
    first = json.loads(commits("lake")[-1].read_text().splitlines()[0])
    assert first["commitInfo"]["inCommitTimestamp"] == 2**45 + 1


def test_rules_on_values_and_a_change_feed_are_no_obstacle():
    append(0, 100, configuration={"delta.enableChangeDataFeed": "true", "delta.appendOnly": "true"})
    DeltaTable("lake").alter.add_constraint({"positive": "x >= 0"})
    DeltaTable("lake").create_checkpoint()
    optimize("--by x,y")
    assert pa.table(DeltaTable("lake").load_cdf(starting_version=1).read_all()).num_rows == 0
    others = [
        "invariants",
        "generatedColumns",
        "identityColumns",
        "allowColumnDefaults",
        "domainMetadata",
    ]
    with_features("lake", others, ["vacuumProtocolCheck", "typeWidening", "v2Checkpoint"])
    assert counts(optimize("--full")) == (100, 1, 1)


@pytest.mark.parametrize(
    ("writers", "readers", "properties", "name"),
    [
        (["clustering", "domainMetadata"], [], {}, "liquid clustering"),
        (["icebergCompatV2"], [], {}, "icebergCompatV2"),
        ([], [], {"universalFormat.enabledFormats": "hudi"}, "UniForm"),
        (["inCommitTimestamp"], ["catalogManaged"], {}, "catalogManaged"),
        (["futureWriter"], [], {}, "futureWriter"),
        ([], ["futureReader"], {}, "futureReader"),
    ],
)
def test_other_features_are_refused_by_name(writers, readers, properties, name):
    append(0, 10)
    with_features("lake", writers, readers, **properties)
    before = contents()
    assert name in run("optimize lake --by x", 1).stderr
    assert contents() == before
    run("score lake --by x", 1 if readers else 0)


def test_odd_partition_values_come_from_the_log():
    values = ["a b", "50%25", "x/y=z", "NULL", None, "é:+#?"]
    write_deltalake("lake", points(0, 6, city=values), partition_by=["city"])
    before = rows(DeltaTable("lake").to_pyarrow_table())
    assert counts(optimize(["--by", "x", "--partition", "city=x/y=z"])) == (1, 1, 1)
    assert counts(optimize()) == (5, 5, 5)
    assert rows(DeltaTable("lake").to_pyarrow_table()) == before
    run("sort lake -o out.parquet --by city")
    run("sort lake -o out/ --by x")
    assert rows(pq.read_table("out.parquet")) == rows(pq.read_table("out")) == before


def test_values_that_folders_would_confuse_stay_apart():
    for value in [None, "", "__HIVE_DEFAULT_PARTITION__"]:
        table = points(0, 1, city=pa.array([value], pa.string()))
        write_deltalake("lake", table, partition_by=["city"], mode="append")
    values = [actions("lake", "add", version)[0]["partitionValues"] for version in range(3)]
    optimize("--by x")
    assert sorted(repr(add["partitionValues"]) for add in actions("lake", "add")) == sorted(
        map(repr, values)
    )


def test_a_score_tells_the_share_of_files_opened():
    for start in range(0, 4000, 1000):
        append(start, 1000)
    where = ["score", "lake", "--by", "x,y", "--where", "id < 10", "--json"]
    score = json.loads(run(where).stdout)
    assert (score["filters"][0]["files_opened"], score["queries"]["files_opened"]) == (1, 0.25)
    optimize("--by x,y --rows-per-file 500")
    assert json.loads(run(where).stdout)["filters"][0]["files_opened"] < 0.2
    assert "files opened" in run("score lake").stdout


def test_dates_in_the_legacy_calendar_are_not_shifted():
    write_deltalake("lake", pa.table({"on": [date(1000, 1, 1)]}))
    [add] = actions("lake", "add")
    spark = {"org.apache.spark.version": "2.4.8"}
    pq.write_table(pa.table({"on": [date(1000, 1, 1)]}, metadata=spark), Path("lake", add["path"]))
    assert "legacy calendar" in run("optimize lake --by on", 1).stderr
    assert len(commits("lake")) == 1 and len(os.listdir("lake")) == 2


def test_an_iceberg_folder_is_answered_with_the_python():
    Path("lake/metadata").mkdir(parents=True)
    Path("lake/metadata/v1.metadata.json").touch()
    for job in ["optimize", "score"]:
        assert "curvefold.optimize(table" in run(f"{job} lake --by x", 1).stderr


def test_each_public_table_is_refused_by_name_or_keeps_its_rows():
    if not (public := os.environ.get("CURVEFOLD_PUBLIC_FILES")):
        pytest.skip("CURVEFOLD_PUBLIC_FILES is not set")
    with tarfile.open(Path(public, "delta-tables.tar.gz")) as archive:
        archive.extractall("public", filter="data")
    for folder in sorted(Path("public").iterdir()):
        table = DeltaTable(folder)
        keys, fields = table.metadata().partition_columns, table.schema().fields
        by = next(
            f.name for f in fields if f.name not in keys and isinstance(f.type, PrimitiveType)
        )
        if "liquid" in folder.name:
            assert "liquid clustering" in run(["optimize", folder, "--by", by], 1).stderr
            continue
        before, theirs = delta_rows(folder), read_by_deltalake(folder)
        run(["sort", folder, "-o", "live.parquet", "--by", by, "--force"])
        assert rows(duck("FROM 'live.parquet'")) == before, folder
        run(["optimize", folder, "--by", by])
        assert DeltaTable(folder).version() == table.version() + 1
        assert delta_rows(folder) == before, folder
        assert theirs is None or read_by_deltalake(folder) == theirs, folder


def read_by_deltalake(folder):
    try:
        return rows(pa.table(DeltaTable(folder).scan()))
    except Exception:
        return None


def test_a_partition_value_that_is_no_string_is_refused():
    write_deltalake("lake", points(0, 4, day=[1, 1, 2, 2]), partition_by="day")
    [log] = Path("lake/_delta_log").glob("*.json")
    log.write_text(log.read_text().replace('{"day":"1"}', '{"day":1}'))
    before = contents()
    assert "not the string" in run("optimize lake --by x", 1).stderr
    assert contents() == before
