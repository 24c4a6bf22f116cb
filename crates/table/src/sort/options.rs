//! What a caller chooses about a sort.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::axes::MAX_AXES;
use super::budget::MIN_MEMORY;
use crate::format::Compression;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CurveKind {
    #[default]
    Hilbert,
    Morton,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScaleKind {
    #[default]
    Rank,
    Linear,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Empty for the primary geometry.
    pub by: Vec<String>,
    pub curve: CurveKind,
    /// None for ranks, one for all columns, or one for each.
    pub scales: Vec<ScaleKind>,
    pub row_group_size: u64,
    pub rows_per_file: Option<u64>,
    pub compression: Option<Compression>,
    /// In bytes. `None` is half of what the machine or the container has.
    pub memory: Option<u64>,
    pub threads: Option<usize>,
    pub temp_dir: PathBuf,
    pub csv: crate::csv::Options,
    pub add_bbox: bool,
    pub force: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            by: Vec::new(),
            curve: CurveKind::default(),
            scales: Vec::new(),
            row_group_size: Self::ROW_GROUP_SIZE,
            rows_per_file: None,
            compression: None,
            memory: None,
            threads: None,
            temp_dir: std::env::temp_dir(),
            csv: Default::default(),
            add_bbox: true,
            force: false,
        }
    }
}

impl Options {
    pub const ROW_GROUP_SIZE: u64 = 122_880;

    pub fn check(&self) -> Result<()> {
        let refusal = if self.by.len() > MAX_AXES {
            format!("--by takes at most {MAX_AXES} columns")
        } else if self.row_group_size == 0 {
            "--row-group-size must be at least 1".into()
        } else if self.rows_per_file == Some(0) {
            "--rows-per-file must be at least 1".into()
        } else if self.threads == Some(0) {
            "--threads must be at least 1".into()
        } else if self.memory.is_some_and(|memory| memory < MIN_MEMORY) {
            format!("--memory must be at least {}MB", MIN_MEMORY / 1_000_000)
        } else {
            return self.scales_for(self.by.len().max(1)).map(drop);
        };
        Err(Error::Usage(refusal))
    }

    /// A Parquet file holds 32,768 row groups, and ours average three quarters of their cap.
    pub(super) fn check_groups_in_a_file(&self, rows: u64) -> Result<()> {
        const FULL_GROUPS: u64 = 20_000;
        if rows.min(self.rows_per_file.unwrap_or(u64::MAX)).div_ceil(self.row_group_size)
            <= FULL_GROUPS
        {
            return Ok(());
        }
        Err(Error::Data(format!(
            "a Parquet file takes at most {FULL_GROUPS} times --row-group-size rows; raise that, or \
             cut the output with --rows-per-file"
        )))
    }

    /// One scale for each column.
    pub fn scales_for(&self, columns: usize) -> Result<Vec<ScaleKind>> {
        match self.scales.len() {
            0 | 1 => Ok(vec![self.scales.first().copied().unwrap_or_default(); columns]),
            given if given == columns => Ok(self.scales.clone()),
            given => Err(Error::Usage(format!(
                "--scale has {given} values; give one, or one for each column of --by ({columns})"
            ))),
        }
    }
}
