//! Turns the errors of the Rust crates into Python's own exceptions.

use std::io;

use arrow_schema::ArrowError;
use curvefold::ErrorKind;
use curvefold_base::{Error, Kind, Mention, Setting};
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
        let message = self.spelt(as_keyword);
        // The number or the kind picks the subclass, such as `FileNotFoundError`.
        match self.kind {
            Kind::Interrupted => PyKeyboardInterrupt::new_err(()),
            Kind::Io(_, Some(number)) if cfg!(unix) => PyOSError::new_err((number, message)),
            Kind::Io(kind, _) => io::Error::new(kind, message).into(),
            _ => PyValueError::new_err(message),
        }
    }
}

pub fn as_keyword(mention: &Mention) -> String {
    let name = |setting: &Setting| match *setting {
        // In some functions, `table` is the table itself.
        Setting::TABLE => "table_name".into(),
        _ => setting.name.replace('-', "_"),
    };
    match mention {
        Mention::Name(setting) if setting.is_switch => format!("`{}=True`", name(setting)),
        Mention::Name(setting) => format!("`{}`", name(setting)),
        Mention::Value(setting, value) => format!("`{}={value:?}`", name(setting)),
        Mention::TypeOf(column) => format!("`type={{{column:?}: TYPE}}`"),
    }
}
