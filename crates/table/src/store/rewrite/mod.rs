//! Replaces some of a folder's files in one step, while other programs read and write there.
//!
//! The work is done in a hidden folder beside the table, where no pattern within the table finds it.
//! Each rewrite has a numbered folder there:
//!
//! | Entry | What it is |
//! | --- | --- |
//! | `0`, `1`, ... | The new files, while they are written |
//! | `aside` | The new files, with a link to each file that stays. After the exchange, the old folder |
//! | `journal` | What both folders held, written just before the exchange |
//! | `settled` | The same, renamed once the live folder has all that others did meanwhile |
//! | `witness` | Shows whether all this has been copied |
//!
//! One routine clears up after success, failure and `kill -9` alike.

mod journal;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use curvefold_base::threads::lock;
use curvefold_base::{Error, InFile, Result, message, refusal};

use self::journal::{Journal, Role};
use super::folders::{
    check_writable, copy_access, entries_in, exchange, holds_current, is_mount_point, link_or_copy,
    sync_folder,
};
use super::input::{InputFile, Stamp};
use super::output::NamedFile;
use super::paths::{parent, table_of};
use super::witness;

/// The sole right to rewrite a table's folders.
pub struct Rewriter {
    /// As the user spelt it.
    name: PathBuf,
    /// The table's real path. If the user named a partition, it is the table's above that.
    root: PathBuf,
    hidden: PathBuf,
    /// On the root folder itself, so that a run with nothing to do writes nothing.
    locks: Mutex<Vec<File>>,
    rewrites: AtomicU64,
}

pub struct Rewrite<'a> {
    rewriter: &'a Rewriter,
    /// The folder as the user would spell it, and its real path.
    name: PathBuf,
    live: PathBuf,
    work: PathBuf,
    files: Mutex<Vec<String>>,
}

impl Rewriter {
    /// Also undoes or finishes what a killed run left.
    pub fn lock(table: &Path) -> Result<Self> {
        let real = table.canonicalize().in_file(table)?;
        let root = table_of(&real).to_owned();
        let held = File::open(&root).in_file(table)?;
        // The folders above are shared, so that no table is rewritten along with one inside it.
        let mut locks =
            Vec::from_iter(root.ancestors().skip(1).filter_map(|above| File::open(above).ok()));
        let mut attempts =
            [held.try_lock()].into_iter().chain(locks.iter().map(File::try_lock_shared));
        let is_busy = attempts.any(|attempt| matches!(attempt, Err(fs::TryLockError::WouldBlock)));
        let identity = |metadata: io::Result<_>| metadata.map(|own| Stamp::of(&own).identity);
        if is_busy || identity(held.metadata())? != identity(root.metadata())? {
            return Err(refusal!("another curvefold is optimizing it; wait for that to end"))
                .in_file(table);
        }
        let own_name = root.file_name().unwrap_or_default().display();
        let hidden = root.with_file_name(format!(".{own_name}.curvefold-optimize"));
        locks.push(held);
        let (locks, rewrites) = (locks.into(), 0.into());
        let rewriter = Self { name: table.into(), root, hidden, locks, rewrites };
        if rewriter.hidden.exists() {
            for work in rewriter.hidden.read_dir().in_file(&rewriter.hidden)? {
                let work = work?.path();
                rewriter.check_left(&work).in_file(&work)?;
                rewriter.clear(&work).map_err(cannot_clear).in_file(&work)?;
            }
        }
        Ok(rewriter)
    }

    /// Refuses a table whose folders cannot be swapped.
    pub fn prepare(&self) -> Result<()> {
        if is_mount_point(&self.root) {
            return Err(refusal!(
                "it is a mount point, and its new files must be made beside it on the same file \
                 system; mount the folder above it, or move the table into a folder of its own"
            ))
            .in_file(&self.name);
        }
        let trial = self.hidden.join("trial");
        let [a, b] = ["a", "b"].map(|name| trial.join(name));
        let made = fs::create_dir_all(&a).and_then(|()| fs::create_dir(&b));
        let swapped = made.map(|()| exchange(&a, &b));
        let _ = fs::remove_dir_all(trial);
        let beside = |error: io::Error| {
            let hidden = self.hidden.display();
            Error::from(error).reworded(|cause| message!("cannot make {hidden} beside it: ", cause))
        };
        swapped
            .map_err(beside)
            .and_then(|swapped| swapped.map_err(cannot_swap))
            .and_then(|()| Ok(sync_folder(parent(&self.hidden))?))
            .in_file(&self.name)
    }

    pub fn begin(&self, folder: &Path) -> Result<Rewrite<'_>> {
        let live = folder.canonicalize().in_file(folder)?;
        if holds_current(&live) {
            return Err(refusal!("the current folder cannot be swapped; run this from outside it"))
                .in_file(folder);
        }
        check_writable(&live).in_file(folder)?;
        let work = self.hidden.join(self.rewrites.fetch_add(1, Relaxed).to_string());
        fs::create_dir(&work).in_file(folder)?;
        Ok(Rewrite { rewriter: self, name: folder.into(), live, work, files: Mutex::default() })
    }

    fn exchange(&self, aside: &Path, live: &Path) -> io::Result<()> {
        if live == self.root {
            let incoming = File::open(aside)?;
            // If the folders are changing back, this one has its lock already.
            let _ = incoming.try_lock();
            lock(&self.locks).push(incoming);
        }
        exchange(aside, live)
    }

    /// Clearing up takes a file that is missing aside for one that another writer removed, and so
    /// drops its rows. Long after a kill, someone may as well have tidied the hidden folder.
    fn check_left(&self, work: &Path) -> io::Result<()> {
        let aside = work.join("aside");
        let Some(journal) = Journal::read(&work.join("journal"))? else {
            return if aside.exists() && work.join("settled").exists() {
                witness::check(work)
            } else {
                Ok(())
            };
        };
        witness::check(work)?;
        match journal.would_drop_rows(&aside, &self.root.join(journal.folder()))? {
            true => Err(witness::cannot_tell()),
            false => Ok(()),
        }
    }

    /// Removes a rewrite's folder, and gives whether its files stay in the table. It can be cut
    /// short at any point and run again.
    fn clear(&self, work: &Path) -> io::Result<bool> {
        let [aside, unsettled, settled] =
            ["aside", "journal", "settled"].map(|name| work.join(name));
        let mut stays = false;
        if let Some(journal) = Journal::read(&unsettled)? {
            let live = self.root.join(journal.folder());
            stays = journal.is_exchanged(&aside)?;
            if stays
                && !journal.is_whole(Role::Input, &aside)?
                && journal.is_whole(Role::Output, &live)?
            {
                self.exchange(&aside, &live)?;
                stays = false;
            }
            journal.catch_up(&aside, &live)?;
            // What takes the old files' place must be on disk before they go.
            live.exists().then(|| sync_folder(parent(&live))).transpose()?;
            fs::rename(&unsettled, &settled)?;
            sync_folder(work)?;
        }
        if let Some(journal) = Journal::read(&settled)? {
            journal.remove(&aside, &self.root.join(journal.folder()))?;
        }
        fs::remove_dir_all(work).map(|()| stays)
    }
}

fn cannot_clear(error: io::Error) -> Error {
    Error::from(error).reworded(|cause| {
        message!(
            "cannot clear up after the swap: ",
            cause,
            "; once that is mended, run this again to finish, and to put back any file that had \
             just arrived"
        )
    })
}

fn cannot_swap(error: io::Error) -> Error {
    use io::ErrorKind::{CrossesDevices, InvalidInput, Unsupported};
    if !matches!(error.kind(), CrossesDevices | InvalidInput | Unsupported) {
        return error.into();
    }
    refusal!(
        "its file system cannot swap it with a folder beside the table in one atomic step, so a \
         crash could lose rows; sort it into another folder"
    )
}

impl Drop for Rewriter {
    fn drop(&mut self) {
        // It is not empty if a rewrite could not clear up, which the next run then does.
        let _ = self.hidden.exists().then(|| fs::remove_dir(&self.hidden));
    }
}

impl Rewrite<'_> {
    /// `name` gives that of the file with this number.
    pub fn create(&self, name: impl Fn(usize) -> String) -> Result<impl Write + Send + 'static> {
        let mut files = lock(&self.files);
        let number = files.len();
        let file = File::create_new(self.work.join(number.to_string())).in_file(&self.name)?;
        files.push(name(number));
        Ok(NamedFile { file, name: self.name.clone() })
    }

    /// The `inputs` go, with any of the `stale` names. All else stays, and an input that has
    /// changed leaves the folder as it is. `last_step` runs just before the exchange.
    pub fn commit(
        self,
        inputs: &[InputFile],
        stale: &[PathBuf],
        last_step: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let staged = self.stage(inputs, stale);
        inputs.iter().try_for_each(InputFile::check_unchanged)?;
        staged.in_file(&self.name).and_then(|()| last_step())?;
        self.exchange()?;
        self.settle(inputs)
    }

    fn stage(&self, inputs: &[InputFile], stale: &[PathBuf]) -> Result<()> {
        let aside = self.work.join("aside");
        let mut journal = Journal::new(self.live.strip_prefix(&self.rewriter.root)?);
        fs::create_dir(&aside)?;
        for (number, name) in lock(&self.files).iter().enumerate() {
            let file = aside.join(name);
            fs::rename(self.work.join(number.to_string()), &file)?;
            File::open(&file)?.sync_all()?;
            copy_access(&inputs[0].path, &file)?;
            journal.add(name.into(), Role::Output, Some(Stamp::of(&file.metadata()?)));
        }
        let names = inputs.iter().filter_map(|file| file.path.file_name()).map(Path::new);
        let mut roles = std::collections::HashMap::<_, _>::from_iter(
            stale.iter().map(|name| (&**name, Role::Stale)),
        );
        roles.extend(names.map(|name| (name, Role::Input)));
        let mut folders = vec![PathBuf::new()];
        for (name, mut stamp) in entries_in(&self.live)? {
            let role = roles.get(&*name).copied().unwrap_or(Role::Kept);
            let link = aside.join(&name);
            if stamp.is_none() {
                // Otherwise it could not be emptied once it is aside.
                match check_writable(&self.live.join(&name)) {
                    Err(gone) if gone.kind() == io::ErrorKind::NotFound => continue,
                    checked => checked.in_file(&self.name.join(&name))?,
                }
                fs::create_dir(link)?;
                folders.push(name.clone());
            } else if role == Role::Kept {
                match link_or_copy(&self.live.join(&name), &link) {
                    Err(gone) if gone.kind() == io::ErrorKind::NotFound => continue,
                    linked => linked.in_file(&self.name.join(&name))?,
                }
                stamp = Some(Stamp::of(&link.symlink_metadata()?));
            }
            journal.add(name, role, stamp);
        }
        for name in folders {
            match copy_access(&self.live.join(&name), &aside.join(&name)) {
                Err(gone) if gone.kind() == io::ErrorKind::NotFound => {}
                copied => copied?,
            }
            sync_folder(&aside.join(name))?;
        }
        witness::leave(&self.work)?;
        journal.write(&self.work.join("journal"))?;
        Ok(sync_folder(&self.rewriter.hidden)?)
    }

    fn exchange(&self) -> Result<()> {
        let aside = self.work.join("aside");
        self.rewriter.exchange(&aside, &self.live).map_err(cannot_swap).in_file(&self.name)
    }

    fn settle(&self, inputs: &[InputFile]) -> Result<()> {
        if self.rewriter.clear(&self.work).map_err(cannot_clear).in_file(&self.name)? {
            return Ok(());
        }
        inputs.iter().try_for_each(InputFile::check_unchanged)?;
        Err(refusal!("its files were changed meanwhile, so nothing was written"))
            .in_file(&self.name)
    }
}

impl Drop for Rewrite<'_> {
    fn drop(&mut self) {
        // If this fails, the next run clears up.
        let _ = self.work.exists().then(|| self.rewriter.clear(&self.work));
    }
}
