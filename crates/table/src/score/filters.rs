//! Scores a table under filters of several sizes: on all the columns together, and on each alone.

use std::ops::Range;

use curvefold_base::words::percent;
use curvefold_base::{Result, refusal};
use curvefold_order::zones::RankedZones;
use curvefold_order::{Sample, SortColumn, Workload};
use curvefold_picture::{Format, chart};

use super::plot::{Arrangement, plot};
use super::report::{ColumnScore, Filter, Score};

pub(super) const SELECTIVITIES: [f64; 3] = [0.001, 0.01, 0.1];

/// `files` has each file as a group of one row.
pub fn score(sample: &Sample, groups: &RankedZones, files: &RankedZones) -> Result<Score> {
    let names = sample.axes.names();
    let mut filters = filters_on(&names, 0..sample.axes.count(), sample, groups, files);
    if filters.is_empty() {
        let names = Vec::from_iter(names.iter().map(|name| format!("{name:?}"))).join(" and ");
        return Err(refusal!("no sampled row has a value in {names}"));
    } else if names.len() > 1 {
        filters.extend(
            sample.axes.columns().flat_map(|(column, axes)| {
                filters_on(&[column.name()], axes, sample, groups, files)
            }),
        );
    }
    Ok(Score { filters, ..overview(sample, groups, files.rows.len()) })
}

/// A score without filters.
pub fn overview(sample: &Sample, groups: &RankedZones, files: usize) -> Score {
    let column_score = |(column, axes): (&SortColumn, _)| ColumnScore {
        name: column.name(),
        groups_without_statistics: groups.without_statistics(axes),
    };
    Score {
        files,
        rows: groups.rows.iter().sum(),
        row_groups: groups.rows.len(),
        sampled_rows: sample.rows.len(),
        columns: sample.axes.columns().map(column_score).collect(),
        filters: Vec::new(),
        queries: None,
    }
}

/// A filter for each selectivity, or none if no row can centre a box.
fn filters_on(
    by: &[String],
    axes: Range<usize>,
    sample: &Sample,
    groups: &RankedZones,
    files: &RankedZones,
) -> Vec<Filter> {
    let filter = |selectivity| {
        let workload = Workload::draw(sample, axes.clone(), selectivity)?;
        let (matched, read) = (workload.matched, workload.share_read(groups));
        // A box reads the rows that it matches, and the whole group of the row at its centre.
        let floor = matched.max(groups.share_around_a_row());
        let (best, files_opened) = (floor.min(read), workload.share_read(files));
        Some(Filter { by: by.to_vec(), selectivity, matched, read, best, files_opened })
    };
    SELECTIVITIES.into_iter().filter_map(filter).collect()
}

pub fn draw(
    format: Format,
    score: &Score,
    sample: &Sample,
    groups: &RankedZones,
) -> Result<Vec<u8>> {
    let [matched, read] = [score.filters[0].matched, score.filters[0].read].map(percent);
    let note = format!("A query that matches {matched} of the rows reads {read}.");
    chart::draw(
        format,
        score.title(),
        note,
        &[(String::new(), plot(sample, groups, Arrangement::AsSampled, &[]))],
    )
}
