"""Covers of 5 km circles in S2 cells, beside those of s2geometry's coverer: area and time."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import s2geometry as s2
from curvefold import KeyRange, Shape, geo

CAP = 16
METERS = 5000
ANGLE = METERS / 6_371_008.8
CIRCLES = 2000
Place = tuple[float, float]

codec = geo.Codec("s2")
coverer = s2.S2RegionCoverer()
coverer.set_max_cells(CAP)


def ours(place: Place) -> list[KeyRange]:
    return list(codec.cover(Shape.near(place, METERS), CAP))


def cap_at(place: Place) -> s2.S2Cap:
    center = s2.S2LatLng.FromDegrees(place[1], place[0]).ToPoint()
    return s2.S2Cap(center, s2.S1Angle.Radians(ANGLE))


def theirs(place: Place) -> Iterable[s2.S2CellId]:
    return coverer.GetCovering(cap_at(place))


def cells_of(start: int, end: int) -> Iterable[s2.S2CellId]:
    """The largest cells that make up a range of leaf ids."""
    while start <= end:
        # A cell's first leaf is 1 above a multiple of the ids that the cell spans.
        span = 2
        while (start - 1) % (4 * span) == 0 and start + 4 * span - 2 <= end:
            span *= 4
        yield s2.S2CellId(start - 1 + span // 2)
        start += span


def in_circles(cells: Iterable[s2.S2CellId]) -> float:
    area = sum(s2.S2Cell(cell).ExactArea() for cell in cells)
    return float(area / (4 * math.pi * math.sin(ANGLE / 2) ** 2))


def microseconds(cover: Callable[[Any], object], inputs: list[Any]) -> float:
    start = time.perf_counter()
    for each in inputs:
        cover(each)
    return (time.perf_counter() - start) * 1e6 / len(inputs)


def main() -> None:
    random = np.random.default_rng(1891)
    lats = np.degrees(np.arcsin(random.uniform(-1, 1, CIRCLES)))
    places = list(zip(random.uniform(-180, 180, CIRCLES).tolist(), lats.tolist(), strict=True))

    our_cells = ([c for found in ours(p) for c in cells_of(*found[:2])] for p in places)
    our = np.array([in_circles(cells) for cells in our_cells])
    their = np.array([in_circles(theirs(place)) for place in places])
    print(f"area, ours:       mean {our.mean():.3f}, most {our.max():.3f}")
    print(f"area, s2geometry: mean {their.mean():.3f}, most {their.max():.3f}")
    print(f"ours is over 1.2 for {(our > 1.2).sum()}, and the larger for {(our > their).sum()}")

    shapes, caps = [Shape.near(place, METERS) for place in places], [*map(cap_at, places)]
    races: dict[str, list[tuple[Callable[[Any], object], list[Any]]]] = {
        "from a place to a list": [(ours, places), (theirs, places)],
        "the cover alone": [(lambda s: codec.cover(s, CAP), shapes), (coverer.GetCovering, caps)],
    }
    for name, pair in races.items():
        our_time, their_time = np.min([[microseconds(*c) for c in pair] for _ in range(7)], axis=0)
        print(f"{name}: {our_time:.1f} µs against {their_time:.1f}, {their_time / our_time:.2f}x")


if __name__ == "__main__":
    main()
