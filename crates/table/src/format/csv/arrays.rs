//! Turns a column's fields into an array of the type that they were found to have.

use std::sync::Arc;

use arrow_array::types::Date32Type;
use arrow_array::{
    ArrayRef, Date32Array, Decimal128Array, Float64Array, Int64Array, LargeBinaryArray,
    LargeStringArray,
};
use arrow_schema::TimeUnit;

use super::infer::Kind;
use crate::csv::date::Moment;
use crate::csv::number::{Marks, bare, is_null};
use crate::{Error, Result};

pub(super) fn typed(fields: LargeBinaryArray, kind: Kind, marks: Marks) -> Result<ArrayRef> {
    let integer = |text: &[u8]| marks.integer(text);
    Ok(match kind {
        Kind::Integer => Arc::new(parsed::<_, Int64Array>(&fields, |text| integer(text)?.try_into().ok())?),
        Kind::WideInteger => {
            Arc::new(parsed::<_, Decimal128Array>(&fields, integer)?.with_data_type(kind.data_type()))
        }
        Kind::Float => Arc::new(parsed::<_, Float64Array>(&fields, |text| marks.float(text).ok()?)?),
        Kind::Date { day_first } => Arc::new(parsed::<_, Date32Array>(&fields, |text| {
            Some(Date32Type::from_naive_date(Moment::parse(text, day_first)?.at.date()))
        })?),
        Kind::Timestamp { day_first, unit, .. } => {
            let ticks: Int64Array = parsed(&fields, |text| {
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

fn parsed<T, A: FromIterator<Option<T>>>(
    fields: &LargeBinaryArray,
    parse: impl Fn(&[u8]) -> Option<T>,
) -> Result<A> {
    let changed = || Error::Data("the file changed while it was being read".into());
    let values = fields.iter().map(|field| field.filter(|field| !is_null(field)));
    values
        .map(|field| field.map(|field| parse(bare(field)).ok_or_else(changed)).transpose())
        .collect()
}
