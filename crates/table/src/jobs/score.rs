//! Scores files and folders of Parquet as one table.

use std::path::PathBuf;

use curvefold_base::{InFile, Result, Setting, Watch, refusal, usage};
use curvefold_order::queries::{Filtered, Zones};
use curvefold_order::zones::RankedZones;
use curvefold_order::{Axes, QuerySpec, Sample, ZoneMap, geometry};
use curvefold_remote::StoreOptions;

use super::culprit;
use super::options::streaming_stores;
use super::picture::PictureFile;
use crate::dataset::lake::{Lake, Purpose};
use crate::dataset::{Dataset, Listing, OpenOptions, Search, Table};
use crate::format::extremes::whole_file;
use crate::format::{Format, provenance};
use crate::score::{self, QueryPicture, QueryScore, Score, Tally};

pub enum Scored<'a> {
    /// Paths and URLs.
    Files(&'a [PathBuf]),
    /// The Python package's description of a table.
    Iceberg(&'a str),
}

/// With neither `by` nor `queries`, boxes are on the primary geometry, or else on the columns that
/// curvefold sorted the table by.
pub fn score(
    inputs: Scored,
    by: &[String],
    queries: Option<&QuerySpec>,
    picture: Option<PictureFile>,
    stores: &StoreOptions,
    watch: &Watch,
) -> Result<Score> {
    let stores = streaming_stores(stores, rayon::current_num_threads(), watch);
    let found = match inputs {
        Scored::Files(paths) => Listing::find_with(
            paths,
            &Search { stores, purpose: Purpose::Whole, ..Search::default() },
            watch,
        )?,
        Scored::Iceberg(table) => {
            let catalog = Box::new(|_| Err(refusal!("a score changes no table")));
            Listing::of_lake(Lake::of_iceberg(table, catalog, Purpose::Whole, &stores, watch)?)?
        }
    };
    if let Some(other) = found.files().find(|listed| listed.format != Format::Parquet) {
        return Err(refusal!("not a Parquet file; only Parquet has row groups to skip"))
            .in_file(other.file.name());
    }
    let job = Job { listing: found.clone().without_partitions(), found, watch };
    match queries {
        None => job.with_boxes(by, picture),
        Some(queries) if by.is_empty() => job.with_queries(queries, picture),
        Some(queries) => {
            let boxes = job.with_boxes(by, None)?;
            Ok(Score { queries: job.with_queries(queries, picture)?.queries, ..boxes })
        }
    }
}

struct Job<'a> {
    found: Listing,
    /// The same files, as one partition.
    listing: Listing,
    watch: &'a Watch,
}

impl Job<'_> {
    fn open(&self, zones: Option<&[String]>) -> Result<Table> {
        let options = OpenOptions { zones, ..OpenOptions::default() };
        Dataset::open(&self.listing, &options, self.watch).map(Dataset::into_table)
    }

    /// The sample, and the statistics of each file.
    fn measure(&self, table: Table, axes: Axes) -> Result<(Sample, Vec<ZoneMap>)> {
        if table.rows() == 0 {
            return Err(refusal!("the table has no rows, so there is nothing to score"));
        }
        let sample = table.sample(axes, rayon::current_num_threads(), self.watch);
        let sample = sample.map_err(|error| culprit::explain(error, &self.listing, self.watch))?;
        Ok((sample, table.zones.ok_or_else(|| refusal!("the files have no statistics"))??))
    }

    fn with_boxes(&self, by: &[String], picture: Option<PictureFile>) -> Result<Score> {
        let (mut table, mut by, sorted_by) = (self.open(Some(by))?, by, &mut Vec::new());
        if by.is_empty() && geometry::columns(&table.description.schema())?.1.is_none() {
            *sorted_by = provenance::sort_columns(&table.description.metadata)?;
            if sorted_by.is_empty() {
                return Err(usage!(
                    "the table has no geometry, and curvefold has not sorted it; name the \
                     columns that queries filter on with ",
                    Setting::BY,
                    ", or give the queries with ",
                    Setting::QUERIES
                ));
            }
            by = sorted_by;
            table = self.open(Some(by))?;
        }
        let axes = Axes::find(&table.description.schema(), by);
        let (sample, zones) =
            self.measure(table, axes.map_err(|error| self.found.explain(error))?)?;
        let groups = RankedZones::new(&zones, &sample)?;
        let files = RankedZones::new(&Vec::from_iter(zones.iter().map(whole_file)), &sample)?;
        let score = score::score(&sample, &groups, &files)?;
        self.watch.check()?;
        picture
            .map(|picture| picture.save(|format| score::draw(format, &score, &sample, &groups)))
            .transpose()?;
        Ok(score)
    }

    fn with_queries(&self, queries: &QuerySpec, picture: Option<PictureFile>) -> Result<Score> {
        let (schema, watch) = (self.open(None)?.description.schema(), self.watch);
        let filtered = Filtered::new(queries, &schema, &self.found.partition_values(), &[], watch)?;
        let queries = &filtered.bind_to(&schema, watch)?;
        let (sample, zones) =
            self.measure(self.open(Some(&queries.axes.names()))?, queries.sampled_axes())?;

        let (mut tally, mut start) = (Tally::new(queries, sample.table_rows), 0);
        let (mut files, mut whole_files) = (zones.iter(), Zones::default());
        for (partition, listed) in self.found.partitions.values().enumerate() {
            let mut end = start;
            for file in files.by_ref().take(listed.len()) {
                tally.after.add_file(queries, partition, file);
                whole_files.add_file(queries, partition, &whole_file(file));
                end += file.rows.iter().sum::<u64>();
            }
            tally.sampled.add_sample(queries, partition, &sample, start..end, sample.table_rows);
            start = end;
        }
        let score = score::overview(&sample, &RankedZones::new(&zones, &sample)?, zones.len());
        let files_opened = Some(whole_files.shares(queries, watch)?.all);
        let of_queries = QueryScore { files_opened, ..tally.score(false, watch)? };
        if let Some(picture) = picture {
            let groups = QueryPicture::new(&sample, queries, 0).of_table(&zones)?;
            picture.save(|format| groups.draw(format, score.title(), &of_queries))?;
        }
        Ok(Score { queries: Some(of_queries), ..score })
    }
}
