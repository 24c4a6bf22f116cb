//! The Hilbert curve with unequal bits, as a Boolean circuit on bit planes, in place.
//!
//! It follows the equal-bits curve of the widest axis, and keeps only the key bits that split an axis
//! which has that level. Where those stand differs from point to point, so the circuit tracks which
//! axis each of Skilling's positions holds.
//!
//! An axis goes by its **rank**, the widest being 0. A level's planes are those of the first so many
//! ranks, in that order, and the highest level comes last.

use super::hilbert::{DECODE, ENCODE, exchange_unless};
use super::vector::{Kernel, Vector};
use super::{backend::Backend, planes::Plane};
use crate::widths::{MAX_UNEQUAL_AXES, Widths};

/// Turns the planes of points into the planes of their keys.
pub(crate) fn unequal_encode(backend: Backend, planes: &mut [Plane], widths: &Widths) {
    backend.run(Unequal::<ENCODE> { planes, widths });
}

/// Turns the planes of keys into the planes of their points.
pub(crate) fn unequal_decode(backend: Backend, planes: &mut [Plane], widths: &Widths) {
    backend.run(Unequal::<DECODE> { planes, widths });
}

struct Unequal<'a, const TO_KEY: bool> {
    planes: &'a mut [Plane],
    widths: &'a Widths,
}

impl<const TO_KEY: bool> Kernel for Unequal<'_, TO_KEY> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for part in 0..size_of::<Plane>() / V::BYTES {
            let at = part * V::BYTES;
            match self.widths.axes() {
                ..=2 => all_levels::<V, TO_KEY, 1>(self.planes, self.widths, at),
                3..=4 => all_levels::<V, TO_KEY, 2>(self.planes, self.widths, at),
                _ => all_levels::<V, TO_KEY, 4>(self.planes, self.widths, at),
            }
        }
    }
}

/// The axis that a position holds.
#[derive(Clone, Copy)]
struct Held<V, const RANK_BITS: usize> {
    rank: [V; RANK_BITS],
    reflected: V,
}

#[inline(always)]
fn all_levels<V: Vector, const TO_KEY: bool, const RANK_BITS: usize>(
    planes: &mut [Plane],
    widths: &Widths,
    at: usize,
) {
    let unturned = Held { rank: [V::zero(); RANK_BITS], reflected: V::zero() };
    let frame = &mut [unturned; MAX_UNEQUAL_AXES][..widths.axes().min(1 << RANK_BITS)];
    for (axis, held) in frame.iter_mut().enumerate() {
        held.rank = bits_of(widths.rank(axis));
    }
    let (mut end, mut key_bit) = (widths.total() as usize, V::zero());
    for level in (0..widths.widest()).rev() {
        let count = widths.axes_with(level);
        let planes = &mut planes[end - count..end];
        end -= count;
        // Padding to a constant size lets the loops over a level's planes unroll.
        key_bit = match count.min(1 << RANK_BITS) {
            ..=1 => one_level::<V, TO_KEY, RANK_BITS, 1>(frame, planes, at, key_bit),
            2 => one_level::<V, TO_KEY, RANK_BITS, 2>(frame, planes, at, key_bit),
            3..=4 => one_level::<V, TO_KEY, RANK_BITS, 4>(frame, planes, at, key_bit),
            5..=8 => one_level::<V, TO_KEY, RANK_BITS, 8>(frame, planes, at, key_bit),
            _ => one_level::<V, TO_KEY, RANK_BITS, 16>(frame, planes, at, key_bit),
        };
    }
}

/// Takes and returns the latest bit of the equal-bits key. There are at most `N` planes.
#[inline(always)]
fn one_level<V: Vector, const TO_KEY: bool, const RANK_BITS: usize, const N: usize>(
    frame: &mut [Held<V, RANK_BITS>],
    planes: &mut [Plane],
    at: usize,
    mut key_bit: V,
) -> V {
    let count = planes.len();
    let (mut input, mut output) = ([V::zero(); N], [V::zero(); N]);
    for (i, vector) in input.iter_mut().enumerate() {
        if i < count {
            *vector = V::load(&planes[if TO_KEY { i } else { count - 1 - i }][at..]);
        }
    }
    // This is `count - 1`, with the bits that `N` settles made constant.
    let last_rank = bits_of::<V, RANK_BITS>(((count - 1) % N) | (N / 2));
    let mut first = frame[0];
    for held in frame.iter_mut() {
        let has_level = at_most(held.rank, last_rank);
        let gray;
        if TO_KEY {
            gray = held.reflected ^ (has_level & pick(input, &held.rank));
            key_bit = key_bit ^ gray;
            // The key's bits are shifted in at the low end.
            for i in (0..N).rev() {
                let lower = if i == 0 { key_bit } else { output[i - 1] };
                output[i] = select(has_level, lower, output[i]);
            }
        } else {
            gray = select(has_level, key_bit ^ input[0], held.reflected);
            key_bit = key_bit ^ gray;
            // They are shifted out at the high end.
            for i in 1..N {
                input[i - 1] = select(has_level, input[i], input[i - 1]);
            }
            deal(gray ^ held.reflected, &held.rank, &mut output);
        }
        for bit in 0..RANK_BITS {
            (first.rank[bit], held.rank[bit]) =
                exchange_unless(gray, first.rank[bit], held.rank[bit]);
        }
        (first.reflected, held.reflected) = exchange_unless(gray, first.reflected, held.reflected);
        first.reflected = first.reflected ^ gray;
    }
    frame[0] = first;
    for (i, vector) in output.iter().enumerate() {
        if i < count {
            vector.store(&mut planes[i][at..]);
        }
    }
    key_bit
}

/// The same number for every point, the lowest bit first.
#[inline(always)]
fn bits_of<V: Vector, const BITS: usize>(number: usize) -> [V; BITS] {
    let mut bits = [V::zero(); BITS];
    for (i, bit) in bits.iter_mut().enumerate() {
        *bit = V::splat((number as u64 >> i & 1).wrapping_neg());
    }
    bits
}

#[inline(always)]
fn at_most<V: Vector, const BITS: usize>(number: [V; BITS], limit: [V; BITS]) -> V {
    let mut exceeds = V::zero();
    for i in 0..BITS {
        exceeds = (exceeds & number[i]) | ((exceeds | number[i]) & !limit[i]);
    }
    !exceeds
}

#[inline(always)]
fn select<V: Vector>(condition: V, then: V, otherwise: V) -> V {
    ((then ^ otherwise) & condition) ^ otherwise
}

/// For each point, `values[index % N]`.
#[inline(always)]
fn pick<V: Vector, const N: usize>(mut values: [V; N], index: &[V]) -> V {
    for (stage, &bit) in index.iter().enumerate() {
        for i in 0..N / 2 {
            if i < N >> (stage + 1) {
                values[i] = select(bit, values[2 * i + 1], values[2 * i]);
            }
        }
    }
    values[0]
}

/// For each point, `values[index % N] |= value`.
#[inline(always)]
fn deal<V: Vector, const N: usize>(value: V, index: &[V], values: &mut [V; N]) {
    let mut dealt = [value; N];
    for (stage, &bit) in index.iter().enumerate() {
        for (i, share) in dealt.iter_mut().enumerate() {
            if 1 << stage < N {
                *share = *share & if i >> stage & 1 == 1 { bit } else { !bit };
            }
        }
    }
    for i in 0..N {
        values[i] = values[i] | dealt[i];
    }
}
