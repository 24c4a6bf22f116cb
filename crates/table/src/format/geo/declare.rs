//! Changes to the `geo` metadata. Members that are not known here are kept.

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Field};
use curvefold_base::Result;
use curvefold_order::geometry::{self, Bounds, CORNERS, METADATA_KEY};
use curvefold_order::types::children;
use serde_json::{Map, Value, json};

use super::columns::extension_metadata;
use super::crs::{self, Crs, LONGITUDE_LATITUDE};
use crate::format::description::{Description, Metadata};

/// The first that has coverings and GeoArrow's encodings.
const VERSION: &str = "1.1.0";

pub(super) fn edit(metadata: &mut Metadata, change: impl FnOnce(&mut Value)) -> Result<()> {
    let mut geo = geometry::metadata(metadata)?;
    change(&mut geo);
    if !geo.is_null() {
        metadata.insert(METADATA_KEY.into(), geo.to_string());
    }
    Ok(())
}

pub(super) fn entries(geo: &mut Value) -> impl Iterator<Item = (&String, &mut Map<String, Value>)> {
    let columns = geo.get_mut("columns").and_then(Value::as_object_mut).into_iter().flatten();
    columns.filter_map(|(name, entry)| Some((name, entry.as_object_mut()?)))
}

/// Brings older metadata to [`VERSION`], unless it has a CRS in WKT, which that cannot hold.
pub(super) fn upgrade(geo: &mut Value) {
    let is_old = geo["version"].as_str().is_none_or(|version| version < "1.1");
    if !is_old || entries(geo).any(|(_, entry)| entry.get("crs").is_some_and(Value::is_string)) {
        return;
    }
    geo["version"] = json!(VERSION);
    for (_, entry) in entries(geo) {
        let mut types = match entry.shift_remove("geometry_type") {
            Some(Value::Array(types)) => types,
            one => Vec::from_iter(one),
        };
        if types.contains(&json!("Unknown")) {
            types.clear();
        }
        entry.entry("geometry_types").or_insert(types.into());
    }
}

fn declare(metadata: &mut Metadata, name: &str, entry: Value, is_primary: bool) -> Result<()> {
    edit(metadata, |geo| {
        if !geo["columns"].is_object() {
            *geo = json!({ "version": VERSION, "primary_column": name, "columns": {} });
        }
        upgrade(geo);
        geo["columns"][name] = entry;
        if is_primary {
            geo["primary_column"] = json!(name);
        }
    })
}

/// Declares a column of WKB. Without a CRS, it has longitudes and latitudes.
pub fn declare_primary(
    metadata: &mut Metadata,
    name: &str,
    types: &[&str],
    crs: Option<&Crs>,
) -> Result<()> {
    let mut entry = json!({ "encoding": "WKB", "geometry_types": types });
    if let Some(Crs(crs)) = crs {
        entry["crs"] = crs.clone();
    }
    declare(metadata, name, entry, true)
}

pub fn make_primary(metadata: &mut Metadata, name: &str) -> Result<()> {
    edit(metadata, |geo| {
        if geo["columns"][name].is_object() {
            geo["primary_column"] = json!(name);
        }
    })
}

/// Gives a GeoArrow column its entry, if GeoParquet can say what its coordinates mean. If
/// Parquet lacks its encoding, the column becomes one of WKB, and that encoding is returned.
pub(super) fn declare_geoarrow(
    description: &mut Description,
    column: usize,
) -> Result<Option<String>> {
    let field = description.fields[column].clone();
    let Some(encoding) = geometry::encoding(&field) else { return Ok(None) };
    let is_separated =
        matches!(innermost(field.data_type()), DataType::Struct(axes) if axes.len() <= 3);
    let stays = encoding == "wkb" || is_separated;
    // A polygon could not hold the z of a box.
    if encoding == "box" && children(field.data_type()).len() > CORNERS.len() {
        return Ok(None);
    } else if !stays {
        let mut metadata = field.metadata().clone();
        metadata.insert(EXTENSION_TYPE_NAME_KEY.into(), "geoarrow.wkb".into());
        description
            .set(column, Field::new(field.name(), DataType::Binary, true).with_metadata(metadata));
    }
    let about = extension_metadata(&field);
    let mut entry = geometry::metadata(&description.metadata)?["columns"][field.name()].clone();
    if !entry.is_object() {
        entry = json!({ "encoding": "WKB", "geometry_types": [] });
        let crs = about["crs"].as_str().and_then(|text| crs::projjson(text, &description.metadata));
        match crs.unwrap_or(about["crs"].clone()) {
            Value::String(name)
                if crs::name(&json!(name), &description.metadata) == LONGITUDE_LATITUDE => {}
            // Parquet's own type takes a CRS in any spelling.
            Value::String(_) => entry = Value::Null,
            crs => entry["crs"] = crs,
        }
        match about["edges"].as_str() {
            None | Some("planar") => {}
            Some("spherical") if entry.is_object() => entry["edges"] = json!("spherical"),
            Some(_) => entry = Value::Null,
        }
    }
    if entry.is_object() {
        entry["encoding"] = json!(if is_separated { encoding } else { "WKB" });
        declare(&mut description.metadata, field.name(), entry, false)?;
    }
    Ok((!stays).then(|| encoding.to_owned()))
}

fn innermost(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::List(item) | DataType::LargeList(item) => innermost(item.data_type()),
        other => other,
    }
}

/// Whether a GeoArrow column from another format should get Parquet's GEOMETRY type, which version
/// 1 of GeoParquet does not have.
pub fn wants_native_type(geo: &Value, name: &str) -> bool {
    !geo["columns"][name].is_object() || geo["version"].as_str() >= Some("2")
}

/// For a file that will hold other rows than its input did. The writer measures new bounds.
pub fn forget_bounds(metadata: &mut Metadata) -> Result<()> {
    edit(metadata, |geo| entries(geo).for_each(|(_, entry)| drop(entry.shift_remove("bbox"))))
}

pub(super) fn declare_bounds(metadata: &mut Metadata, name: &str, bounds: Bounds) -> Result<()> {
    let corners = [bounds.min, bounds.max].concat();
    if !corners.iter().all(|corner| corner.is_finite()) {
        return Ok(());
    }
    edit(metadata, |geo| geo["columns"][name]["bbox"] = json!(corners))
}

pub(super) fn declare_covering(metadata: &mut Metadata, name: &str, covering: &str) -> Result<()> {
    let paths: Map<_, _> = CORNERS.iter().map(|&at| (at.into(), json!([covering, at]))).collect();
    edit(metadata, |geo| {
        upgrade(geo);
        geo["columns"][name]["covering"] = json!({ "bbox": paths });
    })
}
