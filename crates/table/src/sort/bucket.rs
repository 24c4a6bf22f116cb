//! The rows of one range of keys.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use curvefold_base::Result;
use curvefold_order::{Keys, Order, keyed};
use memmap2::MmapMut;

use super::packed::{Layout, PackedRows};
use super::spill::Spill;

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
    pub chunk: Arc<StoredChunk>,
    /// Among the chunk's bytes.
    pub range: Range<usize>,
    pub rows: u64,
    /// What the rows take as arrays.
    pub bytes: u64,
}

pub struct StoredChunk {
    /// The position in the input of its first row.
    pub first_row: u64,
    pub layout: Arc<Layout>,
    pub storage: Storage,
}

pub enum Storage {
    Held(MmapMut),
    /// With the position in the file.
    Spilled(Arc<Spill>, u64),
}

/// Makes arrays and keys of packed rows.
pub struct Unpacker<'a> {
    order: &'a Order,
    /// That of keyed batches.
    schema: SchemaRef,
    sort_columns: Vec<usize>,
}

impl Piece {
    pub fn load(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match &self.chunk.storage {
            Storage::Held(bytes) => bytes[self.range.clone()].into(),
            Storage::Spilled(spill, start) => {
                spill.read(start + self.range.start as u64, self.range.len())?.into()
            }
        })
    }
}

impl Bucket {
    pub fn rows(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.rows).sum()
    }

    pub fn weight(&self) -> u64 {
        self.pieces.iter().map(|piece| weight(piece.rows, piece.bytes)).sum()
    }
}

impl<'a> Unpacker<'a> {
    /// `schema` is the table's, in working types.
    pub fn new(order: &'a Order, schema: &SchemaRef) -> Self {
        let sort_columns = order.columns().top_columns(schema);
        Self { order, schema: keyed::schema(schema), sort_columns }
    }

    /// The rows in order, as a keyed batch.
    pub fn sorted(&self, bucket: Bucket) -> Result<RecordBatch> {
        with_rows(&bucket.pieces, |rows| {
            let order = self.keys_of(rows)?.argsort();
            rows.keyed_batch(&self.schema, &order)
        })
    }

    pub fn keys(&self, piece: &Piece) -> Result<Keys> {
        with_rows(std::slice::from_ref(piece), |rows| self.keys_of(rows))
    }

    /// The rows as they lie, and their keys.
    pub fn unsorted(&self, piece: &Piece) -> Result<(RecordBatch, Keys)> {
        with_rows(std::slice::from_ref(piece), |rows| {
            Ok((rows.keyed_batch(&self.schema, &rows.numbers())?, self.keys_of(rows)?))
        })
    }

    /// In a plain sort the words do not settle the order, so the values are read again.
    fn keys_of(&self, rows: &PackedRows) -> Result<Keys> {
        match self.order.is_plain() {
            true => self.order.keys(&rows.projection(&self.schema, &self.sort_columns)?),
            false => Ok(Keys { words: rows.keys.clone(), ties: None }),
        }
    }
}

fn with_rows<T>(pieces: &[Piece], work: impl FnOnce(&PackedRows) -> Result<T>) -> Result<T> {
    let loaded = pieces.iter().map(Piece::load).collect::<Result<Vec<_>>>()?;
    let runs = pieces.iter().zip(&loaded);
    let runs = runs.map(|(piece, bytes)| (&*piece.chunk.layout, piece.rows as usize, &**bytes));
    work(&PackedRows::new(&Vec::from_iter(runs)))
}
