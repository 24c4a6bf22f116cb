//! Chooses the rows of a sample by their positions alone, and reads them.

use std::ops::Range;

use arrow_array::RecordBatch;

use crate::Result;
use crate::format::Table;

pub const ROWS: u64 = 65_536;

/// One row, chosen by a fixed seed, from each of `count` equal stretches of the rows.
pub fn positions(rows: u64, count: u64) -> Vec<u64> {
    one_from_each_stretch(rows, count, &mut fastrand::Rng::with_seed(0))
}

/// Cuts `0..total` into `count` equal stretches, or fewer if it is shorter, and draws from each.
pub fn one_from_each_stretch(total: u64, count: u64, random: &mut fastrand::Rng) -> Vec<u64> {
    let count = count.min(total);
    let edge = |stretch: u64| (u128::from(total) * u128::from(stretch) / u128::from(count)) as u64;
    (0..count).map(|stretch| random.u64(edge(stretch)..edge(stretch + 1))).collect()
}

/// The sample of some columns of a table, to be read a part at a time.
pub struct Sampler<'a> {
    table: &'a Table,
    columns: &'a [usize],
    /// The sampled rows' positions in the table.
    pub positions: Vec<u64>,
    /// Where each part starts, and where the last ends.
    starts: Vec<u64>,
}

impl<'a> Sampler<'a> {
    pub fn new(table: &'a Table, columns: &'a [usize]) -> Self {
        let mut starts = vec![0];
        for part in table.parts() {
            starts.push(starts[starts.len() - 1] + part.rows);
        }
        Self { table, columns, positions: positions(table.rows(), ROWS), starts }
    }

    /// Gives `keep` each batch of the part's sampled rows, with their numbers in the sample.
    pub fn read(
        &self,
        part: usize,
        mut keep: impl FnMut(Range<usize>, &RecordBatch) -> Result<()>,
    ) -> Result<()> {
        let Self { table, columns, positions, starts } = self;
        let [mut next, end] =
            [part, part + 1].map(|edge| positions.partition_point(|&row| row < starts[edge]));
        let rows = Vec::from_iter(positions[next..end].iter().map(|row| row - starts[part]));
        if !rows.is_empty() {
            for batch in table.select(part, columns, Some(&rows))? {
                let batch = batch?;
                keep(next..next + batch.num_rows(), &batch)?;
                next += batch.num_rows();
            }
        }
        Ok(())
    }
}
