//! Keys that are fixed from outside, and what holds for whole small grids.
//!
//! The files in `data/` are outputs of hilbertcurve 2.0.5 and ClickHouse 26.11.

use curvefold::Curve;

use crate::{Kind, reference};

pub fn rows(csv: &str) -> impl Iterator<Item = Vec<&str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect())
}

pub fn numbers(field: &str) -> Vec<u64> {
    field.split(' ').map(|number| number.parse().unwrap()).collect()
}

#[track_caller]
fn assert_pair(curve: Curve, point: &[u64], key: u128) {
    assert_eq!(curve.encode(point), Ok(key), "{curve:?} {point:?}");
    let mut decoded = vec![0u64; point.len()];
    curve.decode(key, &mut decoded).unwrap();
    assert_eq!(decoded, point, "{curve:?} {key}");
}

#[test]
fn hilbert_is_the_curve_of_the_hilbertcurve_package() {
    for row in rows(include_str!("../data/hilbertcurve.csv")) {
        let (point, bits) = (numbers(row[2]), row[1].parse().unwrap());
        let key = row[3].parse().unwrap();
        assert_eq!(reference::hilbert(&point, bits), key);
        assert_pair(Kind::Hilbert.curve(point.len(), bits), &point, key);
    }
}

#[test]
fn clickhouse_hilbert_is_ours_with_the_axes_swapped() {
    for row in rows(include_str!("../data/clickhouse_hilbert.csv")) {
        let point = numbers(row[0]);
        assert_pair(Kind::Hilbert.curve(2, 32), &[point[1], point[0]], row[1].parse().unwrap());
    }
}

#[test]
fn clickhouse_morton_is_ours() {
    for row in rows(include_str!("../data/clickhouse_morton.csv")) {
        let (point, key) = (numbers(row[0]), row[1].parse().unwrap());
        let bits = 64 / point.len() as u32;
        assert_eq!(reference::morton(&point, bits), key);
        assert_pair(Kind::Morton.curve(point.len(), bits), &point, key);
    }
}

#[test]
fn keys_use_their_full_width() {
    let last = u64::from(u32::MAX);
    assert_pair(Kind::Hilbert.curve(2, 32), &[last, 0], u64::MAX.into());
    assert_pair(Kind::Hilbert.curve(3, 32), &[10, 20, 30], 11440);
    assert_pair(Kind::Hilbert.curve(3, 32), &[last, 0, 0], (1 << 96) - 1);
    assert_pair(Kind::Hilbert.curve(2, 64), &[u64::MAX, 0], u128::MAX);
}

#[test]
fn on_one_axis_the_key_is_the_coordinate() {
    for kind in Kind::ALL {
        for coordinate in [0, 1, 0xdead_beef, u64::MAX] {
            assert_pair(kind.curve(1, 64), &[coordinate], coordinate.into());
        }
    }
}

#[test]
fn small_grids_are_bijections_and_hilbert_takes_unit_steps() {
    for kind in Kind::ALL {
        for (axes, bits) in (1..=12).flat_map(|axes| (1..=12 / axes as u32).map(move |b| (axes, b)))
        {
            let curve = kind.curve(axes, bits);
            let keys: Vec<u32> = (0..1 << curve.key_bits()).collect();
            let mut points = vec![0u64; keys.len() * axes];
            curve.decode_points(&keys, &mut points).unwrap();
            for (point, &key) in points.chunks(axes).zip(&keys) {
                assert_pair(curve, point, key.into());
            }
            if kind == Kind::Hilbert {
                for (from, to) in points.chunks(axes).zip(points.chunks(axes).skip(1)) {
                    let distance: u64 = from.iter().zip(to).map(|(a, b)| a.abs_diff(*b)).sum();
                    assert_eq!(distance, 1, "{curve:?} {from:?} {to:?}");
                }
            }
        }
    }
}

#[test]
fn a_walk_follows_the_keys_from_either_end() {
    let keys =
        Kind::Hilbert.curve(3, 2).walk().unwrap().map(|p: [u64; 3]| reference::hilbert(&p, 2));
    assert!(keys.eq(0..64));

    let mut walk = Kind::Morton.curve(2, 64).walk::<u64, 2>().unwrap();
    assert_eq!(walk.nth(1 << 62), Some([1 << 31, 0]));
    assert_eq!(walk.nth_back(1), Some([u64::MAX - 1, u64::MAX]));
    assert_eq!(walk.last(), Some([u64::MAX, u64::MAX - 1]));
}
