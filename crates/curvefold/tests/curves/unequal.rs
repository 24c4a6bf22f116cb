//! Curves with unequal bits: a key is its cell's rank in the order of the widest axis's cube.

use curvefold::internal::Backend;
use curvefold::{Curve, ErrorKind, Grid};

use crate::refusals::message;
use crate::{Kind, columns_of};

/// Long axes, full keys, and every number of axes that has a level.
#[rustfmt::skip]
pub const LARGE: &[&[u32]] = &[
    &[32, 12, 12], &[7, 24], &[64, 63], &[1, 64], &[8, 3, 8, 5], &[1, 40, 33, 2, 17],
    &[8, 7, 6, 5, 4, 3, 2, 1, 1, 2, 3, 4, 5, 6, 7, 8], &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    &[4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 64, 8],
];

/// Every list of so many widths, each from 1 to `most`.
fn all_widths(axes: u32, most: u32) -> impl Iterator<Item = Vec<u32>> {
    (0..most.pow(axes)).map(move |n| (0..axes).map(|axis| n / most.pow(axis) % most + 1).collect())
}

#[test]
fn every_small_box_is_ranked_as_its_cube_is() {
    let lists =
        [(2, 5), (3, 3), (4, 2), (5, 2)].into_iter().flat_map(|(n, most)| all_widths(n, most));
    for bits in lists.chain([vec![1, 4, 2, 3], vec![1, 2, 1, 1, 3, 1, 1, 1, 1]]) {
        let widest = *bits.iter().max().unwrap();
        let mut cells = vec![vec![]];
        for &bits in &bits {
            let longer = |cell: &Vec<u64>| {
                Vec::from_iter((0..1 << bits).map(|c| [&cell[..], &[c]].concat()))
            };
            cells = cells.iter().flat_map(longer).collect();
        }
        for kind in Kind::ALL {
            cells.sort_by_cached_key(|cell| kind.reference_key(cell, widest));
            let (curve, mut decoded) = (kind.unequal(&bits), vec![0u64; bits.len()]);
            assert_eq!(curve.last_key() + 1, cells.len() as u128);
            for (rank, cell) in (0u32..).zip(&cells) {
                assert_eq!(curve.encode(cell), Ok(rank), "{curve:?} {cell:?}");
                curve.decode(rank, &mut decoded).unwrap();
                assert_eq!(&decoded, cell, "{curve:?} {rank}");
            }
        }
    }
}

/// The only bijection that keeps an order is the rank.
#[test]
fn large_boxes_keep_the_order_of_their_cubes() {
    let mut random = fastrand::Rng::with_seed(1891);
    for (bits, kind) in LARGE.iter().flat_map(|bits| Kind::ALL.map(|kind| (bits, kind))) {
        let curve = kind.unequal(bits);
        let cube = kind.wide(bits.len(), curve.bits());
        let cube_key = |key: u128| {
            let (mut cell, mut cube_key) = (vec![0u64; bits.len()], vec![0; cube.key_bytes()]);
            curve.decode(key, &mut cell).unwrap();
            assert_eq!(curve.encode(&cell), Ok(key), "{curve:?}");
            cube.encode(&cell, &mut cube_key).unwrap();
            cube_key
        };
        for bit in 0..curve.key_bits() {
            let key = (random.u128(..=curve.last_key()) >> bit | 1) << bit;
            assert!(cube_key(key - 1) < cube_key(key), "{curve:?} {key}");
        }
    }
}

#[test]
fn equal_bits_in_a_list_are_the_cube() {
    for kind in Kind::ALL {
        for (axes, bits) in [(1, 64), (2, 32), (3, 21), (128, 1)] {
            assert_eq!(kind.unequal(&vec![bits; axes]), kind.curve(axes, bits));
        }
    }
}

#[test]
fn each_axis_has_its_own_side() {
    let curve = Kind::Hilbert.unequal(&[2, 5, 1, 3, 4]);
    assert_eq!((curve.axes(), curve.bits(), curve.key_bits()), (5, 5, 15));
    assert!(curve.sides().eq([4, 32, 2, 8, 16]));
    let refusal = message(curve.encode::<u32>(&[0u8, 31, 1, 8, 0]), ErrorKind::OutOfRange);
    assert_eq!(refusal, "coordinate 8 on axis 3 is outside 0 to 7");

    let cells: Vec<[u8; 2]> = Kind::Hilbert.unequal(&[1, 2]).walk().unwrap().collect();
    assert_eq!(cells, [[0, 0], [1, 0], [1, 1], [0, 1], [0, 2], [0, 3], [1, 3], [1, 2]]);
}

#[test]
fn bits_past_a_limit_name_it() {
    let refusal = |bits: &[u32]| message(Curve::hilbert_unequal(bits), ErrorKind::InvalidParameter);
    assert_eq!(refusal(&[]), "at least one axis is needed");
    assert_eq!(refusal(&[8, 0]), "bits must be from 1 to 64, not 0");
    assert_eq!(refusal(&[8, 264]), "bits must be from 1 to 64, not 264");
    assert_eq!(refusal(&[64, 64, 1]), "unequal bits must sum to at most 128, not 129");
    assert_eq!(refusal(&[64; 3]), "3 axes of 64 bits exceed the 128-bit limit of a key");
    assert_eq!(
        refusal(&[&[1; 16][..], &[2]].concat()),
        "unequal bits allow at most 16 axes, not 17"
    );
}

#[test]
fn a_batch_finds_a_coordinate_that_only_a_wider_axis_could_have() {
    const ROWS: usize = 530;
    for bits in [&[9, 4][..], &[4, 9, 9], &[9, 9, 4, 9, 9]] {
        let (axes, axis) = (bits.len(), bits.iter().position(|&bits| bits == 4).unwrap());
        for (backend, row) in Backend::available().flat_map(|b| [(b, 3), (b, ROWS - 1)]) {
            let curve = Kind::Hilbert.unequal(bits).with_backend(backend);
            let (mut points, mut keys) = (vec![0u16; ROWS * axes], [0u64; ROWS]);
            points[row * axes + axis] = 16;
            let error = curve.encode_points(&points, &mut keys).unwrap_err();
            assert_eq!((error.row(), error.axis()), (Some(row), Some(axis)), "{curve:?}");
            let columns = columns_of(&points, axes);
            let columns = Vec::from_iter(columns.iter().map(Vec::as_slice));
            assert_eq!(curve.encode_columns(&columns, &mut keys), Err(error));

            keys[row] = 1 << curve.key_bits();
            assert_eq!(curve.decode_points(&keys, &mut points).unwrap_err().row(), Some(row));
        }
    }
}

#[test]
fn a_grid_gives_each_axis_its_own_bits() {
    let bounds = [(0.0, 1.0), (0.0, 8.0)];
    assert_eq!(Grid::unequal(&bounds, &[5, 5]), Grid::new(&bounds, 5));
    message(Grid::unequal(&bounds, &[5]), ErrorKind::LengthMismatch);
    message(Grid::unequal(&bounds, &[5, 65]), ErrorKind::InvalidParameter);

    let grid = Grid::unequal(&bounds, &[2, 40]).unwrap();
    assert_eq!(grid.bits(), 40);
    let (mut cell, mut point) = ([0u64; 2], [0.0; 2]);
    grid.cell(&[1.0, 2.0], &mut cell).unwrap();
    assert_eq!(cell, [3, 1 << 38]);
    grid.center(&cell, &mut point).unwrap();
    assert_eq!(point, [0.875, 2.0 + 0.5f64.powi(38)]);
    assert_eq!(grid.center(&[4u8, 4], &mut point).unwrap_err().axis(), Some(0));

    let (mut i, mut j, mut xs, mut ys) = ([0u64; 70], [0u64; 70], [1.0; 70], [2.0; 70]);
    grid.cell_columns(&[&xs, &ys], &mut [&mut i, &mut j]).unwrap();
    assert_eq!([i, j], cell.map(|coordinate| [coordinate; 70]));
    grid.center_columns(&[&i, &j], &mut [&mut xs, &mut ys]).unwrap();
    assert_eq!([xs, ys], point.map(|coordinate| [coordinate; 70]));
    i[9] = 4;
    let error = grid.center_columns(&[&i, &j], &mut [&mut xs, &mut ys]).unwrap_err();
    assert_eq!((error.row(), error.axis()), (Some(9), Some(0)));
}
