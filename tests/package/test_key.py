"""`curvefold.key` and `curvefold.polars.key`."""

import warnings
from datetime import UTC, date, datetime, timedelta, timezone

import curvefold
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from curvefold import Curve, Grid, geo
from helpers import run

WORLD = [(-180, 180), (-90, 90)]
PLACES = pa.table({"x": [2.35, None, -74.0, 180.0, 9.0], "y": [48.86, 1.0, 40.71, -90.0, np.nan]})
PLACES = PLACES.append_column("z", pa.array([0.0, 0.5, 0.25, 1.0, 0.0]))


def in_each_library(table, by, **keywords):
    """The keys as lists, with `None` for a null."""
    frame, lazy = pl.from_arrow(table), curvefold.polars.key(by, **keywords)
    for dtypes in (None, pd.ArrowDtype):
        series = curvefold.key(table.to_pandas(types_mapper=dtypes), by, **keywords)
        yield [None if pd.isna(key) else key for key in series.tolist()]
    yield curvefold.key(table, by, **keywords).to_pylist()
    yield curvefold.key(frame, by, **keywords).to_list()
    for engine in ("in-memory", "streaming"):
        yield frame.lazy().select(lazy).collect(engine=engine)["key"].to_list()


@pytest.mark.usefixtures("fresh_folder")
@pytest.mark.parametrize(
    ("by", "keywords"),
    [
        ("xy", {"bounds": WORLD}),
        ("xy", {"bounds": WORLD, "bits": 32, "curve": "morton"}),
        ("xy", {"bounds": [(0, 9), (0, 50)], "bits": [40, 33], "clamp": True}),
        ("xyz", {"bounds": [*WORLD, (0, 1)], "bits": 64}),
        ("xy", {"scheme": "s2"}),
        ("xy", {"scheme": "s2-signed", "level": 9}),
        ("xy", {"scheme": "quadkey", "level": 5}),
        ("yx", {"scheme": "geohash", "clamp": True}),
        ("xy", {"scheme": "geopandas", "bounds": WORLD}),
    ],
    ids=str,
)
def test_every_library_gets_the_keys_of_the_command(by, keywords):
    def flag(name, value):
        if name == "bounds":
            value = [f"{lo}:{hi}" for lo, hi in value]
        return "--clamp" if name == "clamp" else f"--{name}={','.join(map(str, np.ravel(value)))}"

    pq.write_table(PLACES, "in.parquet")
    run(
        [
            "encode",
            "in.parquet",
            "--by",
            ",".join(by),
            "-o",
            "out.parquet",
            *map(flag, keywords, keywords.values()),
        ]
    )
    expected = pq.read_table("out.parquet")["key"]
    assert curvefold.key(PLACES, list(by), **keywords).type == expected.type
    assert list(in_each_library(PLACES, list(by), **keywords)) == [expected.to_pylist()] * 6
    assert list(in_each_library(PLACES[:0], list(by), **keywords)) == [[]] * 6


def test_a_pandas_column_keeps_the_index_and_every_digit():
    frame = PLACES.to_pandas().set_axis([9, 9, 3, 2, 1])
    keyed = frame.assign(k=curvefold.key(frame, ["x", "y"], scheme="s2"))
    assert keyed["k"].dtype == "UInt64" and keyed["k"].isna().tolist() == [0, 1, 0, 0, 1]
    assert keyed["k"][3] == geo.Codec("s2").encode([-74.0, 40.71])


def test_wide_keys_sort_as_numbers():
    points = np.random.default_rng(1).integers(0, 256, (500, 20))
    frame = pd.DataFrame(points)
    keys = curvefold.key(frame, range(20), bits=8)
    assert (keys.sort_values().index == np.argsort(Curve.hilbert(20, 8).encode(points))).all()


def test_a_time_is_its_seconds_in_any_unit_and_zone():
    start = datetime(1969, 12, 31, tzinfo=UTC)
    times = [start + timedelta(days=day, milliseconds=day * 333) for day in (0, 1, 20_000)]
    bounds = [(-1e6, 2e9), (0, 1)]
    cells = Grid(bounds, [50, 2]).cell([[time.timestamp(), 0.5] for time in times])
    expected = [*Curve.hilbert(2, [50, 2]).encode(cells).tolist(), None]
    for unit, zone in [("ms", None), ("us", "Asia/Kolkata"), ("ns", "UTC")]:
        table = pa.table({"t": pa.array([*times, None], pa.timestamp(unit, zone)), "v": [0.5] * 4})
        assert (
            list(in_each_library(table, ["t", "v"], bits=[50, 2], bounds=bounds)) == [expected] * 6
        )


def test_seconds_are_the_nearest_float_near_1970_and_at_the_ends_of_time():
    spread = np.random.default_rng(1).integers(-(2**62), 2**62, 300) >> np.arange(300) % 60
    for unit, per_second in [("ms", 10**3), ("ns", 10**9)]:
        for tick in [-1, 1 - 2**63, 2**63 - 1, *spread.tolist()]:
            # Bounds of no width take just one float.
            table, exact = pa.table({"t": pa.array([tick], pa.timestamp(unit))}), tick / per_second
            assert curvefold.key(table, "t", bounds=[(exact, exact)]).to_pylist() == [0]


def test_a_period_is_its_start():
    frame = pd.DataFrame({"t": pd.PeriodIndex(["2024-01-01", None, "2024-01-06"], freq="D")})
    keys = curvefold.key(frame, "t", bits=3, bounds=[(date(2024, 1, 1), date(2024, 1, 9))])
    assert keys.tolist() == [0, pd.NA, 5]


def test_a_column_of_lists_has_an_axis_for_each_place():
    points = np.random.default_rng(1).integers(0, 256, (9, 64))
    table = pa.table({"embedding": pa.FixedSizeListArray.from_arrays(points.ravel(), 64)})
    expected = Curve.hilbert(64, 8).encode(points).tolist()
    assert curvefold.key(table, "embedding", bits=8).to_pylist() == expected
    assert curvefold.key(pl.from_arrow(table), "embedding", bits=8).to_list() == expected


def test_each_polars_expression_is_one_axis():
    frame = pl.DataFrame({"a": [0, 1], "b": [1, 1]})
    assert frame.select(curvefold.polars.key(["a", pl.lit(1)], bits=1))["key"].to_list() == [1, 2]
    for several in (pl.all(), pl.col("a", "b"), "*"):
        with pytest.raises(ValueError, match="one by one"):
            curvefold.polars.key(several)


def test_bounds_may_be_dates_and_times():
    table = pa.table({"day": [date(2024, 1, 1), date(2024, 1, 3), None, date(2024, 1, 9)]})
    for end in (
        date(2024, 1, 9),
        np.datetime64("2024-01-09"),
        pd.Timestamp("2024-01-09", tz="UTC"),
        datetime(2024, 1, 9, 2, tzinfo=timezone(timedelta(hours=2))),
        1704758400,
    ):
        keys = in_each_library(table, "day", bits=3, bounds=[(date(2024, 1, 1), end)])
        assert list(keys) == [[0, 2, None, 7]] * 6


@pytest.mark.parametrize(
    ("table", "by", "keywords", "error", "message"),
    [
        (pa.table({"t": [date(2024, 1, 1)]}), "t", {}, ValueError, "needs `bounds`"),
        (PLACES, ["x", "lat"], {}, ValueError, "no column 'lat'"),
        (PLACES, ["x", "y"], {}, ValueError, "row 0: .* not a whole number"),
        (PLACES, ["y", "x"], {"scheme": "s2"}, ValueError, "row 3: .* -90.0:90.0"),
        (PLACES, ["x", "y"], {"scheme": "s2", "bits": 9}, ValueError, "no `bits`"),
        (PLACES, ["x", "y"], {"level": 9}, ValueError, "needs a `scheme`"),
        (PLACES, ["x"], {"bounds": WORLD}, ValueError, "`bounds` has 2 axes"),
        (pa.table({"x": ["1"]}), ["x", "x"], {"scheme": "s2", "clamp": True}, TypeError, "number"),
        (pa.table({"t": [date(2024, 1, 1)]}), "t", {"bounds": [(0, 1)]}, ValueError, "since 1970"),
        (PLACES, {"x", "y"}, {}, TypeError, "have an order"),
        (pl.LazyFrame(), "x", {}, TypeError, "curvefold.polars.key"),
        (np.zeros((2, 2)), "x", {}, TypeError, "pandas, Polars or pyarrow"),
    ],
)
def test_a_refusal_names_the_cause(table, by, keywords, error, message):
    with pytest.raises(error, match=message):
        curvefold.key(table, by, **keywords)


def test_encode_warns_just_where_pandas_would_lose_digits():
    frame, fine = PLACES.to_pandas()[["x", "y"]], geo.Codec("s2-signed")
    curve, grid = Curve.hilbert(2, 31), Grid(WORLD, 31)
    for call in (
        lambda: fine.encode(frame),
        lambda: fine.encode_columns([frame.x, frame.y]),
        lambda: curve.encode(grid.cell(frame)),
        lambda: curve.encode_columns(grid.cell_columns(frame)),
    ):
        with pytest.warns(UserWarning, match=r"curvefold\.key") as caught:
            call()
        assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        fine.encode(frame.dropna())
        fine.encode(frame.to_numpy())
        geo.Codec("geohash").encode(frame)
        geo.Codec("geopandas", bounds=WORLD).encode(frame)


def test_a_period_counts_as_its_start_in_a_category_and_in_arrow():
    frame = pd.DataFrame({"at": pd.period_range("2024-01", periods=2, freq="M")})
    options = {"bounds": [(date(2020, 1, 1), date(2030, 1, 1))], "clamp": True}
    starts = curvefold.key(frame.assign(at=frame["at"].dt.start_time), "at", **options).tolist()
    assert curvefold.key(frame.astype("category"), "at", **options).tolist() == starts
    assert curvefold.key(pa.table(frame), "at", **options).to_pylist() == starts
