//! The AVX-512 back end. One VBMI permutation deals a vector's integers round its four lanes, so
//! that all other shuffles are cheap ones within a lane. GFNI moves bits within bytes.

use core::arch::x86_64::*;

use super::bit_map::BitMap;
use super::one_table::{OneTable, Permute};
use super::stream;
use super::vector::{Kernel, Pairs, Vector, Zip, bit_operators, group_by_byte};

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx512>()
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
pub(super) fn stream(
    points: Pairs,
    keys: &mut [u8],
    sizes: [usize; 2],
    bits: u32,
    forbidden: u64,
) -> bool {
    stream::encode::<Avx512, OneTable, 2>(points, keys, sizes, bits, forbidden)
}

/// Named by `run` and `stream` alone, which is why its methods may use the features that they require.
#[derive(Clone, Copy)]
struct Avx512(__m512i);

bit_operators!(
    Avx512,
    BitAnd::bitand = _mm512_and_si512,
    BitOr::bitor = _mm512_or_si512,
    BitXor::bitxor = _mm512_xor_si512
);

/// The permutation that gives integer `i` to lane `i % 4` and sorts each lane by byte position,
/// and the permutation that undoes it.
const fn deal(width: usize) -> [[u8; 64]; 2] {
    let (mut there, mut back, mut to) = ([0; 64], [0; 64], 0);
    while to < 64 {
        let in_lane = group_by_byte(width)[to % 16] as usize;
        let from = (in_lane / width * 4 + to / 16) * width + in_lane % width;
        (there[to], back[from]) = (from as u8, to as u8);
        to += 1;
    }
    [there, back]
}

/// The two permutations of a pair of vectors that zip them, and undo the dealing as well.
const fn zip_and_gather(width: usize) -> [[u8; 64]; 2] {
    let (mut sources, back, element, mut to) = ([[0; 64]; 2], deal(width)[1], 16 / width, 0);
    while to < 64 {
        let (lane, in_lane) = (back[to] as usize / 16, back[to] as usize % 16);
        let (vector, in_half) = (in_lane / element % 2, in_lane / element / 2 * element);
        let from = (64 * vector + 16 * lane + in_half + in_lane % element) as u8;
        (sources[0][to], sources[1][to]) = (from, from + 8);
        to += 1;
    }
    sources
}

impl Permute for Avx512 {
    #[inline(always)]
    fn look_up(self, table: &[u8; 64]) -> Self {
        Self::load(table).permute(self)
    }
}

impl Avx512 {
    #[inline(always)]
    fn permute(self, sources: Self) -> Self {
        // SAFETY: `run` requires VBMI.
        Self(unsafe { _mm512_permutexvar_epi8(sources.0, self.0) })
    }
}

impl Vector for Avx512 {
    const BYTES: usize = 64;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: `run` requires AVX-512F.
        Self(unsafe { _mm512_set1_epi64(word as i64) })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: `run` requires AVX-512F, and slicing checks the length.
        Self(unsafe { _mm512_loadu_si512(bytes[..64].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `run` requires AVX-512F, and slicing checks the length.
        unsafe { _mm512_storeu_si512(bytes[..64].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        // SAFETY: `run` requires AVX-512F.
        Self(unsafe { _mm512_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        // SAFETY: `run` requires AVX-512F.
        Self(unsafe { _mm512_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn map_bits(self, map: &BitMap) -> Self {
        // SAFETY: `run` requires AVX-512F and GFNI.
        Self(unsafe { _mm512_gf2p8affine_epi64_epi8::<0>(self.0, Self::splat(map.matrix).0) })
    }

    #[inline(always)]
    fn split<const WIDTH: usize>(integers: &[u8]) -> [Self; WIDTH] {
        let mut rows = [Self::zero(); WIDTH];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = Self::load(&integers[64 * i..]).permute(Self::load(&const { deal(WIDTH)[0] }));
        }
        Self::zip_all(rows, 16 / WIDTH)
    }

    #[inline(always)]
    fn join<const WIDTH: usize>(bytes: [Self; WIDTH], integers: &mut [u8]) {
        if WIDTH == 1 {
            return bytes[0].permute(Self::load(&const { deal(1)[1] })).store(integers);
        }
        let rows = Self::zip_halves(bytes, 16 / WIDTH, WIDTH.ilog2() - 1);
        for i in 0..WIDTH {
            let (first, second) = (rows[i / 2].0, rows[(i + WIDTH) / 2].0);
            let sources = Self::load(&const { &zip_and_gather(WIDTH) }[i % 2]).0;
            // SAFETY: `run` requires VBMI.
            let row = unsafe { _mm512_permutex2var_epi8(first, sources, second) };
            Self(row).store(&mut integers[64 * i..]);
        }
    }

    #[inline(always)]
    fn with_nibbles(low: Self, high: Self) -> Self {
        const SELECT: i32 = 0xca;
        // SAFETY: `run` requires AVX-512F.
        Self(unsafe {
            _mm512_ternarylogic_epi64::<SELECT>(Self::splat_byte(0x0f).0, low.0, high.0)
        })
    }
}

impl Zip for Avx512 {
    #[inline(always)]
    fn zip(self, other: Self, element_bytes: usize) -> [Self; 2] {
        let (a, b) = (self.0, other.0);
        // SAFETY: `run` requires AVX-512F and BW.
        let (low, high) = unsafe {
            match element_bytes {
                1 => (_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)),
                2 => (_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)),
                4 => (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b)),
                _ => (_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)),
            }
        };
        [Self(low), Self(high)]
    }
}
