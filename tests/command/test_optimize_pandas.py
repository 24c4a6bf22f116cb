"""What `optimize` makes of pandas' index, and of the tables that pandas adds to."""

from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import contents, run
from lakes import append, files, optimize, points

ENGINES = ["pyarrow", "fastparquet"]


def write_frame(start, rows, name=None):
    Path("lake").mkdir(exist_ok=True)
    index = pd.RangeIndex(start, start + rows, name=name)
    points(start, rows).to_pandas().set_axis(index).to_parquet(f"lake/from-{start}.parquet")


def test_the_row_numbers_of_chunks_do_not_become_a_column_of_some_files():
    write_frame(0, 5000)
    optimize("--by x,y")
    write_frame(5000, 10)
    assert "row numbers are dropped" in optimize()["notes"][0]
    assert pl.read_parquet("lake").shape == (5010, 3)


@pytest.mark.parametrize(("name", "second"), [(None, 0), ("label", 6000)])
def test_an_index_that_became_a_column_is_one_in_later_files(name, second):
    write_frame(100, 5000, name)
    assert "index=True" in optimize("--by x,y")["notes"][0]
    write_frame(second, 10, name)
    assert optimize()["notes"] == []
    assert pl.read_parquet("lake").shape == (5010, 4)
    after = pd.read_parquet("lake")
    assert list(after.index) == list(after["id"])


def test_a_named_index_is_added_to_all_the_files_or_to_none():
    write_frame(0, 5000)
    optimize("--by x,y")
    write_frame(5000, 10, "label")
    before = contents()
    assert "--full" in run("optimize lake", 1).stderr and contents() == before
    optimize("--full")
    assert pl.read_parquet("lake")["label"].drop_nulls().sort().to_list() == [*range(5000, 5010)]


def write_days(start, name, days=(0,) * 10 + (1,) * 10):
    """One frame, as a file in each of two partitions."""
    frame = points(start, 20, day=list(days)).to_pandas()
    frame.index = pd.RangeIndex(start, start + 20, name=name)
    frame.to_parquet("lake", partition_cols=["day"])


def labels():
    """By the rows' ids."""
    return dict(pl.read_parquet("lake/*/*.parquet").select("id", "label").rows())


@pytest.mark.parametrize(("copies", "flags"), [(1, ""), (2, ""), (2, "--partition day=0")])
def test_the_labels_of_an_append_to_several_partitions_are_never_guessed(copies, flags):
    write_days(100, "label")
    optimize("--by x,y")
    for _ in range(copies):
        write_days(200, "label", (0, 1) * 10)
    assert '"label" are dropped' in optimize(flags)["notes"][0]
    optimize()
    assert labels() == {n: n for n in range(100, 120)} | dict.fromkeys(range(200, 220))


@pytest.mark.parametrize("damaged", [0, 1])
def test_a_run_that_was_cut_short_is_finished_with_its_labels(damaged):
    write_days(100, "label")
    file = files()[damaged]
    sound = file.read_bytes()
    file.write_bytes(sound[:4] + b"\xff" * 20 + sound[24:])
    run("optimize lake --by x,y", 1)
    file.write_bytes(sound)
    assert "curvefold-" in str(files()[1 - damaged])
    assert "pass --full" in run("optimize lake", 1).stderr
    optimize("--full")
    assert labels() == {n: n for n in range(100, 120)}


def test_a_partition_that_fails_does_not_cost_the_others_their_index():
    write_days(100, "label")
    Path("lake/day=2").mkdir()
    Path("lake/day=2/a.parquet").write_bytes(b"PAR1 damaged PAR1")
    before = contents()
    run("optimize lake --by x,y", 1)
    assert contents() == before


def test_a_frame_that_is_half_written_keeps_its_index():
    write_days(100, "label")
    Path("lake/day=1").rename("late")
    before = contents()
    assert "in other files" in run("optimize lake --by x,y", 1).stderr and contents() == before
    Path("late").rename("lake/day=1")
    optimize("--by x,y")
    after = pd.read_parquet("lake")
    assert list(after.index) == list(after["id"])


def test_the_index_of_a_frame_that_is_partly_gone_is_dropped_on_request():
    write_days(100, "label")
    files()[0].unlink()
    assert '"label" are dropped' in run("sort lake -o copy/ --by x,y").stderr
    assert "pass --full" in run("optimize lake --by x,y", 1).stderr
    assert '"label" are dropped' in optimize("--by x,y --full")["notes"][0]
    assert pl.read_parquet("lake/*/*.parquet").shape == (10, 3)


def test_an_index_that_spans_numbered_files_is_kept_in_a_later_run():
    write_days(100, "label")
    optimize("--by x,y")
    frame = points(200, 24).to_pandas().set_axis(pd.RangeIndex(200, 224, name="label"))
    whole = pa.Table.from_pandas(frame)
    for number in range(12):
        pq.write_table(whole.slice(2 * number, 2), f"lake/day=1/part-{number}.parquet")
    assert optimize()["notes"] == []
    assert labels() == {n: n for n in [*range(100, 120), *range(200, 224)]}


@pytest.mark.parametrize("name", ["label", None])
def test_an_index_that_spans_plain_folders_is_left_to_sort(name):
    write_days(100, name)
    for day in range(2):
        Path(f"lake/day={day}").rename(f"lake/{day}")
    assert "`sort` into another folder" in run("optimize lake --by x,y", 1).stderr
    run("sort lake -o copy/ --by x,y")
    after = pd.read_parquet("copy")
    assert list(after.index) == list(after["id"])


def test_an_index_that_spans_a_folder_among_others_is_kept():
    write_days(100, "label")
    Path("lake").rename("sales")
    append("lake/other", 0, 10)
    Path("sales").rename("lake/sales")
    optimize("--by x,y")
    after = pd.read_parquet("lake/sales")
    assert list(after.index) == list(after["id"])


def test_unnamed_row_numbers_that_span_partitions_never_hold_up_a_later_run():
    write_days(0, None)
    optimize("--by x,y")
    write_days(100, None)
    assert "row numbers are dropped" in optimize()["notes"][0]
    assert pl.read_parquet("lake/*/*.parquet").shape == (40, 3)


def test_an_index_that_runs_through_the_table_is_not_lost_to_a_partial_run():
    frame = points(0, 20).to_pandas().set_axis(pd.RangeIndex(100, 120, name="label"))
    whole = pa.Table.from_pandas(frame)
    for day in range(2):
        Path(f"lake/day={day}").mkdir(parents=True)
        pq.write_table(whole.slice(10 * day, 10), f"lake/day={day}/a.parquet")
    assert "pandas index" in run("optimize lake --by x --partition day=0", 1).stderr
    optimize("--by x")
    after = pd.read_parquet("lake")
    assert list(after.index - after["id"]) == [100] * 20


@pytest.mark.parametrize("job", ["optimize lake", "sort lake -o copy/"])
@pytest.mark.parametrize("key", ["day", "Day"])
def test_an_index_may_have_the_name_of_a_partition_key(job, key):
    frame = points(0, 4, **{key: [7, 7, 8, 8]}).to_pandas()
    frame.set_axis(pd.RangeIndex(4, name="day")).to_parquet("lake", partition_cols=[key])
    run(f"{job} --by x,y")
    table = job.split()[-1]
    after = pd.read_parquet(table).sort_values("id")
    assert (after.index.name, list(after.index)) == ("day", [0, 1, 2, 3])
    assert list(after[key]) == pl.read_parquet(table).sort("id")[key].to_list() == [7, 7, 8, 8]


@pytest.mark.parametrize("job", ["optimize lake", "sort lake -o copy/"])
@pytest.mark.parametrize("group_rows", [4, 12])
def test_the_partitions_of_fastparquet_are_labelled_in_its_own_order(job, group_rows):
    frame = points(0, 12, month=range(1, 13)).to_pandas().rename_axis("label")
    frame.to_parquet(
        "lake", engine="fastparquet", partition_cols=["month"], row_group_offsets=group_rows
    )
    run(f"{job} --by x,y")
    for engine in ENGINES:
        after = pd.read_parquet(job.split()[-1], engine=engine)
        assert after["id"].to_dict() == frame["id"].to_dict()


def test_fastparquet_can_go_on_appending():
    for start in range(0, 60, 20):
        frame = points(start, 20, day=[0, 1] * 10, text=["same"] * 20).to_pandas()
        frame.to_parquet("lake", engine="fastparquet", partition_cols=["day"], append=start > 0)
        assert set(pd.read_parquet("lake", engine="fastparquet")["text"]) == {"same"}
        optimize("--by x,y")
    for engine in ENGINES:
        assert sorted(pd.read_parquet("lake", engine=engine)["id"]) == list(range(60))


@pytest.mark.parametrize("engine", ENGINES)
def test_an_index_that_some_rows_lack_is_read_by_both_engines(engine):
    write_frame(0, 2)
    write_frame(2, 2, "label")
    for flags in ["--by x,y", "--full"]:
        optimize(flags)
        after = pd.read_parquet("lake", engine=engine).sort_values("id")
        assert list(after.index.fillna(-1)) == [-1, -1, 2, 3]


@pytest.mark.parametrize("name", ["label", None])
def test_the_first_rows_without_labels_point_to_a_full_run(name):
    frame = points(0, 10_000, day=[0, 1] * 5000).to_pandas().sort_values("day", ignore_index=True)
    frame.rename_axis("label").to_parquet("lake", partition_cols=["day"])
    optimize("--by x,y")
    write_days(0, name)
    assert "fastparquet may refuse" in optimize()["notes"][-1]
    assert optimize("--full")["notes"] == []
    for engine in ENGINES:
        assert pd.read_parquet("lake", engine=engine).index.isna().sum() == 20


@pytest.mark.parametrize("job", ["optimize lake", "sort lake -o copy/"])
@pytest.mark.parametrize("name", ["row", None])
def test_indexes_that_differ_become_plain_columns(job, name):
    write_frame(0, 2, "label")
    index = pd.RangeIndex(5, 7, name=name)
    points(2, 2).to_pandas().set_axis(index).to_parquet("lake/z.parquet", index=not name or None)
    assert "indexes differ" in run(f"{job} --by x,y").stderr
    for engine in ENGINES:
        after = pd.read_parquet(job.split()[-1], engine=engine).sort_values("id")
        assert list(after["label"].fillna(-1)) == [0, 1, -1, -1]
        assert list(after[name or "__index_level_0__"].fillna(-1)) == [-1, -1, 5, 6]


def test_a_column_that_only_earlier_files_have_is_pointed_out():
    append("lake", 0, 5000)
    pq.write_table(points(5000, 1, note=["a"]), "lake/noted.parquet")
    optimize("--by x,y")
    write_frame(0, 2)
    assert 'lack the column "note"' in optimize()["notes"][0]
    optimize("--full")
    assert pl.read_parquet("lake").shape == (5003, 4)


def test_labels_are_not_lost_to_a_column_of_the_same_name():
    write_frame(0, 2, "label")
    pq.write_table(points(2, 1, label=["a"]), "lake/text.parquet")
    before = contents()
    message = run("optimize lake --by x,y", 1).stderr
    assert "text.parquet" in message and "pandas' index" in message and contents() == before


def test_a_partition_named_by_its_path_does_not_get_a_column_alone():
    for day in range(2):
        Path(f"lake/day={day}").mkdir(parents=True)
        points(0, 2).to_pandas().rename_axis("label").to_parquet(f"lake/day={day}/a.parquet")
    before = contents()
    assert "top folder" in run("optimize lake/day=0 --by x,y", 1).stderr and contents() == before
