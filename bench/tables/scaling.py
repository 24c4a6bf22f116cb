"""Sorts lineitem at two sizes, and compares the time for a row and how busy the cores are."""

import argparse
import statistics
from pathlib import Path

import pyarrow.parquet as pq
import tables
from compare import TARGET, measured, our_command
from settings import THREADS

ROWS_AT_SCALE_ONE = 6_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[20_000_000, 200_000_000])
    parser.add_argument("--runs", type=int, default=3, help="runs at each size; the median counts")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "curvefold")
    args = parser.parse_args()
    folder = TARGET / "bench-tables" / "data"
    folder.mkdir(parents=True, exist_ok=True)
    output = folder / "output-curvefold.parquet"

    print("| rows | seconds | ns a row | cores busy | peak MB |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    for wanted in args.rows:
        source = tables.lineitem(folder, round(wanted / ROWS_AT_SCALE_ONE, 2))
        rows, runs = pq.read_metadata(source).num_rows, []
        for _ in range(args.runs):
            output.unlink(missing_ok=True)
            runs.append(measured(our_command(args.binary, source, tables.LINEITEM_BY, output)))
        seconds = statistics.median(run["seconds"] for run in runs)
        busy = statistics.median(run["cpu"] / run["seconds"] / THREADS for run in runs)
        print(
            f"| {rows:,} | {seconds:.1f} | {seconds / rows * 1e9:,.0f} | {busy:.1%}"
            f" | {max(run['peak'] for run in runs) / 1e6:,.0f} |",
            flush=True,
        )
    output.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
