//! Floats to cells, against the formula as it is documented.

use curvefold::Grid;
use curvefold::internal::Backend;
use proptest::prelude::*;

use crate::seeded;

fn cell(grid: &Grid, value: f64) -> Result<u64, String> {
    let mut cell = [0];
    grid.cell(&[value], &mut cell).map(|()| cell[0]).map_err(|error| error.to_string())
}

fn center(grid: &Grid, cell: u64) -> f64 {
    let mut point = [0.0];
    grid.center(&[cell], &mut point).unwrap();
    point[0]
}

#[test]
fn the_edges_belong_to_the_grid_and_nothing_beyond() {
    let grid = Grid::new(&[(-180.0, 180.0)], 31).unwrap();
    let last = (1 << 31) - 1;
    assert_eq!(
        [-180.0, 179.99999999999997, 180.0].map(|v| cell(&grid, v).unwrap()),
        [0, last, last]
    );
    let expected = "coordinate 181.0 on axis 0 is outside the bounds -180.0:180.0";
    assert_eq!(cell(&grid, 181.0).unwrap_err(), expected);

    let grid = grid.with_clamp(true);
    let outside = [f64::NEG_INFINITY, -181.0, 181.0, f64::INFINITY];
    assert_eq!(outside.map(|v| cell(&grid, v).unwrap()), [0, 0, last, last]);
    assert!(cell(&grid, f64::NAN).is_err());
}

#[test]
fn a_width_that_overflows_or_is_zero_works() {
    let grid = Grid::new(&[(-1e308, 1e308)], 2).unwrap();
    assert_eq!([-1e308, -1e307, 0.0, 1e308].map(|v| cell(&grid, v).unwrap()), [0, 1, 2, 3]);
    assert_eq!(center(&grid, 3), 7.5e307);

    let grid = Grid::new(&[(5.0, 5.0)], 64).unwrap().with_clamp(true);
    assert_eq!([4.0, 5.0, f64::INFINITY].map(|v| cell(&grid, v).unwrap()), [0; 3]);
    assert_eq!(center(&grid, 0), 5.0);
}

#[test]
fn bad_bounds_are_refused() {
    for bounds in [(1.0, 0.0), (f64::NAN, 1.0), (0.0, f64::INFINITY)] {
        assert_eq!(Grid::new(&[(0.0, 1.0), bounds], 8).unwrap_err().axis(), Some(1));
    }
}

#[test]
fn a_batch_names_its_first_bad_row() {
    for backend in Backend::available() {
        let grid = Grid::new(&[(0.0, 1.0); 2], 8).unwrap().with_backend(backend);
        let (mut xs, mut ys, mut i, mut j) = ([0.5; 100], [0.5; 100], [0i32; 100], [0; 100]);
        (xs[70], ys[41]) = (1.5, f64::NAN);
        let error = grid.cell_columns(&[&xs, &ys], &mut [&mut i, &mut j]).unwrap_err();
        assert_eq!((error.row(), error.axis()), (Some(41), Some(1)));

        i[9] = -1;
        let error = grid.center_columns(&[&i, &j], &mut [&mut xs, &mut ys]).unwrap_err();
        assert_eq!((error.row(), error.axis()), (Some(9), Some(0)));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_back_end_follows_the_formula(
        lo in -1e6..1e6f64, width in 1e-3..1e6f64, bits in 1..=64u32, seed: u64,
    ) {
        let (hi, side, last) = (lo + width, 2f64.powi(bits as i32), u64::MAX >> (64 - bits));
        let mut random = fastrand::Rng::with_seed(seed);
        let edges = (0..30).map(|_| lo + random.u64(..=last) as f64 / side * (hi - lo));
        let values = edges.flat_map(|v| [v.next_down(), v, v.next_up()]).chain([lo, hi]);
        let values: Vec<f64> = values.map(|v| v.clamp(lo, hi)).collect();
        let formula = |v: &f64| (((v - lo) / (hi - lo) * side).floor() as u64).min(last);
        let cells: Vec<u64> = values.iter().map(formula).collect();

        for backend in Backend::available() {
            let grid = Grid::new(&[(lo, hi)], bits).unwrap().with_backend(backend);
            let (mut found, mut centers) = (vec![0u64; cells.len()], vec![0.0; cells.len()]);
            grid.cell_columns(&[&values], &mut [&mut found]).unwrap();
            prop_assert_eq!(&found, &cells);
            grid.center_columns(&[&cells], &mut [&mut centers]).unwrap();
            for row in 0..cells.len() {
                prop_assert_eq!(cell(&grid, values[row]), Ok(cells[row]));
                prop_assert_eq!(center(&grid, cells[row]), centers[row]);
                prop_assert!((centers[row] - values[row]).abs() <= width / side / 2.0 + 1e-9);
            }
        }
    }
}
