//! A shortcut for encoding the 2D Hilbert curve, where one instruction can look bytes up in a table of
//! 64. It takes two levels a step, and keeps a vector of points in registers from the load to the
//! store, so that memory and arithmetic overlap.

use super::bit_map::BitMap;
use super::vector::{Pairs, Vector, or_all};

pub(super) trait Permute: Vector {
    /// Replaces each byte by the entry of `table` that its low six bits select.
    fn look_up(self, table: &[u8; 64]) -> Self;
}

const SWAPPED: usize = 4;
const REFLECTED: usize = 5;

/// From a state, two bits of x and two of y, to the next state and four bits of the key. The state
/// is in the bits `SWAPPED` and `REFLECTED`.
const TWO_LEVELS: [u8; 64] = {
    let (mut table, mut index) = ([0; 64], 0);
    while index < 64 {
        let (mut swapped, mut reflected) = (index >> SWAPPED & 1, index >> REFLECTED);
        let (mut digits, mut level) = (0, 2);
        while level > 0 {
            level -= 1;
            let (x, y) = (index >> (2 + level) & 1, index >> level & 1);
            // The rule of `hilbert::four_states`.
            let (low, high) = (x ^ y, x ^ reflected ^ (swapped & (x ^ y)));
            digits = digits << 2 | high << 1 | low;
            swapped ^= 1 ^ high ^ low;
            reflected ^= high & low;
        }
        table[index] = (reflected << REFLECTED | swapped << SWAPPED | digits) as u8;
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

/// Returns the OR of all the points' 64-bit words. `sizes` are a coordinate's and a key's, in bytes.
#[inline(always)]
pub(super) fn encode<V: Permute>(
    points: Pairs,
    keys: &mut [u8],
    sizes: [usize; 2],
    bits: u32,
) -> u64 {
    macro_rules! with_keys {
        ($width:literal) => {
            match sizes[1] {
                4 => run::<V, $width, { 2 * $width }, 4>(points, keys, bits),
                8 => run::<V, $width, { 2 * $width }, 8>(points, keys, bits),
                _ => run::<V, $width, { 2 * $width }, 16>(points, keys, bits),
            }
        };
    }
    match sizes[0] {
        1 => with_keys!(1),
        2 => with_keys!(2),
        4 => with_keys!(4),
        _ => with_keys!(8),
    }
}

#[inline(always)]
fn run<V: Permute, const WIDTH: usize, const POINT_WIDTH: usize, const KEY_WIDTH: usize>(
    points: Pairs,
    keys: &mut [u8],
    bits: u32,
) -> u64 {
    // A level of zeros only swaps the axes, and gives a digit of 0. So the loop can start above the
    // curve's top level or below it, at an even one.
    let start = V::splat(u64::from_ne_bytes([(bits as u8 % 2) << SWAPPED; 8]));
    let (mut seen, keys) = (V::zero(), keys.chunks_exact_mut(V::BYTES * KEY_WIDTH));
    match points {
        Pairs::Columns([xs, ys]) => {
            let (xs, ys) = (xs.chunks_exact(V::BYTES * WIDTH), ys.chunks_exact(V::BYTES * WIDTH));
            for ((xs, ys), keys) in xs.zip(ys).zip(keys) {
                seen = or_all(or_all(seen, xs), ys);
                let (xs, ys) = (V::split::<WIDTH>(xs), V::split::<WIDTH>(ys));
                V::join::<KEY_WIDTH>(key_bytes(&xs, &ys, start), keys);
            }
        }
        Pairs::Interleaved(points) => {
            for (points, keys) in points.chunks_exact(V::BYTES * POINT_WIDTH).zip(keys) {
                seen = or_all(seen, points);
                let bytes = V::split::<POINT_WIDTH>(points);
                V::join::<KEY_WIDTH>(key_bytes(&bytes[..WIDTH], &bytes[WIDTH..], start), keys);
            }
        }
    }
    seen.or_words()
}

#[inline(always)]
fn key_bytes<V: Permute, const KEY_WIDTH: usize>(xs: &[V], ys: &[V], start: V) -> [V; KEY_WIDTH] {
    let (mut bytes, mut state) = ([V::zero(); KEY_WIDTH], start);
    for byte in (0..KEY_WIDTH.min(2 * xs.len())).rev() {
        let [of_x, of_y] = &TO_STEPS[byte % 2];
        let steps = xs[byte / 2].map_bits(of_x) | ys[byte / 2].map_bits(of_y);
        let upper = with_nibbles(steps.shift_down(4), state).look_up(&TWO_LEVELS);
        state = with_nibbles(steps, upper).look_up(&TWO_LEVELS);
        bytes[byte] = with_nibbles(state, upper.shift_up(4));
    }
    bytes
}

/// In each byte, the low nibble of the first and the high nibble of the second.
#[inline(always)]
fn with_nibbles<V: Vector>(low: V, high: V) -> V {
    (low ^ high) & V::splat(u64::MAX / 0x11) ^ high
}
