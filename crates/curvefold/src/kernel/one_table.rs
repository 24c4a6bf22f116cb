//! The steps of `stream`, by one lookup in a table of 64 bytes.

use super::stream::{Steps, two_levels};
use super::{bit_map::BitMap, vector::Vector};

pub(super) struct OneTable;

pub(super) trait Permute: Vector {
    /// Replaces each byte by the entry of `table` that its low six bits select.
    fn look_up(self, table: &[u8; 64]) -> Self;
}

/// An index is two bits of state, two of x and two of y. Its entry is the next state and the digits.
const TABLE: [u8; 64] = {
    let (mut table, mut index) = ([0; 64], 0);
    while index < 64 {
        let (swapped, reflected, digits) =
            two_levels(index >> 4 & 1, index >> 5, index >> 2 & 3, index & 3);
        table[index as usize] = reflected << 5 | swapped << 4 | digits;
        index += 1;
    }
    table
};

/// For each half of a coordinate's byte, the maps of x and of y to the indices of its two steps.
const TO_STEPS: [[BitMap; 2]; 2] = {
    let (mut maps, mut bit) = ([[BitMap::EMPTY; 2]; 2], 0);
    while bit < 8 {
        let of_y = bit % 4 / 2 * 4 + bit % 2;
        maps[bit / 4][0].add(bit, of_y + 2);
        maps[bit / 4][1].add(bit, of_y);
        bit += 1;
    }
    maps
};

impl<V: Permute> Steps<V> for OneTable {
    const SWAPPED: u8 = 1 << 4;

    #[inline(always)]
    fn split<const WIDTH: usize>(integers: &[u8], _: usize) -> [V; WIDTH] {
        V::split(integers)
    }

    #[inline(always)]
    fn step(x: V, y: V, pair: usize, state: V) -> V {
        let [of_x, of_y] = &TO_STEPS[pair / 2];
        let steps = x.map_bits(of_x) | y.map_bits(of_y);
        V::with_nibbles(steps.shift_down(4 * (pair as u32 % 2)), state).look_up(&TABLE)
    }

    #[inline(always)]
    fn key_byte(upper: V, lower: V) -> V {
        V::with_nibbles(lower, upper.shift_up(4))
    }
}
