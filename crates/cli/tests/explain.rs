//! `solve --explain`. The tests read the printed steps back, and add them up by rules of their own.

mod common;

use std::collections::HashSet;

use common::{assert_mentions, curvefold};
use fastrand::Rng;
use num_bigint::BigUint;

/// The answer, and each table of the explanation as rows of cells, without its header.
fn explain(problem: &str, input: String) -> (String, String, Vec<Vec<Vec<String>>>) {
    let run = curvefold("solve --explain").arg(problem).write_stdin(input).assert().success();
    let [answer, text] = [&run.get_output().stdout, &run.get_output().stderr]
        .map(|bytes| String::from_utf8(bytes.clone()).unwrap());
    let cells = |line: &str| {
        line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(String::from).collect()
    };
    let is_table =
        |block: &&str| ["  level ", "  generation ", "  y "].iter().any(|s| block.starts_with(s));
    let tables = text.split("\n\n").filter(is_table);
    let tables = tables.map(|table| table.lines().skip(1).map(cells).collect()).collect();
    (answer, text, tables)
}

/// The value of `2 × 16` or `3 × 4^40`.
fn product(text: &str) -> u128 {
    let (count, size) = text.split_once(" × ").unwrap();
    let size =
        size.strip_prefix("4^").map_or(size.parse(), |bits| bits.parse().map(|b| 4u128.pow(b)));
    count.parse::<u128>().unwrap() * size.unwrap()
}

fn below(rng: &mut Rng, bits: u32) -> u128 {
    rng.u128(..).unbounded_shr(128 - bits)
}

/// Follows a Hilbert table with the textbook's four states. Gives the key and the cell, from 1.
fn follow(table: &[Vec<String>]) -> (u128, [u128; 2]) {
    let (mut swapped, mut reflected, mut key, mut cell) = (false, false, 0, [1, 1]);
    for (row, bits) in table.iter().zip((0..table.len()).rev()) {
        let [_, _, turn, quarter, skipped, total, corner] = &row[..] else { panic!("{row:?}") };
        let turns = ["↑→↓ upright", "→↑← mirrored in /", "↓←↑ upside down", "←↓→ mirrored in \\"];
        assert_eq!(turn, turns[usize::from(swapped) + 2 * usize::from(reflected)]);
        let index = (product(skipped) >> (2 * bits)) as usize;
        let (x, y) = [(0, 0), (0, 1), (1, 1), (1, 0)][index];
        let [x, y] =
            if swapped { [y, x] } else { [x, y] }.map(|half| half ^ usize::from(reflected));
        let name = format!("{} {}", ["bottom", "top"][y], ["left", "right"][x]);
        assert!(quarter.starts_with(&(index + 1).to_string()) && quarter.ends_with(&name));
        key += product(skipped);
        cell = [cell[0] + ((x as u128) << bits), cell[1] + ((y as u128) << bits)];
        assert_eq!((total, corner), (&key.to_string(), &format!("{}, {}", cell[0], cell[1])));
        swapped ^= index == 0 || index == 3;
        reflected ^= index == 3;
    }
    (key, cell)
}

#[test]
fn the_levels_of_z_add_up_to_the_answer() {
    let mut rng = Rng::with_seed(1);
    for order in 1..=64 {
        let [row, column] = [(); 2].map(|()| below(&mut rng, order));
        let (answer, _, tables) = explain("z", format!("{order} {row} {column}"));
        let (mut total, mut spelt) = (0, [0, 0]);
        for line in &tables[0] {
            let bits = [&line[2], &line[3]].map(|bit| bit.parse::<u128>().unwrap());
            spelt = [2 * spelt[0] + bits[0], 2 * spelt[1] + bits[1]];
            let names =
                ["1st, top left", "2nd, top right", "3rd, bottom left", "4th, bottom right"];
            assert_eq!(line[4], names[(2 * bits[0] + bits[1]) as usize]);
            total += product(&line[5]);
            assert_eq!(line[6], total.to_string());
        }
        assert_eq!((tables[0].len(), spelt), (order as usize, [row, column]));
        assert_eq!(answer, format!("{total}\n"));
    }
}

#[test]
fn the_levels_of_a_walk_lead_to_the_answer() {
    let mut rng = Rng::with_seed(2);
    for order in 1..=64 {
        let key = below(&mut rng, 2 * order);
        let (answer, _, tables) = explain("walk", format!("{} {}", 1u128 << order, key + 1));
        let (skipped, [x, y]) = follow(&tables[0]);
        assert_eq!((skipped, answer), (key, format!("{x} {y}\n")));
    }
}

#[test]
fn the_two_houses_and_the_rounding_give_each_distance() {
    let mut rng = Rng::with_seed(3);
    let cases = Vec::from_iter((0..256).map(|case| {
        let order = case % 64 + 1;
        (order, [(); 2].map(|()| below(&mut rng, 2 * order)))
    }));
    let lines = cases.iter().map(|(order, [h, o])| format!("\n{order} {} {}", h + 1, o + 1));
    let (answers, text, tables) = explain("streets", format!("256{}", String::from_iter(lines)));
    let distances =
        Vec::from_iter(text.split("\n\n").filter(|block| block.contains("the distance")));
    assert_eq!((answers.lines().count(), distances.len()), (256, 256));
    for (case, answer) in answers.lines().enumerate() {
        let [(house, from), (office, to)] = [0, 1].map(|end| follow(&tables[2 * case + end]));
        assert_eq!([house, office], cases[case].1);
        let side = |axis: usize| BigUint::from(10 * from[axis].abs_diff(to[axis]));
        let (square, metres) =
            (side(0).pow(2) + side(1).pow(2), answer.parse::<BigUint>().unwrap());
        let ending = match square.cmp(&metres.pow(2)) {
            std::cmp::Ordering::Equal => format!("exactly {metres} m"),
            std::cmp::Ordering::Less => format!(
                "above {}.5² = {}.25, so it rounds up to {metres} m",
                &metres - 1u8,
                metres.pow(2) - &metres
            ),
            std::cmp::Ordering::Greater => format!(
                "below {metres}.5² = {}.25, so it rounds down to {metres} m",
                metres.pow(2) + &metres
            ),
        };
        assert!(&square + &metres >= metres.pow(2) && square <= metres.pow(2) + &metres);
        assert_mentions(distances[case], &[&format!("√{square} m"), &ending]);
    }
}

#[test]
fn the_generations_draw_the_squares_that_are_listed() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..24 {
        let starts = [(); 3].map(|()| [rng.i64(-3..3), rng.i64(-3..3)]);
        let lines = starts.map(|[x, y]| format!("\n{x} {y} {} {}", rng.u8(..4), rng.u8(..=5)));
        let (answer, _, tables) = explain("dragon", format!("3{}", lines.concat()));
        let mut visited = HashSet::<[i64; 2]>::from(starts);
        for (table, [mut x, mut y]) in tables.iter().zip(starts) {
            let mut so_far = Vec::new();
            for row in table {
                let [.., added, steps, end] = &row[..] else { panic!("{row:?}") };
                let turned = so_far.iter().rev().map(|digit| b'0' + (digit + 1) % 4);
                assert!(so_far.is_empty() || turned.eq(added.bytes()), "{row:?}");
                for digit in added.bytes().map(|digit| digit - b'0') {
                    let [dx, dy] = [[1, 0], [0, -1], [-1, 0], [0, 1]][usize::from(digit)];
                    [x, y] = [x + dx, y + dy];
                    visited.insert([x, y]);
                    so_far.push(digit);
                }
                assert_eq!((steps, end), (&so_far.len().to_string(), &format!("{x}, {y}")));
            }
        }
        let counts = |&[x, y]: &[i64; 2]| {
            [[x + 1, y], [x, y + 1], [x + 1, y + 1]].iter().all(|at| visited.contains(at))
        };
        let rows = tables.get(3).into_iter().flatten();
        let listed = rows
            .flat_map(|row| row[1].split(", ").map(|x| [x, &row[0]].map(|at| at.parse().unwrap())));
        let listed: HashSet<[i64; 2]> = listed.collect();
        assert_eq!(listed, visited.iter().copied().filter(counts).collect());
        assert_eq!(answer, format!("{}\n", listed.len()));
    }
}

#[test]
fn a_long_dragon_is_shortened() {
    let (answer, text, tables) = explain("dragon", "1  0 0 0 16".into());
    assert_eq!((tables[0].len(), tables[1].len()), (17, 25));
    assert_eq!(tables[0][16][1], "01212321…23032321");
    assert_eq!(tables[1][24][3], answer.trim());
    assert!(text.lines().all(|line| line.chars().count() <= 110), "{text}");
    let (answer, text, tables) = explain("dragon", "1  0 0 0 28".into());
    assert_mentions(&text, &["not listed", answer.trim()]);
    assert_eq!(tables.len(), 1);
}

#[test]
fn the_smallest_and_the_largest_cases_are_explained() {
    let (side, cells) = ("18446744073709551616", "340282366920938463463374607431768211456");
    for (problem, input, ending) in [
        ("z", "0 0 0".into(), "before it: 0.".into()),
        ("walk", "1 1".into(), "step 1 is at 1, 1.".into()),
        ("walk", format!("{side} {cells}"), format!("step {cells} is at {side}, 1.")),
        ("streets", "0".into(), String::new()),
        ("dragon", "0".into(), "squares: 0.".into()),
    ] {
        assert!(explain(problem, input).1.trim_end().ends_with(&ending));
    }
}
