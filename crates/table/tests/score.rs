//! Scores of layouts whose right answer is known.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::*;
use arrow_cast::cast;
use arrow_schema::{DataType, Field, TimeUnit};
use curvefold_base::{Error, Watch};
use curvefold_order::Axes;
use curvefold_table::dataset::{Dataset, Listing, OpenOptions};
use curvefold_table::jobs;
use curvefold_table::score::{Baseline, Filter, Score};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::{
    ColumnChunkMetaDataBuilder, ParquetMetaDataReader, ParquetMetaDataWriter, RowGroupMetaData,
    RowGroupMetaDataBuilder,
};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::statistics::Statistics;
use parquet::geospatial::bounding_box::BoundingBox;
use parquet::geospatial::statistics::GeospatialStatistics;
use tempfile::{NamedTempFile, TempPath};

fn groups_of(rows: usize) -> WriterPropertiesBuilder {
    WriterProperties::builder().set_max_row_group_row_count(Some(rows))
}

fn file(columns: &[(&str, ArrayRef)], properties: WriterPropertiesBuilder) -> TempPath {
    let path = NamedTempFile::with_suffix(".parquet").unwrap().into_temp_path();
    let batch = RecordBatch::try_from_iter(columns.iter().cloned()).unwrap();
    let sink = File::create(&path).unwrap();
    let mut writer = ArrowWriter::try_new(sink, batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    path
}

/// One column, `a`, in groups of ten rows.
fn file_of(column: ArrayRef) -> TempPath {
    file(&[("a", column)], groups_of(10))
}

/// Appends a footer in which `change` has edited each group.
fn restate_groups(
    path: &TempPath,
    change: impl Fn(usize, RowGroupMetaData) -> RowGroupMetaDataBuilder,
) {
    let file = File::options().read(true).append(true).open(path).unwrap();
    let mut footer = ParquetMetaDataReader::new().parse_and_finish(&file).unwrap().into_builder();
    for (number, group) in footer.take_row_groups().into_iter().enumerate() {
        footer = footer.add_row_group(change(number, group).build().unwrap());
    }
    ParquetMetaDataWriter::new(file, &footer.build()).finish().unwrap();
}

/// The same, for the one column's chunk in each group.
fn restate(
    path: &TempPath,
    change: impl Fn(usize, ColumnChunkMetaDataBuilder) -> ColumnChunkMetaDataBuilder,
) {
    restate_groups(path, |number, group| {
        let chunk = change(number, group.column(0).clone().into_builder()).build().unwrap();
        group.into_builder().set_column_metadata(vec![chunk])
    });
}

fn try_score(files: &[&TempPath], by: &str) -> Result<Score, String> {
    let paths: Vec<PathBuf> = files.iter().map(|path| path.to_path_buf()).collect();
    let by = Vec::from_iter(by.split(',').map(String::from));
    jobs::score(
        jobs::Scored::Files(&paths),
        &by,
        None,
        None,
        &Default::default(),
        &Watch::default(),
    )
    .map_err(text)
}

fn text(error: Error) -> String {
    error.spelt(|mention| format!("{mention:?}"))
}

fn score(file: &TempPath, by: &str) -> Score {
    try_score(&[file], by).unwrap()
}

/// What the smallest boxes read.
fn read_of(column: ArrayRef) -> f64 {
    score(&file_of(column), "a").filters[0].read
}

fn integers(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not near {expected}");
}

#[test]
fn every_ordered_type_skips_when_sorted_and_not_when_mixed() {
    use DataType::*;
    let types = [
        Int8,
        UInt16,
        UInt32,
        UInt64,
        Float16,
        Float32,
        Float64,
        Decimal128(5, 2),
        Decimal128(18, 2),
        Decimal128(30, 2),
        Decimal256(60, 2),
        Date32,
        Date64,
        Time64(TimeUnit::Microsecond),
        Duration(TimeUnit::Second),
        Timestamp(TimeUnit::Second, None),
        Timestamp(TimeUnit::Nanosecond, Some("Europe/Oslo".into())),
        Utf8,
        Utf8View,
        LargeUtf8,
        Dictionary(Box::new(Int8), Box::new(Utf8)),
    ];
    for data_type in types {
        // Two digits each, so that text sorts as the numbers do.
        assert_eq!(read_of(cast(&integers(10..50), &data_type).unwrap()), 0.25, "{data_type}");
        let mixed = (10..50).map(|n| if n % 10 < 2 { 10 + n % 10 * 39 } else { n });
        assert_eq!(read_of(cast(&integers(mixed), &data_type).unwrap()), 1.0, "{data_type}");
    }
    assert_eq!(read_of(Arc::new(BooleanArray::from_iter((0..20).map(|i| Some(i >= 10))))), 0.5);
    let bytes = FixedSizeBinaryArray::try_from_iter((120..140u8).map(|i| [i, 0])).unwrap();
    assert_eq!(read_of(Arc::new(bytes)), 0.5);
}

#[test]
fn values_that_a_float_or_a_sign_would_confuse_keep_their_order() {
    assert_eq!(read_of(integers(i64::MAX - 40..i64::MAX)), 0.25);
    let across_the_sign = (1 << 63) - 15..(1 << 63) + 25;
    assert_eq!(read_of(Arc::new(UInt64Array::from_iter_values(across_the_sign))), 0.25);
    assert_eq!(read_of(cast(&integers(-15..25), &DataType::Decimal128(30, 2)).unwrap()), 0.25);
    let zeros = Float64Array::from_iter_values([[-0.0; 10], [0.0; 10]].concat());
    assert_eq!(score(&file_of(Arc::new(zeros)), "a").filters[0].matched, 1.0);
}

#[test]
fn long_text_skips_only_as_far_as_its_statistics_reach() {
    let text = StringArray::from_iter_values((10..50).map(|i| format!("{}{i}", "é".repeat(50))));
    let read = |length| {
        let properties = groups_of(10).set_statistics_truncate_length(length);
        score(&file(&[("a", Arc::new(text.clone()))], properties), "a").filters[0].read
    };
    assert_eq!((read(None), read(Some(64))), (0.25, 1.0));
}

#[test]
fn nulls_and_nans_are_in_no_box() {
    let value = |row| (row < 20).then_some(if row % 2 == 0 { f64::from(row) } else { f64::NAN });
    let score = score(&file_of(Arc::new(Float64Array::from_iter((0..40).map(value)))), "a");
    assert_eq!((score.filters[0].matched, score.filters[0].read), (0.025, 0.25));
    assert_eq!(score.columns[0].groups_without_statistics, 0);
}

#[test]
fn struct_fields_and_dotted_names_are_columns() {
    let fields = ["x", "y"].map(|name| Arc::new(Field::new(name, DataType::Int64, false)));
    let axes = vec![integers((0..40).map(|row| row % 10)), integers(0..40)];
    let is_there = (0..40).map(|row| row < 20).collect();
    let place = StructArray::new(fields.to_vec().into(), axes, Some(is_there));
    let file = file(&[("place", Arc::new(place)), ("a.b", integers(0..40))], groups_of(10));
    let read = |by| score(&file, by).filters[0].read;
    assert_eq!([read("place.x"), read("place.y"), read("a.b")], [0.5, 0.25, 0.25]);
    assert!(try_score(&[&file], "place").unwrap_err().contains("no order"));
}

#[test]
fn a_sampled_table_of_tiles_reads_what_geometry_predicts() {
    const TILE_ROWS: i64 = 1500;
    let mut random = fastrand::Rng::with_seed(1);
    let mut axis = |place: fn(i64) -> i64| {
        let tiles = (0..100 * TILE_ROWS).map(|row| row / TILE_ROWS);
        integers(tiles.map(|tile| place(tile) << 32 | i64::from(random.u32(..))))
    };
    let columns = [("x", axis(|tile| tile % 10)), ("y", axis(|tile| tile / 10))];
    let file = file(&columns, groups_of(TILE_ROWS as usize));
    let found = score(&file, "x,y");
    assert_eq!((found.rows, found.sampled_rows), (150_000, 65_536));
    // A box of side w crosses one of an axis's 9 inner edges with probability 9w.
    let tiles_across = |side: f64| 1.0 + 9.0 * side;
    assert_near(found.filters[0].read, tiles_across(0.001f64.sqrt()).powi(2) / 100.0, 0.04);
    assert_near(found.filters[4].read, tiles_across(0.01) / 10.0, 0.01);
    for Filter { selectivity, matched, best, .. } in &found.filters {
        assert_near(*matched, *selectivity, 0.03);
        assert_near(*best, selectivity.max(0.01), 0.01);
    }
    assert_eq!(format!("{found:?}"), format!("{:?}", score(&file, "x,y")));
}

#[test]
fn groups_without_statistics_are_always_read() {
    let no_statistics = groups_of(10).set_statistics_enabled(EnabledStatistics::None);
    let bare = file(&[("a", integers(30..40))], no_statistics);
    let score = try_score(&[&file_of(integers(0..30)), &bare], "a").unwrap();
    assert_eq!(score.columns[0].groups_without_statistics, 1);
    assert_eq!(score.filters[0].read, 0.75 * 0.5 + 0.25 * 0.25);
}

#[test]
fn statistics_in_the_old_order_or_of_the_wrong_size_are_not_used() {
    let bytes = |text: &str| Some(text.as_bytes().to_vec().into());
    let fixed = |length| Some(vec![1; length].into());
    let cases = [
        (DataType::Utf8, Statistics::byte_array(bytes("é"), bytes("z"), None, None, true)),
        (DataType::UInt32, Statistics::int32(Some(-1), Some(1), None, None, true)),
        (
            DataType::Decimal128(30, 0),
            Statistics::fixed_len_byte_array(fixed(0), fixed(17), None, None, false),
        ),
    ];
    for (data_type, statistics) in cases {
        let file = file_of(cast(&integers(10..50), &data_type).unwrap());
        restate(&file, |group, chunk| match group {
            1 => chunk.set_statistics(statistics.clone()),
            _ => chunk,
        });
        let score = score(&file, "a");
        assert_eq!(score.columns[0].groups_without_statistics, 1, "{data_type}");
        assert_eq!(score.filters[0].read, 0.75 * 0.5 + 0.25 * 0.25, "{data_type}");
    }
}

#[test]
fn a_group_across_the_antimeridian_covers_both_sides_and_not_the_middle() {
    let point = |x: f64| [&[1, 1, 0, 0, 0], &x.to_le_bytes()[..], &[0; 8]].concat();
    let xs = [[175.0; 5], [-175.0; 5], [0.0; 5], [1.0; 5]].concat();
    let points = BinaryArray::from_iter_values(xs.into_iter().map(point));
    let geo = r#"{"primary_column": "a", "columns": {"a": {"encoding": "WKB"}}}"#.to_owned();
    let pairs = vec![parquet::file::metadata::KeyValue::new("geo".into(), geo)];
    let file = file(&[("a", Arc::new(points))], groups_of(10).set_key_value_metadata(Some(pairs)));
    restate(&file, |group, chunk| {
        let (west, east) = [(175.0, -175.0), (0.0, 1.0)][group];
        let bounds = BoundingBox::new(west, east, 0.0, 0.0);
        chunk.set_geo_statistics(Box::new(GeospatialStatistics::new(Some(bounds), None)))
    });
    assert_eq!(score(&file, "a").filters[0].read, 0.5);
}

#[test]
fn a_table_with_nothing_to_query_says_so() {
    let refusal = |column| try_score(&[&file_of(column)], "a").unwrap_err();
    assert!(refusal(integers([])).contains("no rows"));
    for data_type in [DataType::Int64, DataType::Null] {
        assert!(refusal(new_null_array(&data_type, 5)).contains("no sampled row has a value"));
    }
}

#[test]
fn impossible_row_counts_are_refused() {
    for rows in [-1, 11, 1 << 40, i64::MAX] {
        let file = file_of(integers(0..10));
        restate_groups(&file, |_, group| group.into_builder().set_num_rows(rows));
        let refusal = try_score(&[&file], "a").unwrap_err();
        assert!(refusal.starts_with(file.to_str().unwrap()), "{rows}: {refusal}");
        let copies = [(); 3].map(|()| file_of(integers([])));
        copies.iter().for_each(|copy| _ = std::fs::copy(&file, copy).unwrap());
        assert!(try_score(&copies.each_ref(), "a").is_err(), "{rows}");
    }
}

#[test]
fn a_damaged_file_is_scored_within_bounds_or_refused() {
    let text = cast(&integers(10..50), &DataType::Utf8).unwrap();
    let decimals = cast(&integers(10..50), &DataType::Decimal128(30, 2)).unwrap();
    let file = file(&[("a", text), ("b", decimals)], groups_of(20));
    let (sound, mut random) = (std::fs::read(&file).unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let mut bytes = sound.clone();
        bytes[random.usize(..sound.len())] ^= 1 << random.u8(..8);
        std::fs::write(&file, &bytes).unwrap();
        match try_score(&[&file], "a,b") {
            Ok(score) => assert!(score.filters.iter().all(|f| (0.0..=1.0).contains(&f.read))),
            Err(refusal) => {
                let names_file = refusal.starts_with(file.to_str().unwrap());
                assert!(names_file || refusal.contains("no column is named"), "{refusal}");
            }
        }
    }
}

#[test]
fn the_comparison_says_which_was_better() {
    let files = [10, 50, 100].map(|rows| file(&[("a", integers(0..100))], groups_of(rows)));
    let [fine, coarse, whole] = files.each_ref().map(|file| [file.to_path_buf()]);
    let (by, watch) = (["a".to_owned()], &Watch::default());
    let open = |paths: &[PathBuf]| {
        let options = OpenOptions { zones: Some(&by), ..OpenOptions::default() };
        Dataset::open(&Listing::find(paths, watch).unwrap(), &options, watch).unwrap().into_table()
    };
    let zones = |paths: &[PathBuf]| open(paths).zones.unwrap().unwrap();
    let words = |before: &[PathBuf], after: &[PathBuf]| {
        let table = open(&whole);
        let sample = table.sample(Axes::find(&table.description.schema(), &by).unwrap(), 1, watch);
        let before = (!before.is_empty()).then(|| zones(before));
        let baseline = Baseline::new(sample.unwrap(), before.as_deref()).unwrap();
        baseline
            .compare(&zones(after), "".as_ref())
            .unwrap()
            .message(false, false)
            .spelt(|_| String::new())
    };
    let start = "A small query on a matches 1.0% of the rows and reads";
    assert_eq!(
        words(&[], &fine),
        format!("{start} 10%, down from 100%, as the input has no statistics.")
    );
    assert_eq!(words(&coarse, &fine), format!("{start} 10%, down from 50%."));
    assert_eq!(words(&fine, &fine), format!("{start} 10%, as it did before."));
    assert!(words(&fine, &coarse).contains("up from 10%.\nThe input was better"));
    assert!(words(&[], &whole).contains("100%.\nOne row group"));
}

#[test]
fn every_column_of_the_public_files_is_scored_or_clearly_refused() {
    let Some(folder) = std::env::var_os("CURVEFOLD_PUBLIC_FILES") else {
        return eprintln!("skipped: CURVEFOLD_PUBLIC_FILES is not set");
    };
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|e| e.unwrap().into_path());
    let mut scored = 0;
    for path in entries.filter(|path| path.extension().is_some_and(|end| end == "parquet")) {
        let paths = [path];
        let table = Dataset::open_file(&paths[0], &Watch::default()).unwrap();
        for field in &table.description.fields {
            let place = format!("{} in {}", field.name(), paths[0].display());
            match jobs::score(
                jobs::Scored::Files(&paths),
                &[field.name().clone()],
                None,
                None,
                &Default::default(),
                &Watch::default(),
            )
            .map_err(text)
            {
                // The sample is the whole table, so a box that missed its own rows would show.
                Ok(score) => {
                    assert!(score.filters.iter().all(|f| f.read >= f.matched), "{place}");
                    scored += 1;
                }
                Err(error) => {
                    let reasons = ["has no order", "no sampled row has a value"];
                    let is_clear = reasons.iter().any(|why| error.contains(why));
                    assert!(is_clear, "{place}: {error}");
                }
            }
        }
    }
    assert!(scored > 0);
}
