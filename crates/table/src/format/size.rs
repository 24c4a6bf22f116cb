//! The bytes that rows take by themselves, whatever buffers they are slices of.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, OffsetSizeTrait, RecordBatch};
use arrow_schema::DataType;

pub fn of_batch(batch: &RecordBatch) -> usize {
    of_rows(batch, 0..batch.num_rows())
}

pub fn of_rows(batch: &RecordBatch, rows: Range<usize>) -> usize {
    batch.columns().iter().map(|column| of_values(column, rows.clone())).sum()
}

/// Exact for working types, but for validity bits. For others it estimates the unpacked size.
pub fn of_values(array: &dyn Array, rows: Range<usize>) -> usize {
    const OFFSET: usize = size_of::<i64>();
    let count = rows.len();
    let list = |values: &dyn Array, items| count * OFFSET + of_values(values, items);
    match array.data_type() {
        DataType::LargeUtf8 => {
            count * OFFSET + span(array.as_string::<i64>().offsets(), rows).len()
        }
        DataType::LargeBinary => {
            count * OFFSET + span(array.as_binary::<i64>().offsets(), rows).len()
        }
        DataType::List(_) => {
            let array = array.as_list::<i32>();
            list(array.values(), span(array.offsets(), rows))
        }
        DataType::LargeList(_) => {
            let array = array.as_list::<i64>();
            list(array.values(), span(array.offsets(), rows))
        }
        DataType::Map(..) => list(array.as_map().entries(), span(array.as_map().offsets(), rows)),
        &DataType::FixedSizeList(_, length) => {
            let items = rows.start * length as usize..rows.end * length as usize;
            of_values(array.as_fixed_size_list().values(), items)
        }
        DataType::Struct(_) => {
            array.as_struct().columns().iter().map(|field| of_values(field, rows.clone())).sum()
        }
        DataType::Dictionary(..) => count * mean(array.as_any_dictionary().values()),
        DataType::Boolean | DataType::Null => count,
        &DataType::FixedSizeBinary(width) => count * width as usize,
        other => count * other.primitive_width().unwrap_or_else(|| OFFSET + mean(array)),
    }
}

fn mean(array: &dyn Array) -> usize {
    let data = array.to_data();
    let bytes = data.get_slice_memory_size().unwrap_or_else(|_| data.get_buffer_memory_size());
    bytes.div_ceil(array.len().max(1))
}

fn span<O: OffsetSizeTrait>(offsets: &[O], rows: Range<usize>) -> Range<usize> {
    offsets[rows.start].as_usize()..offsets[rows.end].as_usize()
}
