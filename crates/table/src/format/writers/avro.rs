//! The Avro schema that parquet-avro stores. Without it, that reader makes one of Parquet's.

use arrow_schema::{DataType, Field};
use curvefold_order::types::working;
use serde_json::{Value, json};

use crate::format::description::{Description, Metadata};

pub const KEYS: [&str; 2] = ["parquet.avro.schema", "avro.schema"];

/// For a table whose old columns have changed.
pub fn forget(metadata: &mut Metadata) {
    KEYS.iter().for_each(|key| drop(metadata.remove(*key)));
}

/// Adds the last columns, which the schema lacks, or else drops it.
pub fn fit(description: &mut Description) {
    for key in KEYS {
        let Some(text) = description.metadata.get(key) else { continue };
        let extended = serde_json::from_str::<Value>(text).ok().and_then(|mut schema| {
            let fields = schema.get_mut("fields")?.as_array_mut()?;
            for added in description.fields.get(fields.len()..)? {
                fields.push(field(added)?);
            }
            Some(schema)
        });
        match extended {
            Some(schema) if serde_json::from_str::<Value>(text).is_ok_and(|old| old == schema) => {
                None
            }
            Some(schema) => description.metadata.insert(key.into(), schema.to_string()),
            None => description.metadata.remove(key),
        };
    }
}

/// Only for the types that curvefold adds, and the names that Avro allows.
fn field(added: &Field) -> Option<Value> {
    let name = added.name();
    let is_allowed =
        |(i, c): (usize, char)| c == '_' || c.is_ascii_alphabetic() || i > 0 && c.is_ascii_digit();
    let kind = match working(added.data_type()) {
        _ if !name.char_indices().all(is_allowed) => return None,
        DataType::Int64 | DataType::UInt64 => json!("long"),
        DataType::Float32 => json!("float"),
        DataType::Float64 => json!("double"),
        DataType::LargeUtf8 => json!("string"),
        DataType::LargeBinary => json!("bytes"),
        DataType::FixedSizeBinary(size) => {
            json!({ "type": "fixed", "name": format!("curvefold_{name}"), "size": size })
        }
        DataType::Struct(members) => {
            let fields = members.iter().map(|member| field(member)).collect::<Option<Vec<_>>>()?;
            json!({ "type": "record", "name": format!("curvefold_{name}"), "fields": fields })
        }
        _ => return None,
    };
    Some(match added.is_nullable() {
        true => json!({ "name": name, "type": ["null", kind], "default": null }),
        false => json!({ "name": name, "type": kind }),
    })
}
