//! `Grid`, for blocks and boxes.

use pyo3::prelude::*;

use crate::block::{Block, with_coordinate_type};
use crate::cover::{Cover, Shape};
use crate::curve::Curve;
use crate::errors::OrRaise;
use crate::plain::{plain_floats, plain_ints};
use crate::region::Region;
use crate::whole::{whole, wholes};

#[pyclass(frozen, module = "curvefold._native")]
pub struct Grid(curvefold::Grid);

#[pymethods]
impl Grid {
    #[new]
    fn new(bounds: Vec<(f64, f64)>, bits: &Bound<PyAny>, clamp: bool) -> PyResult<Self> {
        let grid = curvefold::Grid::new(&bounds, whole("bits", bits)?).or_raise()?;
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
        let wrap = wholes("a wrapping axis", wrap)?;
        self.0.region(&curve.0, &lo, &hi, &wrap).map(|region| Region(region, curve.0)).or_raise()
    }

    fn cover(&self, curve: &Curve, shape: &Shape, max_ranges: &Bound<PyAny>) -> PyResult<Cover> {
        Cover::on_curve(curve.0, max_ranges, |cap| self.0.cover(&curve.0, &shape.0, cap))
    }
}
