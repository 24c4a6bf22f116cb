"""What the tests of `--queries` share."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
from helpers import command


def run_with(arguments, *more, code=0):
    """`more` are arguments that may hold spaces."""
    done = subprocess.run([*command(arguments), *more], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


def report(arguments, *more):
    return json.loads(run_with(f"{arguments} --json", *more).stdout)


def write_log(path, conditions):
    Path(path).write_text("".join(f"SELECT * FROM t WHERE {one};\n" for one in conditions))


def events(rows):
    """Points in towns, in order of time, with a kind and a value that is sometimes null."""
    random = np.random.default_rng(4)
    x, y = (random.uniform(0, 100, (200, 2))[random.zipf(1.4, rows) % 200]).T
    return pa.table(
        {
            "id": np.arange(rows),
            "x": x + random.normal(0, 1, rows),
            "y": y + random.normal(0, 1, rows),
            "kind": random.choice(["bus", "car", "tram", "van"], rows, p=[0.3, 0.6, 0.02, 0.08]),
            "value": pa.array(random.lognormal(size=rows), mask=random.random(rows) < 0.03),
        }
    )


def dashboard(table, seed, count=90):
    """Conditions of three kinds, with bounds that depend on the seed."""
    random = np.random.default_rng(seed)
    for row in table.take(random.integers(len(table), size=count // 3)).to_pylist():
        x, y, start = row["x"], row["y"], row["id"]
        yield f"x BETWEEN {x - 1} AND {x + 1} AND y BETWEEN {y - 1} AND {y + 1}"
        yield f"kind = 'tram' AND id BETWEEN {start} AND {start + len(table) // 20}"
        yield f"value > {random.uniform(10, 20)}"
