"""`optimize` loses and doubles no row. strace stops it, or fails a call, at each step in turn."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import command, contents, linux_only, missing, run
from lakes import all_ids, append, counts, files, optimize

# Every call that changes a file or a folder, but for those that open one.
CALLS = "mkdir,rename,renameat,renameat2,linkat,unlink,unlinkat,rmdir,fsync,write,chmod,chown"


def traced(*flags):
    if not shutil.which("strace"):
        missing("strace is not installed")
    return ["strace", "-f", "-o", "trace", *flags, *command("optimize lake --threads 1")]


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
    """Each call that a run makes, as strace counts them. The table is fresh for each."""
    make_lake(folder)
    shutil.copytree("lake", "fresh")
    subprocess.run(traced("-e", f"trace={CALLS}"), check=True, capture_output=True)
    calls = Counter(re.findall(r"^(\d+) +(\w+)\(", Path("trace").read_text(), re.MULTILINE))
    assert ("renameat2", 2) in [(call, count) for (_, call), count in calls.items()]
    for call, number in sorted({(c, n + 1) for (_, c), all in calls.items() for n in range(all)}):
        shutil.rmtree("lake")
        shutil.copytree("fresh", "lake")
        yield call, number


def check_next_run(folder, rows):
    optimize()
    assert all_ids() == list(range(rows))
    assert all(file.name.startswith("curvefold-") for file in files())
    assert Path(folder, "_temporary/note").read_text() == "kept"
    assert not list(Path().glob(".*"))


@contextmanager
def paused(call, number):
    """Gives a run that has stopped after this call. Leaving lets it go on."""
    Path("trace").write_text("")
    flags = ["-e", f"trace={call}", "-e", f"inject={call}:signal=STOP:when={number}"]
    with subprocess.Popen(traced(*flags), stderr=subprocess.PIPE, start_new_session=True) as tracer:
        while "stopped by SIGSTOP" not in Path("trace").read_text() and tracer.poll() is None:
            time.sleep(0.005)
        try:
            yield tracer
        finally:
            while tracer.poll() is None:
                os.killpg(tracer.pid, signal.SIGCONT)
                time.sleep(0.005)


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
