"""`sort --queries` fits a layout, and `--dry-run` predicts it."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import LIMIT, command, contents, linux_only, peak_memory, run
from queries import dashboard, events, report, run_with, write_log

CAP = 4000
SORT = f"sort in.parquet --queries fit.sql --row-group-size {CAP}"


@pytest.fixture
def table(fresh_folder):
    table = events(400_000)
    pq.write_table(table, "in.parquet", row_group_size=CAP)
    write_log("fit.sql", dashboard(table, 1))
    write_log("test.sql", dashboard(table, 2, 600))
    return table


def read(path, log="test.sql"):
    return report(f"score {path} --queries {log}")["queries"]["read"]


def footer(path):
    return json.loads(pq.read_metadata(path).metadata[b"curvefold"])


def group_rows(path):
    metadata = pq.read_metadata(path)
    return np.array([metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)])


def test_a_tree_beats_the_best_curve_on_queries_that_it_has_not_seen(table):
    before = contents()
    predicted = report(f"{SORT} --dry-run -o ignored.parquet")
    assert contents() == before
    layouts = {one["layout"]: one for one in predicted["predictions"]}
    assert list(layouts) == ["input", "lexical", "hilbert", "tree"]

    done = report(f"{SORT} -o tree.parquet")
    assert done["layout"] == predicted["layout"] == "tree"
    assert pq.read_table("tree.parquet").sort_by("id") == table
    assert done["read_before"] == read("in.parquet", "fit.sql") == layouts["input"]["read"]
    assert done["read_after"] == read("tree.parquet", "fit.sql")
    assert predicted["read_after"] == pytest.approx(done["read_after"], rel=0.2)
    sizes = group_rows("tree.parquet")
    assert sizes.max() <= CAP
    assert sizes.mean() >= 0.6 * CAP

    by = ",".join(layouts["hilbert"]["by"])
    run_with(f"sort in.parquet -o curve.parquet --row-group-size {CAP} --by {by}")
    assert layouts["hilbert"]["read"] == pytest.approx(read("curve.parquet", "fit.sql"), rel=0.2)
    assert read("tree.parquet") < 0.5 * read("curve.parquet")
    keys = [(name, "ascending") for name in layouts["lexical"]["by"]]
    pq.write_table(table.sort_by(keys), "plain.parquet", row_group_size=CAP)
    assert layouts["lexical"]["read"] == pytest.approx(read("plain.parquet", "fit.sql"), rel=0.2)


@pytest.mark.parametrize("cap", [150, 400, 1000, 30_000])
def test_groups_stay_full_at_any_cap(table, cap):
    run_with(f"sort in.parquet -o out.parquet --queries fit.sql --row-group-size {cap}")
    sizes = group_rows("out.parquet")
    assert sizes.max() <= cap
    assert sizes.mean() >= 0.6 * cap


@linux_only
def test_the_order_depends_on_neither_threads_nor_memory_nor_files(table):
    run_with(f"{SORT} -o one.parquet --threads 1")
    assert peak_memory(command(f"{SORT} -o small.parquet --memory {LIMIT}")) < LIMIT
    run_with(f"{SORT} -o files --rows-per-file 100000")
    assert pq.read_table("one.parquet") == pq.read_table("small.parquet") == pq.read_table("files")
    assert all(group_rows(file).sum() <= 100_000 for file in Path("files").iterdir())
    assert read("files") < 1.1 * read("one.parquet")


def test_by_limits_the_columns_and_the_footer_has_the_order_but_no_query(table):
    with open("fit.sql", "a") as log:
        log.write(
            "SELECT confidential FROM (SELECT id AS confidential FROM t WHERE kind = 'secret') s;\n"
            * 50
        )
    run_with(f"{SORT} -o out.parquet --by kind,x,y")
    members = footer("out.parquet")
    order = json.loads(members["order"])
    assert (members["version"], members["curve"], order["version"]) == (1, "tree", 2)
    assert sorted(members["columns"]) == ["kind", "x", "y"]
    strings = {bytes(cut["at"]["bytes"]) for cut in order["tree"] if cut and "bytes" in cut["at"]}
    assert strings
    assert strings <= {b"bus", b"car", b"tram", b"van"}
    assert b"confidential" not in Path("out.parquet").read_bytes()

    run_with("sort out.parquet -o again.parquet --by x,y")
    assert footer("again.parquet").keys() == {"version", "curve", "columns", "scales"}


@pytest.mark.parametrize("seed", range(12))
def test_the_choice_is_never_predicted_to_be_worse_than_another(seed):
    random = np.random.default_rng(seed)
    columns = {
        name: random.integers(0, top, 3000) for name, top in zip("abc", [3, 20, 3000], strict=True)
    }
    pq.write_table(pa.table(columns), "in.parquet")
    tested = random.choice(list("abc"), random.integers(1, 4), replace=False)
    write_log(
        "fit.sql",
        [" AND ".join(f"{name} = {columns[name][row]}" for name in tested) for row in range(40)],
    )
    flags = f"sort in.parquet --queries fit.sql --row-group-size {random.choice([10, 60, 300])}"
    predicted, done = report(f"{flags} --dry-run"), report(f"{flags} -o out.parquet")
    assert predicted["read_after"] == pytest.approx(
        min(one["read"] for one in predicted["predictions"][1:])
    )
    assert done["read_after"] <= 1.1 * predicted["read_after"]
    assert (done["layout"], done["by"]) == (predicted["layout"], predicted["by"])


def test_each_partition_is_fitted_to_the_queries_that_reach_it(table):
    for region, part in zip(["east", "west"], [table[:200_000], table[200_000:]], strict=True):
        Path(f"lake/region={region}").mkdir(parents=True)
        pq.write_table(part, f"lake/region={region}/0.parquet")
    log = [f"region = 'east' AND x BETWEEN {n} AND {n + 1}" for n in range(100)]
    write_log("fit.sql", log + [one.replace("east", "west").replace("x", "y") for one in log])
    flags = f"sort lake --queries fit.sql --row-group-size {CAP}"
    done = report(f"{flags} -o out")
    assert [footer(file)["columns"][0] for file in sorted(Path("out").rglob("*.parquet"))] == [
        "x",
        "y",
    ]
    assert done["read_after"] == read("out", "fit.sql") < 0.03
    assert report(f"{flags} --dry-run")["read_after"] == pytest.approx(done["read_after"], rel=0.2)
    assert "--by" in run_with("sort lake -o other --where", "region = 'east'", code=2).stderr


@pytest.mark.parametrize("rows", [0, 1, 5000])
def test_nulls_nans_and_infinities_come_through(rows):
    values = np.resize([np.nan, np.inf, -np.inf, 0.0, -0.0, 1.5, 7.0], rows)
    x = pa.array(values, pa.float64(), mask=np.arange(rows) % 11 == 0)
    pq.write_table(
        pa.table({"id": np.arange(rows), "x": x, "none": pa.nulls(rows, pa.string())}), "in.parquet"
    )
    write_log("fit.sql", ["x > 7", "x IS NULL", "x <= 0 OR none = 'a'", "x > 1e400"])
    run_with("sort in.parquet -o out.parquet --queries fit.sql --row-group-size 200 --plot out.png")
    after = pq.read_table("out.parquet").sort_by("id")
    assert after["x"].to_numpy().tobytes() == x.to_numpy(zero_copy_only=False).tobytes()
    if rows > 1:
        assert report("score out.parquet", "--where", "x IS NULL")["queries"]["read"] < 0.3


def test_a_dry_run_without_queries_predicts_for_the_columns(table):
    flags = f"sort in.parquet --by x,y --row-group-size {CAP}"
    predicted, done = report(f"{flags} --dry-run"), report(f"{flags} -o out.parquet")
    assert predicted["read_before"] == done["read_before"]
    assert predicted["read_after"] == pytest.approx(done["read_after"], rel=0.2)
    assert predicted["row_groups"] == pytest.approx(done["row_groups"], rel=0.1)
    assert "would read" in run_with(f"{flags} --dry-run").stdout


def test_the_report_names_a_kind_that_got_worse(table):
    write_log("fit.sql", ["id < 1000", *(f"x BETWEEN {n} AND {n + 0.1}" for n in range(100))])
    assert "id < (worse)" in run_with(f"{SORT} -o out.parquet --by x").stderr


def test_lookups_are_predicted_whether_or_not_they_find_a_row(table):
    ids = [*range(7, 400_000, 8009), *range(500_000, 500_050)]
    write_log("fit.sql", [f"id = {one}" for one in ids] + [f"x > {n}" for n in [98, 99]])
    predicted, done = report(f"{SORT} --dry-run"), report(f"{SORT} -o out.parquet")
    assert predicted["read_after"] == min(one["read"] for one in predicted["predictions"][1:])
    assert predicted["read_after"] == pytest.approx(done["read_after"], rel=0.2)


def test_the_advice_for_order_by_does_not_rest_on_the_order_of_the_input(table):
    starts = range(0, 380_000, 9000)
    write_log("fit.sql", [f"kind = 'bus' AND id BETWEEN {n} AND {n + 60_000}" for n in starts])
    assert report(f"{SORT} --dry-run")["predictions"][1]["by"] == ["kind", "id"]


@pytest.mark.parametrize("flags", ["--dry-run", "-o one.parquet"])
def test_a_single_row_group_is_pointed_out(flags):
    pq.write_table(pa.table({"x": range(100)}), "small.parquet")
    done = run(f"sort small.parquet --where x>90 {flags}")
    assert "One row group leaves nothing to skip" in done.stdout + done.stderr
