//! Finds the sort columns, and reads each axis's values from them in a form that compares.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Decimal256Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, Float64Array, LargeBinaryArray, RecordBatch};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, Field};
use serde::{Deserialize, Serialize};

use crate::format::Description;
use crate::format::geo::{self, Geometry};
use crate::format::types::{convert, working};
use crate::{Error, Result, names};

pub const MAX_AXES: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axes {
    by: Vec<SortColumn>,
    columns: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SortColumn {
    /// The names along `path`.
    names: Vec<String>,
    /// A top-level column's position, and then a field's in each struct.
    path: Vec<usize>,
    geometry: Option<Geometry>,
}

/// One axis of some rows. The value at a missing row means nothing.
pub struct Axis {
    pub values: Values,
    pub nulls: Option<NullBuffer>,
}

pub enum Values {
    Integer(ScalarBuffer<i64>),
    Wide(ScalarBuffer<i128>),
    Float(ScalarBuffer<f64>),
    Bytes(LargeBinaryArray),
}

impl Axes {
    /// With no names, the primary geometry.
    pub fn find(description: &Description, by: &[String]) -> Result<Self> {
        let geometries = geo::geometries(description)?;
        let mut candidates = Vec::new();
        for (column, field) in description.fields.iter().enumerate() {
            list_fields(field, &[], vec![column], &mut candidates);
        }
        let all_names: Vec<_> = candidates.iter().map(|(names, ..)| names.join(".")).collect();
        let primary = geometries.iter().find(|g| g.is_primary).or(geometries.first());
        let wanted = match (by, primary) {
            ([], Some(geometry)) => std::slice::from_ref(&geometry.name),
            ([], None) => {
                return Err(Error::Usage(
                    "there is no geometry to sort by; name columns with --by".into(),
                ));
            }
            _ => by,
        };
        let mut by: Vec<SortColumn> = Vec::new();
        for wanted in wanted {
            // A column named `a.b` comes before the field `b` of a struct `a`.
            let mut exact = (0..candidates.len())
                .filter(|&i| candidates[i].1.len() == 1 && all_names[i] == *wanted);
            let (names, path, data_type) = match (exact.next(), exact.next()) {
                (Some(only), None) => candidates[only].clone(),
                _ => candidates[names::find(&all_names, wanted)?].clone(),
            };
            let name = names.join(".");
            let geometry = geometries.iter().find(|geometry| path == [geometry.column]).cloned();
            if geometry.is_none() && !is_ordered(&working(&data_type)) {
                return Err(Error::Data(format!(
                    "column {name:?} has the type {data_type}, which has no order; sort by numbers, \
                     times, strings, a struct's field (as in a.b) or a geometry"
                )));
            }
            if by.iter().any(|earlier| earlier.path == path) {
                return Err(Error::Usage(format!("--by names {name:?} twice")));
            }
            by.push(SortColumn { names, path, geometry });
        }
        let mut columns: Vec<_> = by.iter().map(|column| column.path[0]).collect();
        columns.sort_unstable();
        columns.dedup();
        let axes = Self { by, columns };
        if axes.owners().count() > MAX_AXES {
            return Err(Error::Usage(format!(
                "--by takes at most {MAX_AXES} axes, and a geometry is two"
            )));
        }
        Ok(axes)
    }

    pub fn names(&self) -> Vec<String> {
        self.by.iter().map(|column| column.names.join(".")).collect()
    }

    /// For each sort column, a top-level column's name and then a field's in each struct.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &[String]> {
        self.by.iter().map(|column| &column.names[..])
    }

    pub fn positions(&self) -> impl Iterator<Item = &[usize]> {
        self.by.iter().map(|column| &column.path[..])
    }

    /// The table's top-level columns that the axes come from, ascending.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// For each axis, its sort column's position among the names.
    pub(crate) fn owners(&self) -> impl Iterator<Item = usize> {
        let axes = |column: &SortColumn| if column.geometry.is_some() { 2 } else { 1 };
        self.by.iter().enumerate().flat_map(move |(i, column)| std::iter::repeat_n(i, axes(column)))
    }

    /// `batch` has just the [`columns`](Self::columns).
    pub(super) fn read(&self, batch: &RecordBatch) -> Result<Vec<Axis>> {
        let arrays = self.arrays(batch)?.into_iter();
        arrays.map(|(array, nulls)| Ok(Axis { values: values(&array)?, nulls })).collect()
    }

    /// Each axis's array, and its nulls with those of the structs around it. A geometry gives the
    /// centre of its box.
    pub(crate) fn arrays(
        &self,
        batch: &RecordBatch,
    ) -> Result<Vec<(ArrayRef, Option<NullBuffer>)>> {
        let mismatch = || Error::Data("the batch does not have the sort columns".into());
        let mut axes = Vec::new();
        for SortColumn { path, geometry, .. } in &self.by {
            let top = batch.columns().get(self.columns.partition_point(|&column| column < path[0]));
            let top = top.ok_or_else(mismatch)?;
            let mut array = convert(top, &working(top.data_type()))?;
            let mut nulls = array.logical_nulls();
            for &field in &path[1..] {
                array = array
                    .as_struct_opt()
                    .and_then(|s| s.columns().get(field))
                    .ok_or_else(mismatch)?
                    .clone();
                nulls = NullBuffer::union(nulls.as_ref(), array.logical_nulls().as_ref());
            }
            if let Some(geometry) = geometry {
                let boxes = geometry.boxes(&array)?;
                axes.extend([0, 1].map(|axis| {
                    let centres = boxes.iter().map(|bounds| bounds.centre(axis));
                    (Arc::new(Float64Array::from_iter_values(centres)) as ArrayRef, None)
                }));
            } else {
                axes.push((array, nulls));
            }
        }
        Ok(axes)
    }
}

impl Axis {
    /// The rows that are neither null nor NaN, or `None` for all.
    pub fn present(&self) -> Option<NullBuffer> {
        let numbers = match &self.values {
            Values::Float(values) if values.iter().any(|value| value.is_nan()) => {
                Some(BooleanBuffer::collect_bool(values.len(), |row| !values[row].is_nan()).into())
            }
            _ => None,
        };
        NullBuffer::union(self.nulls.as_ref(), numbers.as_ref())
    }
}

fn list_fields(
    field: &Field,
    parents: &[String],
    path: Vec<usize>,
    list: &mut Vec<(Vec<String>, Vec<usize>, DataType)>,
) {
    let names = [parents, &[field.name().clone()]].concat();
    list.push((names.clone(), path.clone(), field.data_type().clone()));
    if let DataType::Struct(fields) = field.data_type() {
        for (position, field) in fields.iter().enumerate() {
            list_fields(field, &names, [&path[..], &[position]].concat(), list);
        }
    }
}

fn is_ordered(working: &DataType) -> bool {
    !working.is_nested() && !matches!(working, DataType::Interval(_))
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
            Values::Bytes(LargeBinaryArray::from_iter_values(values.map(|value| {
                let mut bytes = value.to_be_bytes();
                bytes[0] ^= 0x80;
                bytes
            })))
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
                _ => return Err(Error::Data(format!("the type {other} has no order"))),
            })
        }
    })
}
