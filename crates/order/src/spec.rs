//! The order that a user asks for, before it is fitted to any rows.

use std::sync::Arc;

use curvefold::internal::CurveKind;
use curvefold_base::{Result, Setting, usage};
use curvefold_sql::Log;
use serde::{Deserialize, Serialize};

use crate::axes::MAX_AXES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScaleKind {
    #[default]
    Rank,
    Linear,
    /// Linear, with one unit for all the axes that have this kind.
    Isotropic,
}

impl std::str::FromStr for ScaleKind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_lowercase().as_str() {
            "rank" => Ok(Self::Rank),
            "linear" => Ok(Self::Linear),
            "isotropic" => Ok(Self::Isotropic),
            _ => Err(r#"give "rank", "linear" or "isotropic""#),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct OrderSpec {
    /// Empty for the primary geometry.
    pub by: Vec<String>,
    pub curve: CurveKind,
    /// None for ranks, one for all columns, or one for each.
    pub scales: Vec<ScaleKind>,
    /// With these, `by` only limits the columns that the order may use.
    pub queries: Option<QuerySpec>,
}

#[derive(Clone, Debug)]
pub struct QuerySpec {
    pub log: Arc<Log>,
    /// What the statements call the table.
    pub table: Option<String>,
}

impl OrderSpec {
    pub fn check(&self) -> Result<()> {
        let (columns, given) = (self.by.len().max(1), self.scales.len());
        if columns > MAX_AXES {
            Err(usage!(Setting::BY, " takes at most {MAX_AXES} columns"))
        } else if given > 1 && given != columns {
            Err(usage!(
                Setting::SCALE,
                " has {given} values; give one, or one for each column of ",
                Setting::BY,
                " ({columns})"
            ))
        } else {
            Ok(())
        }
    }

    pub fn scale_of(&self, column: usize) -> ScaleKind {
        self.scales.get(column).or(self.scales.first()).copied().unwrap_or_default()
    }
}
