//! Where a job's files go. Nothing shows until all are whole and no input has changed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use curvefold_base::threads::lock;
use curvefold_base::{InFile, Result, Watch};

use super::listing::Listing;
use super::open::Dataset;
use super::{managed, sidecars};
use crate::store::OutputFile;

pub type Output<'a> = Box<dyn Write + Send + 'a>;

pub trait Commit: Sync {
    /// The refusals that have to wait for the inputs' footers.
    fn begin(&self, _: &Dataset) -> Result<()> {
        Ok(())
    }

    /// Starts the next file of a partition.
    fn create(&self, partition: &Path) -> Result<Output<'_>>;

    /// Publishes the files, and gives their paths. Dropping a commit instead leaves no trace.
    fn finish(self: Box<Self>, inputs: &Listing, watch: &Watch) -> Result<Vec<PathBuf>>;
}

pub struct StandardOutput;

impl Commit for StandardOutput {
    fn create(&self, _: &Path) -> Result<Output<'_>> {
        Ok(Box::new(io::stdout()))
    }

    fn finish(self: Box<Self>, inputs: &Listing, _: &Watch) -> Result<Vec<PathBuf>> {
        inputs.check_unchanged().map(|()| Vec::new())
    }
}

/// It takes a single file.
pub struct FileCommit {
    path: PathBuf,
    file: Mutex<OutputFile>,
}

impl FileCommit {
    pub fn new(path: &Path, force: bool) -> Result<Self> {
        managed::refuse_replacing(path)?;
        Ok(Self { path: path.to_owned(), file: Mutex::new(OutputFile::create(path, force)?) })
    }
}

impl Write for &FileCommit {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.file).flush()
    }
}

impl Commit for FileCommit {
    fn create(&self, _: &Path) -> Result<Output<'_>> {
        Ok(Box::new(self))
    }

    fn finish(self: Box<Self>, inputs: &Listing, watch: &Watch) -> Result<Vec<PathBuf>> {
        self.file.into_inner()?.finish(|| {
            watch.check().and_then(|()| inputs.check_unchanged())?;
            sidecars::remove(&self.path).in_file(&self.path)
        })?;
        Ok(vec![self.path])
    }
}
