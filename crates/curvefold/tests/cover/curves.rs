//! Our own curves, by brute force over every cell.

use curvefold::{Curve, Grid, KeyRange, Shape};
use fastrand::Rng;

use crate::oracle::{self, Cover, Point, between, magnitude, polygon_holds};

const CAPS: [usize; 4] = [1, 3, 16, 4096];

fn cover(ranges: Vec<KeyRange<u128>>, cap: usize) -> Cover<u128> {
    assert!(ranges.is_sorted_by(|a, b| a.end() + 1 < b.start()));
    Cover::new(ranges.iter().map(|range| (range.start(), range.end(), range.is_inside())), cap)
}

fn both(axes: usize, bits: u32) -> [Curve; 2] {
    [Curve::hilbert(axes, bits).unwrap(), Curve::morton(axes, bits).unwrap()]
}

/// With a cap that allows it, the cover holds no other cell either.
fn check_every_cell(curve: Curve, shape: &Shape, holds: impl Fn(&[f64]) -> bool) {
    let mut cell = vec![0u32; curve.axes()];
    let covers = CAPS.map(|cap| cover(curve.cover(shape, cap).unwrap(), cap));
    for key in 0..=curve.last_key() {
        curve.decode(key, &mut cell).unwrap();
        let is_in = holds(&cell.iter().map(|&at| at.into()).collect::<Vec<_>>());
        covers.iter().for_each(|cover| cover.judge(&key, is_in, (&cell, shape)));
        assert_eq!(covers[3].find(&key).is_some(), is_in, "{cell:?} in {shape:?}");
    }
}

#[test]
fn a_ball_in_any_number_of_axes() {
    let mut random = Rng::with_seed(1);
    for (axes, bits) in [(1, 7), (2, 1), (2, 5), (3, 3), (5, 2), (10, 1)] {
        for curve in both(axes, bits) {
            for _ in 0..20 {
                // Halves put many cells exactly on the boundary.
                let mut halves = |from: i32| f64::from(random.i32(from..(2 << bits) + 2)) / 2.0;
                let (radius, center) = (halves(0), Vec::from_iter((0..axes).map(|_| halves(-3))));
                check_every_cell(curve, &Shape::circle(&center, radius).unwrap(), |cell| {
                    cell.iter().zip(&center).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
                        <= radius * radius
                });
            }
        }
    }
}

#[test]
fn overlapping_polygons_with_holes_and_points_on_their_edges() {
    let mut random = Rng::with_seed(2);
    for curve in both(2, 6) {
        for round in 0..30 {
            let polygon = |_| {
                let center = [between(&mut random, -5.0, 70.0), between(&mut random, -5.0, 70.0)];
                let rings = oracle::polygon(&mut random, center, 36.0, round % 2 == 0);
                let snapped = |ring: Vec<Point>| ring.iter().map(|p| p.map(f64::round)).collect();
                rings.into_iter().map(snapped).collect()
            };
            let polygons: Vec<Vec<Vec<Point>>> = (0..=round % 3).map(polygon).collect();
            check_every_cell(curve, &Shape::multipolygon(&polygons).unwrap(), |cell| {
                polygons.iter().any(|rings| polygon_holds(rings, [cell[0], cell[1]]))
            });
        }
    }
}

#[test]
fn thin_slanting_spikes() {
    let mut random = Rng::with_seed(6);
    for points in [40, 400] {
        let mut ring = oracle::star(&mut random, [31.3, 32.4], (2.0, 31.0), points);
        ring.push(ring[0]);
        let rings = [ring];
        check_every_cell(both(2, 6)[0], &Shape::polygon(&rings).unwrap(), |cell| {
            polygon_holds(&rings, [cell[0], cell[1]])
        });
    }
}

#[test]
fn a_rectangle_may_wrap_or_be_open() {
    for curve in both(2, 4) {
        let wrapped = Shape::wrapping_rectangle([12.0, 3.5], [2.0, f64::INFINITY]).unwrap();
        check_every_cell(curve, &wrapped, |at| (at[0] >= 12.0 || at[0] <= 2.0) && at[1] >= 3.5);
    }
}

#[test]
fn floats_on_the_edges_of_cells_and_beyond_the_bounds() {
    let mut random = Rng::with_seed(3);
    let all_bounds =
        [[(-1.0, 2.0), (0.1, 0.7)], [(1e9, 1e9 + 1.0), (-3.0, 3.0)], [(0.0, 1.0), (0.5, 0.5)]];
    for (bounds, bits) in all_bounds.into_iter().flat_map(|b| [2, 5, 31, 64].map(|bits| (b, bits)))
    {
        for (curve, clamp) in both(2, bits).into_iter().zip([false, true]).cycle().take(12) {
            let grid = Grid::new(&bounds, bits).unwrap().with_clamp(clamp);
            let mut place = || {
                bounds.map(|(lo, hi)| {
                    let edge = lo + f64::from(random.i32(-8..=40)) / 32.0 * (hi - lo).max(0.25);
                    [edge, edge.next_up(), edge.next_down(), edge + random.f64() / 32.0]
                        [random.usize(..4)]
                })
            };
            let (center, rim) = (place(), place());
            let points: Vec<_> = (0..500).map(|_| place()).chain([center, rim]).collect();
            let length = |[x, y]: Point| (x - center[0]).hypot(y - center[1]);
            let rings = oracle::polygon(&mut random, center, 0.6, true);
            let shapes: [(_, &dyn Fn(Point) -> bool); 2] = [
                (Shape::circle(&center, length(rim)), &|point| length(point) <= length(rim)),
                (Shape::polygon(&rings), &|point| polygon_holds(&rings, point)),
            ];
            for (shape, holds) in shapes {
                let cover = cover(grid.cover(&curve, &shape.unwrap(), 200).unwrap(), 200);
                for &point in points.iter().chain(&rings[0]) {
                    let mut cell = [0u64; 2];
                    if grid.cell(&point, &mut cell).is_ok() {
                        cover.judge(&curve.encode(&cell).unwrap(), holds(point), (point, &grid));
                    }
                }
            }
        }
    }
}

#[test]
fn a_distance_on_a_grid_of_degrees() {
    let mut random = Rng::with_seed(4);
    for bounds in [
        [(-180.0, 180.0), (-90.0, 90.0)],
        [(0.0, 360.0), (-180.0, 180.0)],
        [(0.0, 9.0), (40.0, 50.0)],
    ] {
        for round in 0..100 {
            let (curve, bits) = (both(2, 3 + round % 29)[round as usize % 2], 3 + round % 29);
            let grid = Grid::new(&bounds, bits).unwrap().with_clamp(true);
            let center = crate::schemes::place(&mut random);
            let radius = magnitude(&mut random, 1.0, 3e7);
            let shape = Shape::near(center, radius).unwrap();
            let cover = cover(grid.cover(&curve, &shape, 50).unwrap(), 50);
            for [lon, lat] in crate::schemes::round_about(&mut random, center, radius) {
                let lon = if bounds[0].1 == 360.0 { lon.rem_euclid(360.0) } else { lon };
                let mut cell = [0u32; 2];
                grid.cell(&[lon, lat], &mut cell).unwrap();
                let is_in = oracle::meters(center, [lon, lat]) <= radius;
                cover.judge(&curve.encode(&cell).unwrap(), is_in, (lon, lat, &shape, &grid));
            }
        }
    }
}

#[test]
fn cells_that_a_float_cannot_tell_apart_are_kept() {
    let (curve, far) = (Curve::hilbert(2, 64).unwrap(), 1u64 << 63);
    let cover = cover(curve.cover(&Shape::circle(&[far as f64; 2], 5.0).unwrap(), 99).unwrap(), 99);
    for (cell, is_in) in
        [([far + 3, far - 4], true), ([far - 5, far], true), ([far + 6, far], false)]
    {
        cover.judge(&curve.encode(&cell).unwrap(), is_in, cell);
    }
    assert_eq!(cover.find(&curve.encode(&[far + (1 << 20), far]).unwrap()), None);
}

#[test]
fn sixteen_ranges_hold_little_more_than_a_circle() {
    let (curve, mut random) = (Curve::hilbert(2, 31).unwrap(), Rng::with_seed(5));
    let mut shares = 0.0;
    for _ in 0..50 {
        let center = [between(&mut random, 1e8, 2e9), between(&mut random, 1e8, 2e9)];
        let shape = Shape::circle(&center, 1e6).unwrap();
        let keys =
            curve.cover::<u64>(&shape, 16).unwrap().into_iter().map(|r| r.end() - r.start() + 1);
        shares += keys.sum::<u64>() as f64 / (std::f64::consts::PI * 1e12);
    }
    assert!((1.0..1.2).contains(&(shares / 50.0)), "{shares}");
    let everything = curve.cover::<u64>(&Shape::circle(&[0.0; 2], 1e10).unwrap(), 16).unwrap();
    assert!(matches!(everything[..], [range] if range.is_inside() && range.start() == 0));
}

#[test]
fn what_does_not_fit_is_refused() {
    let (plane, paris) = (Curve::hilbert(2, 8).unwrap(), Shape::near([2.35, 48.86], 1e3).unwrap());
    let (disc, grid) =
        (Shape::circle(&[1.0; 2], 1.0).unwrap(), |bounds| Grid::new(bounds, 8).unwrap());
    let refusals = [
        (plane.cover::<u64>(&disc, 0), "needs a cap of 1 to 1048576"),
        (plane.cover(&disc, 1 + (1 << 20)), "needs a cap of 1 to 1048576"),
        (plane.cover(&paris, 8), "these keys have no bounds"),
        (Curve::morton(3, 8).unwrap().cover(&disc, 8), "the shape has 2 axes, but the keys have 3"),
        (Curve::gilbert(5, 7).unwrap().cover(&disc, 8), "gilbert"),
        (grid(&[(-90.0, 90.0), (-180.0, 180.0)]).cover(&plane, &paris, 8), "latitude first"),
        (grid(&[(0.0, 7e5), (0.0, 9e5)]).cover(&plane, &paris, 8), "not in degrees"),
    ];
    for (result, cause) in refusals {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(Curve::hilbert(2, 17).unwrap().cover::<u32>(&disc, 8).is_err());
    for shape in [
        Shape::circle(&[], 1.0),
        Shape::circle(&[f64::NAN], 1.0),
        Shape::circle(&[0.0], -1.0),
        Shape::near([40.0, -100.0], 1.0),
        Shape::near([0.0, 0.0], f64::NAN),
        Shape::rectangle([1.0, 0.0], [0.0, 1.0]),
        Shape::wrapping_rectangle([0.0, 1.0], [1.0, 0.0]),
        Shape::rectangle([f64::NAN, 0.0], [1.0, 1.0]),
    ] {
        assert!(shape.is_err(), "{shape:?}");
    }
}
