//! Keeps the labels of pandas' range index with their rows, when those are reordered.
//!
//! A file's range is its own, or else that of a *frame* that was written as several files. The file
//! gets a spare column of labels, which is read if the table turns out to have that column.
//!
//! A frame's files do not say which of its rows they hold. In a numbered *series* their names do.
//! Otherwise the rows may have been dealt out in any order, or be those of several frames, so labels
//! are given only where pandas gives them: to a frame that is the whole table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use curvefold_base::{Result, Watch, message};

use super::listing::partition_value;
use super::sidecars;
use crate::format::Opened;
use crate::format::writers::pandas::{FASTPARQUET_SERIES, RangeIndex};

/// Which ranges become a column, besides those that have a name.
#[derive(Clone)]
pub struct Indexing {
    /// Whether every file's own does, unless it is plain.
    pub stores_each: bool,
    /// Whether these are all of the table's files. pandas then shows a range of all their rows.
    pub is_entire: bool,
    /// Whether folders beside the table's may be read with it, and would lack the column.
    pub has_neighbours: bool,
    /// The index that the table's other files store. Each of these gets it, if only as nulls.
    pub earlier: Option<RangeIndex>,
}

impl Indexing {
    /// For a table that is written anew, in full.
    pub const SORT: Self =
        Self { stores_each: true, is_entire: true, has_neighbours: false, earlier: None };
}

/// Whether a range is to become a column, if the table has none for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    No,
    ForSomeRows,
    ForAllRows,
}

/// What has become of the ranges that are not plain.
#[derive(Default)]
pub struct Ranges {
    /// Those that are columns now.
    pub stored: Vec<RangeIndex>,
    /// Those of frames whose rows cannot be given their labels, with the rows in their files.
    pub unplaced: Vec<(RangeIndex, u64)>,
    /// Whether some are left out just because they have no name.
    drops_unnamed: bool,
}

impl Ranges {
    pub fn warn_of_dropped(&self, watch: &Watch) {
        if let Some((range, _)) = self.unplaced.iter().find(|(range, _)| range.has_name()) {
            let name = &range.column;
            watch.warn(message!(
                "some labels of pandas' index {name:?} are dropped, as the files do not say which \
                 rows they belong to; have their writer pass index=True"
            ));
        }
        if self.drops_unnamed || self.unplaced.iter().any(|(range, _)| !range.has_name()) {
            watch.warn(message!(
                "pandas' row numbers are dropped, as they are not one range over the whole \
                 table; to keep them, have their writer pass index=True"
            ));
        }
    }
}

struct File {
    path: PathBuf,
    rows: u64,
    /// Its place in the frame.
    first_row: Arc<OnceLock<u64>>,
}

/// A numbered file's folder, and its name up to the last number.
fn series(path: &Path) -> Option<(&Path, &str)> {
    let name = path.file_name()?.to_str()?;
    let numbered = &name[..name.rfind(|c: char| c.is_ascii_digit())?];
    Some((path.parent()?, numbered.trim_end_matches(|c: char| c.is_ascii_digit())))
}

type Frame = (RangeIndex, Vec<File>);

#[derive(Default)]
pub struct Labels {
    /// One of the files' own ranges for each column.
    own: BTreeMap<String, RangeIndex>,
    /// The rows that get a label in each column.
    rows: BTreeMap<String, u64>,
    frames: BTreeMap<(String, i64, i64, u64), Frame>,
    /// The files that store their index, by its column.
    labelled: BTreeMap<String, Vec<File>>,
}

impl Labels {
    pub fn add(&mut self, path: &Path, mut opened: Opened, indexing: &Indexing) -> Opened {
        let keys = path.parent().into_iter().flatten().filter_map(partition_value);
        let keys = Vec::from_iter(keys.map(|(key, _)| key));
        let range = RangeIndex::take(&mut opened.description, &keys);
        if opened.description.fields.is_empty() {
            return opened;
        }
        let (rows, first_row) = (opened.rows(), Arc::<OnceLock<u64>>::default());
        let range = range.filter(|range| range.length == rows || !range.is_plain());
        let file = File { path: path.into(), rows, first_row: first_row.clone() };
        let is_part = series(path).is_some_and(|(_, name)| name == FASTPARQUET_SERIES);
        let is_of_frame = |range: &RangeIndex| {
            range.length != rows || range.runs_on && is_part && !range.is_plain()
        };
        match &range {
            Some(range) if is_of_frame(range) => {
                let key = (range.column.clone(), range.start, range.step, range.length);
                self.frames.entry(key).or_insert((range.clone(), Vec::new())).1.push(file);
            }
            Some(range) => {
                first_row.get_or_init(|| 0);
                self.count(range, rows);
            }
            None => {
                if let Some(index) = RangeIndex::like_stored(&opened.description) {
                    self.labelled.entry(index.column).or_default().push(file);
                }
            }
        }

        let earlier = indexing.earlier.as_ref();
        let earlier = earlier.filter(|one| opened.description.fields.find(&one.column).is_none());
        let fills_earlier = earlier.zip(range.as_ref()).is_some_and(|(a, b)| a.column == b.column);
        if let Some(earlier) = earlier.filter(|_| !fills_earlier) {
            opened = stored(opened.with_labels(earlier, Arc::default()), earlier, true);
        }
        let Some(range) = range else { return opened };
        let is_own = !is_of_frame(&range) && !range.is_plain();
        self.own.extend(is_own.then(|| (range.column.clone(), range.clone())));
        let opened = opened.with_labels(&range, first_row);
        if indexing.stores_each && is_own || fills_earlier {
            stored(opened, &range, false)
        } else {
            opened
        }
    }

    fn count(&mut self, range: &RangeIndex, rows: u64) {
        let sum = self.rows.entry(range.column.clone()).or_default();
        *sum = sum.saturating_add(rows);
    }

    /// `rows` are those of all the files. `has_column` adds the column if it is wanted and missing.
    pub fn finish(
        mut self,
        rows: u64,
        indexing: &Indexing,
        mut has_column: impl FnMut(&RangeIndex, Wanted) -> Result<bool>,
    ) -> Result<Ranges> {
        let is_table = |length: u64| indexing.is_entire && length == rows;
        let mut ranges = Ranges::default();
        let mut placed = Vec::from_iter(self.own.values().map(|own| (own.length, own.clone())));
        for (range, mut files) in std::mem::take(&mut self.frames).into_values() {
            // A run that was cut short has rewritten some of the frame's partitions already. It has
            // also removed the summary, which alone gave the order of fastparquet's.
            if is_table(range.length) && !range.runs_on {
                files.extend(self.labelled.remove(&range.column).into_iter().flatten());
            }
            let found = files.iter().fold(0, |sum: u64, file| sum.saturating_add(file.rows));
            let first = series(&files[0].path);
            let is_series =
                files[1..].iter().all(|file| first.is_some() && series(&file.path) == first);
            let is_appended = range.runs_on && is_series && found > range.length;
            if is_appended || found == range.length && (is_series || is_table(found)) {
                place(&mut files, is_series, range.runs_on);
                self.count(&range, found);
                placed.push((found, range));
            } else {
                ranges.unplaced.push((range, found));
            }
        }
        for (length, range) in placed {
            let is_wanted = range.has_name() || is_table(length) && !indexing.has_neighbours;
            let wanted = match self.rows.get(&range.column) {
                _ if !is_wanted => Wanted::No,
                Some(&labelled) if labelled == rows => Wanted::ForAllRows,
                _ => Wanted::ForSomeRows,
            };
            match has_column(&range, wanted)? {
                true => ranges.stored.push(range),
                false => ranges.drops_unnamed = true,
            }
        }
        Ok(ranges)
    }
}

/// fastparquet reads its files as its summary lists them, and a series is numbered without leading
/// zeros. pandas reads other files by their paths' bytes.
fn place(files: &mut [File], is_series: bool, is_fastparquets: bool) {
    let listed = is_fastparquets.then(|| sidecars::listed_with(&files[0].path));
    let listed = listed.flatten().unwrap_or_default();
    files.sort_by_cached_key(|File { path, .. }| {
        (
            listed.get(path).map_or(usize::MAX, |&place| place),
            is_series.then(|| path.as_os_str().len()),
            path.as_os_str().to_owned(),
        )
    });
    let mut passed = 0;
    for file in files {
        file.first_row.get_or_init(|| passed);
        passed += file.rows;
    }
}

/// Makes the spare column one of the file's own.
fn stored(mut opened: Opened, range: &RangeIndex, has_gaps: bool) -> Opened {
    opened.spare = None;
    range.store(&mut opened.description, has_gaps);
    opened
}
