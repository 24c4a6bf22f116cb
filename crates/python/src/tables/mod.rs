//! Sorts and scores tables and arrays, for `curvefold._tables`, `_points` and `spark`.

mod job;
mod options;
mod plan;
mod points;

use std::ffi::OsString;
use std::path::PathBuf;

use curvefold_base::Watch;
use curvefold_order::OrderSpec;
use curvefold_table::format::stream::Stream;
use curvefold_table::jobs::{self, OptimizeOptions, PictureFile, Scored};
use curvefold_table::threads::{at_most, in_pool};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::json;

use self::options::{FileOptions, LayoutOptions, Order, Queries, Stores};
use crate::arrow::{Table, read_table};
use crate::errors::{OrRaise, as_keyword};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(points::argsort_points, module)?)?;
    module.add_function(wrap_pyfunction!(sort, module)?)?;
    module.add_function(wrap_pyfunction!(optimize, module)?)?;
    module.add_function(wrap_pyfunction!(score, module)?)?;
    module.add_function(wrap_pyfunction!(options::is_store_setting, module)?)?;
    module.add_function(wrap_pyfunction!(argsort, module)?)?;
    module.add_function(wrap_pyfunction!(columns_for, module)?)?;
    module.add_function(wrap_pyfunction!(plan::find_sort_columns, module)?)?;
    module.add_function(wrap_pyfunction!(options::cube_curve_name, module)?)?;
    module.add_class::<plan::Filters>()?;
    module.add_class::<plan::Plan>()
}

/// `inputs` is a list of paths, or Arrow data. Without an `output`, it is a dry run.
///
/// Gives the files, and the rest of the summary as JSON, which cannot hold every path.
#[pyfunction]
fn sort(
    py: Python<'_>,
    inputs: &Bound<'_, PyAny>,
    output: Option<PathBuf>,
    order: Order,
    queries: Queries,
    options: FileOptions,
    plot: Option<PathBuf>,
) -> PyResult<(Vec<OsString>, String)> {
    let mut options = options.with(order, plot)?;
    let with_remarks = |summary, watch: &Watch| (summary, watch.remarks());
    let (summary, remarks) = if inputs.is_instance_of::<PyList>() {
        let inputs: Vec<PathBuf> = inputs.extract()?;
        job::run(py, options.threads, |watch| {
            options.read_queries(&queries.options(), watch)?;
            let summary = match &output {
                Some(output) => jobs::sort(&inputs, output, &options, watch),
                None => jobs::dry_run(&inputs, &options, watch),
            };
            Ok(with_remarks(summary?, watch))
        })?
    } else {
        let mut table = Table::open(inputs)?;
        let schema = table.schema.clone();
        job::run_served(
            py,
            move |py, ()| table.next(py),
            |next, watch| {
                let batches = Box::new(std::iter::from_fn(move || next(()).transpose()));
                in_pool(at_most(options.threads), || {
                    options.read_queries(&queries.options(), watch)
                })?;
                let stream = Stream { schema, batches };
                let summary = match &output {
                    Some(output) => jobs::sort_stream(stream, output, &options, watch),
                    None => jobs::dry_run_stream(stream, &options, watch),
                };
                Ok(with_remarks(summary?, watch))
            },
        )?
    };
    let mut members = summary.to_json();
    members["notes"] = remarks.iter().map(|(_, remark)| remark.spelt(as_keyword)).collect();
    Ok((summary.files.into_iter().map(OsString::from).collect(), members.to_string()))
}

/// What `optimize` takes besides the order and the layout.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Scope {
    states_curve: bool,
    partitions: Vec<String>,
    full: bool,
    dry_run: bool,
    stores: Stores,
}

/// `table` is a path, or an Iceberg table's `description` with a method that `answer`s in JSON.
///
/// Gives the files that went with the reason for each, and the rest of the report as JSON.
#[pyfunction]
fn optimize(
    table: &Bound<'_, PyAny>,
    order: Order,
    queries: Queries,
    layout: LayoutOptions,
    scope: Scope,
) -> PyResult<(Vec<(OsString, &'static str)>, String)> {
    let Scope { states_curve, partitions, full, dry_run, stores } = scope;
    let mut sort = layout.with(order.spec()?)?;
    sort.stores = stores.options();
    let (curve, threads) = (states_curve.then_some(sort.order.curve), at_most(sort.threads));
    let mut options = OptimizeOptions { sort, curve, partitions, full, dry_run };
    let (named, catalog) = (table.extract::<Named<PathBuf>>()?, table.clone().unbind());
    let serve = move |py: Python, request: String| {
        catalog.call_method1(py, "answer", (request,))?.extract::<String>(py)
    };
    job::run_served(table.py(), serve, |ask, watch| {
        in_pool(threads, || options.sort.read_queries(&queries.options(), watch))?;
        let catalog = Box::new(move |request: serde_json::Value| {
            Ok(serde_json::from_str(&ask(request.to_string())?)?)
        });
        let report = in_pool(threads, || match &named {
            Named::Files(path) => jobs::optimize(path, &options, watch),
            Named::Iceberg { description } => {
                jobs::optimize_iceberg(description, catalog, &options, watch)
            }
        })?;
        report.failure().map_or(Ok(()), Err)?;
        let mut members = report.to_json();
        members["notes"] = watch.remarks().iter().map(|(_, note)| note.spelt(as_keyword)).collect();
        Ok((report.removed().map(|(file, why)| (file.into(), why)).collect(), members.to_string()))
    })
}

#[derive(FromPyObject)]
enum Named<T> {
    Files(T),
    Iceberg { description: String },
}

/// Gives the score as JSON and as a table for people.
#[pyfunction]
fn score(
    py: Python<'_>,
    inputs: Named<Vec<PathBuf>>,
    by: Vec<String>,
    queries: Queries,
    plot: Option<PathBuf>,
    force: bool,
    stores: Stores,
) -> PyResult<(String, String)> {
    let score = job::run(py, None, |watch| {
        let picture = plot.map(|path| PictureFile::create(&path, force)).transpose()?;
        let inputs = match &inputs {
            Named::Files(paths) => Scored::Files(paths),
            Named::Iceberg { description } => Scored::Iceberg(description),
        };
        jobs::score(
            inputs,
            &by,
            queries.options().read(None, watch)?.as_ref(),
            picture,
            &stores.options(),
            watch,
        )
    })?;
    Ok((json!(score).to_string(), score.to_string()))
}

#[pyfunction]
fn argsort<'py>(
    table: &Bound<'py, PyAny>,
    order: Order,
    queries: Queries,
    group_rows: u64,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let spec = order.spec()?;
    let (schema, batches) = read_table(table)?;
    let rows = job::run(table.py(), threads, |watch| {
        let spec = OrderSpec { queries: queries.options().read(None, watch)?, ..spec };
        let rows = curvefold_order::argsort(&schema, &batches, &spec, group_rows, watch)?;
        Ok(Vec::from_iter(rows.into_iter().map(i64::from)))
    })?;
    Ok(rows.into_pyarray(table.py()))
}

#[pyfunction]
fn columns_for(names: Vec<String>, by: Vec<String>) -> PyResult<Vec<usize>> {
    curvefold_order::columns_for(&names, &by).or_raise()
}
