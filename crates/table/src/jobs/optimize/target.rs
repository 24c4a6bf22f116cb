//! Where a partition's new files go, and how they take the old ones' place.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use curvefold_base::threads::lock;
use curvefold_base::{Result, refusal};

use super::plan::Plan;
use super::report::{Done, Report};
use crate::dataset::lake::{Lake, NewFile, Replacement};
use crate::dataset::{Growing, NewFiles, Output, Run};
use crate::sort::DataFile;
use crate::store::Rewriter;

/// A log gets a commit once this much waits, so that a failure or a kill loses little work.
const ENOUGH_BYTES: u64 = 2 << 30;
const ENOUGH_FILES: usize = 2000;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A dry run.
    Nothing,
    Folder(&'a Rewriter),
    Lake(&'a Lake),
}

pub type Create<'a, 'w> = &'a (dyn Fn() -> Result<Output<'w>> + Sync);

pub struct Publisher<'a> {
    table: &'a Growing,
    target: Target<'a>,
    pub report: Mutex<&'a mut Report>,
    /// A log's partitions may share a folder, so their files are numbered together.
    numbers: AtomicUsize,
    waiting: Mutex<Vec<Waiting<'a>>>,
}

struct Waiting<'a> {
    plan: &'a Plan<'a>,
    done: Done,
    files: NewFiles,
    replacement: Replacement,
}

impl<'a> Publisher<'a> {
    pub fn new(table: &'a Growing, target: Target<'a>, report: &'a mut Report) -> Self {
        Self { table, target, report: report.into(), numbers: 0.into(), waiting: Mutex::default() }
    }

    /// `sort` writes the files, and also gives the sort columns. A dry run reports the `estimate`.
    pub fn replace(
        &self,
        plan: &'a Plan<'a>,
        run: Run,
        estimate: Done,
        sort: impl FnOnce(Create) -> Result<(Vec<DataFile>, Vec<String>)>,
    ) -> Result<()> {
        let done = |files: &[DataFile]| {
            let bytes = Some(files.iter().map(|file| file.bytes).sum());
            let groups = files.iter().map(|file| file.groups).sum();
            Done { rows: estimate.rows, files: files.len() as u64, groups, bytes }
        };
        match self.target {
            Target::Nothing => lock(&self.report).add(plan, estimate),
            Target::Folder(rewriter) => {
                let rewrite = rewriter.begin(&self.table.folder(plan.below))?;
                let (files, _) =
                    sort(&|| Ok(Box::new(rewrite.create(|file| run.file_name(file))?)))?;
                let inputs = Vec::from_iter(plan.files.iter().map(|(one, _)| one.file.clone()));
                self.table.commit(plan.below, rewrite, &inputs)?;
                lock(&self.report).add(plan, done(&files));
            }
            Target::Lake(lake) => {
                let removed = Vec::from_iter(
                    plan.files.iter().filter_map(|(one, _)| Some(one.view.as_ref()?.id)),
                );
                let (mut files, names) = (NewFiles::default(), Mutex::new(Vec::new()));
                let create = || {
                    let name = run.file_name(self.numbers.fetch_add(1, Relaxed));
                    let path = lake.log.locate(removed[0], &name)?;
                    lock(&names).push(name);
                    files.create(path, &lake.stores)
                };
                // If all its rows are deleted, nothing takes a file's place.
                let (written, by) =
                    if estimate.rows > 0 { sort(&create)? } else { Default::default() };
                files.finish()?;
                let done = done(&written);
                let added =
                    names.into_inner()?.into_iter().zip(written).map(|(name, file)| NewFile {
                        name,
                        bytes: file.bytes,
                        rows: file.rows,
                        metrics: file.statistics.metrics,
                    });
                let replacement = Replacement { removed, added: added.collect(), by };
                lock(&self.waiting).push(Waiting { plan, done, files, replacement });
            }
        }
        Ok(())
    }

    /// Commits to the log what waits for that, if it is enough or `is_all` that there will be.
    pub fn commit(&self, is_all: bool) -> Result<()> {
        let mut waiting = lock(&self.waiting);
        let is_enough = waiting.iter().map(|one| one.plan.bytes()).sum::<u64>() >= ENOUGH_BYTES
            || waiting.iter().map(|one| one.plan.files.len()).sum::<usize>() >= ENOUGH_FILES;
        let (Target::Lake(lake), true) = (self.target, is_enough || is_all && !waiting.is_empty())
        else {
            return Ok(());
        };
        let parts = waiting.drain(..).map(|one| ((one.plan, one.done, one.files), one.replacement));
        let (rest, replacements): (Vec<_>, Vec<_>) = parts.unzip();
        let conflicts = lake.log.commit(&replacements);
        // Files that a commit may have named must stay, whatever else goes wrong.
        let mut outcomes = Vec::new();
        for (number, (plan, done, files)) in rest.into_iter().enumerate() {
            let conflict = conflicts.as_ref().ok().and_then(|all| all[number].clone());
            conflict.is_none().then(|| files.keep());
            outcomes.push((plan, done, conflict));
        }
        conflicts?;
        for (plan, done, conflict) in outcomes {
            match conflict {
                None => lock(&self.report).add(plan, done),
                Some(what) => {
                    let error = refusal!(
                        "another writer ",
                        what,
                        ", so this was not committed; run it again"
                    );
                    lock(&self.report).fail(&self.table.folder(plan.below), error)?;
                }
            }
        }
        Ok(())
    }
}
