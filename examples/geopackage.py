"""Turns a GeoPackage, a Shapefile or GeoJSON into sorted GeoParquet, without loading it whole.

Needs pyogrio, and geopandas to make the inputs and check the result. Writes airports.*.
"""

from pathlib import Path

import curvefold
import geopandas
import pandas as pd
import pyogrio

rows = pd.read_csv(Path(__file__).with_name("airports.csv"))
points = geopandas.points_from_xy(rows["longitude"], rows["latitude"])
airports = geopandas.GeoDataFrame(rows, geometry=points, crs="EPSG:4326")

for source in ["airports.gpkg", "airports.shp", "airports.geojson"]:
    airports.to_file(source)

    with pyogrio.open_arrow(source) as (_, stream):
        curvefold.sort(stream, "airports.parquet", row_group_size=128, force=True)

    found = geopandas.read_parquet("airports.parquet", bbox=(-75, 40, -73, 42))
    print(f"{source}: {len(found)} airports round New York")
    assert found.crs == airports.crs
    assert sorted(found["iata"]) == sorted(airports.cx[-75:-73, 40:42]["iata"])
