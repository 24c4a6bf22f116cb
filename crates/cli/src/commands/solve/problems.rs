//! Each problem reads all of its input and gives the text of its answer.

use anyhow::{Result, bail};
use curvefold::Curve;
use curvefold::dragon::{Dragon, MAX_COUNTED_STEPS, count_squares};
use num_bigint::BigUint;

use super::input::Numbers;

const MAX_ORDER: u32 = 64;
const METRES_PER_CELL: u32 = 10;

pub fn z(input: &mut Numbers) -> Result<String> {
    let order = input.read("the order N", 0, MAX_ORDER)?;
    let last = ((1u128 << order) - 1) as u64;
    let row = input.read("the row r", 0, last)?;
    let column = input.read("the column c", 0, last)?;
    input.end("as the problem takes only N r c")?;
    // A curve has at least one bit. The one cell of order 0 is the first of order 1.
    Ok(Curve::morton(2, order.max(1))?.encode::<u128>(&[column, row])?.to_string())
}

pub fn walk(input: &mut Numbers) -> Result<String> {
    let side = input.read("the side n", 1, 1u128 << MAX_ORDER)?;
    if !side.is_power_of_two() {
        bail!(input.fault(format!("the side n must be a power of two, not {side}")));
    }
    let [x, y] = read_cell(input, "the step m", side.ilog2())?;
    input.end("as the problem takes only n m")?;
    Ok(format!("{} {}", u128::from(x) + 1, u128::from(y) + 1))
}

pub fn streets(input: &mut Numbers) -> Result<Vec<String>> {
    input.cases(|input| {
        let order = input.read("the order n", 1, MAX_ORDER)?;
        let house = read_cell(input, "the house h", order)?;
        let office = read_cell(input, "the office o", order)?;
        Ok(rounded_metres(house, office).to_string())
    })
}

pub fn dragon(input: &mut Numbers) -> Result<String> {
    let mut steps = 0;
    let dragons = input.cases(|input| {
        let x = input.read("the start x", -Dragon::MAX_START, Dragon::MAX_START)?;
        let y = input.read("the start y", -Dragon::MAX_START, Dragon::MAX_START)?;
        let direction = input.read("the direction d", 0, 3)?;
        let generation = input.read("the generation g", 0, MAX_COUNTED_STEPS.ilog2())?;
        let dragon = Dragon::new([x, y], direction, generation)?;
        steps += dragon.steps();
        if steps > MAX_COUNTED_STEPS {
            bail!(input.fault(format!(
                "generation {generation} brings the steps to {steps} in all, but the limit is \
                 {MAX_COUNTED_STEPS} (2^34)"
            )));
        }
        Ok(dragon)
    })?;
    Ok(count_squares(&dragons)?.to_string())
}

/// Reads a place along a Hilbert curve, counted from 1 and so up to 2^128, and gives its cell.
fn read_cell(input: &mut Numbers, name: &str, order: u32) -> Result<[u64; 2]> {
    let place = input.read(name, BigUint::from(1u8), BigUint::from(1u8) << (2 * order))?;
    let mut cell = [0; 2];
    Curve::hilbert(2, order.max(1))?.decode(u128::try_from(place - 1u8)?, &mut cell)?;
    Ok(cell)
}

/// In integers throughout: the nearest whole number to `d` is `(floor(2d) + 1) / 2`.
fn rounded_metres(from: [u64; 2], to: [u64; 2]) -> BigUint {
    let doubled =
        |axis: usize| BigUint::from(from[axis].abs_diff(to[axis])) * 2u8 * METRES_PER_CELL;
    ((doubled(0).pow(2) + doubled(1).pow(2)).sqrt() + 1u8) / 2u8
}
