//! One axis of some rows, in a form that compares.

use std::cmp::Ordering;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Decimal256Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, LargeBinaryArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer, i256};
use arrow_schema::DataType;
use curvefold_base::{Result, refusal};
use serde::{Deserialize, Serialize};

use crate::types::convert;

/// The value at a missing row means nothing.
#[derive(Clone, Debug)]
pub struct Axis {
    pub values: Values,
    pub nulls: Option<NullBuffer>,
    /// The rows that are neither null nor NaN, or `None` for all.
    pub present: Option<NullBuffer>,
}

#[derive(Clone, Debug)]
pub enum Values {
    Integer(ScalarBuffer<i64>),
    Wide(ScalarBuffer<i128>),
    Float(ScalarBuffer<f64>),
    Bytes(LargeBinaryArray),
}

/// One of [`Values`]. A float is no NaN and no -0, and only values of one kind are compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    Integer(i128),
    Float(f64),
    Bytes(Vec<u8>),
}

impl Value {
    pub fn float(float: f64) -> Self {
        Self::Float(float + 0.0)
    }
}

impl Eq for Value {}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            _ => unreachable!("an axis has one type"),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Bytes that order as the numbers do.
pub fn ordered_bytes(number: i256) -> [u8; 32] {
    let mut bytes = number.to_be_bytes();
    bytes[0] ^= 0x80;
    bytes
}

impl Axis {
    pub fn new(array: &ArrayRef) -> Result<Self> {
        let (values, nulls) = (values(array)?, array.logical_nulls());
        let numbers = match &values {
            Values::Float(values) if values.iter().any(|value| value.is_nan()) => {
                Some(BooleanBuffer::collect_bool(values.len(), |row| !values[row].is_nan()).into())
            }
            _ => None,
        };
        Ok(Self { present: NullBuffer::union(nulls.as_ref(), numbers.as_ref()), values, nulls })
    }

    pub fn has_value(&self, row: usize) -> bool {
        self.present.as_ref().is_none_or(|present| present.is_valid(row))
    }

    /// A NaN has no value, but is no null.
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// `None` for a null or a NaN.
    pub fn value(&self, row: usize) -> Option<Value> {
        self.has_value(row).then(|| match &self.values {
            Values::Integer(values) => Value::Integer(values[row].into()),
            Values::Wide(values) => Value::Integer(values[row]),
            Values::Float(values) => Value::float(values[row]),
            Values::Bytes(values) => Value::Bytes(values.value(row).into()),
        })
    }

    /// Both rows must have values, from arrays of one type.
    #[inline]
    pub fn compare(&self, row: usize, other: &Self, other_row: usize) -> Ordering {
        match (&self.values, &other.values) {
            (Values::Integer(a), Values::Integer(b)) => a[row].cmp(&b[other_row]),
            (Values::Wide(a), Values::Wide(b)) => a[row].cmp(&b[other_row]),
            // Adding zero makes -0 equal 0.
            (Values::Float(a), Values::Float(b)) => (a[row] + 0.0).total_cmp(&(b[other_row] + 0.0)),
            (Values::Bytes(a), Values::Bytes(b)) => a.value(row).cmp(b.value(other_row)),
            _ => unreachable!("the arrays have one type"),
        }
    }
}

fn values(array: &ArrayRef) -> Result<Values> {
    use DataType::*;
    Ok(match array.data_type() {
        Float16 | Float32 | Float64 => {
            Values::Float(convert(array, &Float64)?.as_primitive::<Float64Type>().values().clone())
        }
        LargeUtf8 | LargeBinary | FixedSizeBinary(_) => {
            Values::Bytes(convert(array, &LargeBinary)?.as_binary().clone())
        }
        Decimal128(..) => Values::Wide(array.as_primitive::<Decimal128Type>().values().clone()),
        Decimal256(..) => {
            let values = array.as_primitive::<Decimal256Type>().values().iter();
            Values::Bytes(LargeBinaryArray::from_iter_values(values.copied().map(ordered_bytes)))
        }
        UInt64 => {
            let values = array.as_primitive::<UInt64Type>().values().iter();
            Values::Integer(values.map(|&value| value as i64 ^ i64::MIN).collect())
        }
        Null | Boolean | Int8 | Int16 | UInt8 | UInt16 | UInt32 => {
            Values::Integer(convert(array, &Int64)?.as_primitive::<Int64Type>().values().clone())
        }
        // The rest are signed counts of some unit.
        other => {
            let data = array.to_data();
            Values::Integer(match other.primitive_width() {
                Some(4) => {
                    data.buffer::<i32>(0)[..data.len()].iter().map(|&n| i64::from(n)).collect()
                }
                Some(8) => ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len()),
                _ => return Err(refusal!("the type {other} has no order")),
            })
        }
    })
}
