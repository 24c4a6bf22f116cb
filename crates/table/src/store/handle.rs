//! An open file or object that any number of threads read and write at once, each at its own position.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
#[cfg(unix)]
use std::os::unix::fs::FileExt;
#[cfg(windows)]
use std::os::windows::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use curvefold_base::{Error, Setting, message};
use curvefold_remote::Object;

#[derive(Clone, Debug)]
pub struct Handle {
    medium: Medium,
    position: u64,
}

#[derive(Clone, Debug)]
enum Medium {
    File(Arc<File>),
    Object(Object),
}

impl Handle {
    pub(super) fn new(file: File) -> Self {
        Self { medium: Medium::File(file.into()), position: 0 }
    }

    pub(super) fn of_object(object: Object) -> Self {
        Self { medium: Medium::Object(object), position: 0 }
    }

    pub fn at(&self, position: u64) -> Self {
        Self { medium: self.medium.clone(), position }
    }

    pub fn bytes(&self, start: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Read for Handle {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read = match &self.medium {
            #[cfg(unix)]
            Medium::File(file) => file.read_at(bytes, self.position),
            #[cfg(windows)]
            Medium::File(file) => file.seek_read(bytes, self.position),
            Medium::Object(object) => object.read_at(bytes, self.position),
        };
        read.inspect(|&count| self.position += count as u64)
    }
}

impl Write for Handle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &self.medium {
            #[cfg(unix)]
            Medium::File(file) => file.write_at(bytes, self.position),
            #[cfg(windows)]
            Medium::File(file) => file.seek_write(bytes, self.position),
            Medium::Object(_) => Err(io::ErrorKind::Unsupported.into()),
        };
        written.inspect(|&count| self.position += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => match &self.medium {
                Medium::File(file) => file.metadata()?.len().checked_add_signed(step),
                Medium::Object(object) => object.bytes().checked_add_signed(step),
            },
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// The folder for temporary files. They have no names, so they go with the process however it ends.
#[derive(Clone, Debug)]
pub struct Scratch(pub PathBuf);

impl Default for Scratch {
    fn default() -> Self {
        Self(std::env::temp_dir())
    }
}

impl Scratch {
    pub fn create(&self) -> io::Result<Handle> {
        tempfile::tempfile_in(&self.0).map(Handle::new)
    }

    /// The error for a temporary file that failed while it took the rows that memory could not.
    pub fn cannot_spill(&self, cause: impl Into<Error>) -> Error {
        let (folder, remedy) =
            (self.0.display(), message!(Setting::TEMP_DIR, " or raise ", Setting::MEMORY));
        cause.into().reworded(|cause| {
            message!("cannot spill rows to {folder}: ", cause, "; choose another ", remedy)
        })
    }
}
