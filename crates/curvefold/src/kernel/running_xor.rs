//! A shortcut for decoding the 2D Hilbert curve, after the key has been split as a Morton key is.
//!
//! Each digit swaps or reflects the levels below it, whatever came before. So running XORs give the
//! state at all levels at once.

use bytemuck::cast_slice_mut;

use super::Backend;

/// Turns the digits' low bits and high bits, in integers of `width` 2 or 4, into x and y.
pub(crate) fn digits_to_points(
    backend: Backend,
    low: &mut [u8],
    high: &mut [u8],
    width: usize,
    bits: u32,
) {
    macro_rules! in_lanes_of {
        ($lane:ty) => {{
            let levels = <$lane>::MAX >> (<$lane>::BITS - bits);
            let from_above = |changes: $lane| {
                (0..<$lane>::BITS.ilog2()).fold(changes >> 1, |sum, step| sum ^ sum >> (1 << step))
            };
            let (lows, highs) = (cast_slice_mut::<_, $lane>(low), cast_slice_mut::<_, $lane>(high));
            backend.vectorize(
                #[inline(always)]
                move || {
                    for (first, second) in lows.iter_mut().zip(highs) {
                        let (low, high) = (*first, *second);
                        let (swapped, reflected) =
                            (from_above(low ^ high ^ levels), from_above(low & high));
                        let x = high ^ reflected ^ (swapped & low);
                        (*first, *second) = (x, x ^ low);
                    }
                },
            )
        }};
    }
    if width == size_of::<u16>() { in_lanes_of!(u16) } else { in_lanes_of!(u32) }
}
