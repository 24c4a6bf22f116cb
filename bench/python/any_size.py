"""Times wide keys, whole gilbert curves and `argsort_points`, on one thread unless a case says."""

import hilbert_bytes
import numba
import numpy as np
from curvefold import Curve, Grid, argsort_points
from timing import RANDOM, report, report_heading


def wide_keys(rows: int, axes: int, bits: int) -> None:
    curve, name = Curve.hilbert(axes, bits), f"Hilbert {axes} x {bits}"
    points = RANDOM.integers(0, 2**bits, (rows, axes), f"u{bits // 8}")
    keys, back = curve.encode(points), np.empty_like(points)
    point_bytes = points[..., None].astype(f">u{bits // 8}").view(np.uint8)
    key_bytes = keys[:, None].view(np.uint8)
    assert (hilbert_bytes.encode(point_bytes) == key_bytes).all()
    report(
        f"{name} encode",
        rows,
        lambda: curve.encode(points, out=keys, threads=1),
        "hilbert-bytes",
        lambda: hilbert_bytes.encode(point_bytes),
    )
    report(
        f"{name} decode",
        rows,
        lambda: curve.decode(keys, out=back, threads=1),
        "hilbert-bytes",
        lambda: hilbert_bytes.decode(key_bytes, axes),
    )
    assert (back == points).all()


def whole_curve(curve: Curve) -> None:
    keys, used = np.arange(curve.last_key + 1), curve.cells()
    name = f"cells of {' x '.join(map(str, curve.sides))}"
    # One native call, which is Rust's walk into an array that is already there.
    report(name, len(keys), curve.cells, "Rust's walk", lambda: curve._native.walk_block(0, used))
    report(name, len(keys), curve.cells, "our decode", lambda: curve.decode(keys, threads=1))


def order_of_points(rows: int, threads: int) -> None:
    points = RANDOM.normal(size=(rows, 3))
    keys = Curve.hilbert(3, 21).encode(Grid([(points.min(), points.max())] * 3, 21).cell(points))
    report(
        f"argsort_points, 3D, threads={threads}",
        rows,
        lambda: argsort_points(points, threads=threads),
        "np.argsort",
        lambda: np.argsort(keys),
    )


def main() -> None:
    numba.set_num_threads(1)
    report_heading()
    wide_keys(200_000, 64, 8)
    wide_keys(200_000, 16, 32)
    whole_curve(Curve.gilbert(1920, 1080))
    whole_curve(Curve.gilbert3d(91, 109, 91))
    for threads in (1, 2):
        order_of_points(10_000_000, threads)


if __name__ == "__main__":
    main()
