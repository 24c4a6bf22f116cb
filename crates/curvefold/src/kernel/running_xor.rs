//! A shortcut for decoding the 2D Hilbert curve, after the key has been split as a Morton key is.
//!
//! Each digit swaps or reflects the levels below it, whatever came before. So running XORs give the
//! state at all levels at once.

use bytemuck::cast_slice_mut;

use super::{ahead::Ahead, backend::Backend};

/// The bytes of a column between two prefetches.
const STEP: usize = 256;

/// Turns the digits' low bits and high bits, in integers of `width` 2 or 4, into x and y. That works
/// in cache, so meanwhile it fetches the next keys, and the room for the next x and y. The
/// points are also written to `interleaved`, if there is one.
pub(crate) fn digits_to_points(
    backend: Backend,
    [lows, highs]: [&mut [u8]; 2],
    mut interleaved: Option<&mut [u8]>,
    [next_keys, next_x, next_y]: [Ahead; 3],
    width: usize,
    bits: u32,
) {
    macro_rules! in_lanes_of {
        ($lane:ty) => {{
            let levels = <$lane>::MAX >> (<$lane>::BITS - bits);
            let from_above = |changes: $lane| {
                (0..<$lane>::BITS.ilog2()).fold(changes >> 1, |sum, step| sum ^ sum >> (1 << step))
            };
            let columns = lows.chunks_exact_mut(STEP).zip(highs.chunks_exact_mut(STEP));
            backend.vectorize(
                #[inline(always)]
                move || {
                    for (step, (lows, highs)) in columns.enumerate() {
                        next_keys.skip(2 * STEP * step).fetch(2 * STEP);
                        next_x.skip(STEP * step).fetch(STEP);
                        next_y.skip(STEP * step).fetch(STEP);
                        let lows: &mut [$lane] = cast_slice_mut(&mut lows[..STEP]);
                        let highs: &mut [$lane] = cast_slice_mut(&mut highs[..STEP]);
                        for (first, second) in lows.iter_mut().zip(&mut *highs) {
                            let (low, high) = (*first, *second);
                            let swapped = from_above(low ^ high ^ levels);
                            let x = high ^ from_above(low & high) ^ (swapped & low);
                            (*first, *second) = (x, x ^ low);
                        }
                        if let Some(all) = &mut interleaved {
                            let points: &mut [$lane] =
                                cast_slice_mut(&mut all[2 * STEP * step..][..2 * STEP]);
                            for row in 0..STEP / size_of::<$lane>() {
                                (points[2 * row], points[2 * row + 1]) = (lows[row], highs[row]);
                            }
                        }
                    }
                },
            )
        }};
    }
    if width == size_of::<u16>() { in_lanes_of!(u16) } else { in_lanes_of!(u32) }
}
