//! Opens the files of a listing in parallel, and tallies the memory that they will need.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use curvefold_base::threads::map_in_order;
use curvefold_base::{InFile, Result, Stage, Watch, refusal};
use curvefold_order::types::leaf_count;
use rayon::prelude::*;

use super::listing::{Listed, Listing};
use super::merge::merge;
use super::table::Table;
use super::typing;
use crate::format::csv::{self, CsvOptions};
use crate::format::{Format, Opened, Opener, Part, provenance};
use crate::store::Stamp;

pub struct Dataset {
    /// Each with its `name=value` folders. There is at least one.
    pub partitions: Vec<(PathBuf, Table)>,
    pub shape: Shape,
    /// The files that say that curvefold wrote them.
    pub(super) with_provenance: HashSet<Stamp>,
}

/// All that decides how much memory the work on a dataset takes. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// The columns, as Parquet counts them.
    pub leaves: u64,
    /// The most that a partition has.
    pub rows: u64,
    pub bytes: u64,
    /// What is kept of the footers, and what parsing the largest of them took.
    pub open_bytes: u64,
    /// The greatest of the [`Part`]s'.
    pub reader_bytes: u64,
    pub row_bound: u64,
    /// The largest row that is known to exist.
    pub largest_row: u64,
}

#[derive(Default)]
pub struct OpenOptions<'a> {
    pub csv: CsvOptions,
    /// Whether to read the statistics of the columns `csv.wanted`, or else of the primary geometry.
    pub with_zones: bool,
    /// The limit on memory, and the test of whether a shape fits in it.
    pub limit: Option<(u64, Admit<'a>)>,
}

type Admit<'a> = &'a (dyn Fn(&Shape) -> Result<()> + Sync);

impl Dataset {
    /// Past the limit it keeps no more files, but goes on counting, so that the refusal knows all.
    pub fn open(listing: &Listing, options: &OpenOptions, watch: &Watch) -> Result<Self> {
        let (memory, admit) = options.limit.unwrap_or((u64::MAX, &|_| Ok(())));
        let mut dataset = Self {
            partitions: Vec::new(),
            shape: Shape::default(),
            with_provenance: HashSet::new(),
        };
        let partitions = listing.partitions.iter();
        let mut homes =
            partitions.flat_map(|(values, files)| files.iter().map(move |listed| (values, listed)));
        let (mut so_far, mut previous, mut admitted) = (Part::default(), None, Ok(()));
        let mut add = |shape: &mut Shape, opened: Opened| {
            let (partition, Listed { file, format }) =
                homes.next().expect("each file is opened once");
            let is_first = previous.replace(partition) != Some(partition);
            if is_first {
                so_far = Part::default();
            }
            shape.add(&opened, &mut so_far, is_first).in_file(file.name())?;
            if opened.description.metadata.contains_key(provenance::METADATA_KEY) {
                dataset.with_provenance.extend(file.stamp);
            }
            if admitted.is_ok() {
                admitted = admit(shape);
            }
            match dataset.partitions.last_mut() {
                _ if admitted.is_err() => {}
                Some((_, table)) if !is_first => table.add(file, opened).in_file(file.name())?,
                _ => {
                    dataset.partitions.push((partition.clone(), Table::new(file, *format, opened)))
                }
            }
            Ok(())
        };

        let (files, mut shape) = (Vec::from_iter(listing.files()), Shape::default());
        watch.start(Stage::Opening, files.iter().map(|listed| listed.file.bytes()).sum());
        let threads = rayon::current_num_threads();
        if files.iter().all(|listed| listed.format == Format::Csv) {
            let files = Vec::from_iter(files.iter().map(|listed| &listed.file));
            csv::open(&files, &options.csv, threads, watch)?
                .into_iter()
                .try_for_each(|opened| add(&mut shape, opened))?;
        } else {
            let opener = Opener::new(options.with_zones.then_some(&options.csv.wanted), watch);
            // A file that fails here fails again below, where errors come in order.
            let parsing = files
                .par_iter()
                .map(|one| opener.opening_bytes(&one.file, one.format).unwrap_or(0));
            let parsing = parsing.max().unwrap_or(0);
            // The allocator may keep that memory. If it is not there, the file cannot be measured.
            shape.open_bytes = parsing;
            admit(&shape).or_else(|_| admit(&Shape { open_bytes: 2 * parsing, ..shape }))?;
            let at_once = (memory / 16 / parsing.max(1)).clamp(1, threads as u64) as usize;
            let open = |one: &Listed| Ok((opener.open(&one.file, one.format)?, one.file.bytes()));
            map_in_order(at_once, files.into_iter().map(Ok), open, |(opened, bytes)| {
                add(&mut shape, opened).and_then(|()| watch.advance(bytes))
            })?;
        }
        admit(&shape).and(admitted)?;
        Ok(Self { shape, ..dataset })
    }

    /// Gives every partition the same types, which for a few depend on the values. Readers take one
    /// file's types for the whole folder, and would misread files that had others.
    pub fn settle_types(&mut self, watch: &Watch) -> Result<()> {
        watch.start(Stage::Typing, self.partitions.iter().map(|(_, table)| table.rows()).sum());
        self.partitions.iter_mut().try_for_each(|(_, table)| typing::settle(table, watch))?;
        let (_, first) = &self.partitions[0];
        let (mut whole, first) = (first.description.clone(), first.first_file().to_owned());
        for (_, table) in &mut self.partitions[1..] {
            whole.widen(&table.description);
            table.description.widen(&whole);
            merge(&mut whole, &table.description, &first).in_file(table.first_file())?;
        }
        self.partitions.iter_mut().for_each(|(_, table)| table.description.widen(&whole));
        Ok(())
    }

    /// One file by itself.
    pub fn open_file(path: &Path, watch: &Watch) -> Result<Table> {
        Self::open(&Listing::of_file(path, watch)?, &OpenOptions::default(), watch)
            .map(Self::into_table)
    }

    /// For a listing without partitions.
    pub fn into_table(mut self) -> Table {
        self.partitions.swap_remove(0).1
    }
}

impl Shape {
    /// `partition` sums the parts of the file's partition, and `is_first` says that it starts that.
    fn add(&mut self, file: &Opened, partition: &mut Part, is_first: bool) -> Result<()> {
        /// A file's path and stamp, in the listing and in its source.
        const FILE_BYTES: u64 = 1000;
        /// A part's record, in a list that doubles as it grows.
        const PART_BYTES: u64 = 150;
        self.leaves = self.leaves.max(leaf_count(&file.description.fields));
        let zones = file.zones.iter().flatten().map(|zones| zones.bytes()).sum::<u64>();
        let metadata =
            file.description.metadata.values().filter(|_| is_first).map(String::len).sum::<usize>();
        self.open_bytes += FILE_BYTES
            + file.source_bytes
            + zones
            + metadata as u64
            + PART_BYTES * file.parts.len() as u64;
        for part in &file.parts {
            let too_many = || refusal!("it is damaged: it claims 2^64 rows or more");
            partition.rows = partition.rows.checked_add(part.rows).ok_or_else(too_many)?;
            partition.bytes = partition.bytes.saturating_add(part.bytes);
            self.reader_bytes = self.reader_bytes.max(part.reader_bytes);
            self.row_bound = self.row_bound.max(part.row_bound);
            self.largest_row = self.largest_row.max(part.bytes.checked_div(part.rows).unwrap_or(0));
        }
        (self.rows, self.bytes) = (self.rows.max(partition.rows), self.bytes.max(partition.bytes));
        Ok(())
    }
}
