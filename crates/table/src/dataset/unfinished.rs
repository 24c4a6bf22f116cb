//! Files in a table's folder that their writer has not finished, or has given up.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::format::Format;
use crate::store::paths;
use crate::store::{InputFile, read_ahead};

pub const SINK_LOG: &str = "_spark_metadata";
/// In a store, it is in a folder while a sort's files appear there.
pub const CLAIM: &str = "_curvefold-unfinished";

/// Where Spark's streaming sink lists the files that it has committed.
pub fn sink_log(folder: &Path) -> Option<PathBuf> {
    Some(paths::table_of(folder).join(SINK_LOG)).filter(|log| log.is_dir())
}

/// Why a file with a table's name or first bytes is no part of the table yet.
pub fn reason(path: &Path, bytes: u64) -> Option<&'static str> {
    const SUFFIXES: [&str; 7] =
        ["_copying_", "tmp", "inprogress", "part", "partial", "filepart", "crdownload"];
    let suffix = paths::extension(path);
    let has_suffix = suffix == SUFFIXES[0]
        || SUFFIXES.iter().any(|&known| suffix == known)
            && Format::from_extension(&path.with_extension("")).is_some();
    [(has_suffix, "still being written"), (bytes == 0, "empty")]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
}

/// The names of the committed files, if a streaming sink writes to this folder or to its table.
pub fn committed(folder: &Path) -> Result<Option<HashSet<OsString>>> {
    let real = folder.canonicalize().in_file(folder)?;
    let Some(log) = sink_log(&real) else {
        return Ok(None);
    };
    let paths = log.read_dir().in_file(&log)?.map(|entry| entry.map(|entry| entry.path()));
    let paths = paths.collect::<io::Result<Vec<_>>>().in_file(&log)?;
    let files = paths.iter().filter(|path| is_batch(path)).map(|path| InputFile::find(path));
    listed_in(&files.collect::<Result<Vec<_>>>()?).map(Some)
}

fn is_batch(path: &Path) -> bool {
    path.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok()).is_some()
}

/// The names of the files that a streaming sink's log has as committed.
pub fn listed_in(log: &[InputFile]) -> Result<HashSet<OsString>> {
    let (mut added, mut deleted) = (HashSet::new(), HashSet::new());
    read_ahead(log.iter().map(|file| (file, 0..file.bytes())));
    for file in log.iter().filter(|file| is_batch(&file.path)) {
        let text = io::read_to_string(file.read_from_start()?).in_file(&file.path);
        // A version comes first, and then an entry on each line.
        for line in text.map_err(|error| file.explain(error))?.lines().skip(1) {
            let entry: Value = serde_json::from_str(line).in_file(&file.path)?;
            let name =
                entry["path"].as_str().and_then(|url| url.rsplit('/').next()).unwrap_or_default();
            let name = OsString::from(&*percent_decode_str(name).decode_utf8_lossy());
            if entry["action"] == "delete" { &mut deleted } else { &mut added }.insert(name);
        }
    }
    Ok(&added - &deleted)
}
