"""A table of types and values that tools get wrong, for each of them to write and read."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

ROWS = 600
START = dt.datetime(2020, 1, 1)


def table():
    ids, random = range(ROWS), np.random.default_rng(0)
    moments = [START + dt.timedelta(seconds=86_399.000001 * i) for i in ids]

    def holed(values, kind=None):
        return pa.array([None if i % 7 == 3 else value for i, value in enumerate(values)], kind)

    columns = {
        "id": pa.array(ids),
        "x": random.integers(1000, size=ROWS),
        "y": random.integers(1000, size=ROWS),
        "v": [float("nan") if i == 5 else i % 100 for i in ids],
        "small": holed([i % 100 - 50 for i in ids], pa.int8()),
        "big": pa.array([2**63 - 1 - i for i in ids]),
        "flag": holed(i % 3 == 0 for i in ids),
        "unique": holed(f"é{i:x}" * (i % 5) for i in ids),
        "bytes": holed(bytes([i % 256]) * 3 for i in ids),
        "moment": holed(moments),
        "instant": pa.array(moments, pa.timestamp("us", "UTC")),
        "day": holed(moment.date() for moment in moments),
        "price": holed((Decimal(i) / 100 for i in ids), pa.decimal128(20, 2)),
        "list": holed([i, None][: i % 3] for i in ids),
        "struct": holed({"a": i, "b": str(i)} for i in ids),
    }
    return pa.table(columns)


def frame():
    """With only what both of pandas' engines can write."""
    made = table().drop_columns(["day", "price", "list", "struct"]).to_pandas()
    levels = ["low", "mid", "high"]
    made["level"] = pd.Categorical(
        [["high", "low", None][i % 3] for i in range(ROWS)], levels, ordered=True
    )
    made["many"] = pd.Categorical([f"k{i * 7 % 300}" for i in range(ROWS)])
    made["size"] = pd.Categorical([30, 10] * (ROWS // 2), [30, 20, 10])
    made["masked"] = made["small"].astype("Int16")
    made["nanos"] = made["moment"].astype("datetime64[ns]") + pd.Timedelta(1, "ns")
    made["local"] = made["instant"].dt.tz_convert("Asia/Kolkata")
    made["span"] = made["moment"] - START
    return made.set_axis(pd.RangeIndex(1001, 1001 + 2 * ROWS, 2, name="label"))
