"""What `optimize` writes as a table grows, what queries then read, and what an idle run costs."""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import tables
from compare import TARGET

ROWS, APPENDS, APPENDED_ROWS, PARTITIONS = 400_000, 30, 4_000, 1_000
BY = ["--by", "lon,lat"]


def reported(*command: object) -> Any:  # noqa: ANN401
    done = subprocess.run([*map(str, command), "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([*map(str, command)], capture_output=True, check=True)
    return time.perf_counter() - start


def appends(binary: Path, source: Path, folder: Path, group_rows: int) -> str:
    points, lake, full = pq.read_table(source), folder / "lake", folder / "full.parquet"
    groups = ["--row-group-size", group_rows]
    shutil.rmtree(lake, ignore_errors=True)
    lake.mkdir()
    pq.write_table(points.slice(0, ROWS), lake / "first.parquet")
    reported(binary, "optimize", lake, *BY, *groups)
    written, ratios = 0, []
    for day in range(APPENDS):
        more = points.slice(ROWS + day * APPENDED_ROWS, APPENDED_ROWS)
        pq.write_table(more, lake / f"day-{day}.parquet")
        written += reported(binary, "optimize", lake, *groups)["rows_rewritten"]
        reported(binary, "sort", lake, "-o", full, "--force", *BY, *groups)
        ours, best = (reported(binary, "score", one)["filters"][0]["read"] for one in (lake, full))
        ratios.append(ours / best)
    each = written / (APPENDS * APPENDED_ROWS)
    return f"| {group_rows:,} | {each:.1f} | {ratios[-1]:.2f} | {max(ratios):.2f} |"


def idle(binary: Path, source: Path, folder: Path) -> str:
    points, lake, rows = pq.read_table(source), folder / "partitioned", ROWS // PARTITIONS
    for day in range(PARTITIONS):
        (lake / f"day={day}").mkdir(parents=True)
        pq.write_table(points.slice(day * rows, rows), lake / f"day={day}" / "first.parquet")
    first = [
        seconds(binary, "optimize", lake, *BY, "--full", "--threads", threads) for threads in (1, 2)
    ]
    turns = [(seconds(binary, "optimize", lake), seconds("find", lake)) for _ in range(21)]
    ours, listing = (statistics.median(times) for times in zip(*turns, strict=True))
    return (
        f"{PARTITIONS:,} partitions: all in {first[0]:.1f} s on one thread and {first[1]:.1f} s on "
        f"two; nothing new in {ours * 1e3:.0f} ms, {ours / listing:.2f} times the time of `find`"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "curvefold")
    binary, data = parser.parse_args().binary, TARGET / "bench-tables" / "data"
    data.mkdir(parents=True, exist_ok=True)
    source = tables.points(data, ROWS + APPENDS * APPENDED_ROWS)
    print("| rows in a group | rows written for each added | read, over a full sort's | at worst |")
    print("| ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory(dir=data) as folder:
        for group_rows in (1_024, 4_096, 122_880):
            print(appends(binary, source, Path(folder), group_rows), flush=True)
        print(f"\n{idle(binary, source, Path(folder))}")


if __name__ == "__main__":
    main()
