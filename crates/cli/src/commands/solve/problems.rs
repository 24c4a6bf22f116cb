//! Each problem reads all of its input and gives its solution.

use std::io::{self, Write};

use curvefold::Curve;
use curvefold::dragon::{Dragon, count_squares};
use curvefold::internal::{MAX_COUNTED_STEPS, MAX_DRAGON_START};
use curvefold_base::Result;
use num_bigint::BigUint;

use super::input::Numbers;

const MAX_ORDER: u32 = 64;
const METRES_PER_CELL: u32 = 10;

/// An answer, with what a picture of it needs.
pub enum Solution {
    Z { order: u32, cell: [u64; 2], key: u128 },
    Walk { order: u32, cell: [u64; 2] },
    Streets(Vec<Trip>),
    Dragon { dragons: Vec<Dragon>, squares: u64 },
}

pub struct Trip {
    pub order: u32,
    pub house: [u64; 2],
    pub office: [u64; 2],
}

impl Solution {
    /// The contest's output.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Z { key, .. } => writeln!(out, "{key}"),
            Self::Walk { cell, .. } => {
                let [x, y] = cell.map(|coordinate| u128::from(coordinate) + 1);
                writeln!(out, "{x} {y}")
            }
            Self::Streets(trips) => {
                trips.iter().try_for_each(|trip| writeln!(out, "{}", trip.metres()))
            }
            Self::Dragon { squares, .. } => writeln!(out, "{squares}"),
        }
    }
}

impl Trip {
    /// In integers throughout: the nearest whole number to `d` is `(floor(2d) + 1) / 2`.
    pub fn metres(&self) -> BigUint {
        let cells = |axis: usize| BigUint::from(self.house[axis].abs_diff(self.office[axis]));
        let doubled = |axis| cells(axis) * 2u8 * METRES_PER_CELL;
        ((doubled(0).pow(2) + doubled(1).pow(2)).sqrt() + 1u8) / 2u8
    }
}

pub fn z(input: &mut Numbers) -> Result<Solution> {
    let order = input.read("the order N", 0, MAX_ORDER)?;
    let last = ((1u128 << order) - 1) as u64;
    let row = input.read("the row r", 0, last)?;
    let column = input.read("the column c", 0, last)?;
    input.end("as the problem takes only N r c")?;
    // A curve has at least one bit. The one cell of order 0 is the first of order 1.
    let key = Curve::morton(2, order.max(1))?.encode(&[column, row])?;
    Ok(Solution::Z { order, cell: [column, row], key })
}

pub fn walk(input: &mut Numbers) -> Result<Solution> {
    let side = input.read("the side n", 1, 1u128 << MAX_ORDER)?;
    if !side.is_power_of_two() {
        return Err(input.fault(format!("the side n must be a power of two, not {side}")));
    }
    let cell = read_cell(input, "the step m", side.ilog2())?;
    input.end("as the problem takes only n m")?;
    Ok(Solution::Walk { order: side.ilog2(), cell })
}

pub fn streets(input: &mut Numbers) -> Result<Solution> {
    let trips = input.cases(|input| {
        let order = input.read("the order n", 1, MAX_ORDER)?;
        let house = read_cell(input, "the house h", order)?;
        let office = read_cell(input, "the office o", order)?;
        Ok(Trip { order, house, office })
    })?;
    Ok(Solution::Streets(trips))
}

pub fn dragon(input: &mut Numbers) -> Result<Solution> {
    let mut steps = 0;
    let dragons = input.cases(|input| {
        let x = input.read("the start x", -MAX_DRAGON_START, MAX_DRAGON_START)?;
        let y = input.read("the start y", -MAX_DRAGON_START, MAX_DRAGON_START)?;
        let direction = input.read("the direction d", 0, 3)?;
        let generation = input.read("the generation g", 0, MAX_COUNTED_STEPS.ilog2())?;
        let dragon = Dragon::new(generation, [x, y], direction)?;
        steps += dragon.steps();
        if steps > MAX_COUNTED_STEPS {
            return Err(input.fault(format!(
                "generation {generation} brings the steps to {steps} in all, but the limit is \
                 {MAX_COUNTED_STEPS} (2^34)"
            )));
        }
        Ok(dragon)
    })?;
    Ok(Solution::Dragon { squares: count_squares(&dragons)?, dragons })
}

/// Reads a place along a Hilbert curve, counted from 1 and so up to 2^128, and gives its cell.
fn read_cell(input: &mut Numbers, name: &str, order: u32) -> Result<[u64; 2]> {
    let place = input.read(name, BigUint::from(1u8), BigUint::from(1u8) << (2 * order))?;
    let mut cell = [0; 2];
    Curve::hilbert(2, order.max(1))?.decode(u128::try_from(place - 1u8)?, &mut cell)?;
    Ok(cell)
}
