//! Files in a table's folder that their writer has not finished, or has given up.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::format::Format;
use crate::store::paths::is_partition;

/// Where Spark's streaming sink lists the files that it has committed.
pub fn sink_log(folder: &Path) -> Option<PathBuf> {
    let table = folder.ancestors().find(|above| !above.file_name().is_some_and(is_partition))?;
    Some(table.join("_spark_metadata")).filter(|log| log.is_dir())
}

/// Why a file with a table's name or first bytes is no part of the table yet.
pub fn reason(path: &Path, bytes: u64) -> Option<&'static str> {
    const SUFFIXES: [&str; 7] =
        ["_copying_", "tmp", "inprogress", "part", "partial", "filepart", "crdownload"];
    let suffix = path.extension().unwrap_or_default().to_ascii_lowercase();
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
    let (mut added, mut deleted) = (HashSet::new(), HashSet::new());
    for entry in log.read_dir().in_file(&log)? {
        let path = entry.in_file(&log)?.path();
        if path.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok()).is_none() {
            continue;
        }
        // A version comes first, and then an entry on each line.
        for line in fs::read_to_string(&path).in_file(&path)?.lines().skip(1) {
            let entry: Value = serde_json::from_str(line).in_file(&path)?;
            let name =
                entry["path"].as_str().and_then(|url| url.rsplit('/').next()).unwrap_or_default();
            let name = OsString::from(&*percent_decode_str(name).decode_utf8_lossy());
            if entry["action"] == "delete" { &mut deleted } else { &mut added }.insert(name);
        }
    }
    Ok(Some(&added - &deleted))
}
