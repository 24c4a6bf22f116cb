//! Finds what was behind a failure. It reads the inputs again, a cost that only a failure pays.

use curvefold_base::{Error, Kind, Result, Watch, message, names};
use curvefold_order::geometry::boxes;

use crate::dataset::{Dataset, Listed, Listing, OpenOptions};

/// A file that changes while it is read looks damaged. A damaged geometry is met among sampled or
/// sorted rows, which no longer know their file or their number.
pub fn explain(error: Error, inputs: &Listing, watch: &Watch) -> Error {
    let failed_request = inputs.files().find_map(|one| one.file.object.as_ref()?.failure());
    if let Some(cause) = watch.check().err().or(failed_request.cloned()) {
        return cause;
    }
    match (&error.kind, inputs.check_without_requests()) {
        (Kind::Data | Kind::Geometry(_) | Kind::Io(..), Err(changed)) => changed,
        (Kind::Geometry(column), _) => {
            let culprit = inputs.files().find_map(|listed| {
                Some((first_damaged_row(listed, column, watch).ok()??, listed.file.path.clone()))
            });
            let Some((row, path)) = culprit else { return error };
            Error { file: Some(path), ..error.reworded(|cause| message!("row {row}: ", cause)) }
        }
        _ => error,
    }
}

/// Rows count from 1.
fn first_damaged_row(file: &Listed, column: &str, watch: &Watch) -> Result<Option<usize>> {
    let table =
        Dataset::open(&Listing::of_one(file.clone()), &OpenOptions::default(), watch)?.into_table();
    let geometry = table.columns(vec![names::find(&table.description.names(), column)?])?;
    let mut passed = 0;
    geometry.read_ahead();
    for part in 0..table.parts.len() {
        for batch in geometry.read(part, None)? {
            watch.check()?;
            let array = batch?.column(0).clone();
            if boxes(column, &array).is_err() {
                let is_damaged = |&row: &usize| boxes(column, &array.slice(row, 1)).is_err();
                return Ok((0..array.len()).find(is_damaged).map(|row| passed + row + 1));
            }
            passed += array.len();
        }
    }
    Ok(None)
}
