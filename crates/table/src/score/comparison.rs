//! The before and after that `sort` ends with. It reads only footers, and `sort`'s own sample.

use std::fmt::{self, Display};
use std::path::PathBuf;

use arrow_array::RecordBatch;
use serde::Serialize;

use super::boxes::Boxes;
use super::column::Column;
use super::groups::Groups;
use super::plot::{Order, Plot};
use super::ranks::RankedAxis;
use super::report::percent;
use super::{SELECTIVITIES, sample};
use crate::Result;
use crate::format::{Description, Format};

/// Query boxes, and what they read of a table before it is sorted.
#[derive(Debug)]
pub struct Baseline {
    columns: Vec<Column>,
    axes: Vec<RankedAxis>,
    boxes: Boxes,
    before: Option<Groups>,
}

impl Baseline {
    /// Call this before the output replaces anything. `None` if no sampled row can centre a box.
    ///
    /// `sample` is evenly spread rows of the table that `description` describes, in order, with
    /// just the columns that `by` needs. Unless all `inputs` are Parquet, there is no before.
    pub fn measure(
        description: &Description,
        by: &[String],
        sample: &RecordBatch,
        inputs: &[PathBuf],
    ) -> Result<Option<Self>> {
        let (found, columns) = Column::find(description, by)?;
        let axes = RankedAxis::all(&sample::values(&found, sample)?)?;
        let Some(boxes) = Boxes::draw(&axes, SELECTIVITIES[0]) else { return Ok(None) };
        let is_parquet =
            |path: &PathBuf| matches!(Format::of_file(path), Ok(Some(Format::Parquet)));
        let has_groups = !inputs.is_empty() && inputs.iter().all(is_parquet);
        let before = has_groups.then(|| Groups::read(inputs, &columns, &axes)).transpose()?;
        Ok(Some(Self { columns, axes, boxes, before }))
    }

    /// Runs the same boxes on the sorted Parquet files.
    pub fn compare(&self, outputs: &[PathBuf]) -> Result<Comparison> {
        let after = Groups::read(outputs, &self.columns, &self.axes)?;
        let read = |groups: &Groups| self.boxes.share_read(&groups.spans, &groups.rows);
        Ok(Comparison {
            matched: self.boxes.matched,
            before: self.before.as_ref().map(read),
            after: read(&after),
            row_groups: after.rows.len(),
        })
    }
}

/// A table before it was sorted, and its files after.
#[derive(Debug)]
pub struct Change {
    pub baseline: Baseline,
    pub outputs: Vec<PathBuf>,
}

impl Change {
    /// Before and after. An input without row groups is cut into groups of the output's sizes.
    pub fn plots(&self) -> Result<[Plot; 2]> {
        let Baseline { columns, axes, before, .. } = &self.baseline;
        let after = Groups::read(&self.outputs, columns, axes)?;
        let before = match before {
            Some(groups) => groups,
            None => &Groups::of_sample(&after.rows, axes),
        };
        let plot = |groups, order| Plot::new(columns, axes, groups, order);
        Ok([plot(before, Order::AsSampled), plot(&after, Order::Sorted)])
    }
}

/// Shares of the table's rows, for the same boxes. It displays as a line or two for people.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    pub matched: f64,
    pub before: Option<f64>,
    pub after: f64,
    pub row_groups: usize,
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let after = percent(self.after);
        write!(f, "A query that matches {} of the rows reads {after}", percent(self.matched))?;
        // Shares that print alike are called alike.
        match self.before.map(|before| (before > self.after, percent(before))) {
            None if after == percent(1.0) => write!(f, " of them.")?,
            None => write!(f, " of them, down from 100% in a format with no statistics.")?,
            Some((_, before)) if before == after => write!(f, " of them, as it did before.")?,
            Some((true, before)) => write!(f, " of them, down from {before}.")?,
            Some((false, before)) => write!(
                f,
                " of them, up from {before}.\nThe input was better for such queries: keep it, or \
                 try a smaller --row-group-size."
            )?,
        }
        if self.row_groups == 1 && self.before.is_none_or(|before| before >= self.after) {
            write!(f, "\nOne row group leaves nothing to skip: try a smaller --row-group-size.")?;
        }
        Ok(())
    }
}
