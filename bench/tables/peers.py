"""Runs one peer in a process of its own, and prints the seconds that its work took.

Starting Python and loading the peer are left out of the time; curvefold's time is its whole run.
"""

import os
import sys
import time

from settings import GROUP_ROWS, THREADS, ZSTD_LEVEL


def run_duckdb(statement: str, settings: list[str]) -> float:
    from database import connect

    database = connect(threads=str(THREADS), **dict(pair.split("=", 1) for pair in settings))
    start = time.perf_counter()
    database.execute(statement)
    return time.perf_counter() - start


def run_polars(source: str, target: str) -> float:
    os.environ["POLARS_MAX_THREADS"] = str(THREADS)
    import polars

    start = time.perf_counter()
    is_csv = source.endswith(".csv")
    rows = polars.scan_csv(source, try_parse_dates=True) if is_csv else polars.scan_parquet(source)
    rows.sink_parquet(
        target, compression="zstd", compression_level=ZSTD_LEVEL, row_group_size=GROUP_ROWS
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["duckdb", statement, *settings]:
            print(run_duckdb(statement, settings))
        case ["polars", source, target]:
            print(run_polars(source, target))
        case _:
            sys.exit("usage: peers.py duckdb STATEMENT [SETTING=VALUE...] | polars IN OUT")
