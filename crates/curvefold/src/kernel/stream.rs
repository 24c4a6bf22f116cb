//! A shortcut for encoding the 2D Hilbert curve, where one instruction can look bytes up in a table.
//! It takes two levels a step, and keeps the points in registers from the load to the store, so that
//! memory and arithmetic overlap.

use super::ahead::Ahead;
use super::vector::{Pairs, Vector, or_all};

/// A way to step down the levels, with a byte of state for each point.
pub(super) trait Steps<V: Vector> {
    /// The state in which the axes are swapped, and not reflected.
    const SWAPPED: u8;

    /// The bytes of integers that are made of coordinates of this many bytes, for `step`.
    fn split<const WIDTH: usize>(integers: &[u8], coordinate: usize) -> [V; WIDTH];
    /// The next state after a pair of the levels in these bytes. The lowest pair is 0, of 4.
    fn step(x: V, y: V, pair: usize, state: V) -> V;
    /// The digits that two steps in a row left in their states.
    fn key_byte(upper: V, lower: V) -> V;
}

/// The rule of `hilbert::four_states`, for two bits of x and y. Gives the next state and the digits.
pub(super) const fn two_levels(mut swapped: u8, mut reflected: u8, x: u8, y: u8) -> (u8, u8, u8) {
    let (mut digits, mut level) = (0, 2);
    while level > 0 {
        level -= 1;
        let low = (x ^ y) >> level & 1;
        let high = (x >> level & 1) ^ reflected ^ (swapped & low);
        digits = digits << 2 | high << 1 | low;
        swapped ^= 1 ^ high ^ low;
        reflected ^= high & low;
    }
    (swapped, reflected, digits)
}

/// Returns whether no 64-bit word of the points has a `forbidden` bit. `sizes` are a coordinate's
/// and a key's, in bytes.
/// Each step waits for the one before, so `N` vectors of points go together.
#[inline(always)]
pub(super) fn encode<V: Vector, S: Steps<V>, const N: usize>(
    points: Pairs,
    keys: &mut [u8],
    sizes: [usize; 2],
    bits: u32,
    forbidden: u64,
) -> bool {
    macro_rules! with_keys {
        ($width:literal) => {
            match sizes[1] {
                4 => run::<V, S, N, $width, { 2 * $width }, 4>(points, keys, bits, forbidden),
                8 => run::<V, S, N, $width, { 2 * $width }, 8>(points, keys, bits, forbidden),
                _ => run::<V, S, N, $width, { 2 * $width }, 16>(points, keys, bits, forbidden),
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
fn run<V, S, const N: usize, const WIDTH: usize, const POINT: usize, const KEY: usize>(
    points: Pairs,
    keys: &mut [u8],
    bits: u32,
    forbidden: u64,
) -> bool
where
    V: Vector,
    S: Steps<V>,
{
    // A level of zeros only swaps the axes, and gives a digit of 0. So the loop can start above the
    // curve's top level or below it, at an even one.
    let start = V::splat_byte(bits as u8 % 2 * S::SWAPPED);
    let (mut seen, mut bytes, count) = (V::zero(), [[[V::zero(); WIDTH]; 2]; N], N * V::BYTES);
    let keys = keys.chunks_exact_mut(count * KEY);
    match points {
        Pairs::Columns([xs, ys]) => {
            let columns = xs.chunks_exact(count * WIDTH).zip(ys.chunks_exact(count * WIDTH));
            for ((xs, ys), keys) in columns.zip(keys) {
                fetch_ahead(&[xs, ys, keys]);
                if forbidden != 0 {
                    seen = or_all(or_all(seen, xs), ys);
                }
                for (i, bytes) in bytes.iter_mut().enumerate() {
                    let at = i * V::BYTES * WIDTH;
                    *bytes = [S::split(&xs[at..], WIDTH), S::split(&ys[at..], WIDTH)];
                }
                write_keys::<V, S, N, WIDTH, KEY>(&bytes, start, keys);
            }
        }
        Pairs::Interleaved(points) => {
            for (points, keys) in points.chunks_exact(count * POINT).zip(keys) {
                fetch_ahead(&[points, keys]);
                if forbidden != 0 {
                    seen = or_all(seen, points);
                }
                for (i, bytes) in bytes.iter_mut().enumerate() {
                    let both = S::split::<POINT>(&points[i * V::BYTES * POINT..], WIDTH);
                    bytes.as_flattened_mut().copy_from_slice(&both);
                }
                write_keys::<V, S, N, WIDTH, KEY>(&bytes, start, keys);
            }
        }
    }
    seen.or_words() & forbidden == 0
}

/// A turn of the loop is too long for the CPU to look past it to the next loads.
#[inline(always)]
fn fetch_ahead(streams: &[&[u8]]) {
    const TURNS: usize = 4;
    for stream in streams {
        Ahead::of(stream, TURNS * stream.len()).fetch(stream.len());
    }
}

#[inline(always)]
fn write_keys<V: Vector, S: Steps<V>, const N: usize, const WIDTH: usize, const KEY: usize>(
    points: &[[[V; WIDTH]; 2]; N],
    start: V,
    keys: &mut [u8],
) {
    let (mut key_bytes, mut states) = ([[V::zero(); KEY]; N], [start; N]);
    // Written out, as the compiler finds the loop too long to unroll.
    macro_rules! take_bytes {
        ($($byte:literal)+) => {$(
            if $byte < WIDTH.min(KEY / 2) {
                for half in [1, 0] {
                    let upper = step_all::<V, S, N, WIDTH>(points, $byte, 2 * half + 1, states);
                    states = step_all::<V, S, N, WIDTH>(points, $byte, 2 * half, upper);
                    for i in 0..N {
                        key_bytes[i][(2 * $byte + half) % KEY] = S::key_byte(upper[i], states[i]);
                    }
                }
            }
        )+};
    }
    take_bytes!(7 6 5 4 3 2 1 0);
    for (i, bytes) in key_bytes.iter().enumerate() {
        V::join(*bytes, &mut keys[i * V::BYTES * KEY..]);
    }
}

#[inline(always)]
fn step_all<V: Vector, S: Steps<V>, const N: usize, const WIDTH: usize>(
    points: &[[[V; WIDTH]; 2]; N],
    byte: usize,
    pair: usize,
    mut states: [V; N],
) -> [V; N] {
    for (state, [x, y]) in states.iter_mut().zip(points) {
        *state = S::step(x[byte], y[byte], pair, *state);
    }
    states
}
