//! Sorts a table along a curve, in bounded memory.
//!
//! 1. `sample` reads some rows of the sort columns, to which [`Keying`] fits its scales.
//! 2. `partition` reads every row, gives it a key, and puts it in the bucket of its range of keys.
//!    Buckets stay in memory as far as it goes, and the rest spill.
//! 3. `bucket` sorts one bucket, which is small enough to be reordered in cache. They follow each
//!    other in key order, so there is nothing to merge.
//! 4. `layout` cuts the rows into groups and files, and writes them while the next buckets sort.
//!
//! Rows are ordered by key and then by their place in the input. Memory and threads decide only
//! where one bucket ends, and so never the order.

mod axes;
mod bucket;
mod budget;
mod cuts;
pub mod in_memory;
mod keying;
mod keys;
mod layout;
mod options;
mod overlap;
mod partition;
pub mod plan;
mod reorder;
mod sample;
mod scale;
mod search;
mod spill;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use rayon::prelude::*;
use serde_json::json;

pub use self::axes::Axes;
use self::bucket::Bucket;
use self::budget::Budget;
pub use self::budget::MIN_MEMORY;
pub use self::keying::Keying;
pub use self::keys::Keys;
use self::layout::{Cutter, Layout, NextFile};
pub use self::options::{CurveKind, Options, ScaleKind};
use self::partition::Partitioner;
use crate::format::folder::OutputFolder;
use crate::format::{
    Description, Format, ReadOptions, Table, WriteOptions, Writer, files, footer, geo, partitions,
};
use crate::output_file::OutputFile;
use crate::score::{Baseline, Change, Comparison};
use crate::threads::in_pool;
use crate::{Error, InFile, Result, Stage, Watch};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub rows: u64,
    pub groups: u64,
    pub files: Vec<PathBuf>,
    /// The sort columns, as the table spells them.
    pub by: Vec<String>,
    pub spilled_bytes: u64,
    /// What queries read before and after, for Parquet output. Of several partitions, the largest
    /// is measured, and its folder is given.
    pub comparison: Option<(PathBuf, Comparison)>,
    /// What the comparison was made from, for a picture.
    pub change: Option<Arc<Change>>,
}

/// Sorts files and folders into `output`, which appears only once it is whole.
pub fn sort(
    inputs: &[PathBuf],
    output: &Path,
    options: &Options,
    watch: &Watch,
) -> Result<Summary> {
    options.check()?;
    let memory = options.memory.unwrap_or_else(budget::default_memory);
    in_pool(budget::threads(options.threads, memory), || {
        budget::let_allocator_reuse(memory);
        Job { options, memory, watch, summary: Summary::default(), whole: None, measured: None }
            .run(inputs, output)
            .map_err(|error| geo::locate(error, inputs))
    })
}

struct Job<'a> {
    options: &'a Options,
    memory: u64,
    watch: &'a Watch,
    summary: Summary,
    /// What all partitions have in common, if there are several.
    whole: Option<Description>,
    /// The largest partition so far: its rows, its folder, and what queries read of its input.
    measured: Option<(u64, PathBuf, Baseline)>,
}

impl Job<'_> {
    fn run(mut self, inputs: &[PathBuf], output: &Path) -> Result<Summary> {
        let partitions = files::find(inputs)?;
        overlap::check(inputs, &partitions, output)?;
        let Some((values, paths)) = partitions.first_key_value() else {
            return Err(Error::Usage("there is no input".into()));
        };
        let needs_folder = self.options.rows_per_file.is_some()
            || partitions.keys().any(|values| !values.as_os_str().is_empty());
        if needs_folder && output == "-" {
            let refusal =
                "partitions and --rows-per-file make several files, so OUT must be a folder";
            return Err(Error::Usage(refusal.into()));
        }
        let is_folder = needs_folder
            || (output.is_dir() && output != "-")
            || output.to_string_lossy().ends_with(std::path::is_separator);
        if is_folder {
            let format = Format::of_folder(output, &paths[0])?;
            let mut folder = OutputFolder::create(output, format, self.options.force)?;
            self.whole = partitions::describe(&partitions, &self.read_options(format))?;
            for (values, paths) in &partitions {
                let sorted = self.sort_table(values, paths, format, &mut || {
                    Ok(Box::new(folder.next_file(values)?))
                });
                // Errors in reading and spilling already say where they happened.
                if let Err(Error::Io(_)) = sorted { sorted.in_file(output)? } else { sorted? }
            }
            self.watch.check()?;
            self.summary.files = folder.finish()?.iter().map(|name| output.join(name)).collect();
        } else if output == "-" {
            self.sort_table(values, paths, Format::Csv, &mut || Ok(Box::new(std::io::stdout())))?;
        } else {
            let format = Format::of_output(output, "end it with / for a folder")?;
            let mut file = OutputFile::create(output, self.options.force)?;
            let mut only = Some(&mut file);
            self.sort_table(values, paths, format, &mut || {
                Ok(Box::new(only.take().expect("without a cap on its rows, a file is never cut")))
            })?;
            self.watch.check()?;
            file.finish()?;
            self.summary.files = vec![output.to_owned()];
        }
        if let Some((_, partition, baseline)) = self.measured {
            let folder = output.join(&partition);
            let mut files = self.summary.files.clone();
            files.retain(|file| !is_folder || file.parent() == Some(&folder));
            // The output is in place, and a report that cannot be made does not undo that.
            self.summary.comparison = baseline.compare(&files).ok().map(|made| (partition, made));
            self.summary.change = Some(Arc::new(Change { baseline, outputs: files }));
        }
        Ok(self.summary)
    }

    fn sort_table(
        &mut self,
        partition: &Path,
        paths: &[PathBuf],
        format: Format,
        next_file: &mut NextFile,
    ) -> Result<()> {
        let Self { options, memory, watch, .. } = *self;
        let table = Table::open(paths, &self.read_options(format))?;
        if format == Format::Parquet {
            options.check_groups_in_a_file(table.rows())?;
        }
        let axes = Axes::find(table.description(), &options.by)?;
        let scales = options.scales_for(axes.names().len())?;
        let budget = Budget::new(memory, &table, options)?;
        let description = describe_output(table.description(), &axes, &scales, options)?;
        let write_options =
            WriteOptions { compression: options.compression, add_coverings: options.add_bbox };
        let mut next_writer = || Writer::create(next_file()?, format, &description, &write_options);
        // Opened first, so that a type that the format cannot hold is refused at once.
        let first_writer = next_writer()?;

        let sample = sample::draw(&table, axes.columns(), &budget, watch)?;
        let by = axes.names();
        let (fitted, ()) = rayon::join(
            || -> Result<_> {
                let keying = Keying::fit(axes, options.curve, &scales, &sample.batch)?;
                let rows = sample.rows.iter().copied().enumerate();
                Ok((keying.keys(&sample.batch)?.marks(rows), keying))
            },
            || {
                if format == Format::Parquet {
                    self.measure_if_largest(&table, partition, paths, &by, &sample.batch);
                }
            },
        );
        let (marks, keying) = fitted?;
        drop(sample);
        let cutter = Cutter::new(&keying, &marks, table.rows(), options, &budget);
        let mut layout = Layout::new(cutter, first_writer, &mut next_writer);
        let partitioner = Partitioner::new(&table, &keying, &budget, &options.temp_dir, watch);
        let buckets = partitioner.split_table(marks)?;

        watch.start(Stage::Writing, table.rows());
        let mut waiting = VecDeque::from(buckets);
        let mut sorted: Vec<RecordBatch> = Vec::new();
        while !(waiting.is_empty() && sorted.is_empty()) {
            let wave = next_wave(&mut waiting, &partitioner, &budget)?;
            let rows = sorted.iter().map(|batch| batch.num_rows() as u64).sum();
            let sort = |bucket: Bucket| bucket.sorted(&keying);
            let (written, next) = rayon::join(
                || layout.push(sorted),
                || wave.into_par_iter().with_max_len(1).map(sort).collect::<Result<_>>(),
            );
            written?;
            sorted = next?;
            watch.advance(rows)?;
        }
        self.summary.groups += layout.finish()?;
        self.summary.rows += table.rows();
        self.summary.spilled_bytes += partitioner.spilled_bytes();
        self.summary.by = by;
        Ok(())
    }

    fn measure_if_largest(
        &mut self,
        table: &Table,
        partition: &Path,
        paths: &[PathBuf],
        by: &[String],
        sample: &RecordBatch,
    ) {
        if self.measured.as_ref().is_none_or(|(rows, ..)| table.rows() > *rows) {
            let baseline = Baseline::measure(table.description(), by, sample, paths).ok().flatten();
            self.measured = baseline.map(|made| (table.rows(), partition.to_owned(), made));
        }
    }

    fn read_options(&self, output: Format) -> ReadOptions {
        ReadOptions {
            largest_piece: Some(self.memory / 4),
            csv: self.options.csv.clone(),
            wanted: self.options.by.clone(),
            keep_text: output == Format::Csv,
            part_of: self.whole.clone(),
            temp_dir: Some(self.options.temp_dir.clone()),
            piped: None,
        }
    }
}

/// The next buckets that fit in memory together. One that is too large by itself is split first.
fn next_wave(
    waiting: &mut VecDeque<Bucket>,
    partitioner: &Partitioner,
    budget: &Budget,
) -> Result<Vec<Bucket>> {
    let (mut wave, mut weight) = (Vec::new(), 0);
    while let Some(bucket) = waiting.pop_front() {
        if !wave.is_empty() && weight + bucket.weight() > budget.wave {
            waiting.push_front(bucket);
            break;
        } else if bucket.weight() > budget.largest_bucket && bucket.rows() > 1 {
            partitioner.split_bucket(bucket)?.into_iter().rev().for_each(|b| waiting.push_front(b));
        } else {
            weight += bucket.weight();
            wave.push(bucket);
        }
    }
    Ok(wave)
}

fn describe_output(
    input: &Description,
    axes: &Axes,
    scales: &[ScaleKind],
    options: &Options,
) -> Result<Description> {
    let mut output = input.clone();
    output.forget_order();
    if options.rows_per_file.is_some() {
        geo::forget_bounds(&mut output.metadata)?;
    }
    // Other members, which other commands wrote, stay true in any order of rows.
    let mut footer = footer::read(&input.metadata)?;
    footer.insert("curve".into(), json!(options.curve));
    footer.insert("columns".into(), json!(axes.names()));
    footer.insert("scales".into(), json!(scales));
    footer::write(&mut output.metadata, footer);
    Ok(output)
}
