//! Shows Arrow data to numpy. Numbers stay where they lie; text becomes Python objects.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_schema::{DataType, TimeUnit};
use curvefold_order::types::{convert, floats};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySlice};

use crate::arrow::{Chunks, read_chunks};
use crate::errors::OrRaise;

/// Values, and which of them are null if any is.
type Chunk<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

/// Whether the object is a table or a column of points, and then each batch's columns.
#[pyfunction]
pub fn read_arrow<'py>(object: &Bound<'py, PyAny>) -> PyResult<(bool, Vec<Vec<Chunk<'py>>>)> {
    let Chunks { field, mut arrays } = read_chunks(object)?;
    let is_table = matches!(field.data_type(), DataType::Struct(_) | DataType::FixedSizeList(..));
    if arrays.is_empty() {
        arrays.push(new_empty_array(field.data_type()));
    }
    let batches = arrays.iter().map(|array| split(object.py(), array));
    Ok((is_table, batches.collect::<PyResult<_>>()?))
}

fn split<'py>(py: Python<'py>, array: &ArrayRef) -> PyResult<Vec<Chunk<'py>>> {
    let mut chunks: Vec<_> = if let Some(table) = array.as_struct_opt() {
        table.columns().iter().map(|column| to_chunk(py, column)).collect::<PyResult<_>>()?
    } else if let Some(points) = array.as_fixed_size_list_opt() {
        let (values, nulls) = to_chunk(py, points.values())?;
        let axes = points.value_length() as isize;
        let column = |axis| {
            let rows = PySlice::new(py, axis, isize::MAX, axes);
            Ok((values.get_item(&rows)?, nulls.as_ref().map(|n| n.get_item(&rows)).transpose()?))
        };
        (0..axes).map(column).collect::<PyResult<_>>()?
    } else {
        return Ok(vec![to_chunk(py, array)?]);
    };
    // A null point is null on every axis, whatever its fields hold.
    if let Some(null_points) = to_nulls(py, array) {
        for (_, nulls) in &mut chunks {
            *nulls = Some(null_points.bitor(nulls.as_ref().unwrap_or(&null_points))?);
        }
    }
    Ok(chunks)
}

fn to_nulls<'py>(py: Python<'py>, array: &ArrayRef) -> Option<Bound<'py, PyAny>> {
    let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0)?;
    Some(PyArray1::from_iter(py, nulls.iter().map(|is_valid| !is_valid)).into_any())
}

fn to_chunk<'py>(py: Python<'py>, array: &ArrayRef) -> PyResult<Chunk<'py>> {
    if let Some(dictionary) = array.as_any_dictionary_opt() {
        let values = arrow_select::take::take(dictionary.values(), dictionary.keys(), None);
        return to_chunk(py, &values.or_raise()?);
    }
    let values = match array.data_type() {
        decimal if decimal.is_decimal() => return to_chunk(py, &from_decimals(array).or_raise()?),
        number if number.is_unsigned_integer() => view(py, array, 'u', number.primitive_width()),
        number if number.is_signed_integer() => view(py, array, 'i', number.primitive_width()),
        number if number.is_floating() => view(py, array, 'f', number.primitive_width()),
        &DataType::FixedSizeBinary(width @ 1..) => view(py, array, 'V', Some(width as usize)),
        DataType::Date32 | DataType::Date64 => {
            let instants = convert(array, &DataType::Timestamp(TimeUnit::Millisecond, None));
            return to_chunk(py, &instants.or_raise()?);
        }
        DataType::Timestamp(unit, _) => {
            let unit = match unit {
                TimeUnit::Second => "s",
                TimeUnit::Millisecond => "ms",
                TimeUnit::Microsecond => "us",
                TimeUnit::Nanosecond => "ns",
            };
            view(py, array, 'i', Some(8))?.call_method1("view", (format!("M8[{unit}]"),))
        }
        DataType::Null => objects(py, (0..array.len()).map(|_| None::<bool>)),
        DataType::Utf8 => objects(py, array.as_string::<i32>()),
        DataType::LargeUtf8 => objects(py, array.as_string::<i64>()),
        DataType::Utf8View => objects(py, array.as_string_view()),
        DataType::Binary => objects(py, array.as_binary::<i32>()),
        DataType::LargeBinary => objects(py, array.as_binary::<i64>()),
        DataType::BinaryView => objects(py, array.as_binary_view()),
        other => Err(PyTypeError::new_err(format!("expected numbers, not a column of {other}"))),
    };
    Ok((values?, to_nulls(py, array)))
}

/// Whole numbers from 0 stay exact, as cells and keys must, and any others become the nearest floats.
fn from_decimals(array: &ArrayRef) -> curvefold_base::Result<ArrayRef> {
    let is_exact =
        |whole: &ArrayRef| convert(whole, array.data_type()).is_ok_and(|back| &back == array);
    convert(array, &DataType::UInt64).ok().filter(is_exact).map_or_else(|| floats(array), Ok)
}

fn objects<'py>(
    py: Python<'py>,
    values: impl IntoIterator<Item: IntoPyObject<'py>>,
) -> PyResult<Bound<'py, PyAny>> {
    let objects = values.into_iter().map(|value| value.into_py_any(py));
    Ok(PyArray1::from_vec(py, objects.collect::<PyResult<_>>()?).into_any())
}

fn view<'py>(
    py: Python<'py>,
    array: &ArrayRef,
    kind: char,
    width: Option<usize>,
) -> PyResult<Bound<'py, PyAny>> {
    let view = View { array: array.clone(), kind, width: width.unwrap_or_default() };
    py.import("numpy")?.call_method1("asarray", (view,))
}

/// Keeps an array of fixed width alive for as long as numpy reads its buffer.
#[pyclass(frozen)]
struct View {
    array: ArrayRef,
    kind: char,
    width: usize,
}

#[pymethods]
impl View {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let data = self.array.to_data();
        let address = data.buffers()[0].as_ptr() as usize + data.offset() * self.width;
        let read_only = true;
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", (data.len(),))?;
        interface.set_item("typestr", format!("={}{}", self.kind, self.width))?;
        interface.set_item("data", (address, read_only))?;
        Ok(interface)
    }
}
