//! Short decimals that are stored as bytes, which the library is slow to turn into numbers.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Decimal64Array, RecordBatch};
use arrow_schema::DataType;
use curvefold_base::Result;
use curvefold_order::leading_word_in;
use curvefold_order::types::working;
use parquet::basic::{Repetition, Type as Physical};
use parquet::schema::types::{Type, TypePtr};

use super::schema::restored;
use crate::format::source::unnamed;

/// For such a top-level column, its working type.
pub fn short(column: &Type, declared: &DataType) -> Option<DataType> {
    let &Type::PrimitiveType { physical_type, type_length: 1..=8, .. } = column else {
        return None;
    };
    let is_short = physical_type == Physical::FIXED_LEN_BYTE_ARRAY
        && column.get_basic_info().repetition() != Repetition::REPEATED
        && matches!(declared, DataType::Decimal128(..=18, _));
    is_short.then(|| working(declared))
}

/// The schema with plain bytes for the `short` columns.
pub fn as_bytes(root: &Type, short: &[Option<DataType>]) -> Result<TypePtr> {
    let column = |(number, column): (usize, &TypePtr)| match (&**column, short.get(number)) {
        (&Type::PrimitiveType { physical_type, type_length, .. }, Some(Some(_))) => {
            restored(column, physical_type, type_length, None)
        }
        _ => Ok(column.clone()),
    };
    let fields = root.get_fields().iter().enumerate().map(column).collect::<Result<_>>()?;
    Ok(Arc::new(Type::GroupType { basic_info: root.get_basic_info().clone(), fields }))
}

/// Makes decimals of such bytes in a batch of these `columns`.
pub fn restore(
    batch: RecordBatch,
    columns: &[usize],
    short: &[Option<DataType>],
) -> Result<RecordBatch> {
    let types = || columns.iter().map(|&column| short.get(column)?.as_ref());
    if types().flatten().next().is_none() {
        return Ok(batch);
    }
    let array = |(array, own): (&ArrayRef, Option<_>)| {
        own.map_or(array.clone(), |own| of_bytes(array, own))
    };
    unnamed(batch.columns().iter().zip(types()).map(array).collect(), batch.num_rows())
}

/// Each value is big-endian, in two's complement.
fn of_bytes(bytes: &ArrayRef, data_type: &DataType) -> ArrayRef {
    let bytes = bytes.as_fixed_size_binary();
    let (all, length) = (bytes.value_data(), bytes.value_length() as usize);
    let value = |row| leading_word_in(&all[row * length..], length) as i64 >> (64 - 8 * length);
    let values = Decimal64Array::new((0..bytes.len()).map(value).collect(), bytes.nulls().cloned());
    Arc::new(values.with_data_type(data_type.clone()))
}
