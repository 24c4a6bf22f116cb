//! Which columns are geometries, by GeoParquet's `geo` metadata or a GeoArrow extension. Parquet's
//! own GEOMETRY and GEOGRAPHY come as such extensions.

use std::collections::HashMap;

use arrow_array::Array;
use arrow_schema::Schema;
use curvefold_base::{Error, Kind, Result, message, refusal};
use serde_json::Value;

use crate::bounds::{self, Bounds};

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
        let extension = field.extension_type_name().and_then(|name| name.strip_prefix("geoarrow."));
        geo["columns"][field.name()].is_object()
            || extension.is_some_and(|name| !["wkt", "box"].contains(&name))
    };
    let all = Vec::from_iter((0..schema.fields().len()).filter(is_geometry));
    let named = all.iter().find(|&&column| geo["primary_column"] == **schema.field(column).name());
    let primary = named.or(all.first()).copied();
    Ok((all, primary))
}

/// For each row of the column of this name, the box of its vertices.
pub fn boxes(name: &str, array: &dyn Array) -> Result<Vec<Bounds>> {
    bounds::of_rows(array).ok_or_else(|| {
        let message = message!(
            "column {name:?} holds a value that is not a point, line, polygon or collection in WKB \
             or GeoArrow; repair or remove it"
        );
        Error::new(Kind::Geometry(name.into()), message)
    })
}
