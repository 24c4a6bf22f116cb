"""Fits a layout to a log of queries, and compares it with other orders on unseen ones."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import tables
from compare import LINEITEM_SCALE, TARGET, measured
from database import connect, copy_statement, literal
from settings import GROUP_ROWS, THREADS

SMALL_GROUP_ROWS = 16_384


@dataclass(frozen=True)
class Case:
    # The best of all choices for the unseen queries.
    by: str
    # The most that the fitted layout may read, over what `by` does.
    goal: float


CASES = {
    "places": Case("country,lat,lon", 0.5),
    "lineitem": Case("l_receiptdate,l_returnflag,l_shipinstruct", 0.8),
}


def source(name: str, folder: Path, workloads: Path) -> Path:
    def make(path: Path) -> None:
        subprocess.run([sys.executable, workloads / "places.py"], cwd=path.parent, check=True)

    if name == "lineitem":
        return tables.lineitem(folder, LINEITEM_SCALE)
    return tables.cached(folder / "places.parquet", make)


def report(command: list[object]) -> dict[str, Any]:
    members: dict[str, Any] = json.loads(measured([*command, "--json"])["output"])
    return members


def milliseconds(name: str, files: dict[str, Path], queries: list[str]) -> dict[str, float]:
    """DuckDB's mean time for a query on each file. The files take turns, and must agree."""
    databases = {layout: connect(threads=str(THREADS)) for layout in files}
    for layout, database in databases.items():
        database.execute(f"CREATE VIEW {name} AS FROM {literal(files[layout])}")
        # So that the file is in the system's cache.
        database.execute(f"SELECT sum(hash(t)) FROM {name} t")
    seconds = dict.fromkeys(files, 0.0)
    for query in queries:
        answers = set()
        for layout, database in databases.items():
            start = time.perf_counter()
            answers.add(database.execute(query).fetchone())
            seconds[layout] += time.perf_counter() - start
        if len(answers) > 1:
            sys.exit(f"the files give different answers to {query}")
    return {layout: 1000 * total / len(queries) for layout, total in seconds.items()}


def run_case(name: str, args: argparse.Namespace, folder: Path) -> bool:
    case, table = CASES[name], source(name, folder, args.workloads)
    fit, test = (args.workloads / f"{name}-{part}.sql" for part in ["fit", "test"])
    sort = [args.binary, "sort", table, "--threads", THREADS, "--temp-dir", folder]
    sorts = {
        "best --by": ["--by", case.by],
        "--queries": ["--queries", fit],
        f"--queries, groups of {SMALL_GROUP_ROWS:,}": [
            "--queries",
            fit,
            "--row-group-size",
            SMALL_GROUP_ROWS,
        ],
    }
    files = {"input": table}
    for number, layout in enumerate(["best ORDER BY", *sorts]):
        files[layout] = folder / f"output-{number}.parquet"
    advice = report([*sort, "--queries", test, "--dry-run"])["predictions"]
    order_by = next(", ".join(one["by"]) for one in advice if one["layout"] == "lexical")
    connect().execute(
        copy_statement(f"FROM {literal(table)} ORDER BY {order_by}", files["best ORDER BY"])
    )
    times: dict[str, list[float]] = {layout: [] for layout in sorts}
    for _ in range(args.runs):
        for layout, flags in sorts.items():
            files[layout].unlink(missing_ok=True)
            times[layout].append(measured([*sort, "-o", files[layout], *flags])["seconds"])
    seconds = {layout: statistics.median(runs) for layout, runs in times.items()}

    def score(layout: str, log: Path) -> float:
        return float(
            report([args.binary, "score", files[layout], "--queries", log])["queries"]["read"]
        )

    read = {layout: score(layout, test) for layout in files}
    timed = milliseconds(name, files, test.read_text().splitlines()[: args.timed])
    print(f"\n## {name}: ORDER BY {order_by}; --by {case.by}\n")
    print("| layout | rows read | ms a query | row groups | seconds to sort |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for layout, path in files.items():
        took = f"{seconds[layout]:.2f}" if layout in seconds else ""
        groups = pq.read_metadata(path).num_row_groups
        print(f"| {layout} | {read[layout]:.1%} | {timed[layout]:.1f} | {groups:,} | {took} |")

    predicted = report([*sort, "--queries", fit, "--dry-run"])["read_after"]
    result, footer = score("--queries", fit), pq.read_metadata(files["--queries"])
    share, slower = (of["--queries"] / of["best --by"] for of in [read, seconds])
    fill = footer.num_rows / footer.num_row_groups / GROUP_ROWS
    fastest_other = min(timed[layout] for layout in ["input", "best ORDER BY", "best --by"])
    checks = [
        (f"{share:.2f}x the rows read of --by (at most {case.goal})", share <= case.goal),
        (f"groups average {fill:.0%} of the cap (at least 60%)", fill >= 0.6),
        (f"{slower:.2f}x the time to sort of --by (at most 1.5)", slower <= 1.5),
        (
            f"the log was to read {predicted:.1%}, and reads {result:.1%} (within a fifth)",
            abs(predicted - result) <= result / 5,
        ),
        ("the fastest in DuckDB at the default cap", timed["--queries"] < fastest_other),
    ]
    print()
    for text, is_met in checks:
        print(f"- {'met' if is_met else 'MISSED'}: {text}", flush=True)
    for path in list(files.values())[1:]:
        path.unlink()
    return all(is_met for _, is_met in checks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "workloads", type=Path, help="has NAME-fit.sql, NAME-test.sql and places.py"
    )
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--runs", type=int, default=3, help="runs of each sort; the median counts")
    parser.add_argument("--timed", type=int, default=200, help="unseen queries that DuckDB runs")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "curvefold")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a goal is missed")
    args = parser.parse_args()
    args.workloads = args.workloads.resolve()
    folder = TARGET / "bench-tables" / "data"
    folder.mkdir(parents=True, exist_ok=True)
    met = [run_case(name, args, folder) for name in args.cases]
    sys.exit(1 if args.check and not all(met) else 0)


if __name__ == "__main__":
    main()
