//! Bad input is an error that says where and why.

use curvefold::internal::Backend;
use curvefold::{Coordinate, Curve, Error, ErrorKind, Key};

use crate::{Kind, columns_of};

#[track_caller]
pub fn message<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind);
    error.to_string()
}

#[test]
fn a_shape_past_a_limit_names_it() {
    let refusal = |axes, bits| message(Curve::hilbert(axes, bits), ErrorKind::InvalidParameter);
    assert_eq!(refusal(8, 63), "8 axes of 63 bits exceed the 128-bit limit of a key");
    assert_eq!(refusal(1, 65), "bits must be from 1 to 64, not 65");
    assert_eq!(refusal(2, 0), "bits must be from 1 to 64, not 0");
    assert_eq!(refusal(0, 8), "at least one axis is needed");
    assert!(refusal(usize::MAX, 2).contains("128-bit"));
}

#[test]
fn a_value_out_of_range_is_not_wrapped() {
    let curve = Kind::Hilbert.curve(2, 32);
    let refusal = |point: [i64; 2]| message(curve.encode::<u64>(&point), ErrorKind::OutOfRange);
    assert_eq!(refusal([1 << 32, 0]), "coordinate 4294967296 on axis 0 is outside 0 to 4294967295");
    assert_eq!(refusal([0, -1]), "coordinate -1 on axis 1 is outside 0 to 4294967295");
    assert!(Kind::Morton.curve(2, 64).decode(-1i64, &mut [0u64; 2]).is_err());
}

#[test]
fn a_type_that_could_overflow_is_refused_whatever_the_values() {
    let curve = Kind::Morton.curve(2, 32);
    let narrow = ErrorKind::NarrowType;
    let expected = "i64 holds 63 bits, but the results need 64";
    assert_eq!(message(curve.encode::<i64>(&[0u8, 0]), narrow), expected);
    assert_eq!(message(curve.encode_points(&[0u8; 2], &mut [0i64]), narrow), expected);
    message(curve.decode_points(&[0u32], &mut [0i32; 2]), narrow);
    message(curve.walk::<u16, 2>(), narrow);
}

#[test]
fn lengths_must_match() {
    let (curve, kind) = (Kind::Hilbert.curve(2, 8), ErrorKind::LengthMismatch);
    let (two, three) = (&[0u8; 2][..], &[0u8; 3][..]);
    let expected = "the number of coordinates is 3 but must be 2";
    assert_eq!(message(curve.encode::<u32>(three), kind), expected);
    assert_eq!(message(curve.decode(0u32, &mut [0u8; 3]), kind), expected);
    assert_eq!(message(curve.encode_points(three, &mut [0u32]), kind), expected);
    assert_eq!(message(curve.decode_points(&[0u32], &mut [0u8; 3]), kind), expected);
    assert_eq!(message(curve.walk::<u8, 3>(), kind), expected);
    message(curve.encode_columns(&[two], &mut [0u32; 2]), kind);
    message(curve.encode_columns(&[two, three], &mut [0u32; 2]), kind);
    message(curve.decode_columns(&[0u32; 2], &mut [&mut [0u8; 2], &mut [0; 1]]), kind);
}

/// Puts a bad coordinate, and a bad key, in rows throughout a batch.
fn assert_found<C: Coordinate + Default, K: Key + Default>(axes: usize, bits: u32, bad: (C, K)) {
    const ROWS: usize = 2100;
    for (kind, backend) in Backend::available().flat_map(|b| Kind::ALL.map(|kind| (kind, b))) {
        let curve = kind.curve(axes, bits).with_backend(backend);
        for row in [0, 511, 512, 1535, 1536, ROWS - 1] {
            let (mut points, mut keys) = (vec![C::default(); ROWS * axes], [K::default(); ROWS]);
            points[row * axes + row % axes] = bad.0;
            let error = curve.encode_points(&points, &mut keys).unwrap_err();
            assert_eq!((error.row(), error.axis()), (Some(row), Some(row % axes)), "{curve:?}");
            assert!(error.to_string().starts_with(&format!("row {row}: coordinate {:?}", bad.0)));

            let columns = columns_of(&points, axes);
            let columns = Vec::from_iter(columns.iter().map(Vec::as_slice));
            assert_eq!(curve.encode_columns(&columns, &mut keys), Err(error));

            keys[row] = bad.1;
            let error = curve.decode_points(&keys, &mut points).unwrap_err();
            assert_eq!((error.row(), error.axis()), (Some(row), None), "{curve:?}");
        }
    }
}

#[test]
fn a_batch_names_its_first_bad_row() {
    assert_found(2, 31, (1u32 << 31, 1u64 << 62));
    assert_found(2, 31, (-1i32, i64::MIN));
    assert_found(2, 15, (1u16 << 15, 1u32 << 30));
    assert_found(3, 21, (1u32 << 21, 1u64 << 63));
    assert_found(3, 16, (1u32 << 31, 1u64 << 48));
    assert_found(3, 40, (i64::MIN, 1u128 << 120));
    assert_found(4, 12, (1u16 << 12, 1u64 << 48));
    assert_found(5, 3, (8u8, 1u32 << 15));
}

#[test]
fn a_negative_value_is_found_where_all_its_bits_would_fit() {
    for backend in Backend::available() {
        let curve = Kind::Morton.curve(2, 32).with_backend(backend);
        assert!(curve.encode_points(&[i32::MIN; 200], &mut [0u64; 100]).is_err());
        assert!(curve.decode_points(&[i64::MIN; 100], &mut [0u32; 200]).is_err());
        let curve = Kind::Hilbert.curve(2, 64).with_backend(backend);
        assert!(curve.encode_points(&[i32::MIN; 200], &mut [0u128; 100]).is_err());
        assert!(curve.decode_points(&[i64::MIN; 100], &mut [0u64; 200]).is_err());
    }
}
