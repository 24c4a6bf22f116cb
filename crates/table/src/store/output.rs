//! A file that appears only once it is whole.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use atomic_write_file::AtomicWriteFile;
use curvefold_base::{Error, InFile, Kind, Result, Setting, message, refusal};

use super::paths::explained;

const SYNC_BYTES: usize = 32 << 20;

/// On Linux it has no name until [`finish`](Self::finish), so even `kill -9` leaves nothing.
pub struct OutputFile {
    file: AtomicWriteFile,
    path: PathBuf,
    force: bool,
    unsynced_bytes: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl OutputFile {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        check_replaceable(path, force)?;
        // Through a link, the file that it points to is replaced, and the link stays.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = explained(AtomicWriteFile::open(target), path)?;
        Ok(Self { file, path: path.to_owned(), force, unsynced_bytes: 0, syncing: None })
    }

    /// `last_check` runs once the bytes are on disk, so that little can happen after it.
    pub fn finish(mut self, last_check: impl FnOnce() -> Result<()>) -> Result<()> {
        self.await_sync().and_then(|()| self.file.as_file().sync_all()).in_file(&self.path)?;
        check_replaceable(&self.path, self.force)?;
        last_check()?;
        self.file.commit().in_file(&self.path)
    }

    /// Sends the bytes to disk while more are made, so that `finish` need not wait for them all.
    fn write_behind(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced_bytes >= SYNC_BYTES
            && self.syncing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.await_sync()?;
            let file = self.file.as_file().try_clone()?;
            self.syncing = Some(thread::Builder::new().spawn(move || file.sync_data())?);
            self.unsynced_bytes = 0;
        }
        self.unsynced_bytes += bytes.len();
        self.file.write(bytes)
    }

    /// The system reports a failed sync only once, so its result must not be dropped.
    fn await_sync(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |sync| sync.join().expect("a sync does not panic"))
    }
}

/// A file whose errors name the output that it is part of.
pub struct NamedFile {
    pub file: File,
    pub name: PathBuf,
}

impl Write for NamedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| cannot_write(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

pub fn already_exists(path: &Path) -> Error {
    let message =
        message!(path.display(), " already exists; pass ", Setting::FORCE, " to replace it");
    Error::new(Kind::Io(io::ErrorKind::AlreadyExists, None), message)
}

fn check_replaceable(path: &Path, force: bool) -> Result<()> {
    match path.metadata() {
        Ok(existing) if !existing.is_file() => {
            Err(refusal!(path.display(), " is not a regular file; choose another output"))
        }
        Ok(_) if !force => Err(already_exists(path)),
        _ => Ok(()),
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_behind(bytes).map_err(|error| cannot_write(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| cannot_write(&self.path, error))
    }
}
