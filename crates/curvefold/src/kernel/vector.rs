//! What a kernel needs of a vector, and the transpositions that are built from it.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use super::bit_map::BitMap;

/// The points that a kernel takes at once: one for each bit of the widest vector.
pub(crate) const BLOCK: usize = 512;

/// Whole blocks of points with two axes, as bytes.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only some targets have a kernel for them")]
pub(crate) enum Pairs<'a> {
    Columns([&'a [u8]; 2]),
    Interleaved(&'a [u8]),
}

/// Work that is generic over the vector type. `run` and all that it calls must be inlined, to be
/// compiled with the back end's instructions.
pub(super) trait Kernel {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}

pub(super) trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    const BYTES: usize;

    /// Repeats a 64-bit word.
    fn splat(word: u64) -> Self;
    /// Reads the first `BYTES` bytes.
    fn load(bytes: &[u8]) -> Self;
    /// Writes the first `BYTES` bytes.
    fn store(self, bytes: &mut [u8]);
    /// Shifts each 64-bit word towards its high end.
    fn shift_up(self, bits: u32) -> Self;
    /// Shifts each 64-bit word towards its low end.
    fn shift_down(self, bits: u32) -> Self;
    /// Moves bits within each byte.
    fn map_bits(self, map: &BitMap) -> Self;

    /// Reads `BYTES` integers of `WIDTH` bytes; vector `i` of the result holds byte `i` of each.
    /// Their order within a vector is the back end's choice, but is the same for every width.
    fn split<const WIDTH: usize>(integers: &[u8]) -> [Self; WIDTH];
    /// The inverse of `split`.
    fn join<const WIDTH: usize>(bytes: [Self; WIDTH], integers: &mut [u8]);

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    #[inline(always)]
    fn splat_byte(byte: u8) -> Self {
        Self::splat(u64::from_ne_bytes([byte; 8]))
    }

    /// In each byte, the low nibble of the first and the high nibble of the second.
    #[inline(always)]
    #[allow(dead_code, reason = "only some targets have a kernel that uses it")]
    fn with_nibbles(low: Self, high: Self) -> Self {
        ((low ^ high) & Self::splat_byte(0x0f)) ^ high
    }

    /// The OR of all 64-bit words.
    #[inline(always)]
    fn or_words(self) -> u64 {
        let mut words = [0u64; 8];
        self.store(bytemuck::bytes_of_mut(&mut words));
        words.iter().fold(0, |all, word| all | word)
    }
}

/// Implements the bitwise operators for a wrapper of a native vector.
macro_rules! bit_operators {
    ($vector:ident, $($operator:ident::$method:ident = $function:path),+) => {
        $(impl core::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a vector of this type exists only where its instructions do.
                Self(unsafe { $function(self.0, other.0) })
            }
        })+

        impl core::ops::Not for $vector {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(u64::MAX)
            }
        }
    };
}
pub(super) use bit_operators;

#[inline(always)]
pub(super) fn or_all<V: Vector>(mut seen: V, bytes: &[u8]) -> V {
    for i in 0..bytes.len() / V::BYTES {
        seen = seen | V::load(&bytes[i * V::BYTES..]);
    }
    seen
}

/// Treats the `N` vectors as the rows of `N` × `N` matrices, whose elements are `element_bits`
/// wide and lie side by side in 64-bit words, and transposes every matrix.
#[inline(always)]
pub(super) fn transpose_in_words<V: Vector, const N: usize>(rows: &mut [V; N], element_bits: u32) {
    for stage in 0..N.ilog2() {
        let (distance, shift) = (1 << stage, element_bits << stage);
        let low_halves = V::splat(u64::MAX / ((1 << shift) + 1));
        for upper in 0..N {
            if upper & distance == 0 {
                let lower = upper + distance;
                let differ = (rows[upper].shift_down(shift) ^ rows[lower]) & low_halves;
                rows[upper] = rows[upper] ^ differ.shift_up(shift);
                rows[lower] = rows[lower] ^ differ;
            }
        }
    }
}

/// A vector made of 16-byte lanes that can be zipped.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(super) trait Zip: Vector {
    /// In each lane, alternates the elements of `self` and `other`: first those of the low halves,
    /// then those of the high halves.
    fn zip(self, other: Self, element_bytes: usize) -> [Self; 2];

    /// Zips the first half of the vectors with the second until each element has met its `N - 1`
    /// counterparts. Where a lane has `N` elements, that is a transposition.
    #[inline(always)]
    fn zip_all<const N: usize>(vectors: [Self; N], element_bytes: usize) -> [Self; N] {
        Self::zip_halves(vectors, element_bytes, N.ilog2())
    }

    #[inline(always)]
    fn zip_halves<const N: usize>(
        mut vectors: [Self; N],
        element_bytes: usize,
        times: u32,
    ) -> [Self; N] {
        for _ in 0..times {
            let before = vectors;
            for i in 0..N / 2 {
                [vectors[2 * i], vectors[2 * i + 1]] =
                    before[i].zip(before[i + N / 2], element_bytes);
            }
        }
        vectors
    }
}

/// The shuffle that sorts a lane of integers of `width` bytes by byte position.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(super) const fn group_by_byte(width: usize) -> [u8; 16] {
    let (mut indices, integers, mut to) = ([0; 16], 16 / width, 0);
    while to < 16 {
        indices[to] = (to % integers * width + to / integers) as u8;
        to += 1;
    }
    indices
}
