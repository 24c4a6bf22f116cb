"""Predicates in Spark's dialect."""

import pyarrow as pa
from places import KEYS, check

NAMES = {"s2": "key", "s2_signed": "a.b", "geohash": "k` OR 1=1 --", "quadkey": 'the "key"'}


def test_the_predicate_finds_the_rows_in_the_ranges(frame):
    rows = pa.table({"id": range(len(KEYS["s2"]))} | {column: KEYS[column] for column in NAMES})
    places = frame(rows).toDF("id", *NAMES.values())
    for column, name in NAMES.items():

        def select(cover, name=name):
            found = places.where(cover.sql(column=name, dialect="spark")).select("id")
            return [row.id for row in found.collect()]

        check(column, "atlantic", select)
