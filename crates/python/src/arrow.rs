//! Reads objects that speak the Arrow PyCapsule interface, without a copy and without pyarrow.

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::OrRaise;

const STREAM: &str = "__arrow_c_stream__";
const ARRAY: &str = "__arrow_c_array__";

/// The arrays of one column. A table is a column of structs.
pub struct Chunks {
    pub field: Field,
    pub arrays: Vec<ArrayRef>,
}

/// Gives a column's arrays one by one.
enum Producer {
    Array(Option<ArrayRef>),
    Stream(FFI_ArrowArrayStream),
}

/// A table or a stream of record batches, which has not been read yet.
pub struct Table {
    pub schema: SchemaRef,
    field: Field,
    producer: Producer,
}

impl Producer {
    fn open(object: &Bound<'_, PyAny>) -> PyResult<(Field, Self)> {
        check_no_objects(object)?;
        if object.hasattr(ARRAY)? {
            let (schema, array) = object.call_method0(ARRAY)?.extract()?;
            return read_array(&schema, &array);
        }
        if object.hasattr(STREAM)? {
            return open_stream(object.call_method0(STREAM)?.cast()?);
        }
        let name = object.get_type().name()?;
        Err(PyTypeError::new_err(format!(
            "expected pyarrow, Polars or pandas data, or another object with {STREAM}, not {name}"
        )))
    }

    fn next(&mut self, py: Python<'_>, field: &Field) -> PyResult<Option<ArrayRef>> {
        let (stream, mut array) = match self {
            Self::Array(only) => return Ok(only.take()),
            Self::Stream(stream) => (stream, FFI_ArrowArray::empty()),
        };
        let get_next = stream.get_next.expect("`open_stream` has checked it");
        // Detached, as the producer may wait for threads that run Python.
        // SAFETY: the stream is live, and no caller goes on after `check_status` has found a failure.
        let status = py.detach(|| unsafe { get_next(stream, &mut array) });
        py.check_signals()?;
        check_status(stream, status)?;
        if array.is_released() {
            *self = Self::Array(None);
            return Ok(None);
        }
        import(array, field).map(Some).or_raise()
    }
}

/// Polars would give each object's address in memory, as plain bytes.
fn check_no_objects(data: &Bound<'_, PyAny>) -> PyResult<()> {
    // A package that is not loaded has made no data.
    let polars = data.py().import("sys")?.getattr("modules")?.call_method1("get", ("polars",))?;
    let is =
        |kind: &str| Ok::<_, PyErr>(!polars.is_none() && data.is_instance(&polars.getattr(kind)?)?);
    let frame = match (is("DataFrame")?, is("Series")?) {
        (true, _) => data.clone(),
        (_, true) => data.call_method0("to_frame")?,
        _ => return Ok(()),
    };
    for column in frame.getattr("schema")?.call_method0("items")?.try_iter()? {
        let (name, dtype): (String, Bound<'_, PyAny>) = column?.extract()?;
        if dtype.call_method0("is_object")?.is_truthy()? {
            return Err(PyTypeError::new_err(format!(
                "column '{name}' holds Python objects; convert it, as to WKB or text"
            )));
        }
    }
    Ok(())
}

/// Reads all of an array, a chunked array, a table or a stream.
pub fn read_chunks(object: &Bound<'_, PyAny>) -> PyResult<Chunks> {
    let (field, mut producer) = Producer::open(object)?;
    let arrays = std::iter::from_fn(|| producer.next(object.py(), &field).transpose())
        .collect::<PyResult<_>>()?;
    Ok(Chunks { field, arrays })
}

impl Table {
    pub fn open(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (field, producer) = Producer::open(object)?;
        let DataType::Struct(fields) = field.data_type() else {
            let found = field.data_type();
            return Err(PyTypeError::new_err(format!("expected a table, not a column of {found}")));
        };
        let schema = Arc::new(Schema::new_with_metadata(fields.clone(), field.metadata().clone()));
        Ok(Self { schema, field, producer })
    }

    pub fn next(&mut self, py: Python<'_>) -> PyResult<Option<RecordBatch>> {
        let Some(array) = self.producer.next(py, &self.field)? else { return Ok(None) };
        if array.null_count() > 0 {
            return Err(PyValueError::new_err("expected a table, not structs that may be null"));
        }
        let options = RecordBatchOptions::new().with_row_count(Some(array.len()));
        let columns = array.as_struct().columns().to_vec();
        RecordBatch::try_new_with_options(self.schema.clone(), columns, &options)
            .map(Some)
            .or_raise()
    }
}

/// Reads all of a table or a stream of record batches.
pub fn read_table(object: &Bound<'_, PyAny>) -> PyResult<(SchemaRef, Vec<RecordBatch>)> {
    let mut table = Table::open(object)?;
    let batches =
        std::iter::from_fn(|| table.next(object.py()).transpose()).collect::<PyResult<_>>()?;
    Ok((table.schema, batches))
}

fn read_array(
    schema: &Bound<'_, PyCapsule>,
    array: &Bound<'_, PyCapsule>,
) -> PyResult<(Field, Producer)> {
    let schema = schema.pointer_checked(Some(c"arrow_schema"))?;
    let array = array.pointer_checked(Some(c"arrow_array"))?;
    // SAFETY: `pointer_checked` has matched the names under which capsules hold these two structs.
    let (schema, array) = unsafe {
        (
            FFI_ArrowSchema::from_raw(schema.cast().as_ptr()),
            FFI_ArrowArray::from_raw(array.cast().as_ptr()),
        )
    };
    if array.is_released() {
        return Err(PyValueError::new_err("the Arrow array has been read already"));
    }
    let field = to_field(&schema)?;
    let array = import(array, &field).or_raise()?;
    Ok((field, Producer::Array(Some(array))))
}

/// Arrow's own stream reader takes only tables, and a chunked column is a stream too.
fn open_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<(Field, Producer)> {
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: `pointer_checked` has matched the name under which a capsule holds this struct.
    let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.cast().as_ptr()) };
    let (Some(_), Some(get_schema), Some(_)) = (stream.release, stream.get_schema, stream.get_next)
    else {
        return Err(PyValueError::new_err("the Arrow stream has been read already"));
    };

    let mut schema = FFI_ArrowSchema::empty();
    // SAFETY: the stream has a release callback, so it is live.
    let status = unsafe { get_schema(&mut stream, &mut schema) };
    check_status(&mut stream, status)?;
    Ok((to_field(&schema)?, Producer::Stream(stream)))
}

fn check_status(stream: &mut FFI_ArrowArrayStream, status: c_int) -> PyResult<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the last call failed, and its text, if not null, lasts until the next.
    let cause = unsafe {
        let text = stream.get_last_error.map(|get| get(stream)).filter(|text| !text.is_null());
        text.map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
    };
    let cause = cause.unwrap_or_else(|| std::io::Error::from_raw_os_error(status).to_string());
    Err(PyValueError::new_err(format!("the Arrow stream failed: {cause}")))
}

fn to_field(schema: &FFI_ArrowSchema) -> PyResult<Field> {
    Field::try_from(schema)
        .map_err(|error| PyTypeError::new_err(format!("unsupported Arrow type: {error}")))
}

fn import(mut array: FFI_ArrowArray, field: &Field) -> Result<ArrayRef, ArrowError> {
    hide_buffers_of_nulls(&mut array, field.data_type());
    // SAFETY: the array is live, and its producer gave this type with it.
    let data = unsafe { from_ffi_and_data_type(array, field.data_type().clone()) }?;
    Ok(make_array(data))
}

/// Polars gives a column of type Null an unused buffer, which Arrow refuses.
fn hide_buffers_of_nulls(array: &mut FFI_ArrowArray, data_type: &DataType) {
    let fields = match data_type {
        DataType::Null => return array.n_buffers = 0,
        DataType::Struct(fields) => fields,
        DataType::LargeList(item) | DataType::FixedSizeList(item, _) => std::slice::from_ref(item),
        _ => return,
    };
    for (index, field) in fields.iter().enumerate().take(array.num_children()) {
        // SAFETY: `take` keeps the index below the number of children, which the array owns.
        let child = unsafe { &mut **array.children.add(index) };
        hide_buffers_of_nulls(child, field.data_type());
    }
}
