//! Decides which of a folder's files belong to its table.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use curvefold_base::words::some_of;
use curvefold_base::{InFile, Result, Watch, message, refusal};
use curvefold_remote::Object;

use super::unfinished;
use crate::format::view::View;
use crate::format::{Format, Opened, Opener};
use crate::store::InputFile;
use crate::store::paths::{is_partition, parent};

#[derive(Clone, Debug)]
pub struct Listed {
    pub file: InputFile,
    pub format: Format,
    /// For a file of a table that has a log.
    pub view: Option<Arc<View>>,
}

/// A table's Parquet file, which has not been looked at yet.
#[derive(Clone)]
pub struct Member {
    pub path: PathBuf,
    pub object: Option<Object>,
    pub view: Option<Arc<View>>,
}

impl Listed {
    pub fn new(file: InputFile, format: Format) -> Self {
        Self { file, format, view: None }
    }

    pub fn open(&self, opener: &Opener) -> Result<Opened> {
        opener.open(&self.file, self.format, self.view.as_ref())
    }
}

impl Member {
    pub fn at(path: PathBuf) -> Self {
        Self { path, object: None, view: None }
    }

    /// Whether a tenth of its rows are deleted, or some are and its log does not say how many it has.
    pub fn has_many_deletions(&self) -> bool {
        let deletes = self.view.as_ref().and_then(|view| view.deletes.as_ref());
        deletes
            .is_some_and(|all| all.count > 0 && all.rows.is_none_or(|rows| 10 * all.count >= rows))
    }

    pub fn find(&self) -> Result<Listed> {
        let file = self.object.clone().map_or_else(
            || InputFile::find(&self.path),
            |object| Ok(InputFile::of_object(object)),
        )?;
        Ok(Listed { file, format: Format::Parquet, view: self.view.clone() })
    }
}

/// Whether table readers pass over a file or folder of this name, such as `_SUCCESS`.
pub fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || (name.starts_with('_') && !name.contains('='))
}

/// The files that are tables and are whole. `committed` has the names that a log allows.
pub fn finished(
    files: &[InputFile],
    committed: Option<&HashSet<OsString>>,
    watch: &Watch,
) -> Result<Vec<Listed>> {
    let (mut tables, mut left_out) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    Format::read_ahead(files);
    for file in files {
        watch.check()?;
        let Some(format) = Format::of_file(file)? else { continue };
        let name = file.path.file_name().unwrap_or_default();
        let is_unlisted = committed.is_some_and(|names| !names.contains(name));
        match unfinished::reason(&file.path, file.bytes())
            .or(is_unlisted.then_some("not listed in _spark_metadata"))
        {
            Some(reason) => left_out.entry(reason).or_default().push(file.path.display()),
            None => tables.push(Listed::new(file.clone(), format)),
        }
    }
    for (reason, paths) in left_out {
        watch.note(message!("left out, as {reason}: ", some_of(paths)));
    }
    Ok(tables)
}

/// Those of the `files` below `folder` that are one table. There is at least one.
pub fn of_table(
    folder: &Path,
    files: &[InputFile],
    committed: Option<&HashSet<OsString>>,
    watch: &Watch,
) -> Result<Vec<Listed>> {
    let mut tables = finished(files, committed, watch)?;
    // Beside Parquet or Arrow IPC, a CSV file is likelier a note or a manifest than part of the
    // table.
    let is_csv = |listed: &Listed| listed.format == Format::Csv;
    if !tables.iter().all(is_csv) {
        let in_partition =
            |listed: &&Listed| parent(&listed.file.path).file_name().is_some_and(is_partition);
        if let Some(listed) = tables.iter().filter(|listed| is_csv(listed)).find(in_partition) {
            return Err(Format::csv_among_others()).in_file(&listed.file.path);
        }
        tables.retain(|listed| !is_csv(listed));
    } else if let Some(file) = files.iter().find(|file| is_compressed_csv(&file.path)) {
        return Err(refusal!("CSV is read from .gz and .zst alone; unpack it first"))
            .in_file(&file.path);
    }
    if tables.is_empty() {
        return Err(refusal!("it holds no ", Format::NAMES, " file")).in_file(folder);
    }
    Ok(tables)
}

fn is_compressed_csv(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["bz2", "xz", "zip"].iter().any(|packed| extension.eq_ignore_ascii_case(packed))
        && Format::from_extension(&path.with_extension("")) == Some(Format::Csv)
}
