//! The Hilbert curve as Boolean circuits on bit planes, in place.
//!
//! Planes are in key order: a level is `axes` neighbouring planes, with axis 0 the highest.
//! Skilling's rule visits the levels from the top and the axes from 0. Where the bit is set it
//! reflects axis 0 in all lower levels, and elsewhere it exchanges axis 0 with this one there. What
//! results is the Gray code of the key.

use super::vector::{Kernel, Vector};
use super::{backend::Backend, planes::Plane};

/// Turns the planes of points into the planes of their keys.
pub(crate) fn hilbert_encode(backend: Backend, planes: &mut [Plane], axes: usize) {
    backend.run(Hilbert::<ENCODE> { planes, axes });
}

/// Turns the planes of keys into the planes of their points.
pub(crate) fn hilbert_decode(backend: Backend, planes: &mut [Plane], axes: usize) {
    backend.run(Hilbert::<DECODE> { planes, axes });
}

pub(super) const ENCODE: bool = true;
pub(super) const DECODE: bool = false;

struct Hilbert<'a, const TO_KEY: bool> {
    planes: &'a mut [Plane],
    axes: usize,
}

impl<const TO_KEY: bool> Kernel for Hilbert<'_, TO_KEY> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let parts = 0..size_of::<Plane>() / V::BYTES;
        match self.axes {
            1 => {}
            2 => four_states::<V, TO_KEY>(self.planes),
            3 => {
                for part in parts {
                    tracked_frame::<V, TO_KEY, 3>(self.planes, part * V::BYTES)
                }
            }
            4 => {
                for part in parts {
                    tracked_frame::<V, TO_KEY, 4>(self.planes, part * V::BYTES)
                }
            }
            _ if TO_KEY => skilling_encode::<V>(self.planes, self.axes),
            _ => skilling_decode::<V>(self.planes, self.axes),
        }
    }
}

/// Two axes: the lower levels can only be swapped, and reflected on both axes at once. A level's
/// work is one short chain, so all vectors of a plane advance together.
#[inline(always)]
fn four_states<V: Vector, const TO_KEY: bool>(planes: &mut [Plane]) {
    let mut states = [(V::zero(), V::zero()); 8];
    for [low, high] in planes.as_chunks_mut().0.iter_mut().rev() {
        for (part, (swapped, reflected)) in
            states[..size_of::<Plane>() / V::BYTES].iter_mut().enumerate()
        {
            let (low, high) = (&mut low[part * V::BYTES..], &mut high[part * V::BYTES..]);
            let (low_in, high_in) = (V::load(low), V::load(high));
            // The digit's low bit is x ^ y in any frame, and its high bit is x as the frame sees it.
            let digit_low = if TO_KEY { high_in ^ low_in } else { low_in };
            let high_out = high_in ^ *reflected ^ (*swapped & digit_low);
            let digit_high = if TO_KEY { high_out } else { high_in };
            high_out.store(high);
            (if TO_KEY { digit_low } else { high_out ^ digit_low }).store(low);
            *swapped = *swapped ^ !(digit_high ^ digit_low);
            *reflected = *reflected ^ (digit_high & digit_low);
        }
    }
}

/// A few axes: rather than turn all lower levels, keep track of what each position now holds.
///
/// The last position needs no record. It holds the axis that no other does, and each set bit of the
/// Gray code adds one reflection, so all reflections add up to the latest key bit. That also makes a
/// level's last key bit the XOR of its coordinates' bits, in any frame.
#[inline(always)]
fn tracked_frame<V: Vector, const TO_KEY: bool, const AXES: usize>(
    planes: &mut [Plane],
    at: usize,
) {
    // `frame[i][0]` says that position `i` is reflected, and `frame[i][a]` that it holds axis `a`.
    // Where none of the latter is set, it holds axis 0.
    let (mut frame, last) = ([[V::zero(); AXES]; AXES], AXES - 1);
    for (axis, position) in frame.iter_mut().enumerate().skip(1) {
        position[axis] = !V::zero();
    }
    let mut last_key_bit = V::zero();
    for level in planes.as_chunks_mut::<AXES>().0.iter_mut().rev() {
        let (mut input, mut output) = ([V::zero(); AXES], [V::zero(); AXES]);
        for i in 0..AXES {
            input[i] = V::load(&level[last - i][at..]);
        }
        let mut gray = [V::zero(); AXES];
        if TO_KEY {
            for i in 0..last {
                gray[i] = frame[i][0] ^ input[0];
                for axis in 1..AXES {
                    gray[i] = gray[i] ^ (frame[i][axis] & (input[0] ^ input[axis]));
                }
                last_key_bit = last_key_bit ^ gray[i];
                output[i] = last_key_bit;
            }
            output[last] = xor_all(&input);
            gray[last] = last_key_bit ^ output[last];
        } else {
            let mut unreflected = [V::zero(); AXES];
            for i in 0..AXES {
                gray[i] = if i == 0 { last_key_bit } else { input[i - 1] } ^ input[i];
                unreflected[i] = gray[i] ^ frame[i][0];
            }
            let of_last = input[last] ^ xor_all(&unreflected[..last]);
            for axis in 1..AXES {
                output[axis] = of_last;
                for i in 0..last {
                    output[axis] = output[axis] ^ (frame[i][axis] & (unreflected[i] ^ of_last));
                }
            }
            output[0] = input[last] ^ xor_all(&output[1..]);
        }
        for i in 0..AXES {
            output[i].store(&mut level[last - i][at..]);
        }
        let key = if TO_KEY { output } else { input };
        last_key_bit = key[last];

        let (first, others) = frame[..last].split_at_mut(1);
        let first = &mut first[0];
        first[0] = first[0] ^ gray[0];
        // For each field, where the first position differs from the last.
        let mut differ = [!V::zero(); AXES];
        differ[0] = key[last - 1];
        for (other, &bit) in others.iter_mut().zip(&gray[1..]) {
            for field in 0..AXES {
                (first[field], other[field]) = exchange_unless(bit, first[field], other[field]);
                differ[field] = differ[field] ^ other[field];
            }
            first[0] = first[0] ^ bit;
        }
        first[0] = first[0] ^ (gray[last] | differ[0]);
        for field in 1..AXES {
            first[field] = first[field] ^ (differ[field] & !gray[last]);
        }
    }
}

#[inline(always)]
fn xor_all<V: Vector>(vectors: &[V]) -> V {
    let mut sum = V::zero();
    for &vector in vectors {
        sum = sum ^ vector;
    }
    sum
}

#[inline(always)]
pub(super) fn exchange_unless<V: Vector>(keep: V, a: V, b: V) -> (V, V) {
    let differ = (a ^ b) & !keep;
    (a ^ differ, b ^ differ)
}

/// Any axes, by Skilling's steps themselves. A level is turned by each one above it, from the top.
#[inline(always)]
fn skilling_encode<V: Vector>(planes: &mut [Plane], axes: usize) {
    for end in (axes..planes.len()).step_by(axes).rev() {
        let (below, above) = planes.split_at_mut(end);
        turn::<V, ENCODE>(&mut below[end - axes..], above);
    }
    let mut key_bit = [V::zero(); 8];
    for plane in planes.iter_mut().rev() {
        for (part, key_bit) in key_bit[..size_of::<Plane>() / V::BYTES].iter_mut().enumerate() {
            *key_bit = *key_bit ^ V::load(&plane[part * V::BYTES..]);
            key_bit.store(&mut plane[part * V::BYTES..]);
        }
    }
}

#[inline(always)]
fn skilling_decode<V: Vector>(planes: &mut [Plane], axes: usize) {
    let mut above = [V::zero(); 8];
    for plane in planes.iter_mut().rev() {
        for (part, above) in above[..size_of::<Plane>() / V::BYTES].iter_mut().enumerate() {
            let key_bit = V::load(&plane[part * V::BYTES..]);
            (key_bit ^ *above).store(&mut plane[part * V::BYTES..]);
            *above = key_bit;
        }
    }
    for end in (axes..planes.len()).step_by(axes) {
        let (below, above) = planes.split_at_mut(end);
        turn::<V, DECODE>(&mut below[end - axes..], above);
    }
}

/// Applies to one level the steps of all the levels `above` it, or undoes them. Every step changes
/// axis 0, which therefore stays in registers.
#[inline(always)]
fn turn<V: Vector, const TO_KEY: bool>(level: &mut [Plane], mut above: &[Plane]) {
    let Some((first_plane, others)) = level.split_last_mut() else { return };
    let first = &mut [V::zero(); 8][..size_of::<Plane>() / V::BYTES];
    reflect(first, first_plane);
    while above.len() > others.len() {
        let bits;
        if TO_KEY {
            (above, bits) = above.split_at(above.len() - others.len() - 1);
            reflect(first, &bits[others.len()]);
            for slot in (0..others.len()).rev() {
                step(first, &mut others[slot], &bits[slot]);
            }
        } else {
            (bits, above) = above.split_at(others.len() + 1);
            for slot in 0..others.len() {
                step(first, &mut others[slot], &bits[slot]);
            }
            reflect(first, &bits[others.len()]);
        }
    }
    for (part, first) in first.iter().enumerate() {
        first.store(&mut first_plane[part * V::BYTES..]);
    }
}

/// The step of axis 0 itself.
#[inline(always)]
fn reflect<V: Vector>(first: &mut [V], bit: &Plane) {
    for (part, first) in first.iter_mut().enumerate() {
        *first = *first ^ V::load(&bit[part * V::BYTES..]);
    }
}

/// The step of another axis. It is its own inverse.
#[inline(always)]
fn step<V: Vector>(first: &mut [V], other: &mut Plane, bit: &Plane) {
    for (part, first) in first.iter_mut().enumerate() {
        let (at, before) = (part * V::BYTES, *first);
        let (bit, second) = (V::load(&bit[at..]), V::load(&other[at..]));
        let kept = (before ^ second) & bit;
        *first = (second ^ bit) ^ kept;
        (before ^ kept).store(&mut other[at..]);
    }
}
