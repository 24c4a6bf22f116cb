"""Has a release write the files that later ones must read: `make.py BINARY NEW_FOLDER`.

`keys.*` have a column for each kind of key. `expected.json` has the flags that made each, and the
release's own decoding of it. `optimized` has a partition on a curve, and one in a stored tree.
"""

import contextlib
import json
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 12
PLANE = "--by lon,lat --bounds -180:180,-90:90"
SPACE = "--by lon,lat,height --bounds -180:180,-90:90,-0.1:8848.86"
CURVE_KINDS = {
    "cells_2d": "--by x,y",
    "cells_3d": "--by x,y,z",
    "cells_10_bits": "--by x,y --bits 10",
    "cells_64_bit_key": "--by x,y --bits 32",
    "cells_128_bit_key": "--by wide_x,wide_y --bits 64",
    "bounds_2d": PLANE,
    "bounds_3d": SPACE,
    "bounds_auto": "--by lon,lat --bounds auto",
    "bounds_clamped": "--by lon,lat --bounds -50:50,-20:20 --clamp",
    "bounds_64_bit_key": f"{PLANE} --bits 32",
    "bounds_96_bit_key": f"{SPACE} --bits 32",
    "cells_wide_key": "--by wide_x,wide_y,x --bits 64",
    "cells_unequal_bits": "--by x,y,z --bits 20,10,12",
    "bounds_unequal_bits": f"{PLANE} --bits 30,12",
}
KINDS = {
    **{
        f"{curve}_{name}": f"{flags} --curve {curve}"
        for curve in ("hilbert", "morton")
        for name, flags in CURVE_KINDS.items()
    },
    "gilbert": "--by x,y --curve gilbert --size 1920x1080",
    "gilbert_cuboid": "--by x,y,z --curve gilbert --size 1100x1025x1300",
    "s2": "--by lon,lat --scheme s2",
    "s2_signed": "--by lon,lat --scheme s2-signed --level 20",
    "s2_token": "--by lon,lat --scheme s2-token --level 13",
    "geohash": "--by lon,lat --scheme geohash --level 7",
    "tile": "--by lon,lat --scheme tile --level 14",
    "quadkey": "--by lon,lat --scheme quadkey --level 12",
    "pmtiles": "--by lon,lat --scheme pmtiles --level 15",
    "geopandas": f"{PLANE} --scheme geopandas --level 11",
    "flatgeobuf": f"{PLANE} --scheme flatgeobuf",
}


def points() -> pa.Table:
    """The last row is null."""
    draw = random.Random(1)
    columns = {"id": pa.array(range(ROWS))}
    for name in ("x", "y", "z"):
        columns[name] = pa.array([*draw.sample(range(1024), ROWS - 1), None])
    for name in ("wide_x", "wide_y"):
        values = [draw.getrandbits(64) for _ in range(ROWS - 1)]
        columns[name] = pa.array([*values, None], pa.uint64())
    for name, low, high in [("lon", -180, 180), ("lat", -85, 85), ("height", 0, 8000)]:
        columns[name] = pa.array([*(draw.uniform(low, high) for _ in range(ROWS - 1)), None])
    return pa.table(columns)


def geoparquet(table: pa.Table) -> pa.Table:
    rows = table.drop_null().to_pylist()
    shapes = [struct.pack("<BIdd", 1, 1, row["lon"], row["lat"]) for row in rows]
    columns = {"geometry": {"encoding": "WKB", "geometry_types": ["Point"]}}
    geo = json.dumps({"version": "1.0.0", "primary_column": "geometry", "columns": columns})
    return pa.table({"id": table["id"], "geometry": [*shapes, None]}, metadata={"geo": geo})


def write_partitions(folder: Path) -> None:
    """Also `queries.sql`, which is mixed enough for a tree to beat a curve."""
    draw = random.Random(2)
    rows = pa.table({name: draw.sample(range(1000), 400) for name in ("x", "y", "z")})
    for name in ("curve", "tree"):
        (folder / f"layout={name}").mkdir(parents=True)
        pq.write_table(rows, folder / f"layout={name}/new.parquet")
    filters = [
        f"x < 500 AND y BETWEEN {low} AND {low + 20}; FROM t WHERE x >= 500 AND z = {low}"
        for low in range(0, 1000, 40)
    ]
    Path("queries.sql").write_text("".join(f"FROM t WHERE {both};\n" for both in filters))


def write_files(binary: Path, folder: Path) -> None:
    def run(arguments: str) -> None:
        subprocess.run([binary, *arguments.split()], check=True)

    pq.write_table(points(), "points.parquet")
    pq.write_table(geoparquet(points()), "places.parquet")
    for extension in ("parquet", "arrow"):
        source, keys = "points.parquet", f"{folder}/keys.{extension}"
        for name, flags in KINDS.items():
            run(f"encode {source} {flags} --column {name} -o {keys} --force")
            source = keys
        run(f"sort {keys} --by lon,lat -o {folder}/sorted-keys.{extension}")
        run(f"sort places.parquet -o {folder}/sorted-places.{extension}")
        flags = "points.parquet --by lon,lat --row-group-size 8"
        run(f"sort {flags} --curve morton --scale linear,rank -o {folder}/sorted.{extension}")
        run(f"sort {flags} --rows-per-file 8 -o {folder}/folder.{extension}")

    write_partitions(folder / "optimized")
    optimize = f"optimize {folder}/optimized --row-group-size 32 --partition"
    run(f"{optimize} layout=curve --by x,z --curve morton")
    run(f"{optimize} layout=tree --queries queries.sql")

    lines = []
    for name, flags in KINDS.items():
        axes = [f"decoded_{axis}" for axis in flags.split()[1].split(",")]
        into = ",".join(axes)
        run(f"decode {folder}/keys.parquet --column {name} --into {into} -o out.parquet --force")
        decoded = pq.read_table("out.parquet", columns=axes)
        entry = {
            "flags": flags,
            "type": str(decoded[0].type),
            "decoded": list(decoded.to_pydict().values()),
        }
        lines.append(f'"{name}": {json.dumps(entry)}')
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    binary, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        # The commands are split at spaces, which the folder's own path may have.
        Path("release").symlink_to(folder)
        write_files(binary, Path("release"))
