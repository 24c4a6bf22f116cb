//! Between sorting and writing, a batch is *keyed*: it has its keys' words as one more column.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use crate::keys::MISSING;

pub fn schema(plain: &Schema) -> SchemaRef {
    let words = Arc::new(Field::new("key", DataType::UInt64, false));
    Arc::new(Schema::new(Vec::from_iter(plain.fields().iter().cloned().chain([words]))))
}

pub(crate) fn words(keyed: &RecordBatch) -> &ScalarBuffer<u64> {
    keyed.column(keyed.num_columns() - 1).as_primitive::<UInt64Type>().values()
}

/// The batch is sorted.
pub fn rows_without_value(keyed: &RecordBatch) -> u64 {
    (keyed.num_rows() - words(keyed).partition_point(|&word| word < MISSING)) as u64
}
