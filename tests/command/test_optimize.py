"""Which files `optimize` rewrites, and in what order."""

import json
import os
from datetime import datetime
from pathlib import Path

import geopandas
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import LIMIT, command, contents, faults, linux_only, peak_memory, run, sql, write_rows
from lakes import all_ids, append, counts, files, optimize, points, recorded

WHERE = ["--where", "x BETWEEN 0.1 AND 0.11", "--where", "x > 0.7 AND y < 0.02"]
SMALL_GROUPS = ["--row-group-size", "500"]


def share_read(table):
    return json.loads(run(f"score {table} --by x,y --json").stdout)["filters"][0]["read"]


def reasons(report):
    return sorted(report["reasons"].values())


def test_it_orders_another_writers_files_and_then_has_nothing_to_do():
    append("lake", 0, 10_000)
    pl.from_arrow(points(10_000, 10_000)).write_parquet("lake/000000_0")
    Path("lake/_SUCCESS").touch()
    Path("lake/notes.txt").write_text("kept")
    assert counts(optimize("--by x,y --row-group-size 500")) == (20_000, 2, 1)
    assert all_ids() == list(range(20_000))
    assert share_read("lake") < 0.05
    assert Path("lake/notes.txt").read_text() == "kept" and Path("lake/_SUCCESS").exists()

    before = contents(), os.stat("lake").st_ino, os.stat(".").st_mtime_ns
    for same in ["", "--by X,Y", "--by x,y --curve hilbert --scale rank,rank", "--scale rank"]:
        assert counts(optimize(same)) == (0, 0, 0)
    assert (contents(), os.stat("lake").st_ino, os.stat(".").st_mtime_ns) == before


def test_a_run_is_merged_while_it_is_at_most_twice_what_is_taken():
    append("lake", 0, 40_000)
    optimize("--by x,y")
    written, start = [], 40_000
    for rows in [5000, 1000, 3000, 15_000]:
        append("lake", start, rows, use_dictionary=False)
        written.append(optimize()["rows_rewritten"])
        start += rows
    assert written == [5000, 1000, 9000, 64_000]
    assert all_ids() == list(range(start))


def test_runs_that_lie_apart_in_time_are_not_merged():
    for day in range(4):
        append("lake", 1000 * day, 1000)
        assert counts(optimize("--by id,x")) == (1000, 1, 1)
    pq.write_table(points(2500, 1000), "lake/late.parquet")
    assert counts(optimize()) == (3000, 3, 1)


@pytest.mark.parametrize("other", ["--by y,x", "--by x,y --scale linear", "--curve morton"])
def test_another_order_makes_the_earlier_files_new_and_is_then_continued(other):
    append("lake", 0, 20_000)
    optimize("--by x,y")
    first = recorded(files()[0])
    assert reasons(optimize(other)) == ["other_order"]
    second = recorded(files()[0])
    append("lake", 20_000, 100)
    assert counts(optimize()) == (100, 1, 1)
    assert [recorded(file) for file in files()] == [second] * 2 != [first] * 2
    assert counts(optimize(other)) == (0, 0, 0)


def test_the_files_of_a_sort_are_new_and_give_the_order():
    append("raw", 0, 1000)
    run("sort raw -o lake/ --by y,x --curve morton")
    assert reasons(optimize()) == ["new"]
    assert [recorded(files()[0])[key] for key in ["curve", "columns"]] == ["morton", ["y", "x"]]
    assert counts(optimize("--by y,x --curve morton")) == (0, 0, 0)
    run("sort lake -o lake --by x --force")
    assert all_ids() == list(range(1000))


def test_a_tree_is_reused_until_it_is_fitted_anew():
    append("lake/day=1", 0, 20_000)
    optimize(WHERE + SMALL_GROUPS)
    tree = recorded(files()[0])
    assert tree["curve"] == "tree"
    respelt = ["--where", "X > 0.7  and y < 0.02", *WHERE[:2], *WHERE[:2]]
    assert counts(optimize(respelt)) == (0, 0, 0)
    for start, day, flags in [(20_000, 1, WHERE), (20_400, 2, []), (20_800, 1, ["--full"])]:
        append(f"lake/day={day}", start, 400)
        optimize(flags + SMALL_GROUPS)
        assert all(recorded(file) == tree for file in files())
    assert pq.read_metadata(files("lake/day=2")[0]).num_row_groups == 1
    assert reasons(optimize([*WHERE, *SMALL_GROUPS, "--full"])) == ["full"] * 2
    assert all(recorded(file)["order"] != tree["order"] for file in files())
    assert reasons(optimize(WHERE[:2])) == ["other_order"] * 2


def test_untouched_partitions_are_not_read():
    for day in range(3):
        append(f"lake/day={day}", 1000 * day, 1000)
    optimize("--by x,y")
    for file in files("lake/day=0") + files("lake/day=2"):
        file.write_text("unreadable")
    append("lake/day=1", 3000, 10)
    assert counts(optimize()) == (10, 1, 1)
    append("lake/day=3", 3010, 10)
    assert counts(optimize("--by x,y")) == (10, 1, 1)


def test_partitions_are_chosen_by_any_value_of_each_name():
    cities = ["Oslo", "New%20York", "Rome"]
    for number, (city, day) in enumerate((city, day) for city in cities for day in [1, 2]):
        append(f"lake/city={city}/day={day}", 10 * number, 10)

    def chosen(*filters):
        flags = [word for one in filters for word in ["--partition", one]]
        paths = optimize(["--by", "x", "--dry-run", *flags])["reasons"]
        return sorted(int(Path(path).stem[5:]) // 10 for path in paths)

    assert chosen("city=New York", "CITY=Oslo", "day=2") == [1, 3]
    assert chosen("city=New%20York/day=1/") == [2]
    assert "no partition has day=3" in run("optimize lake --partition day=3", 1).stderr
    assert "NAME=VALUE" in run("optimize lake --partition Oslo", 2).stderr


def test_a_partition_keeps_its_own_order():
    for day in range(2):
        append(f"lake/day={day}", 1000 * day, 1000)
    optimize("--by x,y")
    optimize("--by y --partition day=1")
    append("lake/day=0", 2000, 10)
    assert counts(optimize()) == (10, 1, 1)
    assert [recorded(file)["columns"] for file in files()] == [["x", "y"], ["x", "y"], ["y"]]


def test_a_dry_run_lists_the_files_and_why():
    append("lake", 0, 1000)
    optimize("--by x,y")
    [earlier], new = files(), append("lake", 1000, 1000)
    before = contents()
    lines = run("optimize lake --dry-run").stdout.splitlines()
    assert lines[:2] == [f"{earlier}: small enough to merge", f"{new}: new"]
    predicted = optimize("--dry-run")
    assert contents() == before
    assert counts(predicted) == counts(optimize()) == (2000, 2, 1)


@pytest.mark.parametrize("size", [200_000, 3_000_000])
@pytest.mark.parametrize("job", ["optimize lake", "sort lake -o out", "sort lake -o out.csv"])
def test_files_are_about_the_size_asked_for(job, size):
    Path("lake").mkdir()
    write_rows("lake/a.parquet", 800_000, width=40)
    run(f"{job} --by x,y --file-size {size}")
    sizes = [file.stat().st_size / size for file in sorted(Path(job.split()[-1]).iterdir())]
    assert len(sizes) > 3 and min(sizes[:-1]) > 0.5 and max(sizes) < 1.25


def test_all_that_is_rewritten_gets_one_schema_unless_types_clash():
    for day in range(3):
        append(f"lake/day={day}", 10 * day, 10)
    pq.write_table(points(30, 10, z=np.ones(10)), "lake/day=0/later.parquet")
    optimize("--by x,y")
    assert sql("SELECT count(*), count(z) FROM 'lake/*/*.parquet'") == [(40, 10)]

    for day, values in [(3, ["a"] * 10), (4, range(10))]:
        Path(f"lake/day={day}").mkdir()
        pq.write_table(points(10 * day + 10, 10, w=values), f"lake/day={day}/a.parquet")
    assert counts(optimize()) == (20, 2, 2)


def test_folders_that_are_no_partitions_keep_their_own_columns():
    for name in ["orders", "users"]:
        Path("lake", name).mkdir(parents=True)
        pq.write_table(pa.table({"id": [1], name: [2]}), f"lake/{name}/a.parquet")
    optimize("--by id")
    assert [pq.read_schema(file).names for file in files()] == [["id", "orders"], ["id", "users"]]


def test_int96_stays_as_its_writer_will_add_more():
    def write(name, start):
        table = points(start, 1000, at=pa.array([datetime(2026, 1, 1)] * 1000))
        pq.write_table(table, name, use_deprecated_int96_timestamps=True, store_schema=False)

    Path("lake").mkdir()
    write("lake/a.parquet", 0)
    assert "stays INT96" in optimize("--by at,x")["notes"][0]
    write("lake/b.parquet", 1000)
    assert pl.read_parquet("lake/*.parquet")["at"].unique().to_list() == [datetime(2026, 1, 1)]


def write_shapes(name, start, rows, **options):
    table = points(start, rows).to_pandas()
    shapes = geopandas.points_from_xy(table.x, table.y)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    geopandas.GeoDataFrame(table, geometry=shapes, crs=4326).to_parquet(name, **options)


def coverings():
    return ["bbox" in pq.read_schema(file).names for file in files()]


@pytest.mark.parametrize("flags", ["", "--no-bbox"])
def test_a_covering_is_added_to_all_the_files_or_to_none(flags):
    write_shapes("lake/day=0/a.parquet", 0, 5000)
    write_shapes("lake/day=1/a.parquet", 5000, 5000)
    assert "--full" in optimize("--partition day=0")["notes"][0]
    write_shapes("lake/day=0/b.parquet", 20_000, 5000)
    assert counts(optimize()) == (15_000, 3, 2)
    assert coverings() == [False] * 2
    assert "--no-bbox" in optimize("--full")["notes"][0]
    write_shapes("lake/day=1/b.parquet", 10_000, 10)
    assert counts(optimize(flags)) == (10, 1, 1)
    assert coverings() == [True] * 3
    assert not any(faults(file) for file in files())
    write_shapes("lake/day=1/c.parquet", 30_000, 10, write_covering_bbox=True)
    assert len(pl.read_parquet("lake/*/*.parquet")) == 15_020


def test_no_partition_gets_a_covering_while_another_fails():
    write_shapes("lake/day=0/a.parquet", 0, 100)
    write_shapes("lake/day=1/a.parquet", 100, 100)
    Path("lake/day=1/b.parquet").write_bytes(b"PAR1 damaged PAR1")
    run("optimize lake --by geometry", 1)
    Path("lake/day=1/b.parquet").unlink()
    assert "curvefold-" in str(files()[0]) and coverings() == [False] * 2
    optimize("--full")
    assert coverings() == [True] * 2


def test_another_table_is_not_merged_for_sharing_a_column():
    append("lake", 0, 100)
    pq.write_table(pa.table({"id": [100], "name": ["a"]}), "lake/users.parquet")
    before = contents()
    message = run("optimize lake --by x,y", 1).stderr
    assert "users.parquet" in message and "different tables" in message and contents() == before
    # This is the same table, before it had its sort columns.
    pq.write_table(pa.table({"id": [100]}), "lake/users.parquet")
    assert counts(optimize("--by x,y")) == (101, 2, 1)


def test_a_table_of_one_row_group_is_pointed_out():
    append("lake", 0, 1000)
    assert "nothing to skip" in run("optimize lake --by x,y").stderr
    assert "nothing to skip" not in run("optimize lake --full --row-group-size 500").stderr
    append("lake", 1000, 10)
    assert "nothing to skip" not in run("optimize lake").stderr


@linux_only
def test_many_partitions_stay_within_the_memory():
    for day in range(40):
        Path(f"lake/day={day}").mkdir(parents=True)
        write_rows(f"lake/day={day}/a.parquet", 1_500_000 if day == 7 else 50_000, width=30)
    assert peak_memory(command("optimize lake --by x,y --memory 128MB --threads 2")) < LIMIT
    assert sql("SELECT count(*) FROM 'lake/*/curvefold-*.parquet'") == [(39 * 50_000 + 1_500_000,)]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("lake", 2, "record no order"),
        ("lake --by z", 1, 'no column is named "z"'),
        ("lake --by day", 1, "a folder's name"),
        ("lake --by x --file-size 256", 2, "give a unit"),
        ("lake/day=1/from-0.parquet --by x", 1, "no folder"),
    ],
)
def test_mistakes_are_explained_once(arguments, code, cause):
    append("lake/day=1", 0, 10)
    append("lake/day=2", 10, 10)
    before = contents()
    assert run(f"optimize {arguments}", code).stderr.count(cause) == 1
    assert contents() == before and os.listdir() == ["lake"]
