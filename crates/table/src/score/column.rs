//! The columns that queries filter on.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, StructArray};
use arrow_schema::{DataType, Fields};

use super::ranks::comparable;
use crate::format::Description;
use crate::format::geo::{self, Geometry};
use crate::sort::Axes;
use crate::{Error, Result};

pub struct Column {
    pub name: String,
    /// A top-level column's name, and then a field's in each struct. Unlike positions, these are
    /// the same in a table, in its sample and in its sorted copy.
    pub path: Vec<String>,
    pub geometry: Option<Geometry>,
    /// Its place among the axes of all the columns: one, or two for a geometry.
    pub axes: Range<usize>,
}

impl Column {
    /// The columns that `sort` would take for these names.
    pub fn find(description: &Description, by: &[String]) -> Result<Vec<Self>> {
        let geometries = geo::geometries(description)?;
        if by.is_empty() && geometries.is_empty() {
            let refusal = "there is no geometry; name the columns that queries filter on with --by";
            return Err(Error::Usage(refusal.into()));
        }
        let mut columns: Vec<Self> = Vec::new();
        for name in Axes::find(description, by)?.names() {
            let path = path_to(&description.fields, &name).expect("`Axes` spells names exactly");
            let geometry = geometries.iter().find(|geometry| geometry.name == name).cloned();
            let first = columns.last().map_or(0, |column| column.axes.end);
            let axes = first..first + if geometry.is_some() { 2 } else { 1 };
            columns.push(Self { name, path, geometry, axes });
        }
        Ok(columns)
    }

    /// The rows' values on every axis of the columns. A geometry gives the centre of its box.
    pub fn read_axes(columns: &[Self], batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        let mut axes = Vec::new();
        for column in columns {
            let absent = || Error::Data(format!("the sample has no column {:?}", column.name));
            let values = column.values_in(batch).ok_or_else(absent)?;
            let Some(geometry) = &column.geometry else {
                axes.push(comparable(&values)?);
                continue;
            };
            let boxes = geometry.boxes(&values)?;
            for axis in 0..2 {
                let centres = boxes.iter().map(|bounds| bounds.centre(axis));
                axes.push(comparable(&Float64Array::from_iter_values(centres))?);
            }
        }
        Ok(axes)
    }

    fn values_in(&self, batch: &RecordBatch) -> Option<ArrayRef> {
        let rows: ArrayRef = Arc::new(StructArray::from(batch.clone()));
        self.path.iter().try_fold(rows, |parent, name| {
            // Flattening makes a field null where its struct is.
            let (fields, arrays) = parent.as_struct_opt()?.flatten();
            Some(arrays[fields.find(name)?.0].clone())
        })
    }
}

fn path_to(fields: &Fields, name: &str) -> Option<Vec<String>> {
    if fields.find(name).is_some() {
        return Some(vec![name.to_owned()]);
    }
    fields.iter().find_map(|field| {
        let DataType::Struct(children) = field.data_type() else { return None };
        let rest = name.strip_prefix(field.name())?.strip_prefix('.')?;
        Some([vec![field.name().clone()], path_to(children, rest)?].concat())
    })
}
