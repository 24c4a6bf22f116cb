//! The order of rows, and where groups and files end.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::*;
use arrow_schema::Field;
use curvefold::internal::CurveKind;
use curvefold_base::{Error, Kind, Watch};
use curvefold_order::{Axes, Caps, Keys, Order, OrderSpec, ScaleKind};
use curvefold_table::dataset::{Dataset, FolderCommit, Listing, OpenOptions};
use curvefold_table::format::{Format, WriteOptions, Writer};
use curvefold_table::jobs::{SortOptions, sort};
use curvefold_table::sort::{Budget, Limits, MIN_MEMORY, Sort};
use curvefold_table::store::Scratch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::properties::WriterProperties;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Columns<'a> = Vec<(&'a str, ArrayRef)>;
/// For each row group, the positions that its rows had in the input.
type Groups = Vec<Vec<i64>>;

fn by(names: &str, group_rows: u64) -> SortOptions {
    SortOptions {
        order: OrderSpec {
            by: names.split(',').map(String::from).collect(),
            ..OrderSpec::default()
        },
        caps: Caps { group_rows, ..Caps::default() },
        ..SortOptions::default()
    }
}

fn with(mut options: SortOptions, change: impl FnOnce(&mut SortOptions)) -> SortOptions {
    change(&mut options);
    options
}

fn integers(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values))
}

fn shuffled(count: i64) -> Vec<i64> {
    let mut values = Vec::from_iter(0..count);
    fastrand::Rng::with_seed(1).shuffle(&mut values);
    values
}

fn write_input(folder: &Path, mut columns: Columns) -> PathBuf {
    columns.push(("position", integers(0..columns[0].1.len() as i64)));
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let path = folder.join("in.parquet");
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(300)).build();
    let mut writer =
        ArrowWriter::try_new(File::create(&path).unwrap(), batch.schema(), Some(properties))
            .unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    path
}

fn read_groups(path: &PathBuf) -> Groups {
    let open = || ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap();
    let group = |group| {
        let batches = open().with_row_groups(vec![group]).build().unwrap();
        batches
            .flat_map(|batch| {
                batch.unwrap()["position"].as_primitive::<Int64Type>().values().to_vec()
            })
            .collect()
    };
    (0..open().metadata().num_row_groups()).map(group).collect()
}

fn sorted_files(columns: Columns, options: &SortOptions) -> Result<Vec<Groups>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let input = write_input(folder.path(), columns);
    let summary = sort(&[input], &folder.path().join("out.parquet"), options, &Watch::default())?;
    Ok(summary.files.iter().map(read_groups).collect())
}

fn sorted(columns: Columns, options: &SortOptions) -> Groups {
    sorted_files(columns, options).unwrap().concat()
}

fn plain_order(column: impl Array + 'static) -> Vec<i64> {
    sorted(vec![("x", Arc::new(column))], &by("x", 100)).concat()
}

/// Sorts a shuffled 16 by 16 grid whose x is spelt by `spell`, and checks for 4 by 4 blocks.
#[track_caller]
fn assert_clusters(scale: ScaleKind, spell: impl Fn(Vec<i64>) -> ArrayRef) {
    let cells = shuffled(256);
    let x = spell(cells.iter().map(|cell| cell / 16).collect());
    let columns = vec![("x", x), ("y", integers(cells.iter().map(|cell| cell % 16)))];
    let groups =
        sorted(columns, &with(by("x,y", 16), |options| options.order.scales = vec![scale]));
    assert_eq!(groups.len(), 16);
    let block = |row: &i64| (cells[*row as usize] / 64, cells[*row as usize] % 16 / 4);
    for group in groups {
        assert!(group.iter().all(|row| block(row) == block(&group[0])), "{group:?}");
    }
}

#[test]
fn one_column_is_sorted_exactly_with_nulls_last() {
    assert_eq!(plain_order(Float64Array::from(vec![-2.5, -2.5000000000000004])), [1, 0]);
    let floats =
        vec![None, Some(f64::NAN), Some(f64::INFINITY), Some(0.0), Some(-0.0), Some(-f64::NAN)];
    assert_eq!(plain_order(Float64Array::from(floats)), [3, 4, 2, 1, 5, 0]);
    for precision in [5, 18, 38] {
        let decimals = Decimal128Array::from(vec![Some(100), Some(-1), Some(0), Some(1), None]);
        assert_eq!(
            plain_order(decimals.with_precision_and_scale(precision, 0).unwrap()),
            [1, 2, 3, 0, 4]
        );
    }
    let wide = [1, -1, 0].map(arrow_buffer::i256::from_i128);
    assert_eq!(plain_order(Decimal256Array::from(wide.to_vec())), [1, 2, 0]);
    assert_eq!(plain_order(BooleanArray::from(vec![Some(true), None, Some(false)])), [2, 0, 1]);
    assert_eq!(plain_order(UInt64Array::from(vec![u64::MAX, 1 << 63, 1, 0])), [3, 2, 1, 0]);
    assert_eq!(
        plain_order(Int64Array::from(vec![None, Some(i64::MAX), Some(i64::MIN)])),
        [2, 1, 0]
    );
    assert_eq!(plain_order(Date32Array::from(vec![5, -5, 0])), [1, 2, 0]);
    let strings =
        vec![Some("long prefix b"), None, Some("long prefix a"), Some("a\0"), Some("a"), Some("")];
    assert_eq!(plain_order(StringArray::from(strings)), [5, 4, 3, 2, 0, 1]);
    assert_eq!(
        plain_order(DictionaryArray::<types::Int8Type>::from_iter(["b", "c", "a"])),
        [2, 0, 1]
    );
}

#[test]
fn values_that_differ_only_in_their_last_digits_cluster() {
    for scale in [ScaleKind::Rank, ScaleKind::Linear] {
        assert_clusters(scale, |xs| integers(xs.iter().map(|x| (1 << 60) + x)));
        assert_clusters(scale, |xs| {
            let text = |&x: &i64| format!("{}{}", "p".repeat(100), char::from(b'a' + x as u8));
            Arc::new(StringArray::from_iter_values(xs.iter().map(text)))
        });
        assert_clusters(scale, |xs| {
            Arc::new(Decimal128Array::from_iter_values(xs.iter().map(|&x| i128::from(x) - 8)))
        });
        assert_clusters(scale, |xs| {
            Arc::new(Float64Array::from_iter_values(xs.iter().map(|&x| (x - 8) as f64 * 2e307)))
        });
    }
}

#[test]
fn ranks_ignore_an_outlier_and_a_linear_scale_does_not() {
    let columns = || {
        vec![
            ("x", integers((0..16).map(|i| [0, 1, 2, 1_000_000_000_000][i / 4]))),
            ("y", integers((0..16).map(|i| i % 4))),
        ]
    };
    let blocks = |scales| {
        let mut groups =
            sorted(columns(), &with(by("x,y", 4), |options| options.order.scales = scales));
        groups.iter_mut().for_each(|group| group.sort());
        groups.sort();
        groups
    };
    let squares = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]];
    assert_eq!(blocks(vec![]), squares);
    assert_ne!(blocks(vec![ScaleKind::Linear, ScaleKind::Rank]), squares);
}

#[test]
fn the_curve_can_be_morton() {
    let columns = vec![("x", integers([1, 0, 1, 0])), ("y", integers([1, 1, 0, 0]))];
    assert_eq!(
        sorted(columns, &with(by("x,y", 9), |options| options.order.curve = CurveKind::Morton)),
        [[3, 2, 1, 0]]
    );
}

#[test]
fn files_of_one_column_are_full_and_do_not_overlap() {
    let values = shuffled(100);
    let options = with(by("x", 8), |options| options.caps.file_rows = Some(20));
    let files = sorted_files(vec![("x", integers(values.clone()))], &options).unwrap();
    assert_eq!(files.len(), 5);
    for (file, start) in files.iter().zip((0..).step_by(20)) {
        assert!(file.concat().iter().map(|&row| values[row as usize]).eq(start..start + 20));
    }
    let pairs = sorted(vec![("x", integers((0..8).map(|i| i / 2)))], &by("x", 5));
    assert_eq!(pairs, [[0, 1, 2, 3], [4, 5, 6, 7]]);
}

#[test]
fn groups_and_files_end_at_the_edges_of_cells() {
    let columns = vec![
        ("x", integers((0..1024).map(|i| i / 32))),
        ("y", integers((0..1024).map(|i| i % 32))),
    ];
    let files =
        sorted_files(columns, &with(by("x,y", 100), |options| options.caps.file_rows = Some(400)))
            .unwrap();
    let lengths: Vec<Vec<_>> =
        files.iter().map(|file| file.iter().map(Vec::len).collect()).collect();
    assert_eq!(lengths, [[64; 4]; 4]);
}

#[test]
fn missing_values_are_kept_in_groups_of_their_own() {
    let x = |i: i64| (i % 5 != 0).then_some(if i % 5 == 1 { f64::NAN } else { i as f64 });
    let columns = vec![
        ("x", Arc::new(Float64Array::from_iter((0..100).map(x))) as _),
        ("y", integers(0..100)),
    ];
    let groups = sorted(columns, &by("x,y", 1000));
    assert_eq!(groups.iter().map(Vec::len).collect::<Vec<_>>(), [60, 40]);
    assert!(groups[1].iter().all(|row| row % 5 < 2));

    let columns = vec![
        ("x", Arc::new(Float64Array::new_null(3)) as _),
        ("y", Arc::new(NullArray::new(3)) as _),
    ];
    assert_eq!(sorted(columns, &by("x,y", 1000)), [[0, 1, 2]]);
}

#[test]
fn odd_names_and_struct_fields_can_be_sorted_by() {
    let field = |name, values: [i64; 3]| {
        (Arc::new(Field::new(name, arrow_schema::DataType::Int64, true)), integers(values))
    };
    let (fields, arrays, _) =
        StructArray::from(vec![field("b", [0, 0, 0]), field("c", [3, 0, 1])]).into_parts();
    let parent: ArrayRef =
        Arc::new(StructArray::new(fields, arrays, Some(vec![true, false, true].into())));
    let order = |name| {
        let columns = vec![
            ("col_B", integers([1, 0, 2])),
            ("a.b", integers([2, 1, 0])),
            ("a", parent.clone()),
        ];
        sorted_files(columns, &by(name, 9))
            .map(|files| files.concat().concat())
            .map_err(|error| error.spelt(|_| String::new()))
    };
    assert_eq!(order("col_B").unwrap(), [1, 0, 2]);
    assert_eq!(order("COL_b").unwrap(), [1, 0, 2]);
    assert_eq!(order("a.b").unwrap(), [2, 1, 0]);
    assert_eq!(order("a.c").unwrap(), [2, 0, 1]);
    assert!(order("a").unwrap_err().contains("has no order"));
    assert!(order("col_B,col_b").unwrap_err().contains("twice"));
}

/// Sorts by `names` under a budget that `change` has edited. Also gives the bytes that spilled.
fn sorted_within(input: &Path, names: &str, change: impl FnOnce(&mut Budget)) -> (Groups, u64) {
    let (SortOptions { order, caps, .. }, watch) = (by(names, 50), &Watch::default());
    let listing = Listing::find(&[input.to_owned()], watch).unwrap();
    let dataset = Dataset::open(&listing, &OpenOptions::default(), watch).unwrap();
    let limits = Limits {
        memory: MIN_MEMORY,
        threads: 2,
        caps,
        has_footer: true,
        queries: 0,
        in_stores: [false; 2],
    };
    let (mut budget, table) = (limits.budget(&dataset.shape).unwrap(), &dataset.into_table());
    change(&mut budget);
    let sample = table
        .sample(Axes::find(&table.description.schema(), &order.by).unwrap(), 2, watch)
        .unwrap();
    let order = &Order::fit(&order, &sample).unwrap();
    let output = input.with_extension("sorted");
    let mut create = || {
        Writer::create(
            File::create(&output)?,
            Format::Parquet,
            &table.description,
            &WriteOptions::default(),
        )
    };
    let sort = Sort {
        table,
        order,
        sample: order.sample_keys(&sample).unwrap(),
        caps,
        budget,
        scratch: &Scratch::default(),
        watch,
    };
    let sorted = sort.run(create().unwrap(), &mut create).unwrap();
    (read_groups(&output), sorted.spilled_bytes)
}

#[test]
fn spilling_and_splitting_buckets_change_no_row_and_no_group() {
    let (folder, values) = (tempfile::tempdir().unwrap(), shuffled(3000));
    let text =
        |value: &i64| (value % 11 > 0).then(|| format!("a long common start {}", value % 40));
    let columns: Columns = vec![
        ("x", integers(values.iter().map(|value| value % 7))),
        ("y", integers(values.iter().map(|value| value / 100))),
        ("text", Arc::new(StringArray::from_iter(values.iter().map(text)))),
    ];
    let input = write_input(folder.path(), columns);
    for names in ["x,y", "x", "text", "text,y"] {
        let (in_memory, spilled) = sorted_within(&input, names, |_| ());
        assert_eq!((in_memory.concat().len(), spilled), (3000, 0));
        let (groups, spilled_once) = sorted_within(&input, names, |budget| {
            (budget.held, budget.chunk, budget.bucket) = (0, 20_000, 30_000)
        });
        assert_eq!(groups, in_memory);
        let (groups, spilled_often) = sorted_within(&input, names, |budget| {
            (budget.held, budget.chunk, budget.most_buckets, budget.groups_at_once) =
                (0, 20_000, 2, 1);
            (budget.bucket, budget.largest_bucket, budget.wave) = (10_000, 20_000, 20_000);
        });
        assert_eq!(groups, in_memory);
        assert!(
            spilled_once > 0 && spilled_often > 3 * spilled_once,
            "{spilled_once} {spilled_often}"
        );
    }
}

#[test]
fn a_cancelled_sort_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = [write_input(folder.path(), vec![("x", integers(0..10))])];
    let watch = Watch::default();
    watch.cancel();
    for output in ["out.parquet", "out/"] {
        let outcome = sort(&inputs, &folder.path().join(output), &by("x", 4), &watch);
        assert!(outcome.is_err_and(|error| error.kind == Kind::Interrupted));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn keys_are_ordered_as_by_a_stable_sort(words in prop::collection::vec((any::<u64>(), 0..64u32), 0..300)) {
        let words: Vec<u64> = words.iter().map(|(word, shift)| word >> shift).collect();
        let mut expected = Vec::from_iter(0..words.len() as u32);
        expected.sort_by_key(|&row| words[row as usize]);
        prop_assert_eq!(Keys { words: words.into(), ties: None }.argsort(), expected);
    }

    #[test]
    fn every_row_is_kept_once_within_the_caps(
        points in prop::collection::vec((prop::option::of(0..9i64), -99..99i64), 0..200),
        names in prop::sample::select(vec!["x", "x,y"]),
        group_rows in 1..40u64,
        file_rows in 5..90u64,
    ) {
        let xs = Int64Array::from_iter(points.iter().map(|point| point.0));
        let columns = vec![("x", Arc::new(xs) as _), ("y", integers(points.iter().map(|point| point.1)))];
        let files = sorted_files(columns.clone(), &with(by(names, group_rows), |options| options.caps.file_rows = Some(file_rows))).unwrap();
        prop_assert!(files.iter().all(|file| file.concat().len() as u64 <= file_rows));
        prop_assert!(files.concat().iter().all(|group| (1..=group_rows).contains(&(group.len() as u64))));
        let mut rows = files.concat().concat();
        prop_assert_eq!(&rows, &sorted(columns, &by(names, 1000)).concat());
        rows.sort();
        prop_assert!(rows.into_iter().eq(0..points.len() as i64));
    }
}

#[test]
fn a_file_that_arrives_between_the_listing_and_the_commit_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("table");
    std::fs::create_dir(&table).unwrap();
    let write = |name| std::fs::write(table.join(name), "x\n1\n").unwrap();
    write("curvefold-part-00000.csv");
    let inputs = Listing::find(std::slice::from_ref(&table), &Watch::default()).unwrap();
    assert!(FolderCommit::new(&table, Format::Csv, true, &inputs).is_ok());
    write("curvefold-part-00001.csv");
    let refusal = FolderCommit::new(&table, Format::Csv, true, &inputs).err().unwrap();
    assert!(refusal.spelt(|_| String::new()).contains("00001.csv: it arrived"));
}
