//! A folder as the output. It replaces an earlier run's files, and keeps all that is no table.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use curvefold_base::threads::lock;
use curvefold_base::words::some_of;
use curvefold_base::{Error, InFile, Result, Watch, message, refusal};
use walkdir::WalkDir;

use super::commit::{Commit, Output};
use super::listing::Listing;
use super::members::{Listed, is_ignored};
use super::open::Dataset;
use super::runs::Run;
use super::{managed, overlap, sidecars, unfinished};
use crate::format::{Format, Opener, provenance};
use crate::store::paths::{is_partition, parent};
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
        // The inputs were listed before this folder was, and a file may have come in between.
        let (read, real) = (inputs.stamps(), lock(&staged).path.clone());
        let is_inside = |listed: &Listed| {
            listed.file.path.canonicalize().is_ok_and(|file| file.starts_with(&real))
        };
        let is_unread = |name: &&PathBuf| {
            let is_csv = Format::from_extension(name) == Some(Format::Csv);
            let found = Listing::find(&[path.join(name)], &Watch::default());
            is_csv == (inputs.first().format == Format::Csv)
                && !found.is_ok_and(|found| found.stamps().is_subset(&read))
        };
        let (is_in_place, mut names) =
            (inputs.files().any(is_inside), tables.iter().map(|(name, _)| name));
        if let Some(link) = names.clone().filter(|name| path.join(name).is_dir()).find(is_unread) {
            return Err(refusal!(
                "it links to tables that would be read with the new files; remove the link"
            ))
            .in_file(&path.join(link));
        } else if let Some(name) = is_in_place.then(|| names.find(is_unread)).flatten() {
            return Err(arrival()).in_file(&path.join(name));
        }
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
            let opened = Opener::new(None, &Watch::default()).open(&file, format, None);
            opened.is_ok_and(|opened| {
                opened.description.metadata.contains_key(provenance::METADATA_KEY)
            })
        };
        Ok((number.is_some_and(|number| number.parse::<u64>().is_ok()) || Run::of(name).is_some())
            && (format == Format::Csv
                || inputs.with_provenance.contains(&stamp)
                || has_provenance()))
    }
}

impl Commit for FolderCommit {
    fn begin(&self, inputs: &Dataset) -> Result<()> {
        for (name, stamp) in &self.replaced {
            if !self.path.join(name).is_dir() && !self.is_ours(name, *stamp, inputs)? {
                return Err(refusal!(
                    self.path.join(name).display(),
                    " is a table that curvefold did not write there, and it would be read with the \
                    new files; move it, or choose another folder. To order a folder in place, use \
                    optimize"
                ));
            }
        }
        Ok(())
    }

    fn create(&self, partition: &Path) -> Result<Output<'_>> {
        let mut staged = lock(&self.staged);
        let name = part_name(self.format, staged.files.len());
        Ok(Box::new(staged.create_file(partition.join(name))?))
    }

    fn finish(self: Box<Self>, inputs: &Listing, watch: &Watch) -> Result<Vec<PathBuf>> {
        let staged = lock(&self.staged);
        staged.sync_files()?;
        watch.check()?;
        inputs.check_unchanged()?;
        let mut now = contents(&self.path, self.format)?;
        let earlier = |name: &PathBuf| self.replaced.binary_search_by_key(&name, |(name, _)| name);
        let is_new = |(name, stamp): &&(PathBuf, Stamp)| {
            !earlier(name).is_ok_and(|i| self.replaced[i].1 == *stamp)
        };
        if let Some((name, _)) = now.tables.iter().find(is_new) {
            return Err(arrival()).in_file(&self.path.join(name));
        } else if now.is_occupied && !self.force {
            return Err(already_exists(&self.path));
        }
        let stale = BTreeSet::from_iter(now.tables.iter().flat_map(|(name, _)| sidecars::of(name)));
        for name in now.others.extract_if(.., |name| stale.contains(name)) {
            let stamp = Stamp::of(&self.path.join(&name).symlink_metadata().in_file(&self.path)?);
            now.tables.push((name, stamp));
        }
        let last_look = || {
            watch.check().and_then(|()| inputs.check_unchanged())?;
            Ok(sidecars::remove(&self.path)?)
        };
        staged.publish(&now.others, &now.tables, last_look).in_file(&self.path)?;
        if let Some(loss) = self.loss() {
            watch.warn(message!(self.path.display(), " no longer has {loss}"));
        }
        Ok(staged.files.iter().map(|name| self.path.join(name)).collect())
    }
}

fn arrival() -> Error {
    refusal!(
        "it arrived or changed during the sort and would be lost, so nothing was \
         written; run this again once its writer has finished"
    )
}

pub(super) fn part_name(format: Format, number: usize) -> String {
    format!("{}{number:05}.{}", name_prefix(format), format.extension())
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
        is_folder.then(|| managed::refuse_listing(managed::describe(path))).transpose()?;
        let is_read = path.is_file()
            && !name.iter().any(is_ignored)
            && unfinished::reason(path, path.metadata().in_file(path)?.len()).is_none();
        let is_table = is_read
            && match Format::of_file(&InputFile::find(path)?)? {
                // Beside other formats, readers pass over a CSV file.
                Some(Format::Csv) => {
                    written == Format::Csv
                        || entry.file_name().to_string_lossy().starts_with(name_prefix(Format::Csv))
                }
                format => format.is_some(),
            };
        // The listing follows such a link, so it must not stay beside the rows that came through it.
        let links_to_tables = !is_folder
            && path.is_dir()
            && !name.iter().any(is_ignored)
            && Listing::find(&[path.into()], &Watch::default()).is_ok();
        if is_table || links_to_tables {
            contents.tables.push((name, Stamp::of(&entry.metadata().in_file(path)?)));
        } else if !(is_folder && is_partition(entry.file_name())) {
            contents.others.push(name);
        }
        contents.is_occupied = true;
    }
    Ok(contents)
}
