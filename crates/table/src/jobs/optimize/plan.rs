//! Chooses the files of a partition that are to be rewritten.
//!
//! It takes the new files, and then the smallest run while that is at most twice what has been
//! taken. So a row that is rewritten joins a run half as large again, and is rewritten only as often
//! as the logarithm of the table's growth.

use std::path::Path;

use curvefold_base::{Result, Watch};

use super::boxes::Hull;
use super::goal::Goal;
use crate::dataset::Partition;
use crate::format::{Format, Opener};
use crate::store::InputFile;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    New,
    OtherOrder,
    Merged,
    Full,
}

pub struct Plan<'a> {
    /// Its path below the table.
    pub below: &'a Path,
    pub partition: &'a Partition,
    pub goal: Goal,
    /// The earlier runs come first, so that rows that tie keep the order in which they came.
    pub files: Vec<(InputFile, Reason)>,
    /// Whether its run will lie across a much larger one.
    pub is_minor: bool,
}

fn bytes<'a>(files: impl IntoIterator<Item = &'a InputFile>) -> u64 {
    files.into_iter().map(InputFile::bytes).sum()
}

impl<'a> Plan<'a> {
    /// It may take no file.
    pub fn new(
        below: &'a Path,
        partition: &'a Partition,
        goal: Goal,
        is_full: bool,
        watch: &Watch,
    ) -> Result<Self> {
        let (mut files, mut runs) = (Vec::new(), Vec::new());
        for (run, paths) in &partition.runs {
            let own = paths.iter().map(|path| InputFile::find(path)).collect::<Result<Vec<_>>>()?;
            match (run.order == goal.id, is_full) {
                (false, _) => files.extend(own.into_iter().map(|file| (file, Reason::OtherOrder))),
                (true, true) => files.extend(own.into_iter().map(|file| (file, Reason::Full))),
                (true, false) => runs.push(own),
            }
        }
        files.extend(partition.new.iter().map(|file| (file.clone(), Reason::New)));
        let taken = Vec::from_iter(files.iter().map(|(file, _)| file.clone()));
        let (merged, is_minor) = runs_to_merge(&taken, runs, &goal.layout.columns(), watch)?;
        files.splice(..0, merged.into_iter().map(|file| (file, Reason::Merged)));
        Ok(Self { below, partition, goal, files, is_minor })
    }

    pub fn inputs(&self) -> Vec<InputFile> {
        self.files.iter().map(|(file, _)| file.clone()).collect()
    }

    pub fn bytes(&self) -> u64 {
        bytes(self.files.iter().map(|(file, _)| file))
    }
}

/// Their files, the largest run's first; and whether a run that is too large overlaps them.
fn runs_to_merge(
    taken: &[InputFile],
    mut runs: Vec<Vec<InputFile>>,
    columns: &[String],
    watch: &Watch,
) -> Result<(Vec<InputFile>, bool)> {
    let opener = Opener::new(Some(columns), watch);
    let hull_of = |files: &[InputFile]| {
        let mut hull = None::<Hull>;
        for file in files {
            let opened = opener.open(file, Format::Parquet)?;
            if opened.rows() > 0 {
                let own =
                    opened.zones.and_then(Result::ok).as_ref().map(Hull::of).unwrap_or_default();
                hull = Some(hull.map_or(own.clone(), |so_far| so_far.union(&own)));
            }
        }
        Result::<_>::Ok(hull.unwrap_or_default())
    };
    runs.retain(|_| !taken.is_empty());
    runs.sort_by_cached_key(|run| bytes(run));
    let (mut merged, mut taken_bytes, mut taken_hull) = (Vec::new(), bytes(taken), None);
    let mut is_minor = false;
    for run in runs {
        let (ours, theirs) = (taken_hull.map_or_else(|| hull_of(taken), Ok)?, hull_of(&run)?);
        if bytes(&run) > 2 * taken_bytes {
            is_minor = !ours.is_apart_from(&theirs);
            break;
        } else if ours.is_apart_from(&theirs) {
            // No query would read less if they were one.
            taken_hull = Some(ours);
        } else {
            (taken_hull, taken_bytes) = (Some(ours.union(&theirs)), taken_bytes + bytes(&run));
            merged.push(run);
        }
    }
    Ok((merged.into_iter().rev().flatten().collect(), is_minor))
}
