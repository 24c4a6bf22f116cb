//! A folder of files that appears only once it is whole.
//!
//! All the work is in a hidden folder beside it, or beside its table if it is a partition:
//!
//! | Entry | What it is |
//! | --- | --- |
//! | `lock` | Held during a run, which tells that from what a killed one left |
//! | `new` | The folder being written. After an exchange in one step, the earlier folder |
//! | `old` | The earlier folder, where the system needs two renames |
//! | `spent` | The files that may be deleted, listed just before the folders change places |
//! | `witness` | Shows whether all this has been copied |
//!
//! One routine clears up after success, failure and `kill -9` alike. From an earlier folder it
//! deletes only what `spent` lists, so a file that arrived at the last moment is put back.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use curvefold_base::{Error, InFile, Result, refusal};
use twox_hash::XxHash64;

use super::folders::{
    copy_access, exchange, files_in, holds_current, is_mount_point, link_or_copy, make_private,
    names_like, sync_folder, sync_folders,
};
use super::input::Stamp;
use super::output::{NamedFile, OutputFile};
use super::paths::{explained, parent, table_of};
use super::witness;

/// A file's path below the folder, its size and its time. Its identity may not outlast a restart.
type Version = (String, u64, Option<SystemTime>);

pub struct StagedFolder {
    /// With no link in it.
    pub path: PathBuf,
    /// As the user spelt it.
    name: PathBuf,
    hidden: PathBuf,
    _lock: File,
    /// The new files' paths below the folder.
    pub files: Vec<PathBuf>,
}

impl StagedFolder {
    /// Undoes or finishes what a killed run left, which may have set the folder itself aside.
    pub fn recover(path: &Path) -> Result<()> {
        match locate(path) {
            Ok((real, hidden)) if hidden.exists() => Self::lock(real, hidden, path).map(drop),
            _ => Ok(()),
        }
    }

    /// Whether a run has stopped between its two renames.
    pub fn is_set_aside(path: &Path) -> bool {
        locate(path).is_ok_and(|(_, hidden)| hidden.join("old").exists())
    }

    pub fn create(path: &Path) -> Result<Self> {
        let name = path.display();
        if path.exists() && !path.is_dir() {
            return Err(refusal!(
                "{name} is a file, but this output is a folder; choose another name"
            ));
        }
        let (real, hidden) = explained(locate(path), path)?;
        if holds_current(&real) || is_mount_point(&real) {
            return Err(refusal!(
                "{name} cannot be replaced, as it is in use; name a new folder inside it"
            ));
        }
        let mut folder = Self::lock(real, hidden, path)?;
        folder.leave_table()?;
        fs::create_dir(folder.hidden.join("new")).in_file(path)?;
        Ok(folder)
    }

    /// Inside a table, a pattern such as `**` would find the rows twice. Having been made there, the
    /// folder has the table's group and ACLs. It stays if it cannot be moved, as from a mount point.
    fn leave_table(&mut self) -> Result<()> {
        let Some(outside) = beside_table(&self.path).filter(|to| *to != self.hidden) else {
            return Ok(());
        };
        // The table's own folder no longer keeps other users out.
        if make_private(&self.hidden).and_then(|()| fs::rename(&self.hidden, &outside)).is_ok() {
            self.hidden = outside;
            sync_folder(parent(&self.hidden)).in_file(&self.name)?;
        } else if outside.exists() {
            return Err(busy(&self.name));
        }
        Ok(())
    }

    fn lock(path: PathBuf, hidden: PathBuf, name: &Path) -> Result<Self> {
        fs::create_dir_all(&hidden).in_file(name)?;
        let lock = File::create(hidden.join("lock")).in_file(name)?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(busy(name));
        }
        if hidden.join("spent").exists()
            && ["new", "old"].iter().any(|own| hidden.join(own).exists())
        {
            witness::check(&hidden).in_file(&hidden)?;
        }
        let folder = Self { path, name: name.into(), hidden, _lock: lock, files: Vec::new() };
        folder.clear().in_file(name)?;
        Ok(folder)
    }

    /// Until the end, the file has a name that no reader takes for data.
    pub fn create_file(&mut self, name: PathBuf) -> Result<impl Write + Send + use<>> {
        let path = self.unfinished(&name);
        self.files.push(name);
        let file = fs::create_dir_all(parent(&path)).and_then(|()| File::create_new(path));
        Ok(NamedFile { file: file.in_file(&self.path)?, name: self.name.clone() })
    }

    fn unfinished(&self, name: &Path) -> PathBuf {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        self.hidden.join("new").join(name).with_file_name(format!(".{stem}.unfinished"))
    }

    pub fn sync_files(&self) -> Result<()> {
        let sync =
            |name: &PathBuf| File::options().write(true).open(self.unfinished(name))?.sync_all();
        self.files.iter().try_for_each(sync).in_file(&self.path)
    }

    /// Takes the earlier folder's place. Of its entries, the `kept` ones stay and the `replaced` go.
    /// `last_look` runs just before, when all is on disk.
    pub fn publish(
        &self,
        kept: &[PathBuf],
        replaced: &[(PathBuf, Stamp)],
        last_look: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.prepare(kept, replaced)?;
        last_look()?;
        let new = self.hidden.join("new");
        if !self.path.exists() {
            fs::rename(&new, &self.path)?;
        } else if exchange(&new, &self.path).is_err() {
            fs::rename(&self.path, self.hidden.join("old"))?;
            fs::rename(&new, &self.path)?;
        }
        Ok(self.clear()?)
    }

    /// Leaves `new` complete and on disk, with `spent` beside it.
    fn prepare(&self, kept: &[PathBuf], replaced: &[(PathBuf, Stamp)]) -> Result<()> {
        let new = self.hidden.join("new");
        for name in kept {
            let (from, to) = (self.path.join(name), new.join(name));
            if from.symlink_metadata()?.is_dir() {
                fs::create_dir_all(to)?;
            } else {
                fs::create_dir_all(parent(&to))?;
                link_or_copy(&from, &to)?;
            }
        }
        for name in &self.files {
            fs::rename(self.unfinished(name), new.join(name))?;
        }
        self.path.exists().then(|| copy_access(&self.path, &new)).transpose()?;
        sync_folders(&new)?;
        witness::leave(&self.hidden)?;
        let staged = files_in(&new)?;
        let spent =
            Vec::from_iter(staged.iter().chain(replaced).map(|(name, stamp)| version(name, stamp)));
        let mut list = OutputFile::create(&self.hidden.join("spent"), true)?;
        list.write_all(&serde_json::to_vec(&spent)?)?;
        list.finish(|| Ok(()))
    }

    /// Removes all but the lock. It can be cut short at any point and run again.
    fn clear(&self) -> io::Result<()> {
        let [new, old, list] = ["new", "old", "spent"].map(|name| self.hidden.join(name));
        if old.exists() && !self.path.exists() {
            fs::rename(&old, &self.path)?;
        } else if old.exists() && new.exists() {
            // Only the first rename was made, and another writer has made the folder again.
            self.put_back(&old, &HashSet::new())?;
        }
        let spent = list
            .exists()
            .then(|| io::Result::Ok(serde_json::from_slice(&fs::read(&list)?)?))
            .transpose()?;
        for folder in [&old, &new].into_iter().filter(|folder| folder.exists()) {
            spent.as_ref().map(|spent| self.put_back(folder, spent)).transpose()?;
            // What takes this data's place must be on disk before it goes.
            sync_folder(parent(&self.path))?;
            fs::remove_dir_all(folder)?;
        }
        spent.map_or(Ok(()), |_| fs::remove_file(list))
    }

    /// Moves the files that are not `spent` to the folder, under a new name if theirs is taken.
    fn put_back(&self, from: &Path, spent: &HashSet<Version>) -> io::Result<()> {
        let mut files = files_in(from)?;
        files.retain(|(name, stamp)| !spent.contains(&version(name, stamp)));
        for (name, stamp) in &files {
            let to = self.path.join(name);
            // A kept file has one name here and one there, and may have grown.
            if to.symlink_metadata().is_ok_and(|there| Stamp::of(&there) == *stamp) {
                continue;
            }
            let to = names_like(&to).find(|to| to.symlink_metadata().is_err()).unwrap_or_default();
            fs::create_dir_all(parent(&to))?;
            fs::rename(from.join(name), to)?;
        }
        if files.is_empty() { Ok(()) } else { sync_folders(&self.path) }
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        // If this fails, the next run into the same folder clears up.
        let _ = self.clear().and_then(|()| fs::remove_dir_all(&self.hidden));
    }
}

fn busy(name: &Path) -> Error {
    refusal!(name.display(), " is being written by another curvefold")
}

/// The folder's real path, and the hidden one that it has or is to start with.
fn locate(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let real = match (path.file_name(), path.components().as_path().read_link()) {
        (_, Ok(target))
            if !path.exists() && parent(path).join(&target).symlink_metadata().is_err() =>
        {
            return locate(&parent(path).join(target));
        }
        (Some(name), _) if !path.exists() => parent(path).canonicalize()?.join(name),
        _ => path.canonicalize()?,
    };
    let name = real.file_name().unwrap_or_default().display();
    let beside = real.with_file_name(format!(".{name}.curvefold-unfinished"));
    let hidden = beside_table(&real).filter(|moved| moved.exists()).unwrap_or(beside);
    Ok((real, hidden))
}

/// Where a partition's hidden folder goes. A hash keeps the name short at any depth.
fn beside_table(partition: &Path) -> Option<PathBuf> {
    let table = Some(table_of(partition)).filter(|table| *table != partition)?;
    let below = partition.strip_prefix(table).ok()?.as_os_str().as_encoded_bytes();
    let (name, hash) = (table.file_name()?.display(), XxHash64::oneshot(0, below));
    Some(table.with_file_name(format!(".{name}.{hash:016x}.curvefold-unfinished")))
}

fn version(name: &Path, stamp: &Stamp) -> Version {
    (name.to_string_lossy().into(), stamp.bytes, stamp.modified)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_arrives_after_the_last_look_is_kept() {
        let root = tempfile::tempdir().unwrap();
        let out = root.path().join("out");
        fs::create_dir_all(out.join("day=2")).unwrap();
        fs::write(out.join("a.csv"), "earlier").unwrap();
        let replaced = files_in(&out).unwrap();
        let mut staged = StagedFolder::create(&out).unwrap();
        for name in ["a.csv", "b.csv"] {
            staged.create_file(name.into()).unwrap().write_all(b"new").unwrap();
        }
        fs::write(out.join("b.csv"), "same name").unwrap();
        fs::write(out.join("day=2/c.csv"), "late").unwrap();
        staged.publish(&[], &replaced, || Ok(())).unwrap();
        drop(staged);

        let texts = ["a.csv", "b.csv", "b-1.csv", "day=2/c.csv"]
            .map(|name| fs::read_to_string(out.join(name)).unwrap());
        assert_eq!(texts, ["new", "new", "same name", "late"]);
        assert_eq!(files_in(root.path()).unwrap().len(), 4);
    }
}
