//! A local table that other writers add to. It is listed by names alone, and rewritten in place
//! one partition at a time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use curvefold_base::words::some_of;
use curvefold_base::{InFile, Result, Setting, Watch, message, names, refusal, usage};
use curvefold_remote::{is_url, shown};

use super::listing::{Listing, partition_value};
use super::members::{self, Listed, is_ignored};
use super::runs::Run;
use super::unfinished::SINK_LOG;
use super::{managed, sidecars};
use crate::format::Format;
use crate::store::paths::{explained, is_partition, parent};
use crate::store::{InputFile, Rewrite};

pub struct Growing {
    pub path: PathBuf,
    real: PathBuf,
    /// Each folder that has files, by its path below the table.
    pub partitions: BTreeMap<PathBuf, Partition>,
}

#[derive(Default)]
pub struct Partition {
    pub runs: BTreeMap<Run, Vec<PathBuf>>,
    /// Parquet files that are in no run.
    pub new: Vec<InputFile>,
    /// Whether it has folders that may be partitions themselves.
    pub has_folders: bool,
}

impl Growing {
    /// What can be refused before the table is locked.
    pub fn check(path: &Path) -> Result<()> {
        if is_url(path) {
            return Err(refusal!(
                "a store cannot swap a folder's files in one step, so readers would see rows twice \
                 or not at all; a table there needs the log of Delta or Iceberg. To order this \
                 one, sort it into an empty folder"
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
        let mut table = Self { path: path.into(), real, partitions: BTreeMap::new() };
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

    pub fn folder(&self, partition: &Path) -> PathBuf {
        if partition == Path::new("") { self.path.clone() } else { self.path.join(partition) }
    }

    pub fn files(&self) -> usize {
        let files =
            |one: &Partition| one.new.len() + one.runs.values().map(Vec::len).sum::<usize>();
        self.partitions.values().map(files).sum()
    }

    /// The table's latest run, and one of its files.
    pub fn latest(&self) -> Option<(Run, &Path)> {
        let runs = self.partitions.values().filter_map(|one| one.runs.last_key_value());
        runs.max_by_key(|(run, _)| **run).map(|(run, files)| (*run, &*files[0]))
    }

    /// Those that have, for each name in the `NAME=VALUE` filters, one of its values.
    pub fn select(&self, filters: &[String]) -> Result<Vec<(&Path, &Partition)>> {
        let pairs = filters.iter().flat_map(|text| {
            let is_path = text.trim_end_matches('/').split('/').all(|level| level.contains('='));
            if is_path { Vec::from_iter(text.split_terminator('/')) } else { vec![&**text] }
        });
        let pairs = pairs.map(|text| {
            let misspelt = || usage!(Setting::PARTITION, " takes NAME=VALUE, not {text:?}");
            text.split_once('=').ok_or_else(misspelt)
        });
        let pairs = pairs.collect::<Result<Vec<_>>>()?;
        let has = |below: &Path, (name, value): (&str, &str)| {
            self.real.iter().chain(below).any(|folder| {
                let is_as_stored = folder.to_string_lossy().split_once('=') == Some((name, value));
                is_as_stored
                    || partition_value(folder).is_some_and(|(own, held)| {
                        names::alike(&own, name) && held.is_some_and(|held| held == value)
                    })
            })
        };
        let is_selected = |below: &Path| {
            pairs.iter().all(|(name, _)| {
                pairs.iter().any(|&other| names::alike(name, other.0) && has(below, other))
            })
        };
        let all = self.partitions.iter().map(|(below, partition)| (&**below, partition));
        let selected = Vec::from_iter(all.filter(|(below, _)| is_selected(below)));
        let unmatched = pairs.iter().find(|&&pair| !selected.iter().any(|(own, _)| has(own, pair)));
        let Some((name, value)) = unmatched else { return Ok(selected) };
        let known = self.partitions.keys().filter(|below| below.iter().any(is_partition));
        let known = match some_of(known.map(|below| below.display())) {
            none if none.is_empty() => "it has no partitions".into(),
            some => format!("it has {some}"),
        };
        let wanted =
            if selected.is_empty() { filters.join(" and ") } else { format!("{name}={value}") };
        Err(refusal!("no partition has {wanted}; {known}")).in_file(&self.path)
    }

    /// Some of the files of some partitions.
    pub fn listing(&self, files: impl Iterator<Item = (PathBuf, Vec<InputFile>)>) -> Listing {
        let listed = |file| Listed { file, format: Format::Parquet };
        let partitions =
            files.map(|(below, files)| (below, files.into_iter().map(listed).collect()));
        Listing { partitions: partitions.collect(), common: self.real.clone() }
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
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type()?);
        refuse_described(folder, &name.to_string_lossy())?;
        if is_ignored(&name) {
        } else if kind.is_dir() {
            folders.push(name.into());
        } else if kind.is_symlink() && path.is_dir() {
            watch.warn(message!(
                path.display(),
                " is a link, and what it leads to is left as it is"
            ));
        } else if let Some(run) = Run::of(&path) {
            partition.runs.entry(run).or_default().push(path);
        } else {
            others.push(path);
        }
    }
    others.sort();
    partition.runs.values_mut().for_each(|files| files.sort());
    for path in others {
        // A writer's temporary file may be gone by now.
        let found = InputFile::find(&path).and_then(|file| members::finished(&[file], None, watch));
        let found =
            found.or_else(|error| if path.exists() { Err(error) } else { Ok(Vec::new()) })?;
        let parquet = found.into_iter().filter(|listed| listed.format == Format::Parquet);
        partition.new.extend(parquet.map(|listed| listed.file));
    }
    partition.has_folders = !folders.is_empty();
    Ok((partition, folders))
}

/// Refuses a folder whose entry of this name shows that something relies on its files' names.
fn refuse_described(folder: &Path, name: &str) -> Result<()> {
    // As in `part-00000-UUID_00003.c000.snappy.parquet`.
    let bucket = name.split_once(".c0").and_then(|(start, _)| start.rsplit_once('_'));
    let is_bucket =
        bucket.is_some_and(|(_, number)| number.len() == 5 && number.parse::<u32>().is_ok());
    let kind = match name {
        SINK_LOG => return managed::refuse_replacing_in(Some(managed::stream(folder))),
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
    managed::refuse_replacing_in(Some(format!("{} {kind}", folder.display())))
}
