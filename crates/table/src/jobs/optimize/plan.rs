//! Chooses the files of a partition that are to be rewritten.
//!
//! It takes the new files, and then the smallest run while that is at most twice what has been
//! taken. So a row that is rewritten joins a run half as large again, and is rewritten only as often
//! as the logarithm of the table's growth.

use std::path::Path;

use curvefold_base::{Result, Watch};

use super::boxes::Hull;
use super::goal::Goal;
use crate::dataset::{Listed, Partition};
use crate::format::Opener;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    New,
    OtherOrder,
    Deletions,
    Merged,
    Full,
}

pub struct Plan<'a> {
    /// Its path below the table.
    pub below: &'a Path,
    pub partition: &'a Partition,
    pub goal: Goal,
    /// The earlier runs come first, so that rows that tie keep the order in which they came.
    pub files: Vec<(Listed, Reason)>,
    /// Whether its run will lie across a much larger one.
    pub is_minor: bool,
}

fn bytes<'a>(files: impl IntoIterator<Item = &'a Listed>) -> u64 {
    files.into_iter().map(|one| one.file.bytes()).sum()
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
        for (run, members) in &partition.runs {
            let mut staying = Vec::new();
            for member in members {
                let reason = match run.order == goal.id {
                    false => Some(Reason::OtherOrder),
                    true if is_full => Some(Reason::Full),
                    true => member.has_many_deletions().then_some(Reason::Deletions),
                };
                match reason {
                    Some(reason) => files.push((member.find()?, reason)),
                    None => staying.push(member.find()?),
                }
            }
            runs.extend(Some(staying).filter(|run| !run.is_empty()));
        }
        for member in &partition.new {
            files.push((member.find()?, Reason::New));
        }
        let taken = Vec::from_iter(files.iter().map(|(file, _)| file.clone()));
        let (merged, is_minor) = runs_to_merge(&taken, runs, &goal.layout.columns(), watch)?;
        files.splice(..0, merged.into_iter().map(|file| (file, Reason::Merged)));
        Ok(Self { below, partition, goal, files, is_minor })
    }

    pub fn inputs(&self) -> Vec<Listed> {
        self.files.iter().map(|(file, _)| file.clone()).collect()
    }

    pub fn bytes(&self) -> u64 {
        bytes(self.files.iter().map(|(file, _)| file))
    }
}

/// Their files, the largest run's first; and whether a run that is too large overlaps them.
fn runs_to_merge(
    taken: &[Listed],
    mut runs: Vec<Vec<Listed>>,
    columns: &[String],
    watch: &Watch,
) -> Result<(Vec<Listed>, bool)> {
    let opener = Opener::new(Some(columns), watch);
    let hull_of = |files: &[Listed]| {
        let mut hull = None::<Hull>;
        for file in files {
            let opened = file.open(&opener)?;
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
