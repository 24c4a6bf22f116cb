"""Keys over 128 bits, unequal bits and cuboids, in Python and on the command line."""

import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from curvefold import Curve, Grid, Shape
from helpers import run
from hilbertcurve.hilbertcurve import HilbertCurve


def random_points(sides, rows=40):
    points = np.random.default_rng(1).integers(0, np.array(sides, object), (rows, len(sides)), "u8")
    return np.vstack([points, np.zeros(len(sides), "u8"), np.array([s - 1 for s in sides], "u8")])


@pytest.mark.parametrize(("axes", "bits"), [(3, 43), (64, 8), (16, 32), (129, 1), (1024, 16)])
def test_wide_keys_are_hilbertcurves_in_the_fewest_bytes(axes, bits):
    curve, peer = Curve.hilbert(axes, bits), HilbertCurve(bits, axes)
    points = random_points(curve.sides, rows=8)
    expected, keys = peer.distances_from_points(points.tolist()), curve.encode(points)
    assert keys.dtype == f"V{-(-axes * bits // 8)}"
    assert [int.from_bytes(key) for key in keys] == expected
    assert np.argsort(keys).tolist() == np.argsort(np.array(expected, object)).tolist()
    assert (curve.encode_columns(list(points.T)) == keys).all()
    assert curve.encode(points[0].tolist()) == expected[0]
    assert curve.decode(expected[0]) == tuple(points[0])
    as_bytes = keys.tolist()
    fixed = pa.array(as_bytes, pa.binary(keys.itemsize))
    for form in (keys, expected, as_bytes, pa.array(as_bytes), fixed):
        assert (curve.decode(form) == points).all()
    assert curve.decode(np.arange(3)).tolist() == peer.points_from_distances(range(3))
    assert pickle.loads(pickle.dumps(curve)) == curve


def test_a_large_wide_batch_keeps_its_rows_and_nulls_across_blocks():
    curve = Curve.morton(300, 2)
    points = np.random.default_rng(1).integers(0, 4, (9000, 300)).astype(float)
    points[7000, 5] = np.nan
    keys = curve.encode(points)
    assert np.flatnonzero(keys.mask).tolist() == [7000]
    assert (curve.decode(keys) == points).all()
    points[8999, 299] = 4
    with pytest.raises(ValueError, match=r"row 8999: .* axis 299"):
        curve.encode(points)


@pytest.mark.parametrize("make", [Curve.hilbert, Curve.morton])
def test_with_unequal_bits_a_key_is_the_cells_rank_on_the_widest_curve(make):
    curve, widest = make(3, [4, 1, 2]), make(3, 4)
    cells = np.array(list(itertools.product(range(16), range(2), range(4))))
    assert (curve.cells() == cells[np.argsort(widest.encode(cells))]).all()
    assert (curve.bits, curve.key_bits, curve.sides) == (4, 7, (16, 2, 4))
    assert make(3, np.array([4, 4, 4])) == widest != pickle.loads(pickle.dumps(curve)) == curve


def test_a_grid_with_unequal_bits_has_ranges_and_covers():
    curve, grid = Curve.hilbert(2, [12, 5]), Grid([(0, 100), (0, 1)], [12, 5])
    points = np.random.default_rng(1).uniform(0, [100, 1], (5000, 2))
    keys = curve.encode(grid.cell(points))
    for ranges, is_in in [
        (
            grid.region(curve, [20, 0.2], [25, 0.6]).ranges(),
            (abs(points - [22.5, 0.4]) <= [2.5, 0.2]).all(1),
        ),
        (grid.cover(curve, Shape.circle([50, 0], 0.9)), np.hypot(*(points - [50, 0]).T) <= 0.9),
    ]:
        found = np.any([(start <= keys) & (keys <= end) for start, end, _ in ranges], axis=0)
        assert found[is_in].all() and found.sum() < 1.5 * is_in.sum()


@pytest.mark.parametrize("sides", [(1, 1), (37, 21), (900, 701), (5, 1, 3), (91, 109, 61)], ids=str)
def test_a_whole_gilbert_curve_flattens_an_array_in_one_step(sides):
    curve = (Curve.gilbert if len(sides) == 2 else Curve.gilbert3d)(*sides)
    keys = curve.encode(np.indices(sides).reshape(len(sides), -1).T).reshape(sides)
    assert (keys[tuple(curve.cells().T)] == np.arange(keys.size)).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Curve.hilbert(2000, 64), ValueError, "65536"),
        (lambda: Curve.hilbert(3, [8, 8]), ValueError, "each of the 3 axes"),
        (lambda: Curve.hilbert(3, []), ValueError, "empty"),
        (lambda: Curve.hilbert(3, [64, 64, 1]), ValueError, "at most 128"),
        (lambda: Curve.hilbert(64, 8).ranges([0] * 64, [1] * 64), ValueError, "at most 128 bits"),
        (lambda: Curve.hilbert(64, 8).neighbor(0, 0, 1), ValueError, "at most 128 bits"),
        (lambda: Curve.hilbert(64, 8).encode([[0] * 64], dtype="u8"), TypeError, "V64"),
        (lambda: Curve.hilbert(64, 8).decode(np.zeros(1, "V16")), TypeError, "64 each"),
        (lambda: Curve.hilbert(64, 8).decode([bytes(63)]), TypeError, "63 bytes, but must have 64"),
        (lambda: Curve.hilbert(1024, 16).decode(1 << 16384), ValueError, "is outside 0 to 0xfff"),
        (lambda: Curve.hilbert(3, 43).decode([b"\xff" * 17]), ValueError, "row 0"),
        (lambda: Curve.gilbert3d(4, 4, 4).ranges([0] * 3, [1] * 3), ValueError, "gilbert"),
        (lambda: Curve.gilbert(2**20, 2**20).cells(), ValueError, r"over 2\*\*32 cells"),
    ],
)
def test_what_a_curve_does_not_support_is_a_clear_error(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.usefixtures("fresh_folder")
@pytest.mark.parametrize(
    ("curve", "flags", "recorded", "kind"),
    [
        (Curve.hilbert(3, [32, 12, 12]), "--bits 32,12,12", {"bits": [32, 12, 12]}, pa.int64()),
        (
            Curve.morton(3, [60, 2, 50]),
            "--curve morton --bits 60,2,50",
            {"bits": [60, 2, 50]},
            pa.binary(16),
        ),
        (Curve.hilbert(3, 9), "--bits 9,9,9", {"bits": 9}, pa.int64()),
        (Curve.hilbert(3, 43), "--bits 43", {"bits": 43}, pa.binary(17)),
        (Curve.hilbert(64, 8), "--bits 8", {"bits": 8}, pa.binary(64)),
        (Curve.gilbert3d(9, 7, 5), "--curve gilbert --size 9x7x5", {"size": [9, 7, 5]}, pa.int64()),
    ],
)
def test_the_command_makes_the_same_keys_and_reads_them_back(curve, flags, recorded, kind):
    points = [*random_points(curve.sides).tolist(), [None] * curve.axes]
    expected = [curve.encode(point) for point in points]
    old, new = ([f"{letter}{axis}" for axis in range(curve.axes)] for letter in "ab")
    pq.write_table(
        pa.table([range(len(points)), *zip(*points, strict=True)], ["id", *old]), "in.parquet"
    )
    for output in ("keys.parquet", "keys.csv"):
        run(f"encode in.parquet --by {','.join(old)} {flags} -o {output}")
    run(f"encode keys.csv --by {','.join(old)} {flags} --column again -o again.csv")

    table = pq.read_table("keys.parquet")
    assert table["key"].type == kind
    keys = [int.from_bytes(k) if isinstance(k, bytes) else k for k in table["key"].to_pylist()]
    assert keys == expected
    assert (
        json.loads(table.schema.metadata[b"curvefold"])["keys"]["key"].items() >= recorded.items()
    )
    with open("again.csv") as file:
        texts = [line.strip().split(",")[-2:] for line in file][1:]
    assert texts == [["" if key is None else str(key)] * 2 for key in expected]

    for source in ("keys.parquet", f"keys.csv {flags}"):
        run(f"decode {source} --into {','.join(new)} -o back.parquet --force")
        assert [
            list(row.values()) for row in pq.read_table("back.parquet", columns=new).to_pylist()
        ] == points
    first = ",".join(map(str, points[0]))
    assert run(f"encode --point {first} {flags}").stdout == f"{expected[0]}\n"
    assert run(f"decode --key {expected[0]} --axes {curve.axes} {flags}").stdout == f"{first}\n"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("encode --point 1,2,3 --bits 8,8", 2, "each of the 3 axes"),
        ("encode --point 1,9 --bits 8,3", 1, "above 7, the last cell of 3 bits"),
        ("encode --point 1,2 --curve gilbert --size 4x4x4", 2, "3 axes with this --size"),
        (f"decode --key {2**129} --axes 3 --bits 43", 1, "above 2^129 - 1"),
        (f"decode --key {'9' * 900} --axes 3 --bits 43", 1, "above 2^129 - 1"),
        ("decode --key 2048 --bits 8,3", 1, "2 axes of 8,3 bits"),
        ("ranges --box 0:1,0:1,0:1 --bits 43", 2, "at most 128 bits"),
        ("ranges --box 0:1,0:1 --bits 4,3 --plot a.svg", 2, "the same --bits"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, code, message):
    assert message in run(arguments, code).stderr


@pytest.mark.usefixtures("fresh_folder")
@pytest.mark.parametrize("bits", [32, 50])
def test_stored_keys_reach_csv_as_decimal_numbers(bits):
    key = Curve.hilbert(3, bits).encode([1, 2, 3])
    pq.write_table(pa.table({"x": [1], "y": [2], "z": [3], "raw": [b"\x16"]}), "in.parquet")
    run(f"encode in.parquet --by x,y,z --bits {bits} -o keys.parquet")
    table = pq.read_table("keys.parquet").replace_schema_metadata()
    pq.write_table(table.set_column(4, "key", table["key"].cast(pa.binary())), "bare.parquet")
    for command in (
        "decode keys.parquet --into a,b,c",
        f"decode bare.parquet --into a,b,c --bits {bits}",
        "encode keys.parquet --by x,y --column other",
        "sort keys.parquet --by key",
    ):
        run(f"{command} -o out.csv --force")
        assert Path("out.csv").read_text().splitlines()[1].startswith(f"1,2,3,16,{key}")
    if bits == 50:
        assert "has 19 bytes" in run("decode bare.parquet --into a,b,c --bits 64", 1).stderr


def test_a_wide_key_may_be_padded_signed_or_have_a_point():
    key = Curve.hilbert(3, 50).encode([2**49, 2, 3])
    for text in (f"{key:080}", f"+{key}", f"{key}.0"):
        assert run(f"decode --key {text} --axes 3 --bits 50").stdout == f"{2**49},2,3\n"
    assert run(f"decode --key {0:080} --axes 3 --bits 32").stdout == "0,0,0\n"


def test_the_command_gives_ranges_for_unequal_bits():
    ranges = Curve.hilbert(3, [9, 3, 3]).ranges([100, 1, 2], [140, 5, 6], None)
    lines = run("ranges --box 100:140,1:5,2:6 --bits 9,3,3 --max-ranges 0").stdout.split()
    assert lines[1:] == [f"{start},{end},true" for start, end, _ in ranges]
