//! A shortcut for decoding the 2D Hilbert curve, after the key has been split as a Morton key is.
//!
//! Each digit swaps or reflects the levels below it, whatever came before. So running XORs give the
//! state at all levels at once.

use bytemuck::cast_slice_mut;

use super::Backend;
use super::vector::prefetch;

/// The bytes of a column between two prefetches.
const STEP: usize = 256;

/// Turns the digits' low bits and high bits, in integers of `width` 2 or 4, into x and y. That works
/// in cache, so meanwhile it fetches the rows that follow `keys`.
pub(crate) fn digits_to_points(
    backend: Backend,
    keys: &[u8],
    [lows, highs]: [&mut [u8]; 2],
    width: usize,
    bits: u32,
) {
    macro_rules! in_lanes_of {
        ($lane:ty) => {{
            let (levels, run) = (<$lane>::MAX >> (<$lane>::BITS - bits), lows.len());
            let from_above = |changes: $lane| {
                (0..<$lane>::BITS.ilog2()).fold(changes >> 1, |sum, step| sum ^ sum >> (1 << step))
            };
            let columns = lows.chunks_exact_mut(STEP).zip(highs.chunks_exact_mut(STEP));
            backend.vectorize(
                #[inline(always)]
                move || {
                    for ((lows, highs), keys) in columns.zip(keys.chunks_exact(2 * STEP)) {
                        prefetch(&keys[..2 * STEP], 2 * run);
                        prefetch(&lows[..STEP], run);
                        prefetch(&highs[..STEP], run);
                        let lows: &mut [$lane] = cast_slice_mut(&mut lows[..STEP]);
                        let highs: &mut [$lane] = cast_slice_mut(&mut highs[..STEP]);
                        for (first, second) in lows.iter_mut().zip(highs) {
                            let (low, high) = (*first, *second);
                            let swapped = from_above(low ^ high ^ levels);
                            let x = high ^ from_above(low & high) ^ (swapped & low);
                            (*first, *second) = (x, x ^ low);
                        }
                    }
                },
            )
        }};
    }
    if width == size_of::<u16>() { in_lanes_of!(u16) } else { in_lanes_of!(u32) }
}
