//! Puts a column's rows in another order.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteArrayType;
use arrow_array::{Array, ArrayRef, GenericByteArray, RecordBatch, UInt32Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use arrow_select::{concat::concat, take::take};

use crate::Result;

/// One column of the batches in `order`, which names each row once.
pub fn gather(batches: &[RecordBatch], column: usize, order: &UInt32Array) -> Result<ArrayRef> {
    let pieces: Vec<&dyn Array> = batches.iter().map(|batch| &**batch.column(column)).collect();
    // Joining the pieces also brings them into cache.
    let joined = concat(&pieces)?;
    match joined.data_type() {
        DataType::LargeUtf8 => gather_bytes(joined.as_string::<i64>(), order.values()),
        DataType::LargeBinary => gather_bytes(joined.as_binary::<i64>(), order.values()),
        _ => Ok(take(&joined, order, None)?),
    }
}

/// Most strings are short, and a copy of fixed size costs far less than a call to `memcpy`. What it
/// copies beyond a value's end, the next value overwrites.
fn gather_bytes<T: ByteArrayType<Offset = i64>>(
    array: &GenericByteArray<T>,
    order: &[u32],
) -> Result<ArrayRef> {
    const SHORT: usize = 48;
    let (source, edges) = (array.value_data(), array.value_offsets());
    let mut bytes = vec![0; (edges[array.len()] - edges[0]) as usize + SHORT];
    let mut offsets = vec![0; order.len() + 1];
    let mut end = 0;
    for (&row, offset) in order.iter().zip(&mut offsets[1..]) {
        let start = edges[row as usize] as usize;
        let length = edges[row as usize + 1] as usize - start;
        match source[start..].first_chunk::<SHORT>() {
            Some(short) if length <= SHORT => bytes[end..end + SHORT].copy_from_slice(short),
            _ => bytes[end..end + length].copy_from_slice(&source[start..start + length]),
        }
        end += length;
        *offset = end as i64;
    }
    bytes.truncate(end);
    let nulls = array
        .nulls()
        .map(|nulls| NullBuffer::from_iter(order.iter().map(|&row| nulls.is_valid(row as usize))));
    Ok(Arc::new(GenericByteArray::<T>::try_new(
        OffsetBuffer::new(offsets.into()),
        bytes.into(),
        nulls,
    )?))
}
