"""`optimize`, and URLs, from Python."""

from pathlib import Path

import curvefold
import pytest
from deltalake import DeltaTable, write_deltalake
from lakes import all_ids, append, as_parquet, files, points, recorded

pytestmark = pytest.mark.usefixtures("fresh_folder")


def test_optimize_goes_on_with_the_recorded_order():
    append("lake/day=1", 0, 5000)
    assert curvefold.optimize(Path("lake"), ["x", "y"], curve="morton").rows_rewritten == 5000
    new = append("lake/day=2", 5000, 10)
    planned = curvefold.optimize("lake", partition="day=2", dry_run=True)
    assert (planned.reasons, planned.bytes_added) == ({new: "new"}, None)
    done = curvefold.optimize("lake", file_size=10**6)
    assert (done.rows_rewritten, done.files_removed, done.files_added) == (10, 1, 1)
    assert [recorded(file)["curve"] for file in files()] == ["morton"] * 2
    assert curvefold.optimize("lake", queries="SELECT * FROM t WHERE x < 0.1").files_removed == 2
    assert all_ids() == list(range(5010))


def test_a_partition_that_fails_is_raised_after_the_others():
    append("lake/day=1", 0, 10).write_bytes(b"PAR1")
    append("lake/day=2", 10, 10)
    with pytest.raises(ValueError, match=r"day=1/from-0\.parquet"):
        curvefold.optimize("lake", "x")
    assert recorded(files("lake/day=2")[0])["columns"] == ["x"]


def test_storage_options_come_before_the_environment(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    options = {"endpoint_url": s3.proxy.url, "aws_allow_http": True, "aws_session_token": None}
    done = curvefold.sort(points(0, 100), f"{s3.url}/out/", "x", storage_options=options)
    assert done.files == [f"{s3.url}/out/part-00000.parquet"]
    assert curvefold.score(done.files, storage_options=options).rows == 100
    with pytest.raises(ValueError, match='`storage_options` has "regoin"'):
        curvefold.score(done.files, storage_options=options | {"regoin": "a"})


def test_a_delta_table_brings_its_settings_and_is_brought_up_to_date(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    options = {
        "AWS_ENDPOINT_URL": s3.proxy.url,
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
    }
    options["AWS_S3_ALLOW_UNSAFE_RENAME"] = "false"
    for location in ["a 100% lake", f"{s3.url}/a lake"]:
        write_deltalake(location, points(0, 100), storage_options=options)
        table = DeltaTable(location, storage_options=options)
        assert curvefold.optimize(table, where="x < 0.1").rows_rewritten == 100
        assert (table.version(), curvefold.score(table).rows) == (1, 100)
        assert curvefold.sort(table, "out.parquet", "x", force=True).rows == 100


def test_failures_in_a_store_are_those_of_files(s3):
    s3.put("private.parquet", as_parquet(points(0, 10)))
    with pytest.raises(FileNotFoundError):
        curvefold.score(f"{s3.url}/none.parquet")
    with pytest.raises(PermissionError):
        curvefold.score(f"{s3.url}/private.parquet", "x", anonymous=True)
    with pytest.raises(FileExistsError):
        curvefold.sort(points(0, 10), f"{s3.url}/private.parquet", "x")
    with pytest.raises(ValueError, match="Delta or Iceberg"):
        curvefold.optimize(f"{s3.url}/", "x")


def test_a_delta_table_at_an_earlier_version_is_not_taken_for_the_latest():
    write_deltalake("lake", points(0, 3))
    write_deltalake("lake", points(3, 1), mode="overwrite")
    earlier = DeltaTable("lake", version=0)
    for read in [
        lambda: curvefold.sort(earlier, "a.parquet", "x"),
        lambda: curvefold.score(earlier, "x"),
    ]:
        with pytest.raises(ValueError, match="version 0, but only the latest, 1"):
            read()
    stream = earlier.to_pyarrow_dataset().scanner().to_reader()
    assert curvefold.sort(stream, "a.parquet", "x").rows == 3
    assert curvefold.optimize(earlier, "x", dry_run=True, anonymous=True).rows_rewritten == 1
