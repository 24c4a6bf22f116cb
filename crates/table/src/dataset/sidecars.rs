//! Files that describe other files' bytes. Readers trust them, so they go when those are replaced.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::format::{Format, parquet};
use crate::store::InputFile;
use crate::store::paths::{is_partition, table_of};

/// Summaries of all the footers in a folder and its partitions.
const SUMMARIES: [&str; 2] = ["_metadata", "_common_metadata"];

/// Hadoop's checksum of a file.
fn checksum(path: &Path) -> PathBuf {
    let name = [".".as_ref(), path.file_name().unwrap_or_default(), ".crc".as_ref()];
    path.with_file_name(OsString::from_iter(name))
}

/// They need not exist.
pub fn of(replaced: &Path) -> Vec<PathBuf> {
    let mut files = vec![checksum(replaced)];
    let is_parquet =
        Format::from_extension(replaced).is_none_or(|format| format == Format::Parquet);
    for folder in replaced.ancestors().skip(1).filter(|_| is_parquet) {
        let summaries = SUMMARIES.map(|name| folder.join(name));
        files.extend(summaries.iter().map(|summary| checksum(summary)).chain(summaries.clone()));
        if !folder.file_name().is_some_and(is_partition) {
            break;
        }
    }
    files
}

/// The place of each file in the summary of this one's table, if that is on disk and can be read.
pub fn listed_with(file: &Path) -> Option<HashMap<PathBuf, usize>> {
    let summary = table_of(file.parent()?).join(SUMMARIES[0]);
    let files = parquet::files_in_summary(&InputFile::find(&summary).ok()?).ok()?;
    Some(files.into_iter().map(|name| summary.with_file_name(name)).zip(0..).collect())
}

/// For a file or a folder that is about to be written.
pub fn remove(path: &Path) -> io::Result<()> {
    let stale = path.canonicalize().map_or_else(|_| vec![checksum(path)], |real| of(&real));
    let is_summarised = |file: &PathBuf| {
        *file == stale[0] || path.is_file() || path.file_name().is_some_and(is_partition)
    };
    let remove = |file| match std::fs::remove_file(file) {
        // Partitions that are written side by side share their table's summaries.
        Err(gone) if gone.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    };
    stale.iter().filter(|file| is_summarised(file) && file.is_file()).try_for_each(remove)
}
