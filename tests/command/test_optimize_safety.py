"""`optimize` loses and doubles no row. strace stops it, or fails a call, at each step in turn."""

import itertools
import os
import re
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import command, contents, linux_only, run
from lakes import all_ids, append, counts, files, optimize
from tracing import each_step, paused, traced


def make_lake(folder):
    """A run that stays, one that is merged, a new file, and files that are no tables."""
    shutil.rmtree("lake", ignore_errors=True)
    for start, rows in [(0, 3000), (3000, 100)]:
        append(folder, start, rows)
        optimize("--by x,y")
    append(folder, 3100, 100)
    Path(folder, "_temporary").mkdir()
    Path(folder, "_temporary/note").write_text("kept")
    Path(folder, ".from-3100.parquet.crc").touch()


def steps(folder):
    make_lake(folder)
    return each_step()


def check_next_run(folder, rows):
    optimize()
    assert all_ids() == list(range(rows))
    assert all(file.name.startswith("curvefold-") for file in files())
    assert Path(folder, "_temporary/note").read_text() == "kept"
    assert not list(Path().glob(".*"))


@linux_only
@pytest.mark.parametrize("folder", ["lake", "lake/day=1"])
@pytest.mark.parametrize("fault", ["signal=KILL:when={}", "error=ENOSPC:when={}+"])
def test_a_kill_or_a_full_disk_at_any_step_leaves_each_row_once(folder, fault):
    failures = 0
    for call, number in steps(folder):
        injection = f"inject={call}:{fault.format(number)}"
        failures += subprocess.run(traced("-e", injection), capture_output=True).returncode != 0
        assert all_ids() == list(range(3200)), (call, number)
        check_next_run(folder, 3200)
    assert failures > 20


@linux_only
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_file_that_arrives_at_any_step_is_kept(is_killed):
    for call, number in steps("lake/day=1"):
        with paused(call, number) as tracer:
            append("lake/day=1", 3200, 50)
            if is_killed:
                stopped = re.search(r"(\d+) +--- stopped", Path("trace").read_text())
                os.kill(int(stopped[1]), signal.SIGKILL)
        if not is_killed:
            assert (tracer.returncode, all_ids()) == (0, list(range(3250))), (call, number)
        check_next_run("lake/day=1", 3250)


@linux_only
def test_an_input_that_goes_at_any_step_stays_gone():
    codes = Counter()
    for call, number in steps("lake"):
        with paused(call, number) as tracer:
            was_there = Path("lake/from-3100.parquet").exists()
            Path("lake/from-3100.parquet").unlink(missing_ok=True)
        assert tracer.returncode == was_there, (call, number)
        assert all_ids() == list(range(3100 if was_there else 3200)), (call, number)
        codes[tracer.returncode] += 1
    assert min(codes[0], codes[1]) > 5


@linux_only
@pytest.mark.parametrize("folder", ["lake", "lake/day=1"])
def test_a_second_run_is_refused_before_the_swap_and_after_it(folder):
    for step in [("mkdir", 1), ("renameat2", 2)]:
        make_lake(folder)
        with paused(*step) as tracer:
            assert "another curvefold" in run(f"optimize {folder}", 1).stderr
        assert tracer.returncode == 0


@linux_only
def test_a_file_system_without_an_atomic_swap_is_refused():
    make_lake("lake")
    before = contents()
    done = subprocess.run(traced("-e", "inject=renameat2:error=EINVAL"), capture_output=True)
    Path("trace").unlink()
    assert (done.returncode, b"atomic" in done.stderr, contents()) == (1, True, before)


def test_a_bad_file_fails_only_its_partition():
    for day in range(5):
        append(f"lake/day={day}", 10 * day, 10)
    Path("lake/day=2/cut.parquet").write_bytes(files()[0].read_bytes()[:-20])
    Path("lake/day=3/next.parquet.tmp").write_bytes(files()[0].read_bytes()[:-20])
    assert counts(optimize("--by x,y", code=1)) == (40, 4, 4)
    assert "lake/day=2/cut.parquet: it is cut short" in run("optimize lake", 1).stderr
    assert sorted(os.listdir("lake/day=2")) == ["cut.parquet", "from-20.parquet"]
    assert Path("lake/day=3/next.parquet.tmp").exists()


def test_folders_within_folders_keep_their_own_files():
    folders = ["lake", "lake/2026", "lake/2026/01", "lake/2026/02"]
    for number, folder in enumerate(folders):
        append(folder, 10 * number, 10)
    optimize("--by x,y")
    assert [all_ids(folder)[0] for folder in folders] == [0, 10, 20, 30]
    assert all_ids() == list(range(40))


def test_no_name_is_used_twice():
    append("lake", 0, 10)
    names = []
    for _ in range(5):
        optimize("--by x,y --full")
        names += files()
    assert all(a < b for a, b in itertools.pairwise(names))


def test_access_rights_stay_and_stale_summaries_go():
    append("lake/day=1", 0, 10).chmod(0o640)
    Path("lake/day=1").chmod(0o2750)
    for stale in ["lake/_metadata", "lake/day=1/.from-0.parquet.crc"]:
        Path(stale).touch()
    optimize("--by x")
    assert [path.stat().st_mode & 0o7777 for path in sorted(Path("lake").rglob("*"))] == [
        0o2750,
        0o640,
    ]


@pytest.mark.parametrize("table", ["lake", "lake/day=1"])
@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("_spark_metadata/0", "_spark_metadata"),
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("_symlink_format_manifest/day=1/manifest", "manifest"),
        ("day=1/part-00000-ab_00003.c000.snappy.parquet", "bucket"),
    ],
)
def test_a_folder_that_another_log_describes_is_refused(table, entry, cause):
    append("lake/day=1", 0, 10)
    Path("lake", entry).parent.mkdir(parents=True, exist_ok=True)
    Path("lake", entry).touch()
    before = contents()
    assert cause in run(f"optimize {table} --by x", 1).stderr
    assert contents() == before


@linux_only
def test_a_failure_after_the_swap_says_so():
    make_lake("lake")
    done = subprocess.run(traced("-e", "inject=rmdir:error=EIO"), capture_output=True, text=True)
    assert "cannot clear up after the swap" in done.stderr
    check_next_run("lake", 3200)


@linux_only
def test_a_file_that_cannot_be_linked_stays_the_same_file():
    make_lake("lake")
    inode = Path("lake/_temporary/note").stat().st_ino
    subprocess.run(traced("-e", "inject=linkat:error=EPERM:when=1..2"), check=True)
    assert Path("lake/_temporary/note").stat().st_ino == inode
    check_next_run("lake", 3200)


@linux_only
def test_a_table_is_not_optimized_along_with_a_folder_inside_it():
    make_lake("lake/2026")
    with paused("mkdir", 1):
        assert "another curvefold" in run("optimize lake/2026", 1).stderr


def test_backups_and_links_are_not_merged_in():
    data = append("lake", 0, 10).read_bytes()
    others = ["from-0.parquet.bak", "from-0.parquet.1a2b3c4d.partial"]
    for name in others:
        Path("lake", name).write_bytes(data)
    Path("lake/latest").symlink_to("from-0.parquet")
    assert counts(optimize("--by x")) == (10, 1, 1)
    assert [Path("lake", name).read_bytes() for name in others] == [data] * 2


def kill(call, number):
    subprocess.run(traced("-e", f"inject={call}:signal=KILL:when={number}"), capture_output=True)


@linux_only
@pytest.mark.parametrize(
    "damage",
    [
        "find {} -name '*.parquet' -delete",
        "rm -r {}/0/aside",
        "find {} -name 'curvefold-*' -links +2 -delete",
    ],
)
def test_tidying_the_hidden_folder_after_a_kill_costs_no_rows(damage):
    refusals = 0
    for call, number in steps("lake"):
        if call.startswith("rename"):
            # A backup of hard links gives each file a second name, as a rename would.
            subprocess.run("rm -rf backup; cp -al lake backup", shell=True, check=True)
            kill(call, number)
            subprocess.run(damage.format(".lake.curvefold-optimize"), shell=True, check=False)
            done = subprocess.run(command("optimize lake"), capture_output=True, text=True)
            assert all_ids() == list(range(3200)), (call, number)
            refusals += "copied or changed since" in done.stderr
            shutil.rmtree(".lake.curvefold-optimize", ignore_errors=True)
    assert refusals > 0


@linux_only
@pytest.mark.parametrize("job", ["optimize lake --full", "sort lake -o lake --by x --force"])
def test_a_copy_of_a_killed_run_doubles_no_rows(job):
    make_lake("lake")
    optimize()
    Path("copy").mkdir()
    with paused("renameat2", 2 if job.startswith("optimize") else 1, job=job):
        subprocess.run("cp -r lake .lake.* copy", shell=True, check=True)
    assert "copied or changed since" in run(job, 1, cwd="copy").stderr
    assert all_ids("copy/lake") == list(range(3200))


@linux_only
def test_a_sort_in_place_looks_at_its_inputs_again_when_all_is_on_disk():
    make_lake("lake")
    optimize()
    with paused("rename", 1, job="sort lake -o lake --by x --force") as tracer:
        optimize("--full")
    assert (tracer.returncode, all_ids()) == (1, list(range(3200)))


def test_tables_with_no_column_in_common_are_not_merged():
    append("lake", 0, 10)
    pq.write_table(pa.table({"product": ["tea"]}), "lake/products.parquet")
    before = contents()
    assert "no column in common" in run("optimize lake --by x", 1).stderr
    assert contents() == before


@linux_only
def test_a_sort_of_one_partition_that_is_killed_at_any_step_leaves_each_row_once():
    append("raw", 0, 100)
    Path("lake").mkdir()
    run("sort raw -o lake/day=1/ --by x")
    job = "sort lake/day=1 -o lake/day=1/ --by y --force"
    for call, number in each_step(job=job):
        injection = f"inject={call}:signal=KILL:when={number}"
        subprocess.run(traced("-e", injection, job=job), capture_output=True)
        assert all_ids() == list(range(100)), (call, number)
        assert not any(one.stat().st_mode & 0o077 for one in Path().glob(".lake.*"))
        run(job)
        assert all_ids() == list(range(100)) and not list(Path().rglob(".*")), (call, number)


@linux_only
def test_a_summary_that_another_partition_has_just_removed_is_no_fault():
    append("lake/day=1", 0, 100)
    summary = Path("lake/_metadata").resolve()
    summary.touch()
    gone = ["-P", str(summary), "-e", "inject=unlink,unlinkat:error=ENOENT"]
    done = subprocess.run(traced(*gone, job="optimize lake --by x"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert summary.exists() and "curvefold-" in str(files()[0])
