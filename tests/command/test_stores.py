"""Tables in S3, in Azure and on the web."""

import io
import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from helpers import LIMIT, command, ids, linux_only, peak_memory, run
from lakes import as_parquet, points
from servers import Reply

ODD = "a b/50%25 off=1"


@pytest.fixture(params=["s3", "azure"])
def store(request):
    return request.getfixturevalue(request.param)


def error(status, code, more=""):
    return Reply(status, f"<Error><Code>{code}</Code>{more}</Error>".encode())


def stored_ids(store, key):
    return pq.read_table(io.BytesIO(store.get(key)))["id"].to_pylist()


def wide(rows):
    values = np.random.default_rng(1).random((8, rows))
    return points(0, rows, **{f"v{i}": column for i, column in enumerate(values)})


@pytest.mark.parametrize("name", ["in.parquet", "in.arrow", "in.csv", "in.csv.gz", "000000_0"])
def test_an_object_sorts_as_its_file_does(store, sort, name):
    table = points(0, 200_000)
    if "csv" in name:
        with pa.output_stream(name) as out:
            pa.csv.write_csv(table, out)
    else:
        (pa.feather.write_feather if "arrow" in name else pq.write_table)(table, name)
    store.put(f"{ODD}/{name}", Path(name).read_bytes())
    sort(f"{name} -o local.parquet --by x,y")
    output = f"{store.url}/{ODD}/out.parquet"
    done = run(["sort", f"{store.url}/{ODD}/{name}", "-o", output, "--by", "x,y", "--json"])
    assert store.get(f"{ODD}/out.parquet") == Path("local.parquet").read_bytes()
    report = json.loads(done.stdout)
    assert (report["files"], report["bytes_after"]) == ([output], os.stat("local.parquet").st_size)


def test_a_folder_of_over_a_thousand_objects_keeps_its_partitions(store):
    keys = [f"in/city={['S%C3%A3o Paulo', 'a=b'][i % 2]}/{i} x.parquet" for i in range(1010)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: store.put(keys[i], as_parquet(points(i, 1))), range(1010)))
    for other in ["in/_SUCCESS", "in/_temporary/0.parquet", "in/readme.txt", "inner/0.parquet"]:
        store.put(other, b"no table")
    run(f"sort {store.url}/in -o {store.url}/out/ --by x,y")
    parts = ["out/city=S%C3%A3o Paulo/part-00000.parquet", "out/city=a=b/part-00001.parquet"]
    assert sorted(store.names("out/")) == ["out/_SUCCESS", *parts]
    assert [sorted(stored_ids(store, part)) for part in parts] == [
        list(range(first, 1010, 2)) for first in range(2)
    ]
    assert store.proxy.log[-1][1].endswith("_SUCCESS")
    assert json.loads(run(f"score {store.url}/out/ --json").stdout)["rows"] == 1010


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_keys_are_encoded_and_decoded_in_a_store(store, extension):
    store.put("in.csv", b"x,y\n3,5\n15,0\n")
    keys = f"{store.url}/keys.{extension}"
    run(f"encode {store.url}/in.csv --by x,y --bits 4 -o {keys}")
    assert run(f"decode {keys} --bits 4 --into a,b").stdout.split()[1:] == [
        "3,5,52,3,5",
        "15,0,255,15,0",
    ]
    assert "name one file" in run(f"decode {store.url}/ --bits 4 --into a,b", 1).stderr


def test_only_what_is_needed_is_fetched_and_in_few_requests(s3):
    data = as_parquet(wide(300_000), row_group_size=50_000, use_dictionary=False)
    s3.put("in.parquet", data)
    for job, share in [("score", 0.25), ("sort -o out.parquet", 1.01)]:
        s3.proxy.log.clear()
        run(f"{job} {s3.url}/in.parquet --by x,y")
        assert sum(size for *_, size in s3.proxy.log) < share * len(data)
        assert len(s3.proxy.log) < 25


@linux_only
def test_row_groups_larger_than_the_memory_are_streamed(azure):
    azure.put(
        "in.parquet", as_parquet(wide(2_000_000), row_group_size=2_000_000, use_dictionary=False)
    )
    job = f"sort {azure.url}/in.parquet -o {azure.url}/out.parquet --by x,y --memory 128MB"
    assert peak_memory(command(job)) < LIMIT
    assert sorted(stored_ids(azure, "out.parquet")) == list(range(2_000_000))


@pytest.mark.parametrize("name", ["in.parquet", "in.arrow", "in.csv"])
def test_an_object_that_is_replaced_at_any_request_is_an_error(store, sort, name):
    def version(start):
        sort(
            f"- -o {name} --by x --force",
            input="x\n" + "\n".join(map(str, range(start, start + 90_000))),
        )
        return Path(name).read_bytes()

    first, second, seen = version(100_000), version(200_000), []
    job = f"{store.url}/{name} -o out.parquet --by x"
    store.put(name, first)
    sort(job)
    Path("out.parquet").unlink()
    requests = len(store.proxy.log)
    for moment in range(2, requests + 1):
        store.put(name, first)
        seen.clear()
        store.proxy.meddle = lambda _, at=moment: (
            seen.append(1) or (store.put(name, second) if len(seen) == at else None)
        )
        assert f"{store.url}/{name}: it was changed" in sort(job, 1)
        assert not Path("out.parquet").exists()
    assert requests > 2


def test_what_is_in_a_store_is_replaced_only_by_name_and_by_force(store, sort):
    pq.write_table(points(0, 10), "in.parquet")
    store.put("out/a.parquet", b"earlier")
    assert "--force" in sort(f"in.parquet -o {store.url}/out/a.parquet --by x", 1)
    assert "already holds" in sort(f"in.parquet -o {store.url}/out/ --by x --force", 1)
    assert (store.names(), store.get("out/a.parquet")) == (["out/a.parquet"], b"earlier")
    sort(f"in.parquet -o {store.url}/out/a.parquet --by x --force")
    sort(f"{store.url}/out/a.parquet -o {store.url}/out/a.parquet --by id --force")
    assert stored_ids(store, "out/a.parquet") == list(range(10))


@pytest.mark.parametrize(
    ("output", "rows"), [("out/a.parquet", 10), ("out/a.parquet", 600_000), ("out/", 10)]
)
def test_another_writer_that_comes_first_keeps_its_object(s3, sort, output, rows):
    pq.write_table(points(0, rows), "in.parquet")
    s3.proxy.meddle = lambda request: (
        s3.put("out/a.parquet", b"theirs") if request.method == "PUT" else None
    )
    assert "already" in sort(f"in.parquet -o {s3.url}/{output} --by x", 1)
    assert (s3.names(), s3.get("out/a.parquet"), s3.open_uploads()) == (
        ["out/a.parquet"],
        b"theirs",
        [],
    )


@pytest.mark.parametrize("output", ["out.parquet", "out/ --rows-per-file 300000"])
def test_a_write_that_fails_at_any_request_leaves_nothing(s3, sort, output):
    pq.write_table(points(0, 600_000), "in.parquet")
    writes = []

    def deny(request):
        if request.method in ("PUT", "POST") and "delete" not in request.target:
            writes.append(request)
            return error(403, "AccessDenied") if len(writes) == moment else None
        return None

    s3.proxy.meddle = deny
    for moment in range(1, 100):
        writes.clear()
        job = command(f"sort in.parquet --by x,y -o {s3.url}/{output}")
        done = subprocess.run(job, capture_output=True, text=True)
        if len(writes) < moment:
            break
        assert done.returncode == 1 and s3.url in done.stderr and "right to write" in done.stderr
        assert (s3.names(), s3.open_uploads()) == ([], [])
    assert done.returncode == 0 and moment > 4


@pytest.mark.parametrize("job", ["sort", "encode --bounds 0:1,0:1"])
def test_ctrl_c_aborts_an_upload(s3, job):
    pq.write_table(points(0, 600_000), "in.parquet")
    child = subprocess.Popen(command(f"{job} in.parquet --by x,y -o {s3.url}/out.parquet"))
    # A second signal would end the process at once.
    once = threading.Lock()

    def interrupt(request):
        if request.method == "PUT" and once.acquire(blocking=False):
            child.send_signal(signal.SIGINT)

    s3.proxy.meddle = interrupt
    assert (child.wait(), s3.names(), s3.open_uploads()) == (1, [], [])


def test_dropped_connections_and_busy_servers_are_tried_again(store, sort):
    store.put("in.parquet", as_parquet(points(0, 100_000)))
    seen = set()

    def once(request):
        key = (request.method, request.target, request.headers.get("range", "").split("-")[-1])
        if key in seen:
            return None
        seen.add(key)
        if request.method != "GET":
            return error(503, "SlowDown")
        reply = request.forward()
        reply.cut_after = len(reply.body) // 2 if reply.status == 206 else None
        return reply

    store.proxy.meddle = once
    sort(f"{store.url}/in.parquet -o {store.url}/out.parquet --by id")
    assert stored_ids(store, "out.parquet") == list(range(100_000))


@pytest.mark.parametrize("output", ["out.parquet", "out/"])
def test_our_own_object_is_no_rival_after_a_lost_reply_or_a_refused_delete(s3, sort, output):
    pq.write_table(points(0, 10), "in.parquet")

    def meddle(request):
        if "delete" in request.target:
            return error(403, "AccessDenied")
        is_first = "if-none-match" in request.headers and request.forward().status == 200
        return error(500, "InternalError") if is_first else None

    s3.proxy.meddle = meddle
    sort(f"in.parquet -o {s3.url}/{output} --by x")
    assert json.loads(run(f"score {s3.url}/{output} --json").stdout)["rows"] == 10


def test_settings_with_line_ends_work_and_broken_ones_are_named(s3, sort):
    s3.put("in.csv", b"x\n1\n")
    job, names = f"{s3.url}/in.csv -o - --by x", ["AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID"]
    sort(job, env=os.environ | {name: os.environ[name] + "\r\n" for name in names})
    assert "https://" in sort(job, 2, env=os.environ | {"AWS_ENDPOINT_URL": "127.0.0.1:9"})
    assert "Delta or Iceberg" in run(f"optimize {s3.url}/ --by x", 1).stderr


def test_a_missing_bucket_or_object_is_named(store, sort):
    pq.write_table(points(0, 10), "in.parquet")
    gone = f"{store.url}x"
    for job in [f"{gone}/a.csv -o a.csv", f"{gone}/a/ -o a.csv", f"in.parquet -o {gone}/a.csv"]:
        message = sort(f"{job} --by x", 1)
        assert gone in message and "no such bucket" in message
    assert f"{store.url}/a.csv: there is no such object" in sort(f"{store.url}/a.csv -o a.csv", 1)


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (error(403, "InvalidToken", "<Token>hush-token</Token>"), "AWS_ACCESS_KEY_ID"),
        (error(403, "AccessDenied"), "--anonymous"),
        (error(301, "PermanentRedirect"), "AWS_REGION"),
        (error(400, "AuthorizationHeaderMalformed", "<Region>eu-north-1</Region>"), "eu-north-1"),
    ],
)
@pytest.mark.parametrize("good_requests", [0, 2])
def test_a_refusal_gives_the_url_and_the_remedy(s3, sort, reply, remedy, good_requests):
    s3.put("in.parquet", as_parquet(points(0, 100_000)))

    def refuse(_):
        fetches = [target for _, target, _ in s3.proxy.log if "?" not in target]
        return reply if len(fetches) >= good_requests else None

    s3.proxy.meddle = refuse
    token = os.environ | {"AWS_SESSION_TOKEN": "hush-token"}
    message = sort(f"{s3.url}/in.parquet -o out.parquet --by x", 1, env=token)
    assert message.startswith(f"error: {s3.url}/in.parquet: ")
    assert remedy in message and "hush" not in message


def test_a_server_that_is_not_there_is_named_without_the_signature(sort):
    message = sort("http://me:hush@127.0.0.1:9/a.csv?signature=hush -o out.csv --by x", 1)
    assert "http://127.0.0.1:9/a.csv: the connection failed" in message and "hush" not in message


def test_credentials_come_from_a_profile_or_are_not_needed(s3, monkeypatch):
    s3.put("in.parquet", as_parquet(points(0, 10)), ACL="public-read")
    job, signatures = f"score {s3.url}/in.parquet --by x", set()
    s3.proxy.meddle = lambda request: signatures.add(request.headers.get("authorization", "")[:32])
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", s3.proxy.url)
    assert "no credentials" in run(job, 1).stderr and not signatures
    run(f"{job} --anonymous")
    assert signatures == {""}
    Path("keys").write_text("[work]\naws_access_key_id = work\naws_secret_access_key = hush\n")
    run(job, env=os.environ | {"AWS_PROFILE": "work", "AWS_SHARED_CREDENTIALS_FILE": "keys"})
    assert signatures == {"", "AWS4-HMAC-SHA256 Credential=work"}


def test_a_signed_url_is_read_and_its_signature_shown_nowhere(s3):
    s3.put("a b=%.parquet", as_parquet(points(0, 1000)))
    signed = s3.client.generate_presigned_url(
        "get_object", {"Bucket": s3.bucket, "Key": "a b=%.parquet"}
    )
    done = run(f"sort {signed} -o out.parquet --by id --json")
    assert list(ids("out.parquet")) == list(range(1000))
    shown = done.stdout + done.stderr + Path("out.parquet").read_text("latin-1")
    for job in [f"{signed} -o a.csv --by z", f"out.parquet -o {signed} --by x"]:
        shown += subprocess.run(command(f"sort {job}"), capture_output=True, text=True).stderr
    assert "no column" in shown and "only be read" in shown and "Signature" not in shown


def test_a_server_that_states_no_size_is_refused_with_a_remedy(web, sort):
    web.meddle = lambda _: Reply(200, b"4\r\nx\n1\n\r\n0\r\n\r\n", {"transfer-encoding": "chunked"})
    assert "download it first" in sort(f"{web.url}/in.csv -o out.parquet --by x", code=1)


def test_a_server_without_ranges_is_read_whole(web, sort):
    pq.write_table(points(0, 1000), "in.parquet")
    sort(f"{web.url}/in.parquet -o out.parquet --by id")
    assert list(ids("out.parquet")) == list(range(1000))


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/1.metadata.json"])
def test_a_table_with_a_log_is_not_taken_for_a_folder(s3, sort, log):
    s3.put(f"t/{log}", b"{}")
    s3.put("t/day=1/a.parquet", as_parquet(points(0, 10)))
    for folder in ["", "t/day=1", *["t/"] * ("metadata" in log)]:
        assert "no longer part of it" in sort(f"{s3.url}/{folder} -o out/ --by x", 1)
    file = f"{s3.url}/t/day=1/a.parquet"
    assert "may hold rows that have been deleted" in sort(f"{file} -o out.parquet --by x")
    assert "would break it" in sort(f"out.parquet -o {file} --by x --force", 1)


def test_files_that_are_not_committed_are_not_read(s3, sort):
    for number in range(2):
        s3.put(f"t/day=1/{number}.parquet", as_parquet(points(number, 1)))
    s3.put("t/_spark_metadata/0", b'v1\n{"path":"s3a://b/t/day=1/1.parquet","action":"add"}')
    for folder, output in [("t/", "all"), ("t/day=1/", "one")]:
        assert "left out" in sort(f"{s3.url}/{folder} -o {output}/ --by x")
        assert list(ids(output)) == [1]
    s3.put("t/_curvefold-unfinished", b"")
    assert "stopped halfway" in sort(f"{s3.url}/t/ -o more/ --by x", 1)


def test_an_earlier_result_inside_the_input_folder_is_not_read_and_replaced(s3):
    s3.put("t/a.parquet", as_parquet(points(0, 200)))
    arguments = f"sort {s3.url}/t/ -o {s3.url}/t/sorted.parquet --by id --force"
    run(arguments)
    assert "inside an input folder" in run(arguments, 1).stderr
    assert stored_ids(s3, "t/sorted.parquet") == list(range(200))


def test_a_file_of_a_delta_table_is_not_replaced_in_a_folder_of_any_name(s3):
    s3.put("t/_delta_log/00000000000000000000.json", b"{}")
    s3.put("t/71/a.parquet", as_parquet(points(0, 9)))
    file = f"{s3.url}/t/71/a.parquet"
    assert "is a Delta table" in run(f"sort {file} -o {file} --by x --force", 1).stderr
    assert "is a Delta table" in run(f"sort {s3.url}/t/71/ -o a.parquet --by x", 1).stderr


def test_an_iceberg_table_is_known_by_its_manifests(s3):
    for key in ["t/metadata/0a1b-m0.avro", "t/data/a.parquet"]:
        s3.put(key, as_parquet(points(0, 9)))
    assert "is an Iceberg table" in run(f"sort {s3.url}/t/data/ -o a.parquet --by x", 1).stderr
