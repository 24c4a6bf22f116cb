"""Folders as input and output lose no row, and double none."""

from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from helpers import contents, write_rows


def write_years(sort, years):
    pq.write_to_dataset(pa.table({"year": years, "x": range(len(years))}), "raw", ["year"])
    sort("raw -o in --by x")


def test_partitions_are_sorted_by_themselves(sort):
    table = pa.table({"year": [2023, 2024] * 50, "x": range(100, 0, -1)})
    pq.write_to_dataset(table, "in", ["year"])
    Path("in/_SUCCESS").touch()
    for inputs in ["in", "in/year=2023 in/year=2024"]:
        sort(f"{inputs} -o out --by x --force")
        after = ds.dataset("out", partitioning="hive").to_table().select(["year", "x"])
        assert (
            after.to_pylist()
            == table.sort_by([("year", "ascending"), ("x", "ascending")]).to_pylist()
        )


@pytest.mark.parametrize(
    ("mark", "kind"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_managed_table_is_not_read_as_a_folder(sort, mark, kind):
    Path("in/data").mkdir(parents=True)
    write_rows("in/data/a.parquet", 10)
    Path("in", mark).parent.mkdir()
    Path("in", mark).touch()
    for folder in ["in", "in/data"]:
        assert kind in sort(f"{folder} -o out.parquet --by x", code=1)


def test_a_second_sort_replaces_the_first_and_nothing_else(sort):
    write_rows("in.parquet", 100)
    sort("in.parquet -o out --by x --rows-per-file 10")
    assert "--force" in sort("in.parquet -o out --by x --rows-per-file 50", code=1)
    Path("out/notes.txt").write_text("mine")
    sort("out -o out --by y --rows-per-file 50 --force")
    assert sorted(contents()) == [
        "in.parquet",
        "out/notes.txt",
        "out/part-00000.parquet",
        "out/part-00001.parquet",
    ]
    assert Path("out/notes.txt").read_text() == "mine"

    write_rows("out/part-00007.parquet", 1)
    before = contents()
    assert "part-00007.parquet is a table" in sort("in.parquet -o out --by x --force", code=1)
    assert contents() == before


@pytest.mark.parametrize("output", ["in/year=2024", "in/year=2024/part-00001.parquet"])
def test_an_output_that_may_be_part_of_its_input_is_refused(sort, output):
    write_years(sort, [2023, 2024])
    before = contents()
    assert "is inside an input folder" in sort(f"in -o {output} --by x --force", code=1)
    assert contents() == before


@pytest.mark.parametrize("years", [[2023, 2024], [2024]])
def test_a_folder_is_not_replaced_by_a_part_of_itself(sort, years):
    write_years(sort, years)
    before = contents()
    assert "only part of it" in sort("in/year=2024 -o in --by x --force", code=1)
    assert contents() == before
    for folder in ["in", "in/year=2024"]:
        sort(f"{folder} -o {folder} --by x --force")
        assert ds.dataset("in", partitioning="hive").to_table()["year"].to_pylist() == years


def test_csv_partitions_get_the_same_types(sort):
    for year, row in [(2023, "5,10001,01/02/2020"), (2024, "5.5,00501,13/02/2020")]:
        Path(f"in/year={year}").mkdir(parents=True)
        Path(f"in/year={year}/a.csv").write_text(f"value,zip,day\n{row}\n")
    sort("in -o out.parquet --by day")
    table = pq.read_table("out.parquet")
    assert table["value"].to_pylist() == [5, 5.5]
    assert table["zip"].to_pylist() == ["10001", "00501"]
    assert list(map(str, table["day"].to_pylist())) == ["2020-02-01", "2020-02-13"]


def test_partitions_of_different_types_are_refused(sort):
    for year, value in [(2023, 5), (2024, "five")]:
        pq.write_to_dataset(pa.table({"year": [year], "x": [value]}), "in", ["year"])
    message = sort("in -o out --by x", code=1)
    assert all(part in message for part in ["year=2024", '"x" Utf8', '"x" Int64'])
    assert not Path("out").exists()


def test_compressed_csv_is_not_passed_over(sort):
    Path("in").mkdir()
    Path("in/a.csv").write_text("x\n1\n")
    Path("in/b.CSV.xz").touch()
    assert "b.CSV.xz: CSV is read from" in sort("in -o out.csv --by x", code=1)


def test_a_partition_of_csv_is_not_passed_over(sort):
    pq.write_to_dataset(pa.table({"year": [2024], "x": [1]}), "in", ["year"])
    Path("in/year=2023").mkdir()
    Path("in/year=2023/a.csv").write_text("x\n2\n")
    assert "a.csv: CSV cannot be read along" in sort("in -o out --by x", code=1)


def test_partitions_share_the_widest_of_their_types(sort):
    for year, file, nanoseconds in [(2023, 0, 1000), (2024, 1, 2000), (2024, 2, 2001)]:
        words = pa.array([f"{file}-{n}" for n in range(100)])
        table = {
            "time": pa.array([nanoseconds] * 100, pa.timestamp("ns")),
            "word": words.cast(pa.dictionary(pa.int8(), pa.string())),
        }
        Path(f"in/year={year}").mkdir(parents=True, exist_ok=True)
        path = f"in/year={year}/{file}.parquet"
        pq.write_table(pa.table(table), path, use_deprecated_int96_timestamps=True)
    sort("in -o out --by time")
    before, after = pq.read_table("in"), pq.read_table("out")
    assert after["time"] == before["time"]
    assert after["word"].to_pylist() == before["word"].to_pylist()


def test_several_files_cannot_go_to_standard_output(sort):
    write_years(sort, [2023, 2024])
    for flags in ["in", "in/year=2023 --rows-per-file 1"]:
        assert "must be a folder" in sort(f"{flags} -o - --by x", code=2)
