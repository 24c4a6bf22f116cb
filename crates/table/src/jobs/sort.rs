//! Sorts files and folders: opens them, fits an order to each partition, sorts, and commits.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use curvefold_base::{Result, Setting, Watch, message};
use curvefold_csv::Stated;
use curvefold_order::{Axes, Order, geometry};
use serde_json::json;

use super::culprit;
use super::destination::Destination;
use super::options::SortOptions;
use super::summary::Summary;
use super::wkt::warn_of_wkt;
use crate::dataset::{
    Commit, Dataset, Listing, OpenOptions, Shape, Table, check_overlap, dictionaries,
};
use crate::format::csv::CsvOptions;
use crate::format::stream::Stream;
use crate::format::{Description, Dictionaries, Format, WriteOptions, Writer, geo, provenance};
use crate::score::Baseline;
use crate::sort::{Budget, Limits, MIN_MEMORY, Sort, default_memory, let_allocator_reuse};
use crate::store::{Scratch, StagedFolder};
use crate::threads::{cores, in_pool};

/// `output` appears only once it is whole.
pub fn sort(
    inputs: &[PathBuf],
    output: &Path,
    options: &SortOptions,
    watch: &Watch,
) -> Result<Summary> {
    options.check()?;
    StagedFolder::recover(output)?;
    let listing = Listing::find(inputs, watch)?;
    check_overlap(inputs, &listing, output, watch)?;
    run(&listing, None, output, options, watch)
}

/// The stream is not touched until the output and the sort columns have been checked.
pub fn sort_stream(
    stream: Stream,
    output: &Path,
    options: &SortOptions,
    watch: &Watch,
) -> Result<Summary> {
    options.check()?;
    if options.geometry.is_empty() {
        Axes::find(&stream.schema, &options.order.by)?;
    }
    StagedFolder::recover(output)?;
    run(&Listing::of_table(), Some(stream), output, options, watch)
}

fn run(
    listing: &Listing,
    stream: Option<Stream>,
    output: &Path,
    options: &SortOptions,
    watch: &Watch,
) -> Result<Summary> {
    let (start, memory) =
        (Instant::now(), options.memory.unwrap_or_else(|| default_memory().max(MIN_MEMORY)));
    let threads = Limits::threads_within(memory, options.threads.unwrap_or_else(cores));
    in_pool(threads, || {
        let_allocator_reuse(memory);
        let Destination { format, commit, picture } = Destination::open(output, listing, options)?;
        let limits = Limits {
            memory,
            threads: threads as u64,
            caps: options.caps,
            has_footer: format == Format::Parquet,
        };
        let scratch = options.temp_dir.clone().map_or_else(Scratch::default, Scratch);
        let job = Job { options, output, format, commit: &*commit, scratch, watch };
        let mut summary = job
            .run(listing, stream, limits)
            .map_err(|error| culprit::explain(error, listing, watch))?;
        summary.bytes_before = listing.files().map(|listed| Some(listed.file.stamp?.bytes)).sum();
        summary.files = commit.finish(listing, watch)?;
        summary.bytes_after = summary
            .files
            .iter()
            .map(|file| Some(file.metadata().ok()?.len()))
            .sum::<Option<_>>()
            .filter(|_| !summary.files.is_empty());
        summary.has_replaced_input = listing.check_unchanged().is_err();
        summary.has_groups = format != Format::Csv;
        summary.seconds = start.elapsed().as_secs_f64();
        picture.map(|picture| picture.save(|format| summary.draw(format))).transpose()?;
        Ok(summary)
    })
}

struct Job<'a> {
    options: &'a SortOptions,
    output: &'a Path,
    format: Format,
    commit: &'a dyn Commit,
    scratch: Scratch,
    watch: &'a Watch,
}

/// What all partitions share.
struct Shared {
    axes: Axes,
    budget: Budget,
    dictionaries: Arc<Dictionaries>,
}

impl Job<'_> {
    fn open(&self, listing: &Listing, stream: Option<Stream>, limits: Limits) -> Result<Dataset> {
        let (options, wanted, geometry) =
            (self.options, self.options.read_columns(), self.options.new_geometry()?);
        let mut stated = options.csv.clone();
        match &options.geometry[..] {
            // WKB in hexadecimal may look like a number.
            [shapes] => stated.types.push((shapes.clone(), Stated::Text)),
            axes => stated.coordinates = axes.to_vec(),
        }
        let admit = |shape: &Shape| {
            limits.has_footer.then(|| options.check_groups_in_a_file(shape.rows)).transpose()?;
            limits.budget(shape).map(drop)
        };
        let csv = CsvOptions {
            stated,
            wanted: wanted.clone(),
            keep_text: self.format == Format::Csv,
            scratch: self.scratch.clone(),
        };
        let opening = OpenOptions {
            csv,
            zones: limits.has_footer.then_some(&wanted),
            stores_index: true,
            geometry: geometry.as_ref(),
            limit: Some((limits.memory, &admit)),
        };
        match stream {
            Some(stream) => Dataset::of_stream(stream, listing, &opening, self.watch),
            None => {
                Dataset::open(listing, &opening, self.watch).map_err(|error| listing.explain(error))
            }
        }
    }

    fn run(&self, listing: &Listing, stream: Option<Stream>, limits: Limits) -> Result<Summary> {
        let (Self { options, format, watch, .. }, mut dataset) =
            (self, self.open(listing, stream, limits)?);
        self.commit.begin(&dataset)?;
        let schema = dataset.partitions[0].1.description.schema();
        let by = if options.order.by.is_empty() && options.geometry.len() == 1 {
            &options.geometry
        } else {
            &options.order.by
        };
        let axes = Axes::find(&schema, by).map_err(|error| listing.explain(error))?;
        if self.output.extension().is_some_and(|end| end.eq_ignore_ascii_case("geoparquet"))
            && geometry::columns(&schema)?.1.is_none()
        {
            watch.warn(message!(
                "the table has no geometry, so the output is plain Parquet; make one with ",
                Setting::GEOMETRY
            ));
        }
        dataset.settle_types(&axes.top_columns(&schema), watch)?;
        let tables = Vec::from_iter(dataset.partitions.iter().map(|(_, table)| table));
        let dictionaries = Arc::new(dictionaries(&tables, *format, watch)?);
        let mut summary = Summary { by: axes.names(), ..Summary::default() };
        let shared = Shared { axes, budget: limits.budget(&dataset.shape)?, dictionaries };

        let mut is_measured = !limits.has_footer;
        for (partition, table) in dataset.partitions {
            let measures = !is_measured && table.rows() == dataset.shape.rows;
            self.sort_partition(&partition, &table, &shared, measures, &mut summary)?;
            is_measured |= measures;
        }
        Ok(summary)
    }

    fn sort_partition(
        &self,
        partition: &Path,
        table: &Table,
        shared: &Shared,
        measures: bool,
        summary: &mut Summary,
    ) -> Result<()> {
        let Self { options, format, commit, ref scratch, watch, .. } = *self;
        let (axes, budget) = (shared.axes.clone(), shared.budget.clone());
        table.check_fits(format)?;
        let description = describe_output(&table.description, &axes, options)?;
        let writing = WriteOptions {
            version: options.parquet_version,
            compression: options.compression,
            add_coverings: !options.no_bbox,
            axes: measures.then(|| axes.clone()),
            dictionaries: shared.dictionaries.clone(),
        };
        let mut next_writer =
            || Writer::create(commit.create(partition)?, format, &description, &writing);
        let first_writer = next_writer()?;

        let sample = table.sample(axes, budget.readers, watch)?;
        warn_of_wkt(&sample, watch);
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
        summary.rows_without_value += sorted.rows_without_value;
        summary.groups += sorted.files.iter().map(|file| file.groups).sum::<u64>();
        summary.spilled_bytes += sorted.spilled_bytes;
        let zones = sorted.files.into_iter().map(|file| file.zones).collect::<Option<Vec<_>>>();
        if let (Some(baseline), Some(zones)) = (baseline, zones) {
            summary.comparison = baseline.compare(&zones, partition);
        }
        Ok(())
    }
}

fn describe_output(input: &Description, axes: &Axes, options: &SortOptions) -> Result<Description> {
    let mut output = input.clone();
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
