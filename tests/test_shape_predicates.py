"""The predicates for shapes and schemes, on real SQLite, PostgreSQL, DuckDB and MySQL."""

import pytest
from engines import connect
from places import CODECS, KEYS, SHAPES, check

UNSIGNED = {"postgresql": "numeric(20)", "duckdb": "ubigint", "mysql": "bigint unsigned"}


@pytest.fixture(scope="module", params=["sqlite", "postgresql", "duckdb", "mysql"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def database(engine):
    def kind(column):
        if KEYS[column].dtype == object:
            return "varchar(20)"
        return UNSIGNED.get(engine, "bigint") if column == "s2" else "bigint"

    rows = zip(range(len(KEYS["s2"])), *(keys.tolist() for keys in KEYS.values()), strict=True)
    with connect(engine) as connection:
        columns = ", ".join(f"{column} {kind(column)}" for column in KEYS)
        connection.execute(f"CREATE TABLE places (id integer, {columns})")
        connection.execute(f"INSERT INTO places VALUES {', '.join(map(repr, rows))}")
        for column in KEYS:
            connection.execute(f"CREATE INDEX by_{column} ON places ({column})")
        yield connection


def ids(database, table, predicate):
    return [
        id for (id,) in database.execute(f"SELECT id FROM {table} WHERE {predicate}").fetchall()
    ]


def dialect(engine):
    return "mysql" if engine == "mysql" else "standard"


@pytest.mark.parametrize("column", CODECS)
def test_the_predicate_finds_the_rows_in_the_ranges(engine, database, column):
    def select(cover):
        return ids(database, "places", cover.sql(column=column, dialect=dialect(engine)))

    if (engine, column) == ("sqlite", "s2"):
        pytest.skip("SQLite has no type for unsigned ids")
    for shape in SHAPES:
        check(column, shape, select)


@pytest.mark.parametrize("engine", ["postgresql"], scope="module")
@pytest.mark.parametrize("collation", ["C", "und-x-icu", "en-US-x-icu", "de-x-icu", "fr-x-icu"])
@pytest.mark.parametrize("column", ["s2_token", "geohash", "quadkey"])
def test_text_ranges_hold_under_a_collation(database, collation, column):
    table = f'(SELECT id, {column} COLLATE "{collation}" AS key FROM places) AS collated'
    for shape in SHAPES:
        check(column, shape, lambda cover: ids(database, table, cover.sql()))


@pytest.mark.parametrize("engine", ["mysql"], scope="module")
@pytest.mark.parametrize("name", ["key", "a.b", "k` OR 1=1 -- x", 'clé "s"\\'])
def test_in_mysql_a_column_name_stays_a_name(database, name):
    table = f"(SELECT id, geohash AS `{name.replace('`', '``')}` FROM places) AS renamed"
    check("geohash", "ring", lambda c: ids(database, table, c.sql(column=name, dialect="mysql")))
