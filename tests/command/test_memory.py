"""Whatever a table's shape, a sort keeps to --memory or is refused with an amount that holds.

CURVEFOLD_SEEDS sets how many random shapes are drawn.
"""

import json
import os
import random
import re
import resource
import shutil
import signal
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from helpers import command, ids, linux_only, measure, read_table, run, sql, write_wkb

pytestmark = linux_only

MB = 1_000_000
SEEDS = int(os.environ.get("CURVEFOLD_SEEDS", "12"))
ASKS_FOR_MEMORY = re.compile(r"--memory (\d+)MB")
# A vast amount would always hold, and no table here needs one.
MOST_MEGABYTES = 4000


@pytest.fixture(autouse=True)
def free_the_disk(tmp_path):
    yield
    shutil.rmtree(tmp_path)


def sort_within(megabytes, arguments, *, may_refuse=True):
    """Sorts under the limit, or else under the one that a refusal asks for."""
    before = sorted(os.listdir())
    code, message, peak = measure(command(f"sort {arguments} --temp-dir . --memory {megabytes}MB"))
    print(f"--memory {megabytes}MB: exit code {code}, peak {peak / MB:.0f} MB")
    assert peak < megabytes * MB, message
    if code == 0:
        return
    asked = ASKS_FOR_MEMORY.search(message)
    assert may_refuse and code == 1 and asked, message
    assert sorted(os.listdir()) == before
    assert megabytes < int(asked[1]) <= MOST_MEGABYTES
    sort_within(int(asked[1]), arguments, may_refuse=False)


def sort_within_or_refuse_at_once(megabytes, arguments):
    """A first run can write nothing, so it meets a refusal only if that precedes the work."""

    def forbid_writing():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    first = f"sort {arguments} --temp-dir . --memory {megabytes}MB"
    message = run(first, code=1, preexec_fn=forbid_writing).stderr
    sort_within(megabytes, arguments, may_refuse=bool(ASKS_FOR_MEMORY.search(message)))


def points(rows, columns=3, kind="int64"):
    """A table of `id`, `x` and `y`, and as many quickly compressed columns as make `columns`."""
    x, y = np.random.default_rng(1).integers(1 << 20, size=(2, rows))
    filler = pa.array((np.arange(rows) % 100).astype(kind))
    others = {f"c{number}": filler for number in range(columns - 3)}
    return pa.table({"id": np.arange(rows), "x": x, "y": y, **others})


def assert_every_row_is_there(path, rows, copies=1):
    assert np.array_equal(np.bincount(ids(path)), np.full(rows, copies))


@pytest.mark.parametrize(("rows", "columns", "text"), [(100, 4000, 0), (2000, 2000, 0), (9, 3, 4)])
def test_small_tables_with_large_footers_need_little_memory(rows, columns, text):
    table = points(rows, columns).replace_schema_metadata({"note": "a" * text * MB})
    pq.write_table(table, "in.parquet")
    sort_within(128, "in.parquet -o out.parquet --by x,y", may_refuse=False)
    assert_every_row_is_there("out.parquet", rows)


def test_tiny_row_groups_stay_under_the_limit():
    pq.write_table(points(500_000, 30), "in.parquet", row_group_size=50, compression="none")
    sort_within(1000, "in.parquet -o out.parquet --by x,y", may_refuse=False)
    assert_every_row_is_there("out.parquet", 500_000)


@pytest.mark.parametrize("start", ["NULL", "'short'"])
def test_long_repeated_strings_after_small_values_stay_under_the_limit(start):
    """DuckDB's footer does not say how large a dictionary's values are once unpacked."""
    pq.write_table(points(20_000), "points.parquet")
    text = f"if(id < 16, {start}, repeat((id % 10)::VARCHAR, 10000))"
    sql(f"COPY (SELECT *, {text} AS text FROM 'points.parquet') TO 'in.parquet'")
    sort_within(128, "in.parquet -o out.parquet --by x,y", may_refuse=False)
    assert_every_row_is_there("out.parquet", 20_000)


def test_the_amount_asked_for_many_files_holds():
    Path("in").mkdir()
    pq.write_table(points(20, 50), "in/0.parquet")
    for number in range(1, 5000):
        shutil.copy("in/0.parquet", f"in/{number}.parquet")
    sort_within(128, "in -o out.parquet --by x,y")
    assert_every_row_is_there("out.parquet", 20, copies=5000)


def test_many_columns_and_rows_stay_under_the_limit_or_are_refused_at_once():
    pq.write_table(points(1_000_000, 200), "in.parquet", row_group_size=122_880)
    sort_within_or_refuse_at_once(128, "in.parquet -o out.parquet --by x,y")
    assert_every_row_is_there("out.parquet", 1_000_000)


def test_rare_huge_values_stay_under_the_limit_or_are_refused_at_once():
    draw, rows = random.Random(1), 200_000
    values = [draw.randbytes(10 * MB) if row % 6667 == 3333 else b"tiny" for row in range(rows)]
    pq.write_table(points(rows).append_column("value", pa.array(values)), "in.parquet")
    sort_within_or_refuse_at_once(256, "in.parquet -o out.parquet --by x,y")
    assert_every_row_is_there("out.parquet", rows)


def test_strings_that_share_long_prefixes_stay_under_the_limit():
    values = pa.array(["a", "b" * 100_000]).take((np.arange(50_000) >= 48_000).astype(int))
    options = {"use_dictionary": False, "column_encoding": {"s": "DELTA_BYTE_ARRAY"}}
    pq.write_table(points(50_000).append_column("s", values), "in.parquet", **options)
    sort_within(128, "in.parquet -o out.parquet --by x,y")
    assert_every_row_is_there("out.parquet", 50_000)


def test_a_row_that_unpacks_beyond_the_limit_is_refused_within_it():
    items = pa.DictionaryArray.from_arrays(np.zeros(8000, "int32"), ["w" * 10_000])
    lists = pa.ListArray.from_arrays([0] * 1000 + [len(items)], items)
    pq.write_table(points(1000).append_column("words", lists), "in.parquet")
    sort_within(128, "in.parquet -o out.parquet --by x,y")
    assert_every_row_is_there("out.parquet", 1000)


@dataclass
class Shape:
    sizes: str
    values: str
    writer: str
    rows: int
    columns: int
    files: int
    group_rows: int
    leading_nulls: int
    output: str
    megabytes: int
    threads: int


def draw_shape(seed):
    draw = random.Random(seed)
    rows = draw.choice([3000, 20_000, 60_000])
    columns = draw.choice([3, 3, 30, 120])
    # More column chunks than this only make the test slow.
    least_group_rows = max(rows * columns // 60_000, 5)
    return Shape(
        # These take turns, so that a few seeds have each.
        sizes=["wide rows", "rare huge", "a run", "heavy tail"][seed % 4],
        values=["unique", "repeated", "dictionary", "numbers", "words"][seed % 5],
        writer=["pyarrow", "duckdb", "ipc"][seed % 3],
        rows=rows,
        columns=columns,
        files=draw.choice([1, 1, 4, 200]),
        group_rows=draw.choice([least_group_rows, 2048, rows]),
        leading_nulls=draw.choice([0, 16, 1100]),
        output=draw.choice(
            ["out.parquet", "out.arrow", f"out.parquet --rows-per-file {rows // 3}"]
        ),
        megabytes=draw.choice([128, 128, 170, 256]),
        threads=draw.choice([1, 2, 4]),
    )


def draw_sizes(shape, draw):
    """The bytes of each row's value. Together they are more than the least limit."""
    weights = np.zeros(shape.rows)
    filled = weights[shape.leading_nulls :]
    if shape.sizes == "wide rows":
        filled[:] = 1
    elif shape.sizes == "rare huge":
        filled[draw.choice(len(filled), draw.choice([15, 60]), replace=False)] = 1
    elif shape.sizes == "a run":
        start = draw.integers(len(filled) - 300)
        filled[start : start + 300] = 1
    else:
        filled[:] = np.minimum(draw.pareto(1, len(filled)), 1000)
    sizes = np.maximum(weights / weights.sum() * 150 * MB, 16).astype(int)
    # Powers of two let values repeat.
    return 2 ** np.round(np.log2(sizes)).astype(int) if shape.sizes == "heavy tail" else sizes


def make_values(shape, sizes):
    is_null = np.arange(shape.rows) < shape.leading_nulls
    if shape.values in ("numbers", "words"):
        is_numbers = shape.values == "numbers"
        items = pa.array(range(7) if is_numbers else [str(digit) * 12 for digit in range(7)])
        lengths = np.where(is_null, 0, sizes // (8 if is_numbers else 16))
        offsets = pa.array(np.append(0, lengths.cumsum()), pa.int32())
        flat = items.take(np.resize(np.arange(7, dtype="int8"), lengths.sum()))
        return pa.ListArray.from_arrays(offsets, flat, mask=pa.array(is_null))
    distinct = shape.rows if shape.values == "unique" else 3
    texts = [str(row % distinct).ljust(size, "x") for row, size in enumerate(sizes)]
    return pa.array(texts, mask=is_null)


def write_files(shape, table, draw):
    """pyarrow states the sizes of values in its footers, and DuckDB does not."""
    Path("in").mkdir()
    codec, has_page_index = draw.choice([None, "zstd"]), bool(draw.integers(2))
    copies = []
    for number, rows in enumerate(np.array_split(np.arange(shape.rows), shape.files)):
        part, path = table.slice(rows[0], len(rows)), f"in/{number:03}"
        if shape.values == "dictionary":
            part = part.set_column(shape.columns, "value", part["value"].dictionary_encode())
        if shape.writer == "ipc":
            options = pa.ipc.IpcWriteOptions(compression=codec)
            with pa.ipc.new_file(f"{path}.arrow", part.schema, options=options) as file:
                file.write_table(part, shape.group_rows)
            continue
        pq.write_table(
            part,
            f"{path}.parquet" if shape.writer == "pyarrow" else f"{number}.parquet",
            row_group_size=shape.group_rows,
            compression=codec,
            use_dictionary=shape.values != "unique",
            write_page_index=has_page_index,
        )
        options = f"ROW_GROUP_SIZE {shape.group_rows}"
        copies.append(f"COPY (FROM '{number}.parquet') TO '{path}.parquet' ({options})")
    if shape.writer == "duckdb":
        sql(";".join(["SET threads = 1", *copies]))


# Seeds 18 and 29 have lists, which come closest to the limit.
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), 18, 29}))
def test_an_awkward_table_keeps_to_the_limit_and_loses_no_row(seed):
    shape, draw = draw_shape(seed), np.random.default_rng(seed)
    print(shape)
    values = make_values(shape, draw_sizes(shape, draw))
    table = points(shape.rows, shape.columns).append_column("value", values)
    write_files(shape, table, draw)
    sort_within(shape.megabytes, f"in -o {shape.output} --by x,y --threads {shape.threads}")
    after = read_table(shape.output.split()[0]).cast(table.schema)
    # Apart from the assertion, which would print both tables.
    is_same = after.sort_by("id").equals(table)
    assert is_same


@pytest.mark.parametrize(("kind", "rows"), [("int16", 130_000), ("int64", 100_000)])
def test_encode_fills_its_row_groups_from_wide_arrow_files(kind, rows):
    table = points(rows, 200, kind)
    with pa.ipc.new_file("in.arrow", table.schema) as file:
        file.write_table(table, 65_536)
    run("encode in.arrow --by x,y -o out.parquet")
    most_rows = min(122_880, (128 << 20) * rows // table.nbytes)
    assert 0.9 * most_rows < pq.read_metadata("out.parquet").row_group(0).num_rows <= most_rows
    assert_every_row_is_there("out.parquet", rows)


def test_large_polygons_do_not_shrink_the_sample(sort):
    angles = np.linspace(0, 2 * np.pi, 3125, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) / 1000
    centres = np.random.default_rng(1).uniform(-80, 80, (3000, 2))
    write_wkb("whole.parquet", [shapely.Polygon(ring + centre).wkb for centre in centres])
    pq.write_table(pq.read_table("whole.parquet"), "in.parquet", row_group_size=50)
    report = sort("in.parquet -o out.parquet --row-group-size 8 --memory 256MB --temp-dir .")
    matched, read = map(float, re.search(r"matches ([\d.]+)%.* reads ([\d.]+)%", report).groups())
    assert 0.05 < matched < 0.2
    assert read >= matched
    assert json.loads(run("score out.parquet --json").stdout)["sampled_rows"] == len(centres)
