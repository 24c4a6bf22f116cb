//! The bytes that rows take by themselves, whatever buffers they are slices of.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, OffsetSizeTrait, RecordBatch};
use arrow_schema::{DataType, FieldRef};

use crate::types::{children, leaf_count};

pub fn of_batch(batch: &RecordBatch) -> usize {
    of_rows(batch, 0..batch.num_rows())
}

/// What a batch's arrays take however few rows they have, which in a tiny batch is most of it.
pub fn upkeep(batch: &RecordBatch) -> u64 {
    const ARRAY_BYTES: u64 = 400;
    ARRAY_BYTES * leaf_count(batch.schema_ref().fields())
}

/// The least that a row takes, even if it is all null.
pub fn of_empty_row(fields: &[FieldRef]) -> u64 {
    let bytes = |field: &FieldRef| match field.data_type() {
        DataType::Struct(members) => of_empty_row(members),
        list @ &DataType::FixedSizeList(_, length) => length as u64 * of_empty_row(children(list)),
        &DataType::FixedSizeBinary(width) => width as u64,
        DataType::Boolean | DataType::Null => 1,
        other => other.primitive_width().unwrap_or(size_of::<i64>()) as u64,
    };
    fields.iter().map(bytes).sum()
}

pub fn held_by(batch: &RecordBatch) -> u64 {
    of_batch(batch) as u64 + upkeep(batch)
}

/// The size of the largest row, or more by at most `slack`.
pub fn of_largest_row(batch: &RecordBatch, rows: Range<usize>, slack: usize) -> usize {
    let bytes = of_rows(batch, rows.clone());
    if bytes <= slack || rows.len() == 1 {
        return bytes;
    }
    // If the rows are alike, each stretch is within the slack.
    let step = (rows.len() / (2 * bytes).div_ceil(slack.max(1))).max(1);
    let stretches = rows.clone().step_by(step).map(|start| start..rows.end.min(start + step));
    stretches.map(|stretch| of_largest_row(batch, stretch, slack)).max().unwrap_or(0)
}

pub fn of_rows(batch: &RecordBatch, rows: Range<usize>) -> usize {
    batch.columns().iter().map(|column| of_values(column, rows.clone())).sum()
}

/// The size in working types, but for validity bits. For runs and list views it is an estimate.
pub fn of_values(array: &dyn Array, rows: Range<usize>) -> usize {
    const OFFSET: usize = size_of::<i64>();
    let count = rows.len();
    let list = |values: &dyn Array, items| count * OFFSET + of_values(values, items);
    // A view's low 32 bits are its value's length.
    let viewed = |views: &[u128]| views.iter().map(|&view| OFFSET + view as u32 as usize).sum();
    match array.data_type() {
        DataType::LargeUtf8 => {
            count * OFFSET + span(array.as_string::<i64>().offsets(), rows).len()
        }
        DataType::LargeBinary => {
            count * OFFSET + span(array.as_binary::<i64>().offsets(), rows).len()
        }
        DataType::Utf8 => count * OFFSET + span(array.as_string::<i32>().offsets(), rows).len(),
        DataType::Binary => count * OFFSET + span(array.as_binary::<i32>().offsets(), rows).len(),
        DataType::Utf8View => viewed(&array.as_string_view().views()[rows]),
        DataType::BinaryView => viewed(&array.as_binary_view().views()[rows]),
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
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let (values, part) =
                (array.as_any_dictionary().values(), array.slice(rows.start, count));
            let keys = part.as_any_dictionary().normalized_keys().into_iter();
            keys.map(|key| of_values(values, key..key + 1)).sum()
        }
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
