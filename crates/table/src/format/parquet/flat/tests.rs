//! The same columns through this encoder and the library's must read back alike.

use std::sync::Arc;

use arrow_array::*;
use arrow_schema::{Field, Schema};
use arrow_select::{concat::concat, nullif::nullif};
use bytes::Bytes;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::*;

/// Draws from few values or many, in runs or not, and in order or not.
fn column(kind: u64, random: &mut Rng) -> ArrayRef {
    let rows = random.choice([1, 7, 25, 505, 3000, 20_000, 45_001]).unwrap();
    let (distinct, run) = (1u64 << random.u32(0..18), random.choice([1, 1, 9, 100]).unwrap());
    let mut numbers = Vec::new();
    while numbers.len() < rows {
        let number =
            (random.u64(..distinct).wrapping_mul(0x9e37_79b9_7f4a) as i64).wrapping_sub(1 << 47);
        numbers.extend(std::iter::repeat_n(number << random.choice([0, 16]).unwrap(), run));
    }
    numbers.truncate(rows);
    match random.u8(0..4) {
        0 => numbers.sort_unstable(),
        1 => numbers.sort_unstable_by(|a, b| b.cmp(a)),
        _ => {}
    }
    let float =
        |n: i64| [0.0, -0.0, n as f64, n as f64 / 7.0][n.count_ones() as usize % 4].max(-1e9);
    let text = |n: i64| {
        "é\0a".repeat(n.count_ones() as usize % 11)
            + &format!("{n:x}")[..n.count_ones() as usize % 3]
    };
    let numbers = numbers.into_iter();
    let array: ArrayRef = match kind {
        0 => Arc::new(Int64Array::from_iter_values(numbers)),
        1 => Arc::new(UInt64Array::from_iter_values(numbers.map(|n| n as u64))),
        2 => Arc::new(Date32Array::from_iter_values(numbers.map(|n| n as i32))),
        3 => Arc::new(UInt32Array::from_iter_values(numbers.map(|n| n as u32))),
        4 => Arc::new(Int8Array::from_iter_values(numbers.map(|n| n as i8))),
        5 => Arc::new(UInt16Array::from_iter_values(numbers.map(|n| n as u16))),
        6 => Arc::new(Float64Array::from_iter_values(numbers.map(float))),
        7 => Arc::new(Float32Array::from_iter_values(numbers.map(|n| float(n) as f32))),
        8 => Arc::new(LargeStringArray::from_iter_values(numbers.map(text))),
        9 => {
            Arc::new(LargeBinaryArray::from_iter_values(numbers.map(|n| n.to_le_bytes().repeat(3))))
        }
        _ => {
            let decimals = Decimal64Array::from_iter_values(numbers.map(|n| n % 1_000_000));
            Arc::new(decimals.with_precision_and_scale(7, 2).unwrap())
        }
    };
    let (share, leading) = (random.choice([0.0, 0.0, 0.3, 1.0]).unwrap(), random.usize(..=rows));
    let is_null = (0..rows).map(|row| Some(row < leading && random.f64() < share));
    nullif(&array, &is_null.collect()).unwrap()
}

fn read(file: Vec<u8>, field: &Field) -> (Arc<ParquetMetaData>, ArrayRef, Option<Sbbf>) {
    let options = ArrowReaderOptions::new()
        .with_page_index_policy(PageIndexPolicy::Required)
        .with_schema(Schema::new(vec![field.clone()]).into());
    let reader = ParquetRecordBatchReaderBuilder::try_new_with_options(Bytes::from(file), options);
    let reader = reader.unwrap();
    let (footer, filter) =
        (reader.metadata().clone(), reader.get_row_group_column_bloom_filter(0, 0));
    let batches = Vec::from_iter(reader.build().unwrap().map(Result::unwrap));
    let arrays = Vec::from_iter(batches.iter().map(|batch| &**batch.column(0)));
    (footer, concat(&arrays).unwrap(), filter.unwrap())
}

#[test]
fn values_statistics_and_page_indexes_are_the_librarys() {
    for seed in 0..220 {
        let mut random = Rng::with_seed(seed);
        let array = column(seed % 11, &mut random);
        let field =
            Field::new("", array.data_type().clone(), array.null_count() > 0 || random.bool());
        let batch =
            RecordBatch::try_new(Schema::new(vec![field.clone()]).into(), vec![array.clone()]);
        let batch = batch.unwrap();
        // So it ends its pages at the same rows.
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_write_batch_size(1000)
            .set_data_page_size_limit(4 << 20);
        let mut library =
            ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
        (0..array.len()).step_by(1000).for_each(|start| {
            library.write(&batch.slice(start, 1000.min(array.len() - start))).unwrap();
        });
        let (expected, ..) = read(library.into_inner().unwrap(), &field);

        let schema = expected.file_metadata().schema_descr();
        let flat = Flat {
            leaf: &schema.column(0),
            codec: Codec::ZSTD(Default::default()),
            repetition: [Repetition::Little, Repetition::Much][random.usize(..2)],
            dictionary_limit: 1 << 20,
            is_plain: true,
            has_shapes: false,
            has_bounds: true,
            has_bloom_filter: true,
        };
        let cut = random.usize(..=array.len());
        let pieces = [array.slice(0, cut), array.slice(cut, array.len() - cut)];
        let (pages, close) = flat.encode(&pieces).unwrap().expect("it takes all these columns");
        let mut file =
            SerializedFileWriter::new(Vec::new(), schema.root_schema_ptr(), Arc::default())
                .unwrap();
        let mut group = file.next_row_group().unwrap();
        group.append_column(&pages, close).unwrap();
        group.close().unwrap();
        let (ours, values, filter) = read(file.into_inner().unwrap(), &field);

        assert!(values == array.clone(), "seed {seed}");
        // As text, since -0 equals 0.
        let described = |footer: &ParquetMetaData| {
            let (chunk, pages) =
                (footer.row_group(0).column(0), &footer.offset_index().unwrap()[0][0]);
            let sizes =
                (chunk.unencoded_byte_array_data_bytes(), pages.unencoded_byte_array_data_bytes());
            let starts =
                Vec::from_iter(pages.page_locations().iter().map(|page| page.first_row_index));
            let levels = chunk.definition_level_histogram();
            format!("{:?}", (chunk.statistics(), footer.column_index(), starts, sizes, levels))
        };
        assert_eq!(described(&ours), described(&expected), "seed {seed}");
        let filter = filter.unwrap();
        match array.data_type() {
            DataType::Int64 => {
                let mut values = array.as_primitive::<types::Int64Type>().iter().flatten();
                assert!(values.all(|value| filter.check(&value)));
                assert!((0..100i64).filter(|absent| filter.check(absent)).count() < 10);
            }
            DataType::LargeUtf8 => {
                assert!(array.as_string::<i64>().iter().flatten().all(|text| filter.check(text)));
            }
            _ => {}
        }
    }
}
