//! A file that appears only once it is whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, InFile, Result};

/// On Linux it has no name until [`finish`](Self::finish), so even `kill -9` leaves nothing.
pub struct OutputFile {
    file: AtomicWriteFile,
    path: PathBuf,
    force: bool,
}

impl OutputFile {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        check_replaceable(path, force)?;
        // Through a link, the file that it points to is replaced, and the link stays.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = AtomicWriteFile::open(target).in_file(path)?;
        Ok(Self { file, path: path.to_owned(), force })
    }

    pub fn finish(self) -> Result<()> {
        check_replaceable(&self.path, self.force)?;
        self.file.commit().in_file(&self.path)
    }

    fn name_in(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display()))
    }
}

fn check_replaceable(path: &Path, force: bool) -> Result<()> {
    let refusal = match path.metadata() {
        Ok(existing) if !existing.is_file() => "is not a regular file; choose another output",
        Ok(_) if !force => "already exists; pass --force to replace it",
        _ => return Ok(()),
    };
    Err(Error::Data(format!("{} {refusal}", path.display())))
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.name_in(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.name_in(error))
    }
}
