//! Any axes and bits, by Skilling's steps on whole words.

use crate::curve::Curve;
use crate::kind::CurveKind;
use crate::number::{Integer, MAX_KEY_BITS};

#[inline(never)]
pub(super) fn encode<C: Integer>(curve: &Curve, point: &[C]) -> u128 {
    let cell = &mut [0; MAX_KEY_BITS][..point.len()];
    for (word, coordinate) in cell.iter_mut().zip(point) {
        *word = coordinate.widen() as u64;
    }
    if curve.kind == CurveKind::Morton {
        return interleave(curve, cell);
    }
    for level in (1..curve.bits()).rev() {
        (0..cell.len()).for_each(|axis| turn_below(cell, level, axis));
    }
    let gray = interleave(curve, cell);
    (0..7).fold(gray, |key, step| key ^ key >> (1 << step))
}

#[inline(never)]
pub(super) fn decode<C: Integer>(curve: &Curve, key: u128, point: &mut [C]) {
    let cell = &mut [0; MAX_KEY_BITS][..point.len()];
    if curve.kind == CurveKind::Morton {
        deinterleave(curve, key, cell);
    } else {
        deinterleave(curve, key ^ key >> 1, cell);
        for level in 1..curve.bits() {
            (0..cell.len()).rev().for_each(|axis| turn_below(cell, level, axis));
        }
    }
    narrow(cell, point);
}

/// Below `level`, reflects axis 0 if `axis` has that level's bit, and else exchanges the two.
#[inline(always)]
fn turn_below(cell: &mut [u64], level: u32, axis: usize) {
    let below = (1 << level) - 1;
    let reflected = below & (cell[axis] >> level & 1).wrapping_neg();
    let exchanged = (cell[0] ^ cell[axis]) & (below ^ reflected);
    cell[0] ^= exchanged | reflected;
    cell[axis] ^= exchanged;
}

fn interleave(curve: &Curve, cell: &[u64]) -> u128 {
    let mut key = 0;
    for level in (0..curve.bits()).rev() {
        for slot in (0..cell.len()).rev() {
            key = key << 1 | u128::from(cell[curve.slot(slot)] >> level & 1);
        }
    }
    key
}

fn deinterleave(curve: &Curve, mut key: u128, cell: &mut [u64]) {
    for level in 0..curve.bits() {
        for slot in 0..cell.len() {
            cell[curve.slot(slot)] |= (key as u64 & 1) << level;
            key >>= 1;
        }
    }
}

#[inline(always)]
pub(super) fn narrow<C: Integer>(cell: &[u64], point: &mut [C]) {
    for (coordinate, &value) in point.iter_mut().zip(cell) {
        *coordinate = C::truncate(value.into());
    }
}
