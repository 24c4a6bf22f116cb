//! Boxes of floats, through a grid.

use curvefold::{Curve, Error, Grid, Region};

use crate::oracle::{Random, curves, ends, holds, unequal};

const WORLD: [(f64, f64); 2] = [(-180.0, 180.0), (-90.0, 90.0)];
const INFINITY: f64 = f64::INFINITY;

fn key(grid: &Grid, curve: Curve, point: [f64; 2]) -> Option<u128> {
    let mut cell = [0u64; 2];
    grid.cell(&point, &mut cell).ok()?;
    Some(curve.encode(&cell).unwrap())
}

fn in_world(lo: [f64; 2], hi: [f64; 2], wrapping: &[usize]) -> Result<Region, Error> {
    Grid::new(&WORLD, 31)?.region(&Curve::hilbert(2, 31)?, &lo, &hi, wrapping)
}

#[test]
fn no_match_is_missed_and_an_inside_range_holds_only_matches() {
    let (mut random, mut flagged) = (Random::new(), 0);
    let all_bounds = [WORLD, [(0.1, 0.7), (-1e308, 1e308)], [(0.0, 8.0), (3.0, 3.0)]];
    let cubes = curves(&[(2, 2), (2, 4), (2, 31), (2, 64)]);
    for curve in [cubes, unequal(&[&[2, 5], &[40, 3]])].concat() {
        let bits = Vec::from_iter(curve.sides().map(u128::ilog2));
        for case in 0..120 {
            let (bounds, wraps) = (all_bounds[case % 3], case % 4 == 0);
            let grid = Grid::unequal(&bounds, &bits).unwrap();
            let grid = grid.with_clamp(case % 5 == 0);
            // On the edges of cells and one float off them, from before the bounds to after.
            let mut value = |axis: usize| {
                let ((min, max), share) = (bounds[axis], (random.up_to(10) as f64 - 1.0) / 8.0);
                let edge = min * (1.0 - share) + max * share;
                let value = [edge.next_down(), edge, edge.next_up()][random.up_to(2) as usize];
                if wraps && axis == 0 { value.clamp(min, max) } else { value }
            };
            let [(x0, x1), (y0, y1)] = [0, 1].map(|axis| (value(axis), value(axis)));
            let (x0, x1) = if wraps || x0 <= x1 { (x0, x1) } else { (x1, x0) };
            let (lo, hi) = ([x0, y0.min(y1)], [x1, y0.max(y1)]);
            let region = grid.region(&curve, &lo, &hi, if wraps { &[0] } else { &[] }).unwrap();
            let ranges = region.ranges(24).unwrap();
            let inside = ends(ranges.iter().copied().filter(|range| range.is_inside()));
            let cover = ends(ranges);

            let near = |axis: usize| {
                let marks = [lo[axis], hi[axis], bounds[axis].0, bounds[axis].1];
                marks.into_iter().flat_map(|mark| [mark.next_down(), mark, mark.next_up()])
            };
            for [x, y] in near(0).flat_map(|x| near(1).map(move |y| [x, y])) {
                let Some(key) = key(&grid, curve, [x, y]) else { continue };
                let in_x = if x0 <= x1 { x0 <= x && x <= x1 } else { x0 <= x || x <= x1 };
                let case = format!("({x:?}, {y:?}) for {lo:?} to {hi:?} in {grid:?}");
                if in_x && (lo[1]..=hi[1]).contains(&y) {
                    assert!(holds(&cover, (key, key)), "missed {case}");
                } else {
                    assert!(!holds(&inside, (key, key)), "let in {case}");
                }
            }
            flagged += inside.len();
        }
    }
    assert!(flagged > 20, "only {flagged} ranges were inside");
}

#[test]
fn a_range_is_inside_only_where_the_box_fills_its_cells() {
    let (grid, curve) = (Grid::new(&[(0.0, 4.0); 2], 2).unwrap(), Curve::hilbert(2, 2).unwrap());
    for (hi, inside) in [(2f64.next_down(), true), (1.5, false)] {
        let region = grid.region(&curve, &[0.0; 2], &[hi; 2], &[]).unwrap();
        let ranges = region.ranges(4).unwrap();
        assert_eq!(ranges, Vec::from_iter(region.exact_ranges().unwrap()));
        assert_eq!((ranges[0].is_inside(), ends(ranges)), (inside, vec![(0, 3)]));
    }
}

#[test]
fn a_box_crosses_the_antimeridian_only_if_the_axis_wraps() {
    let (grid, curve) = (Grid::new(&WORLD, 31).unwrap(), Curve::hilbert(2, 31).unwrap());
    let cover = ends(in_world([170.0, -10.0], [-170.0, 10.0], &[0]).unwrap().ranges(32).unwrap());
    for (longitude, found) in [(175.0, true), (-175.0, true), (180.0, true), (0.0, false)] {
        let key = key(&grid, curve, [longitude, 0.0]).unwrap();
        assert_eq!(holds(&cover, (key, key)), found, "{longitude}");
    }
    let error = in_world([170.0, -10.0], [-170.0, 10.0], &[1]).unwrap_err();
    assert!(error.to_string().contains("axis 0, from 170.0 to -170.0"), "{error}");
}

#[test]
fn a_box_is_clipped_to_the_bounds() {
    let all = in_world([-INFINITY; 2], [INFINITY; 2], &[0]).unwrap().ranges(8).unwrap();
    assert_eq!((all[0].is_inside(), ends(all)), (true, vec![(0, (1 << 62) - 1)]));

    let beyond = in_world([181.0, 0.0], [190.0, 1.0], &[]).unwrap();
    assert_eq!(beyond.ranges::<u64>(8).unwrap(), []);
    assert_eq!(beyond.exact_ranges::<u64>().unwrap().next(), None);
    assert_eq!(beyond.next_key(0u64).unwrap(), None);
}

#[test]
fn bad_boxes_are_refused_with_their_cause() {
    let grid = Grid::new(&WORLD, 31).unwrap();
    let on = |axes, bits| grid.region(&Curve::hilbert(axes, bits)?, &[0.0; 2], &[1.0; 2], &[]);
    for (result, cause) in [
        (in_world([0.0, f64::NAN], [1.0, 1.0], &[]), "NaN on axis 1"),
        (in_world([170.0, 0.0], [190.0, 1.0], &[0]), "give the larger first"),
        (on(2, 16), "bits is 16 but must be 31"),
        (
            grid.region(&unequal(&[&[31, 9]])[0], &[0.0; 2], &[1.0; 2], &[]),
            "axis 1 has 9 bits in the curve but 31",
        ),
        (on(3, 31), "axes is 3 but must be 2"),
        (grid.region(&Curve::hilbert(2, 31).unwrap(), &[0.0; 2], &[1.0], &[]), "must be 2"),
    ] {
        let error = result.expect_err(cause);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
