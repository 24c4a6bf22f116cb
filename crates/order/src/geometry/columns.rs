//! Which columns are geometries, by GeoParquet's `geo` metadata or a GeoArrow extension. Parquet's
//! own GEOMETRY and GEOGRAPHY come as such extensions.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float64Array};
use arrow_schema::{Field, Schema};
use curvefold_base::{Error, Kind, Result, message, refusal};
use serde_json::Value;

use super::bounds::Bounds;
use super::vertices::{self, Edges};

pub const METADATA_KEY: &str = "geo";

/// The `geo` metadata, or null if there is none.
pub fn metadata(all: &HashMap<String, String>) -> Result<Value> {
    let Some(text) = all.get(METADATA_KEY) else { return Ok(Value::Null) };
    serde_json::from_str(text)
        .map_err(|error| refusal!("the \"geo\" metadata is not JSON: {error}"))
}

/// Their positions, ascending, and that of the primary one.
pub fn columns(schema: &Schema) -> Result<(Vec<usize>, Option<usize>)> {
    let geo = metadata(schema.metadata())?;
    let is_geometry = |&column: &usize| {
        let field = schema.field(column);
        geo["columns"][field.name()].is_object() || encoding(field).is_some()
    };
    let all = Vec::from_iter((0..schema.fields().len()).filter(is_geometry));
    let named = all.iter().find(|&&column| geo["primary_column"] == **schema.field(column).name());
    let primary = named.or(all.first()).copied();
    Ok((all, primary))
}

/// The x (0) or the y (1) of each box's centre.
pub fn centres(boxes: &[Bounds], axis: usize) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(boxes.iter().map(|bounds| bounds.centre(axis))))
}

/// The name of a field's GeoArrow encoding, such as `point`.
pub fn encoding(field: &Field) -> Option<&str> {
    let name = field.extension_type_name()?;
    name.strip_prefix("geoarrow.").or((name == "ogc.wkb").then_some("wkb"))
}

/// For each row of the column of this name, the box of its vertices.
pub fn boxes(name: &str, array: &dyn Array) -> Result<Vec<Bounds>> {
    boxes_with(Edges::Straight, name, array)
}

/// Boxes that hold the edges too.
pub fn boxes_with(edges: Edges, name: &str, array: &dyn Array) -> Result<Vec<Bounds>> {
    vertices::of_rows(array, edges).ok_or_else(|| {
        let message = message!(
            "column {name:?} holds a value that is not a point, line, polygon or collection in WKB, \
             WKT or GeoArrow; repair or remove it"
        );
        Error::new(Kind::Geometry(name.into()), message)
    })
}
