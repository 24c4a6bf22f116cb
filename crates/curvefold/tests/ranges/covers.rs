//! Exact and capped ranges of boxes of cells.

use curvefold::{Curve, ErrorKind, Shape};

use crate::oracle::{
    Query, Random, curves, ends, holds, last_cells, last_key, range_from, unequal, with_unequal,
};

#[rustfmt::skip]
const SHAPES: &[(usize, u32)] = &[
    (1, 1), (1, 7), (1, 64), (2, 1), (2, 2), (2, 3), (2, 7), (2, 30), (2, 31), (2, 32), (2, 33),
    (2, 64), (3, 1), (3, 4), (3, 21), (3, 42), (4, 3), (4, 16), (5, 2), (7, 9), (11, 11), (16, 8),
    (64, 1), (64, 2), (128, 1),
];

#[test]
fn random_boxes_agree_with_brute_force() {
    let mut random = Random::new();
    for curve in with_unequal(SHAPES) {
        for case in 0..12 {
            let cells = if case % 4 < 2 { 100 } else { 3000 };
            let query = random.small_box(curve, cells, case % 2 == 1);
            let (exact, region) = (query.brute_force(), query.region());
            assert_eq!(ends(region.exact_ranges().unwrap()), exact, "{query:?}");
            assert!(region.exact_ranges::<u128>().unwrap().all(|range| range.is_inside()));
            for cap in [1, 2, 5, 16, 100, exact.len(), exact.len().max(2) - 1] {
                query.check_cover(&exact, cap);
            }
            let edges = exact.iter().step_by(exact.len().div_ceil(8)).flat_map(|&(start, end)| {
                [start.wrapping_sub(1), start, start.midpoint(end), end, end.wrapping_add(1)]
            });
            for key in edges.chain([0, u128::MAX]).map(|key| key & last_key(curve)) {
                let next = range_from(&exact, key).map(|range| range.0.max(key));
                assert_eq!(region.next_key(key).unwrap(), next, "from {key}: {query:?}");
            }
        }
    }
}

#[test]
fn every_box_of_a_small_unequal_curve_agrees_with_brute_force() {
    for curve in unequal(&[&[1, 3], &[3, 2], &[1, 2, 1], &[2, 1, 2], &[1, 1, 2, 1]]) {
        let cells = Vec::from_iter((0..=curve.last_key()).map(|key| {
            let mut cell = vec![0u64; curve.axes()];
            curve.decode(key, &mut cell).unwrap();
            cell
        }));
        for (lo, hi) in cells.iter().flat_map(|lo| cells.iter().map(move |hi| (lo, hi))) {
            let query =
                Query { curve, sides: lo.iter().copied().zip(hi.iter().copied()).collect() };
            let exact = query.brute_force();
            assert_eq!(ends(query.region().exact_ranges().unwrap()), exact, "{query:?}");
            query.check_cover(&exact, 2);
        }
    }
}

#[test]
fn a_circle_on_an_unequal_curve_has_the_keys_of_its_cells() {
    let circle = Shape::circle(&[20.0, 3.0], 5.5).unwrap();
    for curve in unequal(&[&[6, 3]]) {
        let ranges = ends(curve.cover(&circle, 1000).unwrap());
        for (key, [x, y]) in (0..).zip(curve.walk::<i32, 2>().unwrap()) {
            let is_inside = (x - 20).pow(2) + (y - 3).pow(2) <= 30;
            assert_eq!(holds(&ranges, (key, key)), is_inside, "{x}, {y} on {curve:?}");
        }
    }
}

#[test]
fn capped_covers_average_within_a_tenth_of_the_best() {
    const CAPS: [usize; 6] = [2, 4, 8, 16, 64, 256];
    const BOXES: usize = 25;
    let mut random = Random::new();
    let cubes = curves(&[(2, 12), (3, 7), (4, 5), (6, 3), (8, 3)]);
    for curve in [cubes, unequal(&[&[13, 9], &[5, 10, 5]])].concat() {
        let mut means = [0.0; CAPS.len()];
        for _ in 0..BOXES {
            // Too many cells for brute force, which vouches for the exact ranges above.
            let query = random.any_box(curve);
            let exact = ends(query.region().exact_ranges().unwrap());
            for (mean, cap) in means.iter_mut().zip(CAPS) {
                *mean += query.check_cover(&exact, cap) / BOXES as f64;
            }
        }
        assert!(means.iter().all(|mean| (0.999..1.1).contains(mean)), "{curve:?}: {means:?}");
    }
}

#[test]
fn huge_boxes_are_covered_at_once() {
    let mut random = Random::new();
    for curve in with_unequal(SHAPES).into_iter().filter(|curve| curve.bits() > 1) {
        let mut nearly_all = random.any_box(curve);
        nearly_all.sides = last_cells(curve).iter().map(|last| (1, last - 1)).collect();
        for query in [nearly_all, random.any_box(curve), random.any_box(curve)] {
            let cover = ends(query.region().ranges(16).unwrap());
            assert!(cover.len() <= 16);
            let first = query.region().exact_ranges::<u128>().unwrap().next().unwrap();
            assert_eq!(cover[0].0, first.start());
            for _ in 0..50 {
                let coordinate = |&(lo, hi): &(u64, u64)| {
                    [lo, hi, lo + random.up_to(hi - lo)][random.up_to(2) as usize]
                };
                let key =
                    curve.encode(&Vec::from_iter(query.sides.iter().map(coordinate))).unwrap();
                assert!(holds(&cover, (key, key)), "{key} is missed: {query:?}");
            }
        }
    }
}

#[test]
fn a_cap_beyond_the_finest_sketch_still_holds() {
    let mut query = Random::new().any_box(Curve::morton(3, 10).unwrap());
    query.sides.fill((1, 260));
    let exact = ends(query.region().exact_ranges().unwrap());
    assert!(exact.len() > 1 << 17, "{}", exact.len());
    assert_eq!(ends(query.region().ranges(exact.len()).unwrap()), exact);
    let cover = ends(query.region().ranges(exact.len() - 1).unwrap());
    assert!(cover.len() < exact.len() && exact.iter().all(|&range| holds(&cover, range)));
}

#[test]
fn a_known_box_has_its_known_ranges() {
    let curve = Curve::hilbert(2, 5).unwrap();
    #[rustfmt::skip]
    let exact = [
        (10, 10), (26, 28), (31, 48), (51, 53), (69, 69), (122, 124), (127, 128), (131, 132),
        (210, 221), (227, 229),
    ];
    assert_eq!(ends(curve.exact_ranges(&[3, 3], &[8, 10]).unwrap()), exact);
    assert_eq!(ends(curve.ranges(&[3, 3], &[8, 10], usize::MAX).unwrap()), exact);
    assert_eq!(ends(curve.ranges(&[3, 3], &[8, 10], 1).unwrap()), [(10, 229)]);
}

#[test]
fn the_first_cell_and_the_whole_curve_are_one_range() {
    for curve in with_unequal(SHAPES) {
        let (origin, far) = (vec![0; curve.axes()], last_cells(curve));
        for (hi, end) in [(&origin, 0), (&far, last_key(curve))] {
            let ranges = curve.ranges(&origin, hi, 16).unwrap();
            assert!(ranges[0].is_inside());
            assert_eq!(ends(ranges), [(0, end)]);
            assert_eq!(ends(curve.exact_ranges(&origin, hi).unwrap()), [(0, end)]);
        }
    }
    let all = Curve::hilbert(2, 32).unwrap().ranges::<u64>(&[0; 2], &[u32::MAX.into(); 2], 1);
    assert_eq!(all.unwrap()[0].end(), 18446744073709551615);
}

#[test]
fn bad_boxes_are_refused_with_their_cause() {
    let (curve, wide) = (Curve::hilbert(2, 5).unwrap(), Curve::hilbert(2, 32).unwrap());
    let five_axes = Curve::morton(5, 4).unwrap();
    let region = curve.region(&[0, 0], &[1, 1], &[]).unwrap();
    use ErrorKind::*;
    for (error, kind, cause) in [
        (curve.ranges::<u64>(&[0, 0], &[1, 1], 0).err(), InvalidParameter, "at least 1"),
        (curve.ranges::<u64>(&[0, 2], &[1, 1], 4).err(), InvalidParameter, "backwards on axis 1"),
        (curve.ranges::<u64>(&[0, 0], &[32, 1], 4).err(), OutOfRange, "32 on axis 0"),
        (curve.ranges::<u64>(&[0], &[1, 1], 4).err(), LengthMismatch, "must be 2"),
        (wide.ranges::<i64>(&[0, 0], &[1, 1], 4).err(), NarrowType, "i64"),
        (wide.exact_ranges::<u32>(&[0, 0], &[1, 1]).err(), NarrowType, "u32"),
        (wide.ranges::<u64>(&[1, 1], &[1 << 30; 2], usize::MAX).err(), InvalidParameter, "1048576"),
        (curve.region(&[0, 0], &[1, 1], &[2]).err(), InvalidParameter, "from 0 to 1, not 2"),
        (five_axes.region(&[9; 5], &[1; 5], &[0, 1, 2, 3, 4]).err(), InvalidParameter, "to 4"),
        (region.next_key(1024u64).err(), OutOfRange, "0 to 1023"),
        (region.next_key(-1i64).err(), OutOfRange, "key -1"),
    ] {
        let error = error.expect(cause);
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}
