//! Spark's metadata: its own schema, and the calendar of its dates.

use std::collections::HashMap;

use arrow_schema::{DataType, Fields};
use curvefold_base::{Result, refusal};
use curvefold_order::types::{children, working};
use serde_json::{Value, json};

use crate::format::description::{Description, Metadata};

pub const PREFIX: &str = "org.apache.spark.";
const SCHEMA: &str = "org.apache.spark.sql.parquet.row.metadata";

/// Before 1900, what a stored time means. Old Spark counted in the Julian calendar and local time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calendar {
    pub is_legacy: bool,
    pub is_legacy_in_int96: bool,
    zone: Option<String>,
}

impl Calendar {
    pub fn of(metadata: &Metadata) -> Self {
        let member = |name| metadata.get(&format!("{PREFIX}{name}"));
        let is_before = |version| member("version").is_some_and(|own| own.as_str() < version);
        let is_legacy = member("legacyDateTime").is_some() || is_before("3.0.0");
        let is_legacy_in_int96 = member("legacyINT96").is_some() || is_before("3.1.0");
        let zone = member("timeZone").filter(|_| is_legacy || is_legacy_in_int96).cloned();
        Self { is_legacy, is_legacy_in_int96, zone }
    }
}

/// Spark reads old dates only from a file that says which version wrote it.
pub fn modern_version(metadata: &Metadata) -> Option<(String, String)> {
    let (key, version) = metadata.get_key_value(&format!("{PREFIX}version"))?;
    (Calendar::of(metadata) == Calendar::default()).then(|| (key.clone(), version.clone()))
}

fn read(metadata: &Metadata) -> Option<Value> {
    serde_json::from_str(metadata.get(SCHEMA)?).ok()
}

/// Adds their fields to our schema. [`fit`] later puts those in order, and widens them.
pub fn merge(ours: &mut Metadata, theirs: &Metadata) -> Result<()> {
    if let Some((key, version)) = modern_version(theirs) {
        ours.entry(key).or_insert(version);
    }
    if ours.get(SCHEMA) != theirs.get(SCHEMA)
        && let Some(other) = read(theirs)
    {
        let mut schema = read(ours).unwrap_or(Value::Null);
        take_in(&mut schema, &other, "")?;
        ours.insert(SCHEMA.into(), schema.to_string());
    }
    Ok(())
}

fn take_in(ours: &mut Value, theirs: &Value, name: &str) -> Result<()> {
    if ours.is_null() || *ours == "void" {
        *ours = theirs.clone();
    } else if let (Some(fields), Some(more)) =
        (ours.get_mut("fields").and_then(Value::as_array_mut), theirs["fields"].as_array())
    {
        let known = by_name(fields);
        for field in more {
            let name = field["name"].as_str().unwrap_or_default();
            match known.get(&name.to_lowercase()) {
                Some(&position) => take_in(&mut fields[position]["type"], &field["type"], name)?,
                None => fields.push(field.clone()),
            }
        }
    } else if ours["type"] == theirs["type"] && (ours["type"] == "array" || ours["type"] == "map") {
        for member in ["elementType", "keyType", "valueType"]
            .into_iter()
            .filter(|member| !theirs[member].is_null())
        {
            take_in(&mut ours[member], &theirs[member], name)?;
        }
    } else if ours != theirs
        && [&*ours, theirs].into_iter().any(|kind| is_opaque(kind) || *kind == "timestamp_ntz")
        && *theirs != "void"
    {
        let [ours, theirs] = [ours, theirs].map(Value::to_string);
        return Err(refusal!("column {name:?} is {theirs:.80} in Spark, not {ours:.80}"));
    }
    Ok(())
}

fn by_name(fields: &[Value]) -> HashMap<String, usize> {
    let named = fields
        .iter()
        .enumerate()
        .filter_map(|(i, field)| Some((field["name"].as_str()?.to_lowercase(), i)));
    named.collect()
}

/// Whether the type means more than its stored values show.
fn is_opaque(kind: &Value) -> bool {
    let starts = ["interval", "variant", "geometry", "geography"];
    kind["type"] == "udt"
        || kind.as_str().is_some_and(|kind| starts.iter().any(|start| kind.starts_with(start)))
}

/// Makes the schema that of the description. If Spark lacks a type, it goes by Parquet's schema.
pub fn fit(description: &mut Description) {
    let Some(old) = read(&description.metadata) else { return };
    match record(&description.fields, &old) {
        Some(new) if new == old => None,
        Some(new) => description.metadata.insert(SCHEMA.into(), new.to_string()),
        None => description.metadata.remove(SCHEMA),
    };
}

fn record(fields: &Fields, old: &Value) -> Option<Value> {
    let old = old["fields"].as_array().map_or(&[][..], Vec::as_slice);
    let known = by_name(old);
    let field = |(position, field): (usize, &arrow_schema::FieldRef)| {
        let in_place = old.get(position).filter(|old| old["name"] == **field.name());
        let old = in_place
            .or_else(|| known.get(&field.name().to_lowercase()).map(|&i| &old[i]))
            .unwrap_or(&Value::Null);
        let (kind, metadata) = (
            kind(field.data_type(), &old["type"])?,
            old.get("metadata").cloned().unwrap_or(json!({})),
        );
        Some(json!({
            "name": field.name(),
            "type": kind,
            "nullable": field.is_nullable(),
            "metadata": metadata,
        }))
    };
    let fields = fields.iter().enumerate().map(field).collect::<Option<Vec<_>>>()?;
    Some(json!({ "type": "struct", "fields": fields }))
}

fn kind(declared: &DataType, old: &Value) -> Option<Value> {
    use DataType::*;
    let name = match (&working(declared), old.as_str()) {
        _ if is_opaque(old) => return Some(old.clone()),
        (Struct(fields), _) => return record(fields, old),
        (List(item) | LargeList(item) | FixedSizeList(item, _), _) => {
            let element = kind(item.data_type(), &old["elementType"])?;
            return Some(
                json!({ "type": "array", "elementType": element, "containsNull": item.is_nullable() }),
            );
        }
        (Map(entries, _), _) => {
            let [key, value] = children(entries.data_type()) else { return None };
            let (keys, values) = (
                kind(key.data_type(), &old["keyType"])?,
                kind(value.data_type(), &old["valueType"])?,
            );
            return Some(json!({
                "type": "map",
                "keyType": keys,
                "valueType": values,
                "valueContainsNull": value.is_nullable(),
            }));
        }
        (Decimal32(digits, scale) | Decimal64(digits, scale) | Decimal128(digits, scale), _) => {
            return Some(json!(format!("decimal({digits},{scale})")));
        }
        // Only Spark's schema tells whether an INT96 is an instant, or what a string's length is.
        (Timestamp(..) | Time32(_) | Time64(_) | LargeUtf8 | Null, Some(old)) if old != "void" => {
            old
        }
        (Timestamp(_, Some(_)), _) => "timestamp",
        (Timestamp(_, None), _) => "timestamp_ntz",
        (Null, _) => "void",
        (Boolean, _) => "boolean",
        (Int8, _) => "byte",
        (Int16 | UInt8, _) => "short",
        (Int32 | UInt16, _) => "integer",
        (Int64 | UInt32, _) => "long",
        (UInt64, _) => "decimal(20,0)",
        (Float32, _) => "float",
        (Float64, _) => "double",
        (LargeUtf8, _) => "string",
        (LargeBinary | FixedSizeBinary(_), _) => "binary",
        (Date32 | Date64, _) => "date",
        _ => return None,
    };
    Some(json!(name))
}
