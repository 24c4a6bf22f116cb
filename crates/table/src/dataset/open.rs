//! Opens the files of a listing in parallel, and tallies the memory that they will need.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use arrow_schema::Schema;
use curvefold_base::threads::map_in_order;
use curvefold_base::{InFile, Result, Stage, Watch, refusal};
use curvefold_order::size;
use curvefold_order::types::{has_lists, leaf_count};
use rayon::prelude::*;

use super::labels::{Indexing, Labels, Ranges};
use super::listing::Listing;
use super::members::Listed;
use super::merge::Merger;
use super::table::Table;
use super::typing::{self, Needs};
use crate::format::csv::{self, CsvOptions};
use crate::format::new_geometry::NewGeometry;
use crate::format::stream::{self, Stream};
use crate::format::{Format, Opened, Opener, Part, provenance};
use crate::store::Stamp;

pub struct Dataset {
    /// Each with its `name=value` folders. There is at least one, and all have the same columns.
    pub partitions: Vec<(PathBuf, Table)>,
    pub shape: Shape,
    /// The files that say that curvefold wrote them.
    pub(super) with_provenance: HashSet<Stamp>,
    /// pandas' range indexes.
    pub ranges: Ranges,
    merger: Merger,
}

/// All that decides how much memory the work on a dataset takes. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// The columns, as Parquet counts them.
    pub leaves: u64,
    pub has_lists: bool,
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
    /// The columns whose statistics are to be read; none for the primary geometry.
    pub zones: Option<&'a [String]>,
    /// `None` unless the rows are to be reordered, which a range index outlasts only as a column.
    pub indexing: Option<Indexing>,
    pub geometry: Option<&'a NewGeometry>,
    /// The limit on memory, and the test of whether a shape fits in it.
    pub limit: Option<(u64, Admit<'a>)>,
}

type Admit<'a> = &'a (dyn Fn(&Shape) -> Result<()> + Sync);

/// Takes in files one by one. Past the limit it keeps no more of them, but goes on counting, so
/// that the refusal knows all.
struct Intake<'a> {
    options: &'a OpenOptions<'a>,
    partitions: Vec<(PathBuf, Table)>,
    shape: Shape,
    with_provenance: HashSet<Stamp>,
    merger: Option<Merger>,
    labels: Labels,
    /// The latest partition, with its rows, and their bytes beyond those of rows that are all null.
    latest: Option<(PathBuf, Part)>,
    most_filled_bytes: u64,
    admitted: Result<()>,
}

impl<'a> Intake<'a> {
    fn new(options: &'a OpenOptions) -> Self {
        Self {
            options,
            partitions: Vec::new(),
            shape: Shape::default(),
            with_provenance: HashSet::new(),
            merger: None,
            labels: Labels::default(),
            latest: None,
            most_filled_bytes: 0,
            admitted: Ok(()),
        }
    }

    fn admit(&self, shape: &Shape) -> Result<()> {
        self.options.limit.map_or(Ok(()), |(_, admit)| admit(shape))
    }

    fn add(
        &mut self,
        partition: &Path,
        Listed { file, format, .. }: &Listed,
        mut opened: Opened,
    ) -> Result<()> {
        if let Some(geometry) = self.options.geometry {
            opened = geometry.apply(opened)?;
        }
        if let Some(indexing) = &self.options.indexing {
            opened = self.labels.add(file.name(), opened, indexing);
        }
        match &mut self.merger {
            Some(merger) => merger.add(&opened.description, file.name())?,
            none => *none = Some(Merger::new(&opened.description, file.name())),
        }
        let is_first = self.latest.as_ref().is_none_or(|(latest, _)| latest != partition);
        self.latest.take_if(|_| is_first);
        self.measure(partition, &opened, is_first)?;
        if opened.description.metadata.contains_key(provenance::METADATA_KEY) {
            self.with_provenance.extend(file.stamp);
        }
        self.admitted = self.admitted.clone().and_then(|()| self.admit(&self.shape));
        if self.admitted.is_ok() {
            self.partitions.extend(
                is_first.then(|| (partition.into(), Table::new(*format, &opened.description))),
            );
            self.partitions
                .last_mut()
                .expect("the first file starts one")
                .1
                .add(file.name(), opened);
        }
        Ok(())
    }

    fn measure(&mut self, partition: &Path, file: &Opened, is_first: bool) -> Result<()> {
        /// A file's path and stamp, in the listing, in its source and among the labels.
        const FILE_BYTES: u64 = 1000;
        /// A part's record, in a list that doubles as it grows.
        const PART_BYTES: u64 = 150;
        let (shape, (_, so_far)) = (
            &mut self.shape,
            self.latest.get_or_insert_with(|| (partition.into(), Part::default())),
        );
        let zones = file.zones.iter().flatten().map(|zones| zones.bytes()).sum::<u64>();
        let metadata =
            file.description.metadata.values().filter(|_| is_first).map(String::len).sum::<usize>();
        shape.open_bytes += FILE_BYTES
            + file.source_bytes
            + zones
            + metadata as u64
            + PART_BYTES * file.parts.len() as u64;
        let empty_row = size::of_empty_row(&file.description.fields);
        for part in &file.parts {
            let too_many = || refusal!("it is damaged: it claims 2^64 rows or more");
            so_far.rows = so_far.rows.checked_add(part.rows).ok_or_else(too_many)?;
            so_far.bytes = so_far
                .bytes
                .saturating_add(part.bytes.saturating_sub(part.rows.saturating_mul(empty_row)));
            shape.reader_bytes = shape.reader_bytes.max(part.reader_bytes);
            shape.row_bound = shape.row_bound.max(part.row_bound);
            shape.largest_row =
                shape.largest_row.max(part.bytes.checked_div(part.rows).unwrap_or(0));
        }
        let fields = self
            .merger
            .as_ref()
            .map_or(&file.description.fields, |merger| &merger.description.fields);
        shape.has_lists = has_lists(fields);
        self.most_filled_bytes = self.most_filled_bytes.max(so_far.bytes);
        (shape.leaves, shape.rows) = (leaf_count(fields), shape.rows.max(so_far.rows));
        shape.bytes = shape
            .rows
            .saturating_mul(size::of_empty_row(fields))
            .saturating_add(self.most_filled_bytes);
        Ok(())
    }

    fn finish(self, watch: &Watch) -> Result<Dataset> {
        self.admit(&self.shape).and(self.admitted)?;
        let Self { mut partitions, shape, with_provenance, .. } = self;
        let mut merger = self.merger.expect("a listing has a file");
        let rows = partitions.iter().fold(0, |sum, (_, table)| table.rows().saturating_add(sum));
        let ranges = self.options.indexing.as_ref().map(|indexing| {
            self.labels.finish(rows, indexing, |range, wanted| merger.take_labels(range, wanted))
        });
        let ranges = ranges.transpose()?.unwrap_or_default();
        for (range, _) in &ranges.unplaced {
            range.mark_gaps(&mut merger.description.metadata);
        }
        merger.note().into_iter().for_each(|note| watch.note(note));
        let sources = merger.sources.clone().into();
        for (_, table) in &mut partitions {
            let metadata = merger.metadata_for(std::mem::take(&mut table.description.metadata));
            table.describe(merger.description.with_metadata(metadata), &sources);
        }
        Ok(Dataset { partitions, shape, with_provenance, ranges, merger })
    }
}

impl Dataset {
    pub fn open(listing: &Listing, options: &OpenOptions, watch: &Watch) -> Result<Self> {
        let (mut intake, files) = (Intake::new(options), Vec::from_iter(listing.files()));
        let mut homes = listing
            .partitions
            .iter()
            .flat_map(|(values, files)| files.iter().map(move |one| (values, one)));
        let mut add = |intake: &mut Intake, opened| {
            let (partition, listed) = homes.next().expect("each file is opened once");
            intake.add(partition, listed, opened).in_file(listed.file.name())
        };
        watch.start(Stage::Opening, files.iter().map(|listed| listed.file.bytes()).sum());
        let threads = rayon::current_num_threads();
        listing.read_ahead();
        if files.iter().all(|listed| listed.format == Format::Csv) {
            let files = Vec::from_iter(files.iter().map(|listed| &listed.file));
            csv::open(&files, &options.csv, threads, watch)?
                .into_iter()
                .try_for_each(|opened| add(&mut intake, opened))?;
            return intake.finish(watch);
        }
        let opener = Opener::new(options.zones, watch);
        // A file that fails here fails again below, where errors come in order.
        let parsing =
            files.par_iter().map(|one| opener.opening_bytes(&one.file, one.format).unwrap_or(0));
        let parsing = parsing.max().unwrap_or(0);
        // The allocator may keep that memory. If it is not there, the file cannot be measured.
        intake.shape.open_bytes = parsing;
        intake
            .admit(&intake.shape)
            .or_else(|_| intake.admit(&Shape { open_bytes: 2 * parsing, ..intake.shape }))?;
        let memory = options.limit.map_or(u64::MAX, |(memory, _)| memory);
        let at_once = (memory / 16 / parsing.max(1)).clamp(1, threads as u64) as usize;
        listing.read_ahead();
        let open = |one: &Listed| Ok((one.open(&opener)?, one.file.bytes()));
        map_in_order(at_once, files.into_iter().map(Ok), open, |(opened, bytes)| {
            add(&mut intake, opened).and_then(|()| watch.advance(bytes))
        })?;
        intake.finish(watch)
    }

    /// `listing` stands for the stream, and has only its name.
    pub fn of_stream(
        stream: Stream,
        listing: &Listing,
        options: &OpenOptions,
        watch: &Watch,
    ) -> Result<Self> {
        let (mut intake, opened) =
            (Intake::new(options), stream::open(stream, &options.csv.scratch, watch)?);
        intake.add(Path::new(""), listing.first(), opened)?;
        intake.finish(watch)
    }

    /// Settles the few types that depend on the values, alike in every partition: readers take one
    /// file's types for the whole folder. `sorted` are the columns that need statistics.
    pub fn settle_types(&mut self, sorted: &[usize], watch: &Watch) -> Result<()> {
        self.settle(Needs { sorted, keeps_int96: false }, watch)
    }

    /// The same, for files that will be read along with their writer's own.
    pub fn settle_types_in_place(&mut self, sorted: &[usize], watch: &Watch) -> Result<()> {
        self.settle(Needs { sorted, keeps_int96: true }, watch)
    }

    fn settle(&mut self, needs: Needs, watch: &Watch) -> Result<()> {
        let (tables, merger) =
            (Vec::from_iter(self.partitions.iter().map(|(_, table)| table)), &mut self.merger);
        watch.start(Stage::Typing, tables.iter().map(|table| table.rows()).sum());
        let clash =
            merger.calendar_clash.as_ref().map(|files| files.each_ref().map(|file| &**file));
        typing::settle(&mut merger.description, &tables, clash, needs, watch)?;
        for (_, table) in &mut self.partitions {
            table.description.fields = merger.description.fields.clone();
        }
        Ok(())
    }

    /// All partitions have the same columns.
    pub fn schema(&self) -> Schema {
        self.partitions[0].1.description.schema()
    }

    pub fn rows(&self) -> u64 {
        self.partitions.iter().map(|(_, table)| table.rows()).sum()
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
