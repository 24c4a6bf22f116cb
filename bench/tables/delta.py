"""Orders a Delta table of points with `optimize` and with delta-rs' `z_order`."""

import argparse
import json
import shutil
import statistics
import sys
from pathlib import Path

import pyarrow.parquet as pq
import tables
from compare import TARGET, fingerprint, measured, printed_by
from deltalake import write_deltalake
from settings import THREADS

APPENDS = 20
Z_ORDER = """
import sys, time
from deltalake import DeltaTable
start = time.perf_counter()
DeltaTable(sys.argv[1]).optimize.z_order(["lon", "lat"])
print(time.perf_counter() - start)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3, help="runs of each; the median counts")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "curvefold")
    args, data = parser.parse_args(), TARGET / "bench-tables" / "data"
    data.mkdir(parents=True, exist_ok=True)
    source, appended, lake = tables.points(data, args.rows), data / "appended", data / "delta"
    shutil.rmtree(appended, ignore_errors=True)
    for batch in pq.ParquetFile(source).iter_batches(args.rows // APPENDS):
        write_deltalake(appended, batch, mode="append")

    ours = [args.binary, "optimize", lake, "--by", "lon,lat", "--threads", THREADS]
    commands = {
        "curvefold": ours,
        "curvefold in 500MB": [*ours, "--memory", "500MB"],
        "delta-rs": [sys.executable, "-c", Z_ORDER, lake],
    }
    runs: dict[str, list[tuple[float, int]]] = {name: [] for name in commands}
    scores = {}
    for turn in range(args.runs):
        for name, command in commands.items():
            shutil.rmtree(lake, ignore_errors=True)
            shutil.copytree(appended, lake)
            run = measured(command)
            runs[name].append((float(run["output"] or run["seconds"]), run["peak"]))
            if turn == 0:
                score = printed_by([args.binary, "score", lake, "--by", "lon,lat", "--json"])
                scores[name] = json.loads(score)
            if turn == 0 and command is ours:
                assert fingerprint(lake / "curvefold-*.parquet") == fingerprint(source)

    print("| tool | seconds | peak MB | files | rows read | files opened |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, own in runs.items():
        seconds, peak = map(statistics.median, zip(*own, strict=True))
        files, box = scores[name]["files"], scores[name]["filters"][0]
        print(
            f"| {name} | {seconds:.1f} | {peak / 1e6:,.0f} | {files} | {box['read']:.1%}"
            f" | {box['files_opened']:.0%} |"
        )
    shutil.rmtree(appended)
    shutil.rmtree(lake)


if __name__ == "__main__":
    main()
