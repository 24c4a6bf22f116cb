"""Iceberg tables, read back by pyiceberg and DuckDB."""

import os
import signal
import uuid
from datetime import date, datetime, time
from decimal import Decimal

import curvefold
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from lakes import points
from logged import catalog, data_files, delete_positions, iceberg_rows, rows
from pyiceberg import transforms, types
from pyiceberg.conversions import from_bytes
from pyiceberg.exceptions import CommitFailedException, CommitStateUnknownException
from pyiceberg.io.pyarrow import PyArrowFile
from pyiceberg.manifest import DataFileContent

pytestmark = pytest.mark.usefixtures("fresh_folder")


def batch(start, count=100):
    days = [datetime(2026, 1, 1 + i % 2, i % 24) for i in range(count)]
    return points(start, count, at=days, small=pa.array(range(count), pa.int32()))


def make(version=2, **properties):
    table = catalog(**properties).create_table(
        "db.t", batch(0).schema, properties={"format-version": str(version)}
    )
    with table.update_spec() as spec:
        spec.add_field("at", transforms.DayTransform(), "day")
    for start in [0, 100]:
        table.append(batch(start))
    return table


def read(table, **options):
    return rows(table.refresh().scan(**options).to_arrow())


def counts(done):
    return done.rows_rewritten, done.files_removed, done.files_added


def operations(table):
    return [snapshot.summary.operation.value for snapshot in table.refresh().snapshots()]


@pytest.mark.parametrize("version", [1, 2])
def test_it_commits_a_replace_and_then_takes_only_what_is_new(version):
    table = make(version)
    before, start = read(table), table.current_snapshot()
    assert counts(curvefold.optimize(table, ["x", "y"], dry_run=True)) == (200, 4, 2)
    assert counts(curvefold.optimize(table, ["x", "y"])) == (200, 4, 2)
    summary = table.current_snapshot().summary
    assert [summary.operation.value, summary["total-records"], summary["total-data-files"]] == [
        "replace",
        "200",
        "2",
    ]
    assert (
        read(table) == iceberg_rows(table) == read(table, snapshot_id=start.snapshot_id) == before
    )
    assert {
        entry["sequence_number"]
        for entry in table.inspect.entries().select(["status", "sequence_number"]).to_pylist()
        if entry["status"] == 1
    } == {start.sequence_number}
    assert len(list(table.scan("at >= '2026-01-02T00:00:00'").plan_files())) == 1

    table.append(batch(200, 2000))
    assert counts(curvefold.optimize(table)) == (2200, 4, 2)
    table.append(batch(2200, 4))
    assert counts(curvefold.optimize(table, partition="day=2026-01-02")) == (2, 1, 1)
    assert counts(curvefold.optimize(table)) == (2, 1, 1)
    assert counts(curvefold.optimize(table)) == (0, 0, 0)
    score = curvefold.score(table, where="at < '2026-01-02'")
    assert (score.rows, score.queries.files_opened) == (2204, 0.5)


def test_files_of_earlier_specs_and_schemas_are_read_by_field_id():
    table = make()
    curvefold.optimize(table, ["x", "small"])
    with table.update_spec() as spec:
        spec.remove_field("day")
        spec.add_field("id", transforms.BucketTransform(2), "bucket")
    table.append(batch(200))
    with table.update_schema() as schema:
        schema.delete_column("y").rename_column("x", "east").update_column(
            "small", types.LongType()
        )
    with table.update_schema() as schema:
        schema.add_column("y", types.StringType())
    before = read(table)
    assert counts(curvefold.optimize(table, full=True)) == (300, 4, 4)
    assert read(table) == iceberg_rows(table) == before
    assert sorted(file.spec_id for file in data_files(table)) == [1, 1, 2, 2]
    assert [column.name for column in curvefold.score(table).columns] == ["east", "small"]


def test_the_order_outlasts_a_rewrite_of_every_file():
    table = make()
    curvefold.optimize(table, "y")
    table.overwrite(batch(500))
    curvefold.optimize(table)
    assert [column.name for column in curvefold.score(table).columns] == ["y"]


@pytest.mark.parametrize(
    "values",
    [
        pa.array([None, "__HIVE_DEFAULT_PARTITION__", ""]),
        pa.array([0, Decimal("1E-8"), Decimal("-12.5")], pa.decimal128(18, 8)),
    ],
)
def test_each_partition_keeps_its_value(values):
    table = catalog().create_table("db.t", points(0, 3, p=values).schema)
    table.update_spec().add_identity("p").commit()
    table.append(points(0, 3, p=values))
    before = sorted(repr(file.partition) for file in data_files(table)), read(table)
    curvefold.optimize(table, "x")
    assert (sorted(repr(file.partition) for file in data_files(table)), read(table)) == before


def test_a_column_that_was_added_with_a_default_has_it_in_the_old_rows():
    table = make()
    with table.update_schema() as schema:
        schema.add_column("number", types.LongType(), default_value=3)
        schema.add_column("on", types.DateType(), default_value="2026-01-02")
    before = read(table)
    curvefold.optimize(table, "x")
    assert read(table) == before and set(table.scan().to_arrow()["number"].to_pylist()) == {3}


def test_added_files_are_read_by_the_name_mapping():
    table = catalog().create_table("db.t", batch(0).schema)
    pq.write_table(batch(0), "theirs.parquet")
    table.add_files([os.path.abspath("theirs.parquet")])
    with table.update_schema() as schema:
        schema.rename_column("x", "east")
    before = read(table)
    with table.transaction() as change:
        change.remove_properties("schema.name-mapping.default")
    with pytest.raises(ValueError, match="no name mapping"):
        curvefold.optimize(table, "east")
    mapping = table.schemas()[0].name_mapping.model_dump_json()
    with table.transaction() as change:
        change.set_properties({"schema.name-mapping.default": mapping})
    curvefold.optimize(table, "east")
    assert read(table) == before


def test_every_type_keeps_its_values_and_has_true_bounds():
    nested = pa.struct(
        {"a": pa.list_(pa.int64()), "m": pa.map_(pa.string(), pa.float64()), "n": pa.int32()}
    )
    columns = {
        "float": [float("nan"), -1.5, 2.0],
        "single": pa.array([-1.5, 2.0, None], pa.float32()),
        "text": ["a" * 300, "é" * 300, None],
        "bytes": [b"\x00" * 20, b"\x01" + b"\xff" * 20, None],
        "fixed": pa.array([b"ab", b"cd", None], pa.binary(2)),
        "uuid": pa.array([uuid.UUID(int=n).bytes for n in [1, 2**127, 5]], pa.uuid()),
        "exact": pa.array([Decimal("-1.28"), Decimal(10) ** 30, None], pa.decimal128(38, 2)),
        "short": pa.array([Decimal("-0.1"), Decimal("0.9"), None], pa.decimal128(1, 1)),
        "on": [date(1, 1, 1), date(1970, 1, 2), None],
        "time": [time(0, 0, 0, 1), time(0, 0, 1), None],
        "flag": [True, False, None],
        "nested": pa.array([{"a": [1], "m": [("k", 1.0)], "n": 7}, None, {}], nested),
    }
    table = catalog().create_table("db.t", pa.table(columns).schema)
    table.append(pa.table(columns))
    before = read(table), iceberg_rows(table)
    curvefold.optimize(table, ["float", "nested.n"])
    assert (read(table), iceberg_rows(table)) == before
    [file], schema = data_files(table), table.schema()
    bounds = {
        schema.find_column_name(i): [
            from_bytes(schema.find_type(i), own) for own in [low, file.upper_bounds[i]]
        ]
        for i, low in file.lower_bounds.items()
    }
    assert bounds == {
        "single": [-1.5, 2.0],
        "text": ["a" * 16, "é" * 15 + "ê"],
        "bytes": [b"\x00" * 16, b"\x02"],
        "fixed": [b"ab", b"cd"],
        "uuid": [uuid.UUID(int=n).bytes for n in [1, 2**127]],
        "exact": [Decimal("-1.28"), Decimal(10) ** 30],
        "short": [Decimal("-0.1"), Decimal("0.9")],
        "on": [-719162, 1],
        "time": [1, 10**6],
        "flag": [False, True],
        "nested.n": [7, 7],
    }
    assert dict(file.nan_value_counts) == {1: 1, 2: 0}


def test_deleted_rows_stay_deleted_and_many_make_a_file_due():
    table = make()
    curvefold.optimize(table, ["x", "y"], row_group_size=16)
    file = data_files(table)[0]
    for positions, written in [([0, 17, 99], 0), (list(range(10, 30)), 78), ([], 0)]:
        if positions:
            delete_positions(table, file, positions)
        before = read(table)
        assert curvefold.score(table).rows == len(before)
        assert curvefold.optimize(table).rows_rewritten == written
        assert read(table) == iceberg_rows(table) == before
    assert len(before) == 178


def test_equality_deletes_and_version_3_are_refused_by_name():
    table = make()
    delete_positions(table, data_files(table)[0], [0], DataFileContent.EQUALITY_DELETES)
    with pytest.raises(ValueError, match="equality deletes"):
        curvefold.optimize(table, "x")
    table.metadata = table.metadata.model_copy(update={"format_version": 3})
    with pytest.raises(ValueError, match="format version 3"):
        curvefold.score(table, "x")


def at_commit(table, monkeypatch, *acts):
    """Each act meets one attempt of ours to commit, with another handle on the table."""
    waiting, real = list(acts), table.catalog.commit_table

    def commit(*arguments):
        if waiting:
            waiting.pop(0)(catalog().load_table("db.t"), lambda: real(*arguments))
        return real(*arguments)

    monkeypatch.setattr(table.catalog, "commit_table", commit)


def test_appends_that_win_the_race_never_fail_us(monkeypatch):
    table = make()
    appends = (lambda rival, _, n=n: rival.append(batch(n, 10)) for n in range(200, 280, 10))
    at_commit(table, monkeypatch, *appends)
    curvefold.optimize(table, ["x", "y"])
    assert operations(table) == ["append"] * 10 + ["replace"]
    assert sorted(table.scan().to_arrow()["id"].to_pylist()) == list(range(280))


@pytest.mark.parametrize(
    "act",
    [
        lambda rival: rival.delete("id = 1"),
        lambda rival: delete_positions(rival, data_files(rival)[0], [3]),
        lambda rival: curvefold.optimize(rival, "id", partition="day=2026-01-01"),
    ],
)
def test_a_change_to_an_input_fails_only_its_piece(monkeypatch, act):
    table, theirs = make(), []
    at_commit(table, monkeypatch, lambda rival, _: (act(rival), theirs.append(read(rival))))
    with pytest.raises(
        ValueError, match=r"1 partition could not.*\n.*day=2026-01-0.: another writer"
    ):
        curvefold.optimize(table, ["x", "y"])
    assert read(table) == iceberg_rows(table) == theirs[0]
    assert table.current_snapshot().summary["added-data-files"] == "1"


def test_a_rollback_of_deletes_or_a_new_schema_stops_the_commit(monkeypatch):
    table = make()
    earlier, before = table.current_snapshot().snapshot_id, read(table)
    delete_positions(table, data_files(table)[0], [3])
    at_commit(
        table,
        monkeypatch,
        lambda rival, _: rival.manage_snapshots().rollback_to_snapshot(earlier).commit(),
    )
    with pytest.raises(ValueError, match="another writer"):
        curvefold.optimize(table, "x")
    assert read(table) == before
    at_commit(
        table, monkeypatch, lambda rival, _: rival.update_schema().delete_column("y").commit()
    )
    with pytest.raises(ValueError, match="changed the table's schema"):
        curvefold.optimize(table, "x")


@pytest.mark.parametrize(
    "error", [CommitStateUnknownException, CommitFailedException, TimeoutError]
)
def test_a_lost_reply_gives_one_commit(monkeypatch, error):
    def lose(_, send):
        send()
        raise error

    table = make()
    before = read(table)
    at_commit(table, monkeypatch, lose)
    assert counts(curvefold.optimize(table, "x")) == (200, 4, 2)
    assert (operations(table)[2:], read(table)) == (["replace"], before)


def test_a_commit_that_arrives_after_we_gave_up_has_its_files(monkeypatch):
    def hold(_, send):
        held.append(send)
        raise CommitStateUnknownException

    table, held = make(), []
    before = read(table)
    at_commit(table, monkeypatch, hold)
    with pytest.raises(CommitStateUnknownException):
        curvefold.optimize(table, "x")
    held[0]()
    assert (operations(table)[2:], read(table)) == (["replace"], before)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_kill_before_any_file_of_the_commit_leaves_the_rows():
    def die_at(step):
        created, create = [], PyArrowFile.create

        def counted(*arguments, **options):
            created.append(1)
            if len(created) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return create(*arguments, **options)

        PyArrowFile.create = counted
        curvefold.optimize(catalog().load_table("db.t"), "x")
        os._exit(0)

    table, step, status = make(), 0, 1
    before = read(table)
    while status:
        step += 1
        status = os.waitpid(os.fork() or die_at(step), 0)[1]
        assert read(table) == before
    assert step > 5 and operations(table)[2:] == ["replace"]


def test_the_catalogs_storage_settings_are_used(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    keys = {"s3.access-key-id": "catalog", "s3.secret-access-key": "hush", "s3.region": "us-east-1"}
    table = make(
        warehouse=s3.url,
        uri="sqlite:///:memory:",
        **keys,
        **{"s3.endpoint": s3.client.meta.endpoint_url},
    )
    before = read(table)
    done = curvefold.optimize(table, ["x", "y"])
    assert counts(done) == (200, 4, 2) and all(file.startswith(s3.url) for file in done.reasons)
    assert read(table) == before


@pytest.mark.parametrize("is_expired", [False, True])
def test_a_commit_that_is_reported_as_a_conflict_keeps_its_files(monkeypatch, is_expired):
    """The catalog then shows an old state once, or no longer has our snapshot."""

    def mislead(*request):
        monkeypatch.setattr(owner, "commit_table", send)
        send(*request)
        if is_expired:
            other = load("db.t")
            ours = other.current_snapshot().snapshot_id
            other.append(batch(200))
            other.maintenance.expire_snapshots().by_id(ours).commit()
        else:
            states = [old]
            monkeypatch.setattr(owner, "load_table", lambda n: states.pop() if states else load(n))
        raise CommitFailedException

    table = make()
    owner = table.catalog
    send, load, old = owner.commit_table, owner.load_table, owner.load_table("db.t")
    monkeypatch.setattr(owner, "commit_table", mislead)
    assert counts(curvefold.optimize(table, "x")) == (200, 4, 2)
    assert len(read(table)) == (300 if is_expired else 200)


def test_a_commit_to_another_branch_does_not_fail_ours(monkeypatch):
    def overtake(*request):
        monkeypatch.setattr(owner, "commit_table", send)
        owner.load_table("db.t").append(batch(200), branch="trial")
        return send(*request)

    table = make()
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "trial").commit()
    owner, send, before = table.catalog, table.catalog.commit_table, read(table)
    monkeypatch.setattr(owner, "commit_table", overtake)
    assert counts(curvefold.optimize(table, "x")) == (200, 4, 2)
    assert read(table) == before


def test_a_file_that_is_listed_twice_is_refused():
    table = catalog().create_table("db.t", points(0, 9).schema)
    pq.write_table(points(0, 9), "a.parquet")
    for _ in range(2):
        table.add_files([os.path.abspath("a.parquet")], check_duplicate_files=False)
    with pytest.raises(ValueError, match="lists a file twice"):
        curvefold.optimize(table, "x")


def test_a_sort_column_without_bounds_is_named():
    table = make()
    modes = {f"write.metadata.metrics.column.{name}": "counts" for name in ["x", "id"]}
    table.transaction().set_properties(modes).commit_transaction()
    with pytest.warns(UserWarning, match='no bounds for "x"') as warned:
        curvefold.optimize(table, ["x", "y"])
    assert len(warned) == 1
