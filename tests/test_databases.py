"""The SQL predicate of `curvefold ranges` for a box, on real SQLite, PostgreSQL and DuckDB.

CURVEFOLD_BIN names the binary. A test is skipped if something that it needs is missing, unless
CURVEFOLD_REQUIRE_ALL is set.
"""

import os

import pytest
from engines import AIRPORTS, WORLD, connect, curvefold, load, predicate
from helpers import missing

COLUMNS = """iata text, name text, city text, state text, country text,
    latitude double precision, longitude double precision, key bigint"""
NEW_YORK = (-75, -73, 40, 42)
BOXES = [
    NEW_YORK,
    (-109.05, -102.05, 37, 41),
    (-180, 180, -90, 90),
    (-500, -150, 50, 500),
    (-89.23450472, -89.23450472, 31.95376472, 31.95376472),  # exactly one airport
    (100, -160, -90, 90),  # across the antimeridian
]


@pytest.fixture(scope="module")
def airports(tmp_path_factory):
    if not os.environ.get("CURVEFOLD_BIN"):
        missing("CURVEFOLD_BIN does not name the curvefold binary")
    path = tmp_path_factory.mktemp("airports") / "keyed.csv"
    curvefold("encode", AIRPORTS, "--by=longitude,latitude", WORLD, "-o", path)
    return path


@pytest.fixture(scope="module", params=["sqlite", "postgresql", "duckdb"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def database(engine, airports):
    with connect(engine) as connection:
        if engine == "duckdb":
            connection.execute("CREATE TABLE airports AS FROM read_csv(?)", [str(airports)])
        else:
            load(connection, "airports", COLUMNS, airports)
        connection.execute("CREATE INDEX airports_key ON airports (key)")
        connection.execute("ANALYZE airports")
        yield connection


def exact_filter(box):
    west, east, south, north = box
    joint = "AND" if west <= east else "OR"
    longitudes = f"(longitude >= {west} {joint} longitude <= {east})"
    return f"{longitudes} AND latitude BETWEEN {south} AND {north}"


def select(database, condition, table="airports"):
    return sorted(database.execute(f"SELECT iata FROM {table} WHERE {condition}").fetchall())


@pytest.mark.parametrize("box", BOXES, ids=str)
@pytest.mark.parametrize("cap", [1, 32])
def test_the_predicate_and_the_filter_find_what_a_scan_does(database, box, cap):
    wrap = ["--wrap=0"] if box[0] > box[1] else []
    ranges = predicate(box, f"--max-ranges={cap}", *wrap)
    expected = select(database, exact_filter(box))
    assert expected
    assert select(database, f"{ranges} AND {exact_filter(box)}") == expected


def test_the_predicate_alone_lets_few_other_rows_through(database):
    matches = select(database, exact_filter(NEW_YORK))
    assert len(matches) <= len(select(database, predicate(NEW_YORK))) < 1.25 * len(matches)


def test_thousands_of_ranges_run(database):
    ranges = predicate(NEW_YORK, "--max-ranges=5000")
    assert ranges.count("BETWEEN") == 5000
    query = f"{ranges} AND {exact_filter(NEW_YORK)}"
    assert select(database, query) == select(database, exact_filter(NEW_YORK))


def test_a_box_that_misses_the_grid_is_false(database):
    ranges = predicate((181, 190, 0, 10))
    assert select(database, ranges) == []
    assert len(select(database, f"NOT {ranges}")) == 3376


@pytest.mark.parametrize("column", ["order", "My Key", "a.b", "clé's", 'k" OR 1=1 --'])
def test_a_column_name_stays_a_name(database, column):
    quoted = '"' + column.replace('"', '""') + '"'
    table = f"(SELECT iata, key AS {quoted} FROM airports) AS renamed"
    found = select(database, predicate(NEW_YORK, f"--column={column}"), table)
    assert found == select(database, predicate(NEW_YORK))


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"], scope="module")
def test_the_query_goes_through_the_index(engine, database):
    explain, scan = {
        "sqlite": ("EXPLAIN QUERY PLAN", "SCAN airports"),
        "postgresql": ("EXPLAIN", "Seq Scan"),
    }[engine]

    def plan(condition):
        query = f"{explain} SELECT iata FROM airports WHERE {condition}"
        return str(database.execute(query).fetchall())

    assert scan in plan(exact_filter(NEW_YORK))
    with_ranges = plan(f"{predicate(NEW_YORK)} AND {exact_filter(NEW_YORK)}")
    assert "airports_key" in with_ranges
    assert scan not in with_ranges
