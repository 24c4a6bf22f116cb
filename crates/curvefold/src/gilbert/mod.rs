//! Jakub Červený's generalised Hilbert curves, on input that is already checked.
//!
//! A `block` of cells splits into smaller ones, which the curve fills in turn, until it is a line.
//! `split` has the rules for rectangles and cuboids. Finding a cell or a key follows one branch, so
//! it takes O(log n) splits. `cells` follows them all.

mod block;
mod cells;
mod split;

pub(crate) use block::Block;
pub(crate) use cells::Cells;
pub(crate) use split::Split;

/// Takes `last`, the greatest coordinate on each axis, which is below 2^32.
#[inline(never)]
pub(crate) fn encode<const N: usize>(last: [u64; N], cell: [u64; N]) -> u128
where
    Block<N>: Split,
{
    let (mut block, mut key) = (Block::whole(last), 0);
    while !block.is_line() {
        block = block.find_part(|part| {
            let holds = part.holds(cell);
            if !holds {
                key += part.cells();
            }
            holds
        });
    }
    key + u128::from(block.steps_to(cell))
}

#[inline(never)]
pub(crate) fn decode<const N: usize>(last: [u64; N], mut key: u128) -> [u64; N]
where
    Block<N>: Split,
{
    let mut block = Block::whole(last);
    while !block.is_line() {
        block = block.find_part(|part| part.holds_or_skips(&mut key));
    }
    block.cell_on_line(key as i64).map(|coordinate| coordinate as u64)
}
