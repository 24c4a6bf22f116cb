"""`score --queries` says what pyarrow keeps, and what DuckDB matches."""

import datetime as dt
import operator
import random
from decimal import Decimal
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
import shapely
from helpers import sql
from queries import report, run_with, write_log

ROWS = 3000
START = dt.datetime(2024, 1, 1)
TYPES = {
    "small": (pa.int8(), lambda n: n // 30 - 50),
    "unsigned": (pa.uint64(), lambda n: 2**63 - 1500 + n),
    "single": (pa.float32(), lambda n: n / 4 - 100),
    "double": (pa.float64(), lambda n: n / 8),
    "money": (pa.decimal128(12, 2), lambda n: Decimal(n - 900) / 100),
    "wide": (pa.decimal128(30, 1), lambda n: Decimal(n * 10**20) / 10),
    "day": (pa.date32(), lambda n: START.date() + dt.timedelta(n // 10)),
    "moment": (pa.timestamp("ms"), lambda n: START + dt.timedelta(seconds=n / 2)),
    "clock": (pa.time64("us"), lambda n: (START + dt.timedelta(seconds=20 * n)).time()),
    "word": (pa.string(), lambda n: f"{'aéz'[n // 1001]}{n:05}"),
    "flag": (pa.bool_(), lambda n: n > 2000),
}
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


def write_table():
    """Each column rises in its own stretches, with a group of only nulls and one of some."""
    generator, columns = np.random.default_rng(2), {}
    for name, (kind, make) in TYPES.items():
        order = np.arange(ROWS).reshape(-1, 100)[generator.permutation(ROWS // 100)].ravel()
        values = [None if 300 <= n < 450 else make(int(n)) for n in order]
        columns[name] = pa.array(values, kind)
    pq.write_table(pa.table(columns), "in.parquet", row_group_size=100)


def condition(draw, depth=2):
    """The same condition in SQL and for pyarrow."""
    if depth and draw.random() < 0.5:
        (a, x), (b, y) = condition(draw, depth - 1), condition(draw, depth - 1)
        return draw.choice([(f"({a} AND {b})", x & y), (f"({a} OR {b})", x | y)])
    name = draw.choice(list(TYPES))
    kind, make = TYPES[name]
    # Often at a group's very edge.
    value = make(
        draw.choice([draw.randrange(ROWS), 100 * draw.randrange(30), 100 * draw.randrange(30) + 99])
    )
    text = f"'{value}'" if isinstance(value, str | dt.date | dt.time) else str(value)
    sign = draw.choice([*OPERATORS, "null", "not"])
    if sign == "null":
        return f'"{name}" IS NULL', ds.field(name).is_null()
    if sign == "not":
        return f'NOT "{name}" < {text}', ds.field(name) >= pa.scalar(value, kind)
    return f'"{name}" {sign} {text}', OPERATORS[sign](ds.field(name), pa.scalar(value, kind))


def kept(path, expression):
    dataset = ds.dataset(path, partitioning="hive")
    parts = [
        part
        for fragment in dataset.get_fragments(expression)
        for part in fragment.split_by_row_group(expression, schema=dataset.schema)
    ]
    return sum(group.num_rows for part in parts for group in part.row_groups) / dataset.count_rows()


def test_read_is_what_pyarrow_keeps_and_matched_what_duckdb_counts():
    write_table()
    draw = random.Random(1)
    for text, expression in (condition(draw) for _ in range(150)):
        queries = report("score in.parquet", "--where", text)["queries"]
        assert queries["read"] == pytest.approx(kept("in.parquet", expression)), text
        [(rows,)] = sql(f"SELECT count(*) FROM 'in.parquet' WHERE {text}")
        assert queries["matched"] == pytest.approx(rows / ROWS), text


@pytest.mark.parametrize(
    ("text", "groups"),
    [
        ("x > 9.5 AND x < 10.5", 1),
        ("x = 9.5 OR x = 0", 1),
        ("x < 1e300 AND x > -1e300", 4),
        ("x IN (0, 39, 40) AND x <> 5", 2),
        (f"x IN ({', '.join(map(str, range(-60, 12, 2)))})", 2),
        ("same <> 7", 0),
        ("name LIKE 'b1%'", 1),
        ("place.zip >= 30", 1),
        ("tenth = 0.1", 1),
        ("day = '1970-01-11 10:00:00'", 1),
        ("x = 0.5", 0),
        ("with_nan > 100", 0),
    ],
)
def test_constants_are_compared_exactly(text, groups):
    x = np.arange(40)
    columns = {
        "x": x,
        "day": pa.array(x, pa.int32()).cast(pa.date32()),
        "same": [7] * 40,
        "name": [f"b{n:02}" for n in x],
        "place": [{"zip": n} for n in x],
        "tenth": (x // 10 / 10).astype("f4"),
        "with_nan": np.where(x == 3, np.nan, x),
    }
    pq.write_table(pa.table(columns), "in.parquet", row_group_size=10)
    assert report("score in.parquet", "--where", text)["queries"]["read"] == groups / 4


def test_partition_columns_are_tested_by_their_folders():
    x = np.arange(1200)
    days = [f"2024-01-{day:02}" for day in x // 400 + 9]
    table = pa.table(
        {"x": x % 100, "n": x // 100 % 4 * 5, "day": days, "city": ["a/b", None] * 600}
    )
    pq.write_to_dataset(table, "lake", partition_cols=["day", "n", "city"], row_group_size=25)
    for text, expression in [
        ("n > 5 AND x < 10", (ds.field("n") > 5) & (ds.field("x") < 10)),
        (
            "day >= DATE '2024-01-11' - 1 OR x > 90",
            (ds.field("day") >= "2024-01-10") | (ds.field("x") > 90),
        ),
        ("day LIKE '2024-01-1%'", ds.field("day") >= "2024-01-10"),
        ("city = 'a/b'", ds.field("city") == "a/b"),
        ("city IS NULL AND n = 0", ds.field("city").is_null() & (ds.field("n") == 0)),
    ]:
        queries = report("score lake", "--where", text)["queries"]
        assert queries["read"] == pytest.approx(kept("lake", expression)), text
        assert queries["matched"] == pytest.approx(len(table.filter(expression)) / 1200), text


def test_both_box_filters_of_the_manual_work_on_a_geometry():
    x, y = np.random.default_rng(1).uniform(0, 50, (2, 20_000))
    gpd.GeoDataFrame(geometry=shapely.points(x, y), crs="EPSG:4326").to_parquet("in.parquet")
    corners = [(a, b, a + 2, b + 2) for a, b in zip(x[:40], y[:40], strict=True)]
    write_log(
        "bbox.sql",
        [
            f"bbox.xmax >= {a} AND bbox.ymax >= {b} AND bbox.xmin <= {c} AND bbox.ymin <= {d}"
            for a, b, c, d in corners
        ],
    )
    write_log(
        "native.sql", [f"geometry && ST_MakeEnvelope({a}, {b}, {c}, {d})" for a, b, c, d in corners]
    )
    # The input has no bbox yet.
    done = report("sort in.parquet -o out.parquet --queries bbox.sql --row-group-size 500")
    assert (done["by"], done["read_before"]) == (["geometry"], 1)

    def box(a, b, c, d):
        xmin, ymin, xmax, ymax = (ds.field("bbox", end) for end in ["xmin", "ymin", "xmax", "ymax"])
        return (xmax >= a) & (ymax >= b) & (xmin <= c) & (ymin <= d)

    expected = np.mean([kept("out.parquet", box(*map(float, ends))) for ends in corners])
    assert expected < 0.04
    for log in ["bbox.sql", "native.sql"]:
        assert report(f"score out.parquet --queries {log}")["queries"]["read"] == pytest.approx(
            expected, rel=0.03
        )


def test_the_table_puts_the_worst_kind_first_and_the_picture_has_the_queries():
    write_table()
    write_log("log.sql", ["double < 10", "double < 20", "abs(small) = 1", "word LIKE 'z%'"])
    lines = run_with("score in.parquet --queries log.sql --plot groups.svg").stdout.splitlines()
    assert [line.split("  ")[-1] for line in lines[-3:]] == [
        "no usable filter",
        "word LIKE",
        "double <",
    ]
    assert "some of the queries" in Path("groups.svg").read_text()
