//! The sample's values on each axis. Each batch shrinks as it is read, to prefixes of text and
//! centres of geometries, so the sample keeps its row count however long the values are.

use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_select::concat::concat;
use arrow_select::nullif::nullif;
use rayon::prelude::*;

use super::ranks::comparable;
use crate::format::Table;
use crate::sample::Sampler;
use crate::sort::Axes;
use crate::{Result, Stage, Watch};

/// An array for each axis. The table must have rows.
pub fn draw(table: &Table, axes: &Axes, watch: &Watch) -> Result<Vec<ArrayRef>> {
    let sampler = Sampler::new(table, axes.columns());
    watch.start(Stage::Sampling, table.rows());
    let read_part = |part: usize| {
        let mut pieces = Vec::new();
        sampler.read(part, |_, batch| values(axes, batch).map(|piece| pieces.push(piece)))?;
        watch.advance(table.parts()[part].rows)?;
        Ok(pieces)
    };
    let parts = (0..table.parts().len()).into_par_iter().map(read_part);
    let pieces = parts.collect::<Result<Vec<_>>>()?.concat();
    let whole_axis =
        |axis: usize| Ok(concat(&Vec::from_iter(pieces.iter().map(|piece| piece[axis].as_ref())))?);
    (0..pieces[0].len()).map(whole_axis).collect()
}

/// The rows' [`comparable`] values on each axis. `batch` has just the columns of `axes`.
pub fn values(axes: &Axes, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
    let arrays = axes.arrays(batch)?.into_iter().map(|(array, nulls)| match nulls {
        Some(nulls) => comparable(&nullif(&array, &BooleanArray::from(!nulls.inner()))?),
        None => comparable(&array),
    });
    arrays.collect()
}
