//! Adds keys to a table of points, or points to a table of keys.

mod batches;
mod geo;
mod groups;
mod mapping;
mod recipe;
mod text;
mod values;

use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use geo::Geo;
use mapping::{Column, Refusal};
pub use mapping::{Direction, Mapping, System};
pub use recipe::Recipe;
pub use text::map_values;

use crate::csv::number::Marks;
use crate::format::{Format, ReadOptions, Table, files};
use crate::output_file::OutputFile;
use crate::threads::in_pool;
use crate::{InFile, Result, csv, names};

/// Makes the columns `added` from the columns `read`.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub mapping: &'a Mapping,
    pub read: &'a [String],
    pub added: &'a [String],
    /// What the footer is to say of the added column.
    pub recipe: Option<&'a Recipe>,
}

/// A file or a pipe that columns are to be read from.
pub struct Input {
    path: PathBuf,
    /// Parquet or Arrow IPC. CSV is opened for each pass, as its header depends on the job.
    table: Option<Table>,
    options: csv::Options,
    threads: usize,
    /// A copy of a pipe's content, once that has had to be read twice.
    spool: Option<Arc<File>>,
}

impl Input {
    pub fn new(
        path: Option<&Path>,
        options: csv::Options,
        threads: Option<NonZeroUsize>,
    ) -> Result<Self> {
        let path = path.unwrap_or(Path::new(files::STANDARD_INPUT)).to_owned();
        let paths = std::slice::from_ref(&path);
        let open = || Table::open(paths, &ReadOptions::default());
        let table = (!Format::are_csv(paths)?).then(open).transpose()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.map_or(cores, |threads| cores.min(threads.get()));
        Ok(Self { path, table, options, threads, spool: None })
    }

    /// What the footer says of a column of keys.
    pub fn recipe(&self, column: &str) -> Result<Option<Recipe>> {
        let Some(table) = &self.table else { return Ok(None) };
        let taken = batches::column_names(table);
        let column = &taken[names::find(&taken, column).in_file(self.name())?];
        Recipe::read(&table.description().metadata, column).in_file(self.name())
    }

    /// The least and greatest finite value of each column, in the rows that have all of them.
    pub fn bounds(&mut self, read: &[String]) -> Result<Vec<(f64, f64)>> {
        self.spool = self.spooled()?;
        let mut bounds = vec![(f64::INFINITY, f64::NEG_INFINITY); read.len()];
        let widen = |columns: &[Column]| {
            for ((lo, hi), column) in bounds.iter_mut().zip(columns) {
                for &value in column.floats().iter().filter(|value| value.is_finite()) {
                    (*lo, *hi) = (lo.min(value), hi.max(value));
                }
            }
        };
        match &self.table {
            None => text::scan(self.open()?, read, &self.options, self.threads, widen),
            Some(table) => batches::scan(table, read, self.marks(), widen),
        }
        .in_file(self.name())?;
        Ok(bounds
            .into_iter()
            .map(|(lo, hi)| if lo <= hi { (lo, hi) } else { (0.0, 0.0) })
            .collect())
    }

    /// Writes the table with more columns: in the format of the output's extension, or else as CSV.
    pub fn extend(&self, job: &Job, output: Option<&Path>, force: bool) -> Result<()> {
        let output = output.filter(|&path| path != "-");
        let format = match output.filter(|path| path.extension().is_some_and(|end| end != "txt")) {
            Some(path) => Format::of_output(path, "leave it off for CSV")?,
            None => Format::Csv,
        };
        let extend = |out: &mut (dyn Write + Send)| match &self.table {
            None if format == Format::Csv => {
                text::extend(self.open()?, out, job, &self.options, self.threads)
            }
            None => in_pool(self.threads, || {
                let (table, marks) = self.typed_csv(job)?;
                batches::extend(&table, out, format, job, marks)
            }),
            Some(table) => {
                in_pool(self.threads, || batches::extend(table, out, format, job, self.marks()))
            }
        };
        let Some(path) = output else { return extend(&mut io::stdout()).in_file(self.name()) };
        let mut file = OutputFile::create(path, force)?;
        extend(&mut file).in_file(self.name())?;
        file.finish()
    }

    fn name(&self) -> &Path {
        files::display_name(&self.path)
    }

    fn open(&self) -> Result<Box<dyn Read + Send>> {
        files::open(&self.path, self.spool.as_ref())
    }

    /// A pipe's content, so that it can be read twice.
    fn spooled(&self) -> Result<Option<Arc<File>>> {
        if self.spool.is_some() || !files::is_stream(&self.path) {
            return Ok(self.spool.clone());
        }
        let mut spool = tempfile::tempfile().in_file(&std::env::temp_dir())?;
        io::copy(&mut self.open()?, &mut spool).in_file(self.name())?;
        Ok(Some(Arc::new(spool)))
    }

    fn marks(&self) -> Marks {
        self.options.decimal.map_or(Marks::POINT, Marks::stated)
    }

    /// The table, and the marks to read its columns of text with.
    fn typed_csv(&self, job: &Job) -> Result<(Table, Marks)> {
        let mut options = ReadOptions {
            csv: self.options.clone(),
            wanted: job.read.to_vec(),
            piped: self.spool.clone(),
            ..Default::default()
        };
        // A token such as 1e3 is no number, and a key of 39 digits fits no type of number.
        if job.mapping.reads_keys_as_text() {
            options.csv.types.push((job.read[0].clone(), csv::Stated::Text));
        }
        let mut marks = self.marks();
        // Only numbers that are to stay text need the marks that the file shows.
        if options.csv.types.iter().any(|(_, stated)| *stated == csv::Stated::Text) {
            options.piped = self.spooled()?;
            let input = files::open(&self.path, options.piped.as_ref())?;
            marks = csv::Reader::open(input, job.read, &self.options)?.marks;
        }
        Ok((Table::open(std::slice::from_ref(&self.path), &options)?, marks))
    }
}
