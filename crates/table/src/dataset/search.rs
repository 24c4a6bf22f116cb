//! What it takes to find the files of an input, and what is found.

use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, Watch, refusal};
use curvefold_remote::Stores;

use super::lake::{Lake, Purpose};
use super::members::Listed;
use crate::store::Scratch;
use crate::store::paths::parent;

#[derive(Clone, Default)]
pub struct Search {
    pub stores: Stores,
    pub scratch: Scratch,
    /// That of a table with a log.
    pub purpose: Purpose,
}

pub struct Found {
    /// The one that the input names or is in.
    pub folder: PathBuf,
    /// Each with the folders below that in which it is, or that stand for its partition.
    pub files: Vec<(PathBuf, Listed)>,
}

impl Search {
    /// `None` if the folder is no Delta table.
    pub(super) fn delta(&self, folder: &Path, watch: &Watch) -> Result<Option<Found>> {
        Lake::of_delta(folder, self.purpose, &self.stores, watch)?.map(Found::of_lake).transpose()
    }
}

impl Found {
    pub fn new(folder: &Path, files: Vec<Listed>) -> Self {
        let below = |listed: &Listed| {
            parent(&listed.file.path).strip_prefix(folder).map(Path::to_owned).unwrap_or_default()
        };
        Self {
            folder: folder.into(),
            files: files.into_iter().map(|one| (below(&one), one)).collect(),
        }
    }

    pub fn of_lake(lake: Lake) -> Result<Self> {
        let files = lake.partitions.iter().flat_map(|(below, members)| {
            members.iter().map(move |one| Ok((below.clone(), one.find()?)))
        });
        match files.collect::<Result<Vec<_>>>()? {
            none if none.is_empty() => Err(refusal!("the table has no rows")).in_file(&lake.name),
            files => Ok(Self { folder: lake.name, files }),
        }
    }
}
