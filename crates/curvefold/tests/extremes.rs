//! Arguments at and past every limit: a call is refused, or its result is right.

use curvefold::dragon::{Dragon, count_squares};
use curvefold::{Curve, Grid};

const SIDES: [u64; 7] = [0, 1, 2, (1 << 32) - 1, 1 << 32, (1 << 32) + 1, u64::MAX];
const BITS: [u32; 8] = [0, 1, 32, 33, 64, 65, 256, u32::MAX];
#[rustfmt::skip]
const FLOATS: [f64; 9] =
    [f64::NAN, f64::NEG_INFINITY, f64::MIN, -5e-324, 0.0, 5e-324, 1.0, f64::MAX, f64::INFINITY];

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)))
}

fn check_ends(curve: Curve) {
    let mut point = vec![0u64; curve.axes()];
    for key in [0, curve.last_key() / 3, curve.last_key()] {
        curve.decode(key, &mut point).unwrap();
        assert_eq!(curve.encode(&point), Ok(key), "{curve:?}");
        assert_eq!(curve.neighbor(key, curve.axes() - 1, 0), Ok(Some(key)));
        for steps in [i64::MIN, i64::MAX] {
            assert!(curve.neighbor(key, 0, steps).unwrap().is_none() || curve.bits() == 64);
        }
        assert!(curve.neighbor(key, usize::MAX, 1).is_err());
    }
    assert_eq!(curve.decode(u128::MAX, &mut point).is_ok(), curve.key_bits() == 128);
}

#[test]
fn curves_of_every_extreme_shape() {
    for axes in [0, 1, 2, 4, 128, 129, 256, usize::MAX] {
        for (bits, make) in
            BITS.iter().flat_map(|&b| [Curve::hilbert, Curve::morton].map(|m| (b, m)))
        {
            let fits = bits <= 64 && (1..=128).contains(&axes.saturating_mul(bits as usize));
            assert_eq!(make(axes, bits).is_ok(), fits, "{axes} axes of {bits} bits");
            let Ok(curve) = make(axes, bits) else { continue };
            check_ends(curve);
            let (mut lo, mut hi) = (vec![0u64; axes], vec![0u64; axes]);
            curve.bounding_box(0, curve.last_key(), &mut lo, &mut hi).unwrap();
            for cap in [1, 1 << 16, 1 << 20, usize::MAX] {
                let [all] = curve.ranges::<u128>(&lo, &hi, cap).unwrap()[..] else { panic!() };
                assert_eq!((all.start(), all.end()), (0, curve.last_key()));
            }
        }
    }
}

#[test]
fn rectangles_of_every_extreme_size() {
    for (width, height) in pairs(&SIDES) {
        let fits = [width, height].iter().all(|side| (1..=1 << 32).contains(side));
        assert_eq!(Curve::gilbert(width, height).map(check_ends).is_ok(), fits);
    }
}

#[test]
fn a_box_of_extreme_floats_holds_its_corners() {
    for ((min, max), bits) in pairs(&FLOATS).flat_map(|bounds| BITS.map(|bits| (bounds, bits))) {
        let fits = min.is_finite() && max.is_finite() && min <= max && (1..=64).contains(&bits);
        let grid = Grid::new(&[(min, max)], bits);
        assert_eq!(grid.is_ok(), fits);
        let (Ok(grid), Ok(curve)) = (grid, Curve::hilbert(1, bits)) else { continue };
        for grid in [grid.clone(), grid.with_clamp(true)] {
            for (lo, hi) in pairs(&FLOATS) {
                let region = grid.region(&curve, &[lo], &[hi], &[]);
                assert_eq!(region.is_ok(), lo <= hi);
                let (Ok(region), mut cell) = (region, [0u64]) else { continue };
                for corner in [lo, hi] {
                    if grid.cell(&[corner], &mut cell).is_ok() {
                        let found = region.next_key(cell[0]);
                        assert_eq!(found, Ok(Some(cell[0])), "{lo}:{hi} in {grid:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_farthest_dragons() {
    for start in pairs(&[i64::MIN, -1 << 62, 0, 1 << 62, i64::MAX]).map(<[i64; 2]>::from) {
        let fits = start.iter().all(|value| value.unsigned_abs() <= 1 << 62);
        assert_eq!(Dragon::new(62, start, 3).is_ok(), fits);
        let Ok(dragon) = Dragon::new(62, start, 3) else { continue };
        assert_eq!(dragon.steps_at([i64::MIN, i64::MAX]).count(), 0);
        assert!(dragon.step_between([i64::MIN; 2], [i64::MAX; 2]).is_err());
        assert!(dragon.vertex(u64::MAX).is_err() && count_squares(&[dragon; 8]).is_err());
        assert_eq!(dragon.vertices().nth(usize::MAX), None);
    }
}
