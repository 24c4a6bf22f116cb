"""What several test modules share. CURVEFOLD_BIN names the binary to test."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import geoparquet_validator
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("CURVEFOLD_BIN", ROOT / "target/release/curvefold")).resolve()
LIMIT = 128_000_000
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's accounting")


def missing(reason):
    """Skips a test for want of a program, unless CURVEFOLD_REQUIRE_ALL is set."""
    (pytest.fail if os.environ.get("CURVEFOLD_REQUIRE_ALL") else pytest.skip)(reason)


def command(arguments):
    return [str(BINARY), *(arguments.split() if isinstance(arguments, str) else arguments)]


def run(arguments, code=0, **options):
    """Runs the binary, which must exit with `code`."""
    done = subprocess.run(command(arguments), capture_output=True, text=True, **options)
    assert done.returncode == code, done.stderr
    return done


def read_table(path, columns=None):
    """A file or folder of Parquet, or of Arrow IPC if its name says so."""
    path = Path(path)
    if path.suffix != ".arrow":
        return pq.read_table(path, columns=columns)
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    table = pa.concat_tables(pa.ipc.open_file(pa.OSFile(str(file))).read_all() for file in files)
    return table.select(columns) if columns else table


def sql(query):
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config=offline).execute(query).fetchall()


def write_wkb(path, values, **entry):
    column = {"encoding": "WKB", "geometry_types": [], **entry}
    about = {"version": "1.0.0", "primary_column": "g", "columns": {"g": column}}
    table = pa.table({"g": pa.array(values, pa.binary())}, metadata={"geo": json.dumps(about)})
    pq.write_table(table, path)


def faults(path):
    """What GeoParquet's own validator finds wrong."""
    # A draft is judged by the release that it led to. The spaces keep the footer's length.
    data = Path(path).read_bytes().replace(b'"2.0-dev"', b'"2.0.0"  ')
    outcomes = geoparquet_validator.check_bytes(str(path), data)["outcomes"]
    # The distribution class is advice, which a row group of empty geometries cannot follow.
    required = [o for o in outcomes if not o["id"].startswith("/conf/distribution/")]
    return [o["message"] for o in required if o["status"] == "fail"]


def write_rows(path, rows, width=1, hot_share=0.0):
    """Rows whose padding follows from their id, and is quick to compress."""
    random = np.random.default_rng(1)
    words = pa.array([str(digit) * width for digit in range(10)])
    schema = pa.schema({"id": pa.int64(), "x": pa.float64(), "y": pa.float64(), "pad": pa.string()})
    step = max(8_000_000 // (width + 24), 1)
    with pq.ParquetWriter(path, schema, use_dictionary=["pad"]) as writer:
        for start in range(0, rows, step):
            ids = np.arange(start, min(start + step, rows))
            x, y = random.random((2, len(ids))) * (random.random(len(ids)) >= hot_share)
            writer.write_table(pa.table([ids, x, y, words.take(ids % 10)], schema=schema))


def ids(path):
    return read_table(path, ["id"])["id"].to_numpy()


def measure(command):
    """Gives a command's exit code, standard error and peak resident bytes."""
    # Through a small parent, as a child's peak starts from the size of what forks it.
    script = (
        "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]);"
        "print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"
    )
    parent = [sys.executable, "-c", script, *command]
    done = subprocess.run(parent, capture_output=True, text=True, check=True)
    code, peak = map(int, done.stdout.split()[-2:])
    return code, done.stderr, peak


def peak_memory(command):
    code, message, peak = measure(command)
    assert code == 0, message
    return peak


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}
