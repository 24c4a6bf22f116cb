//! Sorts and scores tables, for `curvefold._tables` and `curvefold.spark`.

mod job;
mod options;
mod plan;

use std::path::PathBuf;

use curvefold_table::jobs::{self, PictureFile};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde_json::json;

use self::options::{FileOptions, Order};
use crate::arrow::read_table;
use crate::errors::OrRaise;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(sort, module)?)?;
    module.add_function(wrap_pyfunction!(score, module)?)?;
    module.add_function(wrap_pyfunction!(argsort, module)?)?;
    module.add_function(wrap_pyfunction!(columns_for, module)?)?;
    module.add_function(wrap_pyfunction!(plan::find_sort_columns, module)?)?;
    module.add_function(wrap_pyfunction!(options::cube_curve_name, module)?)?;
    module.add_class::<plan::Plan>()
}

/// Gives the files, and the rest of the summary as JSON, which cannot hold every path.
#[pyfunction]
fn sort(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    order: Order,
    options: FileOptions,
    plot: Option<PathBuf>,
) -> PyResult<(Vec<PathBuf>, String)> {
    let options = options.with(order, plot)?;
    let summary =
        job::run(py, options.threads, |watch| jobs::sort(&inputs, &output, &options, watch))?;
    let comparison = summary.comparison.as_ref();
    let members = json!({
        "rows": summary.rows,
        "row_groups": summary.groups,
        "by": summary.by,
        "spilled_bytes": summary.spilled_bytes,
        "read_before": comparison.and_then(|comparison| comparison.before),
        "read_after": comparison.map(|comparison| comparison.after),
    });
    Ok((summary.files, members.to_string()))
}

/// Gives the score as JSON and as a table for people.
#[pyfunction]
fn score(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    by: Vec<String>,
    plot: Option<PathBuf>,
    force: bool,
) -> PyResult<(String, String)> {
    let score = job::run(py, None, |watch| {
        let picture = plot.map(|path| PictureFile::create(&path, force)).transpose()?;
        jobs::score(&inputs, &by, picture, watch)
    })?;
    Ok((json!(score).to_string(), score.to_string()))
}

#[pyfunction]
fn argsort<'py>(
    table: &Bound<'py, PyAny>,
    order: Order,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let spec = order.spec()?;
    let (schema, batches) = read_table(table)?;
    let rows = job::run(table.py(), threads, |watch| {
        let rows = curvefold_order::argsort(&schema, &batches, &spec, watch)?;
        Ok(Vec::from_iter(rows.into_iter().map(i64::from)))
    })?;
    Ok(rows.into_pyarray(table.py()))
}

#[pyfunction]
fn columns_for(names: Vec<String>, by: Vec<String>) -> PyResult<Vec<usize>> {
    curvefold_order::columns_for(&names, &by).or_raise()
}
