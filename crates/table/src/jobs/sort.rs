//! Sorts files and folders: opens them, fits an order to each partition, sorts, and commits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use curvefold_base::words::count;
use curvefold_base::{Result, Watch};
use curvefold_order::{Axes, Order};
use curvefold_picture::chart;
use serde_json::json;

use super::culprit;
use super::destination::Destination;
use super::options::SortOptions;
use crate::dataset::{Commit, Dataset, Listing, OpenOptions, Shape, Table, check_overlap};
use crate::format::csv::CsvOptions;
use crate::format::{Description, Format, WriteOptions, Writer, geo, provenance};
use crate::score::{Baseline, Comparison};
use crate::sort::{Budget, Limits, MIN_MEMORY, Sort, default_memory, let_allocator_reuse};
use crate::store::{Scratch, StagedFolder};
use crate::threads::{cores, in_pool};

#[derive(Debug, Default)]
pub struct Summary {
    pub rows: u64,
    pub groups: u64,
    pub files: Vec<PathBuf>,
    /// The sort columns, as the table spells them.
    pub by: Vec<String>,
    pub spilled_bytes: u64,
    /// What queries read before and after, for Parquet output: of the largest partition.
    pub comparison: Option<Comparison>,
}

/// `output` appears only once it is whole.
pub fn sort(
    inputs: &[PathBuf],
    output: &Path,
    options: &SortOptions,
    watch: &Watch,
) -> Result<Summary> {
    options.check()?;
    let memory = options.memory.unwrap_or_else(|| default_memory().max(MIN_MEMORY));
    let threads = Limits::threads_within(memory, options.threads.unwrap_or_else(cores));
    StagedFolder::recover(output)?;
    let listing = Listing::find(inputs, watch)?;
    in_pool(threads, || {
        let_allocator_reuse(memory);
        check_overlap(inputs, &listing, output, watch)?;
        let Destination { format, commit, picture } = Destination::open(output, &listing, options)?;
        let limits = Limits {
            memory,
            threads: threads as u64,
            caps: options.caps,
            has_footer: format == Format::Parquet,
        };
        let scratch = options.temp_dir.clone().map_or_else(Scratch::default, Scratch);
        let job = Job { options, format, commit: &*commit, scratch, watch };
        let mut summary =
            job.run(&listing, limits).map_err(|error| culprit::explain(error, &listing, watch))?;
        summary.files = commit.finish(&listing, watch)?;
        picture.map(|picture| picture.save(|format| summary.draw(format))).transpose()?;
        Ok(summary)
    })
}

struct Job<'a> {
    options: &'a SortOptions,
    format: Format,
    commit: &'a dyn Commit,
    scratch: Scratch,
    watch: &'a Watch,
}

impl Job<'_> {
    fn run(&self, listing: &Listing, limits: Limits) -> Result<Summary> {
        let Self { options, format, watch, .. } = *self;
        let (stated, wanted, scratch) =
            (options.csv.clone(), options.order.by.clone(), self.scratch.clone());
        let csv = CsvOptions { stated, wanted, keep_text: format == Format::Csv, scratch };
        let admit = |shape: &Shape| {
            limits.has_footer.then(|| options.check_groups_in_a_file(shape.rows)).transpose()?;
            limits.budget(shape).map(drop)
        };
        let opening = OpenOptions {
            csv,
            with_zones: limits.has_footer,
            limit: Some((limits.memory, &admit)),
        };
        let mut dataset = Dataset::open(listing, &opening, watch)?;
        self.commit.begin(&dataset)?;
        dataset.settle_types(watch)?;

        let (budget, mut summary) = (limits.budget(&dataset.shape)?, Summary::default());
        let mut is_measured = !limits.has_footer;
        for (partition, table) in dataset.partitions {
            let measures = !is_measured && table.rows() == dataset.shape.rows;
            self.sort_partition(&partition, &table, budget.clone(), measures, &mut summary)?;
            is_measured |= measures;
        }
        Ok(summary)
    }

    fn sort_partition(
        &self,
        partition: &Path,
        table: &Table,
        budget: Budget,
        measures: bool,
        summary: &mut Summary,
    ) -> Result<()> {
        let Self { options, format, commit, ref scratch, watch } = *self;
        let axes = Axes::find(&table.description.schema(), &options.order.by)?;
        let description = describe_output(&table.description, &axes, options)?;
        let writing = WriteOptions {
            compression: options.compression,
            add_coverings: !options.no_bbox,
            axes: measures.then(|| axes.clone()),
            dictionaries: Arc::new(table.dictionaries_for(format, watch)?),
        };
        let mut next_writer =
            || Writer::create(commit.create(partition)?, format, &description, &writing);
        let first_writer = next_writer()?;

        summary.by = axes.names();
        let sample = table.sample(axes, budget.readers, watch)?;
        let order = Order::fit(&options.order, &sample);
        let keys = order.sample_keys(&sample)?;
        // A report that cannot be made is no reason to fail.
        let zones =
            table.zones.as_ref().map(Result::as_deref).transpose().ok().filter(|_| measures);
        let baseline = zones.and_then(|zones| Baseline::new(sample, zones));

        let sort =
            Sort { table, order: &order, sample: keys, caps: options.caps, budget, scratch, watch };
        let sorted = sort.run(first_writer, &mut next_writer)?;
        summary.rows += table.rows();
        summary.groups += sorted.files.iter().map(|file| file.groups).sum::<u64>();
        summary.spilled_bytes += sorted.spilled_bytes;
        let zones = sorted.files.into_iter().map(|file| file.zones).collect::<Option<Vec<_>>>();
        if let (Some(baseline), Some(zones)) = (baseline, zones) {
            summary.comparison = baseline.compare(&zones, partition);
        }
        Ok(())
    }
}

impl Summary {
    fn draw(&self, format: curvefold_picture::Format) -> Result<Vec<u8>> {
        let title = format!("{} sorted by {}", count(self.rows, "row"), self.by.join(", "));
        let note = match &self.comparison {
            Some(comparison) => return comparison.draw(format, title),
            None if self.rows == 0 => "There is nothing to show.",
            None => "No sampled row has all these values, or the statistics cannot be read.",
        };
        chart::draw(format, title, note.into(), &[])
    }
}

fn describe_output(input: &Description, axes: &Axes, options: &SortOptions) -> Result<Description> {
    let mut output = input.clone();
    output.forget_order();
    if options.caps.file_rows.is_some() {
        geo::forget_bounds(&mut output.metadata)?;
    }
    // Other members, which other commands wrote, stay true in any order of rows.
    let (mut members, names) = (provenance::read(&input.metadata)?, axes.names());
    let scales = Vec::from_iter((0..names.len()).map(|column| options.order.scale_of(column)));
    members.insert("curve".into(), json!(options.order.curve.name()));
    members.insert("columns".into(), json!(names));
    members.insert("scales".into(), json!(scales));
    provenance::write(&mut output.metadata, members);
    Ok(output)
}
