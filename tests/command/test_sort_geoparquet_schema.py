"""Sorted GeoParquet passes the format's own validator, which includes each version's schema."""

import os
from pathlib import Path

import geopandas as gpd
import pytest
import shapely
from helpers import faults

PUBLIC = os.environ.get("CURVEFOLD_PUBLIC_FILES")
PUBLIC_FILES = sorted(Path(PUBLIC).resolve().glob("geoparquet/*.parquet")) if PUBLIC else []


@pytest.mark.parametrize(
    "options",
    [
        {"schema_version": "1.0.0"},
        {"schema_version": "1.1.0", "write_covering_bbox": True},
        {"schema_version": "1.1.0", "geometry_encoding": "geoarrow"},
    ],
)
@pytest.mark.parametrize("flags", ["", "--no-bbox", "--rows-per-file 2"])
def test_merged_and_split_files_validate(sort, options, flags):
    for name, shapes in [("a", [shapely.box(0, 0, 1, 1), None]), ("b", [shapely.box(5, 5, 9, 9)])]:
        gpd.GeoDataFrame(geometry=shapes, crs="EPSG:3857").to_parquet(f"{name}.parquet", **options)
    sort(f"a.parquet b.parquet -o out/ {flags}")
    paths = list(Path("out").iterdir())
    assert len(paths) == (2 if "rows" in flags else 1)
    # GeoPandas gives a null geometry a box of nulls, not a null box, and its values are kept.
    inherited = faults("a.parquet") if "write_covering_bbox" in options else []
    assert [fault for path in paths for fault in faults(path)] == inherited


@pytest.mark.skipif(not PUBLIC, reason="CURVEFOLD_PUBLIC_FILES is not set")
@pytest.mark.parametrize("path", PUBLIC_FILES, ids=lambda path: path.name)
def test_public_files_validate(sort, path):
    Path("in.parquet").symlink_to(path)
    sort("in.parquet -o out.parquet")
    assert faults("out.parquet") == []


@pytest.mark.parametrize(
    ("right", "wrong"), [(b'"WKB"', b'"WKT"'), (b'"ProjectedCRS"', b'"NoSuchKindOf"')]
)
def test_the_validator_finds_a_fault(sort, right, wrong):
    gpd.GeoDataFrame(geometry=[shapely.Point(1, 2)], crs="EPSG:3857").to_parquet("in.parquet")
    sort("in.parquet -o out.parquet")
    Path("wrong.parquet").write_bytes(Path("out.parquet").read_bytes().replace(right, wrong))
    assert any("JSON Schema" in fault for fault in faults("wrong.parquet"))
