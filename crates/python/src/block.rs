//! Lends a block of numpy arrays to the library, with the GIL released.
//!
//! `curvefold._batch` cuts batches into blocks, and makes each array contiguous and of a known type.

use curvefold::Error;
use curvefold::internal::in_row;
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::OrRaise;

type Array<'py> = Bound<'py, PyUntypedArray>;

#[derive(FromPyObject)]
pub struct Block<'py> {
    inputs: Vec<Array<'py>>,
    outputs: Vec<Array<'py>>,
    first_row: usize,
}

impl<'py> Block<'py> {
    pub fn input(&self) -> PyResult<&Array<'py>> {
        self.inputs.first().ok_or_else(|| PyValueError::new_err("the block has no input"))
    }

    pub fn output(&self) -> PyResult<&Array<'py>> {
        self.outputs.first().ok_or_else(|| PyValueError::new_err("the block has no output"))
    }

    /// `work` gets at least one slice on each side. Its error's row is moved to the whole batch's.
    pub fn run<I: Element, O: Element>(
        &self,
        work: impl FnOnce(&[&[I]], &mut [&mut [O]]) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let py = self.input().and(self.output())?.py();
        let read = |array: &Array<'py>| Ok(array.cast::<PyArrayDyn<I>>()?.try_readonly()?);
        let write = |array: &Array<'py>| Ok(array.cast::<PyArrayDyn<O>>()?.try_readwrite()?);
        let inputs: Vec<_> = self.inputs.iter().map(read).collect::<PyResult<_>>()?;
        let mut outputs: Vec<_> = self.outputs.iter().map(write).collect::<PyResult<_>>()?;
        let inputs: Vec<_> = inputs.iter().map(|a| a.as_slice()).collect::<Result<_, _>>()?;
        let mut outputs: Vec<_> =
            outputs.iter_mut().map(|a| a.as_slice_mut()).collect::<Result<_, _>>()?;
        let outcome = py.detach(|| work(&inputs, &mut outputs));
        outcome.map_err(|error| after_rows(self.first_row, error)).or_raise()
    }
}

/// The error of a block, for a batch that has `rows` rows before that block.
pub fn after_rows(rows: usize, error: Error) -> Error {
    match error.row() {
        Some(row) => in_row(error, rows + row),
        None => error,
    }
}

pub fn holds<T: Element>(array: &Array<'_>) -> bool {
    array.is_instance_of::<PyArrayDyn<T>>()
}

/// Evaluates the body with a name for the array's type. The last type is the one left over, which
/// [`Block::run`] checks.
macro_rules! with_type {
    ($array:expr, $name:ident in [$($type:ty),+] else $last:ty => $body:expr) => {
        $(if $crate::block::holds::<$type>($array) {
            type $name = $type;
            $body
        } else)+ {
            type $name = $last;
            $body
        }
    };
}

macro_rules! with_coordinate_type {
    ($array:expr, $name:ident => $body:expr) => {
        $crate::block::with_type!($array, $name in [u32, i64, u64, i32, u16] else u8 => $body)
    };
}

pub(crate) use {with_coordinate_type, with_type};
