//! `curvefold._native`, the private module under the typed Python package.

#[allow(unsafe_code)]
mod arrow;
mod block;
mod columns;
mod cover;
mod curve;
mod dragon;
mod errors;
mod geo;
mod grid;
mod plain;
mod region;
mod tables;
mod whole;

use std::ffi::OsString;
use std::io::{self, Write};

use pyo3::prelude::*;

/// Runs the command line and returns its exit code.
#[pyfunction]
fn run_command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    let code = py.detach(|| curvefold_cli::run(args));
    // A Rust program does this as it ends, and likewise has no one left to tell of a failure.
    let _ = io::stdout().flush();
    code
}

/// The cores that this process may use, which in a container are fewer than Python reports.
#[pyfunction]
fn cores() -> usize {
    curvefold_table::threads::cores()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<cover::Cover>()?;
    module.add_class::<cover::Shape>()?;
    module.add_class::<curve::Curve>()?;
    module.add_class::<dragon::Dragon>()?;
    module.add_class::<geo::Codec>()?;
    module.add_class::<grid::Grid>()?;
    module.add_class::<region::Region>()?;
    module.add_function(wrap_pyfunction!(columns::read_arrow, module)?)?;
    module.add_function(wrap_pyfunction!(cores, module)?)?;
    module.add_function(wrap_pyfunction!(dragon::count_squares, module)?)?;
    module.add_function(wrap_pyfunction!(geo::distance, module)?)?;
    module.add_function(wrap_pyfunction!(geo::tile_from_id, module)?)?;
    module.add_function(wrap_pyfunction!(geo::tile_id, module)?)?;
    tables::register(module)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
