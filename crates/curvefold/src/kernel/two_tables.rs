//! The steps of `stream`, by lookups in tables of 16 bytes, which leaves an index no bits for the state.
//!
//! - A swap chooses the table: an index with its top bit set gives 0, so both can be asked.
//! - A step looks at two bits of x and of `d = x ^ y`. A reflection flips x and leaves d alone. So the
//!   tables are for x *as reflected*, and it remains to apply the reflection `r` to the next index.
//! - An entry cannot know `r`, but it knows `x0 ^ r`, and holds that. x comes in Gray code, so the next
//!   step has `x1 ^ x0` with that same `x0`. One XOR of the two gives `x1 ^ r`, as the table needs.
//! - d comes in Gray code too, so that an entry can hold the digits in four bits side by side.
//!
//! | bit | 7 | 6 | 5 | 4 | 3 | 2 | 1 | 0 |
//! | --- | --- | --- | --- | --- | --- | --- | --- | --- |
//! | index | swapped | | | | d1 | d1 ^ d0 | x1 | x1 ^ x0 |
//! | entry | swapped | digit | d1 | digit | d0 | 0 | x0 | 0 |

use super::stream::{Steps, two_levels};
use super::vector::Vector;

pub(super) struct TwoTables;

pub(super) trait Shuffle: Vector {
    /// Replaces each byte by the entry that its low four bits select, or by 0 if its top bit is set.
    fn shuffle(self, table: &[u8; 16]) -> Self;
    /// As `split`, once each run of `coordinate` bytes has been turned into its Gray code.
    fn split_gray<const WIDTH: usize>(integers: &[u8], coordinate: usize) -> [Self; WIDTH];
}

/// For axes that are not swapped, and for those that are.
const TABLES: [[u8; 16]; 2] = {
    let (mut tables, mut index) = ([[0; 16]; 2], 0u8);
    while index < 32 {
        let (gray_d, gray_x) = (index >> 2 & 3, index & 3);
        let (d, x) = (gray_d ^ gray_d >> 1, gray_x ^ gray_x >> 1);
        let (swapped, reflected, digits) = two_levels(index >> 4, 0, x, x ^ d);
        tables[index as usize / 16][index as usize % 16] =
            swapped << 7 | digits << 3 | ((x & 1) ^ reflected) << 1;
        index += 1;
    }
    tables
};

impl<V: Shuffle> Steps<V> for TwoTables {
    const SWAPPED: u8 = 1 << 7;

    #[inline(always)]
    fn split<const WIDTH: usize>(integers: &[u8], coordinate: usize) -> [V; WIDTH] {
        V::split_gray(integers, coordinate)
    }

    #[inline(always)]
    fn step(x: V, y: V, pair: usize, state: V) -> V {
        // In each nibble, this exchanges the upper two bits of x with the lower two of d.
        let d = x ^ y;
        let differ = (x.shift_down(2) ^ d) & V::splat_byte(0x33);
        let nibbles = if pair % 2 == 1 { d ^ differ } else { x ^ differ.shift_up(2) };
        let index = (nibbles.shift_down(4 * (pair as u32 / 2)) & V::splat_byte(0x0f)) ^ state;
        index.shuffle(&TABLES[0]) | (index ^ V::splat_byte(0x80)).shuffle(&TABLES[1])
    }

    #[inline(always)]
    fn key_byte(upper: V, lower: V) -> V {
        V::with_nibbles(lower.shift_down(3), upper.shift_up(1))
    }
}
