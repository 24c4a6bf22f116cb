//! A [`Growing`] table that has no log: a local folder, whose partitions are swapped one at a time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, Watch, message, refusal};
use curvefold_remote::{Stores, is_url, shown};

use super::growing::{Growing, Partition};
use super::members::{self, Member, is_ignored};
use super::runs::Run;
use super::unfinished::SINK_LOG;
use super::{managed, sidecars};
use crate::format::Format;
use crate::store::paths::{self, explained, is_partition, parent};
use crate::store::{InputFile, Rewrite};

impl Growing {
    /// What can be refused before the table is locked.
    pub fn check_plain(path: &Path, stores: &Stores) -> Result<()> {
        if is_url(path) {
            managed::refuse_replacing_in(managed::at_object(&stores.to_read(path)?))?;
            return Err(refusal!(
                "a store cannot swap a folder's files in one step, so readers would see rows twice \
                 or not at all; a table there needs the log of Delta or Iceberg, and this has \
                 none. To order it, sort it into an empty folder"
            ))
            .in_file(&shown(path));
        } else if !explained(path.metadata(), path)?.is_dir() {
            return Err(refusal!("it is no folder; to order one file, sort it onto itself"))
                .in_file(path);
        }
        managed::refuse_replacing(path)
    }

    pub fn list(path: &Path, watch: &Watch) -> Result<Self> {
        let real = path.canonicalize().in_file(path)?;
        for partition in
            real.ancestors().take_while(|one| one.file_name().is_some_and(is_partition))
        {
            for entry in parent(partition).read_dir().into_iter().flatten().flatten() {
                refuse_described(parent(partition), &entry.file_name().to_string_lossy())?;
            }
        }
        let mut table = Self { path: path.into(), real, partitions: BTreeMap::new(), lake: None };
        let mut folders = vec![PathBuf::new()];
        while let Some(below) = folders.pop() {
            watch.check()?;
            let folder = table.folder(&below);
            let (partition, inner) = list_folder(&folder, watch).in_file(&folder)?;
            folders.extend(inner.iter().map(|name| below.join(name)));
            if !(partition.runs.is_empty() && partition.new.is_empty()) {
                table.partitions.insert(below, partition);
            }
        }
        match table.partitions.is_empty() {
            true => Err(refusal!("it holds no Parquet file, and only those are optimized"))
                .in_file(path),
            false => Ok(table),
        }
    }

    /// Puts the rewrite's files in the place of its `inputs`, unless one of those has changed.
    pub fn commit(&self, partition: &Path, rewrite: Rewrite, inputs: &[InputFile]) -> Result<()> {
        let names = inputs.iter().map(|file| Path::new(file.path.file_name().unwrap_or_default()));
        let stale = Vec::from_iter(names.flat_map(sidecars::of));
        let folder = self.folder(partition);
        rewrite.commit(inputs, &stale, || sidecars::remove(&folder).in_file(&folder))
    }
}

/// Also gives the names of its folders.
fn list_folder(folder: &Path, watch: &Watch) -> Result<(Partition, Vec<PathBuf>)> {
    let (mut partition, mut folders, mut others) = (Partition::default(), Vec::new(), Vec::new());
    let entries = match folder.read_dir() {
        Err(gone) if gone.kind() == std::io::ErrorKind::NotFound => {
            return Ok((partition, folders));
        }
        Err(closed) if closed.kind() == std::io::ErrorKind::PermissionDenied => {
            watch.warn(message!(folder.display(), " may not be read, and is left as it is"));
            return Ok((partition, folders));
        }
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type()?);
        refuse_described(folder, &name.to_string_lossy())?;
        if is_ignored(&name) {
        } else if kind.is_dir() {
            folders.push(name.into());
        } else if kind.is_symlink() {
            watch.warn(message!(path.display(), " is a link, and is left as it is"));
        } else if let Some(run) = Run::of(&path) {
            partition.runs.entry(run).or_default().push(Member::at(path));
        } else {
            others.push(path);
        }
    }
    others.sort();
    partition.runs.values_mut().for_each(|files| files.sort_by(|a, b| a.path.cmp(&b.path)));
    for path in others {
        let found = InputFile::find(&path).and_then(|file| members::finished(&[file], None, watch));
        let is_parquet =
            found.as_ref().is_ok_and(|all| all.iter().any(|one| one.format == Format::Parquet));
        match has_a_table_name(&path) {
            // One that cannot be read fails its partition later, unless its writer has taken it away.
            true if is_parquet || found.is_err() && path.exists() => {
                partition.new.push(Member::at(path))
            }
            false if is_parquet => watch.note(message!(
                path.display(),
                " is left as it is, as its name does not end in .parquet"
            )),
            _ => {}
        }
    }
    partition.has_folders = !folders.is_empty();
    Ok((partition, folders))
}

/// A backup, or a copy on its way, has Parquet's bytes too, and must not be merged in for good.
fn has_a_table_name(file: &Path) -> bool {
    const OTHERS: [&str; 7] = ["", "br", "gz", "gzip", "lz4", "snappy", "zstd"];
    let end = paths::extension(file);
    // Spark numbers the files of a Hive table's task as in `.c000`.
    let is_numbered =
        end.len() == 4 && end.strip_prefix('c').is_some_and(|n| n.parse::<u32>().is_ok());
    Format::from_extension(file) == Some(Format::Parquet) || OTHERS.contains(&&*end) || is_numbered
}

/// Refuses a folder whose entry of this name shows that something relies on its files' names.
fn refuse_described(folder: &Path, name: &str) -> Result<()> {
    // As in `part-00000-UUID_00003.c000.snappy.parquet`.
    let bucket = name.split_once(".c0").and_then(|(start, _)| start.rsplit_once('_'));
    let is_bucket =
        bucket.is_some_and(|(_, number)| number.len() == 5 && number.parse::<u32>().is_ok());
    let kind = match name {
        SINK_LOG => return managed::refuse_replacing_in(managed::stream(folder)),
        _ if managed::LOGS.contains(&name) => {
            return managed::refuse_replacing_in(managed::describe(folder));
        }
        "_symlink_format_manifest" => "has a manifest of its files",
        "_orc_acid_version" => "is part of a transactional Hive table",
        "manifest" if folder.join("snapshot").is_dir() => "is a Paimon table",
        _ if name.starts_with("ducklake-") => "is part of a DuckLake table",
        _ if is_bucket => "is a Spark table whose files' names say which bucket each is",
        _ => return Ok(()),
    };
    managed::refuse_replacing_in(Some((format!("{} {kind}", folder.display()), managed::OTHER)))
}
