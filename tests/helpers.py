"""What several test modules share. CURVEFOLD_BIN names the binary to test."""

import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("CURVEFOLD_BIN", ROOT / "target/release/curvefold")).resolve()


def command(arguments):
    return [str(BINARY), *arguments.split()]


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
