//! The back end for every other CPU: a 64-bit word serves as a vector of eight bytes.

use super::bit_map::BitMap;
use super::vector::{Kernel, Vector, bit_operators, transpose_in_words};

#[inline(never)]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Word>()
}

#[derive(Clone, Copy)]
struct Word(u64);

bit_operators!(
    Word,
    BitAnd::bitand = u64::bitand,
    BitOr::bitor = u64::bitor,
    BitXor::bitxor = u64::bitxor
);

impl Word {
    /// Transposes the bytes of each eight rows, or of all if there are fewer.
    #[inline(always)]
    fn transpose_bytes<const WIDTH: usize>(rows: &mut [Self; WIDTH]) {
        if WIDTH <= 8 {
            return transpose_in_words(rows, 8);
        }
        for eight in rows.as_chunks_mut::<8>().0 {
            transpose_in_words(eight, 8);
        }
    }

    /// Where in memory a row's bytes from `start` on belong, so that the transposition leaves the
    /// integers in their own order.
    #[inline(always)]
    fn offset<const WIDTH: usize>(row: usize, start: usize) -> usize {
        (start + row % 8) * WIDTH + row / 8 * 8
    }
}

impl Vector for Word {
    const BYTES: usize = 8;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(word)
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self(bytemuck::pod_read_unaligned(&bytes[..8]))
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        bytes[..8].copy_from_slice(&self.0.to_ne_bytes());
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }

    #[inline(always)]
    fn map_bits(self, map: &BitMap) -> Self {
        let mut mapped = 0;
        for (from, target) in map.targets.iter().enumerate() {
            if let Some(to) = target {
                mapped |= (self.0 >> from & (u64::MAX / 0xff)) << to;
            }
        }
        Self(mapped)
    }

    #[inline(always)]
    fn split<const WIDTH: usize>(integers: &[u8]) -> [Self; WIDTH] {
        let (mut rows, piece) = ([Self(0); WIDTH], WIDTH.min(8));
        for (i, row) in rows.iter_mut().enumerate() {
            for start in (0..8).step_by(piece) {
                let mut bytes = [0; 8];
                bytes[..piece]
                    .copy_from_slice(&integers[Self::offset::<WIDTH>(i, start)..][..piece]);
                row.0 |= u64::from_le_bytes(bytes) << (8 * start);
            }
        }
        Self::transpose_bytes(&mut rows);
        rows
    }

    #[inline(always)]
    fn join<const WIDTH: usize>(mut rows: [Self; WIDTH], integers: &mut [u8]) {
        let piece = WIDTH.min(8);
        Self::transpose_bytes(&mut rows);
        for (i, row) in rows.iter().enumerate() {
            for start in (0..8).step_by(piece) {
                integers[Self::offset::<WIDTH>(i, start)..][..piece]
                    .copy_from_slice(&(row.0 >> (8 * start)).to_le_bytes()[..piece]);
            }
        }
    }
}
