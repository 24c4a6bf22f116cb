"""A damaged file is read or refused by name. It never crashes a command or takes much memory."""

import random
import resource
import struct
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from helpers import command, linux_only, write_wkb

ROWS = 30
TABLE = pa.table(
    {
        "x": range(ROWS),
        "y": [row / 3 if row % 7 else None for row in range(ROWS)],
        "word": pa.array([f"w{row % 4}" for row in range(ROWS)]).dictionary_encode(),
        "list": [[row] * (row % 3) for row in range(ROWS)],
    }
)


def write(name, codec):
    if name.endswith(".parquet"):
        pq.write_table(TABLE, name, compression=codec or "none", store_schema=False)
    else:
        new = pa.ipc.new_stream if name.endswith(".arrows") else pa.ipc.new_file
        with new(name, TABLE.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as file:
            file.write_table(TABLE, max_chunksize=ROWS // 2)
    return Path(name).read_bytes()


def damage(whole, seed):
    choose = random.Random(seed)
    damaged = bytearray(whole)
    at = choose.randrange(len(whole))
    damaged[at] = choose.choice([0x7F, 0xFF, whole[at] ^ 1 << choose.randrange(8)])
    return damaged


def run_in_1_gib(arguments):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    whole = command(f"{arguments} --threads 2 --force")
    return subprocess.run(
        whole, capture_output=True, timeout=60, preexec_fn=limit_memory, check=False
    )


@linux_only
@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
@pytest.mark.parametrize("name", ["in.parquet", "in.arrow", "in.arrows"])
def test_a_changed_byte_loses_no_row_and_crashes_nothing(name, codec):
    whole = write(name, codec)
    codes = set()
    for seed in range(60):
        Path(name).write_bytes(damage(whole, seed))
        start = "sort --by x,y" if seed % 2 else "encode --by x,y --bounds auto"
        done = run_in_1_gib(f"{start} {name} -o out.parquet")
        assert done.returncode in (0, 1), (seed, done.stderr)
        assert b"panicked" not in done.stderr, seed
        if done.returncode == 0:
            assert pq.read_metadata("out.parquet").num_rows == ROWS, seed
        codes.add(done.returncode)
    assert codes == {0, 1}


@pytest.mark.parametrize("name", ["in.parquet", "in.arrow", "in.arrows"])
def test_a_file_that_is_cut_anywhere_is_refused(sort, name):
    whole = write(name, None)
    # A stream's batches each start with this mark, and what comes before one looks whole.
    marks = [at for at in range(len(whole)) if whole.startswith(b"\xff" * 4, at)]
    for length in {*range(0, len(whole), 101), *marks[-8:], len(whole) - 1}:
        Path(name).write_bytes(whole[:length])
        assert f"{name}: it is cut short" in sort(f"{name} --by x -o out.parquet", code=1)


def test_a_page_that_fails_its_checksum_is_refused(sort):
    table = pa.table({"x": [1], "text": ["sound"]})
    plain = {"compression": "none", "write_statistics": False}
    pq.write_table(table, "in.parquet", write_page_checksum=True, **plain)
    sort("in.parquet --by x -o sound.parquet")
    Path("in.parquet").write_bytes(Path("in.parquet").read_bytes().replace(b"sound", b"wound"))
    assert "checksum" in sort("in.parquet --by x -o out.parquet", code=1)


@pytest.mark.parametrize("name", ["in.arrow", "in.arrows"])
def test_a_false_size_is_not_allocated(sort, name):
    zstd = b"\x28\xb5\x2f\xfd"
    whole = write(name, "zstd")
    at = whole.rindex(zstd)
    Path(name).write_bytes(whole[: at - 8] + struct.pack("<q", 1 << 50) + whole[at:])
    assert "damaged" in sort(f"{name} --by x -o out.parquet", code=1)


@linux_only
def test_damaged_wkb_is_kept_as_it_is_or_refused():
    text = "GEOMETRYCOLLECTION (POINT Z (1 2 3), MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0))))"
    whole = shapely.from_wkt(text).wkb
    cuts = [whole[:length] for length in range(0, len(whole), 7)]
    for value in cuts + [bytes(damage(whole, seed)) for seed in range(100)]:
        write_wkb("in.parquet", [value])
        done = run_in_1_gib("sort in.parquet -o out.parquet")
        if done.returncode == 0:
            assert value not in cuts
            assert pq.read_table("out.parquet")["g"].to_pylist() == [value]
        else:
            assert done.returncode == 1
            assert b'column "g" holds a value that is not' in done.stderr
