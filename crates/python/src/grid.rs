//! `Grid`, for blocks and boxes.

use pyo3::prelude::*;

use crate::block::{Block, with_coordinate_type};
use crate::cover::{Cover, Shape};
use crate::curve::Curve;
use crate::errors::OrRaise;
use crate::plain::{plain_floats, plain_ints};
use crate::region::Region;
use crate::whole::wholes;

#[pyclass(frozen, module = "curvefold._native")]
pub struct Grid(curvefold::Grid);

#[pymethods]
impl Grid {
    #[new]
    fn new(bounds: Vec<(f64, f64)>, bits: &Bound<PyAny>, clamp: bool) -> PyResult<Self> {
        let grid = match wholes("bits", bits)?[..] {
            [bits] => curvefold::Grid::new(&bounds, bits),
            ref each => curvefold::Grid::unequal(&bounds, each),
        };
        let grid = grid.or_raise()?;
        Ok(Self(grid.with_clamp(clamp)))
    }

    fn bits(&self) -> u32 {
        self.0.bits()
    }

    fn cell(&self, point: &Bound<PyAny>) -> PyResult<Option<Vec<u64>>> {
        let Some(point) = plain_floats(point) else { return Ok(None) };
        let mut cell = vec![0; self.0.axes()];
        self.0.cell(&point, &mut cell).map(|()| Some(cell)).or_raise()
    }

    fn center(&self, cell: &Bound<PyAny>) -> PyResult<Option<Vec<f64>>> {
        let Some(cell) = plain_ints(cell) else { return Ok(None) };
        let mut point = vec![0.0; self.0.axes()];
        self.0.center(&cell, &mut point).map(|()| Some(point)).or_raise()
    }

    fn cell_block(&self, block: Block) -> PyResult<()> {
        with_coordinate_type!(block.output()?, C => {
            block.run::<f64, C>(|columns, cells| self.0.cell_columns(columns, cells))
        })
    }

    fn center_block(&self, block: Block) -> PyResult<()> {
        with_coordinate_type!(block.input()?, C => {
            block.run::<C, f64>(|cells, columns| self.0.center_columns(cells, columns))
        })
    }

    fn region(
        &self,
        curve: &Curve,
        lo: Vec<f64>,
        hi: Vec<f64>,
        wrap: &Bound<PyAny>,
    ) -> PyResult<Region> {
        let (curve, wrap) = (curve.with_ranges()?, wholes("a wrapping axis", wrap)?);
        self.0.region(&curve, &lo, &hi, &wrap).map(|region| Region(region, curve)).or_raise()
    }

    fn cover(&self, curve: &Curve, shape: &Shape, max_ranges: &Bound<PyAny>) -> PyResult<Cover> {
        let curve = curve.with_ranges()?;
        Cover::on_curve(curve, max_ranges, |cap| self.0.cover(&curve, &shape.0, cap))
    }
}
