//! The walk down a tree of blocks, which knows neither the curve nor the shape.

use alloc::{format, vec::Vec};

use super::relation::Relation;
use crate::error::Error;
use crate::ranges::{FINEST_CAP, KeyRange, MAX_RANGES, append, close_smallest_gaps};

/// A row of `count` blocks of `2^bits` positions each, from position 0.
#[derive(Clone, Copy)]
pub(crate) struct Blocks {
    pub count: u128,
    pub bits: u32,
    /// The bits that one split takes off. It divides `bits`.
    pub step: u32,
}

impl Blocks {
    /// At most `max_ranges` ranges of positions that hold every block which is not outside.
    /// `relate` takes a block's first position and its bits.
    #[inline]
    pub fn cover(
        self,
        max_ranges: usize,
        mut relate: impl FnMut(u128, u32) -> Relation,
    ) -> Result<Vec<KeyRange<u128>>, Error> {
        if !(1..=MAX_RANGES).contains(&max_ranges) {
            return Err(Error::invalid(format!(
                "the cover of a shape or a scheme is never exact, and needs a cap of 1 to \
                 {MAX_RANGES} ranges"
            )));
        }
        // The gaps that stay open are the largest, and those show long before the finest level.
        let enough = 3 * max_ranges.min(FINEST_CAP) + 32;
        let mut visit = |first: u128, count: u128, bits: u32, found: &mut Vec<KeyRange<u128>>| {
            let (mut crossed, others) = (0, u128::MAX.unbounded_shr(u128::BITS - bits));
            for start in (0..count).map(|index| first + index.unbounded_shl(bits)) {
                let relation = relate(start, bits);
                if relation != Relation::Outside {
                    let inside = relation == Relation::Inside;
                    found.push(KeyRange { start, end: start | others, inside });
                    crossed += usize::from(!inside);
                }
            }
            crossed
        };

        // Both lists are in order. Their crossed blocks all have the same size.
        let room = 4 * enough.min(256);
        let (mut blocks, mut finer) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut bits = self.bits;
        let mut crossed = visit(0, self.count, bits, &mut blocks);
        while bits > 0 && (1..enough).contains(&crossed) {
            (bits, crossed) = (bits - self.step, 0);
            for block in blocks.drain(..) {
                match block.inside {
                    true => finer.push(block),
                    false => crossed += visit(block.start, 1 << self.step, bits, &mut finer),
                }
            }
            core::mem::swap(&mut blocks, &mut finer);
        }

        let mut ranges = finer;
        blocks.into_iter().for_each(|block| append(&mut ranges, block));
        close_smallest_gaps(&mut ranges, max_ranges);
        Ok(ranges)
    }
}
