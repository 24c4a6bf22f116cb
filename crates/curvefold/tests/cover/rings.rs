//! Which rings are valid, and how the others are named.

use curvefold::{Curve, Shape};
use fastrand::Rng;

use crate::oracle::{Point, cross, star};

fn square(lo: f64, hi: f64) -> Vec<Point> {
    vec![[lo, lo], [hi, lo], [hi, hi], [lo, hi], [lo, lo]]
}

#[test]
fn an_invalid_ring_is_named() {
    let bow = vec![[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 2.0], [0.0, 0.0]];
    let outer = || square(0.0, 9.0);
    let cases = [
        (
            vec![outer()[..4].to_vec()],
            "ring 1 is not closed: it starts at [0.0, 0.0] and ends at [0.0, 9.0]",
        ),
        (vec![outer(), vec![[1.0; 2], [2.0; 2], [1.0; 2]]], "ring 2 needs at least 4 points"),
        (vec![vec![]], "ring 1 needs at least 4 points"),
        (vec![square(0.0, f64::NAN)], "ring 1 has the point [NaN, 0.0]"),
        (vec![square(0.0, 1e200)], "ring 1 has the point [1e200, 0.0]"),
        (
            vec![bow],
            "ring 1 crosses itself: the edge from [2.0, 0.0] crosses the edge from [0.0, 0.0]",
        ),
        (vec![vec![[0.0; 2], [1.0; 2], [2.0; 2], [0.0; 2]]], "ring 1 encloses no area"),
        (vec![outer(), square(5.0, 12.0)], "ring 2 crosses ring 1"),
        (vec![outer(), square(10.0, 12.0)], "ring 2 is a hole, but lies outside ring 1"),
        (vec![square(2.0, 3.0), outer()], "ring 2 is a hole, but lies outside ring 1"),
        (vec![outer(), square(1.0, 8.0), square(2.0, 3.0)], "ring 3 is a hole"),
        (vec![], "the shape is empty"),
    ];
    for (rings, expected) in cases {
        let message = Shape::polygon(&rings).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let second = Shape::multipolygon(&[vec![outer()], vec![outer(), square(-2.0, -1.0)]]);
    assert!(second.unwrap_err().to_string().starts_with("ring 2 of polygon 2 is a hole"));
}

#[test]
fn rings_may_touch_and_repeat_points() {
    let touching = vec![[0.0, 0.0], [4.0, 2.0], [2.0, 4.0], [2.0, 4.0], [0.0, 0.0]];
    assert!(Shape::polygon(&[square(0.0, 9.0), touching, square(7.0, 9.0)]).is_ok());
}

#[test]
fn a_ring_that_crosses_itself_at_one_of_its_points_loses_neither_lobe() {
    let bow =
        [[0.0, 0.0], [4.0, 4.0], [12.0, 12.0], [12.0, 0.0], [4.0, 4.0], [0.0, 6.0], [0.0, 0.0]];
    let curve = Curve::morton(2, 4).unwrap();
    // The backward lobe must not cancel another polygon that lies over it.
    for polygons in [vec![[bow.to_vec()]], vec![[bow.to_vec()], [square(0.0, 13.0)]]] {
        let ranges = curve.cover::<u32>(&Shape::multipolygon(&polygons).unwrap(), 99).unwrap();
        for cell in [[1u8, 3], [10, 5]] {
            let key = curve.encode(&cell).unwrap();
            assert!(ranges.iter().any(|range| (range.start()..=range.end()).contains(&key)));
        }
    }
}

#[test]
fn the_sweep_finds_a_crossing_just_when_some_pair_of_edges_has_one() {
    let (mut random, mut crossed) = (Rng::with_seed(1), 0);
    for round in 0..20_000 {
        // On so small a grid, most rings have upright edges, overlaps and shared points.
        let mut ring = match round % 2 {
            0 => Vec::from_iter(
                (0..3 + round % 7).map(|_| [0; 2].map(|_| f64::from(random.u8(..4)))),
            ),
            _ => star(&mut random, [0.0; 2], (0.0, 5.0), 30)
                .iter()
                .map(|p| p.map(f64::round))
                .collect(),
        };
        ring.push(ring[0]);
        let parts =
            |a: &[Point], b: &[Point]| cross(a[0], a[1], b[0]) * cross(a[0], a[1], b[1]) < 0.0;
        let expected = ring.windows(2).any(|a| ring.windows(2).any(|b| parts(a, b) && parts(b, a)));
        let found = Shape::polygon(&[&ring])
            .is_err_and(|error| error.to_string().contains("crosses the edge"));
        assert_eq!(found, expected, "{ring:?}");
        crossed += usize::from(found);
    }
    assert!((2_000..18_000).contains(&crossed), "{crossed}");
}
