//! A file or an object to be read, which must stay as it was when it was found.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use curvefold_base::{Error, InFile, Result};
use curvefold_remote::Object;
use serde::{Deserialize, Serialize};

use super::handle::{Handle, Scratch};
use super::paths::{STANDARD_STREAM, explained};

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// For an object, its URL without secrets.
    pub path: PathBuf,
    /// `None` for standard input, a pipe or a device, which can be read only once.
    pub stamp: Option<Stamp>,
    /// Such a stream's content, once that has had to be read twice.
    copy: Option<Handle>,
    pub object: Option<Object>,
}

impl InputFile {
    pub fn find(path: &Path) -> Result<Self> {
        let metadata =
            (path != STANDARD_STREAM).then(|| explained(path.metadata(), path)).transpose()?;
        let stamp = metadata.filter(|kind| kind.is_file() || kind.is_dir()).as_ref().map(Stamp::of);
        Ok(Self { path: path.to_owned(), stamp, copy: None, object: None })
    }

    pub fn of_object(object: Object) -> Self {
        let stamp = Some(Stamp { identity: None, bytes: object.bytes(), modified: None });
        Self { path: object.name().into(), stamp, copy: None, object: Some(object) }
    }

    /// Copies an object whose server gives only the whole.
    pub fn with_ranges(mut self, scratch: &Scratch) -> Result<Self> {
        if let Some(object) = self.object.take_if(|object| !object.has_ranges()) {
            let mut copy = scratch.create().in_file(&scratch.0)?;
            object.copy_to(&mut copy).in_file(&scratch.0)?;
            self.copy = Some(copy);
        }
        Ok(self)
    }

    /// A table that is in no file of the user's.
    pub fn unsaved(copy: Option<Handle>) -> Self {
        Self { path: "the table".into(), stamp: None, copy, object: None }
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
        if let Some(handle) = self.own_handle() {
            return Ok(handle);
        }
        let file = File::open(&self.path);
        self.check_unchanged()?;
        file.map(Handle::new).in_file(&self.path)
    }

    /// `None` for what is opened by its path.
    fn own_handle(&self) -> Option<Handle> {
        self.copy.as_ref().map(|copy| copy.at(0)).or(self.object.clone().map(Handle::of_object))
    }

    pub fn read_from_start(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self.own_handle() {
            Some(handle) => Box::new(handle),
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

    /// It makes no request, so of an object it tells only what reading has met.
    pub fn check_unchanged(&self) -> Result<()> {
        let now = || self.path.metadata().ok().as_ref().map(Stamp::of);
        match &self.object {
            Some(object) => object.failure().cloned().map_or(Ok(()), Err),
            None if self.stamp.is_none() || self.copy.is_some() || self.stamp == now() => Ok(()),
            None => Err(Error::changed()).in_file(&self.path),
        }
    }

    /// A failed request looks to a decoder like damage.
    pub fn explain(&self, error: Error) -> Error {
        self.object.as_ref().and_then(Object::failure).cloned().unwrap_or(error)
    }
}

/// Tells the stores which range of each file is to be read next, in turn.
pub fn read_ahead<'a>(ranges: impl IntoIterator<Item = (&'a InputFile, Range<u64>)>) {
    let objects =
        ranges.into_iter().filter_map(|(file, range)| Some((file.object.as_ref()?, vec![range])));
    curvefold_remote::read_ahead(objects);
}
