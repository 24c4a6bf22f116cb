"""`curvefold.spark.key` equals `Curve.encode`, and Spark orders it rightly."""

import re
from datetime import date

import curvefold
import pytest
from curvefold.spark import key
from pyspark.errors import PythonException
from pyspark.sql import functions as sf

WORLD = [(-180, 180), (-90, 90)]
LAST = 2**32 - 1


def test_keys_of_floats_equal_encodes(spark):
    points = [(2.35, 48.86), (-180.0, 90.0), (181.0, 0.0), (None, 1.0), (1.0, float("nan"))]
    df = spark.createDataFrame(points, "lon double, lat double")
    keys = df.select(
        key(["lon", sf.col("lat")], bounds=WORLD, clamp=True),
        key(["lon", "lat"], bounds=WORLD, clamp=True, curve="morton", bits=4),
    )
    assert [field.dataType.simpleString() for field in keys.schema] == ["bigint"] * 2
    curves = [curvefold.Curve.hilbert(2, 31), curvefold.Curve.morton(2, 4)]
    expected = [
        tuple(c.encode(curvefold.Grid(WORLD, c.bits, clamp=True).cell(point)) for c in curves)
        for point in points[:3]
    ]
    assert keys.collect() == [*expected, (None, None), (None, None)]


def test_a_decimal_has_the_key_of_its_float(spark):
    df = spark.sql("select 2.35 as exact, 2.35d as float, 48 as lat")
    [row] = df.select(*(key([lon, "lat"], bounds=WORLD) for lon in ["exact", "float"])).collect()
    assert row[0] == row[1] > 0


@pytest.mark.parametrize(("by", "width"), [("xy", 8), ("xyy", 16), ("xyyyy", 20)])
def test_a_key_above_2_to_the_63_sorts_after_0(spark, by, width):
    points = [(LAST, 0), (0, 0), (None, 0), (16, 0), (LAST, LAST), (0, LAST)]
    df = spark.createDataFrame(points, "x long, y long")
    rows = df.select(key(list(by), bits=32).alias("key")).orderBy("key").collect()
    curve = curvefold.Curve.hilbert(len(by), 32)
    keys = sorted(curve.encode([x, *[y] * (len(by) - 1)]) for x, y in points if x is not None)
    assert keys[0] == 0 and keys[-1] > 2**63
    assert [row.key for row in rows] == [None, *(key.to_bytes(width) for key in keys)]


def test_dates_and_times_with_unequal_bits(spark):
    df = spark.sql(
        "select date'2024-05-01' as day, timestamp'2024-05-01 02:00:00+02:00' as zoned, "
        "timestamp_ntz'2024-05-01 00:00:00' as plain, 48.86d as lat"
    )
    bits, bounds = [40, 12], [(0, date(2038, 1, 1)), (-90, 90)]
    [row] = df.select(
        *(key([t, "lat"], bits=bits, bounds=bounds) for t in df.columns[:3])
    ).collect()
    cell = curvefold.Grid([(0, 2145916800), (-90, 90)], bits).cell([1714521600, 48.86])
    assert list(row) == [curvefold.Curve.hilbert(2, bits).encode(cell)] * 3


def test_a_value_outside_the_bounds_fails_the_job_with_its_cause(spark):
    df = spark.sql("select 181d as lon, 0d as lat")
    with pytest.raises(PythonException, match="ValueError: .*181"):
        df.select(key(["lon", "lat"], bounds=WORLD)).collect()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"by": []}, "`by` must name at least one column"),
        ({"curve": "peano"}, '`curve` cannot be "peano"'),
        ({"bits": 65}, "64"),
        ({"bounds": WORLD[:1]}, "`bounds` has 1 axes, but `by` has 2"),
        ({"clamp": True}, "`clamp` needs `bounds`"),
    ],
)
def test_wrong_keywords_are_refused_on_the_driver(keywords, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        key(**{"by": ["x", "y"], **keywords})


def test_axes_in_no_order_are_refused():
    with pytest.raises(TypeError, match="`by` must be a list"):
        key({"x", "y"})
