"""`sort` and `score` on files. The command's own tests cover the sort itself."""

import errno
import inspect
import json
import os
import re
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import curvefold
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

BY = ["x", "y"]


def points(rows):
    random = np.random.default_rng(1)
    return pa.table({"id": np.arange(rows), "x": random.random(rows), "y": random.random(rows)})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pq.write_table(points(5000), "in.parquet", row_group_size=250)
    return tmp_path


def python(code, *arguments):
    """Runs code in a process of its own, and gives its output."""
    command = [sys.executable, "-c", textwrap.dedent(code), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def command(arguments):
    code = "import sys, curvefold._native as n; sys.exit(n.run_command(['', *sys.argv[1:]]))"
    whole = [sys.executable, "-c", code, *arguments.split()]
    return subprocess.run(whole, capture_output=True, text=True, check=True).stdout


def test_sort_writes_what_the_command_writes():
    summary = curvefold.sort(
        Path("in.parquet"),
        Path("ours"),
        by=BY,
        curve="morton",
        scale=["linear", "rank"],
        row_group_size=200,
        rows_per_file=np.int64(2000),
        compression="gzip:2",
        memory="200MB",
        temp_dir=".",
        threads=1,
        plot="ours.svg",
    )
    command(
        "sort in.parquet -o theirs --by x,y --curve morton --scale linear,rank --row-group-size 200"
        " --rows-per-file 2000 --compression gzip:2 --memory 200MB --temp-dir . --threads 1"
        " --plot theirs.svg"
    )
    theirs = sorted(Path("theirs").iterdir())
    assert len(theirs) > 2
    assert Path("ours.svg").read_text() == Path("theirs.svg").read_text()
    assert [file.read_bytes() for file in summary.files] == [file.read_bytes() for file in theirs]
    assert (summary.rows, summary.by, summary.spilled_bytes) == (5000, BY, 0)
    assert summary.row_groups == sum(pq.read_metadata(file).num_row_groups for file in theirs)
    assert summary.read_after < 0.1 < 0.9 < summary.read_before


def test_every_flag_of_sort_is_a_keyword_with_its_default():
    text = command("sort --help")
    flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", text, re.MULTILINE)) - {"help", "json"}
    keywords = inspect.signature(curvefold.sort).parameters
    names = {"table_name" if flag == "table" else flag.replace("-", "_") for flag in flags}
    assert names == set(keywords) - {"inputs", "storage_options"}
    for keyword in ["curve", "scale", "row_group_size"]:
        assert f"[default: {keywords[keyword].default}]" in text


def test_several_inputs_and_one_name_with_a_comma():
    for name, values in [("a.parquet", [3, 1]), ("b.parquet", [2, 0])]:
        pq.write_table(pa.table({"a,b": values}), name)
    summary = curvefold.sort(["a.parquet", Path("b.parquet")], "out.arrow", by="a,b")
    assert pa.ipc.open_file("out.arrow").read_all()["a,b"].to_pylist() == [0, 1, 2, 3]
    assert (summary.read_before, summary.read_after) == (None, None)


def test_csv_keywords():
    Path("in.csv").write_bytes("é|02/01/2020|1,500\nà|01/02/2020|2,500\n".encode("cp1252"))
    keywords = {"delimiter": "|", "decimal": "comma", "encoding": "cp1252", "no_header": True}
    with pytest.raises(ValueError, match=re.escape('with `type={"2": TYPE}`, which')):
        curvefold.sort("in.csv", "out.parquet", by="2", **keywords)
    curvefold.sort("in.csv", "out.parquet", by="2", type={"2": "mdy", "3": "number"}, **keywords)
    table = pq.read_table("out.parquet")
    assert table["1"].to_pylist() == ["à", "é"]
    assert list(map(float, table["3"].to_pylist())) == [2.5, 1.5]


@pytest.mark.parametrize("no_bbox", [False, True])
def test_a_geometry_is_the_default_and_gets_a_covering_unless_refused(no_bbox):
    import geopandas

    geopandas.GeoDataFrame(geometry=geopandas.points_from_xy([1, 2], [3, 4])).to_parquet(
        "g.parquet"
    )
    assert curvefold.sort("g.parquet", "out.parquet", no_bbox=no_bbox).by == ["geometry"]
    assert ("bbox" in pq.read_schema("out.parquet").names) != no_bbox


def test_score_is_the_commands():
    score = curvefold.score(Path("in.parquet"), by=BY, plot="ours.svg")
    report = json.loads(command("score in.parquet --by x,y --json --plot theirs.svg"))
    assert Path("ours.svg").read_text() == Path("theirs.svg").read_text()
    with pytest.raises(FileExistsError, match="force=True"):
        curvefold.score("in.parquet", by=BY, plot="ours.svg")
    assert curvefold.score("in.parquet", by=BY, plot="ours.svg", force=True) == score
    assert str(score) == command("score in.parquet --by x,y")
    assert [vars(box) for box in score.filters] == report.pop("filters")
    assert [vars(column) for column in score.columns] == report.pop("columns")
    assert {name: getattr(score, name) for name in report} == report


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"by": None}, ValueError, "name columns with `by`"),
        ({"by": ["x", "x"]}, ValueError, '`by` names "x" twice'),
        ({"by": ['a" --force']}, ValueError, r'no column is named "a\" --force"'),
        ({"by": {"x", "y"}}, TypeError, "`by` must be a str or a list of them, not set"),
        ({"by": ["x", 1]}, TypeError, "`by[1]` must be a str, not int"),
        ({"curve": "peano"}, ValueError, '`curve` cannot be "peano": give "hilbert" or'),
        ({"scale": "log"}, ValueError, '`scale` cannot be "log"'),
        ({"scale": ["rank"] * 3}, ValueError, "`scale` has 3 values; give one, or one for each"),
        ({"row_group_size": -1}, ValueError, "`row_group_size` must be at least 1"),
        ({"row_group_size": 2**64}, ValueError, "`row_group_size` must be at most"),
        ({"rows_per_file": 1e6}, TypeError, "`rows_per_file` must be an int, not float"),
        ({"threads": True}, TypeError, "`threads` must be an int, not bool"),
        ({"compression": "zstd:99"}, ValueError, '`compression` cannot be "zstd:99": give'),
        ({"memory": 500}, ValueError, "`memory` must be at least 128MB"),
        ({"memory": "much"}, ValueError, '`memory` cannot be "much"'),
        ({"force": "no"}, TypeError, "`force` must be a bool, not str"),
        ({"delimiter": "ab"}, ValueError, '`delimiter` cannot be "ab": give "tab" or one'),
        ({"type": {"x": "int"}}, ValueError, '`type` cannot be "x=int"'),
        ({"type": "x=text"}, TypeError, "`type` must be a dict, not str"),
        (
            {"plot": "a.svg", "output": "a.csv"},
            ValueError,
            "`plot` shows row groups, so `output` must",
        ),
        ({"inputs": []}, ValueError, "there is no input"),
        ({"inputs": [points(1)]}, TypeError, "must be a str or a path, not Table"),
        ({"plot": "s3://bucket/a.svg"}, ValueError, "`plot` must be a local path"),
        ({"inputs": "absent.parquet"}, FileNotFoundError, "absent.parquet"),
        ({"inputs": "-"}, FileNotFoundError, "./-"),
        ({"output": "absent/out.parquet"}, FileNotFoundError, "absent/out.parquet"),
        ({"output": "in.parquet"}, FileExistsError, "in.parquet already exists; pass `force=True`"),
        ({"output": "out.txt"}, ValueError, "the output's extension must name its format"),
    ],
)
def test_refusals_name_keywords_and_leave_nothing(keywords, error, message):
    with pytest.raises(error, match=re.escape(message)):
        curvefold.sort(**{"inputs": "in.parquet", "output": "out.parquet", "by": BY, **keywords})
    assert os.listdir() == ["in.parquet"]


def test_a_suggested_value_is_spelt_as_a_keyword():
    Path("in.csv").write_bytes(b"x,name\n1,caf\xe9\n")
    with pytest.raises(ValueError, match='with `encoding`, as in `encoding="windows-1252"`'):
        curvefold.sort("in.csv", "out.parquet", by="x")


def test_a_folder_is_replaced_only_by_force():
    curvefold.sort("in.parquet", "out/", by=BY)
    with pytest.raises(FileExistsError, match="force=True"):
        curvefold.sort("in.parquet", "out/", by="x")
    assert curvefold.sort("in.parquet", "out/", by="x", force=True).by == ["x"]


def test_refusals_of_score():
    with pytest.raises(ValueError, match="filter on with `by`"):
        curvefold.score("in.parquet")
    with pytest.raises(FileNotFoundError) as caught:
        curvefold.score("absent.parquet", by=BY)
    assert caught.value.errno == errno.ENOENT
    Path("cut.parquet").write_bytes(Path("in.parquet").read_bytes()[:-100])
    with pytest.raises(ValueError, match="cut.parquet"):
        curvefold.score("cut.parquet", by=BY)


def test_other_threads_run_during_a_sort():
    # The sort cannot end until this thread has written its input.
    os.mkfifo("pipe.csv")
    sorter = threading.Thread(target=curvefold.sort, args=("pipe.csv", "out.csv", "x"))
    sorter.start()
    Path("pipe.csv").write_text("x\n2\n1\n")
    sorter.join()
    assert Path("out.csv").read_text() == "x\n1\n2\n"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A folder of 400 MB of rows, which is small on disk."""
    folder = tmp_path_factory.mktemp("large")
    table = points(10_000).append_column("text", pa.repeat("x" * 1000, 10_000))
    for number in range(40):
        pq.write_table(table, folder / f"{number}.parquet")
    return str(folder)


@pytest.mark.parametrize(
    "call", ["sort(sys.argv[1], 'out/', by='text')", "score(sys.argv[1], by='text')"]
)
def test_ctrl_c_ends_the_work_and_leaves_nothing(large, call):
    code = f"""
        import glob, os, signal, sys, threading, time, curvefold
        def interrupt_once_it_runs():
            while len(glob.glob("/proc/self/task/*")) <= threads + 2:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threads = len(glob.glob("/proc/self/task/*"))
        threading.Thread(target=interrupt_once_it_runs).start()
        try:
            curvefold.{call}
        except KeyboardInterrupt:
            print("interrupted, and then", curvefold.score("in.parquet", by="x").rows)
    """
    assert python(code, large) == "interrupted, and then 5000\n"
    assert os.listdir() == ["in.parquet"]


def test_memory_bounds_what_is_added(large):
    code = """
        import re, sys, curvefold
        def kilobytes(name):
            return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
        ballast = bytearray(b"x") * 200_000_000
        before = kilobytes("VmRSS")
        summary = curvefold.sort(sys.argv[1], "out.parquet", by=["x", "y"], memory=150_000_000)
        print(summary.rows, summary.spilled_bytes, (kilobytes("VmHWM") - before) * 1024)
    """
    rows, spilled, added = map(int, python(code, large).split())
    assert rows == 400_000
    assert added < 150_000_000 < spilled


def test_a_failure_to_spill_is_an_os_error(large):
    with pytest.raises(OSError, match="choose another `temp_dir` or raise `memory`"):
        curvefold.sort(large, "out.parquet", by=BY, memory="128MB", temp_dir="absent")


def test_a_forked_child_can_do_what_its_parent_did():
    code = """
        import os, signal, warnings, pyarrow as pa, curvefold
        warnings.simplefilter("ignore", DeprecationWarning)
        table = pa.table({"x": range(100_000)})
        def work():
            curvefold.sort("in.parquet", "out.parquet", by=["x", "y"], force=True)
            return curvefold.score("out.parquet", by="x"), curvefold.argsort(table, by="x").tolist()
        first = work()
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(work() != first)
        print(os.wait()[1])
    """
    assert python(code) == "0\n"
