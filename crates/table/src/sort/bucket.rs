//! The rows of one range of keys.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use curvefold_base::Result;
use curvefold_order::{Order, keyed};
use rayon::prelude::*;

use super::reorder::{Reordering, inverse};
use super::spill::{Extent, Spill};

/// What sorting needs for a row besides the row.
const SORTING_BYTES: u64 = 24;

/// The memory that it takes to sort these rows, but for their sorted copy.
pub fn weight(rows: u64, bytes: u64) -> u64 {
    rows.saturating_mul(SORTING_BYTES).saturating_add(bytes)
}

/// Its pieces are in the order of the input, and so are the rows of each.
#[derive(Default)]
pub struct Bucket {
    pub pieces: Vec<Piece>,
}

/// The rows that one chunk of the input gave to one bucket.
pub struct Piece {
    /// The position in the input of the chunk's first row.
    pub chunk: u64,
    pub rows: u64,
    pub bytes: u64,
    pub storage: Storage,
}

pub enum Storage {
    Held(Arc<RecordBatch>, Range<usize>),
    Spilled(Arc<Spill>, Extent),
}

impl Piece {
    pub fn load(&self) -> Result<RecordBatch> {
        match &self.storage {
            Storage::Held(chunk, rows) => Ok(chunk.slice(rows.start, rows.len())),
            Storage::Spilled(spill, extent) => spill.read(*extent),
        }
    }
}

impl Bucket {
    pub fn rows(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.rows).sum()
    }

    pub fn weight(&self) -> u64 {
        self.pieces.iter().map(|piece| weight(piece.rows, piece.bytes)).sum()
    }

    pub fn sorted(self, order: &Order) -> Result<RecordBatch> {
        let batches = self.pieces.iter().map(Piece::load).collect::<Result<Vec<_>>>()?;
        let targets = inverse(&keyed::keys(&batches, order)?.argsort());
        let reordering = Reordering::new(&batches, targets);
        let columns = (0..batches[0].num_columns()).into_par_iter().map(|i| reordering.column(i));
        Ok(RecordBatch::try_new(batches[0].schema(), columns.collect::<Result<_>>()?)?)
    }
}
