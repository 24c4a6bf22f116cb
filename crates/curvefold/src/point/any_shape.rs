//! Any axes and bits, by Skilling's steps on whole words.

use crate::form::Rule;
use crate::number::{Integer, MAX_KEY_BITS};

pub(super) fn encode<C: Integer>(rule: Rule, bits: u32, point: &[C]) -> u128 {
    let cell = &mut [0; MAX_KEY_BITS][..point.len()];
    for (word, coordinate) in cell.iter_mut().zip(point) {
        *word = coordinate.widen() as u64;
    }
    match rule {
        Rule::Hilbert => {
            turn(cell, bits);
            let gray = interleave(rule, bits, cell);
            (0..7).fold(gray, |key, step| key ^ key >> (1 << step))
        }
        Rule::Morton => interleave(rule, bits, cell),
    }
}

pub(super) fn decode<C: Integer>(rule: Rule, bits: u32, key: u128, point: &mut [C]) {
    let cell = &mut [0; MAX_KEY_BITS][..point.len()];
    match rule {
        Rule::Hilbert => {
            deinterleave(rule, bits, key ^ key >> 1, cell);
            turn_back(cell, bits);
        }
        Rule::Morton => deinterleave(rule, bits, key, cell),
    }
    narrow(cell, point);
}

/// Turns a cell into the words that interleave to the Gray code of its Hilbert key.
#[inline]
pub(super) fn turn(cell: &mut [u64], bits: u32) {
    for level in (1..bits).rev() {
        (0..cell.len()).for_each(|axis| turn_below(cell, level, axis));
    }
}

#[inline]
pub(super) fn turn_back(cell: &mut [u64], bits: u32) {
    for level in 1..bits {
        (0..cell.len()).rev().for_each(|axis| turn_below(cell, level, axis));
    }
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

fn interleave(rule: Rule, bits: u32, cell: &[u64]) -> u128 {
    let mut key = 0;
    for level in (0..bits).rev() {
        for slot in (0..cell.len()).rev() {
            key = key << 1 | u128::from(cell[rule.slot(slot, cell.len())] >> level & 1);
        }
    }
    key
}

fn deinterleave(rule: Rule, bits: u32, mut key: u128, cell: &mut [u64]) {
    for level in 0..bits {
        for slot in 0..cell.len() {
            cell[rule.slot(slot, cell.len())] |= (key as u64 & 1) << level;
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
