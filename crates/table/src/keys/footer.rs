//! How a column's keys were made, as the footer of a Parquet or Arrow IPC file records it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::format::{FOOTER_KEY, Metadata};
use crate::{Error, Result};

const VERSION: u64 = 1;

/// Either a curve with its bits, or a scheme with its level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub axes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Vec<(f64, f64)>>,
}

impl Recipe {
    pub(super) fn read(metadata: &Metadata, column: &str) -> Result<Option<Self>> {
        let footer = footer(metadata)?;
        let recipe = footer.get("keys").and_then(|keys| keys.get(column));
        recipe.map(|recipe| Self::deserialize(recipe).map_err(unreadable)).transpose()
    }

    pub(super) fn write(&self, metadata: &mut Metadata, column: &str) -> Result<()> {
        let mut footer = footer(metadata)?;
        footer.insert("version".into(), json!(VERSION));
        let keys = footer.entry("keys").or_insert(json!({})).as_object_mut();
        keys.ok_or_else(|| unreadable("\"keys\" is no object"))?.insert(column.into(), json!(self));
        metadata.insert(FOOTER_KEY.into(), Value::Object(footer).to_string());
        Ok(())
    }
}

fn footer(metadata: &Metadata) -> Result<Map<String, Value>> {
    let Some(text) = metadata.get(FOOTER_KEY) else { return Ok(Map::new()) };
    let footer: Map<String, Value> = serde_json::from_str(text).map_err(unreadable)?;
    match footer.get("version").and_then(Value::as_u64) {
        Some(VERSION) => Ok(footer),
        _ => Err(unreadable("it is of a later version; upgrade curvefold")),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Data(format!("its {FOOTER_KEY} footer cannot be read: {cause}"))
}
