//! One `geo` metadata for files that mean the same by their coordinates.

use arrow_schema::Field;
use curvefold_base::{Result, refusal};
use curvefold_order::geometry;
use serde_json::{Value, json};

use super::columns::{covering_column, extension_metadata};
use super::crs::{self, LONGITUDE_LATITUDE};
use super::declare::{edit, entries, upgrade};
use crate::format::description::{Description, Metadata};

/// Each side is a column, its file's `geo` metadata, and all of its file's metadata.
pub fn check_alike(sides: [(&Field, &Value, &Metadata); 2]) -> Result<()> {
    let is_geometry = |(field, geo, _): &(&Field, &Value, _)| {
        geo["columns"][field.name()].is_object() || geometry::encoding(field).is_some()
    };
    if !sides.iter().any(is_geometry) {
        return Ok(());
    }
    let (name, [ours, theirs]) = (sides[0].0.name(), sides.map(facts));
    match ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs) {
        Some(((what, ours), (_, theirs))) => {
            Err(refusal!("the {what} of {name:?} is \"{theirs:.80}\", not \"{ours:.80}\""))
        }
        None => Ok(()),
    }
}

/// What gives a column's coordinates their meaning, with the defaults spelt out.
fn facts((field, geo, metadata): (&Field, &Value, &Metadata)) -> [(&'static str, String); 4] {
    let (about, default_crs) = match &geo["columns"][field.name()] {
        Value::Null => (extension_metadata(field), Value::Null),
        entry => (entry.clone(), json!(LONGITUDE_LATITUDE)),
    };
    let encoding = about["encoding"].as_str().or(geometry::encoding(field));
    [
        ("geometry encoding", encoding.unwrap_or("none").to_lowercase()),
        ("CRS", crs::name(about.get("crs").unwrap_or(&default_crs), metadata)),
        ("kind of edge", about["edges"].as_str().unwrap_or("planar").into()),
        ("epoch", about["epoch"].to_string()),
    ]
}

/// Makes the metadata of `ours` describe the geometries of both. Its fields are still its own, and
/// `pairs` gives the position among them of each of theirs.
pub fn merge(ours: &mut Description, theirs: &Description, pairs: &[Option<usize>]) -> Result<()> {
    let (mut their_geo, fields) = (geometry::metadata(&theirs.metadata)?, &ours.fields);
    edit(&mut ours.metadata, |geo| {
        if !geo["columns"].is_object() && their_geo["columns"].is_object() {
            *geo = their_geo.clone();
            geo["columns"] = json!({});
        } else if their_geo.is_object() && geo.is_object() && geo["version"] != their_geo["version"]
        {
            upgrade(geo);
            upgrade(&mut their_geo);
        }
        let mut unmatched = serde_json::Map::new();
        for (name, entry) in entries(&mut their_geo) {
            let Some((position, _)) = theirs.fields.find(name) else { continue };
            let own = pairs[position].map_or(name, |ours| fields[ours].name());
            match Some(own).filter(|own| geo["columns"][*own].is_object()) {
                Some(ours) => unmatched.insert(ours.clone(), entry.clone().into()),
                None => geo["columns"]
                    .as_object_mut()
                    .and_then(|all| all.insert(own.clone(), entry.clone().into())),
            };
        }
        for (name, entry) in entries(geo) {
            entry.shift_remove("bbox");
            let Some(other) = unmatched.get(name) else { continue };
            let lacks = |entry: &Value, fields| {
                entry["covering"].is_object() && covering_column(entry, fields).is_none()
            };
            let own = Value::Object(entry.clone());
            if own["covering"] != other["covering"]
                || lacks(&own, &theirs.fields)
                || lacks(other, fields)
            {
                // The writer makes the boxes of the rows that have none.
                let only_ours =
                    covering_column(&own, fields).is_some() && lacks(&own, &theirs.fields);
                let only_theirs =
                    covering_column(other, &theirs.fields).is_some() && lacks(other, fields);
                ours.has_partial_covering |= only_ours || only_theirs;
                match (only_ours, only_theirs) {
                    (true, _) => None,
                    (_, true) => entry.insert("covering".into(), other["covering"].clone()),
                    _ => entry.shift_remove("covering"),
                };
            }
            if own["orientation"] != other["orientation"] {
                entry.shift_remove("orientation");
            }
            for (member, unknown) in
                [("geometry_types", json!([])), ("geometry_type", json!("Unknown"))]
            {
                if let Some(types) = entry.get_mut(member).filter(|types| **types != other[member])
                {
                    let mut both = [&*types, &other[member]]
                        .map(|list| list.as_array().cloned().unwrap_or_default());
                    both[1]
                        .retain(|kind| !types.as_array().is_some_and(|ours| ours.contains(kind)));
                    let is_known = !both[0].is_empty() && other[member].get(0).is_some();
                    *types = if is_known { both.concat().into() } else { unknown };
                }
            }
        }
    })
}
