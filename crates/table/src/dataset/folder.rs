//! A folder as the output. It replaces an earlier run's files, and keeps all that is no table.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use curvefold_base::threads::lock;
use curvefold_base::words::some_of;
use curvefold_base::{Error, InFile, Result, Watch, message, refusal};
use walkdir::WalkDir;

use super::commit::{Commit, Output};
use super::listing::{Listing, is_ignored, is_partition};
use super::open::Dataset;
use super::{managed, overlap};
use crate::format::{Format, Opener, provenance};
use crate::store::paths::parent;
use crate::store::{InputFile, StagedFolder, Stamp, already_exists};

pub struct FolderCommit {
    path: PathBuf,
    format: Format,
    force: bool,
    staged: Mutex<StagedFolder>,
    /// The table files that were there at the start, by their paths below the folder.
    replaced: Vec<(PathBuf, Stamp)>,
    /// Those that the new files will not have.
    lost_partitions: BTreeSet<PathBuf>,
}

/// A folder's entries, by their paths below it, ascending.
#[derive(Default)]
struct Contents {
    tables: Vec<(PathBuf, Stamp)>,
    others: Vec<PathBuf>,
    is_occupied: bool,
}

impl FolderCommit {
    pub fn new(path: &Path, format: Format, force: bool, inputs: &Listing) -> Result<Self> {
        managed::refuse_replacing(path)?;
        let staged = Mutex::new(StagedFolder::create(path)?);
        let Contents { tables, is_occupied, .. } = contents(path, format)?;
        let folders = tables
            .iter()
            .map(|(name, _)| parent(name).iter().filter(|name| is_partition(name)).collect());
        let mut partitions = BTreeSet::<PathBuf>::from_iter(folders);
        overlap::check_not_one_partition(inputs, path, &partitions)?;
        partitions.retain(|partition| {
            partition != Path::new("") && !inputs.partitions.contains_key(partition)
        });
        let commit = Self {
            path: path.to_owned(),
            format,
            force,
            staged,
            replaced: tables,
            lost_partitions: partitions,
        };
        if is_occupied && !force {
            let loss =
                commit.loss().map(|loss| format!(", which removes {loss}")).unwrap_or_default();
            return Err(already_exists(path).reworded(|exists| message!(exists, loss)));
        }
        Ok(commit)
    }

    fn loss(&self) -> Option<String> {
        let names = some_of(self.lost_partitions.iter().map(|partition| partition.display()));
        (!names.is_empty()).then(|| format!("the partitions that the input lacks: {names}"))
    }

    fn is_ours(&self, name: &Path, stamp: Stamp, inputs: &Dataset) -> Result<bool> {
        let file = InputFile::find(&self.path.join(name))?;
        let format = Format::of_named(&file)?;
        let number =
            name.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(name_prefix(format)));
        let has_provenance = || {
            let opened = Opener::new(None, &Watch::default()).open(&file, format);
            opened.is_ok_and(|opened| {
                opened.description.metadata.contains_key(provenance::METADATA_KEY)
            })
        };
        Ok(number.is_some_and(|number| number.parse::<u64>().is_ok())
            && (format == Format::Csv
                || inputs.with_provenance.contains(&stamp)
                || has_provenance()))
    }
}

impl Commit for FolderCommit {
    fn begin(&self, inputs: &Dataset) -> Result<()> {
        for (name, stamp) in &self.replaced {
            if !self.is_ours(name, *stamp, inputs)? {
                return Err(refusal!(
                    self.path.join(name).display(),
                    " is a table that curvefold did not write there, \
                    and it would be read with the new files; move it, or choose another folder"
                ));
            }
        }
        Ok(())
    }

    fn create(&self, partition: &Path) -> Result<Output<'_>> {
        let (mut staged, format) = (lock(&self.staged), self.format);
        let name =
            format!("{}{:05}.{}", name_prefix(format), staged.files.len(), format.extension());
        Ok(Box::new(staged.create_file(partition.join(name))?))
    }

    fn finish(self: Box<Self>, inputs: &Listing, watch: &Watch) -> Result<Vec<PathBuf>> {
        let staged = lock(&self.staged);
        staged.sync_files()?;
        watch.check()?;
        inputs.check_unchanged()?;
        let now = contents(&self.path, self.format)?;
        let earlier = |name: &PathBuf| self.replaced.binary_search_by_key(&name, |(name, _)| name);
        let is_new = |(name, stamp): &&(PathBuf, Stamp)| {
            !earlier(name).is_ok_and(|i| self.replaced[i].1 == *stamp)
        };
        if let Some((name, _)) = now.tables.iter().find(is_new) {
            let arrival: Error = refusal!(
                "it arrived or changed during the sort and would be lost, so nothing was \
                written; run this again once its writer has finished"
            );
            return Err(arrival).in_file(&self.path.join(name));
        } else if now.is_occupied && !self.force {
            return Err(already_exists(&self.path));
        }
        staged.publish(&now.others, &now.tables).in_file(&self.path)?;
        if let Some(loss) = self.loss() {
            watch.warn(message!(self.path.display(), " no longer has {loss}"));
        }
        Ok(staged.files.iter().map(|name| self.path.join(name)).collect())
    }
}

/// CSV has no footer to say who wrote it, so its name does.
fn name_prefix(format: Format) -> &'static str {
    if format == Format::Csv { "curvefold-part-" } else { "part-" }
}

fn contents(folder: &Path, written: Format) -> Result<Contents> {
    let mut contents = Contents::default();
    for entry in WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .filter(|_| folder.exists())
    {
        let entry = entry.in_file(folder)?;
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let name = path.strip_prefix(folder).unwrap_or(path).to_owned();
        is_folder.then(|| managed::refuse_listing(path, false)).transpose()?;
        let is_read = path.is_file() && !name.iter().any(is_ignored);
        let is_table = is_read
            && match Format::of_file(&InputFile::find(path)?)? {
                // Beside other formats, readers pass over a CSV file.
                Some(Format::Csv) => {
                    written == Format::Csv
                        || entry.file_name().to_string_lossy().starts_with(name_prefix(Format::Csv))
                }
                format => format.is_some(),
            };
        if is_table {
            contents.tables.push((name, Stamp::of(&entry.metadata().in_file(path)?)));
        } else if !(is_folder && is_partition(entry.file_name())) {
            contents.others.push(name);
        }
        contents.is_occupied = true;
    }
    Ok(contents)
}
