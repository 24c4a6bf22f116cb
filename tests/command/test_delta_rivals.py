"""Other writers, lost replies and kills, each at the exact point of a Delta commit."""

import json
import os
import subprocess

import pytest
from deltalake import DeltaTable, write_deltalake
from helpers import linux_only, run
from lakes import optimize, points
from logged import actions, delta_rows, rows, with_features, with_vector, write_commit
from servers import Reply
from tracing import each_step, paused, traced


def append(url, start, count, **options):
    table = points(start, count, day=[i % 2 for i in range(count)])
    write_deltalake(url, table, mode="append", partition_by=["day"], **options)


@pytest.fixture
def url(s3, monkeypatch):
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    for start in [0, 100]:
        append(f"{s3.url}/a lake", start, 100)
    return f"{s3.url}/a lake"


def stored_ids(url):
    return sorted(DeltaTable(url).to_pyarrow_table()["id"].to_pylist())


def at_commit(s3, *acts):
    """Each act meets one attempt of ours to commit, and may answer it."""
    waiting = list(acts)

    def meddle(request):
        is_ours = request.method == "PUT" and b"curvefold/" in request.body
        return waiting.pop(0)(request) if is_ours and waiting else None

    s3.proxy.meddle = meddle
    return waiting


def ours(url, code=0):
    return run(["optimize", url, "--by", "x,y", "--json"], code)


def operations(url):
    return [commit["operation"] for commit in DeltaTable(url).history()][::-1]


def test_appends_that_win_the_race_never_fail_us(s3, url):
    starts = range(200, 320, 10)
    at_commit(s3, *(lambda _, start=start: append(url, start, 10) for start in starts))
    ours(url)
    assert stored_ids(url) == list(range(320))
    assert operations(url) == ["WRITE"] * 14 + ["OPTIMIZE"]
    assert not [name for name in s3.names() if "probe" in name]


@pytest.mark.parametrize(
    "act",
    [
        lambda table: table.delete("day = 1 AND id < 10"),
        lambda table: table.update(updates={"x": "-1.0"}, predicate="id = 101"),
        lambda table: table.optimize.compact(partition_filters=[("day", "=", "1")]),
    ],
)
def test_a_change_to_an_input_is_never_undone(s3, url, act):
    theirs = []

    def rival(_):
        act(DeltaTable(url))
        theirs.append(DeltaTable(url).to_pyarrow_table())

    at_commit(s3, rival)
    done = ours(url, 1)
    assert "day=1: another writer changed or removed one of its files, in version 2" in done.stderr
    assert json.loads(done.stdout)["rows_rewritten"] == 100
    assert rows(DeltaTable(url).to_pyarrow_table()) == rows(theirs[0])
    assert [name.split("/")[1] for name in s3.names() if "curvefold-" in name] == ["day=0"]


def test_a_new_schema_stops_the_commit(s3, url):
    more = points(200, 1, day=[0], z=[1])
    at_commit(s3, lambda _: write_deltalake(url, more, mode="append", schema_mode="merge"))
    assert "changed its schema" in ours(url, 1).stderr
    assert operations(url) == ["WRITE"] * 3


def dropped(request):
    request.forward()
    raise ConnectionError


@pytest.mark.parametrize(
    "act",
    [
        dropped,
        lambda request: request.forward() and Reply(500),
        lambda request: request.forward() and Reply(400),
        lambda _: Reply(409),
    ],
)
def test_a_reply_that_is_lost_or_misleading_gives_one_commit(s3, url, act):
    at_commit(s3, act)
    assert json.loads(ours(url).stdout)["rows_rewritten"] == 200
    assert (operations(url), stored_ids(url)) == (["WRITE", "WRITE", "OPTIMIZE"], list(range(200)))


def test_a_commit_that_arrives_after_we_gave_up_has_its_files(s3, url):
    held = []
    at_commit(s3, *[lambda request: held.append(request) or Reply(400)] * 9)
    assert "not confirmed" in ours(url, 1).stderr
    held[0].forward()
    assert (operations(url)[-1], stored_ids(url)) == ("OPTIMIZE", list(range(200)))


def test_a_store_that_ignores_conditions_is_refused(s3, url):
    names = s3.names()
    s3.proxy.meddle = lambda request: request.headers.pop("if-none-match", None) and None
    assert "If-None-Match" in ours(url, 1).stderr
    assert s3.names() == names


def test_a_table_in_azure_is_optimized_and_scored(azure):
    append("lake", 0, 100)
    DeltaTable("lake").create_checkpoint()
    append("lake", 100, 100)
    for folder, _, names in os.walk("lake"):
        for name in names:
            with open(f"{folder}/{name}", "rb") as file:
                azure.put(f"{folder}/{name}", file.read())
    assert json.loads(ours(f"{azure.url}/lake").stdout)["files_removed"] == 4
    score = json.loads(run(f"score {azure.url}/lake/ --json").stdout)
    assert (score["rows"], score["files"]) == (200, 2)


def make_lake():
    append("lake", 0, 100)
    with_features("lake", [], ["deletionVectors"])
    optimize("--by x,y")
    append("lake", 100, 100)


@linux_only
def test_a_kill_or_a_full_disk_at_any_step_leaves_the_rows():
    make_lake()
    before = delta_rows("lake")
    for fault in ["signal=KILL:when={}", "error=ENOSPC:when={}+"]:
        for call, number in each_step():
            subprocess.run(
                traced("-e", f"inject={call}:{fault.format(number)}"), capture_output=True
            )
            assert delta_rows("lake") == before, (call, number)
            optimize()
            assert delta_rows("lake") == before, (call, number)


@linux_only
def test_a_vector_that_appears_for_an_input_is_never_undone():
    make_lake()
    with paused("fsync", 1) as tracer:
        write_commit("lake", *with_vector("lake", actions("lake", "add")[0], [0, 1]))
    assert tracer.returncode == 1 and len(delta_rows("lake")) == 198
    optimize()
    assert len(delta_rows("lake")) == 198
