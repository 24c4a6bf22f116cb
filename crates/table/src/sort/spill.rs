//! Bytes in a temporary file, which any number of threads write and read at once.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use curvefold_base::Result;

use crate::store::{Handle, Scratch};

pub struct Spill {
    /// It is made at the first write.
    file: OnceLock<Handle>,
    /// The bytes of it that are spoken for.
    end: AtomicU64,
    scratch: Scratch,
}

impl Spill {
    pub fn new(scratch: &Scratch) -> Self {
        Self { file: OnceLock::new(), end: 0.into(), scratch: scratch.clone() }
    }

    /// Gives the position of the bytes.
    pub fn write(&self, bytes: &[u8]) -> Result<u64> {
        let start = self.end.fetch_add(bytes.len() as u64, Relaxed);
        let written = self.file().and_then(|file| file.at(start).write_all(bytes));
        written.map(|()| start).map_err(|cause| self.scratch.cannot_spill(cause))
    }

    pub fn read(&self, start: u64, length: usize) -> Result<Vec<u8>> {
        let bytes = self.file().and_then(|file| file.bytes(start, length));
        bytes.map_err(|cause| self.scratch.cannot_spill(cause))
    }

    /// If two threads make one, the second is dropped.
    fn file(&self) -> std::io::Result<&Handle> {
        match self.file.get() {
            Some(file) => Ok(file),
            None => self.scratch.create().map(|made| self.file.get_or_init(|| made)),
        }
    }
}
