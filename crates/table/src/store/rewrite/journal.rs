//! What two folders held before they changed places. Whatever differs from that is another
//! program's doing, and is carried over from the folder that is now *aside* to the *live* one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use curvefold_base::Result;
use serde::{Deserialize, Serialize};

use crate::store::folders::{
    copy_access, entries_in, files_in, has_other_names, names_like, rename_unless_taken,
    sync_folder,
};
use crate::store::input::Stamp;
use crate::store::output::OutputFile;
use crate::store::paths::parent;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Input,
    Output,
    /// It describes inputs, and goes with them.
    Stale,
    /// It is in both folders, as two links to one file or else as a file and its copy.
    Kept,
}

/// A folder has no stamp.
type Entry = (Role, Option<Stamp>);

/// As it is stored. A later release must be able to clear up after this one.
type Stored = (OsString, Vec<(OsString, Entry)>);

pub struct Journal {
    /// The live folder, below the table.
    folder: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
}

/// `None` if there is nothing of that name.
fn stamp(path: &Path) -> io::Result<Option<Stamp>> {
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        metadata => Ok(Some(Stamp::of(&metadata?))),
    }
}

/// Without the identity, which may not outlast a restart or a copy of the table.
fn is_like(recorded: Option<Stamp>, now: Option<Stamp>) -> bool {
    recorded.zip(now).is_some_and(|(a, b)| (a.bytes, a.modified) == (b.bytes, b.modified))
}

/// Whether it is still the recorded file, and not a later one that has been given its inode.
fn has_only_grown(recorded: Option<Stamp>, path: &Path) -> bool {
    recorded.zip(path.symlink_metadata().ok()).is_some_and(|(recorded, now)| {
        let is_as_old = now.created().is_ok_and(|born| Some(born) <= recorded.modified);
        recorded.identity == Stamp::of(&now).identity && (is_as_old || has_other_names(&now))
    })
}

fn is_still(recorded: Option<Stamp>, path: &Path) -> io::Result<bool> {
    Ok(is_like(recorded, stamp(path)?) || has_only_grown(recorded, path))
}

impl Journal {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), entries: BTreeMap::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn add(&mut self, name: PathBuf, role: Role, stamp: Option<Stamp>) {
        self.entries.insert(name, (role, stamp));
    }

    pub fn write(self, path: &Path) -> Result<()> {
        let entries = self.entries.into_iter().map(|(name, entry)| (name.into(), entry));
        let stored: Stored = (self.folder.into(), entries.collect());
        let mut file = OutputFile::create(path, true)?;
        file.write_all(&serde_json::to_vec(&stored)?)?;
        file.finish(|| Ok(()))
    }

    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        if stamp(path)?.is_none() {
            return Ok(None);
        }
        let (folder, entries): Stored = serde_json::from_slice(&fs::read(path)?)?;
        let entries = entries.into_iter().map(|(name, entry)| (name.into(), entry)).collect();
        Ok(Some(Self { folder: folder.into(), entries }))
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = (&PathBuf, Option<Stamp>)> {
        let entries = self.entries.iter().filter(move |(_, (own, _))| *own == role);
        entries.map(|(name, (_, stamp))| (name, *stamp))
    }

    /// Outputs have names of their own, and are in the folder aside until the exchange.
    pub fn is_exchanged(&self, aside: &Path) -> io::Result<bool> {
        self.with_role(Role::Output)
            .try_fold(true, |all, (name, _)| Ok(all && stamp(&aside.join(name))?.is_none()))
    }

    /// Whether the folder has all the files of this role, as they were.
    pub fn is_whole(&self, role: Role, folder: &Path) -> io::Result<bool> {
        self.with_role(role).try_fold(true, |all, (name, recorded)| {
            Ok(all && is_like(recorded, stamp(&folder.join(name))?))
        })
    }

    /// Whether a file is missing aside whose rows the live folder has, and was not just renamed.
    pub fn would_drop_rows(&self, aside: &Path, live: &Path) -> io::Result<bool> {
        let is_live = self.is_exchanged(aside)? && self.is_whole(Role::Output, live)?;
        for (name, _) in self.with_role(Role::Input).filter(|_| is_live) {
            if stamp(&aside.join(name))?.is_none() {
                return Ok(true);
            }
        }
        let there = if aside.exists() { files_in(aside)? } else { Vec::new() };
        let there = BTreeSet::from_iter(there.iter().filter_map(|(_, stamp)| stamp.identity));
        for (name, recorded) in self.with_role(Role::Kept) {
            let link = live.join(name);
            let is_renamed =
                stamp(&link)?.and_then(|own| own.identity).is_some_and(|own| there.contains(&own));
            if stamp(&aside.join(name))?.is_none() && !is_renamed && is_still(recorded, &link)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Does to the live folder what others did to the one aside. It deletes nothing from that, so
    /// what that lacks was removed by others.
    pub fn catch_up(&self, aside: &Path, live: &Path) -> io::Result<()> {
        let mut changed = BTreeSet::new();
        for (name, recorded) in Vec::from_iter(self.with_role(Role::Kept)).into_iter().rev() {
            let link = live.join(name);
            if stamp(&aside.join(name))?.is_some() {
            } else if recorded.is_none() {
                // It stays if anything has arrived in it.
                let _ = fs::remove_dir(link);
            } else if is_still(recorded, &link)? {
                fs::remove_file(&link)?;
                changed.insert(parent(&link).to_owned());
            }
        }
        self.put_back(aside, live, changed).map(drop)
    }

    /// Removes the folder aside. A program that still works in it may add files until the end.
    pub fn remove(&self, aside: &Path, live: &Path) -> io::Result<()> {
        // Where a file could only be copied, a writer may still have the original open.
        for (name, recorded) in self.with_role(Role::Kept).filter(|(_, own)| own.is_some()) {
            let (original, copy) = (aside.join(name), live.join(name));
            if stamp(&copy)? == recorded
                && stamp(&original)?.is_some_and(|own| Some(own) != recorded)
            {
                let _ = is_like(recorded, stamp(&original)?).then(|| fs::rename(original, copy));
            }
        }
        while stamp(aside)?.is_some() {
            let spent = self.put_back(aside, live, BTreeSet::new())?;
            for path in spent.iter().rev().map(|name| aside.join(name)).chain([aside.into()]) {
                let is_folder = path.symlink_metadata().is_ok_and(|own| own.is_dir());
                match if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) } {
                    Err(e)
                        if matches!(
                            e.kind(),
                            ErrorKind::DirectoryNotEmpty | ErrorKind::NotFound
                        ) => {}
                    removed => removed?,
                }
            }
        }
        Ok(())
    }

    /// Moves what has arrived aside to the live folder, and gives the names of all else. The
    /// `changed` folders are synced along with those that it changes.
    fn put_back(
        &self,
        aside: &Path,
        live: &Path,
        mut changed: BTreeSet<PathBuf>,
    ) -> io::Result<Vec<PathBuf>> {
        let mut spent = Vec::new();
        for (name, found) in entries_in(aside)? {
            let (from, to) = (aside.join(&name), live.join(&name));
            let (role, recorded) = self.entries.get(&name).copied().unzip();
            let (recorded, there) = (recorded.flatten(), stamp(&to)?);
            let is_linked = |other: Option<Stamp>| {
                found.zip(other).is_some_and(|(a, b)| a.identity == b.identity)
            };
            if found.is_none() {
                if role.is_none() && there.is_none() {
                    fs::create_dir_all(&to).and_then(|()| copy_access(&from, &to))?;
                    changed.insert(parent(&to).to_owned());
                }
                spent.push(name);
            } else if is_like(recorded, found)
                || is_linked(there)
                // A kept file may have grown, and have another name by now.
                || role == Some(Role::Kept) && is_linked(recorded)
            {
                spent.push(name);
            } else {
                fs::create_dir_all(parent(&to))?;
                match role == Some(Role::Kept) && is_like(recorded, there) {
                    true => fs::rename(&from, &to)?,
                    false => move_beside(&from, &to)?,
                }
                changed.insert(parent(&to).to_owned());
            }
        }
        changed
            .iter()
            .filter(|folder| folder.exists())
            .try_for_each(|folder| sync_folder(folder))?;
        Ok(spent)
    }
}

/// Under another name, if `to` is taken.
fn move_beside(from: &Path, to: &Path) -> io::Result<()> {
    let mut moves = names_like(to).map(|name| rename_unless_taken(from, &name));
    let is_taken = |error: &io::Error| error.kind() == ErrorKind::AlreadyExists;
    moves.find(|moved| !moved.as_ref().is_err_and(is_taken)).unwrap_or(Ok(()))
}
