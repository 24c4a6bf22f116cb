//! Explains the `dragon` problem: each dragon's generations, and then the squares.

use curvefold::dragon::Dragon;
use curvefold_base::words::{count, some_of};

use super::part::Part;
use crate::squares;

/// Of more directions than twice this, only so many at each end are shown.
const SHOWN_DIRECTIONS: u64 = 8;
/// The rows of squares after these share one line.
pub const LISTED_ROWS: usize = 24;
/// Listing the squares walks the dragons, which counting them does not.
const MAX_LISTED_STEPS: u64 = 1 << 20;

const RULE: [&str; 3] = [
    "The directions 0, 1, 2 and 3 are right, up, left and down, and y grows downwards.",
    "Each generation adds the steps so far again, turned clockwise (−1) and walked backwards (+2).",
    "So it reverses the directions and adds 1 to each; after 3 comes 0.",
];

/// As in "from 3, 3 heading right, generation 1".
pub fn in_words(dragon: Dragon) -> String {
    let ([x, y], generation) = (vertex(dragon, 0), dragon.steps().ilog2());
    let heading = ["right", "up", "left", "down"][usize::from(heading(dragon, 0))];
    format!("from {x}, {y} heading {heading}, generation {generation}")
}

/// The rule is told once, with the first dragon.
pub fn generations(index: usize, dragon: Dragon) -> Part {
    let line = |generation: u32| {
        let (steps, before) = (1 << generation, 1 << generation >> 1);
        let [x, y] = vertex(dragon, steps);
        vec![
            generation.to_string(),
            directions(dragon, before, |index| index),
            directions(dragon, before, |index| before - 1 - index),
            directions(dragon, steps - before, |index| before + index),
            steps.to_string(),
            format!("{x}, {y}"),
        ]
    };
    let all = directions(dragon, dragon.steps(), |index| index);
    Part {
        heading: format!("Dragon {}: {}", index + 1, in_words(dragon)),
        opening: RULE.iter().filter(|_| index == 0).map(|&line| line.into()).collect(),
        columns: &["generation", "so far", "reversed", "new steps", "steps", "ends at"],
        rows: (0..=dragon.steps().ilog2()).map(line).collect(),
        closing: vec![format!("It takes {}: {all}.", count(dragon.steps(), "step"))],
    }
}

pub fn squares(dragons: &[Dragon], answer: u64) -> Part {
    let rule =
        "A square counts if each of its four corners is on some dragon. Its sides need not be.";
    let (method, listed) = match squares::steps(dragons) {
        ..=MAX_LISTED_STEPS => {
            ("Each is named here by its top left corner.", squares::list(dragons))
        }
        _ => (
            "Above 2^20 steps they are not listed. They are counted on bitmaps, a tile at a time.",
            vec![],
        ),
    };
    let (mut rows, mut total) = (Vec::new(), 0);
    let mut add = |y: String, xs: String, squares: usize| {
        total += squares;
        rows.push(vec![y, xs, squares.to_string(), total.to_string()]);
    };
    let by_row = Vec::from_iter(listed.chunk_by(|a, b| a[1] == b[1]));
    let (shown, rest) = by_row.split_at(by_row.len().min(LISTED_ROWS));
    for row in shown {
        add(row[0][1].to_string(), some_of(row.iter().map(|[x, _]| x)), row.len());
    }
    if !rest.is_empty() {
        add(
            "…".into(),
            count(rest.len() as u64, "more row"),
            rest.iter().map(|row| row.len()).sum(),
        );
    }
    Part {
        heading: "The squares".into(),
        opening: vec![rule.into(), method.into()],
        columns: &["y", "x", "squares", "total"],
        rows,
        closing: vec![format!("The answer is the number of such squares: {answer}.")],
    }
}

/// The directions of `count` steps, as digits. `step` says which each of them is.
fn directions(dragon: Dragon, count: u64, step: impl Fn(u64) -> u64) -> String {
    let digits = |from: u64, to: u64| -> String {
        (from..to).map(|index| char::from(b'0' + heading(dragon, step(index)))).collect()
    };
    match count > 2 * SHOWN_DIRECTIONS {
        true => {
            format!("{}…{}", digits(0, SHOWN_DIRECTIONS), digits(count - SHOWN_DIRECTIONS, count))
        }
        false => digits(0, count),
    }
}

fn vertex(dragon: Dragon, step: u64) -> [i64; 2] {
    dragon.vertex(step).expect("the step is the dragon's")
}

fn heading(dragon: Dragon, step: u64) -> u8 {
    dragon.heading(step).expect("the step is the dragon's")
}
