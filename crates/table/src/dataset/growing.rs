//! A table that other writers add to, with its files in runs. Only their names have been read.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use curvefold_base::words::some_of;
use curvefold_base::{InFile, Result, Setting, names, refusal, usage};

use super::lake::Lake;
use super::listing::{Listing, partition_value};
use super::members::{Listed, Member};
use super::runs::Run;
use crate::store::paths::is_partition;

pub struct Growing {
    pub path: PathBuf,
    /// Without links. The names of the folders in it count as partitions too.
    pub(super) real: PathBuf,
    /// Each that has files, by its path below the table or the one that stands for it.
    pub partitions: BTreeMap<PathBuf, Partition>,
    /// `None` for a plain folder.
    pub lake: Option<Lake>,
}

#[derive(Default)]
pub struct Partition {
    pub runs: BTreeMap<Run, Vec<Member>>,
    /// Parquet files that are in no run.
    pub new: Vec<Member>,
    /// Whether it has folders that may be partitions themselves.
    pub has_folders: bool,
}

fn latest_of<'a>(partitions: impl Iterator<Item = &'a Partition>) -> Option<(Run, &'a Member)> {
    let runs = partitions.filter_map(|one| one.runs.last_key_value());
    runs.max_by_key(|(run, _)| **run).map(|(run, files)| (*run, &files[0]))
}

impl Growing {
    pub fn of_lake(mut lake: Lake) -> Self {
        let mut partitions = BTreeMap::<_, Partition>::new();
        for (mut below, members) in std::mem::take(&mut lake.partitions) {
            // Two values may look alike, and must still stay apart.
            while partitions.contains_key(&below) {
                below.push("_again=1");
            }
            let Partition { runs, new, .. } = partitions.entry(below).or_default();
            for member in members {
                Run::of(&member.path)
                    .map_or(&mut *new, |run| runs.entry(run).or_default())
                    .push(member);
            }
        }
        Self { path: lake.name.clone(), real: PathBuf::new(), partitions, lake: Some(lake) }
    }

    pub fn folder(&self, partition: &Path) -> PathBuf {
        if partition == Path::new("") { self.path.clone() } else { self.path.join(partition) }
    }

    /// Whether two partitions are of one table. Folders without `=` in their names may not be.
    pub fn are_related(a: &Path, b: &Path) -> bool {
        let is_plain = |name: &&OsStr| !is_partition(name);
        a.iter().filter(is_plain).eq(b.iter().filter(is_plain))
    }

    /// As [`Self::latest`], among the partitions that are related to this one.
    pub fn latest_related_to(&self, partition: &Path) -> Option<(Run, &Member)> {
        let top = PathBuf::from_iter(partition.iter().take_while(|name| !is_partition(name)));
        let below = self.partitions.range(top.clone()..).take_while(|one| one.0.starts_with(&top));
        latest_of(below.filter(|one| Self::are_related(one.0, partition)).map(|one| one.1))
    }

    /// Whether the folder is itself a partition, whose readers may read others with it.
    pub fn is_partition(&self) -> bool {
        self.real.file_name().is_some_and(is_partition)
    }

    pub fn files(&self) -> usize {
        let files =
            |one: &Partition| one.new.len() + one.runs.values().map(Vec::len).sum::<usize>();
        self.partitions.values().map(files).sum()
    }

    /// The table's latest run, and one of its files.
    pub fn latest(&self) -> Option<(Run, &Member)> {
        latest_of(self.partitions.values())
    }

    /// Those that have, for each name in the `NAME=VALUE` filters, one of its values.
    pub fn select(&self, filters: &[String]) -> Result<Vec<(&Path, &Partition)>> {
        let pairs = filters.iter().flat_map(|text| {
            // A value may have a slash too.
            let is_path = text.split_terminator('/').all(|level| {
                let name = level.split_once('=').map(|(name, _)| format!("{name}="));
                let mut folders = self.partitions.keys().flatten().map(|own| own.to_string_lossy());
                name.is_some_and(|name| folders.any(|own| own.starts_with(&name)))
            });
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
    pub fn listing(&self, files: impl Iterator<Item = (PathBuf, Vec<Listed>)>) -> Listing {
        Listing { partitions: files.collect(), common: self.real.clone() }
    }
}
