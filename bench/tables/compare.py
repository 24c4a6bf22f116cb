"""Sorts tables with curvefold and DuckDB, and compares time, memory, size and rows read."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import layout
import pyarrow.parquet as pq
import tables
from database import connect, copy_statement, literal
from settings import GROUP_ROWS, THREADS, ZSTD_LEVEL

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
POINTS = 20_000_000
LINEITEM_SCALE = 2
WIDE_ROWS = 1_000_000
MEMORY_MB = 500
LON_LAT = ("lon", "lat")
WORLD = "{min_x: -180, min_y: -90, max_x: 180, max_y: 90}::BOX_2D"


@dataclass(frozen=True)
class Case:
    source: Path
    by: tuple[str, ...]
    duckdb_query: str
    duckdb_options: tuple[str, ...] = ()
    # For a geometry or CSV: the same rows as plain Parquet, from which the boxes are drawn.
    coordinates: Path | None = None
    polars_source: Path | None = None
    memory_mb: int | None = None
    # Those for memory, file size, groups and rows read.
    has_size_goals: bool = False
    # The least of DuckDB's time over ours.
    speed_goal: float | None = 2


@dataclass(frozen=True)
class Result:
    seconds: float
    peak: int
    size: int
    layout: layout.Layout


def points_case(source: Path, speed_goal: float | None, has_size_goals: bool = False) -> Case:
    query = f"FROM {literal(source)} ORDER BY ST_Hilbert(lon, lat, {WORLD})"
    return Case(source, LON_LAT, query, has_size_goals=has_size_goals, speed_goal=speed_goal)


def csv_case(folder: Path, rows: int) -> Case:
    case = points_case(tables.csv_points(folder, rows), 1.2)
    return replace(case, coordinates=tables.points(folder, rows))


def geo_case(folder: Path, rows: int) -> Case:
    source = tables.geo_points(folder, rows)
    query = f"FROM {literal(source)} ORDER BY ST_Hilbert(geometry, {WORLD})"
    options = ("GEOPARQUET_VERSION 'V2'",)
    plain, wkb = tables.points(folder, rows), tables.wkb_points(folder, rows)
    return Case(source, ("geometry",), query, options, plain, wkb, has_size_goals=True)


def lineitem_case(folder: Path, scale: float, memory_mb: int | None) -> Case:
    query = f"SELECT * EXCLUDE (key) FROM {literal(tables.keyed_lineitem(folder, scale))}"
    return Case(
        tables.lineitem(folder, scale),
        tables.LINEITEM_BY,
        f"{query} ORDER BY key",
        memory_mb=memory_mb,
        has_size_goals=memory_mb is None,
    )


CASES: dict[str, Callable[[Path, float], Case]] = {
    "points": lambda folder, size: points_case(
        tables.points(folder, round(POINTS * size)), 2, True
    ),
    "geo": lambda folder, size: geo_case(folder, round(POINTS * size)),
    "lineitem": lambda folder, size: lineitem_case(folder, LINEITEM_SCALE * size, None),
    "limited": lambda folder, size: lineitem_case(folder, LINEITEM_SCALE * size, MEMORY_MB),
    "tenth": lambda folder, size: points_case(
        tables.points(folder, round(POINTS * size / 10)), None
    ),
    "wide": lambda folder, size: points_case(tables.wide(folder, round(WIDE_ROWS * size)), 1.7),
    "csv": lambda folder, size: csv_case(folder, round(POINTS * size / 10)),
}


def our_command(binary: Path, source: Path, by: tuple[str, ...], output: Path) -> list[object]:
    ours: list[object] = [binary, "sort", source, "-o", output, "--by", ",".join(by)]
    ours += ["--threads", THREADS, "--compression", f"zstd:{ZSTD_LEVEL}"]
    return [*ours, "--row-group-size", GROUP_ROWS, "--temp-dir", source.parent]


def commands(case: Case, binary: Path, outputs: dict[str, Path]) -> dict[str, list[object]]:
    ours = our_command(binary, case.source, case.by, outputs["curvefold"])
    statement = copy_statement(case.duckdb_query, outputs["DuckDB"], *case.duckdb_options)
    peer: list[object] = [sys.executable, HERE / "peers.py"]
    # Both spill beside the data, on the same disk.
    duckdb = [*peer, "duckdb", statement, f"temp_directory={case.source.parent / 'spill'}"]
    if case.memory_mb:
        ours += ["--memory", f"{case.memory_mb}MB"]
        duckdb += [f"memory_limit={case.memory_mb}MB"]
    polars = [*peer, "polars", case.polars_source or case.source, outputs["Polars"]]
    return {"curvefold": ours, "DuckDB": duckdb, "Polars": polars}


def printed_by(command: list[object]) -> str:
    child = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=False)
    if child.returncode:
        sys.exit(child.returncode)
    return child.stdout


def measured(command: list[object]) -> dict[str, Any]:
    # The peers leave their files for the system to write out, in the next tool's time.
    os.sync()
    run: dict[str, Any] = json.loads(printed_by([sys.executable, HERE / "measure.py", *command]))
    return run


def fingerprint(path: Path) -> object:
    """The row count and a checksum that ignores the rows' order."""
    return connect().sql(f"SELECT count(*), sum(hash(t)) FROM {literal(path)} t").fetchone()


def run_case(case: Case, binary: Path, runs: int) -> tuple[dict[str, Result], float]:
    """Each tool's result, and the share that `curvefold score` finds read in our output."""
    tools = ["curvefold", "DuckDB", "Polars"]
    outputs = {tool: case.source.with_name(f"output-{tool}.parquet") for tool in tools}
    seconds: dict[str, list[float]] = {tool: [] for tool in tools}
    peaks = dict.fromkeys(tools, 0)
    # The tools take turns, so that a slow spell of the machine falls on all of them.
    for _ in range(runs):
        for tool, command in commands(case, binary, outputs).items():
            outputs[tool].unlink(missing_ok=True)
            run = measured(command)
            seconds[tool].append(run["seconds"] if tool == "curvefold" else float(run["output"]))
            peaks[tool] = max(peaks[tool], run["peak"])
    if fingerprint(outputs["curvefold"]) != fingerprint(case.source):
        sys.exit(f"{outputs['curvefold']} does not hold the rows of {case.source}")

    plain = (case.coordinates, LON_LAT) if case.coordinates else (case.source, case.by)
    boxes = layout.draw_boxes(*plain)
    results = {
        tool: Result(
            statistics.median(seconds[tool]),
            peaks[tool],
            path.stat().st_size,
            layout.judge(path, case.by, boxes),
        )
        for tool, path in outputs.items()
    }
    score = printed_by([binary, "score", outputs["curvefold"], "--by", ",".join(case.by), "--json"])
    for path in outputs.values():
        path.unlink()
    filters = json.loads(score)["filters"]
    return results, next(f["read"] for f in filters if f["selectivity"] == layout.SELECTIVITY)


def goals(case: Case, ours: Result, duckdb: Result) -> list[tuple[str, bool]]:
    speed = duckdb.seconds / ours.seconds
    memory = ours.peak / duckdb.peak
    read = ours.layout.share_read / duckdb.layout.share_read
    size = ours.size / duckdb.size
    fill = ours.layout.mean_group_rows / GROUP_ROWS
    found = []
    if goal := case.speed_goal:
        found += [(f"{speed:.2f}x DuckDB's speed (at least {goal})", speed >= goal)]
    if case.has_size_goals:
        found += [
            (f"{memory:.2f}x its memory (at most 0.5)", memory <= 0.5),
            (f"{read:.2f}x its rows read (at most 0.6)", read <= 0.6),
            (f"{size:.2f}x its file's size (at most 1.05)", size <= 1.05),
            (f"groups average {fill:.0%} of the cap (at least 70%)", fill >= 0.7),
        ]
    if limit := case.memory_mb:
        found += [(f"peak of {ours.peak / 1e6:.0f} MB (under {limit})", ours.peak < limit * 1e6)]
    return found


def report(name: str, case: Case, results: dict[str, Result], scored: float) -> bool:
    """Prints a case as Markdown, and returns whether it met its goals."""
    footer = pq.read_metadata(case.coordinates or case.source)
    print(f"\n## {name}: {footer.num_rows:,} rows\n")
    print("| tool | seconds | ns a row | peak MB | file MB | rows a group | rows read |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for tool, result in results.items():
        print(
            f"| {tool}{', no sort' if tool == 'Polars' else ''} | {result.seconds:.2f}"
            f" | {result.seconds / footer.num_rows * 1e9:,.0f} | {result.peak / 1e6:,.0f}"
            f" | {result.size / 1e6:,.1f} | {result.layout.mean_group_rows:,.0f}"
            f" | {result.layout.share_read:.2%} |"
        )
    print(f"\n`curvefold score`, with boxes of its own, finds {scored:.2%} of our file read.\n")
    checks = goals(case, results["curvefold"], results["DuckDB"])
    for text, is_met in checks:
        print(f"- {'met' if is_met else 'MISSED'}: {text}")
    sys.stdout.flush()
    return all(is_met for _, is_met in checks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--size", type=float, default=1, help="share of the full tables' rows")
    parser.add_argument("--runs", type=int, default=3, help="runs of each tool; the median counts")
    parser.add_argument("--binary", type=Path, help="a curvefold to use, rather than build one")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a goal is missed")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no case is named {min(unknown)!r}; choose from {', '.join(CASES)}")
    if not args.size >= 0.001 or args.runs < 1:
        parser.error("--size must be at least 0.001, and --runs at least 1")
    if not args.binary:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=TARGET.parent, check=True)
    binary = (args.binary or TARGET / "release" / "curvefold").resolve()

    folder = TARGET / "bench-tables" / "data"
    folder.mkdir(parents=True, exist_ok=True)
    all_met = True
    for name in args.cases or CASES:
        case = CASES[name](folder, args.size)
        all_met &= report(name, case, *run_case(case, binary, args.runs))
    sys.exit(1 if args.check and not all_met else 0)


if __name__ == "__main__":
    main()
