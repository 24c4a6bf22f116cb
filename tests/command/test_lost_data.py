"""No row is lost without a word, and exit code 0 means that the output exists."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import command, contents, ids, linux_only, run, write_rows
from pyarrow import csv

# These keep a sort writing for long after its first bytes.
SLOWLY = "--by x,y --compression zstd:19 --row-group-size 5000 --threads 1"
SLOW_ROWS = 200_000
HIDDEN = Path(".out.curvefold-unfinished")


def is_writing(counts):
    return counts["wchar"] > 10_000


def is_reading(counts):
    return counts["rchar"] > 1_000_000 or is_writing(counts)


def run_with_a_pause(arguments, change, moment=is_writing):
    """Makes a change while the command is stopped. Gives its exit code and standard error."""
    with subprocess.Popen(command(arguments), stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None:
                lines = Path(f"/proc/{process.pid}/io").read_text().splitlines()
                if moment({name: int(count) for name, count in (x.split(":") for x in lines)}):
                    break
                time.sleep(0.001)
            assert process.poll() is None, process.stderr.read()
            process.send_signal(signal.SIGSTOP)
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            change()
            process.send_signal(signal.SIGCONT)
            message = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    return process.returncode, message


def assert_refused_after(change, arguments, moment=is_writing):
    """The command must fail, and leave every file as the change did. Gives its message."""
    expected = {}

    def change_and_look():
        change()
        expected.update((name, data) for name, data in contents().items() if name[0] != ".")

    code, message = run_with_a_pause(arguments, change_and_look, moment)
    assert code == 1, message
    after = contents()
    assert sorted(after) == sorted(expected)
    assert [name for name in expected if after[name] != expected[name]] == []
    return message


def assert_refused(arguments):
    before = contents()
    message = run(arguments, code=1).stderr
    assert contents() == before
    return message


def replace_with_a_twin(path):
    """Only the file's identity differs."""
    shutil.copy2(path, "twin")
    os.replace("twin", path)


def rewrite_in_place(path):
    """Only its time differs."""
    before = os.stat(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + 10**9))


def append_a_row(path):
    """Only its size differs, as on a file system with a coarse clock."""
    before = os.stat(path)
    with open(path, "a") as file:
        file.write("1,2,3\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_with_other_rows(path):
    write_rows("other", SLOW_ROWS // 3, width=7)
    os.replace("other", path)


@pytest.fixture(scope="module")
def long_tables(tmp_path_factory):
    """So long that a command with no slow codec can be stopped while it writes."""
    folder = tmp_path_factory.mktemp("long")
    x, y, key = np.random.default_rng(1).integers(100_000, size=(3, 2_000_000))
    table = pa.table({"x": x, "y": y, "key": key})
    csv.write_csv(table, folder / "in.csv")
    pq.write_table(table, folder / "in.parquet")
    with pa.ipc.new_file(str(folder / "in.arrow"), table.schema) as file:
        file.write_table(table, 50_000)
    return folder


@linux_only
@pytest.mark.parametrize(
    ("arguments", "change"),
    [
        ("sort in.csv --by x,y -o in.csv", append_a_row),
        ("sort in.csv --by x,y -o out.parquet", replace_with_a_twin),
        ("sort in.arrow --by x,y -o in.arrow --compression zstd", rewrite_in_place),
        ("encode in.csv --by x,y --column new -o in.csv", append_a_row),
        ("encode in.parquet --by x,y --column new -o in.parquet", replace_with_a_twin),
        ("encode in.arrow --by x,y --column new -o out.parquet", rewrite_in_place),
        ("decode in.csv --into a,b -o out.csv", append_a_row),
        ("decode in.parquet --into a,b -o in.parquet", rewrite_in_place),
    ],
)
def test_an_input_that_changes_is_named_and_nothing_is_published(long_tables, arguments, change):
    name = arguments.split()[1]
    shutil.copy(long_tables / name, name)
    message = assert_refused_after(lambda: change(name), f"{arguments} --force --threads 1")
    assert name in message
    assert "changed" in message


@linux_only
@pytest.mark.parametrize(
    ("output", "change", "moment"),
    [
        ("table", replace_with_a_twin, is_writing),
        ("table", rewrite_in_place, is_writing),
        ("out/", replace_with_other_rows, is_writing),
        ("out.parquet", replace_with_other_rows, is_reading),
    ],
)
def test_one_changed_file_of_a_folder_stops_the_sort(sort, output, change, moment):
    write_rows("in.parquet", SLOW_ROWS)
    sort(f"in.parquet -o table --by id --rows-per-file {SLOW_ROWS // 2} --row-group-size 5000")
    name = "table/part-00001.parquet"
    arguments = f"sort table -o {output} --force {SLOWLY}"
    message = assert_refused_after(lambda: change(name), arguments, moment)
    assert name in message
    assert "changed" in message


def write_a_day(sort):
    """Gives `raw` and the sorted `table` one partition, and makes files that might arrive."""
    Path("raw/day=1").mkdir(parents=True)
    write_rows("raw/day=1/a.parquet", SLOW_ROWS)
    sort("raw -o table --by id")
    write_rows("foreign.parquet", 10)
    sort("foreign.parquet -o ours.parquet --by x,y")


def deliver(source, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, path)


@linux_only
@pytest.mark.parametrize(
    ("source", "arrival", "paths"),
    [
        ("ours.parquet", "table/day=2/part-00000.parquet", "table -o table"),
        ("ours.parquet", "table/day=1/part-00007.parquet", "table -o table"),
        ("ours.parquet", "table/day=2/part-00000.parquet", "raw -o table"),
        ("ours.parquet", "new/day=2/part-00000.parquet", "raw -o new"),
        ("foreign.parquet", "table/day=2/b.parquet", "table -o table"),
    ],
)
def test_a_table_that_arrives_in_the_output_stops_the_sort(sort, source, arrival, paths):
    write_a_day(sort)
    arguments = f"sort {paths} --force {SLOWLY}"
    assert arrival in assert_refused_after(lambda: deliver(source, arrival), arguments)


@linux_only
def test_another_file_that_arrives_in_the_output_is_kept(sort):
    write_a_day(sort)
    notes = Path("table/notes.txt")
    arguments = f"sort table -o table --force {SLOWLY}"
    code, message = run_with_a_pause(arguments, lambda: notes.write_text("mine"))
    assert code == 0, message
    assert notes.read_text() == "mine"


def write_months(sort, above=""):
    for month in (1, 2, 3):
        Path(f"raw/{above}month={month}").mkdir(parents=True)
        write_rows(f"raw/{above}month={month}/a.parquet", 10)
    sort("raw -o lake --by x")


@pytest.mark.parametrize(
    ("above", "file"), [("", ""), ("", "/"), ("", "/a.parquet"), ("year=2024/", "")]
)
def test_one_partition_does_not_replace_the_whole_table(sort, above, file):
    write_months(sort, above)
    flags = f"raw/{above}month=3{file} --by y --force"
    remedy = f"-o lake/{above}month=3"
    assert remedy in assert_refused(f"sort {flags} -o lake")
    sort(f"{flags} {remedy}")
    assert len(ids("lake")) == 30


@pytest.mark.parametrize(
    ("inputs", "gone"), [("raw/month=2 raw/month=3", [1]), ("loose.parquet", [1, 2, 3])]
)
def test_the_partitions_that_go_are_named_before_and_after(sort, inputs, gone):
    write_months(sort)
    write_rows("loose.parquet", 10)
    refusal = assert_refused(f"sort {inputs} -o lake --by y")
    assert "--force" in refusal
    assert [month for month in (1, 2, 3) if f"month={month}" in refusal] == gone
    report = sort(f"{inputs} -o lake --by y --force")
    for month in gone:
        assert f"month={month}" in report
        assert not Path(f"lake/month={month}").exists()


MANAGED_FILE = "t/data/part-00000.parquet"
MARKS = {
    "Delta": "t/_delta_log/00000000000000000000.json",
    "Iceberg": "t/metadata/v1.metadata.json",
    "Hudi": "t/.hoodie/hoodie.properties",
}


@pytest.fixture(params=MARKS)
def kind_of_table(request, sort):
    """Makes a managed table of a file that curvefold wrote, and so would otherwise replace."""
    pq.write_table(pa.table({"id": range(10), "x": range(10), "y": range(10)}), "in.parquet")
    Path("t").mkdir()
    sort("in.parquet -o t/data/ --by x")
    mark = Path(MARKS[request.param])
    mark.parent.mkdir()
    mark.touch()
    return request.param


@pytest.mark.parametrize(
    "arguments",
    [
        f"sort {MANAGED_FILE} --by y -o {MANAGED_FILE}",
        f"sort in.parquet --by y -o {MANAGED_FILE}",
        "sort in.parquet --by y -o link.parquet",
        "sort in.parquet --by y -o t/data",
        "sort in.parquet --by y -o t",
        f"encode {MANAGED_FILE} --by x,y -o {MANAGED_FILE}",
        f"decode in.parquet --column id --into a,b -o {MANAGED_FILE}",
    ],
)
def test_a_file_of_a_managed_table_is_not_replaced(kind_of_table, arguments):
    Path("link.parquet").symlink_to(MANAGED_FILE)
    assert kind_of_table in assert_refused(f"{arguments} --force")


@pytest.mark.parametrize("verb", ["sort -o out.parquet --force", "encode", "score"])
def test_a_file_of_a_managed_table_is_read_by_name_with_a_warning(kind_of_table, verb):
    def warnings(path):
        lines = run(f"{verb} {path} --by x,y").stderr.splitlines()
        return [line for line in lines if line.startswith("warning:")]

    assert warnings("in.parquet") == []
    assert len(warnings(MANAGED_FILE)) == 1


@pytest.mark.parametrize(
    ("closed", "arguments"),
    [
        ("stderr", "encode in.csv --by x,y --bounds auto -o out.csv"),
        ("stderr", "encode in.parquet --by x,y --bounds auto -o out.parquet"),
        ("stderr", "sort in.parquet --by x,y -o out.parquet --plot out.svg"),
        ("stderr", "sort in.csv --by x,y -o out.parquet --plot out.svg"),
        ("stderr", "ranges --box 1:5,2:6 --bits 3 --plot out.svg"),
        ("stdout", "sort in.parquet --by x,y -o out.parquet --plot out.svg"),
        ("stdout", "score in.parquet --by x,y --plot out.svg"),
        ("stdout", "score in.parquet --by x,y --json --plot out.svg"),
        ("stdout", "ranges --box 1:5,2:6 --bits 3 --plot out.svg"),
        ("stdout", "solve z problem.txt --plot out.svg"),
    ],
)
def test_a_closed_pipe_gives_success_only_with_every_output(closed, arguments):
    write_rows("in.parquet", 100)
    csv.write_csv(pq.read_table("in.parquet"), "in.csv")
    Path("problem.txt").write_text("2 3 1\n")
    run(arguments)
    outputs = {path: path.read_bytes() for path in Path().glob("out.*")}
    for path in outputs:
        path.unlink()

    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        code = subprocess.run(command(arguments), timeout=60, **{closed: pipe}).returncode
    assert code in (0, 1)
    if code == 0:
        assert {path: path.read_bytes() for path in Path().glob("out.*")} == outputs


@pytest.fixture
def earlier_files(sort):
    """Leaves what a kill between the two renames does. Gives the files that `out` had."""
    Path("raw/day=1").mkdir(parents=True)
    write_rows("raw/day=1/a.parquet", 100)
    sort("raw -o out --by x --rows-per-file 50")
    Path("out/_notes").write_text("mine")
    files = {name: data for name, data in contents().items() if name.startswith("out/")}
    HIDDEN.mkdir()
    (HIDDEN / "lock").touch()
    write_rows("in.parquet", 7)
    sort("in.parquet -o ours.parquet --by y")
    deliver("ours.parquet", HIDDEN / "new/day=1/part-00000.parquet")
    Path("out").rename(HIDDEN / "old")
    return files


@pytest.mark.parametrize("arrival", [None, "out/log.txt", "out/day=2/part-00000.parquet"])
def test_the_next_sort_puts_back_a_folder_that_was_set_aside(sort, earlier_files, arrival):
    if arrival:
        deliver("ours.parquet", arrival)
        earlier_files[arrival] = Path(arrival).read_bytes()
    assert "--force" in sort("raw -o out --by y", code=1)
    assert {name: data for name, data in contents().items() if "out" in name} == earlier_files


def test_a_reader_puts_back_a_folder_that_another_writer_has_made_again(sort, earlier_files):
    deliver("ours.parquet", "out/day=2/part-00000.parquet")
    assert "Sorted 107 rows" in sort("out -o copy/ --by x")


@pytest.mark.parametrize("link", ["more", "day=2"])
def test_rows_behind_a_link_are_not_doubled(sort, link):
    for folder in ["raw", "elsewhere"]:
        Path(folder).mkdir()
        write_rows(f"{folder}/a.parquet", 10)
    Path("out").mkdir()
    sort(f"raw -o out/{'day=1/' if '=' in link else ''} --by x")
    Path("out", link).symlink_to("../elsewhere")
    sort("out -o out --by x --force")
    assert "Sorted 20 rows" in sort("out -o copy/ --by x")
    assert os.listdir("elsewhere") == ["a.parquet"]


@pytest.mark.parametrize("new_rows", [0, 7])
def test_a_folder_that_was_set_aside_can_be_sorted_in_place(sort, earlier_files, new_rows):
    if new_rows:
        deliver("ours.parquet", "out/day=2/part-00000.parquet")
    sort("out -o out --by id --force")
    assert ids("out").tolist() == [*range(100), *range(new_rows)]
    assert Path("out/_notes").read_text() == "mine"
    assert not HIDDEN.exists()


def test_a_sort_that_fails_keeps_a_folder_that_was_set_aside(sort, earlier_files):
    assert "absent" in sort("raw -o out --by absent --force", code=1)
    assert set(earlier_files.values()) <= set(contents().values())


def test_putting_a_folder_back_overwrites_no_file(sort, earlier_files):
    deliver("ours.parquet", "out/day=1/part-00000.parquet")
    arrival = Path("ours.parquet").read_bytes()
    Path("ours.parquet").unlink()
    (HIDDEN / "new/day=1/part-00000.parquet").write_bytes(b"unfinished")
    sort("raw -o out --by y", code=1)
    assert {*earlier_files.values(), arrival} <= set(contents().values())


def test_a_folder_is_not_put_back_once_the_new_one_took_its_place(sort, earlier_files):
    (HIDDEN / "new").rename("out")
    sort("out -o out --by id --force")
    assert ids("out").tolist() == list(range(7))
    assert not HIDDEN.exists()
