//! Reads integer arguments. PyO3's own conversion raises an `OverflowError` that names nothing.

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pub fn whole<T: TryFrom<u128> + TryFrom<i128>>(name: &str, value: &Bound<PyAny>) -> PyResult<T> {
    let number = match value.extract::<i128>() {
        Ok(number) => T::try_from(number).ok(),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
            value.extract::<u128>().ok().and_then(|number| T::try_from(number).ok())
        }
        Err(_) => {
            return Err(PyTypeError::new_err(format!("{name} must be an integer, not {value:?}")));
        }
    };
    number.ok_or_else(|| {
        let fault = match value.lt(0) {
            Ok(true) if T::try_from(-1i128).is_err() => "must not be negative",
            Ok(true) => "is too small",
            _ => "is too large",
        };
        PyValueError::new_err(format!("{name} {fault}: {value}"))
    })
}

pub fn wholes<T: TryFrom<u128> + TryFrom<i128>>(
    name: &str,
    values: &Bound<PyAny>,
) -> PyResult<Vec<T>> {
    values.try_iter()?.map(|value| whole(name, &value?)).collect()
}

pub fn pair<T: TryFrom<u128> + TryFrom<i128>>(point: &Bound<PyAny>) -> PyResult<[T; 2]> {
    wholes("a coordinate", point)?.try_into().map_err(|found: Vec<T>| {
        PyValueError::new_err(format!("a point has 2 coordinates, not {}", found.len()))
    })
}
