//! Sorts and scores tables, for `curvefold._tables` and `curvefold.spark`.

mod job;
mod keywords;
mod options;
mod plan;

use std::path::PathBuf;

use curvefold_cli::for_python::Picture;
use curvefold_table::sort::in_memory;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde_json::json;

use self::keywords::InKeywords;
use self::options::{FileOptions, Order};
use crate::arrow::read_table;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(sort, module)?)?;
    module.add_function(wrap_pyfunction!(score, module)?)?;
    module.add_function(wrap_pyfunction!(argsort, module)?)?;
    module.add_function(wrap_pyfunction!(columns_for, module)?)?;
    module.add_function(wrap_pyfunction!(plan::find_sort_columns, module)?)?;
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
    let options = options.with(order)?;
    let summary = job::run(py, options.threads, |watch| {
        let open = |path| Picture::of_sort(path, &inputs, &output, options.force);
        let picture = plot.as_deref().map(open).transpose()?;
        let summary = curvefold_table::sort::sort(&inputs, &output, &options, watch)?;
        picture.map(|picture| picture.draw_sort(&summary)).transpose()?;
        Ok(summary)
    })?;
    let comparison = summary.comparison.map(|(_, comparison)| comparison);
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
        let picture = plot.map(|path| Picture::of_score(&path, force)).transpose()?;
        let (score, plot) = curvefold_table::score::score(&inputs, &by, watch)?;
        watch.check()?;
        picture.map(|picture| picture.draw_score(&score, &plot)).transpose()?;
        Ok(score)
    })?;
    Ok((json!(score).to_string(), score.to_string()))
}

#[pyfunction]
fn argsort<'py>(
    table: &Bound<'py, PyAny>,
    order: Order,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let options = order.options()?;
    let (schema, batches) = read_table(table)?;
    let rows = job::run(table.py(), threads, |watch| {
        let rows = in_memory::argsort(&schema, &batches, &options, watch)?;
        Ok(Vec::from_iter(rows.into_iter().map(i64::from)))
    })?;
    Ok(rows.into_pyarray(table.py()))
}

#[pyfunction]
fn columns_for(names: Vec<String>, by: Vec<String>) -> PyResult<Vec<usize>> {
    in_memory::columns_for(&names, &by).in_keywords()
}
