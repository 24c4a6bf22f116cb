//! How a column's keys were made, as a Parquet or Arrow IPC file records it.

use curvefold_base::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::format::Metadata;
use crate::format::provenance::{self, KEYS, unreadable};

/// A curve with its bits or size, or a scheme with its level. Members are named as the flags are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub axes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Vec<(f64, f64)>>,
}

impl Recipe {
    pub(crate) fn read(metadata: &Metadata, column: &str) -> Result<Option<Self>> {
        let members = provenance::read(metadata)?;
        let Some(entry) = members.get(KEYS).and_then(|keys| keys.get(column)) else {
            return Ok(None);
        };
        let recipe = Self::deserialize(entry).map_err(unreadable)?;
        // A flag's default must never stand in for a member that is missing.
        match (&recipe.curve, recipe.bits.is_some() != recipe.size.is_some(), &recipe.scheme) {
            (Some(_), true, None) => Ok(Some(recipe)),
            (None, false, Some(_)) if recipe.level.is_some() => Ok(Some(recipe)),
            _ => Err(unreadable(format!("it does not say how the keys of {column:?} were made"))),
        }
    }

    pub(super) fn write(&self, metadata: &mut Metadata, column: &str) -> Result<()> {
        let mut members = provenance::read(metadata)?;
        members.entry(KEYS).or_insert(json!({}))[column] = json!(self);
        provenance::write(metadata, members);
        Ok(())
    }
}
