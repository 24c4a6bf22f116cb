//! Keys, and the order that they give.

use arrow_array::cast::AsArray;
use arrow_array::{Array, LargeBinaryArray};
use arrow_buffer::ScalarBuffer;
use arrow_select::concat::concat;
use curvefold_base::Result;
use serde::{Deserialize, Serialize};

/// Set in the key of a row with a null, a NaN or an empty geometry on some axis.
pub const MISSING: u64 = 1 << 63;

pub struct Keys {
    /// The key on the curve; or in a plain sort, the leading bits of the value.
    pub words: ScalarBuffer<u64>,
    /// In a plain sort, the whole values, as bytes that order as they do.
    pub ties: Option<LargeBinaryArray>,
}

/// All that orders a row: its key, and then its position in the input. No two rows have the same
/// one, so even the rows of one key can be split.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FullKey {
    pub word: u64,
    pub tie: Box<[u8]>,
    pub position: u64,
}

impl Keys {
    pub fn joined(pieces: &[Self]) -> Result<Self> {
        let words = Vec::from_iter(pieces.iter().map(|keys| &keys.words[..])).concat();
        let ties = pieces.iter().map(|keys| keys.ties.as_ref().map(|ties| ties as &dyn Array));
        let ties = ties.collect::<Option<Vec<_>>>().filter(|ties| !ties.is_empty());
        let ties = ties.map(|ties| concat(&ties)).transpose()?;
        Ok(Self { words: words.into(), ties: ties.map(|ties| ties.as_binary().clone()) })
    }

    pub fn tie(&self, row: usize) -> &[u8] {
        match &self.ties {
            Some(ties) if self.words[row] < MISSING => ties.value(row),
            _ => &[],
        }
    }

    /// The full keys of some rows, each given with its position in the input, in order.
    pub fn full(&self, rows: impl Iterator<Item = (usize, u64)>) -> Vec<FullKey> {
        let full = |(row, position)| FullKey {
            word: self.words[row],
            tie: self.tie(row).into(),
            position,
        };
        let mut keys: Vec<_> = rows.map(full).collect();
        keys.sort_unstable();
        keys
    }

    /// The number of ascending `splitters` at or below a row's full key.
    pub fn among(&self, splitters: &[FullKey], row: usize, position: u64) -> usize {
        let key = (self.words[row], self.tie(row), position);
        splitters
            .partition_point(|splitter| (splitter.word, &*splitter.tie, splitter.position) <= key)
    }

    /// The rows from first to last. Equal keys keep their order. There must be fewer than 2^32.
    ///
    /// A radix sort orders the leading bits in which the keys differ. That leaves few runs, and
    /// comparison finishes them.
    pub fn argsort(&self) -> Vec<u32> {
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
fn starts(classes: usize, items: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0; classes + 1];
    items.for_each(|class| starts[class + 1] += 1);
    for class in 0..classes {
        starts[class + 1] += starts[class];
    }
    starts
}

/// The first key of the largest cell that starts after `low` and no later than `high`.
pub fn cell_edge(low: u64, high: u64) -> Option<u64> {
    (low ^ high).checked_ilog2().map(|bit| high >> bit << bit)
}
