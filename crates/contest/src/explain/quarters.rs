//! Explains the problems that go down through quarters: `z`, `walk` and `streets`.

use super::part::Part;
use crate::place::{Level, ORDINALS, Place};
use crate::problems::Trip;

/// A side of more than 2^this is written as a power, and so are its cells.
const MAX_PLAIN_BITS: u32 = 15;

const HILBERT_RULE: [&str; 3] = [
    "The curve fills one quarter of a square before it enters the next, so whole quarters can be skipped.",
    "In each quarter it is a small copy of itself, upright, mirrored in a diagonal or upside down.",
    "The arrows lead from quarter to quarter. The corner is the chosen quarter's bottom left cell.",
];

pub fn z(place: Place) -> Part {
    let [column, row] = place.cell();
    let binary = |value: u64| format!("{value:0width$b}", width = place.order as usize);
    let line = |(level, number): (Level, u32)| {
        let [right, down] = level.halves(level.skipped);
        vec![
            number.to_string(),
            side(level.bits + 1),
            u8::from(down).to_string(),
            u8::from(right).to_string(),
            quarter(&level, [right, !down]),
            skipped(&level),
            level.total.to_string(),
        ]
    };
    Part {
        heading: format!("Row {row}, column {column} of a grid of side {}", side(place.order)),
        opening: vec![
            "Z order takes a square's quarters as top left, top right, bottom left, bottom right.".into(),
            "It is never turned or mirrored, and fills each before the next, so whole quarters can be skipped.".into(),
            format!(
                "In binary the row is {} and the column is {}. Each level takes the next bit of both.",
                binary(row),
                binary(column)
            ),
        ],
        columns: &["level", "side", "row bit", "column bit", "quarter", "cells skipped", "total"],
        rows: place.levels().zip(1..).map(line).collect(),
        closing: vec![format!("The answer is the total of the cells that come before it: {}.", place.key)],
    }
}

pub fn walk(place: Place) -> Part {
    let heading = format!("Step {} on a grid of side {}", place.number(), side(place.order));
    hilbert(heading, "Step", place, &HILBERT_RULE)
}

/// The rule is told once, with the first house.
pub fn building(case: usize, name: &str, place: Place) -> Part {
    let heading = format!(
        "Case {case}: the {name} is number {}, in a city of side {}",
        place.number(),
        side(place.order)
    );
    hilbert(
        heading,
        "Number",
        place,
        if (case, name) == (1, "house") { &HILBERT_RULE } else { &[] },
    )
}

fn hilbert(heading: String, noun: &str, place: Place, rule: &[&str]) -> Part {
    let line = |(level, number): (Level, u32)| {
        let [x, y] = place.counted(level.quarters[level.skipped]);
        vec![
            number.to_string(),
            side(level.bits + 1),
            orientation(&level),
            quarter(&level, level.halves(level.skipped)),
            skipped(&level),
            level.total.to_string(),
            format!("{x}, {y}"),
        ]
    };
    let (number, [x, y]) = (place.number(), place.counted(place.cell()));
    let goal =
        format!("{noun}s count from 1, so the cells to skip are {number} − 1 = {}.", place.key);
    Part {
        heading,
        opening: rule.iter().map(|&line| line.into()).chain([goal]).collect(),
        columns: &["level", "side", "the curve is", "quarter", "cells skipped", "total", "corner"],
        rows: place.levels().zip(1..).map(line).collect(),
        closing: vec![format!(
            "One cell is left, so {} {number} is at {x}, {y}.",
            noun.to_lowercase()
        )],
    }
}

pub fn distance(case: usize, trip: &Trip) -> Part {
    let ([across, up], square, metres) = (trip.offsets(), trip.squared_metres(), trip.metres());
    let (root, exact) = (square.sqrt(), square.sqrt().pow(2) == square);
    let halfway = format!("{root}.5² = {}.25", root.pow(2) + &root);
    let rounding = match (exact, metres == root) {
        (true, _) => format!("That is exactly {metres} m."),
        (_, true) => format!(
            "{square} is above {root}² and below {halfway}, so it rounds down to {metres} m."
        ),
        _ => format!(
            "{square} is below {metres}² and above {halfway}, so it rounds up to {metres} m."
        ),
    };
    Part {
        heading: format!("Case {case}: the distance"),
        closing: vec![
            format!("At 10 m a cell, the two are {across} m apart in x and {up} m in y."),
            format!("The straight line is √({across}² + {up}²) = √{square} m."),
            rounding,
        ],
        ..Part::default()
    }
}

fn side(bits: u32) -> String {
    if bits > MAX_PLAIN_BITS { format!("2^{bits}") } else { (1u32 << bits).to_string() }
}

fn skipped(&Level { bits, skipped, .. }: &Level) -> String {
    match bits {
        ..=MAX_PLAIN_BITS => format!("{skipped} × {}", 1u32 << (2 * bits)),
        _ => format!("{skipped} × 4^{bits}"),
    }
}

fn quarter(level: &Level, [is_right, is_top]: [bool; 2]) -> String {
    let (row, column) = (["bottom", "top"], ["left", "right"]);
    format!(
        "{}, {} {}",
        ORDINALS[level.skipped],
        row[usize::from(is_top)],
        column[usize::from(is_right)]
    )
}

/// Which way up a Hilbert curve is follows from the quarters where it starts and ends.
fn orientation(level: &Level) -> String {
    let name = match (level.halves(0), level.halves(3)) {
        ([false, _], [true, _]) => "upright",
        ([false, _], [false, _]) => "mirrored in /",
        ([true, _], [true, _]) => "mirrored in \\",
        ([true, _], [false, _]) => "upside down",
    };
    let arrow = |&[from, to]: &[[u64; 2]; 2]| match (from[0] == to[0], from < to) {
        (true, true) => '↑',
        (true, false) => '↓',
        (false, true) => '→',
        (false, false) => '←',
    };
    format!("{} {name}", String::from_iter(level.quarters.array_windows().map(arrow)))
}
