//! Keys, and the order that they give.

use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_array::{LargeBinaryArray, RecordBatch};
use arrow_buffer::ScalarBuffer;

use super::Keying;
use crate::Result;

/// Set in the key of a row with a null, a NaN or an empty geometry on some axis.
pub const MISSING: u64 = 1 << 63;

pub struct Keys {
    /// The key on the curve; or in a plain sort, the leading bits of the value.
    pub words: ScalarBuffer<u64>,
    /// In a plain sort, the whole values, as bytes that order as they do.
    pub ties: Option<LargeBinaryArray>,
}

/// A row's place in the order of all rows. No two are equal, so even one key can be split.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub word: u64,
    pub tie: Box<[u8]>,
    pub position: u64,
}

/// Between reading and writing, a batch has its keys' words as one more column.
pub(super) fn words(keyed: &RecordBatch) -> &ScalarBuffer<u64> {
    keyed.column(keyed.num_columns() - 1).as_primitive::<UInt64Type>().values()
}

impl Keys {
    pub(super) fn of_keyed(batches: &[RecordBatch], keying: &Keying) -> Result<Self> {
        if keying.is_plain() {
            let columns = batches.iter().map(|batch| batch.project(keying.axes().columns()));
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            return keying
                .keys(&arrow_select::concat::concat_batches(columns[0].schema_ref(), &columns)?);
        }
        let words: Vec<&[u64]> = batches.iter().map(|batch| &words(batch)[..]).collect();
        Ok(Self { words: words.concat().into(), ties: None })
    }

    pub(super) fn tie(&self, row: usize) -> &[u8] {
        match &self.ties {
            Some(ties) if self.words[row] < MISSING => ties.value(row),
            _ => &[],
        }
    }

    /// The marks of some rows, each given with its position in the input, in order.
    pub(super) fn marks(&self, rows: impl Iterator<Item = (usize, u64)>) -> Vec<Mark> {
        let mark =
            |(row, position)| Mark { word: self.words[row], tie: self.tie(row).into(), position };
        let mut marks: Vec<_> = rows.map(mark).collect();
        marks.sort_unstable();
        marks
    }

    /// The rows from first to last. Equal keys keep their order. There must be fewer than 2^32.
    ///
    /// A radix sort orders the leading bits in which the keys differ. That leaves few runs, and
    /// comparison finishes them.
    pub fn order(&self) -> Vec<u32> {
        const DIGIT: u32 = 11;
        const PASSES: u32 = 2;
        let (low, high) = self
            .words
            .iter()
            .fold((u64::MAX, 0), |(low, high), &word| (low.min(word), high.max(word)));
        let shift = (64 - high.saturating_sub(low).leading_zeros()).saturating_sub(DIGIT * PASSES);
        let entry = |(row, word): (usize, &u64)| (word - low) >> shift << 32 | row as u64;
        let mut entries: Vec<u64> = self.words.iter().enumerate().map(entry).collect();
        let mut spare = vec![0; entries.len()];
        for pass in 0..PASSES {
            let digit = |entry: u64| (entry >> (32 + pass * DIGIT)) as usize % (1 << DIGIT);
            let mut next = starts(1 << DIGIT, entries.iter().map(|&entry| digit(entry)));
            for &entry in &entries {
                spare[next[digit(entry)]] = entry;
                next[digit(entry)] += 1;
            }
            std::mem::swap(&mut entries, &mut spare);
        }
        let row = |entry: u64| entry as u32 as usize;
        for run in entries.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
            match self.ties {
                Some(_) => run.sort_by_key(|&entry| (self.words[row(entry)], self.tie(row(entry)))),
                None => run.sort_by_key(|&entry| self.words[row(entry)]),
            }
        }
        entries.iter().map(|&entry| entry as u32).collect()
    }
}

/// Where each class starts once the items are grouped by class, and then where the last one ends.
pub(super) fn starts(classes: usize, items: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0; classes + 1];
    items.for_each(|class| starts[class + 1] += 1);
    for class in 0..classes {
        starts[class + 1] += starts[class];
    }
    starts
}
