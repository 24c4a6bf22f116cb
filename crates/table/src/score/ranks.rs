//! Ranks one axis of the sample, and places row groups' statistics among its values.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, LargeBinaryArray};
use arrow_cast::cast;
use arrow_row::{Row, RowConverter, Rows, SortField};
use arrow_schema::DataType;
use rayon::prelude::*;

use super::boxes::{FULL_RANK, Rank};
use crate::Result;

/// Text and bytes are compared by this many bytes, which bounds the sample's size.
const PREFIX_BYTES: usize = 256;

/// The values as a query compares them: NaN becomes null, as no range holds it, and -0 becomes 0.
pub fn comparable(values: &dyn Array) -> Result<ArrayRef> {
    use DataType::*;
    Ok(match values.data_type() {
        Float16 | Float32 | Float64 => {
            let floats = cast(values, &Float64)?;
            let number = |value: f64| (!value.is_nan()).then_some(value + 0.0);
            Arc::new(floats.as_primitive::<Float64Type>().unary_opt::<_, Float64Type>(number))
        }
        LargeUtf8 | LargeBinary | FixedSizeBinary(_) => {
            let whole = cast(values, &LargeBinary)?;
            let whole = whole.as_binary::<i64>().iter();
            let prefixes = whole.map(|value| value.map(|v| &v[..v.len().min(PREFIX_BYTES)]));
            Arc::new(prefixes.collect::<LargeBinaryArray>())
        }
        _ => values.slice(0, values.len()),
    })
}

#[derive(Debug)]
pub struct RankedAxis {
    pub sample: ArrayRef,
    /// Each sampled row's rank, if it has a value.
    pub ranks: Vec<Option<Rank>>,
    /// One for each distinct value, in order.
    pub runs: Vec<Run>,
    converter: RowConverter,
    values: Rows,
}

/// The sampled rows that have one value.
#[derive(Debug)]
pub struct Run {
    /// One of the rows.
    pub row: usize,
    pub rank: Rank,
    /// The shares of the values that are below this one, and at or below it.
    pub shares: [f64; 2],
}

impl RankedAxis {
    /// Each array must be [`comparable`].
    pub fn all(sample: &[ArrayRef]) -> Result<Vec<Self>> {
        sample.par_iter().cloned().map(Self::new).collect()
    }

    fn new(sample: ArrayRef) -> Result<Self> {
        let converter = RowConverter::new(vec![SortField::new(sample.data_type().clone())])?;
        let nulls = sample.logical_nulls();
        let has_value = |&row: &usize| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        let mut rows: Vec<usize> = (0..sample.len()).filter(has_value).collect();
        let mut ranks = vec![None; sample.len()];
        let values = converter.convert_columns(std::slice::from_ref(&sample))?;
        rows.sort_unstable_by_key(|&row| values.row(row));

        let mut runs = Vec::new();
        let mut below = 0;
        for run in rows.chunk_by(|&a, &b| values.row(a) == values.row(b)) {
            // A whole step keeps equal distances equal, which rounding each rank would not.
            let half_row = FULL_RANK / (2 * rows.len()) as Rank;
            let rank = (2 * below + run.len()) as Rank * half_row;
            run.iter().for_each(|&row| ranks[row] = Some(rank));
            let shares = [below, below + run.len()].map(|count| count as f64 / rows.len() as f64);
            runs.push(Run { row: run[0], rank, shares });
            below += run.len();
        }
        Ok(Self { sample, ranks, runs, converter, values })
    }

    /// The [`Run::shares`] of a sampled row's rank.
    pub fn shares(&self, rank: Rank) -> [f64; 2] {
        self.runs[self.runs.partition_point(|run| run.rank < rank)].shares
    }

    /// For each minimum, the rank of the first sampled value at or above it.
    pub fn at_or_above(&self, minima: &dyn Array) -> Result<Vec<Option<Rank>>> {
        self.place(minima, |minimum| {
            let first = self.runs.partition_point(|run| self.values.row(run.row) < minimum);
            self.runs.get(first).map_or(Rank::MAX, |run| run.rank)
        })
    }

    /// For each maximum, the rank of the last sampled value at or below it.
    pub fn at_or_below(&self, maxima: &dyn Array) -> Result<Vec<Option<Rank>>> {
        self.place(maxima, |maximum| {
            let end = self.runs.partition_point(|run| self.values.row(run.row) <= maximum);
            self.runs[..end].last().map_or(Rank::MIN, |run| run.rank)
        })
    }

    fn place(&self, bounds: &dyn Array, rank: impl Fn(Row) -> Rank) -> Result<Vec<Option<Rank>>> {
        let bounds = cast(&comparable(bounds)?, self.sample.data_type())?;
        let nulls = bounds.logical_nulls();
        let is_known = |i| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(i));
        let rows = self.converter.convert_columns(&[bounds])?;
        Ok(rows.iter().enumerate().map(|(i, row)| is_known(i).then(|| rank(row))).collect())
    }
}
