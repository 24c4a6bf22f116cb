//! A folder of files that appears only once it is whole.
//!
//! The files are written in a hidden folder beside it, under names that no reader takes for data.
//! At the end they are renamed, and the two folders change places.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files::{is_ignored, is_partition, parent};
use super::{FOOTER_KEY, Format};
use crate::{Error, InFile, Result};

const UNFINISHED: &str = "unfinished";

pub struct OutputFolder {
    path: PathBuf,
    force: bool,
    format: Format,
    /// Holds `new`, the folder being written. It is removed when this is dropped.
    hidden: PathBuf,
    /// Tells a run under way from what a killed one left.
    _lock: File,
    files: Vec<PathBuf>,
}

impl OutputFolder {
    pub fn create(path: &Path, format: Format, force: bool) -> Result<Self> {
        let refuse = |why: &str| Err(Error::Data(format!("{} {why}", path.display())));
        if path.exists() && !path.is_dir() {
            return refuse("is a file, but this output is a folder; choose another name");
        }
        let real = match path.file_name() {
            Some(name) if !path.exists() => {
                parent(path).canonicalize().map(|above| above.join(name))
            }
            _ => path.canonicalize(),
        }
        .in_file(path)?;
        if std::env::current_dir().is_ok_and(|current| current.starts_with(&real))
            || is_mount_point(&real)
        {
            return refuse("cannot be replaced, as it is in use; name a new folder inside it");
        }
        foreign_entries(&real, format, force)?;

        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let hidden = real.with_file_name(format!(".{name}.curvefold-{UNFINISHED}"));
        fs::create_dir_all(&hidden).in_file(path)?;
        let lock = File::create(hidden.join("lock")).in_file(path)?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return refuse("is being written by another curvefold");
        }
        let folder = Self { path: real, force, format, hidden, _lock: lock, files: Vec::new() };
        if folder.staging().exists() {
            fs::remove_dir_all(folder.staging()).in_file(path)?;
        }
        fs::create_dir(folder.staging()).in_file(path)?;
        Ok(folder)
    }

    fn staging(&self) -> PathBuf {
        self.hidden.join("new")
    }

    /// Starts the next file, in `partition` below the folder.
    pub fn next_file(&mut self, partition: &Path) -> Result<File> {
        let name = partition.join(format!(
            "{}{:05}.{}",
            name_prefix(self.format),
            self.files.len(),
            self.format.extension()
        ));
        fs::create_dir_all(self.staging().join(partition)).in_file(&self.path)?;
        let file = File::create_new(self.unfinished(&name)).in_file(&self.path)?;
        self.files.push(name);
        Ok(file)
    }

    fn unfinished(&self, name: &Path) -> PathBuf {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        self.staging().join(name).with_file_name(format!(".{stem}.{UNFINISHED}"))
    }

    /// Gives the files' paths below the folder.
    pub fn finish(mut self) -> Result<Vec<PathBuf>> {
        let foreign = foreign_entries(&self.path, self.format, self.force)?;
        self.publish(&foreign).in_file(&self.path)?;
        Ok(std::mem::take(&mut self.files))
    }

    fn publish(&self, foreign: &[PathBuf]) -> io::Result<()> {
        let staging = self.staging();
        for name in &self.files {
            File::options().write(true).open(self.unfinished(name))?.sync_all()?;
        }
        for name in foreign {
            let (from, to) = (self.path.join(name), staging.join(name));
            if from.symlink_metadata()?.is_dir() {
                fs::create_dir_all(to)?;
            } else {
                fs::create_dir_all(parent(&to))?;
                fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
            }
        }
        for name in &self.files {
            fs::rename(self.unfinished(name), staging.join(name))?;
        }
        if !self.path.exists() {
            return fs::rename(&staging, &self.path);
        }
        fs::set_permissions(&staging, self.path.metadata()?.permissions())?;
        exchange(&staging, &self.path)
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        // If this fails, the next run into the same folder clears up.
        let _ = fs::remove_dir_all(&self.hidden);
    }
}

/// What must be kept of an existing folder: all but the files of an earlier run.
fn foreign_entries(folder: &Path, written: Format, force: bool) -> Result<Vec<PathBuf>> {
    let mut foreign = Vec::new();
    if !folder.exists() {
        return Ok(foreign);
    }
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = entry.map_err(io::Error::from).in_file(folder)?;
        if !force {
            return Err(Error::exists(folder));
        }
        let path = entry.path();
        let name = path.strip_prefix(folder).unwrap_or(path);
        let is_read = path.is_file() && !name.iter().any(is_ignored);
        match if is_read { Format::of_file(path)? } else { None } {
            Some(format) if is_ours(path, format) => {}
            Some(Format::Csv) if written != Format::Csv => foreign.push(name.to_owned()),
            Some(_) => {
                return Err(Error::Data(format!(
                    "{} is a table that curvefold did not write there, and it would be read with \
                     the new files; move it, or choose another folder",
                    path.display()
                )));
            }
            None if path.is_dir() && is_partition(entry.file_name()) => {}
            None => foreign.push(name.to_owned()),
        }
    }
    Ok(foreign)
}

/// CSV has no footer to say who wrote it, so its name does.
fn name_prefix(format: Format) -> &'static str {
    if format == Format::Csv { "curvefold-part-" } else { "part-" }
}

fn is_ours(path: &Path, format: Format) -> bool {
    let number = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(name_prefix(format)));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
        && (format == Format::Csv
            || format.metadata(path).is_ok_and(|metadata| metadata.contains_key(FOOTER_KEY)))
}

#[cfg(unix)]
fn is_mount_point(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev());
    matches!((device(folder), device(parent(folder))), (Ok(inner), Ok(outer)) if inner != outer)
}

#[cfg(not(unix))]
fn is_mount_point(_: &Path) -> bool {
    false
}

/// Puts `new` in the place of `old`: in one step where the system can, or else in two.
fn exchange(new: &Path, old: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = new.with_file_name("old");
    fs::rename(old, &aside)?;
    fs::rename(new, old).inspect_err(|_| drop(fs::rename(&aside, old)))
}
