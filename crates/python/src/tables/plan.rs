//! What `curvefold.spark` needs of Rust, on the driver and on the executors.

use std::sync::{Mutex, OnceLock};

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_select::concat::concat_batches;
use curvefold_base::threads::lock;
use curvefold_order::Axes;
use curvefold_order::queries::{self, Filtered};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::job;
use super::options::{Order, Queries};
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

/// The filters of some queries. They are bound to types by the first sample that a plan is fitted to.
#[pyclass(frozen, module = "curvefold._native")]
pub struct Filters {
    /// As [`find_sort_columns`] gives them, for the columns that a sample must have.
    #[pyo3(get)]
    columns: Vec<Vec<usize>>,
    unbound: Mutex<Option<Filtered>>,
    bound: OnceLock<queries::Queries>,
}

#[pymethods]
impl Filters {
    /// `None` if there are no queries.
    #[staticmethod]
    fn find(table: &Bound<'_, PyAny>, order: Order, queries: Queries) -> PyResult<Option<Self>> {
        let (spec, (schema, _)) = (order.spec()?, read_table(table)?);
        let filtered = job::run(table.py(), None, |watch| {
            let filtered = |queries| Filtered::new(&queries, &schema, &[], &spec.by, watch);
            queries.options().read(None, watch)?.map(filtered).transpose()
        })?;
        Ok(filtered.map(|filtered| Self {
            columns: filtered.sampled_axes().positions(&schema),
            unbound: Some(filtered).into(),
            bound: OnceLock::new(),
        }))
    }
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
    fn fit(
        sample: &Bound<'_, PyAny>,
        order: Order,
        shards: usize,
        filters: Option<&Filters>,
    ) -> PyResult<Self> {
        let (spec, batch) = (order.spec()?, read_batch(sample)?);
        let plan = job::run(sample.py(), None, |watch| {
            if let Some(filters) = filters
                && let Some(filtered) = lock(&filters.unbound).take()
            {
                let types = Axes::find_some(batch.schema_ref(), &spec.by).types(batch.schema_ref());
                _ = filters.bound.set(filtered.bind(types, watch)?);
            }
            let queries = filters.and_then(|filters| filters.bound.get());
            curvefold_order::Plan::fit(&batch, salts(&batch), &spec, queries, shards, watch)
        });
        plan.map(Self)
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

    /// The sample's columns that the order uses.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.order.columns().names()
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
