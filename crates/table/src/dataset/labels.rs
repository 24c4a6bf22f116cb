//! Keeps the labels of pandas' range index with their rows, when those are reordered.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::format::Opened;
use crate::format::writers::pandas::RangeIndex;

/// The files whose range is not of their own length, and so may be that of the whole table.
#[derive(Default)]
pub struct Labels {
    range: Option<RangeIndex>,
    /// Each one's path, rows, and first row in the table.
    files: Vec<(PathBuf, u64, Arc<AtomicU64>)>,
}

impl Labels {
    /// A plain range stays a spare column, for a table whose other files store an index.
    pub fn add(&mut self, path: &Path, mut opened: Opened) -> Opened {
        let range = RangeIndex::take(&mut opened.description);
        let Some(range) = range.filter(|_| !opened.description.fields.is_empty()) else {
            return opened;
        };
        let (rows, first_row) = (opened.rows(), Arc::<AtomicU64>::default());
        if range.length == rows {
            opened = opened.with_labels(&range, first_row);
            if opened.spare.take_if(|_| !range.is_plain()).is_some() {
                range.store(&mut opened.description);
            }
        } else if !range.is_plain() && *self.range.get_or_insert(range.clone()) == range {
            self.files.push((path.into(), rows, first_row.clone()));
            opened = opened.with_labels(&range, first_row);
        }
        opened
    }

    /// Whether the range is of more rows than these.
    pub fn exceed(&self, rows: u64) -> bool {
        self.range.as_ref().is_some_and(|range| range.length > rows)
    }

    /// The range that all of a table's `rows` share, if there is one.
    pub fn shared(mut self, rows: u64) -> Option<RangeIndex> {
        // Writers number their files without leading zeros.
        self.files.sort_by_cached_key(|(path, ..)| {
            (path.parent().map(Path::to_owned), path.as_os_str().len(), path.clone())
        });
        let mut passed = 0u64;
        for (_, rows, first_row) in &self.files {
            first_row.store(passed, Relaxed);
            passed = passed.saturating_add(*rows);
        }
        self.range.filter(|range| range.length == passed && passed == rows)
    }
}
