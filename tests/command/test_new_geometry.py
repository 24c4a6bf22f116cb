"""From coordinates, WKT, WKB and GeoArrow to GeoParquet that is valid and can be pruned."""

import json
from pathlib import Path

import geopandas as gpd
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely
from helpers import ROOT, faults, read_table, run, write_wkb

AIRPORTS = ROOT / "examples/airports.csv"
WKT = [
    "POINT (1 2)",
    "POINT Z (3 4 5)",
    "LINESTRING (10 10, 11 12)",
    "POLYGON ((20 20, 24 20, 24 24, 20 20), (22 21, 23 21, 23 22, 22 21))",
    "MULTIPOINT ((30 30), (31 31))",
    "GEOMETRYCOLLECTION (POINT (40 40), LINESTRING (41 41, 42 42))",
    "POLYGON EMPTY",
    None,
]
SHAPES = list(shapely.from_wkt(WKT))


def shapes_by_id(path, **options):
    return list(gpd.read_parquet(path, **options).sort_values("id").geometry)


def geo(path):
    return json.loads(pq.read_metadata(path).metadata[b"geo"])


def test_two_columns_become_points_that_geopandas_filters(sort):
    sort(f"{AIRPORTS} -o out.parquet --geometry longitude,latitude --row-group-size 64")
    assert faults("out.parquet") == [] and geo("out.parquet")["version"] == "1.1.0"
    whole = gpd.read_parquet("out.parquet")
    assert whole.crs == "OGC:CRS84" and list(whole.geometry.x) == list(whole["longitude"])
    found = gpd.read_parquet("out.parquet", bbox=(-75, 40, -73, 42))
    assert list(found["iata"]) == list(whole.cx[-75:-73, 40:42]["iata"]) != []
    assert json.loads(run("score out.parquet --json").stdout)["filters"][0]["read"] < 0.03


@pytest.mark.parametrize(
    "values",
    [
        WKT,
        [text and f"SRID=4326;{text.lower().replace(' z ', '')}" for text in WKT],
        shapely.to_wkb(SHAPES, flavor="iso"),
        shapely.to_wkb(shapely.set_srid(SHAPES, 4326), hex=True, byte_order=0, include_srid=True),
    ],
)
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_column_of_wkt_or_wkb_becomes_the_geometry(sort, values, suffix):
    frame = pl.DataFrame({"shape": list(values), "id": range(len(WKT))})
    if suffix == "csv" and frame["shape"].dtype == pl.Binary:
        frame = frame.with_columns(pl.col("shape").bin.encode("hex"))
    getattr(frame, f"write_{suffix}")(f"in.{suffix}")
    assert "2 rows have no value" in sort(f"in.{suffix} -o out.parquet --geometry shape")
    assert faults("out.parquet") == []
    assert shapes_by_id("out.parquet") == SHAPES
    # GeoPandas lets an empty geometry through any box, in its own files too.
    assert shapes_by_id("out.parquet", bbox=(11, 11, 21, 21)) == [*SHAPES[2:4], SHAPES[6]]


def test_other_coordinates_need_a_crs(sort):
    Path("in.csv").write_text("x,y\n1,2\n500000,4\n")
    message = sort("in.csv -o out.parquet --geometry x,y", code=1)
    assert "row 2" in message and "--crs" in message
    Path("crs.json").write_text(pyproj.CRS(3857).to_json())
    for flag, crs in [("crs.json", 3857), ("unknown", None)]:
        sort(f"in.csv -o out.parquet --geometry x,y --crs {flag} --force")
        assert gpd.read_parquet("out.parquet").crs == crs and faults("out.parquet") == []
    assert "PROJJSON" in sort("in.csv -o other.parquet --geometry x,y --crs EPSG:3857", code=1)
    assert "--geometry" in sort("in.csv -o other.parquet --by x --crs unknown", code=2)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("POINT (1)", "not WKT"),
        ("POINT (1 2) and more", "not WKT"),
        ("GEOMETRYCOLLECTION (" * 10_000, "not WKT"),
        ("POLYGON ((0 0, 1 1, 1 0))", "not closed"),
        ("POINT M (1 2 3)", "M values"),
        ("SRID=3857;POINT (1 2)", "--crs"),
        ("LINESTRING (0 0, 1 91)", "--crs"),
    ],
    ids=range(7),
)
def test_a_bad_shape_is_refused_with_its_row(sort, value, cause):
    pq.write_table(pa.table({"g": ["POINT (1 2)", value]}), "in.parquet")
    message = sort("in.parquet -o out.parquet --geometry g", code=1)
    assert "in.parquet: row 2" in message and cause in message


def test_wkt_as_text_and_geoparquet_without_a_geometry_get_a_warning(sort):
    pq.write_table(pa.table({"g": WKT, "id": range(len(WKT))}), "in.parquet")
    assert "--geometry g" in sort("in.parquet -o out.parquet --by g")
    assert "--geometry" in sort("in.parquet -o out.geoparquet --by id")
    assert "warning" not in sort("in.parquet -o out.geoparquet --geometry g --force")


def test_encode_takes_a_geometry_for_its_centre():
    write_wkb("in.parquet", [shapely.box(0, 0, 2, 4).wkb, None])
    run("encode in.parquet --by g --scheme s2 -o out.parquet")
    key = int(run("encode --point 1,2 --scheme s2").stdout)
    assert pq.read_table("out.parquet")["key"].to_pylist() == [key, None]
    assert "1.0:1.0,2.0:2.0" in run("encode in.parquet --by g --bounds auto -o auto.parquet").stderr


def save_geoarrow(table):
    with pa.ipc.new_file("in.arrow", table.schema) as file:
        file.write_table(table)


def as_geoarrow(encoding, array):
    about = {
        "ARROW:extension:name": f"geoarrow.{encoding}",
        "ARROW:extension:metadata": '{"crs":"EPSG:4326"}',
    }
    schema = pa.schema([("id", pa.int64()), pa.field("g", array.type, metadata=about)])
    return pa.table([range(len(array)), array], schema=schema)


BOXES = [shapely.box(i, i, i + 1, i + 2, ccw=True).normalize() for i in [30, 0, 20, 10]]


@pytest.mark.parametrize(
    "shapes", [BOXES, shapely.centroid(BOXES), [shapely.MultiPolygon([box]) for box in BOXES]]
)
@pytest.mark.parametrize("encoding", ["feather", "WKB", "separated", "interleaved"])
def test_geoarrow_becomes_geoparquet(sort, shapes, encoding):
    frame = gpd.GeoDataFrame({"id": range(4)}, geometry=list(shapes), crs=3857)
    options = {
        "geometry_encoding": "WKB" if encoding == "WKB" else "geoarrow",
        "interleaved": encoding == "interleaved",
    }
    frame.to_feather("in.arrow") if encoding == "feather" else save_geoarrow(
        pa.table(frame.to_arrow(**options))
    )
    sort("in.arrow -o out.parquet --row-group-size 1")
    assert faults("out.parquet") == [] and len(pl.read_parquet("out.parquet")) == 4
    assert (
        shapes_by_id("out.parquet") == list(shapes) and gpd.read_parquet("out.parquet").crs == 3857
    )
    assert shapes_by_id("out.parquet", bbox=(0, 0, 5, 5)) == [shapes[1]]


def union_of_points_and_lines():
    points = pa.array([{"x": 30.0, "y": 30.0}, {"x": 0.0, "y": 0.0}])
    lines = pa.array([[{"x": at, "y": at}, {"x": at + 1, "y": at}] for at in [20.0, 10.0]])
    kinds, offsets = pa.array([1, 1, 2, 2], pa.int8()), pa.array([0, 1, 0, 1], pa.int32())
    array = pa.UnionArray.from_dense(
        kinds, offsets, [points, lines], ["Point", "LineString"], [1, 2]
    )
    texts = [
        "POINT (30 30)",
        "POINT (0 0)",
        "LINESTRING (20 20, 21 20)",
        "LINESTRING (10 10, 11 10)",
    ]
    return "geometry", array, shapely.from_wkt(texts)


@pytest.mark.parametrize(
    ("encoding", "array", "shapes"),
    [
        ("wkt", pa.array([box.wkt for box in BOXES]), BOXES),
        (
            "box",
            pa.array(
                [
                    dict(zip(["xmin", "ymin", "xmax", "ymax"], box.bounds, strict=True))
                    for box in BOXES
                ]
            ),
            BOXES,
        ),
        union_of_points_and_lines(),
    ],
)
def test_the_rarer_geoarrow_encodings_are_geometries(sort, encoding, array, shapes):
    save_geoarrow(as_geoarrow(encoding, array))
    sort("in.arrow -o out.arrow --curve morton")
    assert read_table("out.arrow")["g"].to_pylist() == array.take([1, 3, 2, 0]).to_pylist()
    sort("in.arrow -o out.parquet")
    assert faults("out.parquet") == [] and all(shapely.equals(shapes_by_id("out.parquet"), shapes))


def test_geoparquet_0_4_becomes_valid_and_keeps_unknown_members(sort):
    column = {"encoding": "WKB", "geometry_type": "Point", "mine": 1}
    about = {"version": "0.4.0", "primary_column": "g", "columns": {"g": column}, "ours": 2}
    pq.write_table(
        pa.table({"g": [SHAPES[0].wkb]}, metadata={"geo": json.dumps(about)}), "in.parquet"
    )
    sort("in.parquet -o out.parquet")
    after = geo("out.parquet")
    assert faults("out.parquet") == [] and (after["ours"], after["columns"]["g"]["mine"]) == (2, 1)


def test_boxes_on_the_globe_hold_the_arcs_and_little_more(sort):
    random, ellipsoid, sphere = (
        np.random.default_rng(0),
        pyproj.Geod(ellps="WGS84"),
        pyproj.Geod(a=1),
    )
    starts = random.uniform([-170, -80], [110, 80], (300, 2))
    ends = starts + random.uniform([0, -9], [60, 9], (300, 2))
    write_wkb(
        "in.parquet",
        shapely.to_wkb(shapely.linestrings(np.stack([starts, ends], 1))),
        edges="spherical",
    )
    sort("in.parquet -o out.parquet")
    for row in pq.read_table("out.parquet").to_pylist():
        (start, end), box = shapely.from_wkb(row["g"]).coords, row["bbox"]
        for shape in [ellipsoid, sphere]:
            latitudes = np.array([start, *shape.npts(*start, *end, 500), end])[:, 1]
            assert (
                0 <= latitudes.min() - box["ymin"] < 0.4
                and 0 <= box["ymax"] - latitudes.max() < 0.4
            )


@pytest.mark.parametrize(
    ("text", "about", "inside"),
    [
        ("POLYGON ((0 80, 120 80, -120 80, 0 80))", {}, (170, 90)),
        ("LINESTRING (170 0, -170 1)", {}, (180, 0.5)),
        ("POLYGON ((0 0, 0 1, 1 1, 0 0))", {"orientation": "counterclockwise"}, (-100, -50)),
    ],
)
def test_boxes_on_the_globe_hold_poles_and_the_antimeridian(sort, text, about, inside):
    write_wkb("in.parquet", [shapely.from_wkt(text).wkb], edges="spherical", **about)
    sort("in.parquet -o out.parquet")
    assert shapely.box(*pq.read_table("out.parquet")["bbox"][0].as_py().values()).covers(
        shapely.Point(inside)
    )
