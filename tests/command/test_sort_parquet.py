"""What Parquet's schema and statistics say stays true of the values."""

import base64

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq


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
