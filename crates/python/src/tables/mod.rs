//! Sorts and scores tables, for `curvefold._tables` and `curvefold.spark`.

mod job;
mod options;
mod plan;

use std::path::PathBuf;

use curvefold_base::Watch;
use curvefold_table::format::stream::Stream;
use curvefold_table::jobs::{self, PictureFile};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::json;

use self::options::{FileOptions, Order};
use crate::arrow::{Table, read_table};
use crate::errors::{OrRaise, as_keyword};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(sort, module)?)?;
    module.add_function(wrap_pyfunction!(score, module)?)?;
    module.add_function(wrap_pyfunction!(argsort, module)?)?;
    module.add_function(wrap_pyfunction!(columns_for, module)?)?;
    module.add_function(wrap_pyfunction!(plan::find_sort_columns, module)?)?;
    module.add_function(wrap_pyfunction!(options::cube_curve_name, module)?)?;
    module.add_class::<plan::Plan>()
}

/// `inputs` is a list of paths, or Arrow data.
///
/// Gives the files, and the rest of the summary as JSON, which cannot hold every path.
#[pyfunction]
fn sort(
    py: Python<'_>,
    inputs: &Bound<'_, PyAny>,
    output: PathBuf,
    order: Order,
    options: FileOptions,
    plot: Option<PathBuf>,
) -> PyResult<(Vec<PathBuf>, String)> {
    let options = options.with(order, plot)?;
    let with_remarks = |summary, watch: &Watch| (summary, watch.remarks());
    let (summary, remarks) = if inputs.is_instance_of::<PyList>() {
        let inputs: Vec<PathBuf> = inputs.extract()?;
        job::run(py, options.threads, |watch| {
            Ok(with_remarks(jobs::sort(&inputs, &output, &options, watch)?, watch))
        })?
    } else {
        let mut table = Table::open(inputs)?;
        let schema = table.schema.clone();
        job::run_fed(
            py,
            move |py| table.next(py),
            |batches, watch| {
                Ok(with_remarks(
                    jobs::sort_stream(Stream { schema, batches }, &output, &options, watch)?,
                    watch,
                ))
            },
        )?
    };
    let mut members = summary.to_json();
    members["notes"] = remarks.iter().map(|(_, remark)| remark.spelt(as_keyword)).collect();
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
