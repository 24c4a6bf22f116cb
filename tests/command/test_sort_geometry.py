"""GeoParquet keeps its encoding and CRS, and can be pruned."""

import json
import struct
import subprocess

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from helpers import command, write_wkb


def frame(shapes, crs="EPSG:4326", **columns):
    return gpd.GeoDataFrame({"id": range(len(shapes)), **columns}, geometry=list(shapes), crs=crs)


def grid():
    cells = np.random.default_rng(1).permutation(256)
    return shapely.points(cells // 16, cells % 16)


def geo(path):
    return json.loads(pq.read_metadata(path).metadata[b"geo"])


def write_native(sort, shapes, path, about):
    """Through Arrow IPC, as a GeoArrow column becomes Parquet's own type."""
    extension = {
        "ARROW:extension:name": "geoarrow.wkb",
        "ARROW:extension:metadata": json.dumps(about),
    }
    schema = pa.schema([pa.field("g", pa.binary(), metadata=extension)])
    with pa.ipc.new_file("native.arrow", schema) as file:
        file.write_table(pa.table([shapely.to_wkb(shapes)], schema=schema))
    sort(f"native.arrow -o {path} --force")


@pytest.mark.parametrize(
    ("options", "added"),
    [
        ({"schema_version": "1.0.0"}, ["bbox"]),
        ({"schema_version": "1.1.0", "write_covering_bbox": True}, []),
        ({"schema_version": "1.1.0", "geometry_encoding": "geoarrow"}, None),
    ],
)
@pytest.mark.parametrize("radius", [0, 0.25])
def test_shapes_cluster_and_geopandas_reads_them(sort, options, added, radius):
    if added is None:  # A native point has statistics of its own.
        added = ["bbox"] if radius else []
    before = frame(shapely.buffer(grid(), radius) if radius else grid(), "EPSG:3857")
    before.to_parquet("in.parquet", **options)
    sort("in.parquet -o out.parquet --row-group-size 16")
    after = gpd.read_parquet("out.parquet")
    assert after.crs == before.crs
    assert after.sort_values("id", ignore_index=True).equals(before)
    assert after[:16].total_bounds.tolist() == [-radius, -radius, 3 + radius, 3 + radius]
    assert pq.read_schema("out.parquet").names == pq.read_schema("in.parquet").names + added
    assert geo("out.parquet")["version"] == "1.1.0"
    assert len(gpd.read_parquet("out.parquet", bbox=(0.5, 0.5, 2.5, 1.5))) == 2


def test_a_covering_holds_its_point_and_takes_a_free_name(sort):
    frame([shapely.Point(-0.1, 43.592342377)], bbox=["mine"]).to_parquet("in.parquet")
    sort("in.parquet -o out.parquet")
    (row,) = pq.read_table("out.parquet").to_pylist()
    assert row["bbox"] == "mine"
    assert row["bbox_2"]["xmin"] < -0.1 < row["bbox_2"]["xmax"]
    assert row["bbox_2"]["ymin"] < 43.592342377 < row["bbox_2"]["ymax"]
    assert geo("out.parquet")["columns"]["geometry"]["covering"]["bbox"]["ymax"] == [
        "bbox_2",
        "ymax",
    ]

    sort("in.parquet -o bare.parquet --no-bbox")
    assert pq.read_schema("bare.parquet").names == pq.read_schema("in.parquet").names


def test_a_covering_whose_column_is_gone_is_made_again(sort):
    covering = {"bbox": {corner: ["bbox", corner] for corner in ["xmin", "ymin", "xmax", "ymax"]}}
    write_wkb("in.parquet", [shapely.Point(1, 2).wkb], covering=covering)
    sort("in.parquet -o out.parquet")
    [box] = pq.read_table("out.parquet")["bbox"].to_pylist()
    assert box == {"xmin": 1, "ymin": 2, "xmax": 1, "ymax": 2}


def test_every_kind_of_wkb_is_measured(sort):
    texts = [
        "POINT Z (1 2 3)",
        "LINESTRING (0 5, -3 7)",
        "MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0)), ((9 9, 9 8, 8 8, 9 9)))",
        "GEOMETRYCOLLECTION (POINT EMPTY, MULTIPOINT (1 1, 2 6), LINESTRING (7 0, 7 1))",
    ]
    shapes = shapely.set_srid(shapely.from_wkt(texts), 4326)
    extended = shapely.to_wkb(shapes, byte_order=0, include_srid=True)
    write_wkb("in.parquet", [*extended, *shapely.to_wkb(shapes, flavor="iso")])
    sort("in.parquet -o out.parquet")
    for row in pq.read_table("out.parquet").to_pylist():
        assert tuple(row["bbox"].values()) == shapely.from_wkb(row["g"]).bounds


@pytest.mark.parametrize("value", [b"", b"POINT (1 2)", struct.pack("<BII", 1, 7, 2**32 - 1)])
def test_broken_wkb_is_refused(sort, value):
    write_wkb("in.parquet", [value])
    assert 'column "g" holds a value that is not' in sort("in.parquet -o out.parquet", code=1)


def test_empty_shapes_stay_out_of_the_bounds(sort):
    nothing = [None, shapely.Point().wkb, shapely.Polygon().wkb]
    write_wkb("in.parquet", [*nothing, shapely.Point(5, 6).wkb])
    sort("in.parquet -o out.parquet")
    assert pq.read_table("out.parquet")["g"].to_pylist()[1:] == nothing
    assert pq.read_metadata("out.parquet").row_group(0).num_rows == 1
    assert geo("out.parquet")["columns"]["g"]["bbox"] == [5, 6, 5, 6]
    for values in [nothing, []]:
        write_wkb("in.parquet", values)
        sort("in.parquet -o out.parquet --force")
        assert "bbox" not in geo("out.parquet")["columns"]["g"]


def test_bounds_and_types_are_those_of_the_output(sort):
    write_wkb(
        "a.parquet", [shapely.box(0, 0, 1, 1).wkb], bbox=[0, 0, 1, 1], geometry_types=["Polygon"]
    )
    write_wkb("b.parquet", [shapely.Point(9, 9).wkb], geometry_types=["Point"])
    sort("a.parquet b.parquet -o out.parquet")
    assert geo("out.parquet")["columns"]["g"]["bbox"] == [0, 0, 9, 9]
    assert geo("out.parquet")["columns"]["g"]["geometry_types"] == ["Polygon", "Point"]
    sort("out.parquet -o parts --rows-per-file 1")
    assert geo("parts/part-00001.parquet")["columns"]["g"]["bbox"] == [9, 9, 9, 9]


def test_a_different_crs_is_named(sort):
    frame(grid()).to_parquet("a.parquet")
    frame(grid(), "EPSG:3857").to_parquet("b.parquet")
    message = sort("a.parquet b.parquet -o out.parquet", code=1)
    assert 'b.parquet: differs from a.parquet: the CRS of "geometry" is "EPSG:3857"' in message

    write_native(sort, grid(), "a.parquet", {"crs": "EPSG:4269"})
    write_native(sort, grid(), "b.parquet", {"crs": "EPSG:3857"})
    assert "EPSG:3857" in sort("a.parquet b.parquet -o out.parquet", code=1)


@pytest.mark.parametrize(
    ("edges", "kind"), [({}, "Geometry"), ({"edges": "spherical"}, "Geography")]
)
def test_native_types_keep_their_crs_and_have_statistics(sort, edges, kind):
    write_native(sort, grid(), "in.parquet", {"crs": "EPSG:4269", **edges})
    sort("in.parquet -o out.parquet --row-group-size 16")
    footer = pq.read_metadata("out.parquet")
    (column,) = footer.schema
    assert str(column.logical_type).startswith(f"{kind}(crs=EPSG:4269")
    box = footer.row_group(0).column(0).geo_statistics
    assert (box.xmin, box.ymin, box.xmax, box.ymax) == (0, 0, 3, 3)


def test_native_points_count_their_nulls_as_duckdb_needs_to_prune(sort):
    write_native(sort, [*grid(), None], "out.parquet", {})
    footer = pq.read_metadata("out.parquet")
    chunks = [footer.row_group(group).column(0) for group in range(footer.num_row_groups)]
    assert [chunk.statistics.null_count for chunk in chunks] == [0, 1]


def test_the_box_of_an_arc_holds_its_bulge(sort):
    write_wkb("in.parquet", [shapely.LineString([(-80, 60), (80, 60)]).wkb], edges="spherical")
    sort("in.parquet -o out.parquet")
    assert pq.read_table("out.parquet")["bbox"][0].as_py()["ymax"] > 84.3


def test_a_damaged_geometry_is_traced_to_its_file_and_row(sort):
    points = list(shapely.to_wkb(grid()))
    write_wkb("good.parquet", points)
    write_wkb("bad.parquet", [*points[:6], points[6][:-1], *points[7:]])
    expected = 'error: bad.parquet: row 7: column "g" holds a value that is not a point'
    assert sort("good.parquet bad.parquet -o out.parquet", code=1).startswith(expected)
    score = command("score good.parquet bad.parquet")
    assert subprocess.run(score, capture_output=True, text=True).stderr.startswith(expected)


@pytest.mark.parametrize(
    "inputs", ["bad.parquet", "bad.parquet a.parquet", "a.parquet bad.parquet"]
)
def test_metadata_that_is_not_json_is_traced_to_its_file(sort, inputs):
    write_wkb("a.parquet", shapely.to_wkb(grid()))
    pq.write_table(pq.read_table("a.parquet").replace_schema_metadata({"geo": "{"}), "bad.parquet")
    message = sort(f"{inputs} -o out.parquet", code=1)
    assert message.startswith('error: bad.parquet: the "geo" metadata is not JSON')
