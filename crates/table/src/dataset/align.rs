//! Gives one file's arrays the structure that the whole table has. Their leaves keep their types.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StructArray, make_array, new_null_array};
use arrow_schema::{DataType, Field, FieldRef, Fields};
use curvefold_base::Result;
use curvefold_order::types::{children, map_children, retyped, working};
use std::sync::Arc;

use super::unify::pairs;

/// `array` is absent if the file lacks the column.
pub fn align(array: Option<&ArrayRef>, target: &DataType, rows: usize) -> Result<ArrayRef> {
    let Some(array) = array.filter(|array| !array.data_type().is_null()) else {
        return Ok(new_null_array(&working(target), rows));
    };
    match (array.data_type(), target) {
        (own, _) if own == target || children(own).is_empty() => Ok(array.clone()),
        (DataType::Struct(own), DataType::Struct(members)) => {
            align_struct(array, members, pairs(own, members))
        }
        (own, _) => {
            let (data, item) = (array.to_data(), &children(target)[0]);
            let items = make_array(data.child_data()[0].clone());
            let items = match (target, item.data_type()) {
                (DataType::Map(..), DataType::Struct(members)) => {
                    align_struct(&items, members, vec![Some(0), Some(1)])?
                }
                _ => align(Some(&items), item.data_type(), items.len())?,
            };
            let aligned = map_children(own, |_| retyped(item, items.data_type().clone()));
            Ok(make_array(
                data.into_builder().data_type(aligned).child_data(vec![items.to_data()]).build()?,
            ))
        }
    }
}

fn align_struct(
    array: &ArrayRef,
    members: &Fields,
    places: Vec<Option<usize>>,
) -> Result<ArrayRef> {
    let member = |(member, place): (&FieldRef, Option<usize>)| {
        let column =
            align(place.map(|i| array.as_struct().column(i)), member.data_type(), array.len())?;
        Ok((Field::clone(member).with_data_type(column.data_type().clone()), column))
    };
    let (fields, columns): (Vec<_>, Vec<_>) =
        members.iter().zip(places).map(member).collect::<Result<_>>()?;
    Ok(Arc::new(StructArray::try_new_with_length(
        fields.into(),
        columns,
        array.nulls().cloned(),
        array.len(),
    )?))
}
