//! Keeps GeoParquet's `geo` metadata true of what is written, and adds coverings to be pruned by.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float32Array, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, Fields};
use curvefold_base::{Result, names, refusal};
use curvefold_order::bounds::Bounds;
use curvefold_order::geometry::{self, METADATA_KEY as KEY, metadata as parse};
use parquet::basic::LogicalType;
use serde_json::{Map, Value, json};

use super::description::{Description, Metadata};

const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];

#[derive(Clone, Debug)]
pub(super) struct Geometry {
    pub column: usize,
    pub name: String,
    /// Edges are arcs, which may leave the box of their vertices.
    pub is_spherical: bool,
    /// In Parquet it has statistics of its own, or a covering.
    pub can_be_pruned: bool,
    /// The `geo` metadata has a place for the file's bounds, and it is empty.
    pub lacks_bounds: bool,
}

impl Geometry {
    /// For each row, a box that is sure to hold it.
    pub fn enclosing_boxes(&self, array: &dyn Array) -> Result<Vec<Bounds>> {
        let mut boxes = geometry::boxes(&self.name, array)?;
        if self.is_spherical {
            for bounds in boxes.iter_mut().filter(|b| !b.is_empty() && b.min != b.max) {
                *bounds = bounds.union(Bounds::GLOBE);
            }
        }
        Ok(boxes)
    }
}

pub(super) fn geometries(description: &Description) -> Result<Vec<Geometry>> {
    let geo = parse(&description.metadata)?;
    let describe = |column: usize| {
        let field = &description.fields[column];
        let entry = &geo["columns"][field.name()];
        let logical = description.parquet.as_ref().and_then(|origin| origin.logical_type(column));
        let is_geography = matches!(logical, Some(LogicalType::Geography(_)));
        let is_native = is_geography || matches!(logical, Some(LogicalType::Geometry(_)));
        let has_arcs =
            |about: &Value| about["edges"].as_str().is_some_and(|edges| edges != "planar");
        Geometry {
            column,
            name: field.name().clone(),
            is_spherical: is_geography || has_arcs(entry) || has_arcs(&extension_metadata(field)),
            can_be_pruned: is_native
                || matches!(field.data_type(), DataType::Struct(_))
                || !entry.is_object()
                || has_covering(entry, description),
            lacks_bounds: entry.is_object() && entry["bbox"].is_null(),
        }
    };
    Ok(geometry::columns(&description.schema())?.0.into_iter().map(describe).collect())
}

/// Tools that drop a covering's column may leave its declaration.
fn has_covering(entry: &Value, description: &Description) -> bool {
    let column = |corner| entry["covering"]["bbox"][corner][0].as_str();
    let exists = |name| description.fields.find(name).is_some();
    CORNERS.into_iter().all(|corner| column(corner).is_some_and(exists))
}

fn extension_metadata(field: &Field) -> Value {
    serde_json::from_str(field.extension_type_metadata().unwrap_or_default()).unwrap_or_default()
}

/// Changes the entry of each column in the `geo` metadata.
fn edit(
    metadata: &mut Metadata,
    mut change: impl FnMut(&str, &mut Map<String, Value>),
) -> Result<()> {
    let mut geo = parse(metadata)?;
    let Some(Value::Object(columns)) = geo.get_mut("columns") else { return Ok(()) };
    for (name, entry) in columns {
        if let Value::Object(entry) = entry {
            change(name, entry);
        }
    }
    metadata.insert(KEY.into(), geo.to_string());
    Ok(())
}

/// For a file that will hold other rows than its input did. The writer measures new bounds.
pub fn forget_bounds(metadata: &mut Metadata) -> Result<()> {
    edit(metadata, |_, entry| drop(entry.shift_remove("bbox")))
}

pub(super) fn declare_bounds(
    metadata: &mut Metadata,
    geometry: &Geometry,
    bounds: Bounds,
) -> Result<()> {
    let corners = [bounds.min, bounds.max].concat();
    edit(metadata, |name, entry| {
        if name == geometry.name && corners.iter().all(|corner| corner.is_finite()) {
            entry.insert("bbox".into(), json!(corners));
        }
    })
}

/// Adds the column that [`covering`] fills, under a free name.
pub(super) fn declare_covering(description: &mut Description, geometry: &Geometry) -> Result<()> {
    let is_taken =
        |name: &str| description.fields.iter().any(|field| names::alike(field.name(), name));
    let mut name = "bbox".to_owned();
    let mut attempt = 1;
    while is_taken(&name) {
        attempt += 1;
        name = format!("bbox_{attempt}");
    }
    let mut geo = parse(&description.metadata)?;
    if geo["version"].as_str().is_none_or(|version| version < "1.1") {
        geo["version"] = json!("1.1.0");
    }
    let paths: Map<_, _> = CORNERS.iter().map(|&at| (at.into(), json!([name, at]))).collect();
    geo["columns"][&geometry.name]["covering"] = json!({ "bbox": paths });
    description.metadata.insert(KEY.into(), geo.to_string());
    let nullable = description.fields[geometry.column].is_nullable();
    description.push(Field::new(name, DataType::Struct(covering_fields()), nullable));
    Ok(())
}

fn covering_fields() -> Fields {
    CORNERS.iter().map(|&corner| Field::new(corner, DataType::Float32, false)).collect()
}

/// The boxes in 32-bit floats, rounded outwards. An empty box is NaN, which statistics ignore.
pub(super) fn covering(boxes: &[Bounds], nulls: Option<&NullBuffer>) -> StructArray {
    let down = |exact: f64| match exact as f32 {
        nearest if f64::from(nearest) > exact => nearest.next_down(),
        nearest => nearest,
    };
    let corner = |corner: usize| -> ArrayRef {
        let values = boxes.iter().map(|bounds| match corner {
            _ if bounds.is_empty() => f32::NAN,
            0 | 1 => down(bounds.min[corner]),
            _ => -down(-bounds.max[corner - 2]),
        });
        Arc::new(Float32Array::from_iter_values(values))
    };
    StructArray::new(covering_fields(), (0..4).map(corner).collect(), nulls.cloned())
}

/// Makes `ours` describe the geometries of both, if they mean the same by their coordinates.
pub fn merge(ours: &mut Description, theirs: &Description) -> Result<()> {
    let (our_geo, their_geo) = (parse(&ours.metadata)?, parse(&theirs.metadata)?);
    for (our_field, their_field) in ours.fields.iter().zip(&theirs.fields) {
        let name = our_field.name();
        let (our_facts, their_facts) = (facts(&our_geo, our_field), facts(&their_geo, their_field));
        for ((what, ours), (_, theirs)) in our_facts.iter().zip(&their_facts) {
            if ours != theirs {
                let (ours, theirs) = (ours.to_string(), theirs.to_string());
                return Err(refusal!("the {what} of {name:?} is {theirs:.80}, not {ours:.80}"));
            }
        }
    }
    edit(&mut ours.metadata, |name, entry| {
        let other = &their_geo["columns"][name];
        entry.shift_remove("bbox");
        for promise in ["orientation", "covering"] {
            if entry.get(promise) != other.get(promise) {
                entry.shift_remove(promise);
            }
        }
        if let Some(Value::Array(types)) = entry.get_mut("geometry_types") {
            // An empty list means that the types are unknown.
            match other["geometry_types"].as_array() {
                Some(more) if !more.is_empty() && !types.is_empty() => {
                    let new: Vec<_> = more.iter().filter(|&kind| !types.contains(kind)).collect();
                    types.extend(new.into_iter().cloned());
                }
                _ => types.clear(),
            }
        }
    })
}

/// What gives a column's coordinates their meaning, with the defaults spelt out.
fn facts(geo: &Value, field: &Field) -> [(&'static str, Value); 4] {
    let (about, default_crs) = match &geo["columns"][field.name()] {
        Value::Null => (extension_metadata(field), Value::Null),
        entry => (entry.clone(), json!("OGC:CRS84")),
    };
    // Two releases of PROJ spell one CRS differently, but give it the same code.
    let crs = about.get("crs").map_or(default_crs, |crs| {
        match (&crs["id"]["authority"], &crs["id"]["code"]) {
            (Value::String(authority), code) => {
                json!(format!("{authority}:{}", code.to_string().trim_matches('"')))
            }
            _ => crs.clone(),
        }
    });
    [
        ("geometry encoding", about["encoding"].clone()),
        ("CRS", crs),
        ("kind of edge", about.get("edges").cloned().unwrap_or(json!("planar"))),
        ("epoch", about["epoch"].clone()),
    ]
}
