"""Finds the exact k nearest airports in SQLite, from an ordinary index on their S2 cells."""

import csv
import sqlite3
from pathlib import Path

from curvefold import Shape, geo

HALF_WAY_ROUND = 20_016_000  # metres

# SQLite's integers are signed.
codec = geo.Codec("s2-signed")

with Path(__file__).with_name("airports.csv").open(newline="") as file:
    airports = {
        r["iata"]: (float(r["longitude"]), float(r["latitude"])) for r in csv.DictReader(file)
    }
database = sqlite3.connect(":memory:")
database.execute("CREATE TABLE airports (key INTEGER, iata TEXT, lon REAL, lat REAL)")
rows = [(codec.encode(place), iata, *place) for iata, place in airports.items()]
database.executemany("INSERT INTO airports VALUES (?, ?, ?, ?)", sorted(rows))
database.execute("CREATE INDEX airports_key ON airports (key)")


def nearest(here: tuple[float, float], k: int) -> list[tuple[float, str]]:
    """The metres to each of the k nearest airports, and its code."""
    meters = 10_000
    while True:
        in_cover = codec.cover(Shape.near(here, meters)).sql()
        found = database.execute(f"SELECT iata, lon, lat FROM airports WHERE {in_cover}")
        best = sorted((geo.distance(here, place), iata) for iata, *place in found)[:k]
        # Only within the circle is nothing missed, so the last one must lie there.
        if meters >= HALF_WAY_ROUND or (len(best) == k and best[-1][0] <= meters):
            return best
        meters *= 4


for distance, iata in nearest((-73.9857, 40.7484), 3):
    print(f"{iata}: {distance / 1000:.1f} km")

for here in [(-73.9857, 40.7484), (-180.0, 52.0), (0.0, 90.0), (80.0, -40.0)]:
    by_scan = sorted((geo.distance(here, place), iata) for iata, place in airports.items())
    assert all(nearest(here, k) == by_scan[:k] for k in (1, 10, 5000))
