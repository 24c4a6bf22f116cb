//! Between reading and writing, a batch is *keyed*: it has its keys' words as one more column.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_array::{RecordBatch, UInt64Array};
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use curvefold_base::Result;

use crate::keys::{Keys, MISSING};
use crate::order::Order;

pub fn schema(plain: &Schema) -> SchemaRef {
    let words = Arc::new(Field::new("key", DataType::UInt64, false));
    Arc::new(Schema::new(Vec::from_iter(plain.fields().iter().cloned().chain([words]))))
}

pub fn batch(plain: &RecordBatch, order: &Order, keyed: &SchemaRef) -> Result<RecordBatch> {
    let words = Arc::new(UInt64Array::new(order.keys(plain)?.words, None));
    Ok(RecordBatch::try_new(keyed.clone(), [plain.columns(), &[words]].concat())?)
}

pub(crate) fn words(keyed: &RecordBatch) -> &ScalarBuffer<u64> {
    keyed.column(keyed.num_columns() - 1).as_primitive::<UInt64Type>().values()
}

/// The batch is sorted.
pub fn rows_without_value(keyed: &RecordBatch) -> u64 {
    (keyed.num_rows() - words(keyed).partition_point(|&word| word < MISSING)) as u64
}

/// In a plain sort the words do not settle the order, so the values are read again.
pub fn keys(keyed: &[RecordBatch], order: &Order) -> Result<Keys> {
    let of_batch = |batch| match order.is_plain() {
        true => order.keys(batch),
        false => Ok(Keys { words: words(batch).clone(), ties: None }),
    };
    Keys::joined(&keyed.iter().map(of_batch).collect::<Result<Vec<_>>>()?)
}
