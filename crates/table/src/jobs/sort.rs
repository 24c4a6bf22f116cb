//! Sorts files and folders: opens them, fits an order to each partition, sorts, and commits.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use curvefold_base::{Result, Setting, Watch, message};
use curvefold_order::fit::{Fit, Sizes};
use curvefold_order::queries::Queries;
use curvefold_order::{Axes, FullKey, Order, ZoneMap, geometry};
use serde_json::json;

use super::culprit;
use super::destination::Destination;
use super::input::Input;
use super::options::SortOptions;
use super::summary::Summary;
use super::wkt::warn_of_wkt;
use crate::dataset::{Commit, Listing, Table, check_overlap, dictionaries};
use crate::format::stream::Stream;
use crate::format::{Description, Dictionaries, Format, WriteOptions, Writer, geo, provenance};
use crate::score::{Baseline, QueryPicture, Tally};
use crate::sort::{Budget, Limits, Sort, let_allocator_reuse};
use crate::store::StagedFolder;
use crate::threads::in_pool;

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
    if options.geometry.is_empty() && options.order.queries.is_none() {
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
    let (start, limits) = (Instant::now(), options.limits(Format::Parquet));
    in_pool(limits.threads as usize, || {
        let_allocator_reuse(limits.memory);
        let Destination { format, commit, picture } = Destination::open(output, listing, options)?;
        let limits = Limits { has_footer: format == Format::Parquet, ..limits };
        let input = Input { listing, options, format, limits, watch };
        let mut summary = sort_all(&input, stream, output, &*commit)
            .map_err(|error| culprit::explain(error, listing, watch))?;
        summary.bytes_before = listing.bytes();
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

/// What all partitions share.
struct Job<'a> {
    input: &'a Input<'a>,
    commit: &'a dyn Commit,
    /// The columns to sample.
    axes: Axes,
    budget: Budget,
    dictionaries: Arc<Dictionaries>,
    summary: Summary,
}

/// One partition. The report names the order of the largest, and pictures show that.
struct Partition<'a> {
    number: usize,
    path: &'a Path,
    table: &'a Table,
    is_largest: bool,
}

fn sort_all(
    input: &Input,
    stream: Option<Stream>,
    output: &Path,
    commit: &dyn Commit,
) -> Result<Summary> {
    let (Input { format, limits, watch, .. }, (mut dataset, goal)) = (*input, input.open(stream)?);
    commit.begin(&dataset)?;
    let schema = dataset.schema();
    if output.extension().is_some_and(|end| end.eq_ignore_ascii_case("geoparquet"))
        && geometry::columns(&schema)?.1.is_none()
    {
        watch.warn(message!(
            "the table has no geometry, so the output is plain Parquet; make one with ",
            Setting::GEOMETRY
        ));
    }
    dataset.settle_types(&goal.axes().top_columns(&schema), watch)?;
    let (axes, queries) = goal.bind(&dataset, watch)?;
    let tables = Vec::from_iter(dataset.partitions.iter().map(|(_, table)| table));
    let dictionaries = Arc::new(dictionaries(&tables, format, watch)?);
    let largest = tables.iter().position(|table| table.rows() == dataset.shape.rows).unwrap_or(0);
    let budget = limits.budget(&dataset.shape)?;
    let mut job = Job { input, commit, axes, budget, dictionaries, summary: Summary::default() };

    let mut tally = queries.as_ref().map(|queries| Tally::new(queries, dataset.rows()));
    for (number, (path, table)) in dataset.partitions.into_iter().enumerate() {
        table.check_fits(format)?;
        let partition =
            Partition { number, path: &path, table: &table, is_largest: number == largest };
        match queries.as_ref().zip(tally.as_mut()) {
            Some((queries, tally)) => job.by_queries(&partition, queries, tally)?,
            None => job.by_columns(&partition)?,
        }
    }
    let tally = tally.filter(|_| limits.has_footer && job.summary.rows > 0);
    Ok(Summary { queries: tally.map(|tally| tally.score(true, watch)).transpose()?, ..job.summary })
}

impl Job<'_> {
    fn by_columns(&mut self, partition: &Partition) -> Result<()> {
        let (Input { options, limits, watch, .. }, table) = (*self.input, partition.table);
        let sample = table.sample(self.axes.clone(), self.budget.readers, watch)?;
        warn_of_wkt(&sample, watch);
        let order = Order::fit(&options.order, &sample);
        let keys = order.sample_keys(&sample)?;
        let measures = partition.is_largest && limits.has_footer;
        let baseline = table
            .readable_zones()
            .filter(|_| measures)
            .and_then(|zones| Baseline::new(sample, zones));
        let zones = self.sort(partition, &order, keys, measures.then(|| self.axes.clone()))?;
        if let (Some(baseline), Some(zones)) = (baseline, zones) {
            self.summary.comparison = baseline.compare(&zones, partition.path);
        }
        Ok(())
    }

    fn by_queries(
        &mut self,
        partition: &Partition,
        queries: &Queries,
        tally: &mut Tally,
    ) -> Result<()> {
        let (Input { options, watch, .. }, &Partition { number, table, .. }) =
            (*self.input, partition);
        let (sample, before) = (
            table.sample(self.axes.clone(), self.budget.readers, watch)?,
            table.readable_zones().flatten(),
        );
        tally.add_input(number, &sample, before);
        let sizes = Sizes::of_groups(&sample, options.caps.rows_in_a_group());
        let (order, keys) = {
            let fit = Fit::new(&sample, &options.order, queries, number, sizes)?;
            let (order, own_columns) = fit.best_order(watch)?;
            let keys = order.sample_keys(&own_columns)?;
            (order, keys)
        };
        let is_drawn = partition.is_largest && options.plot.is_some();
        let picture = is_drawn.then(|| QueryPicture::new(&sample, queries, number));
        drop(sample);

        let Some(after) = self.sort(partition, &order, keys, Some(queries.axes.clone()))? else {
            tally.after.add_unknown(queries, number, table.rows());
            return Ok(());
        };
        after.iter().for_each(|file| tally.after.add_file(queries, number, file));
        if let Some(picture) = picture {
            self.summary.query_picture = picture.of_sort(before, &after).ok();
        }
        Ok(())
    }

    /// Gives the statistics of the `measured` columns in each file that it wrote, if it has those.
    fn sort(
        &mut self,
        partition: &Partition,
        order: &Order,
        sample: Vec<FullKey>,
        measured: Option<Axes>,
    ) -> Result<Option<Vec<ZoneMap>>> {
        let (Input { options, format, watch, .. }, table) = (*self.input, partition.table);
        let description = describe_output(&table.description, order, options)?;
        let writing = WriteOptions {
            version: options.parquet_version,
            compression: options.compression,
            add_coverings: !options.no_bbox,
            axes: measured,
            dictionaries: self.dictionaries.clone(),
        };
        let commit = self.commit;
        let mut next_writer =
            || Writer::create(commit.create(partition.path)?, format, &description, &writing);
        let (budget, scratch) = (self.budget.clone(), &options.scratch());
        let sort = Sort { table, order, sample, caps: options.caps, budget, scratch, watch };
        let sorted = sort.run(next_writer()?, &mut next_writer)?;

        let summary = &mut self.summary;
        summary.rows += table.rows();
        summary.rows_without_value += sorted.rows_without_value;
        summary.groups += sorted.files.iter().map(|file| file.groups).sum::<u64>();
        summary.spilled_bytes += sorted.spilled_bytes;
        if partition.is_largest {
            (summary.by, summary.layout) = (order.columns().names(), order.kind().into());
        }
        Ok(sorted.files.into_iter().map(|file| file.zones).collect())
    }
}

fn describe_output(
    input: &Description,
    order: &Order,
    options: &SortOptions,
) -> Result<Description> {
    let mut output = input.clone();
    if options.caps.file_rows.is_some() {
        geo::forget_bounds(&mut output.metadata)?;
    }
    // Other members, which other commands wrote, stay true in any order of rows.
    let mut members = provenance::read(&input.metadata)?;
    members.insert("curve".into(), json!(order.kind()));
    members.insert("columns".into(), json!(order.columns().names()));
    members.insert("scales".into(), json!(order.scale_kinds()));
    members.shift_remove("order");
    // As text, since it may hold integers that a reader of JSON would round.
    members.extend(order.is_tree().then(|| ("order".into(), json!(order.to_json()))));
    provenance::write(&mut output.metadata, members);
    Ok(output)
}
