//! What a caller chooses about a sort.

use std::path::PathBuf;

use curvefold_base::{Result, Setting, refusal, usage};
use curvefold_order::{Caps, OrderSpec};

use crate::format::Compression;
use crate::sort::MIN_MEMORY;

#[derive(Clone, Debug, Default)]
pub struct SortOptions {
    pub order: OrderSpec,
    pub caps: Caps,
    pub compression: Option<Compression>,
    /// In bytes. `None` is half of what the machine or the container has.
    pub memory: Option<u64>,
    pub threads: Option<usize>,
    pub temp_dir: Option<PathBuf>,
    pub csv: curvefold_csv::Options,
    pub no_bbox: bool,
    pub plot: Option<PathBuf>,
    pub force: bool,
}

impl SortOptions {
    pub(super) fn check(&self) -> Result<()> {
        let counts = [
            (Setting::ROW_GROUP_SIZE, Some(self.caps.group_rows)),
            (Setting::ROWS_PER_FILE, self.caps.file_rows),
            (Setting::THREADS, self.threads.map(|threads| threads as u64)),
        ];
        if let Some(&(setting, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(usage!(setting, " must be at least 1"));
        } else if self.memory.is_some_and(|memory| memory < MIN_MEMORY) {
            return Err(usage!(
                Setting::MEMORY,
                " must be at least ",
                MIN_MEMORY / 1_000_000,
                "MB"
            ));
        }
        self.order.check()
    }

    /// A Parquet file holds 32,768 row groups, and ours average three quarters of their cap.
    pub(super) fn check_groups_in_a_file(&self, rows: u64) -> Result<()> {
        const FULL_GROUPS: u64 = 20_000;
        if rows.min(self.caps.file_rows.unwrap_or(u64::MAX)).div_ceil(self.caps.group_rows)
            <= FULL_GROUPS
        {
            return Ok(());
        }
        Err(refusal!(
            "a Parquet file takes at most {FULL_GROUPS} times ",
            Setting::ROW_GROUP_SIZE,
            " rows; raise that, or \
             cut the output with ",
            Setting::ROWS_PER_FILE
        ))
    }
}
