//! Turns a column's fields into an array of the type that they were found to have.

use std::sync::Arc;

use arrow_array::builder::PrimitiveBuilder;
use arrow_array::types::{Date32Type, Decimal128Type, Float64Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, LargeBinaryArray, LargeStringArray, PrimitiveArray,
};
use arrow_schema::{DataType, TimeUnit};
use curvefold_base::{Result, Setting, refusal};
use curvefold_csv::number::{Notation, bare, is_null};
use curvefold_csv::{ColumnType, Moment};

pub fn data_type(column: ColumnType) -> DataType {
    match column {
        ColumnType::Integer => DataType::Int64,
        ColumnType::WideInteger => DataType::Decimal128(38, 0),
        ColumnType::Float => DataType::Float64,
        ColumnType::Date { .. } => DataType::Date32,
        ColumnType::Timestamp { has_nanoseconds, utc, .. } => {
            let unit = if has_nanoseconds { TimeUnit::Nanosecond } else { TimeUnit::Microsecond };
            DataType::Timestamp(unit, utc.then(|| "UTC".into()))
        }
        ColumnType::Text => DataType::Utf8,
        ColumnType::Bytes => DataType::Binary,
    }
}

pub fn typed(fields: LargeBinaryArray, column: ColumnType, notation: Notation) -> Result<ArrayRef> {
    let integer = |text: &[u8]| notation.integer(text);
    let not_utf8 = |_| {
        let (setting, example) = (Setting::ENCODING, Setting::ENCODING.to("windows-1252"));
        refusal!("the text is not UTF-8; name its encoding with ", setting, ", as in ", example)
    };
    Ok(match column {
        ColumnType::Integer => {
            Arc::new(parsed::<Int64Type>(&fields, |text| integer(text)?.try_into().ok())?)
        }
        ColumnType::WideInteger => {
            Arc::new(parsed::<Decimal128Type>(&fields, integer)?.with_data_type(data_type(column)))
        }
        ColumnType::Float => {
            Arc::new(parsed::<Float64Type>(&fields, |text| notation.float(text).ok()?)?)
        }
        ColumnType::Date { day_first } => Arc::new(parsed::<Date32Type>(&fields, |text| {
            Some(Date32Type::from_naive_date(Moment::parse(text, day_first)?.at.date()))
        })?),
        ColumnType::Timestamp { day_first, has_nanoseconds, .. } => {
            let ticks = parsed::<Int64Type>(&fields, |text| {
                let at = Moment::parse(text, day_first)?.at.and_utc();
                if has_nanoseconds { at.timestamp_nanos_opt() } else { Some(at.timestamp_micros()) }
            })?;
            arrow_cast::cast(&ticks, &data_type(column))?
        }
        ColumnType::Text => Arc::new(LargeStringArray::try_from_binary(fields).map_err(not_utf8)?),
        ColumnType::Bytes => Arc::new(fields),
    })
}

fn parsed<T: ArrowPrimitiveType>(
    fields: &LargeBinaryArray,
    parse: impl Fn(&[u8]) -> Option<T::Native>,
) -> Result<PrimitiveArray<T>> {
    let changed = || refusal!("the file changed while it was being read");
    let mut values = PrimitiveBuilder::with_capacity(fields.len());
    for field in fields {
        match field.filter(|field| !is_null(field)) {
            Some(field) => values.append_value(parse(bare(field)).ok_or_else(changed)?),
            None => values.append_null(),
        }
    }
    Ok(values.finish())
}
