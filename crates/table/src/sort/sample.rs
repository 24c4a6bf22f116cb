//! Draws a sample that depends on the rows alone, and not on how they are stored or read.

use std::sync::{Arc, Mutex};

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::{concat::concat_batches, filter::filter_record_batch};

use super::budget::Budget;
use super::{Stage, Watch, lock};
use crate::Result;
use crate::format::{Table, size};

const ROWS: u64 = 65_536;
/// A sample of long values is halved until it is no larger than this.
const BYTES: usize = 6 << 20;

pub struct Sample {
    pub batch: RecordBatch,
    /// The rows' positions in the table.
    pub rows: Vec<u64>,
}

/// One row, chosen by a fixed seed, from each of `count` equal stretches of the rows.
pub fn positions(rows: u64, count: u64) -> Vec<u64> {
    let count = count.min(rows);
    let edge = |stretch: u64| (u128::from(rows) * u128::from(stretch) / u128::from(count)) as u64;
    let mut random = fastrand::Rng::with_seed(0);
    (0..count).map(|stretch| random.u64(edge(stretch)..edge(stretch + 1))).collect()
}

pub fn draw(table: &Table, columns: &[usize], budget: &Budget, watch: &Watch) -> Result<Sample> {
    watch.start(Stage::Sampling, table.rows());
    let positions = positions(table.rows(), ROWS);
    let mut starts = vec![0];
    for part in table.parts() {
        starts.push(starts[starts.len() - 1] + part.rows);
    }
    let drawn = Mutex::new(Drawn { pieces: Vec::new(), bytes: 0, step: 1 });
    budget.read_each(table.parts().len(), |part| {
        let [mut next, end] =
            [part, part + 1].map(|edge| positions.partition_point(|&row| row < starts[edge]));
        let rows: Vec<_> = positions[next..end].iter().map(|row| row - starts[part]).collect();
        if !rows.is_empty() {
            for batch in table.select(part, columns, Some(&rows))? {
                let batch = batch?;
                let numbers = next..next + batch.num_rows();
                next = numbers.end;
                lock(&drawn).add(numbers.collect(), &batch)?;
            }
        }
        watch.advance(table.parts()[part].rows)
    })?;
    let mut pieces = std::mem::take(&mut lock(&drawn).pieces);
    pieces.sort_unstable_by_key(|(numbers, _)| numbers[0]);
    let schema = Arc::new(table.schema().project(columns)?);
    Ok(Sample {
        batch: concat_batches(&schema, pieces.iter().map(|(_, batch)| batch))?,
        rows: pieces.iter().flat_map(|(numbers, _)| numbers).map(|&i| positions[i]).collect(),
    })
}

/// Holds the rows whose number in the sample is a multiple of `step`.
struct Drawn {
    pieces: Vec<(Vec<usize>, RecordBatch)>,
    bytes: usize,
    step: usize,
}

impl Drawn {
    fn add(&mut self, numbers: Vec<usize>, batch: &RecordBatch) -> Result<()> {
        self.keep(numbers, batch)?;
        while self.bytes > BYTES && self.step < ROWS as usize {
            (self.step, self.bytes) = (self.step * 2, 0);
            for (numbers, batch) in std::mem::take(&mut self.pieces) {
                self.keep(numbers, &batch)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, mut numbers: Vec<usize>, batch: &RecordBatch) -> Result<()> {
        let is_kept = |number: &usize| number.is_multiple_of(self.step);
        let kept = BooleanArray::from(Vec::from_iter(numbers.iter().map(is_kept)));
        numbers.retain(is_kept);
        if !numbers.is_empty() {
            let batch = filter_record_batch(batch, &kept)?;
            self.bytes += size::of_batch(&batch);
            self.pieces.push((numbers, batch));
        }
        Ok(())
    }
}
