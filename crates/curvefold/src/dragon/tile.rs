//! The bitmap of one tile of the plane. Its loops are inlined, to take the back end's instructions.

use alloc::vec;
use alloc::vec::Vec;

use super::stamp::Stamp;

/// The vertices along a tile's side.
const SIDE: usize = 512;
const STRIPS: usize = SIDE / 64;

/// The squares along a tile's side. Neighbours share a line of vertices, so that every square has
/// all its corners in exactly one tile.
pub(super) const PITCH: i64 = SIDE as i64 - 1;

pub(super) struct Tile {
    /// Laid out as a [`Stamp`]. One more strip, always empty, gives the last a right neighbour.
    strips: Vec<[u64; SIDE]>,
    /// Only rows `top..bottom` hold vertices, which keeps a small lone dragon cheap.
    top: usize,
    bottom: usize,
}

impl Tile {
    pub fn new() -> Self {
        Self { strips: vec![[0; SIDE]; STRIPS + 1], top: SIDE, bottom: 0 }
    }

    /// Adds the part of a stamp that lies in the tile, given where its corner is. They must overlap.
    #[inline(always)]
    pub fn add(&mut self, stamp: &Stamp, [x, y]: [i64; 2]) {
        let (top, bottom) = (y.max(0) as usize, SIDE.min((y + stamp.size[1]) as usize));
        (self.top, self.bottom) = (self.top.min(top), self.bottom.max(bottom));
        let (rows_above, shift) = ((-y).max(0) as usize, x.rem_euclid(64));
        for (strip, source) in (x.div_euclid(64)..).zip(stamp.strips()) {
            let source = &source[rows_above..];
            for (word, bits) in self.rows(strip, top).iter_mut().zip(source) {
                *word |= bits << shift;
            }
            if shift > 0 {
                for (word, bits) in self.rows(strip + 1, top).iter_mut().zip(source) {
                    *word |= bits >> (64 - shift);
                }
            }
        }
    }

    /// A strip from row `top` down, or nothing if the strip is outside the tile.
    #[inline(always)]
    fn rows(&mut self, strip: i64, top: usize) -> &mut [u64] {
        match usize::try_from(strip) {
            Ok(strip) if strip < STRIPS => &mut self.strips[strip][top..],
            _ => &mut [],
        }
    }

    /// Counts the squares that have all four corners, and empties the tile. It must not be empty.
    #[inline(always)]
    pub fn take_squares(&mut self) -> u64 {
        let rows = self.top..self.bottom;
        let mut squares = 0;
        for strip in 0..STRIPS {
            let [own, next] = [strip, strip + 1].map(|strip| &self.strips[strip][rows.clone()]);
            for row in 1..own.len() {
                let left_corners = own[row - 1] & own[row];
                let right_corners = left_corners >> 1 | (next[row - 1] & next[row]) << 63;
                squares += u64::from((left_corners & right_corners).count_ones());
            }
            self.strips[strip][rows.clone()].fill(0);
        }
        (self.top, self.bottom) = (SIDE, 0);
        squares
    }
}
