"""The memory limit holds, and a failure harms nothing."""

import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import LIMIT, contents, ids, linux_only, peak_memory, write_rows
from pyarrow import feather


@linux_only
@pytest.mark.parametrize(
    ("rows", "width", "hot_share", "by"),
    [
        (3_000_000, 420, 0, "x,y"),  # ten times the limit
        (3_000_000, 100, 0.9, "x,y"),
        (2_000_000, 100, 0.9, "pad"),
        (2_100, 1 << 20, 0, "x,pad"),  # more than 32-bit offsets reach
    ],
)
def test_the_limit_holds_and_changes_no_order(sort, rows, width, hot_share, by):
    write_rows("in.parquet", rows, width, hot_share)
    flags = f"in.parquet --by {by} --temp-dir ."
    peak = peak_memory(sort.command(f"{flags} -o small.parquet --memory {LIMIT}"))
    print(f"peak memory: {peak:,}")
    assert peak < LIMIT
    sort(f"{flags} -o large.parquet --memory 1GB --threads 5")
    order = ids("small.parquet")
    assert np.array_equal(order, ids("large.parquet"))
    assert np.array_equal(np.sort(order), np.arange(rows))
    assert sorted(path.name for path in Path().iterdir()) == [
        "in.parquet",
        "large.parquet",
        "small.parquet",
    ]
    if by == "pad":
        assert np.array_equal(order, np.argsort(np.arange(rows) % 10, kind="stable"))
    file = pq.ParquetFile("small.parquet")
    for number in (0, file.num_row_groups - 1):
        group = file.read_row_group(number)
        assert group.nbytes < LIMIT / 5
        assert all(row["pad"] == str(row["id"] % 10) * width for row in group.to_pylist())


def test_an_arrow_batch_beyond_the_limit_is_refused(sort):
    table = pa.table({"x": np.zeros(5_000_000)})
    feather.write_feather(table, "in.arrow", compression="uncompressed", chunksize=len(table))
    assert "raise --memory" in sort(f"in.arrow -o out.arrow --by x --memory {LIMIT}", code=1)


def test_an_output_is_replaced_only_by_force_even_if_it_is_the_input(sort):
    write_rows("in.parquet", 1000)
    before = pq.read_table("in.parquet")
    assert "--force" in sort("in.parquet -o in.parquet --by x", code=1)
    assert pq.read_table("in.parquet") == before
    sort("in.parquet -o in.parquet --by x --force")
    assert pq.read_table("in.parquet") == before.sort_by("x")


@pytest.mark.parametrize("output", ["out.parquet", "out/"])
@pytest.mark.parametrize("name", ["in.parquet", "in.arrow"])
def test_a_truncated_input_changes_nothing(sort, name, output):
    write_rows("whole.parquet", 1000)
    sort(f"whole.parquet -o {name} --by x")
    sort(f"{name} -o {output} --by x")
    Path(name).write_bytes(Path(name).read_bytes()[:-100])
    before = contents()
    assert f"{name}: it is cut short" in sort(f"{name} -o {output} --by y --force", code=1)
    assert contents() == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o out.parquet", "out.parquet"),
        ("-o out/", "out/"),
        (f"-o out/ --memory {LIMIT}", "--temp-dir"),
    ],
)
def test_a_full_disk_changes_nothing(sort, flags, cause):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    write_rows("in.parquet", 400_000, 100)
    sort(f"in.parquet --by x {flags}")
    before = contents()
    message = sort(f"in.parquet --by y --force --temp-dir . {flags}", 1, preexec_fn=limit_file_size)
    assert cause in message
    assert "File too large" in message
    assert contents() == before


@linux_only
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("output", ["out.parquet", "out --rows-per-file 100000"])
def test_a_signal_changes_nothing(sort, output, how):
    write_rows("in.parquet", 1_500_000)
    flags = f"in.parquet -o {output} --force --temp-dir . --memory {LIMIT}"
    sort(f"{flags} --by x")
    before = contents()
    spilled = 0
    # A slow codec keeps it writing for seconds after the spill is complete.
    with subprocess.Popen(sort.command(f"{flags} --by y --compression zstd:19")) as process:
        while process.poll() is None and spilled < 15_000_000:
            time.sleep(0.01)
            spilled = int(Path(f"/proc/{process.pid}/io").read_text().split()[3])
        time.sleep(0.3)
        process.send_signal(how)
    assert process.returncode == (1 if how == signal.SIGINT else -how)
    after = contents()
    left = set(after) - set(before)
    assert {name: after[name] for name in before} == before
    assert not left or (how == signal.SIGKILL and output.startswith("out "))
    assert all(name.startswith(".") and not name.endswith(".parquet") for name in left)
    sort(f"{flags} --by x")
    assert contents() == before
