//! Recognises one point in a list or a tuple, which then need not pay for a batch of one row.
//!
//! Anything else, nulls and wrong types included, is `None` here and left to the batches.

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};

pub fn plain_ints(point: &Bound<PyAny>) -> Option<Vec<u64>> {
    read(point, |value| value.cast_exact::<PyInt>().ok()?.extract().ok())
}

pub fn plain_floats(point: &Bound<PyAny>) -> Option<Vec<f64>> {
    read(point, |value| {
        let is_number = value.is_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
        is_number.then(|| value.extract::<f64>().ok())?.filter(|number| !number.is_nan())
    })
}

fn read<T>(point: &Bound<PyAny>, coordinate: impl Fn(Bound<PyAny>) -> Option<T>) -> Option<Vec<T>> {
    if !(point.is_instance_of::<PyList>() || point.is_instance_of::<PyTuple>()) {
        return None;
    }
    let point: Vec<T> =
        point.try_iter().ok()?.map(|v| coordinate(v.ok()?)).collect::<Option<_>>()?;
    (!point.is_empty()).then_some(point)
}
