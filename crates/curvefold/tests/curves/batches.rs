//! Every back end against the reference, over all shapes, integer types, lengths and alignments.

use std::fmt::Debug;

use curvefold::internal::Backend;
use curvefold::{Coordinate, Curve, Key};
use proptest::prelude::*;

use crate::{Kind, seeded, unequal};

#[derive(Clone, Copy, Debug)]
struct Case {
    kind: Kind,
    axes: usize,
    bits: u32,
    rows: usize,
    /// Elements before each slice, which so starts at any alignment.
    offset: usize,
    seed: u64,
}

trait Number: Copy + Default + PartialEq + Debug + TryFrom<u128, Error: Debug> {
    fn holds(bits: u32) -> bool {
        Self::try_from(u128::MAX >> (128 - bits)).is_ok()
    }
}

impl<T: Copy + Default + PartialEq + Debug + TryFrom<u128, Error: Debug>> Number for T {}

impl Case {
    fn padded<T: Number>(&self, values: impl Iterator<Item = u128>) -> Vec<T> {
        let values = std::iter::repeat_n(0, self.offset).chain(values);
        values.map(|value| T::try_from(value).unwrap()).collect()
    }

    /// Checks whichever directions the types are wide enough for.
    fn check<C: Coordinate + Number, K: Key + Number>(self) {
        let Self { kind, axes, bits, rows, seed, .. } = self;
        if !K::holds(axes as u32 * bits) {
            return;
        }
        let used_bits = (1..=bits).rfind(|&bits| C::holds(bits)).unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        let cells: Vec<u64> =
            (0..rows * axes).map(|_| random.u64(..) >> (64 - used_bits)).collect();
        let keys = Vec::from_iter(cells.chunks(axes).map(|point| kind.reference_key(point, bits)));
        self.check_pairs::<C, K>(kind.curve(axes, bits), &cells, &keys);
    }

    fn check_pairs<C: Coordinate + Number, K: Key + Number>(
        self,
        curve: Curve,
        cells: &[u64],
        keys: &[u128],
    ) {
        let Self { axes, bits, offset, .. } = self;
        let wide = || cells.iter().map(|&cell| u128::from(cell));
        let points: Vec<C> = self.padded(wide());
        let columns: Vec<Vec<C>> =
            (0..axes).map(|axis| self.padded(wide().skip(axis).step_by(axes))).collect();
        let keys: Vec<K> = self.padded(keys.iter().copied());

        for (point, &key) in points[offset..].chunks(axes).zip(&keys[offset..]).take(8) {
            assert_eq!(curve.encode(point), Ok(key), "{self:?}");
            let mut decoded = vec![C::default(); axes];
            assert_eq!(curve.decode(key, &mut decoded).is_ok(), C::holds(bits));
            assert!(decoded == point || !C::holds(bits), "{self:?}");
        }

        for backend in Backend::available() {
            let (curve, context) = (curve.with_backend(backend), (backend, self));
            let slices: Vec<_> = columns.iter().map(|column| &column[offset..]).collect();
            let mut found = vec![K::default(); keys.len()];
            curve.encode_columns(&slices, &mut found[offset..]).unwrap();
            assert!(found == keys, "encode_columns: {context:?}");

            found.fill(K::default());
            curve.encode_points(&points[offset..], &mut found[offset..]).unwrap();
            assert!(found == keys, "encode_points: {context:?}");

            if C::holds(bits) {
                let mut found = vec![vec![C::default(); keys.len()]; axes];
                let mut slices: Vec<_> = found.iter_mut().map(|c| &mut c[offset..]).collect();
                curve.decode_columns(&keys[offset..], &mut slices).unwrap();
                assert!(found == columns, "decode_columns: {context:?}");

                let mut found = vec![C::default(); points.len()];
                curve.decode_points(&keys[offset..], &mut found[offset..]).unwrap();
                assert!(found == points, "decode_points: {context:?}");
            }
        }
    }

    fn check_key_types<C: Coordinate + Number>(self) {
        self.check::<C, u32>();
        self.check::<C, u64>();
        self.check::<C, i64>();
        self.check::<C, u128>();
    }

    fn check_all_types(self) {
        self.check_key_types::<u8>();
        self.check_key_types::<u16>();
        self.check_key_types::<u32>();
        self.check_key_types::<u64>();
        self.check_key_types::<i32>();
        self.check_key_types::<i64>();
    }
}

#[test]
fn every_shape_matches_the_reference() {
    for kind in Kind::ALL {
        for axes in 1..=128 {
            for bits in 1..=(128 / axes as u32).min(64) {
                let case = Case { kind, axes, bits, rows: 64, offset: 0, seed: bits.into() };
                match axes {
                    ..=3 => case.check::<u64, u128>(),
                    4..=15 => case.check::<u32, u128>(),
                    _ => Case { rows: 9, ..case }.check::<u8, u128>(),
                }
            }
        }
    }
}

#[test]
fn the_batch_size_does_not_change_a_key() {
    for kind in Kind::ALL {
        for rows in [0, 1, 63, 64, 65, 511, 512, 513, 1000, 1024, 1536, 2100] {
            let case = Case { kind, axes: 2, bits: 32, rows, offset: 1, seed: 7 };
            case.check::<u32, u64>();
            Case { bits: 16, ..case }.check::<u16, u32>();
            Case { axes: 3, bits: 21, ..case }.check::<u32, u64>();
        }
    }
}

#[test]
fn two_axes_agree_in_every_type_with_odd_and_even_bits() {
    for bits in [7, 8, 15, 16, 31, 32, 63, 64] {
        Case { kind: Kind::Hilbert, axes: 2, bits, rows: 520, offset: 3, seed: 9 }
            .check_all_types();
    }
}

/// Checks batches against single points, which have their own tests against the definition.
fn check_unequal<C: Coordinate + Number, K: Key + Number>(widths: &[u32], rows: usize) {
    let mut random = fastrand::Rng::with_seed(1891);
    let used_bits = widths.iter().map(|&bits| (1..=bits).rfind(|&bits| C::holds(bits)).unwrap());
    let used_bits = Vec::from_iter(used_bits).repeat(rows);
    let cells = Vec::from_iter(used_bits.iter().map(|bits| random.u64(..) >> (64 - bits)));
    for kind in Kind::ALL {
        let (curve, axes) = (kind.unequal(widths), widths.len());
        let keys = Vec::from_iter(cells.chunks(axes).map(|point| curve.encode(point).unwrap()));
        let case = Case { kind, axes, bits: curve.bits(), rows, offset: 1, seed: 1891 };
        case.check_pairs::<C, K>(curve, &cells, &keys);
    }
}

#[test]
fn unequal_bits_agree_with_single_points() {
    for widths in unequal::LARGE {
        check_unequal::<u64, u128>(widths, 70);
        check_unequal::<u8, u128>(widths, 70);
    }
    check_unequal::<u32, u64>(&[32, 12, 12], 1030);
    check_unequal::<i32, i64>(&[20, 31], 520);
    check_unequal::<u16, u32>(&[3, 9, 2, 9, 5], 520);
    check_unequal::<i64, u32>(&[2, 1, 3, 3, 1, 2, 4], 512);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn all_integer_types_agree(
        kind in prop::sample::select(&Kind::ALL),
        axes in prop_oneof![2..=3usize, 1..=9usize],
        key_bits in prop_oneof![9..=32u32, 33..=64u32, 65..=128u32],
        rows in 0..1100usize,
        offset in 0..64usize,
        seed: u64,
    ) {
        let bits = (key_bits / axes as u32).min(64);
        Case { kind, axes, bits, rows, offset, seed }.check_all_types();
    }
}
