//! Puts rows in another order.
//!
//! Flat columns are read in sequence, and each value is written to its target. Fetching the values in
//! their new order would wait on a cache miss for each, and would need the batches joined first.

use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, LargeBinaryType, LargeUtf8Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, GenericByteArray, PrimitiveArray, RecordBatch,
    UInt32Array, downcast_primitive_array,
};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use arrow_select::{concat::concat, take::take};
use curvefold_base::Result;

pub struct Reordering<'a> {
    batches: &'a [RecordBatch],
    /// For each row, its new position.
    targets: Vec<u32>,
    /// For each new position, its row.
    order: OnceLock<UInt32Array>,
}

/// Turns rows by position into positions by row, and back.
pub fn inverse(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    for (from, &to) in (0..).zip(permutation) {
        inverse[to as usize] = from;
    }
    inverse
}

impl<'a> Reordering<'a> {
    /// `targets` gives each row of the batches a position of its own.
    pub fn new(batches: &'a [RecordBatch], targets: Vec<u32>) -> Self {
        Self { batches, targets, order: OnceLock::new() }
    }

    pub fn column(&self, column: usize) -> Result<ArrayRef> {
        let first = self.batches[0].column(column);
        downcast_primitive_array! {
            first => Ok(self.numbers(column, first)),
            DataType::LargeUtf8 => self.strings::<LargeUtf8Type>(column),
            DataType::LargeBinary => self.strings::<LargeBinaryType>(column),
            _ => {
                let pieces = Vec::from_iter(self.pieces(column).map(|(piece, _)| piece));
                let order = self.order.get_or_init(|| inverse(&self.targets).into());
                Ok(take(&concat(&pieces)?, order, None)?)
            }
        }
    }

    /// Each batch's array, with the targets of its rows.
    fn pieces(&self, column: usize) -> impl Iterator<Item = (&dyn Array, &[u32])> {
        self.batches.iter().scan(&self.targets[..], move |targets, batch| {
            Some((&**batch.column(column), targets.split_off(..batch.num_rows())?))
        })
    }

    fn numbers<T: ArrowPrimitiveType>(&self, column: usize, like: &PrimitiveArray<T>) -> ArrayRef {
        let mut values = vec![T::default_value(); self.targets.len()];
        for (piece, targets) in self.pieces(column) {
            for (&value, &target) in piece.as_primitive::<T>().values().iter().zip(targets) {
                values[target as usize] = value;
            }
        }
        let array = PrimitiveArray::<T>::new(values.into(), self.nulls(column));
        Arc::new(array.with_data_type(like.data_type().clone()))
    }

    fn strings<T: ByteArrayType<Offset = i64>>(&self, column: usize) -> Result<ArrayRef> {
        let pieces = self.pieces(column).map(|(piece, targets)| (piece.as_bytes::<T>(), targets));
        let pieces = Vec::from_iter(pieces);
        let rows = self.targets.len();
        let (offsets, bytes) = match common_length(&pieces) {
            Some(length) => (
                OffsetBuffer::from_repeated_length(length, rows),
                moved_bytes(&pieces, rows * length, |target| target * length),
            ),
            None => {
                let offsets = moved_offsets(&pieces, rows);
                let bytes =
                    moved_bytes(&pieces, offsets[rows] as usize, |target| offsets[target] as usize);
                (OffsetBuffer::new(offsets.into()), bytes)
            }
        };
        Ok(Arc::new(GenericByteArray::<T>::try_new(offsets, bytes.into(), self.nulls(column))?))
    }

    fn nulls(&self, column: usize) -> Option<NullBuffer> {
        self.pieces(column).find(|(piece, _)| piece.null_count() > 0)?;
        let mut valid = BooleanBufferBuilder::new(self.targets.len());
        valid.append_n(self.targets.len(), true);
        for (piece, targets) in self.pieces(column) {
            let Some(nulls) = piece.nulls() else { continue };
            for row in (!nulls.inner()).set_indices() {
                valid.set_bit(targets[row] as usize, false);
            }
        }
        Some(valid.finish().into())
    }
}

/// Arrays of strings, each with the targets of its rows.
type Strings<'a, T> = [(&'a GenericByteArray<T>, &'a [u32])];

/// Codes, flags and points all have one length, and their targets then need no looking up.
fn common_length<T: ByteArrayType<Offset = i64>>(pieces: &Strings<T>) -> Option<usize> {
    let first = pieces.iter().find_map(|(piece, _)| piece.offsets().lengths().next())?;
    let all_are = |piece: &GenericByteArray<T>| piece.offsets().lengths().all(|n| n == first);
    pieces.iter().all(|(piece, _)| all_are(piece)).then_some(first)
}

fn moved_offsets<T: ByteArrayType<Offset = i64>>(pieces: &Strings<T>, rows: usize) -> Vec<i64> {
    let mut offsets = vec![0; rows + 1];
    for &(piece, targets) in pieces {
        for (length, &target) in piece.offsets().lengths().zip(targets) {
            offsets[target as usize + 1] = length as i64;
        }
    }
    let mut end = 0;
    for offset in &mut offsets {
        end += *offset;
        *offset = end;
    }
    offsets
}

fn moved_bytes<T: ByteArrayType<Offset = i64>>(
    pieces: &Strings<T>,
    total: usize,
    start_of: impl Fn(usize) -> usize,
) -> Vec<u8> {
    let mut bytes = vec![0; total];
    for &(piece, targets) in pieces {
        let source = piece.value_data();
        for (edges, &target) in piece.offsets().windows(2).zip(targets) {
            let value = &source[edges[0] as usize..edges[1] as usize];
            copy(value, &mut bytes[start_of(target as usize)..][..value.len()]);
        }
    }
    bytes
}

/// Most strings are short, and two moves that may overlap cost less than a call to `memcpy`.
#[inline(always)]
fn copy(from: &[u8], to: &mut [u8]) {
    fn ends<const N: usize>(from: &[u8], to: &mut [u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..]);
    }
    match from.len() {
        1 => to[0] = from[0],
        2..4 => ends::<2>(from, to),
        4..8 => ends::<4>(from, to),
        8..16 => ends::<8>(from, to),
        16..=32 => ends::<16>(from, to),
        _ => to.copy_from_slice(from),
    }
}

#[cfg(test)]
mod tests {
    use arrow_array::{BooleanArray, Decimal64Array, LargeBinaryArray, LargeStringArray};

    use super::*;

    #[test]
    fn every_kind_of_column_moves_as_take_moves_it() {
        let rows = || (0..100).map(|row: usize| (!row.is_multiple_of(7)).then_some(row));
        let text =
            |row: usize| (0..row).map(|i| char::from(b'!' + i as u8 % 90)).collect::<String>();
        let decimals = Decimal64Array::from_iter(rows().map(|row| row.map(|row| row as i64)));
        let columns: [ArrayRef; _] = [
            Arc::new(decimals.with_precision_and_scale(12, 3).unwrap()),
            Arc::new(LargeStringArray::from_iter(rows().map(|row| row.map(text)))),
            Arc::new(LargeBinaryArray::from_iter_values((0..100).map(|row| [row, 1, row]))),
            Arc::new(LargeStringArray::new_null(100)),
            Arc::new(BooleanArray::from_iter(rows().map(|row| row.map(|row| row % 3 == 0)))),
        ];
        let whole = RecordBatch::try_from_iter(columns.iter().map(|c| ("", c.clone()))).unwrap();
        let batches = [whole.slice(0, 0), whole.slice(0, 37), whole.slice(37, 63)];
        let mut order = Vec::from_iter(0..100);
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        let reordering = Reordering::new(&batches, inverse(&order));
        for (i, column) in columns.iter().enumerate() {
            let expected = take(column, &UInt32Array::from(order.clone()), None).unwrap();
            assert_eq!(&reordering.column(i).unwrap(), &expected);
        }
    }
}
