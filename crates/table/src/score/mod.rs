//! How much of a Parquet table box queries must read.
//!
//! A seeded `sample` gives each axis its `ranks`. The `boxes` are drawn among those ranks, and the
//! row `groups` are placed there by their statistics. [`score`] does this for any files; `sort`
//! brings its own sample to a [`Baseline`], and prints the [`Comparison`]. A [`Plot`] places the
//! sample and the groups for a picture.

mod boxes;
mod column;
mod comparison;
mod groups;
mod plot;
mod ranks;
mod report;
mod sample;
mod scale;
mod statistics;

use std::ops::Range;
use std::path::PathBuf;

use self::boxes::Boxes;
use self::column::Column;
pub use self::comparison::{Baseline, Change, Comparison};
use self::groups::Groups;
use self::plot::Order;
pub use self::plot::{GroupBox, Panel, Plot};
use self::ranks::RankedAxis;
pub use self::report::{ColumnScore, Filter, Score, count, percent};
pub use self::scale::Side;
use crate::format::{Format, ReadOptions, Table, files, geo};
use crate::{Error, InFile, Result, Watch};

const SELECTIVITIES: [f64; 3] = [0.001, 0.01, 0.1];

/// Scores files and folders as one table, and gives what a picture of its row groups shows. With no
/// names in `by`, boxes are on its primary geometry.
pub fn score(inputs: &[PathBuf], by: &[String], watch: &Watch) -> Result<(Score, Plot)> {
    let paths = parquet_files(inputs)?;
    let table = Table::open(&paths, &ReadOptions::default())?;
    let (found, columns) = Column::find(table.description(), by)?;
    let rows = table.rows();
    if rows == 0 {
        return Err(Error::Data("the table has no rows, so there is nothing to score".into()));
    }
    let sample = sample::draw(&table, &found, watch).map_err(|e| geo::locate(e, inputs))?;
    drop(table);
    let axes = RankedAxis::all(&sample)?;
    let groups = Groups::read(&paths, &columns, &axes)?;

    let mut filters = filters_on(&columns, &axes, &groups);
    if filters.is_empty() {
        let names = columns.iter().map(|column| format!("{:?}", column.name));
        let names = Vec::from_iter(names).join(" and ");
        return Err(Error::Data(format!("no sampled row has a value in {names}")));
    }
    if columns.len() > 1 {
        filters.extend(columns.chunks(1).flat_map(|alone| filters_on(alone, &axes, &groups)));
    }
    let column_score = |column: &Column| ColumnScore {
        name: column.name.clone(),
        groups_without_statistics: groups.without_statistics(column.axes.clone()),
    };
    let score = Score {
        files: paths.len(),
        rows,
        row_groups: groups.rows.len(),
        sampled_rows: sample[0].len(),
        columns: columns.iter().map(column_score).collect(),
        filters,
    };
    Ok((score, Plot::new(&columns, &axes, &groups, Order::AsSampled)))
}

fn parquet_files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let paths = Vec::from_iter(files::find(inputs)?.into_values().flatten());
    for path in &paths {
        if Format::of_file(path)? != Some(Format::Parquet) {
            let refusal = "not a Parquet file; only Parquet has row groups to skip";
            return Err(Error::Data(refusal.into())).in_file(path);
        }
    }
    Ok(paths)
}

/// A filter for each selectivity on some neighbouring columns, or none if no row can centre a box.
fn filters_on(columns: &[Column], axes: &[RankedAxis], groups: &Groups) -> Vec<Filter> {
    let used: Range<usize> = columns[0].axes.start..columns[columns.len() - 1].axes.end;
    let filter = |selectivity| {
        let boxes = Boxes::draw(&axes[used.clone()], selectivity)?;
        let read = boxes.share_read(&groups.spans[used.clone()], &groups.rows);
        // A box reads the rows that it matches, and the whole group of the row at its centre.
        let floor = boxes.matched.max(groups.share_around_a_row());
        let by = columns.iter().map(|column| column.name.clone()).collect();
        Some(Filter { by, selectivity, matched: boxes.matched, read, best: floor.min(read) })
    };
    SELECTIVITIES.into_iter().filter_map(filter).collect()
}
