//! Keys that are byte strings.
//!
//! `data/hilbertcurve_wide.csv` holds what `distance_from_point` of Gabriel Altay's hilbertcurve 2.0.5
//! returned for random points.

use std::fmt::Debug;

use curvefold::internal::Backend;
use curvefold::{Coordinate, ErrorKind, WideCurve};

use crate::known_keys::{numbers, rows};
use crate::refusals::message;
use crate::{Kind, columns_of};

fn key_of(curve: WideCurve, point: &[impl Coordinate]) -> Vec<u8> {
    let mut key = vec![0xaa; curve.key_bytes()];
    curve.encode(point, &mut key).unwrap();
    key
}

#[track_caller]
fn assert_pair(curve: WideCurve, point: &[u64], key: &[u8]) {
    assert!(key_of(curve, point) == key, "{curve:?}");
    let mut decoded = vec![1u64; point.len()];
    curve.decode(key, &mut decoded).unwrap();
    assert!(decoded == point, "{curve:?}");
}

#[test]
fn hilbert_is_the_curve_of_the_hilbertcurve_package() {
    let rows = Vec::from_iter(rows(include_str!("../data/hilbertcurve_wide.csv")));
    assert_eq!(rows.len(), 30);
    for row in rows {
        let (point, hex) = (numbers(row[2]), row[3]);
        let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        let key = Vec::from_iter((0..hex.len()).step_by(2).map(byte));
        assert_pair(Kind::Hilbert.wide(point.len(), row[1].parse().unwrap()), &point, &key);
    }
}

#[test]
fn morton_gives_each_bit_its_place() {
    let curve = Kind::Morton.wide(21, 7);
    for bit in 0..21 * 7 {
        let (mut point, mut key) = ([0; 21], [0; 19]);
        (point[bit % 21], key[18 - bit / 8]) = (1 << (bit / 21), 1 << (bit % 8));
        assert_pair(curve, &point, &key);
    }
}

#[test]
fn a_short_key_is_the_integer_in_the_fewest_bytes() {
    let mut random = fastrand::Rng::with_seed(1891);
    for kind in Kind::ALL {
        for (axes, bits, length) in [(1, 1, 1), (2, 4, 1), (3, 3, 2), (5, 13, 9), (2, 64, 16)] {
            let point = Vec::from_iter((0..axes).map(|_| random.u64(..) >> (64 - bits)));
            let key = kind.reference_key(&point, bits).to_be_bytes();
            assert_pair(kind.wide(axes, bits), &point, &key[16 - length..]);
        }
    }
}

/// Checks batches against single points, of which a few dozen are repeated to keep it quick.
fn check_batches<C>(axes: usize, bits: u32, used_bits: u32, rows: usize)
where
    C: Coordinate + Default + TryFrom<u64, Error: Debug>,
{
    let mut random = fastrand::Rng::with_seed(1891);
    let mut coordinate = || C::try_from(random.u64(..) >> (64 - used_bits)).unwrap();
    let distinct = Vec::from_iter((0..rows.min(37) * axes).map(|_| coordinate()));
    let points = Vec::from_iter(distinct.iter().copied().cycle().take(rows * axes));
    let columns = columns_of(&points, axes);
    for kind in Kind::ALL {
        let curve = kind.wide(axes, bits);
        let keys = Vec::from_iter(distinct.chunks(axes).flat_map(|point| key_of(curve, point)));
        let keys = Vec::from_iter(keys.iter().copied().cycle().take(rows * curve.key_bytes()));
        for backend in Backend::available() {
            let curve = curve.with_backend(backend);
            let mut found = vec![0xaa; keys.len()];
            curve.encode_points(&points, &mut found).unwrap();
            assert!(found == keys, "encode_points: {curve:?}");

            found.fill(0xaa);
            let slices = Vec::from_iter(columns.iter().map(Vec::as_slice));
            curve.encode_columns(&slices, &mut found).unwrap();
            assert!(found == keys, "encode_columns: {curve:?}");

            if used_bits == bits {
                let mut found = vec![C::default(); points.len()];
                curve.decode_points(&keys, &mut found).unwrap();
                assert!(found == points, "decode_points: {curve:?}");

                let mut found = vec![vec![C::default(); rows]; axes];
                let mut slices = Vec::from_iter(found.iter_mut().map(Vec::as_mut_slice));
                curve.decode_columns(&keys, &mut slices).unwrap();
                assert!(found == columns, "decode_columns: {curve:?}");
            }
        }
    }
}

#[test]
fn every_back_end_agrees_with_single_points() {
    for rows in [0, 1, 40, 512, 1030] {
        check_batches::<u8>(35, 5, 5, rows);
    }
    check_batches::<u8>(64, 8, 8, 600);
    check_batches::<u32>(16, 32, 32, 600);
    check_batches::<i64>(3, 63, 63, 520);
    check_batches::<u64>(4, 64, 64, 40);
    check_batches::<i32>(13, 10, 10, 40);
    check_batches::<u8>(129, 1, 1, 40);
    check_batches::<u16>(1, 9, 9, 40);
    check_batches::<u16>(2, 11, 11, 40);
    check_batches::<u16>(1024, 16, 16, 16);
    // Types that are narrower than an axis.
    check_batches::<u8>(5, 40, 8, 520);
    check_batches::<i32>(5, 33, 31, 40);
}

#[test]
fn the_widest_keys_end_at_the_far_end_of_axis_0() {
    for (axes, bits) in [(1024, 64), (65_536, 1)] {
        let mut point = vec![0; axes];
        point[0] = u64::MAX >> (64 - bits);
        assert_pair(Kind::Hilbert.wide(axes, bits), &point, &[0xff; 8192]);
    }
}

#[test]
fn a_shape_past_a_limit_names_it() {
    let refusal = |axes, bits| message(WideCurve::morton(axes, bits), ErrorKind::InvalidParameter);
    assert_eq!(refusal(1025, 64), "1025 axes of 64 bits exceed the 65536-bit limit of a key");
    assert_eq!(refusal(9, 65), "bits must be from 1 to 64, not 65");
    assert_eq!(refusal(9, 0), "bits must be from 1 to 64, not 0");
    assert_eq!(refusal(0, 8), "at least one axis is needed");
    assert!(refusal(usize::MAX, 2).contains("65536-bit"));
}

#[test]
fn lengths_and_types_must_fit() {
    let (curve, kind) = (Kind::Hilbert.wide(15, 9), ErrorKind::LengthMismatch);
    let expected = "the number of key bytes is 16 but must be 17";
    assert_eq!(message(curve.encode(&[0u8; 15], &mut [0; 16]), kind), expected);
    assert_eq!(message(curve.decode(&[0; 16], &mut [0u16; 15]), kind), expected);
    assert_eq!(message(curve.encode_points(&[0u8; 15], &mut [0; 16]), kind), expected);
    assert_eq!(message(curve.decode_points(&[0; 16], &mut [0u16; 15]), kind), expected);
    message(curve.encode(&[0u8; 14], &mut [0; 17]), kind);
    message(curve.encode_points(&[0u8; 15], &mut [0; 34]), kind);
    message(curve.decode_points(&[0; 34], &mut [0u16; 15]), kind);
    message(curve.encode_columns(&[&[0u8][..]; 15], &mut [0; 34]), kind);
    message(curve.decode_columns(&[0; 17], &mut [&mut [0u16]]), kind);
    message(curve.decode(&[0; 17], &mut [0u8; 15]), ErrorKind::NarrowType);
    message(curve.decode_points(&[0; 17 * 20], &mut [0u8; 15 * 20]), ErrorKind::NarrowType);
}

#[test]
fn a_batch_names_its_first_bad_row() {
    const ROWS: usize = 530;
    for backend in Backend::available() {
        let curve = Kind::Hilbert.wide(15, 9).with_backend(backend);
        for (row, axis, bad) in [(0, 14, 512), (513, 0, -1), (ROWS - 1, 14, i32::MIN)] {
            let (mut points, mut keys) = (vec![0i32; ROWS * 15], vec![0; ROWS * 17]);
            points[row * 15 + axis] = bad;
            let error = curve.encode_points(&points, &mut keys).unwrap_err();
            let expected =
                format!("row {row}: coordinate {bad} on axis {axis} is outside 0 to 511");
            assert_eq!(error.to_string(), expected);
            let columns = columns_of(&points, 15);
            let columns = Vec::from_iter(columns.iter().map(Vec::as_slice));
            assert_eq!(curve.encode_columns(&columns, &mut keys), Err(error));

            keys[row * 17] = 0x80;
            assert_eq!(
                message(curve.decode_points(&keys, &mut points), ErrorKind::OutOfRange),
                format!("row {row}: the key has 136 bits, but this curve's have at most 135")
            );
        }
        let curve = Kind::Morton.wide(5, 40).with_backend(backend);
        assert!(curve.encode_points(&[i32::MIN; 5 * 20], &mut [0; 25 * 20]).is_err());
    }
}
