//! Draws a sample that depends on the rows alone, and not on how they are stored or read.

use std::sync::{Arc, Mutex};

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::{concat::concat_batches, filter::filter_record_batch};

use super::budget::Budget;
use crate::format::{Table, size};
use crate::sample::{ROWS, Sampler};
use crate::threads::lock;
use crate::{Result, Stage, Watch};

/// A sample of long values is halved until it is no larger than this.
pub const BYTES: usize = 6 << 20;

pub struct Sample {
    pub batch: RecordBatch,
    /// The rows' positions in the table.
    pub rows: Vec<u64>,
}

pub fn draw(table: &Table, columns: &[usize], budget: &Budget, watch: &Watch) -> Result<Sample> {
    watch.start(Stage::Sampling, table.rows());
    let sampler = Sampler::new(table, columns);
    let drawn = Mutex::new(Drawn { pieces: Vec::new(), bytes: 0, step: 1 });
    budget.read_each(table.parts().len(), |part| {
        sampler.read(part, |numbers, batch| lock(&drawn).add(numbers.collect(), batch))?;
        watch.advance(table.parts()[part].rows)
    })?;
    let mut pieces = std::mem::take(&mut lock(&drawn).pieces);
    pieces.sort_unstable_by_key(|(numbers, _)| numbers[0]);
    let schema = Arc::new(table.schema().project(columns)?);
    Ok(Sample {
        batch: concat_batches(&schema, pieces.iter().map(|(_, batch)| batch))?,
        rows: pieces
            .iter()
            .flat_map(|(numbers, _)| numbers)
            .map(|&i| sampler.positions[i])
            .collect(),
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
