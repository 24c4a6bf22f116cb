//! Brings a column to the type that a mapping reads, from text or from another Arrow type.

use std::sync::Arc;

use arrow_array::builder::{
    FixedSizeBinaryBuilder, Float64Builder, Int64Builder, LargeStringBuilder, UInt64Builder,
};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, BooleanArray, Float64Array, Int64Array, make_array};
use arrow_buffer::NullBuffer;
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use arrow_select::{filter::filter, nullif::nullif};
use curvefold_base::Result;
use curvefold_csv::number::{Fault, Notation, bare, is_null};

use super::wide;

/// Collects values one by one, into an array of one of the types that mappings read.
pub enum Builder {
    Whole(UInt64Builder),
    /// With room for one key.
    Wide(FixedSizeBinaryBuilder, Vec<u8>),
    Signed(Int64Builder),
    Float(Float64Builder),
    Text(LargeStringBuilder),
}

impl Builder {
    pub fn new(data_type: &DataType) -> Self {
        match *data_type {
            DataType::UInt64 => Self::Whole(UInt64Builder::new()),
            DataType::FixedSizeBinary(width) => {
                Self::Wide(FixedSizeBinaryBuilder::new(width), vec![0; width as usize])
            }
            DataType::Int64 => Self::Signed(Int64Builder::new()),
            DataType::Float64 => Self::Float(Float64Builder::new()),
            _ => Self::Text(LargeStringBuilder::new()),
        }
    }

    #[inline]
    pub fn parse(&mut self, field: &[u8], notation: Notation) -> Result<(), Fault> {
        let text = || (!is_null(field)).then(|| String::from_utf8_lossy(bare(field)));
        match self {
            Self::Whole(_) => return self.push_whole(notation.whole(field)?),
            Self::Wide(_, key) => {
                return match wide::parse_long(field, key.len()) {
                    Some(long) => self.push_bytes(Some(&long?)),
                    None => self.push_whole(notation.whole(field)?),
                };
            }
            Self::Float(values) => values.append_option(notation.float(field)?),
            Self::Signed(values) => values.append_option(
                text().map(|text| text.parse()).transpose().map_err(|_| Fault::TooLarge)?,
            ),
            Self::Text(values) => values.append_option(text()),
        }
        Ok(())
    }

    #[inline]
    fn push_whole(&mut self, value: Option<u128>) -> Result<(), Fault> {
        match self {
            Self::Whole(values) => values
                .append_option(value.map(u64::try_from).transpose().map_err(|_| Fault::TooLarge)?),
            _ => self.push_bytes(value.map(u128::to_be_bytes).as_ref().map(|bytes| &bytes[..]))?,
        }
        Ok(())
    }

    /// Takes a big-endian number of any length.
    fn push_bytes(&mut self, value: Option<&[u8]>) -> Result<(), Fault> {
        match (self, value) {
            (Self::Whole(values), None) => values.append_null(),
            (Self::Whole(values), Some(value)) => {
                let mut key = [0; _];
                wide::resize(value, &mut key)?;
                values.append_value(u64::from_be_bytes(key));
            }
            (Self::Wide(values, _), None) => values.append_null(),
            (Self::Wide(values, key), Some(value)) => {
                wide::resize(value, key)?;
                values.append_value(key).map_err(|_| Fault::TooLarge)?;
            }
            _ => return Err(Fault::NotNumber),
        }
        Ok(())
    }

    pub fn finish(self) -> ArrayRef {
        match self {
            Self::Whole(mut values) => Arc::new(values.finish()),
            Self::Wide(mut values, _) => Arc::new(values.finish()),
            Self::Signed(mut values) => Arc::new(values.finish()),
            Self::Float(mut values) => Arc::new(values.finish()),
            Self::Text(mut values) => Arc::new(values.finish()),
        }
    }
}

/// How typed columns are read.
#[derive(Clone)]
pub struct Reading {
    pub target: DataType,
    /// For columns of text.
    pub notation: Notation,
    /// Not if they were keys or CSV's text once: from 2^53 on, those have lost digits.
    pub floats_are_exact: bool,
}

/// The array, or else the first row that cannot be read.
pub type Converted = Result<ArrayRef, (usize, Fault)>;

impl Reading {
    /// Columns of 64-bit integers or floats are not copied. `None` if the type holds no numbers.
    pub fn convert(&self, array: &ArrayRef) -> Result<Option<Converted>> {
        use DataType::*;
        let (from, is_whole) =
            (array.data_type(), matches!(self.target, UInt64 | FixedSizeBinary(_)));
        Ok(Some(match &self.target {
            Float64 if from.is_numeric() => Ok(floats(array)?),
            UInt64 | Int64 if from.is_integer() => self.integers(array)?,
            FixedSizeBinary(_) if *from == self.target => Ok(array.clone()),
            // Spark and Polars have only binary of any length.
            _ if is_whole && matches!(from, FixedSizeBinary(_) | LargeBinary) => {
                let keys = cast(array, &LargeBinary)?;
                let is_key = |key: &[u8]| {
                    self.target == FixedSizeBinary(key.len() as i32) || [8, 16].contains(&key.len())
                };
                self.collect(keys.as_binary::<i64>().iter(), |to, key| match key {
                    Some(key) if !is_key(key) => Err(Fault::Width(key.len())),
                    _ => to.push_bytes(key),
                })
            }
            _ if is_whole && from.is_floating() => {
                let floats = floats(array)?;
                let push = |to: &mut Builder, float: Option<f64>| {
                    to.push_whole(float.map(|float| self.whole(float)).transpose()?)
                };
                self.collect(floats.as_primitive::<Float64Type>().iter(), push)
            }
            // Any other value is read as it would be from CSV, so that the same rules hold.
            _ if from.is_numeric() || matches!(from, LargeUtf8 | Null) => {
                let (formatter, mut text) =
                    (ArrayFormatter::try_new(array, &FormatOptions::default())?, String::new());
                let notation = if from.is_numeric() { Notation::POINT } else { self.notation };
                self.collect(0..array.len(), |to, row| {
                    text.clear();
                    formatter.value(row).write(&mut text).map_err(|_| Fault::NotNumber)?;
                    to.parse(text.as_bytes(), notation)
                })
            }
            _ => return Ok(None),
        }))
    }

    fn integers(&self, array: &ArrayRef) -> Result<Converted> {
        let (is_signed, wants_signed) =
            (array.data_type().is_signed_integer(), self.target == DataType::Int64);
        let type_of = |signed| if signed { DataType::Int64 } else { DataType::UInt64 };
        let array = cast(array, &type_of(is_signed))?;
        let bits = Int64Array::from(reinterpreted(&array, DataType::Int64)?.to_data());
        if is_signed != wants_signed
            && bits.values().iter().fold(0, |all, bits| all | bits) < 0
            && let Some(row) = bits.iter().position(|bits| bits.is_some_and(i64::is_negative))
        {
            return Ok(Err((row, if is_signed { Fault::NotWhole } else { Fault::TooLarge })));
        }
        reinterpreted(&array, type_of(wants_signed)).map(Ok)
    }

    fn whole(&self, float: f64) -> Result<u128, Fault> {
        let limit = if self.floats_are_exact {
            f64::INFINITY
        } else {
            (1u64 << f64::MANTISSA_DIGITS) as f64
        };
        match float {
            _ if float.fract() != 0.0 || !(0.0..limit).contains(&float) => Err(Fault::NotWhole),
            _ if float >= u128::MAX as f64 => Err(Fault::TooLarge),
            _ => Ok(float as u128),
        }
    }

    fn collect<T>(
        &self,
        values: impl Iterator<Item = T>,
        mut push: impl FnMut(&mut Builder, T) -> Result<(), Fault>,
    ) -> Converted {
        let mut builder = Builder::new(&self.target);
        for (row, value) in values.enumerate() {
            push(&mut builder, value).map_err(|fault| (row, fault))?;
        }
        Ok(builder.finish())
    }
}

/// NaN counts as null.
fn floats(array: &ArrayRef) -> Result<ArrayRef> {
    let array = curvefold_order::types::floats(array)?;
    let floats: &Float64Array = array.as_primitive();
    match floats.values().iter().fold(false, |any, value| any | value.is_nan()) {
        true => Ok(nullif(floats, &BooleanArray::from_unary(floats, f64::is_nan))?),
        false => Ok(array),
    }
}

/// The same 64 bits, with or without a sign.
pub fn reinterpreted(array: &ArrayRef, data_type: DataType) -> Result<ArrayRef> {
    Ok(make_array(array.to_data().into_builder().data_type(data_type).build()?))
}

/// Some columns in the rows that have a value in each, and those rows unless they are all.
pub fn complete_rows(columns: &[ArrayRef]) -> (Vec<ArrayRef>, Option<BooleanArray>) {
    let nulls =
        columns.iter().fold(None, |all, column| NullBuffer::union(all.as_ref(), column.nulls()));
    let Some(present) = nulls.filter(|nulls| nulls.null_count() > 0) else {
        return (columns.to_vec(), None);
    };
    let present = BooleanArray::from(present.into_inner());
    let kept = |column: &ArrayRef| filter(column, &present).expect("the columns are of one length");
    (columns.iter().map(kept).collect(), Some(present))
}

#[cfg(test)]
mod tests {
    use arrow_array::types::UInt64Type;

    use super::*;

    fn as_cells(array: &ArrayRef) -> Converted {
        let reading = Reading {
            target: DataType::UInt64,
            notation: Notation::stated(b','),
            floats_are_exact: true,
        };
        reading.convert(array).unwrap().unwrap()
    }

    fn whole(value: f64, data_type: &DataType) -> Result<Option<u64>, Fault> {
        let cells = as_cells(&cast(&Float64Array::from(vec![value]), data_type).unwrap());
        Ok(cells.map_err(|(_, fault)| fault)?.as_primitive::<UInt64Type>().iter().next().unwrap())
    }

    #[test]
    fn a_float_of_any_width_is_the_cell_that_it_equals() {
        for (data_type, cells) in [
            (DataType::Float16, [0, 2050, 65504]),
            (DataType::Float32, [1073741824, 33554448, 123456792]),
            (DataType::Float64, [(1 << 53) + 2, 1 << 55, 1 << 63]),
        ] {
            for cell in cells {
                assert_eq!(whole(cell as f64, &data_type), Ok(Some(cell)));
            }
            assert_eq!(whole(f64::NAN, &data_type), Ok(None));
            for value in [-1.0, 0.5, f64::INFINITY] {
                assert_eq!(whole(value, &data_type), Err(Fault::NotWhole));
            }
        }
        assert_eq!(whole(1e300, &DataType::Float64), Err(Fault::TooLarge));
        assert_eq!(whole(2.0, &DataType::Decimal128(9, 3)), Ok(Some(2)));
    }

    #[test]
    fn integers_keep_their_buffer_and_a_null_hides_its_value() {
        let signed = Int64Array::new(vec![1, -1, 3].into(), Some(vec![true, false, true].into()));
        let cells = as_cells(&(Arc::new(signed.clone()) as ArrayRef)).unwrap();
        assert_eq!(
            cells.as_primitive::<UInt64Type>().values().as_ptr().cast(),
            signed.values().as_ptr()
        );
        let negative: ArrayRef = Arc::new(Int64Array::new(signed.values().clone(), None));
        assert_eq!(as_cells(&negative), Err((1, Fault::NotWhole)));
    }
}
