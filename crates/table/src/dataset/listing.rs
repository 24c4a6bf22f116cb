//! Finds the files that paths stand for.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use curvefold_base::words::some_of;
use curvefold_base::{Error, InFile, Kind, Result, Setting, Watch, message, names, refusal, usage};
use curvefold_order::queries::PartitionValues;
use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use super::{managed, unfinished};
use crate::format::Format;
use crate::store::paths::{is_partition, parent};
use crate::store::{InputFile, Scratch, StagedFolder, Stamp};

#[derive(Clone, Debug)]
pub struct Listed {
    pub file: InputFile,
    pub format: Format,
}

#[derive(Clone, Debug)]
pub struct Listing {
    /// Files by the `name=value` folders that they are in. The path is empty where there are none.
    pub partitions: BTreeMap<PathBuf, Vec<Listed>>,
    /// The real path of the deepest folder that holds all the inputs.
    pub(super) common: PathBuf,
}

impl Listing {
    /// One file or stream.
    pub fn of_file(path: &Path, watch: &Watch) -> Result<Self> {
        let partitions =
            BTreeMap::from([(PathBuf::new(), vec![named(InputFile::find(path)?, watch)?])]);
        Ok(Self { partitions, common: PathBuf::new() })
    }

    /// Stands for batches that are in no file.
    pub fn of_table() -> Self {
        let listed = Listed { file: InputFile::unsaved(None), format: Format::Ipc };
        Self {
            partitions: BTreeMap::from([(PathBuf::new(), vec![listed])]),
            common: PathBuf::new(),
        }
    }

    pub fn find(inputs: &[PathBuf], watch: &Watch) -> Result<Self> {
        let (mut seen, mut files, mut common) = (HashSet::new(), Vec::new(), None::<PathBuf>);
        for input in inputs {
            if StagedFolder::is_set_aside(input) {
                StagedFolder::recover(input)?;
            }
            let (folder, found) = match InputFile::find(input)? {
                InputFile { stamp: None, .. } if inputs.len() == 1 => {
                    return Self::of_file(input, watch);
                }
                InputFile { stamp: None, .. } => {
                    return Err(refusal!("not a file or a folder; save it first")).in_file(input);
                }
                _ if input.is_dir() => (&**input, in_folder(input, watch)?),
                file => (parent(input), vec![named(file, watch)?]),
            };
            let real = folder.canonicalize().in_file(input)?;
            for listed in found {
                let path = &listed.file.path;
                if seen.insert(path.canonicalize().in_file(path)?) {
                    files.push((
                        real.join(parent(path).strip_prefix(folder).unwrap_or(Path::new(""))),
                        listed,
                    ));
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
        const NULLS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let pair = |folder: &OsStr| {
            let (name, value) = folder.to_str()?.split_once('=')?;
            Some((decoded(name), (!NULLS.contains(&value)).then(|| decoded(value))))
        };
        self.partitions
            .keys()
            .map(|own| self.common.iter().chain(own).filter_map(pair).collect())
            .collect()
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
            Some(folder) => refusal!(
                "{name:?} is no column, but a folder's name, as in {folder}. Each such folder is \
                 sorted by itself, and readers skip it by its name, so leave {name:?} out of ",
                Setting::BY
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

    pub fn check_unchanged(&self) -> Result<()> {
        self.files().try_for_each(|listed| listed.file.check_unchanged())
    }
}

fn named(file: InputFile, watch: &Watch) -> Result<Listed> {
    watch.check()?;
    if file.stamp.is_some() {
        managed::warn_of_reading(&file.path, watch);
    }
    Ok(Listed { format: Format::of_named(&file)?, file })
}

/// Whether table readers pass over a file or folder of this name, such as `_SUCCESS`.
pub(super) fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || (name.starts_with('_') && !name.contains('='))
}

fn in_folder(folder: &Path, watch: &Watch) -> Result<Vec<Listed>> {
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_ignored(entry.file_name());
    let (mut files, mut compressed, committed) = (Vec::new(), None, unfinished::committed(folder)?);
    let mut left_out = BTreeMap::<_, Vec<_>>::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        watch.check()?;
        let entry = entry.in_file(folder)?;
        if entry.file_type().is_dir() {
            managed::refuse_listing(entry.path(), entry.depth() == 0)?;
        } else if entry.file_type().is_file()
            && let file = InputFile::find(entry.path())?
            && let Some(format) = Format::of_file(&file)?
        {
            let is_unlisted =
                committed.as_ref().is_some_and(|names| !names.contains(entry.file_name()));
            match unfinished::reason(entry.path(), file.bytes())
                .or(is_unlisted.then_some("not listed in _spark_metadata"))
            {
                Some(reason) => left_out.entry(reason).or_default().push(entry.into_path()),
                None => files.push(Listed { file, format }),
            }
        } else if is_compressed_csv(entry.path()) {
            compressed.get_or_insert(entry.into_path());
        }
    }
    for (reason, paths) in left_out {
        watch.note(message!(
            "left out, as {reason}: ",
            some_of(paths.iter().map(|path| path.display()))
        ));
    }
    // Beside Parquet or Arrow IPC, a CSV file is likelier a note or a manifest than part of the
    // table.
    let is_csv = |listed: &Listed| listed.format == Format::Csv;
    if !files.iter().all(is_csv) {
        let in_partition =
            |listed: &&Listed| parent(&listed.file.path).file_name().is_some_and(is_partition);
        if let Some(listed) = files.iter().filter(|listed| is_csv(listed)).find(in_partition) {
            return Err(Format::csv_among_others()).in_file(&listed.file.path);
        }
        files.retain(|listed| !is_csv(listed));
    } else if let Some(path) = compressed {
        return Err(refusal!("CSV is read from .gz and .zst alone; unpack it first"))
            .in_file(&path);
    }
    if files.is_empty() {
        return Err(refusal!("it holds no ", Format::NAMES, " file")).in_file(folder);
    }
    Ok(files)
}

fn is_compressed_csv(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["bz2", "xz", "zip"].iter().any(|packed| extension.eq_ignore_ascii_case(packed))
        && Format::from_extension(&path.with_extension("")) == Some(Format::Csv)
}
