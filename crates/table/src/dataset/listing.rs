//! Finds the files that paths stand for.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use curvefold_base::{Error, InFile, Kind, Result, Setting, Watch, message, names, refusal, usage};
use curvefold_order::queries::PartitionValues;
use curvefold_remote::is_url;
use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use super::lake::Lake;
use super::members::{self, Listed, is_ignored};
use super::search::{Found, Search};
use super::{managed, objects, unfinished};
use crate::format::Format;
use crate::store::paths::{is_partition, parent};
use crate::store::{InputFile, Scratch, StagedFolder, Stamp, read_ahead};

#[derive(Clone, Debug)]
pub struct Listing {
    /// Files by the `name=value` folders that they are in. The path is empty where there are none.
    pub partitions: BTreeMap<PathBuf, Vec<Listed>>,
    /// The real path of the deepest folder that holds all the inputs.
    pub(super) common: PathBuf,
}

impl Listing {
    /// One local file or stream.
    pub fn of_file(path: &Path, watch: &Watch) -> Result<Self> {
        Ok(Self::of_one(named(InputFile::find(path)?, watch)?))
    }

    pub fn of_one(listed: Listed) -> Self {
        Self {
            partitions: BTreeMap::from([(PathBuf::new(), vec![listed])]),
            common: PathBuf::new(),
        }
    }

    /// Stands for batches that are in no file.
    pub fn of_table() -> Self {
        Self::of_one(Listed::new(InputFile::unsaved(None), Format::Ipc))
    }

    /// Local files and folders.
    pub fn find(inputs: &[PathBuf], watch: &Watch) -> Result<Self> {
        Self::find_with(inputs, &Search::default(), watch)
    }

    /// All its files, as one partition.
    pub fn of_lake(lake: Lake) -> Result<Self> {
        let files = Found::of_lake(lake)?.files.into_iter().map(|(_, listed)| listed).collect();
        Ok(Self { partitions: BTreeMap::from([(PathBuf::new(), files)]), common: PathBuf::new() })
    }

    /// Paths and URLs.
    pub fn find_with(inputs: &[PathBuf], search: &Search, watch: &Watch) -> Result<Self> {
        let urls = Vec::from_iter(inputs.iter().filter(|input| is_url(input)));
        let mut in_stores = objects::find(&urls, search, watch)?.into_iter();
        let (mut seen, mut files, mut common) = (HashSet::new(), Vec::new(), None::<PathBuf>);
        for input in inputs {
            let found = match is_url(input) {
                true => in_stores.next().expect("each URL was looked for"),
                false => match local(input, search, watch)? {
                    Some(found) => found,
                    None if inputs.len() == 1 => return Self::of_file(input, watch),
                    None => {
                        return Err(refusal!("not a file or a folder; save it first"))
                            .in_file(input);
                    }
                },
            };
            let resolved = |path: &Path| {
                if is_url(path) { Ok(path.into()) } else { path.canonicalize().in_file(path) }
            };
            let real = resolved(&found.folder)?;
            // On the web, two files may differ only in the queries of their URLs.
            let query =
                Some(input).filter(|url| is_url(url) && url.to_string_lossy().contains('?'));
            for (below, listed) in found.files {
                if seen.insert((resolved(&listed.file.path)?, query)) {
                    files.push((real.join(below), listed));
                }
            }
            let shared =
                real.ancestors().find(|above| common.as_ref().is_none_or(|c| c.starts_with(above)));
            common = Some(shared.map(Path::to_owned).unwrap_or_default());
        }
        let common = common.ok_or_else(|| usage!("there is no input"))?;
        let mut partitions = BTreeMap::<_, Vec<_>>::new();
        for (folder, listed) in files {
            let values =
                folder.iter().skip(common.iter().count()).filter(|name| is_partition(name));
            partitions.entry(values.collect()).or_default().push(listed);
        }
        Ok(Self { partitions, common })
    }

    /// There is at least one.
    pub fn files(&self) -> impl Iterator<Item = &Listed> {
        self.partitions.values().flatten()
    }

    pub(super) fn stamps(&self) -> HashSet<Stamp> {
        self.files().filter_map(|listed| listed.file.stamp).collect()
    }

    pub fn first(&self) -> &Listed {
        self.files().next().expect("a listing has a file")
    }

    /// `None` if some input is no file.
    pub fn bytes(&self) -> Option<u64> {
        self.files().map(|listed| Some(listed.file.stamp?.bytes)).sum()
    }

    /// For each partition, the values in its folders' names and in those of the folders above it.
    pub fn partition_values(&self) -> Vec<PartitionValues> {
        let values =
            |own: &PathBuf| self.common.iter().chain(own).filter_map(partition_value).collect();
        self.partitions.keys().map(values).collect()
    }

    pub fn has_objects(&self) -> bool {
        self.files().any(|listed| listed.file.object.is_some())
    }

    pub fn is_partitioned(&self) -> bool {
        self.partitions.keys().any(|partition| partition != Path::new(""))
    }

    /// A folder with files both in partitions and beside them is no table that readers could open.
    pub fn refuse_loose_files(&self) -> Result<()> {
        match (self.partitions.get(Path::new("")), self.partitions.keys().last()) {
            (Some(loose), Some(partition)) if self.is_partitioned() => Err(refusal!(
                "it is in no partition, while other inputs are in ",
                partition.display(),
                "; move it into a folder of that kind, or sort it separately"
            ))
            .in_file(loose[0].file.name()),
            _ => Ok(()),
        }
    }

    /// Says why a column is missing, if a folder above the files has its name.
    pub fn explain(&self, error: Error) -> Error {
        let Kind::NoColumn(name) = &error.kind else { return error };
        let mut folders =
            self.partitions.keys().chain([&self.common]).flatten().map(OsStr::to_string_lossy);
        match folders
            .find(|folder| folder.split_once('=').is_some_and(|(key, _)| names::alike(key, name)))
        {
            Some(folder) => Error::new(
                error.kind.clone(),
                message!(
                    "{name:?} is no column, but a folder's name, as in {folder}. Each such folder is \
                 sorted by itself, and readers skip it by its name, so leave {name:?} out of ",
                    Setting::BY
                ),
            ),
            None => error,
        }
    }

    pub fn without_partitions(self) -> Self {
        let files = self.partitions.into_values().flatten().collect();
        Self { partitions: BTreeMap::from([(PathBuf::new(), files)]), ..self }
    }

    /// Lets streams be read more than once.
    pub fn keep_copies(&mut self, scratch: &Scratch) -> Result<()> {
        self.partitions.values_mut().flatten().try_for_each(|listed| listed.file.keep_copy(scratch))
    }

    /// Prepares for opening each file in turn.
    pub fn read_ahead(&self) {
        read_ahead(self.files().map(|one| (&one.file, one.format.opening_range(one.file.bytes()))));
    }

    /// It asks no store.
    pub fn check_without_requests(&self) -> Result<()> {
        self.files().try_for_each(|listed| listed.file.check_unchanged())
    }

    pub fn check_unchanged(&self) -> Result<()> {
        let objects = self.files().filter(|listed| listed.view.is_none());
        let objects = Vec::from_iter(objects.filter_map(|listed| listed.file.object.as_ref()));
        curvefold_remote::check_unchanged(&objects).and_then(|()| self.check_without_requests())
    }
}

/// The name and the value in a folder's name such as `year=2024`.
pub(super) fn partition_value(folder: &OsStr) -> Option<(String, Option<String>)> {
    const NULLS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (name, value) = folder.to_str()?.split_once('=')?;
    Some((decoded(name), (!NULLS.contains(&value)).then(|| decoded(value))))
}

/// `None` for a stream.
fn local(input: &Path, search: &Search, watch: &Watch) -> Result<Option<Found>> {
    if StagedFolder::is_set_aside(input) {
        StagedFolder::recover(input)?;
    }
    Ok(match InputFile::find(input)? {
        InputFile { stamp: None, .. } => None,
        _ if input.is_dir() => match search.delta(input, watch)? {
            None => Some(Found::new(input, in_folder(input, watch)?)),
            table => table,
        },
        file => Some(Found::new(parent(input), vec![named(file, watch)?])),
    })
}

fn named(file: InputFile, watch: &Watch) -> Result<Listed> {
    watch.check()?;
    if file.stamp.is_some() {
        managed::warn_of_reading(managed::around(&file.path), watch);
    }
    Format::of_named(&file).map(|format| Listed::new(file, format))
}

fn in_folder(folder: &Path, watch: &Watch) -> Result<Vec<Listed>> {
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_ignored(entry.file_name());
    let (mut files, committed) = (Vec::new(), unfinished::committed(folder)?);
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(is_wanted) {
        watch.check()?;
        let entry = entry.in_file(folder)?;
        if entry.file_type().is_dir() {
            let table = if entry.depth() == 0 { managed::around } else { managed::describe };
            managed::refuse_listing(table(entry.path()))?;
        } else if entry.file_type().is_file() {
            files.push(InputFile::find(entry.path())?);
        }
    }
    members::of_table(folder, &files, committed.as_ref(), watch)
}
