//! The walk down a tree of blocks, which knows neither the curve nor the shape.

use alloc::{format, vec::Vec};

use super::relation::Relation;
use crate::error::Error;
use crate::ranges::{FINEST_CAP, KeyRange, MAX_RANGES, Word, append, close_smallest_gaps};

/// The positions from `start` that differ in their last `bits` bits.
#[derive(Clone, Copy)]
pub(crate) struct Block<W> {
    pub start: W,
    pub bits: u32,
}

impl<W: Word> Block<W> {
    #[inline(always)]
    pub fn end(self) -> W {
        self.start | W::truncate(u128::MAX.unbounded_shr(u128::BITS - self.bits))
    }

    /// Its halves or its quarters, in order.
    #[inline(always)]
    pub fn parts<const PARTS: usize>(self) -> [Self; PARTS] {
        let bits = self.bits - PARTS.ilog2();
        let mut parts = [Self { bits, ..self }; PARTS];
        for (index, part) in parts.iter_mut().enumerate() {
            part.start = self.start | W::truncate(index as u128) << bits;
        }
        parts
    }

    #[inline(always)]
    fn range(self, relation: Relation) -> KeyRange<W> {
        KeyRange { start: self.start, end: self.end(), inside: relation == Relation::Inside }
    }
}

/// At most `max_ranges` ranges that hold every block which is not outside.
///
/// `roots` are in order and of one size, and come with how each lies to the shape. `relate_parts`
/// tells that for the [parts](Block::parts) of a crossed block.
#[inline]
pub(crate) fn search<W: Word, const PARTS: usize>(
    roots: impl IntoIterator<Item = (Block<W>, Relation)>,
    max_ranges: usize,
    mut relate_parts: impl FnMut(Block<W>) -> [Relation; PARTS],
) -> Result<Vec<KeyRange<W>>, Error> {
    if !(1..=MAX_RANGES).contains(&max_ranges) {
        return Err(Error::invalid(format!(
            "the cover of a shape or a scheme is never exact, and needs a cap of 1 to {MAX_RANGES} \
             ranges"
        )));
    }
    // The gaps that stay open are the largest, and those show long before the finest level.
    let enough = 4 * max_ranges.min(FINEST_CAP) + 32;

    // The blocks are in order, and the crossed ones all have `bits` bits.
    let (mut blocks, mut finer, mut bits) = (Vec::with_capacity(512), Vec::with_capacity(512), 0);
    for (root, relation) in roots.into_iter().filter(|root| root.1 != Relation::Outside) {
        blocks.push(root.range(relation));
        bits = root.bits;
    }
    let mut crossed = blocks.iter().filter(|block| !block.inside).count();
    while bits > 0 && (1..enough).contains(&crossed) {
        // Every part is written, and kept by counting it, as no branch on that could be predicted.
        finer.resize(blocks.len() + (PARTS - 1) * crossed, blocks[0]);
        let mut kept = 0;
        crossed = 0;
        for &range in &blocks {
            if range.inside {
                finer[kept] = range;
                kept += 1;
                continue;
            }
            let block = Block { start: range.start, bits };
            for (part, &relation) in block.parts::<PARTS>().iter().zip(&relate_parts(block)) {
                finer[kept] = part.range(relation);
                kept += usize::from(relation != Relation::Outside);
                crossed += usize::from(relation == Relation::Crossed);
            }
        }
        finer.truncate(kept);
        core::mem::swap(&mut blocks, &mut finer);
        bits -= PARTS.ilog2();
    }

    let mut ranges = Vec::with_capacity(blocks.len());
    blocks.iter().for_each(|&block| append(&mut ranges, block));
    close_smallest_gaps(&mut ranges, max_ranges);
    Ok(ranges)
}
