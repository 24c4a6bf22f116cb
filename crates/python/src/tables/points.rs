//! `argsort_points`.

use curvefold_order::ScaleKind;
use curvefold_order::points::{self, Points};
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::job;
use super::options::{cube_curve, parsed};

#[derive(FromPyObject)]
pub enum Floats<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

/// Takes a C-contiguous array of at least one axis.
#[pyfunction]
pub fn argsort_points<'py>(
    points: Floats<'py>,
    curve: &str,
    scale: &str,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    match points {
        Floats::Single(points) => order(&points, curve, scale, threads),
        Floats::Double(points) => order(&points, curve, scale, threads),
    }
}

fn order<'py, T: Element + Copy + Into<f64>>(
    array: &PyReadonlyArray2<'py, T>,
    curve: &str,
    scale: &str,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let (curve, scale) = (cube_curve(curve)?, parsed("scale", scale, str::parse::<ScaleKind>)?);
    let points = Points { values: array.as_slice()?, axes: array.shape()[1] };
    let rows =
        job::run(array.py(), threads, |watch| points::argsort_points(points, curve, scale, watch));
    Ok(rows?.into_pyarray(array.py()))
}
