//! Bounding boxes of ranges, and neighbours.

use curvefold::Curve;

use crate::oracle::{Random, last_cells, last_key, with_unequal};

const SHAPES: &[(usize, u32)] =
    &[(1, 9), (1, 64), (2, 4), (2, 32), (2, 64), (3, 3), (3, 21), (5, 2), (9, 14), (128, 1)];

fn decode(curve: Curve, key: u128) -> Vec<u64> {
    let mut cell = vec![0; curve.axes()];
    curve.decode(key, &mut cell).unwrap();
    cell
}

fn bounding_box(curve: Curve, start: u128, end: u128) -> (Vec<u64>, Vec<u64>) {
    let (mut lo, mut hi) = (vec![0; curve.axes()], vec![0; curve.axes()]);
    curve.bounding_box(start, end, &mut lo, &mut hi).unwrap();
    (lo, hi)
}

fn any_key(random: &mut Random, curve: Curve) -> u128 {
    (u128::from(random.up_to(u64::MAX)) << 64 | u128::from(random.up_to(u64::MAX)))
        & last_key(curve)
}

#[test]
fn a_bounding_box_is_that_of_the_decoded_keys() {
    let mut random = Random::new();
    for curve in with_unequal(SHAPES) {
        for _ in 0..30 {
            let start = any_key(&mut random, curve) & u128::MAX << random.up_to(8);
            let length = (1 << random.up_to(8)) - random.up_to(1);
            let end = start.saturating_add(length.into()).min(last_key(curve));
            let cells: Vec<_> = (start..=end).map(|key| decode(curve, key)).collect();
            let column = |axis: usize| cells.iter().map(move |cell| cell[axis]);
            let side = |axis| (column(axis).min().unwrap(), column(axis).max().unwrap());
            let expected = (0..curve.axes()).map(side).unzip();
            assert_eq!(bounding_box(curve, start, end), expected, "{curve:?}, {start} to {end}");
        }
        let whole = (vec![0; curve.axes()], last_cells(curve));
        assert_eq!(bounding_box(curve, 0, last_key(curve)), whole);
    }
}

#[test]
fn a_neighbor_differs_on_one_axis_and_stops_at_the_edge() {
    let mut random = Random::new();
    for curve in with_unequal(SHAPES) {
        for key in [0, last_key(curve), any_key(&mut random, curve)] {
            for steps in [-1, 0, 1, 5, i64::MIN, i64::MAX] {
                let axis = random.up_to(curve.axes() as u64 - 1) as usize;
                let mut cell = decode(curve, key);
                let moved = u64::try_from(i128::from(cell[axis]) + i128::from(steps));
                let expected = moved.ok().and_then(|moved| {
                    cell[axis] = moved;
                    curve.encode(&cell).ok()
                });
                assert_eq!(curve.neighbor(key, axis, steps).unwrap(), expected);
            }
        }
    }
}

#[test]
fn bad_keys_are_refused_with_their_cause() {
    let (curve, wide) = (Curve::hilbert(2, 9).unwrap(), Curve::hilbert(2, 20).unwrap());
    for (error, cause) in [
        (curve.bounding_box(5u64, 4, &mut [0u32; 2], &mut [0; 2]).err(), "backwards"),
        (curve.bounding_box(0u64, 1 << 18, &mut [0u32; 2], &mut [0; 2]).err(), "key 262144"),
        (curve.bounding_box(0u64, 1, &mut [0u32; 2], &mut [0; 3]).err(), "must be 2"),
        (curve.bounding_box(0u64, 1, &mut [0u8; 2], &mut [0; 2]).err(), "u8"),
        (curve.neighbor(0u64, 2, 1).err(), "from 0 to 1, not 2"),
        (curve.neighbor(-1i64, 0, 1).err(), "key -1"),
        (wide.neighbor(0u32, 0, 1).err(), "u32"),
    ] {
        assert!(error.expect(cause).to_string().contains(cause), "{cause}");
    }
}
