"""Times the Python package against its peers on one thread, and its import against numpy's."""

import argparse
import statistics
import subprocess
import sys

import geopandas
import hilbert_bytes
import hilbertsfc
import numba
import numpy as np
from curvefold import Curve, geo
from timing import RANDOM, Call, report, report_heading

IMPORT = """
import time, numpy
points = numpy.zeros((1000, 2), "uint32")
start = time.perf_counter()
import curvefold
curvefold.Curve.hilbert(2, 32).encode(points)
print(time.perf_counter() - start)
"""


def against_hilbertsfc(rows: int, axes: int, bits: int) -> None:
    curve, name = Curve.hilbert(axes, bits), f"Hilbert {axes} x {bits}"
    columns = RANDOM.integers(0, 2**bits, (axes, rows), np.uint32)
    points = columns.T.copy()
    keys, their_keys = np.empty((2, rows), np.uint64)
    back, their_back = np.empty_like(columns), np.empty_like(columns)
    points_back = np.empty_like(points)
    encode = getattr(hilbertsfc, f"hilbert_encode_{axes}d")
    decode = getattr(hilbertsfc, f"hilbert_decode_{axes}d")
    outs = {f"out_{axis}": column for axis, column in zip("xyz", their_back, strict=False)}

    def their_encode() -> None:
        encode(*columns, nbits=bits, out=their_keys)

    def their_decode() -> None:
        decode(their_keys, nbits=bits, **outs)

    cases: list[tuple[str, Call, Call]] = [
        (
            "encode_columns",
            lambda: curve.encode_columns(columns, out=keys, threads=1),
            their_encode,
        ),
        ("decode_columns", lambda: curve.decode_columns(keys, out=back, threads=1), their_decode),
        ("encode", lambda: curve.encode(points, out=keys, threads=1), their_encode),
        ("decode", lambda: curve.decode(keys, out=points_back, threads=1), their_decode),
    ]
    for call, ours, theirs in cases:
        report(f"{name} {call}", rows, ours, "hilbertsfc", theirs)
    assert (back == columns).all() and (their_back == columns).all()
    assert (points_back == points).all()


def against_hilbert_bytes(rows: int) -> None:
    curve = Curve.hilbert(4, 16)
    points = RANDOM.integers(0, 2**16, (rows, 4), np.uint16)
    keys, back = np.empty(rows, np.uint64), np.empty_like(points)
    point_bytes = points[..., None].astype(">u2").view(np.uint8)
    report(
        "Hilbert 4 x 16 encode",
        rows,
        lambda: curve.encode(points, out=keys, threads=1),
        "hilbert-bytes",
        lambda: hilbert_bytes.encode(point_bytes),
    )
    key_bytes = keys[:, None].astype(">u8").view(np.uint8)
    report(
        "Hilbert 4 x 16 decode",
        rows,
        lambda: curve.decode(keys, out=back, threads=1),
        "hilbert-bytes",
        lambda: hilbert_bytes.decode(key_bytes, 4),
    )
    assert (back == points).all()


def against_geopandas(rows: int) -> None:
    xs, ys = RANDOM.uniform(-180, 180, rows), RANDOM.uniform(-90, 90, rows)
    series, bounds = geopandas.GeoSeries.from_xy(xs, ys), (-180, -90, 180, 90)
    codec = geo.Codec("geopandas", bounds=[bounds[::2], bounds[1::2]])
    keys = np.empty(rows, np.uint64)
    report(
        "GeoPandas' keys encode_columns",
        rows,
        lambda: codec.encode_columns([xs, ys], out=keys, threads=1),
        "GeoPandas",
        lambda: series.hilbert_distance(bounds),
    )
    assert (keys == series.hilbert_distance(bounds)).all()


def report_import() -> None:
    runs = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(9)]
    print(f"\nImport and first call, after numpy's import: {statistics.median(runs) * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    numba.set_num_threads(1)
    print(f"{rows:,} points, on one thread")
    report_heading()
    against_hilbertsfc(rows, 2, 32)
    against_hilbertsfc(rows, 3, 21)
    against_hilbert_bytes(rows)
    against_geopandas(rows)
    report_import()


if __name__ == "__main__":
    main()
