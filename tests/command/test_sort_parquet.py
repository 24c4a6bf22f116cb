"""What Parquet's schema and statistics say stays true of the values."""

import base64
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from helpers import run
from pyarrow import feather
from pyarrow.parquet import encryption


def test_bare_integers_keep_the_units_that_arrows_types_give_them(sort):
    table = pa.table(
        {"moment": [1_700_000_000], "clock": pa.array([3600], pa.int32()), "day": [172_800_005]}
    )
    hint = pa.schema({"moment": pa.timestamp("s"), "clock": pa.time32("s"), "day": pa.date64()})
    with pq.ParquetWriter("in.parquet", table.schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(hint.serialize())})
    sort("in.parquet -o out.parquet --by moment")
    assert pq.read_table("out.parquet").to_pylist() == table.to_pylist()


def test_microseconds_become_nanoseconds_beside_int96(sort):
    micros = pa.table({"t": pa.array([1_700_000_000_000_000], pa.timestamp("us"))})
    nanos = pa.table({"t": pa.array([1_700_000_001_000_000_001], pa.timestamp("ns"))})
    pq.write_table(micros, "a.parquet")
    pq.write_table(nanos, "b.parquet", use_deprecated_int96_timestamps=True)
    sort("a.parquet b.parquet -o out.parquet --by t")
    assert pq.read_table("out.parquet") == pa.concat_tables([micros.cast(nanos.schema), nanos])


def test_strings_with_a_long_common_prefix_are_pruned(sort):
    names = [f"{'p' * 100}{number * 7 % 2000:04}" for number in range(2000)]
    pq.write_table(pa.table({"name": names}), "in.parquet")
    sort("in.parquet -o out.parquet --by name --row-group-size 100")
    [file] = ds.dataset("out.parquet").get_fragments()
    assert file.num_row_groups == 20
    assert len(file.split_by_row_group(ds.field("name") == names[50])) == 1


def test_more_row_groups_than_a_file_holds_are_refused(sort):
    pq.write_table(pa.table({"x": range(20_001)}), "in.parquet")
    assert "--rows-per-file" in sort("in.parquet -o out.parquet --by x --row-group-size 1", code=1)


def patch_footer(old, new):
    data = Path("in.parquet").read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    assert old in data[start:-8]
    footer = data[start:-8].replace(old, new, 1)
    Path("in.parquet").write_bytes(
        data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1"
    )


def test_a_footer_that_states_no_rows_is_read_by_its_groups(sort):
    pq.write_table(pa.table({"x": [3, 1, 2]}), "in.parquet")
    patch_footer(b"\x16\x06\x19", b"\x16\x00\x19")
    assert pq.read_metadata("in.parquet").num_rows == 0
    sort("in.parquet -o out.parquet --by x")
    assert pq.read_table("out.parquet")["x"].to_pylist() == [1, 2, 3]


def test_an_unknown_logical_type_is_named_as_the_cause(sort):
    table = pa.table({"x": [1], "new": pa.array([bytes(16)], pa.uuid())})
    pq.write_table(table, "in.parquet", store_schema=False)
    patch_footer(b"\xec\x00\x00", b"\x0c\x50\x00\x00")
    message = sort("in.parquet -o out.parquet --by x", code=1)
    assert 'in.parquet: column "new"' in message and "logical type" in message
    sort("in.parquet -o out.arrow --by x")


def test_more_row_groups_than_can_be_read_are_named_as_the_cause(sort):
    pq.write_table(pa.table({"x": range(33_000)}), "in.parquet", row_group_size=1)
    assert "in.parquet: it has more row groups" in sort("in.parquet -o out.parquet --by x", code=1)


@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_encryption_is_named_as_the_cause(sort, plaintext_footer):
    class Keys(encryption.KmsClient):
        def wrap_key(self, key, _):
            return base64.b64encode(key)

    settings = encryption.EncryptionConfiguration(
        "a", column_keys={"b": ["x"]}, plaintext_footer=plaintext_footer
    )
    factory = encryption.CryptoFactory(lambda _: Keys())
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), settings)
    pq.write_table(pa.table({"x": [1]}), "in.parquet", encryption_properties=properties)
    assert "in.parquet: it is encrypted" in sort("in.parquet -o out.parquet --by x", code=1)


def paths_with_shared_starts(random, rows):
    starts = [random.bytes(24).hex() for _ in range(3000)]
    return [f"{starts[random.integers(3000)]}/{row:07}" for row in range(rows)]


def noise_and_then_a_pattern(random, rows):
    pattern = np.arange(rows) << 48 | random.integers(0, 2**40, 50)[np.arange(rows) % 50]
    return np.where(np.arange(rows) < 20_000, random.integers(0, 2**63, rows), pattern)


@pytest.mark.parametrize("make", [paths_with_shared_starts, noise_and_then_a_pattern])
def test_what_a_trial_cannot_see_is_still_compressed_well(sort, make):
    table = pa.table({"k": np.arange(100_000), "v": make(np.random.default_rng(1), 100_000)})
    pq.write_table(table, "in.parquet", compression="zstd", use_dictionary=False)
    sort("in.parquet -o out.parquet --by k")
    before, after = (
        pq.read_metadata(path).row_group(0).column(1).total_compressed_size
        for path in ("in.parquet", "out.parquet")
    )
    assert after < 1.15 * before


def test_empty_lists_of_wide_structs_take_no_room():
    items = pa.struct({f"f{i}": pa.int32() for i in range(300)})
    lists = pa.array([[]] * 300_000, pa.list_(items))
    feather.write_feather(pa.table({"x": np.arange(300_000), "lists": lists}), "in.arrow")
    report = json.loads(run("sort in.arrow -o out.arrow --by x --memory 128MB --json").stdout)
    assert report["spilled_bytes"] < 10_000_000


def test_binary_of_no_bytes_is_refused_by_name(sort):
    feather.write_feather(pa.table({"x": [1], "none": pa.array([b""], pa.binary(0))}), "in.arrow")
    assert '"none"' in sort("in.arrow -o out.parquet --by x", 1)
