//! Scores files and folders of Parquet as one table.

use std::path::PathBuf;

use curvefold_base::{InFile, Result, Watch, refusal};
use curvefold_order::Axes;
use curvefold_order::zones::RankedZones;

use super::culprit;
use super::picture::PictureFile;
use crate::dataset::{Dataset, Listing, OpenOptions};
use crate::format::Format;
use crate::format::csv::CsvOptions;
use crate::score::{self, Score};

/// With no names in `by`, boxes are on the primary geometry.
pub fn score(
    inputs: &[PathBuf],
    by: &[String],
    picture: Option<PictureFile>,
    watch: &Watch,
) -> Result<Score> {
    let listing = Listing::find(inputs, watch)?.without_partitions();
    if let Some(other) = listing.files().find(|listed| listed.format != Format::Parquet) {
        return Err(refusal!("not a Parquet file; only Parquet has row groups to skip"))
            .in_file(other.file.name());
    }
    let csv = CsvOptions { wanted: by.to_vec(), ..CsvOptions::default() };
    let table =
        Dataset::open(&listing, &OpenOptions { csv, with_zones: true, limit: None }, watch)?
            .into_table();
    let axes = Axes::find(&table.description.schema(), by)?;
    if table.rows() == 0 {
        return Err(refusal!("the table has no rows, so there is nothing to score"));
    }
    let sample = table.sample(axes, rayon::current_num_threads(), watch);
    let sample = sample.map_err(|error| culprit::explain(error, &listing, watch))?;
    let zones =
        table.zones.ok_or_else(|| refusal!("the files do not all have these columns"))??;
    let groups = RankedZones::new(&zones, &sample)?;
    let score = score::score(&sample, &groups, zones.len())?;
    watch.check()?;
    picture
        .map(|picture| picture.save(|format| score::draw(format, &score, &sample, &groups)))
        .transpose()?;
    Ok(score)
}
