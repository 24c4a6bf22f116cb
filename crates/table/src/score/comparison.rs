//! The before and after that `sort` ends with. It reads only footers, and `sort`'s own sample.

use std::fmt::{self, Display};
use std::path::PathBuf;

use arrow_array::RecordBatch;
use serde::Serialize;

use super::SELECTIVITIES;
use super::boxes::Boxes;
use super::column::Column;
use super::groups::Groups;
use super::ranks::RankedAxis;
use super::report::percent;
use crate::Result;
use crate::format::{Description, Format};

/// Query boxes, and what they read of a table before it is sorted.
pub struct Baseline {
    columns: Vec<Column>,
    axes: Vec<RankedAxis>,
    boxes: Boxes,
    before: Option<f64>,
}

impl Baseline {
    /// Call this before the output replaces anything. `None` if no sampled row can centre a box.
    ///
    /// `sample` is random rows of the table that `description` describes, in working types, with at
    /// least the columns that `by` needs. Unless all `inputs` are Parquet, there is no before.
    pub fn measure(
        description: &Description,
        by: &[String],
        sample: &RecordBatch,
        inputs: &[PathBuf],
    ) -> Result<Option<Self>> {
        let columns = Column::find(description, by)?;
        let axes = RankedAxis::all(&Column::read_axes(&columns, sample)?)?;
        let Some(boxes) = Boxes::draw(&axes, SELECTIVITIES[0]) else { return Ok(None) };
        let mut baseline = Self { columns, axes, boxes, before: None };
        let is_parquet =
            |path: &PathBuf| matches!(Format::of_file(path), Ok(Some(Format::Parquet)));
        if !inputs.is_empty() && inputs.iter().all(is_parquet) {
            baseline.before = Some(baseline.read_in(inputs)?.0);
        }
        Ok(Some(baseline))
    }

    /// Runs the same boxes on the sorted Parquet files.
    pub fn compare(&self, outputs: &[PathBuf]) -> Result<Comparison> {
        let (after, row_groups) = self.read_in(outputs)?;
        Ok(Comparison { matched: self.boxes.matched, before: self.before, after, row_groups })
    }

    fn read_in(&self, files: &[PathBuf]) -> Result<(f64, usize)> {
        let groups = Groups::read(files, &self.columns, &self.axes)?;
        Ok((self.boxes.share_read(&groups.spans, &groups.rows), groups.rows.len()))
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
