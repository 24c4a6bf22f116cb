//! A file that appears only once it is whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, InFile, Result};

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
        let file = AtomicWriteFile::open(target).in_file(path)?;
        Ok(Self { file, path: path.to_owned(), force, unsynced_bytes: 0, syncing: None })
    }

    pub fn finish(mut self) -> Result<()> {
        self.await_sync().in_file(&self.path)?;
        check_replaceable(&self.path, self.force)?;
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

    fn name_in(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display()))
    }
}

fn check_replaceable(path: &Path, force: bool) -> Result<()> {
    match path.metadata() {
        Ok(existing) if !existing.is_file() => Err(Error::Data(format!(
            "{} is not a regular file; choose another output",
            path.display()
        ))),
        Ok(_) if !force => Err(Error::exists(path)),
        _ => Ok(()),
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_behind(bytes).map_err(|error| self.name_in(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.name_in(error))
    }
}
