//! Finds the files that paths stand for.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::Format;
use crate::{Error, InFile, Result};

/// Files by the `name=value` folders that they are in. The path is empty where there are none.
pub type Partitions = BTreeMap<PathBuf, Vec<PathBuf>>;

pub const STANDARD_INPUT: &str = "-";
pub(super) const MIXED_FORMATS: &str = "CSV cannot be read along with other formats";

/// Whether the path is standard input, a pipe or a device, which can be read only once.
pub fn is_stream(path: &Path) -> bool {
    path == STANDARD_INPUT || path.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir())
}

pub fn display_name(path: &Path) -> &Path {
    if path == STANDARD_INPUT { Path::new("standard input") } else { path }
}

/// Reads a file or a pipe from its start, or the copy of it that is given.
pub fn open(path: &Path, copy: Option<&Arc<File>>) -> Result<Box<dyn Read + Send>> {
    if let Some(mut copy) = copy.cloned() {
        copy.rewind()?;
        return Ok(Box::new(copy));
    } else if path == STANDARD_INPUT {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).in_file(path)?))
}

pub fn find(inputs: &[PathBuf]) -> Result<Partitions> {
    if matches!(inputs, [only] if is_stream(only)) {
        return Ok(Partitions::from([(PathBuf::new(), inputs.to_vec())]));
    }
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    let mut common: Option<PathBuf> = None;
    for input in inputs {
        let kind = input.metadata().in_file(input)?;
        let (folder, found) = if kind.is_dir() {
            (&**input, in_folder(input)?)
        } else if kind.is_file() {
            (parent(input), vec![input.clone()])
        } else {
            return Err(Error::Data("not a file or a folder; save it first".into())).in_file(input);
        };
        let real = folder.canonicalize().in_file(input)?;
        for file in found {
            if seen.insert(file.canonicalize().in_file(&file)?) {
                let below = parent(&file).strip_prefix(folder).unwrap_or(Path::new(""));
                files.push((real.join(below), file));
            }
        }
        let shared =
            real.ancestors().find(|above| common.as_ref().is_none_or(|c| c.starts_with(above)));
        common = Some(shared.map(Path::to_owned).unwrap_or_default());
    }
    let depth = common.map_or(0, |common| common.iter().count());
    let mut partitions = Partitions::new();
    for (folder, file) in files {
        let values = folder.iter().skip(depth).filter(|name| is_partition(name));
        partitions.entry(values.collect()).or_default().push(file);
    }
    Ok(partitions)
}

/// Whether a folder's name is like `year=2024`.
pub(super) fn is_partition(name: &OsStr) -> bool {
    name.to_string_lossy().contains('=')
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether table readers pass over a file or folder of this name, such as `_SUCCESS`.
pub(super) fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || (name.starts_with('_') && !name.contains('='))
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    for above in folder.canonicalize().in_file(folder)?.ancestors().skip(1) {
        refuse_managed_table(above)?;
    }
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_ignored(entry.file_name());
    let mut compressed = None;
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = entry.map_err(io::Error::from).in_file(folder)?;
        if entry.file_type().is_dir() {
            refuse_managed_table(entry.path())?;
        } else if entry.file_type().is_file() && Format::of_file(entry.path())?.is_some() {
            files.push(entry.into_path());
        } else if is_compressed_csv(entry.path()) {
            compressed.get_or_insert(entry.into_path());
        }
    }
    // Beside Parquet or Arrow IPC, a CSV file is likelier a note or a manifest than part of the table.
    let is_csv = |path: &PathBuf| Format::from_extension(path) == Some(Format::Csv);
    if !files.iter().all(is_csv) {
        let in_partition = |path: &&PathBuf| parent(path).file_name().is_some_and(is_partition);
        if let Some(path) = files.iter().filter(|path| is_csv(path)).find(in_partition) {
            return Err(Error::Data(MIXED_FORMATS.into())).in_file(path);
        }
        files.retain(|path| !is_csv(path));
    } else if let Some(path) = compressed {
        return Err(Error::Data("compressed CSV is not read; unpack it first".into()))
            .in_file(&path);
    }
    if files.is_empty() {
        return Err(Error::Data(format!("it holds no {} file", Format::NAMES))).in_file(folder);
    }
    Ok(files)
}

fn is_compressed_csv(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["gz", "zst", "bz2", "xz", "zip"].iter().any(|packed| extension.eq_ignore_ascii_case(packed))
        && Format::from_extension(&path.with_extension("")) == Some(Format::Csv)
}

fn refuse_managed_table(folder: &Path) -> Result<()> {
    let mut metadata = folder.join("metadata").read_dir().into_iter().flatten().flatten();
    let kind = if folder.join("_delta_log").is_dir() {
        "a Delta"
    } else if folder.join(".hoodie").is_dir() {
        "a Hudi"
    } else if metadata.any(|file| file.file_name().to_string_lossy().contains(".metadata.json")) {
        "an Iceberg"
    } else {
        return Ok(());
    };
    Err(Error::Data(format!(
        "{} is {kind} table, whose folder also holds files that are no longer part of it; sort it \
         in Spark with curvefold.spark.sort",
        folder.display()
    )))
}
