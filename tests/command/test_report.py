"""What `sort` says of its work is true, for people and for programs."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import run

FLAGS = "--by x,y --row-group-size 500"


@pytest.fixture(autouse=True)
def table_in_the_order_of_x(fresh_folder):
    y = np.random.default_rng(0).random(50_000)
    table = pa.table({"x": range(len(y)), "y": pa.array(y, mask=np.arange(len(y)) < 3)})
    pq.write_table(table, "in.parquet", row_group_size=500)


def test_the_report_and_its_json_say_the_same_true_things():
    done = run(f"sort in.parquet -o out.parquet {FLAGS} --json")
    report = json.loads(done.stdout)
    sizes = [Path(name).stat().st_size for name in ["in.parquet", "out.parquet"]]
    assert [report["bytes_before"], report["bytes_after"]] == sizes
    assert (report["rows"], report["rows_without_value"], report["files"]) == (
        50_000,
        3,
        ["out.parquet"],
    )
    assert [report["verdict"], *(column["verdict"] for column in report["columns"])] == [
        "better",
        "worse",
        "better",
    ]
    before = json.loads(run("score in.parquet --by x,y --json").stdout)["filters"]
    assert [report["read_before"], report["columns"][0]["read_before"]] == [
        before[0]["read"],
        before[3]["read"],
    ]
    for words in [
        "It took",
        f"from {sizes[0] / 1000:.1f} kB to",
        "3 rows have no value",
        "on x and y matches",
        "on x alone got worse",
    ]:
        assert words in done.stderr
    assert "y alone" not in done.stderr


def test_a_difference_within_noise_gets_no_verdict(sort):
    sort(f"in.parquet -o once.parquet {FLAGS}")
    done = run(
        "sort once.parquet -o twice.parquet --by x,y --row-group-size 500 --curve morton --json"
    )
    report = json.loads(done.stdout)
    assert report["read_before"] != report["read_after"] and report["verdict"] is None
    assert "down from" not in done.stderr and "input was better" not in done.stderr


def test_an_input_that_is_gone_is_not_recommended(sort):
    assert "keep it" in sort("in.parquet -o out.parquet --by x")
    message = sort("in.parquet -o in.parquet --by x --force")
    assert "input was better" in message and "keep" not in message


def test_json_and_rows_cannot_share_standard_output(sort):
    assert "--json" in sort("in.parquet -o - --by x --json", code=2)


def test_score_defaults_to_the_columns_that_the_table_was_sorted_by(sort):
    assert "--by" in run("score in.parquet", code=2).stderr
    sort(f"in.parquet -o out.parquet {FLAGS}")
    assert run("score out.parquet").stdout == run("score out.parquet --by x,y").stdout
