//! All that a table is besides its rows.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, TimeUnit};
use curvefold_csv::Encoding;
use curvefold_order::types;
use serde_json::Value;

use super::origin::Origin;

pub type Metadata = HashMap<String, String>;

/// A top-level column's position, and a leaf's position in that column.
pub type Leaf = (usize, usize);

#[derive(Clone, Debug)]
pub struct Description {
    /// The columns, with the types that the file declares.
    pub fields: Fields,
    pub metadata: Metadata,
    pub(crate) parquet: Option<Origin>,
    /// Set if the last column holds the rows' own CSV records.
    pub(crate) csv: Option<CsvStyle>,
    /// The timestamps that are stored as INT96.
    pub(crate) int96: Vec<Leaf>,
}

/// How to write records back as their file had them.
#[derive(Clone, Debug)]
pub struct CsvStyle {
    pub encoding: Encoding,
    /// Title lines and the header row, without its line end.
    pub top: Vec<u8>,
    pub line_end: &'static [u8],
}

impl Description {
    pub fn new(schema: &Schema) -> Self {
        Self {
            fields: schema.fields().clone(),
            metadata: schema.metadata().clone(),
            parquet: None,
            csv: None,
            int96: Vec::new(),
        }
    }

    pub fn schema(&self) -> Schema {
        Schema::new_with_metadata(self.fields.clone(), self.metadata.clone())
    }

    pub fn names(&self) -> Vec<&str> {
        self.fields.iter().map(|field| field.name().as_str()).collect()
    }

    /// Adds a last column.
    pub fn push(&mut self, field: Field) {
        self.fields = self.fields.iter().cloned().chain([Arc::new(field)]).collect();
    }

    /// Drops what was true only of the rows' old order: pandas' row numbers.
    pub fn forget_order(&mut self) {
        let Some(text) = self.metadata.get_mut("pandas") else { return };
        let Ok(mut pandas) = serde_json::from_str::<Value>(text) else { return };
        let is_range = |index: &Value| index["kind"] == "range";
        if let Some(Value::Array(indexes)) = pandas.get_mut("index_columns")
            && indexes.iter().any(is_range)
        {
            indexes.retain(|index| !is_range(index));
            *text = pandas.to_string();
        }
    }

    /// Fields that come out the same stay shared.
    pub(crate) fn map_leaves(&self, mut map: impl FnMut(Leaf, &Field) -> FieldRef) -> Fields {
        let columns = self.fields.iter().enumerate().map(|(column, field)| {
            let mut leaves = 0;
            types::map_leaves(field, &mut |leaf| {
                leaves += 1;
                map((column, leaves - 1), leaf)
            })
        });
        Some(columns.collect())
            .filter(|mapped| *mapped != self.fields)
            .unwrap_or_else(|| self.fields.clone())
    }

    /// Of the types that follow from the values, takes those of `other` that hold more.
    pub(crate) fn widen(&mut self, other: &Self) {
        use DataType::{Dictionary, Timestamp};
        self.fields = self.map_leaves(|place @ (column, leaf), field| {
            let theirs = other.fields.get(column).map(|field| types::leaf_types(field.data_type()));
            let is_int96 = self.int96.contains(&place) || other.int96.contains(&place);
            let wider = match (field.data_type(), theirs.unwrap_or_default().get(leaf)) {
                (
                    Timestamp(TimeUnit::Microsecond, zone),
                    Some(Timestamp(TimeUnit::Nanosecond, _)),
                ) if is_int96 => Timestamp(TimeUnit::Nanosecond, zone.clone()),
                (Dictionary(ours, values), Some(Dictionary(index, _)))
                    if index.primitive_width() > ours.primitive_width() =>
                {
                    Dictionary(index.clone(), values.clone())
                }
                (ours, _) => ours.clone(),
            };
            types::retyped(field, wider)
        });
    }
}
