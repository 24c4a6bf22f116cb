//! Turns a column's fields into an array of the type that they were found to have.

use std::sync::Arc;

use arrow_array::builder::{
    Date32Builder, Decimal128Builder, Float64Builder, Int64Builder, LargeBinaryBuilder,
    PrimitiveBuilder,
};
use arrow_array::types::Date32Type;
use arrow_array::{ArrayRef, ArrowPrimitiveType, LargeStringArray};
use arrow_schema::{DataType, TimeUnit};
use curvefold_base::{Result, Setting, refusal};
use curvefold_csv::number::{Notation, bare, is_null};
use curvefold_csv::{ColumnType, DateOrder, Moment};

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

pub struct ColumnBuilder {
    kind: ColumnType,
    notation: Notation,
    values: Values,
}

enum Values {
    Integers(Int64Builder),
    WideIntegers(Decimal128Builder),
    Floats(Float64Builder),
    Dates { days: Date32Builder, order: DateOrder },
    Timestamps { ticks: Int64Builder, order: DateOrder, has_nanoseconds: bool },
    Fields(LargeBinaryBuilder),
}

impl ColumnBuilder {
    /// It takes no memory in advance, as there may be thousands of columns and few rows.
    pub fn new(kind: ColumnType, notation: Notation) -> Self {
        fn empty<T: ArrowPrimitiveType>() -> PrimitiveBuilder<T> {
            PrimitiveBuilder::with_capacity(0)
        }
        let values = match kind {
            ColumnType::Integer => Values::Integers(empty()),
            ColumnType::WideInteger => Values::WideIntegers(empty()),
            ColumnType::Float => Values::Floats(empty()),
            ColumnType::Date { order } => Values::Dates { days: empty(), order },
            ColumnType::Timestamp { order, has_nanoseconds, .. } => {
                Values::Timestamps { ticks: empty(), order, has_nanoseconds }
            }
            ColumnType::Text | ColumnType::Bytes => {
                Values::Fields(LargeBinaryBuilder::with_capacity(0, 0))
            }
        };
        Self { kind, notation, values }
    }

    #[inline]
    pub fn push(&mut self, field: &[u8]) -> Result<()> {
        let notation = self.notation;
        let pushed = match &mut self.values {
            Values::Integers(all) => {
                push(all, field, |text| notation.integer(text)?.try_into().ok())
            }
            Values::WideIntegers(all) => push(all, field, |text| notation.integer(text)),
            Values::Floats(all) => {
                notation.float(bare(field)).ok().map(|value| all.append_option(value))
            }
            Values::Dates { days, order } => push(days, field, |text| {
                Some(Date32Type::from_naive_date(Moment::parse(text, *order)?.at.date()))
            }),
            Values::Timestamps { ticks, order, has_nanoseconds } => push(ticks, field, |text| {
                let at = Moment::parse(text, *order)?.at.and_utc();
                if *has_nanoseconds {
                    at.timestamp_nanos_opt()
                } else {
                    Some(at.timestamp_micros())
                }
            }),
            Values::Fields(all) => {
                all.append_option((!field.is_empty()).then_some(field));
                Some(())
            }
        };
        pushed.ok_or_else(|| refusal!("the file changed while it was being read"))
    }

    pub fn finish(self) -> Result<ArrayRef> {
        let not_utf8 = |_| {
            let (setting, example) = (Setting::ENCODING, Setting::ENCODING.to("windows-1252"));
            refusal!("the text is not UTF-8; name its encoding with ", setting, ", as in ", example)
        };
        let data_type = data_type(self.kind);
        Ok(match self.values {
            Values::Integers(mut all) => Arc::new(all.finish()),
            Values::WideIntegers(mut all) => Arc::new(all.finish().with_data_type(data_type)),
            Values::Floats(mut all) => Arc::new(all.finish()),
            Values::Dates { mut days, .. } => Arc::new(days.finish()),
            Values::Timestamps { mut ticks, .. } => arrow_cast::cast(&ticks.finish(), &data_type)?,
            Values::Fields(mut all) if self.kind == ColumnType::Text => {
                Arc::new(LargeStringArray::try_from_binary(all.finish()).map_err(not_utf8)?)
            }
            Values::Fields(mut all) => Arc::new(all.finish()),
        })
    }
}

/// `None` if the field is neither a null nor a value.
#[inline(always)]
fn push<T: ArrowPrimitiveType>(
    values: &mut PrimitiveBuilder<T>,
    field: &[u8],
    parse: impl FnOnce(&[u8]) -> Option<T::Native>,
) -> Option<()> {
    match is_null(field) {
        true => values.append_null(),
        false => values.append_value(parse(bare(field))?),
    }
    Some(())
}
