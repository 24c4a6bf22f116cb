//! All cells in order, in amortised constant time each.
//!
//! Small blocks come in few shapes. So the path through each shape is traced once, as a **pattern**,
//! and a cell is then a block's start plus an offset.

use alloc::{collections::BTreeMap, vec::Vec};
use core::{array, ops::Range};

use super::{block::Block, split::Split};

/// The most cells in a pattern.
const SMALL: u128 = 256;

#[derive(Clone, Debug)]
pub(crate) struct Cells<const N: usize> {
    whole: Block<N>,
    /// The blocks that follow the current one, the next last.
    pending: Vec<Block<N>>,
    /// The current block's first cell, and what is left of its pattern.
    start: [i64; N],
    rest: Range<usize>,
    /// By a block's shape, where its pattern lies in `offsets`.
    patterns: BTreeMap<Block<N>, Range<usize>>,
    offsets: Vec<[i16; N]>,
}

impl<const N: usize> Cells<N>
where
    Block<N>: Split,
{
    pub(crate) fn new(last: [u64; N]) -> Self {
        Self {
            whole: Block::whole(last),
            pending: Vec::new(),
            start: [0; N],
            rest: 0..0,
            patterns: BTreeMap::new(),
            offsets: Vec::new(),
        }
    }

    /// The cell of `key`, which must follow that of the call before, unless `forget` came between.
    #[inline]
    pub(crate) fn next(&mut self, key: u128) -> [u64; N] {
        if self.rest.is_empty() {
            self.enter_block(key);
        }
        self.rest.start += 1;
        shifted(self.start, self.offsets[self.rest.start - 1])
    }

    /// As `next` for each of `keys`, with a plain loop over each pattern.
    #[inline]
    pub(crate) fn fold<A>(
        &mut self,
        mut keys: Range<u128>,
        mut sum: A,
        mut add: impl FnMut(A, [u64; N]) -> A,
    ) -> A {
        while !keys.is_empty() {
            if self.rest.is_empty() {
                self.enter_block(keys.start);
            }
            let (start, count) = (self.start, (keys.end - keys.start).min(self.rest.len() as u128));
            for &offset in &self.offsets[self.rest.start..][..count as usize] {
                sum = add(sum, shifted(start, offset));
            }
            self.rest.start += count as usize;
            keys.start += count;
        }
        sum
    }

    pub(crate) fn forget(&mut self) {
        self.pending.clear();
        self.rest = 0..0;
    }

    #[inline(never)]
    fn enter_block(&mut self, key: u128) {
        let (mut block, mut key) = self.pending.pop().map_or((self.whole, key), |next| (next, 0));
        // A long line can only be the whole curve or half of a line, so it lies along its first axis.
        while block.cells() > SMALL {
            let siblings = self.pending.len();
            let last = block.find_part(|&part| {
                self.pending.push(part);
                false
            });
            self.pending.push(last);
            self.pending[siblings..].reverse();
            while let Some(part) = self.pending.pop() {
                block = part;
                if part.holds_or_skips(&mut key) {
                    break;
                }
            }
        }
        let pattern = self.patterns.entry(block.at_origin()).or_insert_with_key(|&shape| {
            let first = self.offsets.len();
            trace(shape, &mut self.offsets);
            first..self.offsets.len()
        });
        (self.start, self.rest) =
            (block.cell_on_line(0), pattern.start + key as usize..pattern.end);
    }
}

#[inline(always)]
fn shifted<const N: usize>(start: [i64; N], offset: [i16; N]) -> [u64; N] {
    array::from_fn(|axis| (start[axis] + i64::from(offset[axis])) as u64)
}

fn trace<const N: usize>(mut block: Block<N>, offsets: &mut Vec<[i16; N]>)
where
    Block<N>: Split,
{
    while !block.is_line() {
        block = block.find_part(|&part| {
            trace(part, offsets);
            false
        });
    }
    let cells = (0..block.cells() as i64).map(|steps| block.cell_on_line(steps));
    offsets.extend(cells.map(|cell| cell.map(|offset| offset as i16)));
}
