"""Times `curvefold encode` on a 10M-row CSV beside DuckDB copying that CSV to a CSV."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

ROWS = 10_000_000
ROUNDS = 3
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
POINTS = f"""
    SELECT i AS id, round(hash(i) % 360000000 / 1e6 - 180, 6) AS lon,
        round(hash(-i) % 180000000 / 1e6 - 90, 6) AS lat, 'place ' || i % 1000 AS name
    FROM range({ROWS}) AS t(i)"""


def seconds(work: Callable[[], object], output: Path) -> float:
    start = time.perf_counter()
    work()
    elapsed = time.perf_counter() - start
    output.unlink()
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of curvefold")
    binary = parser.parse_args().binary

    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=OFFLINE) as database:
        source, output = Path(folder, "points.csv"), Path(folder, "out.csv")
        database.sql(POINTS).write_csv(str(source))
        flags = ["--by", "lon,lat", "--bounds=-180:180,-90:90", "-o", output]
        contenders = [
            lambda: subprocess.run([binary, "encode", source, *flags], check=True),
            lambda: database.read_csv(str(source)).write_csv(str(output)),
        ]
        rounds = [[seconds(work, output) for work in contenders] for _ in range(ROUNDS)]
        ours, peer = map(min, zip(*rounds, strict=True))
        size = source.stat().st_size / 1e6
        print(f"{size:.0f} MB: curvefold {ours:.2f} s, DuckDB {peer:.2f} s, {peer / ours:.1f}×")


if __name__ == "__main__":
    main()
