//! What `curvefold.spark` needs of Rust, on the driver and on the executors.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_select::concat::concat_batches;
use curvefold_order::Axes;
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::options::Order;
use crate::arrow::read_table;
use crate::errors::OrRaise;

/// The column that holds the rows' salts, in a table that has them.
const SALT: &str = "salt";

type Places<'py> = (Bound<'py, PyArray1<i32>>, Bound<'py, PyArray1<i64>>);

/// For each sort column, a top-level column's position, and then a field's in each struct.
#[pyfunction]
pub fn find_sort_columns(table: &Bound<'_, PyAny>, order: Order) -> PyResult<Vec<Vec<usize>>> {
    let (spec, (schema, _)) = (order.spec()?, read_table(table)?);
    let axes = Axes::find(&schema, &spec.by).or_raise()?;
    Ok(axes.positions(&schema))
}

#[pyclass(frozen, module = "curvefold._native")]
pub struct Plan(curvefold_order::Plan);

#[pymethods]
impl Plan {
    /// Reads what `to_json` gave.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(|cause| {
            let remedy = "install the same version of curvefold on the driver and the executors";
            PyValueError::new_err(format!("cannot read the driver's plan ({cause}); {remedy}"))
        })
    }

    #[staticmethod]
    fn fit(sample: &Bound<'_, PyAny>, order: Order, shards: usize) -> PyResult<Self> {
        let (spec, batch) = (order.spec()?, read_batch(sample)?);
        let fit = || curvefold_order::Plan::fit(&batch, salts(&batch), &spec, shards);
        sample.py().detach(fit).map(Self).or_raise()
    }

    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(|cause| PyValueError::new_err(cause.to_string()))
    }

    #[getter]
    fn is_balanced(&self) -> bool {
        self.0.is_balanced
    }

    #[getter]
    fn is_plain(&self) -> bool {
        self.0.order.is_plain()
    }

    /// Each row's shard and key.
    fn place<'py>(&self, rows: &Bound<'py, PyAny>) -> PyResult<Places<'py>> {
        let (py, batch) = (rows.py(), read_batch(rows)?);
        let (shards, keys) = py.detach(|| self.0.place(&batch, salts(&batch))).or_raise()?;
        Ok((shards.into_pyarray(py), keys.into_pyarray(py)))
    }
}

fn read_batch(table: &Bound<'_, PyAny>) -> PyResult<RecordBatch> {
    let (schema, batches) = read_table(table)?;
    concat_batches(&schema, &batches).or_raise()
}

fn salts(batch: &RecordBatch) -> &[i64] {
    let salts = batch.column_by_name(SALT).and_then(|salts| salts.as_primitive_opt::<Int64Type>());
    salts.map_or(&[], |salts| salts.values())
}
