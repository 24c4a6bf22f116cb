//! From a float to the cell that holds it, in operations that vectorise on any CPU.

/// Adding this rounds a smaller value into the mantissa. A cast would not vectorise.
const SHIFT: f64 = (1u64 << 52) as f64;

/// The floor of a value that is not negative, capped at `last`, as a float and as an integer.
#[inline(always)]
pub(crate) fn floor_within(value: f64, last: u32) -> (f64, u64) {
    let value = if value < f64::from(last) { value } else { f64::from(last) };
    let nearest = value + SHIFT;
    let floor = nearest - if nearest - SHIFT > value { 1.0 } else { 0.0 };
    (floor - SHIFT, floor.to_bits() - SHIFT.to_bits())
}

/// The floor of any value, held within `0..=last`.
#[inline(always)]
pub(crate) fn floor_to_cell(value: f64, last: u32) -> u32 {
    floor_within(at_least_zero(value), last).1 as u32
}

/// This also turns NaN into 0.
#[inline(always)]
pub(crate) fn at_least_zero(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}
