//! One point at a time.
//!
//! Two and three axes with keys of up to 64 bits have fast paths. They are chosen by the point's
//! length, which is usually a constant at the call, so that the choice compiles away.

mod any_shape;
mod descent;
mod machine;
mod spread;
mod wide;

use core::array;

use crate::curve::Curve;
use crate::error::{Error, check_length};
use crate::form::{Form, Rule};
use crate::gilbert;
use crate::number::{Coordinate, Integer, Key, check_type};
use any_shape::narrow;
pub(crate) use descent::{Descent, decode_block};
use machine::{PLANE, SPACE};

impl Curve {
    /// The key of a point.
    ///
    /// # Errors
    ///
    /// If the point has the wrong length, a coordinate is negative or too large, or `K` cannot hold
    /// every key of this curve.
    #[inline]
    pub fn encode<K: Key>(&self, point: &[impl Coordinate]) -> Result<K, Error> {
        check_type::<K>(self.key_bits())?;
        self.check_point(point)?;
        Ok(encode(self, point))
    }

    /// Writes the point that has this key.
    ///
    /// # Errors
    ///
    /// If the point has the wrong length, the key is negative or too large, or `C` cannot hold
    /// every coordinate of this curve.
    #[inline]
    pub fn decode<C: Coordinate>(&self, key: impl Key, point: &mut [C]) -> Result<(), Error> {
        check_length("coordinates", point.len(), self.axes())?;
        check_type::<C>(self.bits())?;
        decode(self, self.check_key(key)?, point);
        Ok(())
    }
}

/// This and the functions below take input that is already checked.
#[inline(always)]
pub(crate) fn encode<C: Integer, K: Integer>(curve: &Curve, point: &[C]) -> K {
    let key = match (point.len(), curve.short_cube) {
        (2, Some(Rule::Hilbert)) => PLANE.encode(widen(point), curve.bits()),
        (3, Some(Rule::Hilbert)) => SPACE.encode(widen(point), curve.bits()),
        (2, Some(Rule::Morton)) => spread::interleave::<2>(widen(point)),
        (3, Some(Rule::Morton)) => spread::interleave::<3>(widen(point)),
        _ => return K::truncate(encode_any(curve, point)),
    };
    K::truncate(key.into())
}

#[inline(always)]
pub(crate) fn decode<C: Integer>(curve: &Curve, key: u128, point: &mut [C]) {
    let (bits, short_key) = (curve.bits(), key as u64);
    match (point.len(), curve.short_cube) {
        (2, Some(Rule::Hilbert)) => narrow(&decode_plane(short_key, bits), point),
        (3, Some(Rule::Hilbert)) => narrow(&SPACE.decode(short_key, bits), point),
        (2, Some(Rule::Morton)) => narrow(&spread::deinterleave::<2>(short_key), point),
        (3, Some(Rule::Morton)) => narrow(&spread::deinterleave::<3>(short_key), point),
        _ => decode_any(curve, key, point),
    }
}

#[inline(never)]
fn encode_any<C: Integer>(curve: &Curve, point: &[C]) -> u128 {
    match &curve.form {
        Form::Cube(rule) => any_shape::encode(*rule, curve.bits(), point),
        Form::Unequal(rule, widths) => descent::encode(*rule, widths, point),
        Form::Rectangle => gilbert::encode::<2>(curve.far_corner(), widen(point)),
        Form::Cuboid => gilbert::encode::<3>(curve.far_corner(), widen(point)),
    }
}

#[inline(never)]
fn decode_any<C: Integer>(curve: &Curve, key: u128, point: &mut [C]) {
    match &curve.form {
        Form::Cube(rule) => any_shape::decode(*rule, curve.bits(), key, point),
        Form::Unequal(rule, widths) => narrow(&decode_block(*rule, widths, key, 0).0, point),
        Form::Rectangle => narrow(&gilbert::decode::<2>(curve.far_corner(), key), point),
        Form::Cuboid => narrow(&gilbert::decode::<3>(curve.far_corner(), key), point),
    }
}

/// In two dimensions, each digit of the key swaps or reflects the levels below it, whatever came
/// before. So running XORs give the state at all levels at once, with no chain of look-ups.
#[inline(always)]
fn decode_plane(key: u64, bits: u32) -> [u64; 2] {
    let levels = (u64::MAX / 3) >> (64 - 2 * bits);
    let (high, low) = (key >> 1 & levels, key & levels);
    let changes = (high & low) << 1 | (high ^ low ^ levels);
    // At each level, the high bit says that it is reflected and the low bit that it is swapped.
    let states = (1..6).fold(changes >> 2, |sum, step| sum ^ sum >> (1 << step));
    let x = high ^ (states >> 1 & levels) ^ (states & low);
    [spread::gather::<2>(x), spread::gather::<2>(x ^ low)]
}

#[inline(always)]
fn widen<C: Integer, const N: usize>(point: &[C]) -> [u64; N] {
    array::from_fn(|axis| point[axis].widen() as u64)
}
