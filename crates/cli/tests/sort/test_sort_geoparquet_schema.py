"""Sorted GeoParquet validates against the published JSON schema of its version."""

import json
import os
from pathlib import Path

import geopandas as gpd
import jsonschema
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely
from referencing import Registry, Resource

PUBLIC = os.environ.get("CURVEFOLD_PUBLIC_FILES")
FOLDER = Path(PUBLIC or "", "geoparquet").resolve()
pytestmark = pytest.mark.skipif(not PUBLIC, reason="CURVEFOLD_PUBLIC_FILES is not set")


def geo(path):
    return json.loads(pq.read_metadata(path).metadata[b"geo"])


def validate(about):
    # A draft is judged by the release that it led to.
    version = about["version"].replace("2.0-dev", "2.0.0")
    schema = json.loads((FOLDER / f"schema-{version}.json").read_text())
    projjson = Path(pyproj.datadir.get_data_dir(), "projjson.schema.json").read_text()
    # The only outside reference is to PROJJSON, so nothing needs to be fetched.
    registry = Registry(retrieve=lambda _: Resource.from_contents(json.loads(projjson)))
    jsonschema.validate({**about, "version": version}, schema, registry=registry)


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
    for path in paths:
        validate(geo(path))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.parquet")), ids=lambda path: path.name)
def test_public_files_validate(sort, path):
    Path("in.parquet").symlink_to(path)
    sort("in.parquet -o out.parquet")
    validate(geo("out.parquet"))


@pytest.mark.parametrize("fault", [{"bbox": [0, 0, 1]}, {"crs": {"type": "no CRS"}}])
def test_the_schema_refuses_a_fault(fault):
    about = geo(FOLDER / "example-1.1.parquet")
    about["columns"]["geometry"].update(fault)
    with pytest.raises(jsonschema.ValidationError):
        validate(about)
