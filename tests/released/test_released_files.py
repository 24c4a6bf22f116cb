"""What a release wrote is read as it was then, and the same points get the same keys."""

import json
import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from helpers import read_table, run

ROWS = 12
HERE = Path(__file__).parent
EXPECTED = {
    path.parent.name: json.loads(path.read_text()) for path in sorted(HERE.glob("*/expected.json"))
}
# Their centres come from the platform's maths library.
INEXACT = ("s2", "tile", "quadkey", "pmtiles")

each_release = pytest.mark.parametrize("release", EXPECTED)
each_key = pytest.mark.parametrize(
    ("release", "column"), [(release, name) for release in EXPECTED for name in EXPECTED[release]]
)
each_format = pytest.mark.parametrize("extension", ["parquet", "arrow"])
each_sorted_table = pytest.mark.parametrize(
    ("name", "by"),
    [
        ("sorted", "lon,lat"),
        ("folder", "lon,lat"),
        ("sorted-keys", "lon,lat"),
        ("sorted-places", "geometry"),
    ],
)


@pytest.fixture(autouse=True)
def copy_of_the_files(release, tmp_path, monkeypatch):
    shutil.copytree(HERE / release, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def footer(path):
    if path.endswith(".parquet"):
        return json.loads(pq.read_metadata(path).metadata[b"curvefold"])
    return json.loads(read_table(path).schema.metadata[b"curvefold"])


def assert_decodes(path, release, column):
    expected = EXPECTED[release][column]
    axes = [f"axis_{number}" for number in range(len(expected["decoded"]))]
    run(f"decode {path} --column {column} --into {','.join(axes)} -o decoded.arrow --force")
    table = read_table("decoded.arrow").sort_by("id")
    for axis, values in zip(axes, expected["decoded"], strict=True):
        assert str(table[axis].type) == expected["type"]
        if column.startswith(INEXACT):
            values = [value and pytest.approx(value, rel=1e-13) for value in values]
        assert table[axis].to_pylist() == values


@each_key
@each_format
@pytest.mark.parametrize("name", ["keys", "sorted-keys"])
def test_keys_are_decoded_from_the_footer_alone(release, column, extension, name):
    assert_decodes(f"{name}.{extension}", release, column)


@each_key
@each_format
def test_the_same_points_get_the_same_keys(release, column, extension):
    before, after = f"keys.{extension}", f"again.{extension}"
    run(f"encode {before} {EXPECTED[release][column]['flags']} --column again -o {after}")
    old, new = read_table(before)[column], read_table(after)["again"]
    assert (new.type, new.to_pylist()) == (old.type, old.to_pylist())
    entries = footer(after)["keys"]
    assert entries.pop("again").items() >= footer(before)["keys"][column].items()
    assert entries == footer(before)["keys"]


@each_release
@each_format
@each_sorted_table
def test_a_sorted_table_can_be_sorted_again(name, by, extension):
    before = read_table(f"{name}.{extension}").sort_by("id")
    assert before["id"].to_pylist() == list(range(ROWS))
    run(f"sort {name}.{extension} --by {by} -o again.{extension}")
    assert read_table(f"again.{extension}").sort_by("id") == before


@each_release
@each_sorted_table
def test_a_sorted_table_can_be_scored(name, by):
    score = json.loads(run(f"score {name}.parquet --by {by} --json").stdout)
    assert score["rows"] == ROWS
    assert {column["groups_without_statistics"] for column in score["columns"]} == {0}


@each_release
@each_format
def test_another_sort_keeps_the_keys(release, extension):
    run(f"sort sorted-keys.{extension} --by x,y -o again.{extension}")
    assert footer(f"again.{extension}")["keys"] == footer(f"keys.{extension}")["keys"]
    assert_decodes(f"again.{extension}", release, "morton_bounds_3d")


@each_release
def test_geoparquet_keeps_its_geometry_and_covering():
    run("sort sorted-places.parquet -o again.parquet")
    before, after = (
        json.loads(pq.read_metadata(path).metadata[b"geo"])["columns"]["geometry"]
        for path in ("sorted-places.parquet", "again.parquet")
    )
    assert (after["covering"], after["bbox"]) == (before["covering"], before["bbox"])


@each_release
@each_format
@pytest.mark.parametrize("source", ["sorted", "folder"])
def test_a_folder_is_known_as_ours_and_replaced_by_force(source, extension):
    folder = f"folder.{extension}"
    assert len(os.listdir(folder)) > 1
    sort = f"sort {source}.{extension} --by id -o {folder}"
    assert "--force" in run(sort, code=1).stderr
    run(f"{sort} --force")
    assert len(os.listdir(folder)) == 1
    assert read_table(folder)["id"].to_pylist() == list(range(ROWS))


@pytest.mark.parametrize("release", [path.parent.name for path in HERE.glob("*/optimized")])
@pytest.mark.parametrize(("layout", "curve"), [("curve", "morton"), ("tree", "tree")])
def test_optimize_knows_its_runs_and_goes_on_with_their_order(layout, curve):
    def only_file():
        [file] = Path(f"optimized/layout={layout}").iterdir()
        return str(file)

    def rows_rewritten(flags=""):
        done = run(f"optimize optimized --partition layout={layout} --json {flags}")
        return json.loads(done.stdout)["rows_rewritten"]

    assert rows_rewritten() == 0
    order, rows = footer(only_file()), pq.ParquetFile(only_file()).read()
    assert order["curve"] == curve
    pq.write_table(rows.sort_by("y"), only_file())
    assert rows_rewritten("--full --row-group-size 32") == len(rows)
    assert footer(only_file()).items() >= order.items()
    if curve == "tree":
        assert pq.ParquetFile(only_file()).read() == rows
