//! Finds the files that paths stand for.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, Watch, refusal, usage};
use walkdir::{DirEntry, WalkDir};

use super::managed;
use crate::format::Format;
use crate::store::paths::parent;
use crate::store::{InputFile, Scratch, StagedFolder};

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

    pub fn find(inputs: &[PathBuf], watch: &Watch) -> Result<Self> {
        let (mut seen, mut files, mut common) = (HashSet::new(), Vec::new(), None::<PathBuf>);
        for input in inputs {
            if !input.exists() {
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

    pub fn first(&self) -> &Listed {
        self.files().next().expect("a listing has a file")
    }

    pub fn is_partitioned(&self) -> bool {
        self.partitions.keys().any(|partition| partition != Path::new(""))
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

/// Whether a folder's name is like `year=2024`.
pub(super) fn is_partition(name: &OsStr) -> bool {
    name.to_string_lossy().contains('=')
}

/// Whether table readers pass over a file or folder of this name, such as `_SUCCESS`.
pub(super) fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || (name.starts_with('_') && !name.contains('='))
}

fn in_folder(folder: &Path, watch: &Watch) -> Result<Vec<Listed>> {
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_ignored(entry.file_name());
    let (mut files, mut compressed) = (Vec::new(), None);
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
            files.push(Listed { file, format });
        } else if is_compressed_csv(entry.path()) {
            compressed.get_or_insert(entry.into_path());
        }
    }
    // Beside Parquet or Arrow IPC, a CSV file is likelier a note or a manifest than part of the table.
    let is_csv = |listed: &Listed| listed.format == Format::Csv;
    if !files.iter().all(is_csv) {
        let in_partition =
            |listed: &&Listed| parent(&listed.file.path).file_name().is_some_and(is_partition);
        if let Some(listed) = files.iter().filter(|listed| is_csv(listed)).find(in_partition) {
            return Err(Format::csv_among_others()).in_file(&listed.file.path);
        }
        files.retain(|listed| !is_csv(listed));
    } else if let Some(path) = compressed {
        return Err(refusal!("compressed CSV is not read; unpack it first")).in_file(&path);
    }
    if files.is_empty() {
        return Err(refusal!("it holds no ", Format::NAMES, " file")).in_file(folder);
    }
    Ok(files)
}

fn is_compressed_csv(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["gz", "zst", "bz2", "xz", "zip"].iter().any(|packed| extension.eq_ignore_ascii_case(packed))
        && Format::from_extension(&path.with_extension("")) == Some(Format::Csv)
}
