//! Turns the errors of the Rust crates into Python's own exceptions.

use std::io;

use arrow_schema::ArrowError;
use curvefold::ErrorKind;
use curvefold_table::Error;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pub trait IntoException {
    fn into_exception(self) -> PyErr;
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: IntoException> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::into_exception)
    }
}

impl IntoException for curvefold::Error {
    fn into_exception(self) -> PyErr {
        match self.kind() {
            ErrorKind::NarrowType => PyTypeError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl IntoException for ArrowError {
    fn into_exception(self) -> PyErr {
        Error::from(self).into_exception()
    }
}

impl IntoException for Error {
    fn into_exception(self) -> PyErr {
        match self.cause() {
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            Error::Io(cause) | Error::Arrow(ArrowError::IoError(_, cause)) => {
                os_error(cause, self.to_string())
            }
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

/// The number or the kind picks the subclass, such as `FileNotFoundError`.
fn os_error(cause: &io::Error, message: String) -> PyErr {
    match cause.raw_os_error() {
        Some(number) if cfg!(unix) => PyOSError::new_err((number, message)),
        _ => io::Error::new(cause.kind(), message).into(),
    }
}
