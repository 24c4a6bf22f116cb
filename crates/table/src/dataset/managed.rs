//! Delta, Iceberg and Hudi tables, where a log says which of the folder's files are live.

use std::path::Path;

use curvefold_base::{Result, Watch, message, refusal};

use super::unfinished::sink_log;

/// As in "t is a Delta table", if it is one.
fn describe(folder: &Path) -> Option<String> {
    let mut metadata = folder.join("metadata").read_dir().into_iter().flatten().flatten();
    let kind = if folder.join("_delta_log").is_dir() {
        "a Delta"
    } else if folder.join(".hoodie").is_dir() {
        "a Hudi"
    } else if metadata.any(|file| file.file_name().to_string_lossy().contains(".metadata.json")) {
        "an Iceberg"
    } else {
        return None;
    };
    Some(format!("{} is {kind} table", folder.display()))
}

/// A link counts both where it is and where it leads.
fn around(path: &Path) -> Option<String> {
    let places = [path, crate::store::paths::parent(path)].map(Path::canonicalize);
    places.iter().flatten().flat_map(|real| real.ancestors()).find_map(describe)
}

const REMEDY: &str = "sort it in Spark with curvefold.spark.sort";

/// With `above`, the folders around this one count as well.
pub fn refuse_listing(folder: &Path, above: bool) -> Result<()> {
    let table = if above { around(folder) } else { describe(folder) };
    table.map_or(Ok(()), |table| {
        Err(refusal!(
            "{table}, whose folder also holds files that are no longer part of it; {REMEDY}"
        ))
    })
}

pub fn refuse_replacing(path: &Path) -> Result<()> {
    let sink = || {
        let real = path.canonicalize().ok()?;
        let folder = sink_log(if real.is_dir() { &real } else { real.parent()? })?;
        Some(format!(
            "{} is the table of a Spark stream, with a log of its files",
            folder.parent()?.display()
        ))
    };
    around(path).or_else(sink).filter(|_| path.exists()).map_or(Ok(()), |table| {
        Err(refusal!(
            "{table}, and replacing files in it would break it; write elsewhere, or {REMEDY}"
        ))
    })
}

pub fn warn_of_reading(file: &Path, watch: &Watch) {
    if let Some(table) = around(file) {
        watch.warn(message!(
            "{table}, so files named in it may hold rows that have been deleted or replaced"
        ));
    }
}
