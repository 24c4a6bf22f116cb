//! What a description says of its geometries.

use arrow_array::Array;
use arrow_schema::{DataType, Field, Fields};
use curvefold_base::Result;
use curvefold_order::geometry::{self, Bounds, CORNERS, Edges};
use parquet::basic::LogicalType;
use serde_json::Value;

use crate::format::description::Description;

#[derive(Clone, Debug)]
pub struct Geometry {
    pub column: usize,
    pub name: String,
    pub edges: Edges,
    /// The position of its column of boxes.
    pub covering: Option<usize>,
    /// It has a place for a covering, and in Parquet no statistics without one.
    pub needs_covering: bool,
    /// The `geo` metadata has a place for the file's bounds, and it is empty.
    pub lacks_bounds: bool,
}

impl Geometry {
    /// For each row, a box that is sure to hold it.
    pub fn enclosing_boxes(&self, array: &dyn Array) -> Result<Vec<Bounds>> {
        geometry::boxes_with(self.edges, &self.name, array)
    }
}

pub fn geometries(description: &Description) -> Result<Vec<Geometry>> {
    let geo = geometry::metadata(&description.metadata)?;
    let describe = |column: usize| {
        let field = &description.fields[column];
        let entry = &geo["columns"][field.name()];
        let logical = description.parquet.as_ref().and_then(|origin| origin.logical_type(column));
        let is_geography = matches!(logical, Some(LogicalType::Geography(_)));
        let is_native = is_geography || matches!(logical, Some(LogicalType::Geometry(_)));
        let has_arcs =
            |about: &Value| about["edges"].as_str().is_some_and(|edges| edges != "planar");
        let is_spherical = is_geography || has_arcs(entry) || has_arcs(&extension_metadata(field));
        let covering = covering_column(entry, &description.fields);
        let has_statistics = is_native || matches!(field.data_type(), DataType::Struct(_));
        Geometry {
            column,
            name: field.name().clone(),
            edges: if is_spherical {
                Edges::Arcs { is_oriented: entry["orientation"].is_string() }
            } else {
                Edges::Straight
            },
            covering,
            needs_covering: entry.is_object() && !has_statistics && covering.is_none(),
            lacks_bounds: entry.is_object() && entry["bbox"].is_null(),
        }
    };
    Ok(geometry::columns(&description.schema())?.0.into_iter().map(describe).collect())
}

/// Tools that drop a covering's column may leave its declaration.
pub fn covering_column(entry: &Value, fields: &Fields) -> Option<usize> {
    let column = |corner| Some(fields.find(entry["covering"]["bbox"][corner][0].as_str()?)?.0);
    CORNERS.into_iter().map(column).reduce(|first, next| next.and(first))?
}

pub fn extension_metadata(field: &Field) -> Value {
    serde_json::from_str(field.extension_type_metadata().unwrap_or_default()).unwrap_or_default()
}
