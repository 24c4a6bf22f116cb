"""The memory limit holds for CSV, whose records travel as text."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from helpers import LIMIT, ids, linux_only, peak_memory
from pyarrow import csv


@linux_only
@pytest.mark.parametrize(
    ("rows", "width", "output"),
    [(1_200_000, 200, "out.csv"), (1_200_000, 200, "out.parquet"), (4_000_000, 1, "out.csv")],
)
def test_the_limit_holds(sort, rows, width, output):
    x, y = np.random.default_rng(1).integers(1000, size=(2, rows))
    table = pa.table({"id": np.arange(rows), "x": x, "y": y, "pad": pa.repeat("a" * width, rows)})
    csv.write_csv(table, "in.csv")
    peak = peak_memory(sort.command(f"in.csv --by x,y --temp-dir . -o {output} --memory {LIMIT}"))
    print(f"peak memory: {peak:,}")
    assert peak < LIMIT
    if output == "out.csv":
        assert Path(output).stat().st_size == Path("in.csv").stat().st_size
        order = csv.read_csv(output)["id"].to_numpy()
    else:
        order = ids(output)
    assert np.array_equal(np.sort(order), np.arange(rows))
    assert np.abs(np.diff(x[order])).mean() < 10
