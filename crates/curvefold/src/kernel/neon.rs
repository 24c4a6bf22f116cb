//! The NEON back end. The module is compiled only for targets that always have NEON.

use core::arch::aarch64::*;

use super::bit_map::BitMap;
use super::vector::{Kernel, Vector, bit_operators};

pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Neon>()
}

#[derive(Clone, Copy)]
struct Neon(uint8x16_t);

bit_operators!(Neon, BitAnd::bitand = vandq_u8, BitOr::bitor = vorrq_u8, BitXor::bitxor = veorq_u8);

impl Neon {
    /// Shifts each 64-bit word up, or down if `bits` is negative.
    #[inline(always)]
    fn shift(self, bits: i64) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe {
            vreinterpretq_u8_u64(vshlq_u64(vreinterpretq_u64_u8(self.0), vdupq_n_s64(bits)))
        })
    }
}

impl Vector for Neon {
    const BYTES: usize = 16;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vreinterpretq_u8_u64(vdupq_n_u64(word)) })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: the target has NEON, and slicing checks the length.
        Self(unsafe { vld1q_u8(bytes[..16].as_ptr()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: the target has NEON, and slicing checks the length.
        unsafe { vst1q_u8(bytes[..16].as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        self.shift(bits.into())
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        self.shift(-i64::from(bits))
    }

    #[inline(always)]
    fn map_bits(self, map: &BitMap) -> Self {
        // SAFETY: the target has NEON.
        let halves = unsafe { [vandq_u8(self.0, vdupq_n_u8(15)), vshrq_n_u8::<4>(self.0)] };
        let mut mapped = Self::zero();
        for (half, images) in map.nibbles.iter().enumerate() {
            if let Some(images) = images {
                // SAFETY: the target has NEON.
                mapped = mapped | Self(unsafe { vqtbl1q_u8(Self::load(images).0, halves[half]) });
            }
        }
        mapped
    }

    #[inline(always)]
    fn split<const WIDTH: usize>(integers: &[u8]) -> [Self; WIDTH] {
        let mut rows = [Self::zero(); WIDTH];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = Self::load(&integers[16 * i..]);
        }
        for _ in 0..WIDTH.ilog2() {
            let before = rows;
            for i in 0..WIDTH / 2 {
                // SAFETY: the target has NEON.
                let pair = unsafe { vuzpq_u8(before[2 * i].0, before[2 * i + 1].0) };
                (rows[i], rows[i + WIDTH / 2]) = (Self(pair.0), Self(pair.1));
            }
        }
        rows
    }

    #[inline(always)]
    fn join<const WIDTH: usize>(mut rows: [Self; WIDTH], integers: &mut [u8]) {
        for _ in 0..WIDTH.ilog2() {
            let before = rows;
            for i in 0..WIDTH / 2 {
                // SAFETY: the target has NEON.
                let pair = unsafe { vzipq_u8(before[i].0, before[i + WIDTH / 2].0) };
                (rows[2 * i], rows[2 * i + 1]) = (Self(pair.0), Self(pair.1));
            }
        }
        for (i, row) in rows.iter().enumerate() {
            row.store(&mut integers[16 * i..]);
        }
    }
}
