//! Finds a damaged geometry. Jobs meet it among sampled or sorted rows, which no longer know their
//! place, so the inputs are read again: a cost that only a failure pays.

use std::path::PathBuf;

use super::geometries;
use crate::format::{ReadOptions, Table, files};
use crate::{Error, Result};

/// Adds the file and the row to an error about a geometry. Any other error stays as it is.
pub fn locate(error: Error, inputs: &[PathBuf]) -> Error {
    let Error::Geometry { column } = error.cause() else { return error };
    let paths = files::find(inputs).unwrap_or_default().into_values().flatten();
    for path in paths {
        if let Ok(Some(row)) = first_damaged_row(&path, column) {
            let cause = Box::new(Error::Data(format!("row {row}: {}", error.cause())));
            return Error::File { path, cause };
        }
    }
    error
}

/// Rows count from 1.
fn first_damaged_row(path: &PathBuf, column: &str) -> Result<Option<usize>> {
    let table = Table::open(std::slice::from_ref(path), &ReadOptions::default())?;
    let all = geometries(table.description())?;
    let Some(geometry) = all.iter().find(|geometry| geometry.name == column) else {
        return Ok(None);
    };
    let mut passed = 0;
    for part in 0..table.parts().len() {
        for batch in table.select(part, &[geometry.column], None)? {
            let array = batch?.column(0).clone();
            if geometry.boxes(&array).is_err() {
                let is_damaged = |&row: &usize| geometry.boxes(&array.slice(row, 1)).is_err();
                return Ok((0..array.len()).find(is_damaged).map(|row| passed + row + 1));
            }
            passed += array.len();
        }
    }
    Ok(None)
}
