//! The AVX2 back end. Its shuffles stay within 16-byte lanes, so each lane takes 16 integers.

use core::arch::x86_64::*;
use core::hint::black_box;

use super::bit_map::BitMap;
use super::stream;
use super::two_tables::{Shuffle, TwoTables};
use super::vector::{Kernel, Pairs, Vector, Zip, bit_operators, group_by_byte};

#[target_feature(enable = "avx2")]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx2>()
}

#[target_feature(enable = "avx2")]
pub(super) fn stream(
    points: Pairs,
    keys: &mut [u8],
    sizes: [usize; 2],
    bits: u32,
    forbidden: u64,
) -> bool {
    stream::encode::<Avx2, TwoTables, 2>(points, keys, sizes, bits, forbidden)
}

/// Named by `run` and `stream` alone, which is why its methods may use AVX2.
#[derive(Clone, Copy)]
struct Avx2(__m256i);

bit_operators!(
    Avx2,
    BitAnd::bitand = _mm256_and_si256,
    BitOr::bitor = _mm256_or_si256,
    BitXor::bitxor = _mm256_xor_si256
);

impl Avx2 {
    #[inline(always)]
    fn from_lanes(low: &[u8], high: &[u8]) -> Self {
        let (low, high) = (low[..16].as_ptr(), high[..16].as_ptr());
        // SAFETY: `run` requires AVX2, and both lengths were just checked.
        Self(unsafe { _mm256_loadu2_m128i(high.cast(), low.cast()) })
    }

    /// As `shuffle`, with a table for each lane.
    #[inline(always)]
    fn look_up(self, table: Self) -> Self {
        // SAFETY: `run` requires AVX2.
        Self(unsafe { _mm256_shuffle_epi8(table.0, self.0) })
    }

    #[inline(always)]
    fn split_after<const WIDTH: usize>(
        integers: &[u8],
        map: impl Fn(Self) -> Self,
    ) -> [Self; WIDTH] {
        // If the compiler sees the order, it merges this shuffle with the next into three.
        let order = Self::load(black_box(&const { [group_by_byte(WIDTH); 2] }).as_flattened());
        let mut rows = [Self::zero(); WIDTH];
        for (i, row) in rows.iter_mut().enumerate() {
            let lanes = Self::from_lanes(&integers[16 * i..], &integers[16 * (WIDTH + i)..]);
            *row = order.look_up(map(lanes));
        }
        Self::zip_all(rows, 16 / WIDTH)
    }

    /// Halves each integer of `width` bytes.
    #[inline(always)]
    fn halve(self, width: usize) -> Self {
        // SAFETY: `run` requires AVX2.
        unsafe {
            match width {
                1 => self.shift_down(1) & Self::splat_byte(0x7f),
                2 => Self(_mm256_srli_epi16::<1>(self.0)),
                4 => Self(_mm256_srli_epi32::<1>(self.0)),
                _ => self.shift_down(1),
            }
        }
    }

    /// The low lanes of both vectors, and their high lanes.
    #[inline(always)]
    fn pair_lanes(self, other: Self) -> [Self; 2] {
        // SAFETY: `run` requires AVX2.
        unsafe {
            [
                Self(_mm256_permute2x128_si256::<0x20>(self.0, other.0)),
                Self(_mm256_permute2x128_si256::<0x31>(self.0, other.0)),
            ]
        }
    }
}

impl Vector for Avx2 {
    const BYTES: usize = 32;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: `run` requires AVX2.
        Self(unsafe { _mm256_set1_epi64x(word as i64) })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: `run` requires AVX2, and slicing checks the length.
        Self(unsafe { _mm256_loadu_si256(bytes[..32].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `run` requires AVX2, and slicing checks the length.
        unsafe { _mm256_storeu_si256(bytes[..32].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        // SAFETY: `run` requires AVX2.
        Self(unsafe { _mm256_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        // SAFETY: `run` requires AVX2.
        Self(unsafe { _mm256_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn map_bits(self, map: &BitMap) -> Self {
        let mut mapped = Self::zero();
        for (half, images) in map.nibbles.iter().enumerate() {
            if let Some(images) = images {
                let nibbles = self.shift_down(4 * half as u32) & Self::splat(u64::MAX / 0x11);
                mapped = mapped | nibbles.look_up(Self::from_lanes(images, images));
            }
        }
        mapped
    }

    #[inline(always)]
    fn split<const WIDTH: usize>(integers: &[u8]) -> [Self; WIDTH] {
        Self::split_after(integers, |lanes| lanes)
    }

    #[inline(always)]
    fn join<const WIDTH: usize>(bytes: [Self; WIDTH], integers: &mut [u8]) {
        if WIDTH == 1 {
            return bytes[0].store(integers);
        }
        let rows = Self::zip_all(bytes, 1);
        for i in 0..WIDTH / 2 {
            let [low, high] = rows[2 * i].pair_lanes(rows[2 * i + 1]);
            low.store(&mut integers[32 * i..]);
            high.store(&mut integers[32 * i + 16 * WIDTH..]);
        }
    }
}

impl Shuffle for Avx2 {
    #[inline(always)]
    fn shuffle(self, table: &[u8; 16]) -> Self {
        self.look_up(Self::from_lanes(table, table))
    }

    #[inline(always)]
    fn split_gray<const WIDTH: usize>(integers: &[u8], coordinate: usize) -> [Self; WIDTH] {
        Self::split_after(
            integers,
            #[inline(always)]
            |lanes| lanes ^ lanes.halve(coordinate),
        )
    }
}

impl Zip for Avx2 {
    #[inline(always)]
    fn zip(self, other: Self, element_bytes: usize) -> [Self; 2] {
        let (a, b) = (self.0, other.0);
        // SAFETY: `run` requires AVX2.
        let (low, high) = unsafe {
            match element_bytes {
                1 => (_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)),
                2 => (_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)),
                4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
                _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
            }
        };
        [Self(low), Self(high)]
    }
}
