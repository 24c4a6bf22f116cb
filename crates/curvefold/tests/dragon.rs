//! The dragon, against its geometric rule and a brute-force count.

use std::collections::{HashMap, HashSet};

use curvefold::ErrorKind;
use curvefold::dragon::{Dragon, Turn, count_squares};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Point = [i64; 2];

const FAR: i64 = 1 << 62;
const MAX_GENERATION: u32 = 62;

/// A quarter turn clockwise on a screen, where y grows downwards.
fn turn_about([cx, cy]: Point, [x, y]: Point) -> Point {
    [cx - (y - cy), cy + (x - cx)]
}

fn by_the_rule([x, y]: Point, direction: u8, generation: u32) -> Vec<Point> {
    let second = [[x + 1, y], [x, y - 1], [x - 1, y], [x, y + 1]][usize::from(direction)];
    let mut curve = vec![[x, y], second];
    for _ in 0..generation {
        let (&end, rest) = curve.split_last().unwrap();
        let turned: Vec<_> = rest.iter().rev().map(|&point| turn_about(end, point)).collect();
        curve.extend(turned);
    }
    curve
}

#[track_caller]
fn assert_count_is_brute_force(curves: &[(Point, u8, u32)]) {
    let visited: HashSet<_> = curves.iter().flat_map(|&(s, d, g)| by_the_rule(s, d, g)).collect();
    let squares = visited.iter().filter(|&&[x, y]| {
        [[x + 1, y], [x, y + 1], [x + 1, y + 1]].iter().all(|corner| visited.contains(corner))
    });
    let dragons: Vec<_> = curves.iter().map(|&(s, d, g)| Dragon::new(g, s, d).unwrap()).collect();
    assert_eq!(count_squares(&dragons), Ok(squares.count() as u64), "{curves:?}");
}

#[test]
fn vertices_follow_the_geometric_rule() {
    for (direction, start) in (0..).zip([[0, 0], [-7, 3], [-FAR, FAR], [FAR, FAR]]) {
        for generation in 0..=10 {
            let expected = by_the_rule(start, direction, generation);
            let dragon = Dragon::new(generation, start, direction).unwrap();
            assert_eq!(dragon.vertices().collect::<Vec<_>>(), expected);
            assert_eq!(dragon.vertices().size_hint(), (expected.len(), Some(expected.len())));
            assert_eq!(dragon.vertices().last().as_ref(), expected.last());
            assert!(dragon.vertices().step_by(5).eq(expected.iter().copied().step_by(5)));
            assert!((0..=dragon.steps()).map(|step| dragon.vertex(step).unwrap()).eq(expected));
        }
    }
}

/// Small dragons in every direction, each with its vertices by the rule.
fn small_dragons() -> impl Iterator<Item = (Dragon, Vec<Point>)> {
    (0..).zip([[0, 0], [-7, 4], [-FAR, FAR], [FAR, FAR]]).flat_map(|(direction, start)| {
        (0..=9).map(move |generation| {
            let dragon = Dragon::new(generation, start, direction).unwrap();
            (dragon, by_the_rule(start, direction, generation))
        })
    })
}

#[test]
fn headings_turns_and_boxes_follow_the_geometric_rule() {
    for (dragon, curve) in small_dragons() {
        for (step, edge) in (0..).zip(curve.windows(2)) {
            assert_eq!(by_the_rule(edge[0], dragon.heading(step).unwrap(), 0), edge);
        }
        for (step, corner) in (1..).zip(curve.windows(3)) {
            // Going left, the way back lies a quarter anticlockwise of the way on.
            let is_left = turn_about(corner[1], corner[0]) == corner[2];
            assert_eq!(dragon.turn(step), Ok(Some(if is_left { Turn::Left } else { Turn::Right })));
        }
        assert_eq!([dragon.turn(0), dragon.turn(dragon.steps())], [Ok(None), Ok(None)]);
        let along = |axis: usize| curve.iter().map(move |vertex| vertex[axis]);
        let least = [0, 1].map(|axis| along(axis).min().unwrap());
        let greatest = [0, 1].map(|axis| along(axis).max().unwrap());
        assert_eq!(dragon.bounding_box(), [least, greatest]);
    }
}

#[test]
fn inverses_find_every_vertex_and_edge_and_no_other() {
    for (dragon, curve) in small_dragons() {
        let (mut visits, mut edges) = (HashMap::<_, Vec<u64>>::new(), HashMap::new());
        (0..).zip(&curve).for_each(|(step, &vertex)| visits.entry(vertex).or_default().push(step));
        for (step, edge) in (0..).zip(curve.windows(2)) {
            edges.extend([((edge[0], edge[1]), step), ((edge[1], edge[0]), step)]);
        }
        let [[left, top], [right, bottom]] = dragon.bounding_box();
        for from in (left - 2..right + 3).flat_map(|x| (top - 2..bottom + 3).map(move |y| [x, y])) {
            assert!(dragon.steps_at(from).eq(visits.remove(&from).unwrap_or_default()));
            for to in (0..4).map(|direction| by_the_rule(from, direction, 0)[1]) {
                assert_eq!(dragon.step_between(from, to), Ok(edges.remove(&(from, to))));
            }
        }
        for far in [[i64::MIN, i64::MAX], [i64::MAX, i64::MAX], [i64::MIN, i64::MIN]] {
            assert_eq!(dragon.steps_at(far).next(), None);
            assert_eq!(dragon.step_between(far, [far[0] ^ 1, far[1]]), Ok(None));
        }
    }
}

#[test]
fn batches_match_single_calls_and_name_the_bad_row() {
    let dragon = Dragon::new(40, [3, -4], 1).unwrap();
    let steps = [0, 77, 1 << 39, (1 << 40) - 1];
    let (mut vertices, mut headings, mut turns) = ([[0; 2]; 4], [0; 4], [None; 4]);
    dragon.vertices_at(&steps, &mut vertices).unwrap();
    dragon.headings_at(&steps, &mut headings).unwrap();
    dragon.turns_at(&steps, &mut turns).unwrap();
    assert_eq!(vertices, steps.map(|step| dragon.vertex(step).unwrap()));
    assert_eq!(headings, steps.map(|step| dragon.heading(step).unwrap()));
    assert_eq!(turns, steps.map(|step| dragon.turn(step).unwrap()));
    assert_eq!(dragon.headings_at(&[0, 1, 1 << 40, 2], &mut headings).unwrap_err().row(), Some(2));
    assert_eq!(dragon.turns_at(&[0], &mut turns).unwrap_err().kind(), ErrorKind::LengthMismatch);
}

#[test]
fn skipping_past_the_end_ends_the_walk() {
    let mut vertices = Dragon::new(30, [FAR, -FAR], 1).unwrap().vertices();
    assert_eq!(vertices.nth(usize::MAX), None);
    assert_eq!(vertices.next(), None);
    assert_eq!(vertices.last(), None);
}

#[test]
fn a_square_of_two_dragons_counts_once_wherever_tiles_meet() {
    for x in -520..520 {
        for y in [x, -x, 0, -1] {
            let sides = [Dragon::new(0, [x, y], 0), Dragon::new(0, [x + 1, y + 1], 2)];
            assert_eq!(count_squares(&sides.map(Result::unwrap)), Ok(1), "{x}, {y}");
        }
    }
}

#[test]
fn dragons_larger_than_a_stamp_count_as_brute_force_does() {
    assert_count_is_brute_force(&[([5, -9], 1, 17), ([-100, 31], 2, 17), ([0, 0], 3, 15)]);
}

#[test]
fn very_many_repeats_count_once() {
    let square = |place: i64| Dragon::new(2, [place % 1000 * 5, 0], 0).unwrap();
    assert_eq!(count_squares(&Vec::from_iter((0..600_000).map(square))), Ok(1000));
}

#[test]
fn no_dragons_have_no_squares() {
    assert_eq!(count_squares(&[]), Ok(0));
}

#[test]
fn values_past_the_limits_are_refused() {
    let message = |result: Result<Dragon, curvefold::Error>| result.unwrap_err().to_string();
    assert_eq!(message(Dragon::new(0, [0, 0], 4)), "the direction must be from 0 to 3, not 4");
    assert_eq!(message(Dragon::new(63, [0, 0], 0)), "the generation must be from 0 to 62, not 63");
    for start in [[FAR + 1, 0], [0, -FAR - 1], [i64::MIN, i64::MAX]] {
        assert_eq!(Dragon::new(0, start, 0).unwrap_err().kind(), ErrorKind::OutOfRange);
    }
    let dragon = |generation| Dragon::new(generation, [0, 0], 0).unwrap();
    assert!(dragon(3).vertex(9).unwrap_err().to_string().contains("0 to 8, not 9"));
    assert!(dragon(3).heading(8).unwrap_err().to_string().contains("0 to 7, not 8"));
    assert!(dragon(3).turn(9).unwrap_err().to_string().contains("0 to 8, not 9"));
    for to in [[0, 0], [1, 1], [i64::MIN, i64::MIN]] {
        assert!(dragon(3).step_between([0, 0], to).unwrap_err().to_string().contains("one apart"));
    }
    for dragons in [&[dragon(34), dragon(0)][..], &[dragon(62); 4]] {
        assert!(count_squares(dragons).unwrap_err().to_string().contains("2^34"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(15685),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_second_half_is_the_first_turned_about_its_end(direction in 0..4u8, seed: u64) {
        let dragon = Dragon::new(MAX_GENERATION, [FAR, -FAR], direction).unwrap();
        let vertex = |step| dragon.vertex(step).unwrap();
        for half in (0..MAX_GENERATION).map(|generation| 1 << generation) {
            let steps = seed % (half + 1);
            prop_assert_eq!(vertex(half + steps), turn_about(vertex(half), vertex(half - steps)));
        }
    }

    #[test]
    fn the_last_generation_inverts(direction in 0..4u8, step in 0..1u64 << 62) {
        let dragon = Dragon::new(MAX_GENERATION, [-FAR, FAR], direction).unwrap();
        let [from, to] = [step, step + 1].map(|step| dragon.vertex(step).unwrap());
        prop_assert_eq!(dragon.step_between(to, from), Ok(Some(step)));
        prop_assert!(dragon.steps_at(from).any(|visit| visit == step));
        prop_assert!(dragon.steps_at(from).all(|visit| dragon.vertex(visit) == Ok(from)));
        let [least, greatest] = dragon.bounding_box();
        prop_assert!((0..2).all(|axis| (least[axis]..=greatest[axis]).contains(&from[axis])));
    }

    #[test]
    fn unions_count_as_brute_force_does(
        curves in prop::collection::vec((0..3usize, [0..70i64, 0..70], 0..4u8, 0..12u32), 1..9),
    ) {
        let places = [[-35, -35], [-FAR, FAR - 70], [FAR - 70, 480]];
        let curves: Vec<_> = curves
            .into_iter()
            .map(|(place, [x, y], d, g)| ([places[place][0] + x, places[place][1] + y], d, g))
            .collect();
        assert_count_is_brute_force(&curves);
    }
}
