//! Cuts rows of any length into pieces of 16 bytes, which the kernels take as integers.

use crate::kernel::{Ahead, BLOCK};

pub(super) const PIECE: usize = size_of::<u128>();

/// The same piece of every row of a block. No vector of it straddles two cache lines.
#[repr(align(64))]
pub(super) struct Pieces([[u8; PIECE]; BLOCK]);

/// Where the pieces of a row start, in the order that `scatter` needs.
pub(super) fn starts(row_bytes: usize) -> impl Iterator<Item = usize> {
    (0..row_bytes).step_by(PIECE).rev()
}

impl Pieces {
    pub(super) const ZERO: Self = Self([[0; _]; _]);

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        self.0.as_flattened_mut()
    }

    /// Takes the piece at `start` of each row. Bytes beyond a row's end, and missing rows, are zero.
    pub(super) fn gather(&mut self, rows: &[u8], row_bytes: usize, start: usize) -> &[u8] {
        let (present, missing) = self.0.split_at_mut(rows.len() / row_bytes);
        missing.fill([0; _]);
        let length = PIECE.min(row_bytes - start);
        if length == PIECE {
            for (piece, row) in present.iter_mut().zip(rows.chunks_exact(row_bytes)) {
                piece.copy_from_slice(&row[start..start + PIECE]);
            }
            return self.bytes();
        }
        // A whole piece is quicker to copy than a part, so it reaches into the next rows if it can.
        let kept = u128::MAX >> (8 * (PIECE - length));
        for (row, piece) in present.iter_mut().enumerate() {
            let rest = &rows[row * row_bytes + start..];
            match rest.first_chunk() {
                Some(whole) => *piece = *whole,
                None => piece[..length].copy_from_slice(&rest[..length]),
            }
            *piece = (u128::from_le_bytes(*piece) & kept).to_le_bytes();
        }
        self.bytes()
    }

    /// Writes the piece at `start` of each row. A row's last piece may spill over the first pieces
    /// of the next, so those must be written later.
    pub(super) fn scatter(&self, rows: &mut [u8], row_bytes: usize, start: usize) {
        let length = PIECE.min(row_bytes - start);
        for (row, piece) in self.0[..rows.len() / row_bytes].iter().enumerate() {
            let rest = &mut rows[row * row_bytes + start..];
            // Stores that miss the cache wait for one another, and prefetches do not.
            Ahead::of(rest, 16 * row_bytes).fetch(1);
            match rest.first_chunk_mut() {
                Some(whole) => *whole = *piece,
                None => rest[..length].copy_from_slice(&piece[..length]),
            }
        }
    }
}
