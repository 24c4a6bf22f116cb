//! What `optimize` has done, or would do, for people and for programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use curvefold_base::words::{count, duration, grouped};
use curvefold_base::{Error, Kind, Message, Result, message};
use serde_json::{Value, json};

use super::plan::{Plan, Reason};
use crate::score::one_group;

/// What came of one plan. In a dry run the files and groups are an estimate, and have no size.
pub(super) struct Done {
    pub rows: u64,
    pub files: u64,
    pub groups: u64,
    pub bytes: Option<u64>,
}

#[derive(Default)]
pub struct Report {
    is_dry_run: bool,
    partitions: usize,
    partitions_rewritten: u64,
    rows: u64,
    removed: BTreeMap<PathBuf, Reason>,
    files_added: u64,
    groups_added: u64,
    /// Whether the plans took all of the table's files.
    pub(super) is_whole: bool,
    bytes_removed: u64,
    bytes_added: u64,
    /// By the partition's folder.
    failures: BTreeMap<PathBuf, Error>,
    pub(super) seconds: f64,
}

impl Reason {
    /// For programs, and for people.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::New => ("new", "new"),
            Self::OtherOrder => ("other_order", "in another order"),
            Self::Deletions => ("deletions", "many of its rows are deleted"),
            Self::Merged => ("merged", "small enough to merge"),
            Self::Full => ("full", "a full rewrite"),
        }
    }
}

impl Report {
    pub(super) fn new(is_dry_run: bool, partitions: usize) -> Self {
        Self { is_dry_run, partitions, ..Self::default() }
    }

    pub(super) fn add(&mut self, plan: &Plan, done: Done) {
        self.partitions_rewritten += 1;
        self.rows += done.rows;
        self.removed.extend(plan.files.iter().map(|(file, why)| (file.file.path.clone(), *why)));
        self.files_added += done.files;
        self.groups_added += done.groups;
        self.bytes_removed += plan.bytes();
        self.bytes_added += done.bytes.unwrap_or(0);
    }

    /// Gives the error back if it would be the same for every partition.
    pub(super) fn fail(&mut self, folder: &Path, error: Error) -> Result<()> {
        if matches!(error.kind, Kind::Interrupted | Kind::Usage) {
            return Err(error);
        }
        let error = Error { file: error.file.or(Some(folder.into())), ..error };
        if self.partitions == 1 {
            return Err(error);
        }
        self.failures.insert(folder.into(), error);
        Ok(())
    }

    /// The partitions that failed, as one error.
    pub fn failure(&self) -> Option<Error> {
        const SHOWN: usize = 10;
        let (first, failed) = (self.failures.values().next()?, self.failures.len());
        let mut text = message!(count(failed as u64, "partition"), " could not be optimized:");
        for Error { file, message, .. } in self.failures.values().take(SHOWN) {
            let file = file.as_deref().unwrap_or(Path::new("")).display();
            text = message!(text, "\n  {file}: ", message.clone());
        }
        if failed > SHOWN {
            text = message!(text, "\n  and ", failed - SHOWN, " more");
        }
        Some(Error::new(first.kind.clone(), text))
    }

    pub fn message(&self) -> Message {
        if self.removed.is_empty() {
            let why =
                if self.failures.is_empty() { "Nothing is new, so nothing" } else { "Nothing" };
            return message!("{why} was written.");
        }
        let size = |bytes| ByteSize(bytes).display().si();
        let mut work = format!(
            "{} from {}",
            count(self.rows, "row"),
            count(self.removed.len() as u64, "file")
        );
        if self.partitions > 1 {
            let all = count(self.partitions as u64, "partition");
            work += &format!(" in {} of {all}", grouped(self.partitions_rewritten));
        }
        if self.is_dry_run {
            let line = |(file, why): (&PathBuf, &Reason)| {
                format!("{}: {}\n", file.display(), why.names().1)
            };
            let (lines, size) =
                (String::from_iter(self.removed.iter().map(line)), size(self.bytes_removed));
            return message!(
                "{lines}Nothing was written. It would rewrite {work}, which take {size}."
            );
        }
        let (before, after) = (size(self.bytes_removed), size(self.bytes_added));
        let seconds = duration(self.seconds);
        let each = if self.partitions > 1 { "Each partition is one row group. " } else { "" };
        let advice = (self.is_whole && self.groups_added == self.partitions as u64)
            .then(|| message!("\n{each}", one_group()));
        message!(
            "Rewrote {work} as ",
            count(self.files_added, "file"),
            ".\nIt took {seconds}, and their size went from {before} to {after}.",
            advice.unwrap_or_default()
        )
    }

    /// The files that went, each with the reason.
    pub fn removed(&self) -> impl Iterator<Item = (&Path, &'static str)> {
        self.removed.iter().map(|(file, why)| (&**file, why.names().0))
    }

    /// The caller adds the members that it spells in its own way: `reasons` and `notes`.
    pub fn to_json(&self) -> Value {
        json!({
            "rows_rewritten": self.rows,
            "files_removed": self.removed.len(),
            "files_added": self.files_added,
            "bytes_removed": self.bytes_removed,
            "bytes_added": Some(self.bytes_added).filter(|_| !self.is_dry_run),
            "seconds": self.seconds,
        })
    }
}
