//! Each problem reads all of its input and gives its solution.

use std::io::{self, Write};

use curvefold::dragon::{Dragon, count_squares};
use curvefold::internal::{CurveKind, MAX_COUNTED_STEPS, MAX_DRAGON_START};
use curvefold_base::Result;
use num_bigint::BigUint;

use crate::input::Numbers;
use crate::place::Place;

const MAX_ORDER: u32 = 64;
const METRES_PER_CELL: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Z,
    Walk,
    Streets,
    Dragon,
}

impl Problem {
    pub const ALL: [Self; 4] = [Self::Z, Self::Walk, Self::Streets, Self::Dragon];

    pub fn name(self) -> &'static str {
        match self {
            Self::Z => "z",
            Self::Walk => "walk",
            Self::Streets => "streets",
            Self::Dragon => "dragon",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|problem| problem.name().eq_ignore_ascii_case(name))
    }

    /// What it reads and what it asks, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Z => {
                "N r c: when Z order visits row r, column c of a grid of side 2^N (BOJ 1074)"
            }
            Self::Walk => "n m: the m-th cell of the Hilbert curve on a grid of side n (BOJ 14956)",
            Self::Streets => {
                "A count, then n h o for each: the distance between two cells of a Hilbert curve \
                 (BOJ 5405)"
            }
            Self::Dragon => {
                "A count, then x y d g for each: the squares with all corners on the dragons \
                 (BOJ 15685)"
            }
        }
    }

    pub fn solve(self, input: &str) -> Result<Solution> {
        let input = &mut Numbers::new(input);
        match self {
            Self::Z => z(input),
            Self::Walk => walk(input),
            Self::Streets => streets(input),
            Self::Dragon => dragon(input),
        }
    }
}

/// An answer, with what its explanation and its picture need.
pub enum Solution {
    Z(Place),
    Walk(Place),
    Streets(Vec<Trip>),
    Dragon { dragons: Vec<Dragon>, squares: u64 },
}

pub struct Trip {
    order: u32,
    /// Of the house, and of the office.
    keys: [u128; 2],
}

/// What one part of an explanation is about. Cases count from 1.
pub(crate) enum Subject<'a> {
    Z(Place),
    Walk(Place),
    Building { case: usize, name: &'static str, place: Place },
    Distance { case: usize, trip: &'a Trip },
    Dragon { dragon: Dragon, index: usize },
    Squares { dragons: &'a [Dragon], count: u64 },
}

impl Solution {
    /// The contest's output.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Z(place) => writeln!(out, "{}", place.key),
            Self::Walk(place) => {
                let [x, y] = place.counted(place.cell());
                writeln!(out, "{x} {y}")
            }
            Self::Streets(trips) => {
                trips.iter().try_for_each(|trip| writeln!(out, "{}", trip.metres()))
            }
            Self::Dragon { squares, .. } => writeln!(out, "{squares}"),
        }
    }

    /// The number of parts in the explanation.
    pub fn parts(&self) -> usize {
        match self {
            Self::Z(_) | Self::Walk(_) => 1,
            Self::Streets(trips) => 3 * trips.len(),
            Self::Dragon { dragons, .. } => dragons.len() + 1,
        }
    }

    pub(crate) fn subject(&self, part: usize) -> Subject<'_> {
        match self {
            &Self::Z(place) => Subject::Z(place),
            &Self::Walk(place) => Subject::Walk(place),
            Self::Streets(trips) => {
                let (case, trip) = (part / 3 + 1, &trips[part / 3]);
                match part % 3 {
                    0 => Subject::Building { case, name: "house", place: trip.ends()[0] },
                    1 => Subject::Building { case, name: "office", place: trip.ends()[1] },
                    _ => Subject::Distance { case, trip },
                }
            }
            Self::Dragon { dragons, squares } => match dragons.get(part) {
                Some(&dragon) => Subject::Dragon { dragon, index: part },
                None => Subject::Squares { dragons, count: *squares },
            },
        }
    }
}

impl Trip {
    pub(crate) fn ends(&self) -> [Place; 2] {
        self.keys.map(|key| Place { kind: CurveKind::Hilbert, order: self.order, key })
    }

    /// In metres, along each axis.
    pub(crate) fn offsets(&self) -> [BigUint; 2] {
        let [house, office] = self.ends().map(|place| place.cell());
        [0, 1].map(|axis| BigUint::from(house[axis].abs_diff(office[axis])) * METRES_PER_CELL)
    }

    pub(crate) fn squared_metres(&self) -> BigUint {
        self.offsets().iter().map(|offset| offset.pow(2)).sum()
    }

    /// In integers throughout: the nearest whole number to `d` is `(floor(2d) + 1) / 2`.
    pub(crate) fn metres(&self) -> BigUint {
        ((self.squared_metres() * 4u8).sqrt() + 1u8) / 2u8
    }
}

fn z(input: &mut Numbers) -> Result<Solution> {
    let order = input.read("the order N", 0, MAX_ORDER)?;
    let last = ((1u128 << order) - 1) as u64;
    let row = input.read("the row r", 0, last)?;
    let column = input.read("the column c", 0, last)?;
    input.end("as the problem takes only N r c")?;
    Ok(Solution::Z(Place::of_cell(CurveKind::Morton, order, [column, row])))
}

fn walk(input: &mut Numbers) -> Result<Solution> {
    let side = input.read("the side n", 1, 1u128 << MAX_ORDER)?;
    if !side.is_power_of_two() {
        return Err(input.fault(format!("the side n must be a power of two, not {side}")));
    }
    let key = read_key(input, "the step m", side.ilog2())?;
    input.end("as the problem takes only n m")?;
    Ok(Solution::Walk(Place { kind: CurveKind::Hilbert, order: side.ilog2(), key }))
}

fn streets(input: &mut Numbers) -> Result<Solution> {
    let trips = input.cases(|input| {
        let order = input.read("the order n", 1, MAX_ORDER)?;
        let house = read_key(input, "the house h", order)?;
        let office = read_key(input, "the office o", order)?;
        Ok(Trip { order, keys: [house, office] })
    })?;
    Ok(Solution::Streets(trips))
}

fn dragon(input: &mut Numbers) -> Result<Solution> {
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

/// Reads a place along a Hilbert curve, counted from 1 and so up to 2^128, and gives its key.
fn read_key(input: &mut Numbers, name: &str, order: u32) -> Result<u128> {
    let place = input.read(name, BigUint::from(1u8), BigUint::from(1u8) << (2 * order))?;
    Ok(u128::try_from(place - 1u8)?)
}
