//! Adds keys to a table of points, or points to a table of keys.

mod geo;
mod mapping;
mod text;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub use geo::Geo;
pub use mapping::{Column, Direction, Mapping, Refusal, System};
pub use text::map_values;

use crate::output_file::OutputFile;
use crate::{InFile, Result, csv};

/// A table that columns are to be read from.
pub struct Table {
    /// `None` is standard input.
    path: Option<PathBuf>,
    options: csv::Options,
    threads: usize,
    /// A copy of a pipe's content, once that has had to be read twice.
    spool: Option<File>,
}

impl Table {
    pub fn new(path: Option<&Path>, options: csv::Options, threads: Option<NonZeroUsize>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            path: path.filter(|&path| path != "-").map(Path::to_owned),
            options,
            threads: threads.map_or(cores, |threads| cores.min(threads.get())),
            spool: None,
        }
    }

    /// The least and greatest finite value of each column, in the rows that have all of them.
    pub fn bounds(&mut self, columns: &[String]) -> Result<Vec<(f64, f64)>> {
        if !self.path.as_deref().is_some_and(Path::is_file) {
            let mut spool = tempfile::tempfile().in_file(&std::env::temp_dir())?;
            io::copy(&mut self.open()?, &mut spool).in_file(self.name())?;
            self.spool = Some(spool);
        }
        text::bounds(self.open()?, columns, &self.options, self.threads).in_file(self.name())
    }

    /// Writes the table, with the columns `added` that `mapping` makes from the columns `read`.
    pub fn extend(
        &self,
        mapping: &Mapping,
        read: &[String],
        added: &[String],
        output: Option<&Path>,
        force: bool,
    ) -> Result<()> {
        let input = self.open()?;
        let extend = |out: &mut (dyn Write + Send)| {
            text::extend(input, out, mapping, read, added, &self.options, self.threads)
        };
        match output.filter(|&path| path != "-") {
            Some(path) => {
                let mut file = OutputFile::create(path, force)?;
                extend(&mut file).in_file(self.name())?;
                file.finish()
            }
            None => extend(&mut io::stdout()).in_file(self.name()),
        }
    }

    fn name(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("standard input"))
    }

    fn open(&self) -> Result<Box<dyn Read + Send + '_>> {
        Ok(match (self.spool.as_ref(), &self.path) {
            (Some(mut spool), _) => {
                spool.rewind()?;
                Box::new(spool)
            }
            (None, Some(path)) => Box::new(File::open(path).in_file(path)?),
            (None, None) => Box::new(io::stdin()),
        })
    }
}
