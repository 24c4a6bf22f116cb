//! Turns a column's fields into an array of the type that they were found to have.

use std::sync::Arc;

use arrow_array::builder::PrimitiveBuilder;
use arrow_array::types::{Date32Type, Decimal128Type, Float64Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, LargeBinaryArray, LargeStringArray, PrimitiveArray,
};
use arrow_schema::TimeUnit;

use super::infer::Kind;
use crate::csv::date::Moment;
use crate::csv::number::{Marks, bare, is_null};
use crate::{Error, Result};

pub(super) fn typed(fields: LargeBinaryArray, kind: Kind, marks: Marks) -> Result<ArrayRef> {
    let integer = |text: &[u8]| marks.integer(text);
    Ok(match kind {
        Kind::Integer => Arc::new(parsed::<Int64Type>(&fields, |text| integer(text)?.try_into().ok())?),
        Kind::WideInteger => {
            Arc::new(parsed::<Decimal128Type>(&fields, integer)?.with_data_type(kind.data_type()))
        }
        Kind::Float => Arc::new(parsed::<Float64Type>(&fields, |text| marks.float(text).ok()?)?),
        Kind::Date { day_first } => Arc::new(parsed::<Date32Type>(&fields, |text| {
            Some(Date32Type::from_naive_date(Moment::parse(text, day_first)?.at.date()))
        })?),
        Kind::Timestamp { day_first, unit, .. } => {
            let ticks = parsed::<Int64Type>(&fields, |text| {
                let at = Moment::parse(text, day_first)?.at.and_utc();
                if unit == TimeUnit::Nanosecond { at.timestamp_nanos_opt() } else { Some(at.timestamp_micros()) }
            })?;
            arrow_cast::cast(&ticks, &kind.data_type())?
        }
        Kind::Text => Arc::new(LargeStringArray::try_from_binary(fields).map_err(|_| {
            Error::Data("the text is not UTF-8; name its encoding with --encoding, as in --encoding windows-1252".into())
        })?),
        Kind::Bytes => Arc::new(fields),
    })
}

fn parsed<T: ArrowPrimitiveType>(
    fields: &LargeBinaryArray,
    parse: impl Fn(&[u8]) -> Option<T::Native>,
) -> Result<PrimitiveArray<T>> {
    let changed = || Error::Data("the file changed while it was being read".into());
    let mut values = PrimitiveBuilder::with_capacity(fields.len());
    for field in fields {
        match field.filter(|field| !is_null(field)) {
            Some(field) => values.append_value(parse(bare(field)).ok_or_else(changed)?),
            None => values.append_null(),
        }
    }
    Ok(values.finish())
}
