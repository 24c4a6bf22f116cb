//! Scores files and folders of Parquet as one table.

use std::path::PathBuf;

use curvefold_base::{InFile, Result, Setting, Watch, refusal, usage};
use curvefold_order::zones::RankedZones;
use curvefold_order::{Axes, geometry};

use super::culprit;
use super::picture::PictureFile;
use crate::dataset::{Dataset, Listing, OpenOptions};
use crate::format::{Format, provenance};
use crate::score::{self, Score};

/// With no names in `by`, boxes are on the primary geometry, or else on the columns that
/// curvefold sorted the table by.
pub fn score(
    inputs: &[PathBuf],
    by: &[String],
    picture: Option<PictureFile>,
    watch: &Watch,
) -> Result<Score> {
    let found = Listing::find(inputs, watch)?;
    let listing = found.clone().without_partitions();
    if let Some(other) = listing.files().find(|listed| listed.format != Format::Parquet) {
        return Err(refusal!("not a Parquet file; only Parquet has row groups to skip"))
            .in_file(other.file.name());
    }
    let open = |by| {
        let options = OpenOptions { zones: Some(by), ..OpenOptions::default() };
        Dataset::open(&listing, &options, watch).map(Dataset::into_table)
    };
    let (mut table, mut by, sorted_by) = (open(by)?, by, &mut Vec::new());
    if by.is_empty() && geometry::columns(&table.description.schema())?.1.is_none() {
        *sorted_by = provenance::sort_columns(&table.description.metadata)?;
        if sorted_by.is_empty() {
            return Err(usage!(
                "the table has no geometry, and curvefold has not sorted it; name the \
                 columns that queries filter on with ",
                Setting::BY
            ));
        }
        by = sorted_by;
        table = open(by)?;
    }
    let axes = Axes::find(&table.description.schema(), by).map_err(|error| found.explain(error))?;
    if table.rows() == 0 {
        return Err(refusal!("the table has no rows, so there is nothing to score"));
    }
    let sample = table.sample(axes, rayon::current_num_threads(), watch);
    let sample = sample.map_err(|error| culprit::explain(error, &listing, watch))?;
    let zones = table.zones.ok_or_else(|| refusal!("the files have no statistics"))??;
    let groups = RankedZones::new(&zones, &sample)?;
    let score = score::score(&sample, &groups, zones.len())?;
    watch.check()?;
    picture
        .map(|picture| picture.save(|format| score::draw(format, &score, &sample, &groups)))
        .transpose()?;
    Ok(score)
}
