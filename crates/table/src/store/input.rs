//! A file to be read, which must stay as it was when it was found.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use curvefold_base::{InFile, Result, refusal};

use super::handle::{Handle, Scratch};
use super::paths::{STANDARD_STREAM, explained};

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// The device and the inode, where the system has them.
    pub identity: Option<(u64, u64)>,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            Some((metadata.dev(), metadata.ino()))
        };
        #[cfg(not(unix))]
        let identity = None;
        Self { identity, bytes: metadata.len(), modified: metadata.modified().ok() }
    }
}

#[derive(Clone, Debug)]
pub struct InputFile {
    pub path: PathBuf,
    /// `None` for standard input, a pipe or a device, which can be read only once.
    pub stamp: Option<Stamp>,
    /// Such a stream's content, once that has had to be read twice.
    copy: Option<Handle>,
}

impl InputFile {
    pub fn find(path: &Path) -> Result<Self> {
        let metadata =
            (path != STANDARD_STREAM).then(|| explained(path.metadata(), path)).transpose()?;
        let stamp = metadata.filter(|kind| kind.is_file() || kind.is_dir()).as_ref().map(Stamp::of);
        Ok(Self { path: path.to_owned(), stamp, copy: None })
    }

    /// A table that is in no file of the user's.
    pub fn unsaved(copy: Option<Handle>) -> Self {
        Self { path: "the table".into(), stamp: None, copy }
    }

    /// What messages call it.
    pub fn name(&self) -> &Path {
        if self.path == *STANDARD_STREAM { Path::new("standard input") } else { &self.path }
    }

    /// 0 for a stream.
    pub fn bytes(&self) -> u64 {
        self.stamp.map_or(0, |stamp| stamp.bytes)
    }

    /// For reading at any position, which a stream allows only once it has been copied.
    pub fn open(&self) -> Result<Handle> {
        if let Some(copy) = &self.copy {
            return Ok(copy.at(0));
        }
        let file = File::open(&self.path);
        self.check_unchanged()?;
        file.map(Handle::new).in_file(&self.path)
    }

    pub fn read_from_start(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match &self.copy {
            Some(copy) => Box::new(copy.at(0)),
            None if self.path == *STANDARD_STREAM => Box::new(io::stdin()),
            None => Box::new(File::open(&self.path).in_file(&self.path)?),
        })
    }

    /// Lets a stream be read from its start again and again.
    pub fn keep_copy(&mut self, scratch: &Scratch) -> Result<()> {
        if self.stamp.is_none() && self.copy.is_none() {
            let mut copy = scratch.create().in_file(&scratch.0)?;
            io::copy(&mut self.read_from_start()?, &mut copy).in_file(self.name())?;
            self.copy = Some(copy);
        }
        Ok(())
    }

    pub fn check_unchanged(&self) -> Result<()> {
        let now = || self.path.metadata().ok().as_ref().map(Stamp::of);
        if self.stamp.is_none() || self.stamp == now() {
            return Ok(());
        }
        let refusal = refusal!(
            "it was changed or removed while it was being read, so nothing was written; \
            run this again once its writer has finished"
        );
        Err(refusal).in_file(&self.path)
    }
}
