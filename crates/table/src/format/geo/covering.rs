//! A covering: a column that holds the box of each row's geometry, and so gives it statistics.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, Float32Array, Float64Array, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, FieldRef};
use curvefold_base::{Result, refusal};
use curvefold_order::geometry::{Bounds, CORNERS};
use curvefold_order::types::children;

pub fn data_type(corner: &DataType) -> DataType {
    DataType::Struct(CORNERS.iter().map(|&name| Field::new(name, corner.clone(), false)).collect())
}

/// The boxes in the type of `field`, rounded outwards. An empty one is NaN.
pub fn of(boxes: &[Bounds], nulls: Option<NullBuffer>, field: &Field) -> Result<ArrayRef> {
    let down = |exact: f64| match exact as f32 {
        nearest if f64::from(nearest) > exact => nearest.next_down(),
        nearest => nearest,
    };
    let column = |member: &FieldRef| -> Option<ArrayRef> {
        let corner = CORNERS.iter().position(|corner| corner == member.name())?;
        let values = boxes.iter().enumerate().map(|(row, bounds)| match corner {
            // Below a null, a NaN would cost the group its statistics.
            _ if bounds.is_empty() => {
                if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                    0.0
                } else {
                    f64::NAN
                }
            }
            0 | 1 => bounds.min[corner],
            _ => bounds.max[corner - 2],
        });
        let outwards = |value: f64| if corner < 2 { down(value) } else { -down(-value) };
        match member.data_type() {
            DataType::Float32 => {
                Some(Arc::new(Float32Array::from_iter_values(values.map(outwards))))
            }
            DataType::Float64 => Some(Arc::new(Float64Array::from_iter_values(values))),
            _ => None,
        }
    };
    let (members, name) = (children(field.data_type()), field.name());
    let columns = members
        .iter()
        .map(column)
        .collect::<Option<Vec<_>>>()
        .filter(|columns| !columns.is_empty());
    let columns = columns.ok_or_else(|| {
        refusal!(
            "only some files have the covering {name:?}, and it holds more than x and y; \
             add it to the others"
        )
    })?;
    Ok(Arc::new(StructArray::try_new(members.into(), columns, nulls)?))
}

/// `stored`, with the boxes of `made` in the rows that have none.
pub fn filled(stored: &ArrayRef, made: &ArrayRef) -> Result<ArrayRef> {
    let Some(present) = stored.nulls() else { return Ok(stored.clone()) };
    Ok(arrow_select::zip::zip(&BooleanArray::from(present.inner().clone()), stored, made)?)
}
