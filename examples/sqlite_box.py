"""Answers a box query in SQLite from an ordinary index, on the Hilbert keys of the points."""

import csv
import sqlite3
from pathlib import Path

import numpy as np
from curvefold import Curve, Grid

WEST, SOUTH, EAST, NORTH = -75, 40, -73, 42

# Two axes of 31 bits make a key that fits SQLite's signed 64-bit integers.
curve = Curve.hilbert(2, 31)
world = Grid([(-180, 180), (-90, 90)], curve.bits)

with Path(__file__).with_name("airports.csv").open(newline="") as file:
    airports = list(csv.DictReader(file))
points = np.array([(row["longitude"], row["latitude"]) for row in airports], dtype=float)
keys = curve.encode(world.cell(points))

database = sqlite3.connect(":memory:")
database.execute("CREATE TABLE airports (key INTEGER, iata TEXT, lon REAL, lat REAL)")
# tolist() matters: sqlite3 would store a numpy integer as a blob, which no range matches.
rows = zip(keys.tolist(), [row["iata"] for row in airports], *points.T.tolist(), strict=True)
database.executemany("INSERT INTO airports VALUES (?, ?, ?, ?)", sorted(rows))
database.execute("CREATE INDEX airports_key ON airports (key)")

# The ranges hold the whole box and a little more, so the exact filter follows them.
in_ranges = world.region(curve, [WEST, SOUTH], [EAST, NORTH]).sql(max_ranges=16)
in_box = f"lon BETWEEN {WEST} AND {EAST} AND lat BETWEEN {SOUTH} AND {NORTH}"


def select(condition: str) -> list[tuple[str]]:
    return sorted(database.execute(f"SELECT iata FROM airports WHERE {condition}"))


query = f"{in_ranges} AND {in_box}"
print(f"{len(select(query))} airports, from {len(select(in_ranges))} of {len(airports)} rows")

plan = str(database.execute(f"EXPLAIN QUERY PLAN SELECT * FROM airports WHERE {query}").fetchall())
assert "airports_key" in plan and "SCAN" not in plan
assert select(query) == select(in_box) != []
