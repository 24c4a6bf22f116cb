use std::sync::Arc;

use arrow_array::builder::{Int32Builder, LargeStringBuilder, ListBuilder, MapBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int16Type};
use arrow_array::*;
use arrow_schema::{Field, UnionFields};
use arrow_select::take::{take, take_record_batch};
use curvefold_order::keyed;
use curvefold_order::types::{convert, working_schema};

use super::*;

const ROWS: usize = 700;

/// Every packing, with nulls in some batches only, and words that need every number of bytes.
fn table() -> RecordBatch {
    let rows = || (0..ROWS).map(|row| (row > 300 || !row.is_multiple_of(7)).then_some(row));
    let text = |row: usize| "é".repeat(row % 50) + &row.to_string();
    let numbers = |row: usize| (0..row % 5).map(move |i| (i != 3).then_some((row * i) as i16));
    let (mut words, mut map) = (
        ListBuilder::new(LargeStringBuilder::new()),
        MapBuilder::new(None, LargeStringBuilder::new(), Int32Builder::new()),
    );
    for row in rows() {
        words.append_option(row.map(|row| numbers(row).map(|n| n.map(|n| text(n as usize)))));
        for number in numbers(row.unwrap_or(0)) {
            map.keys().append_value(format!("{number:?}"));
            map.values().append_option(number.map(i32::from));
        }
        map.append(row.is_some()).unwrap();
    }
    let flags: ArrayRef = Arc::new(BooleanArray::from_iter(rows().map(|r| r.map(|r| r % 3 == 0))));
    let short: ArrayRef = Arc::new(StringArray::from_iter_values((0..ROWS).map(text)));
    let variants = [("flag", &flags), ("text", &short)]
        .map(|(name, child)| Field::new(name, child.data_type().clone(), true));
    let union = |offsets| {
        let ids = (0..ROWS).map(|row| [5, 2][row % 3 % 2]).collect();
        let fields = UnionFields::try_new([5, 2], variants.clone()).unwrap();
        UnionArray::try_new(fields, ids, offsets, vec![flags.clone(), short.clone()]).unwrap()
    };
    let lists =
        LargeListArray::from_iter_primitive::<Int16Type, _, _>(rows().map(|r| r.map(numbers)));
    let members = vec![flags.clone(), Arc::new(lists) as ArrayRef];
    let names = members.iter().map(|member| Field::new("", member.data_type().clone(), true));
    let valid = rows().map(|row| row.is_some_and(|row| row % 11 > 0)).collect();
    let nested = StructArray::new(names.collect(), members, Some(valid));
    let pairs = rows().map(|row| row.map(|row| [Some(row as f32), None]));
    let columns: [ArrayRef; _] = [
        Arc::new(Int8Array::from_iter(rows().map(|row| row.map(|row| row as i8)))),
        Arc::new(Int16Array::from_iter_values((0..ROWS).map(|row| -(row as i16)))),
        Arc::new(Date32Array::from_value(19_000, ROWS)),
        Arc::new(UInt64Array::from_iter_values((0..ROWS).map(|row| 3u64 << (row / 12)))),
        Arc::new(Float64Array::from_iter(rows().map(|row| row.map(|row| 0.5 - row as f64)))),
        Arc::new(Decimal128Array::from_iter(rows().map(|row| row.map(|row| -(row as i128) << 70)))),
        Arc::new(StringViewArray::from_iter(rows().map(|row| row.map(text)))),
        Arc::new(LargeBinaryArray::from_iter_values((0..ROWS).map(|row| [row as u8, 1, 2]))),
        Arc::new(LargeStringArray::new_null(ROWS)),
        Arc::new(NullArray::new(ROWS)),
        Arc::new(FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(pairs, 2)),
        Arc::new(words.finish()),
        Arc::new(map.finish()),
        Arc::new(nested),
        Arc::new(union(None)),
        Arc::new(union(Some((0..ROWS as i32).collect()))),
        flags.clone(),
    ];
    RecordBatch::try_from_iter(columns.map(|column| ("", column))).unwrap()
}

#[test]
fn rows_come_back_from_their_buckets_in_any_order() {
    let table = table();
    let plain = working_schema(&table.schema());
    let (schema, bucket_of) = (keyed::schema(&plain), |row: usize| (row * row % 5) as u32);
    let flatten = |rows: std::ops::Range<usize>| {
        let keys = rows.clone().map(|row| row as u64).collect();
        let batch = table.slice(rows.start, rows.len());
        Flattened::new(plain.fields(), batch.columns(), &keys, rows.map(bucket_of).collect())
    };
    let chunks = [[0..1, 1..2], [2..37, 37..400], [400..410, 410..ROWS]]
        .map(|batches| pack(batches.into_iter().map(|rows| flatten(rows).unwrap()).collect(), 5));
    let chunks = chunks.map(Result::unwrap);

    for bucket in [0, 1, 4] {
        let runs = Vec::from_iter(chunks.iter().filter_map(|chunk| {
            let run = chunk.runs.iter().find(|run| run.bucket == bucket as usize)?;
            Some((&chunk.layout, run.rows, &chunk.bytes[run.range.clone()]))
        }));
        let packed = PackedRows::new(&runs);
        let rows = (0..ROWS).filter(|&row| bucket_of(row) == bucket).map(|row| row as u64);
        let rows = UInt64Array::from_iter_values(rows);
        assert_eq!(&packed.keys, rows.values());

        let mut order = packed.numbers();
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        let batch = packed.keyed_batch(&schema, &order).unwrap();
        let wanted = take(&rows, &UInt32Array::from(order), None).unwrap();
        let expected = take_record_batch(&table, &wanted).unwrap();
        for (got, expected) in batch.columns().iter().zip(expected.columns()) {
            // Equality would look at the slots of a sparse union's children that no row selects.
            match got.as_union_opt() {
                Some(got) => {
                    assert_eq!(got.data_type(), expected.data_type());
                    let expected = expected.as_union();
                    (0..got.len())
                        .for_each(|row| assert_eq!(&got.value(row), &expected.value(row)));
                }
                None => assert_eq!(got, &convert(expected, got.data_type()).unwrap()),
            }
        }
        assert_eq!(batch.columns().last(), Some(&wanted));
        let some = packed.projection(&schema, &[7, 16]).unwrap();
        let expected = take_record_batch(&table.project(&[7, 16]).unwrap(), &rows).unwrap();
        assert_eq!(some.columns(), expected.columns());
    }
}

#[test]
fn a_word_takes_only_the_bytes_in_which_rows_differ() {
    let values: ArrayRef = Arc::new(Int64Array::from_iter_values(1 << 40..(1 << 40) + 1000));
    let fields = vec![Field::new("", values.data_type().clone(), true)].into();
    let flat = Flattened::new(&fields, &[values], &vec![7; 1000].into(), vec![0; 1000]).unwrap();
    assert_eq!(pack(vec![flat], 1).unwrap().layout.tail, 2);
}
