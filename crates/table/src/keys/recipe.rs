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
    pub bits: Option<Bits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Vec<(f64, f64)>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bits {
    All(u32),
    /// One number for each axis.
    Each(Vec<u32>),
}

impl Bits {
    /// Equal bits are always one number, so that one curve has one recipe.
    pub fn of(each: Vec<u32>) -> Self {
        match each[..] {
            [first, ..] if each.iter().all(|&bits| bits == first) => Self::All(first),
            _ => Self::Each(each),
        }
    }

    pub fn as_slice(&self) -> &[u32] {
        match self {
            Self::All(bits) => std::slice::from_ref(bits),
            Self::Each(each) => each,
        }
    }
}

impl Recipe {
    pub(crate) fn read(metadata: &Metadata, column: &str) -> Result<Option<Self>> {
        let members = provenance::read(metadata)?;
        let Some(entry) = members.get(KEYS).and_then(|keys| keys.get(column)) else {
            return Ok(None);
        };
        let recipe = Self::deserialize(entry).map_err(unreadable)?;
        // A flag's default must never stand in for a member that is missing.
        let has_bits = recipe.bits.as_ref().is_some_and(|bits| !bits.as_slice().is_empty());
        match (&recipe.curve, has_bits != recipe.size.is_some(), &recipe.scheme) {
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
