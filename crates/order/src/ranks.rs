//! Ranks one axis of a sample. Scales are fitted to these ranks, and queries are drawn among them.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeBinaryArray, new_empty_array};
use arrow_cast::cast;
use arrow_schema::DataType;
use curvefold_base::Result;

use crate::values::{Axis, Value};

/// A value's quantile, from 0 to [`FULL_RANK`]. Equal values share the middle of their run.
pub type Rank = i32;
pub const FULL_RANK: Rank = 1 << 29;

/// Statistics keep this many bytes of a string, so no query could skip by the later ones.
pub const PREFIX_BYTES: usize = 256;

/// The values as a sample holds them: floats of one width, and the prefixes of text and bytes.
pub(crate) fn shortened(values: &ArrayRef) -> Result<ArrayRef> {
    use DataType::*;
    Ok(match values.data_type() {
        Float16 | Float32 => cast(values, &Float64)?,
        LargeUtf8 | LargeBinary | FixedSizeBinary(_) => {
            let whole = cast(values, &LargeBinary)?;
            let whole = whole.as_binary::<i64>().iter();
            let prefixes = whole.map(|value| value.map(|v| &v[..v.len().min(PREFIX_BYTES)]));
            Arc::new(prefixes.collect::<LargeBinaryArray>())
        }
        _ => values.clone(),
    })
}

/// Statistics, in a form that compares with a column of this type. One that does not fit is a null.
pub(crate) fn comparable(bounds: &ArrayRef, column: &DataType) -> Result<Axis> {
    let like = shortened(&new_empty_array(column))?;
    let is_bytes = bounds.data_type() == &DataType::LargeBinary;
    Axis::new(&cast(&if is_bytes { bounds.clone() } else { shortened(bounds)? }, like.data_type())?)
}

#[derive(Clone, Debug)]
pub struct RankedAxis {
    pub array: ArrayRef,
    pub(crate) axis: Axis,
    /// Each sampled row's rank, unless it is null or NaN.
    pub ranks: Vec<Option<Rank>>,
    /// One for each distinct value, in order.
    pub runs: Vec<Run>,
}

/// The sampled rows that have one value.
#[derive(Clone, Debug)]
pub struct Run {
    /// One of the rows.
    pub row: usize,
    pub rank: Rank,
    /// The numbers of sampled values that are below this one, and at or below it.
    pub(crate) counts: [u32; 2],
}

impl RankedAxis {
    /// The array must be [`shortened`].
    pub(crate) fn new(array: ArrayRef) -> Result<Self> {
        let axis = Axis::new(&array)?;
        let mut rows = Vec::from_iter((0..array.len()).filter(|&row| axis.has_value(row)));
        rows.sort_unstable_by(|&a, &b| axis.compare(a, &axis, b));
        let (mut ranks, mut runs, mut below) = (vec![None; array.len()], Vec::new(), 0);
        for run in rows.chunk_by(|&a, &b| axis.compare(a, &axis, b).is_eq()) {
            // A whole step keeps equal distances equal, which rounding each rank would not.
            let half_row = FULL_RANK / (2 * rows.len()) as Rank;
            let counts = [below, below + run.len() as u32];
            let rank = (counts[0] + counts[1]) as Rank * half_row;
            run.iter().for_each(|&row| ranks[row] = Some(rank));
            runs.push(Run { row: run[0], rank, counts });
            below = counts[1];
        }
        Ok(Self { array, axis, ranks, runs })
    }

    /// The shares of the values that are below the run's, and at or below it.
    pub fn shares(&self, run: &Run) -> [f64; 2] {
        let values = self.runs.last().map_or(1, |last| last.counts[1]);
        run.counts.map(|count| f64::from(count) / f64::from(values))
    }

    pub(crate) fn value_of_run(&self, run: usize) -> Value {
        self.axis.value(self.runs[run].row).expect("a run has a value")
    }

    pub(crate) fn runs_below(&self, value: &Value) -> usize {
        self.runs.partition_point(|run| self.axis.value(run.row).as_ref() < Some(value))
    }

    /// For each row, its run. A null or a NaN gets the number after the last.
    pub(crate) fn run_numbers(&self) -> Vec<u32> {
        let ranks = Vec::from_iter(self.runs.iter().map(|run| run.rank));
        let number = |rank: Rank| ranks.partition_point(|&other| other < rank) as u32;
        self.ranks.iter().map(|rank| rank.map_or(ranks.len() as u32, number)).collect()
    }

    /// For each minimum, the rank of the first sampled value at or above it.
    pub(crate) fn at_or_above(&self, minima: &ArrayRef) -> Result<Vec<Option<Rank>>> {
        self.place(minima, |minima, i| {
            let first =
                self.runs.partition_point(|run| self.axis.compare(run.row, minima, i).is_lt());
            self.runs.get(first).map_or(Rank::MAX, |run| run.rank)
        })
    }

    /// For each maximum, the rank of the last sampled value at or below it.
    pub(crate) fn at_or_below(&self, maxima: &ArrayRef) -> Result<Vec<Option<Rank>>> {
        self.place(maxima, |maxima, i| {
            let end =
                self.runs.partition_point(|run| self.axis.compare(run.row, maxima, i).is_le());
            self.runs[..end].last().map_or(Rank::MIN, |run| run.rank)
        })
    }

    fn place(
        &self,
        bounds: &ArrayRef,
        rank: impl Fn(&Axis, usize) -> Rank,
    ) -> Result<Vec<Option<Rank>>> {
        let axis = Axis::new(&cast(&shortened(bounds)?, self.array.data_type())?)?;
        Ok((0..bounds.len()).map(|i| axis.has_value(i).then(|| rank(&axis, i))).collect())
    }
}
