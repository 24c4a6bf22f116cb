//! Sorts files and folders: opens them, fits an order to each partition, sorts, and commits.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use arrow_schema::DataType;
use curvefold_base::{Result, Setting, Watch, message};
use curvefold_order::queries::Queries;
use curvefold_order::{Axes, Order, ZoneMap, geometry};
use curvefold_remote::{Stores, is_url};

use super::culprit;
use super::destination::Destination;
use super::input::Input;
use super::options::SortOptions;
use super::partition::{Fitted, Sorter};
use super::summary::Summary;
use super::wkt::warn_of_wkt;
use crate::dataset::lake::Purpose;
use crate::dataset::{Commit, Listing, Search, Table, check_overlap, dictionaries, has_object};
use crate::format::Format;
use crate::format::stream::Stream;
use crate::score::{Baseline, QueryPicture, Tally};
use crate::sort::{Limits, let_allocator_reuse};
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
    let purpose =
        if Destination::is_folder(output, options) { Purpose::Folders } else { Purpose::Whole };
    let search = Search { purpose, ..options.search(watch) };
    let listing = Listing::find_with(inputs, &search, watch)?;
    check_overlap(inputs, &listing, output, watch)?;
    run(&listing, None, output, &search.stores, options, watch)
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
    run(&Listing::of_table(), Some(stream), output, &options.stores(watch), options, watch)
}

fn run(
    listing: &Listing,
    stream: Option<Stream>,
    output: &Path,
    stores: &Stores,
    options: &SortOptions,
    watch: &Watch,
) -> Result<Summary> {
    let (start, limits) = (Instant::now(), options.limits(Format::Parquet));
    in_pool(limits.threads as usize, || {
        let_allocator_reuse(limits.memory);
        let Destination { format, commit, picture } =
            Destination::open(output, listing, stores, options)?;
        let in_stores = [listing.has_objects(), is_url(output)];
        let limits = Limits { has_footer: format == Format::Parquet, in_stores, ..limits };
        let input = Input { listing, options, format, limits, watch };
        let mut summary = sort_all(&input, stream, output, &*commit)
            .map_err(|error| culprit::explain(error, listing, watch))?;
        summary.bytes_before = listing.bytes();
        summary.files = commit.finish(listing, watch)?;
        summary.bytes_after.take_if(|_| summary.files.is_empty());
        summary.has_replaced_input =
            listing.check_without_requests().is_err() || has_object(listing, output);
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
    sorter: Sorter<'a>,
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
    let (Input { options, format, limits, watch, .. }, (mut dataset, goal)) =
        (*input, input.open(stream)?);
    commit.begin(&dataset)?;
    dataset.ranges.warn_of_dropped(watch);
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
    let new_covering = (!options.no_bbox).then_some(DataType::Float32);
    let sorter = Sorter { options, format, dictionaries, new_covering, lake: None, budget, watch };
    let mut job = Job { input, commit, axes, sorter, summary: Summary::default() };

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
        let sample = table.sample(self.axes.clone(), self.sorter.budget.readers, watch)?;
        warn_of_wkt(&sample, watch);
        let fitted = Fitted::of(Order::fit(&options.order, &sample)?, &sample)?;
        let measures = partition.is_largest && limits.has_footer;
        let baseline = table
            .readable_zones()
            .filter(|_| measures)
            .and_then(|zones| Baseline::new(sample, zones));
        let zones = self.sort(partition, fitted, measures.then(|| self.axes.clone()))?;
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
            table.sample(self.axes.clone(), self.sorter.budget.readers, watch)?,
            table.readable_zones().flatten(),
        );
        tally.add_input(number, &sample, before);
        let fitted = Fitted::to_queries(&sample, queries, number, options, watch)?;
        let is_drawn = partition.is_largest && options.plot.is_some();
        let picture = is_drawn.then(|| QueryPicture::new(&sample, queries, number));
        drop(sample);

        let Some(after) = self.sort(partition, fitted, Some(queries.axes.clone()))? else {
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
        fitted: Fitted,
        measured: Option<Axes>,
    ) -> Result<Option<Vec<ZoneMap>>> {
        let (summary, commit, table) = (&mut self.summary, self.commit, partition.table);
        if partition.is_largest {
            (summary.by, summary.layout) = (fitted.0.columns().names(), fitted.0.kind().into());
        }
        let sorted = self.sorter.sort(table, fitted, measured, || commit.create(partition.path))?;
        summary.rows += table.rows();
        summary.rows_without_value += sorted.rows_without_value;
        summary.groups += sorted.files.iter().map(|file| file.groups).sum::<u64>();
        *summary.bytes_after.get_or_insert(0) +=
            sorted.files.iter().map(|file| file.bytes).sum::<u64>();
        summary.spilled_bytes += sorted.spilled_bytes;
        Ok(sorted.files.into_iter().map(|file| file.statistics.zones).collect())
    }
}
