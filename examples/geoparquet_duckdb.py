"""Sorts a GeoParquet file, so that DuckDB skips most of it in a box query.

Needs geopandas, pyarrow and duckdb. Writes places.parquet and sorted.parquet.
"""

import curvefold
import duckdb
import geopandas
import numpy as np

ROWS, GROUP = 100_000, 2048
WEST, SOUTH, EAST, NORTH = 2, 48, 3, 49

random = np.random.default_rng(0)
points = geopandas.points_from_xy(random.uniform(-10, 30, ROWS), random.uniform(35, 60, ROWS))
places = geopandas.GeoDataFrame({"id": range(ROWS)}, geometry=points, crs="EPSG:4326")
# sort would add the bbox column itself. It is here so that one query runs on both files.
places.to_parquet("places.parquet", write_covering_bbox=True, row_group_size=GROUP)

curvefold.sort("places.parquet", "sorted.parquet", row_group_size=GROUP, force=True)


def query(file: str) -> tuple[list[int], int]:
    """The places in the box, and the number of row groups that DuckDB's own log says it read."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute("CALL enable_logging('PhysicalOperator')")
        found = database.execute(
            """SELECT id FROM read_parquet(?)
               WHERE bbox.xmax >= ? AND bbox.ymax >= ? AND bbox.xmin <= ? AND bbox.ymin <= ?
               ORDER BY id""",
            [file, WEST, SOUTH, EAST, NORTH],
        ).fetchall()
        events = database.sql("SELECT event FROM duckdb_logs_parsed('PhysicalOperator')").fetchall()
    read, skipped = events.count(("ReadRowGroup",)), events.count(("SkipRowGroup",))
    print(f"{file}: {len(found)} places, from {read} of {read + skipped} row groups")
    return [place for (place,) in found], read


before, read_before = query("places.parquet")
after, read_after = query("sorted.parquet")
assert before == after == places.cx[WEST:EAST, SOUTH:NORTH]["id"].tolist()
assert 0 < read_after < read_before / 10
