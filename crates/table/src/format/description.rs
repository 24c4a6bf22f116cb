//! All that a table is besides its rows.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{Field, FieldRef, Fields, Schema};
use curvefold_csv::Encoding;
use curvefold_order::types;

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
    /// Set if a column holds the rows' own CSV records.
    pub(crate) csv: Option<CsvStyle>,
    /// Whether some files lack a geometry's covering, whose column is then null in their rows.
    pub(crate) has_partial_covering: bool,
}

/// How to write records back as their file had them.
#[derive(Clone, Debug)]
pub struct CsvStyle {
    pub encoding: Encoding,
    /// Title lines and the header row, without its line end.
    pub top: Vec<u8>,
    pub line_end: &'static [u8],
    /// The position of the column that holds them.
    pub records: usize,
}

impl Description {
    pub fn new(schema: &Schema) -> Self {
        Self {
            fields: schema.fields().clone(),
            metadata: schema.metadata().clone(),
            parquet: None,
            csv: None,
            has_partial_covering: false,
        }
    }

    pub fn with_metadata(&self, metadata: Metadata) -> Self {
        Self {
            metadata,
            fields: self.fields.clone(),
            parquet: self.parquet.clone(),
            csv: self.csv.clone(),
            ..*self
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

    pub fn set(&mut self, column: usize, field: Field) {
        let mut fields = self.fields.to_vec();
        fields[column] = field.into();
        self.fields = fields.into();
    }

    pub(crate) fn has_arrow_hint(&self) -> bool {
        self.parquet.as_ref().is_some_and(|origin| origin.arrow_hint.is_some())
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
}
