"""Growing tables of points, whose ids say which rows they should have."""

import io
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from helpers import run


def points(start, rows, **more):
    x, y = np.random.default_rng(start).random((2, rows))
    return pa.table({"id": np.arange(start, start + rows), "x": x, "y": y, **more})


def as_parquet(table, **options):
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


def append(folder, start, rows, **options):
    path = Path(folder, f"from-{start}.parquet")
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(points(start, rows), path, **options)
    return path


def files(folder="lake"):
    """As a pattern finds them, in hidden folders too."""
    return sorted(Path(folder).rglob("*.parquet"))


def all_ids(folder="lake"):
    return sorted(
        i for file in files(folder) for i in pq.ParquetFile(file).read()["id"].to_pylist()
    )


def recorded(file):
    return json.loads(pq.read_metadata(file).metadata[b"curvefold"])


def optimize(arguments="", code=0):
    """Gives the report for `lake`."""
    arguments = arguments.split() if isinstance(arguments, str) else arguments
    return json.loads(run(["optimize", "lake", "--json", *arguments], code).stdout)


def counts(report):
    return report["rows_rewritten"], report["files_removed"], report["files_added"]
