//! Adds keys to a file of points, or points to a file of keys.

use std::num::NonZeroUsize;
use std::path::Path;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use curvefold_base::{InFile, Result, Setting, Watch, names, refusal, usage};
use curvefold_csv::number::Notation;
use curvefold_csv::{Options, Reader, Stated};
use curvefold_remote::{StoreOptions, Stores, is_url, shown};

use super::culprit;
use super::options::streaming_stores;
use crate::dataset::{
    Commit, Dataset, FileCommit, Listing, ObjectCommit, OpenOptions, Output, Search,
    StandardOutput, Table,
};
use crate::format::Format;
use crate::format::csv::{self, CsvOptions};
use crate::keys::{Addition, Recipe, batches, text};
use crate::store::paths::STANDARD_STREAM;
use crate::store::{InputFile, Scratch};
use crate::threads::{at_most, in_pool};

/// A file or a pipe that columns are to be read from.
pub struct KeyInput<'a> {
    listing: Listing,
    /// Parquet or Arrow IPC. CSV is opened for each pass, as its header depends on the job.
    table: Option<Table>,
    options: Options,
    scratch: Scratch,
    stores: Stores,
    threads: usize,
    watch: &'a Watch,
}

impl<'a> KeyInput<'a> {
    pub fn open(
        path: Option<&Path>,
        options: Options,
        threads: Option<NonZeroUsize>,
        stores: &StoreOptions,
        watch: &'a Watch,
    ) -> Result<Self> {
        let threads = at_most(threads.map(usize::from));
        let (stores, scratch) = (streaming_stores(stores, threads, watch), Scratch::default());
        let listing = match path.unwrap_or(Path::new(STANDARD_STREAM)) {
            url if is_url(url) => {
                let listing = Listing::find_with(
                    &[url.into()],
                    &Search { stores: stores.clone(), ..Search::default() },
                    watch,
                )?;
                if listing.first().file.path != shown(url) {
                    return Err(refusal!("it is a folder; name one file")).in_file(&shown(url));
                }
                listing
            }
            path => Listing::of_file(path, watch)?,
        };
        let mut input = Self { listing, table: None, options, scratch, stores, threads, watch };
        if input.listing.first().format != Format::Csv {
            input.table = Some(input.open_table(CsvOptions::default())?);
        }
        Ok(input)
    }

    fn open_table(&self, csv: CsvOptions) -> Result<Table> {
        in_pool(self.threads, || {
            let mut dataset = Dataset::open(
                &self.listing,
                &OpenOptions { csv, ..OpenOptions::default() },
                self.watch,
            )?;
            dataset.settle_types(&[], self.watch).map(|()| dataset.into_table())
        })
        .map_err(|error| self.file().explain(error))
    }

    fn file(&self) -> &InputFile {
        &self.listing.first().file
    }

    fn reader(&self, read: &[String]) -> Result<Reader<'_>> {
        self.listing.read_ahead();
        csv::reader(self.file(), read, &self.options, &self.scratch, self.watch)
    }

    /// The number of axes that these columns have, a geometry being two.
    pub fn axes(&self, read: &[String]) -> Result<usize> {
        self.table
            .as_ref()
            .map_or(Ok(read.len()), |table| batches::axes(table, read))
            .in_file(self.file().name())
    }

    /// What the file says of how a column of keys was made.
    pub fn recipe(&self, column: &str) -> Result<Option<Recipe>> {
        let Some(Table { description, .. }) = &self.table else { return Ok(None) };
        let (taken, name) = (description.names(), self.file().name());
        Recipe::read(&description.metadata, taken[names::find(&taken, column).in_file(name)?])
            .in_file(name)
    }

    /// The least and greatest finite value of each column, in the rows that have all of them.
    pub fn bounds(&mut self, read: &[String]) -> Result<Vec<(f64, f64)>> {
        self.listing.keep_copies(&self.scratch)?;
        let mut bounds = vec![(f64::INFINITY, f64::NEG_INFINITY); self.axes(read)?];
        let widen = |columns: &[ArrayRef]| {
            for ((lo, hi), column) in bounds.iter_mut().zip(columns) {
                for &value in column
                    .as_primitive::<Float64Type>()
                    .values()
                    .iter()
                    .filter(|value| value.is_finite())
                {
                    (*lo, *hi) = (lo.min(value), hi.max(value));
                }
            }
        };
        match &self.table {
            None => self
                .reader(read)
                .and_then(|reader| text::scan(reader, &self.options, self.threads, widen)),
            Some(table) => batches::scan(table, read, self.stated_notation(), widen),
        }
        .map_err(|error| self.file().explain(error))
        .in_file(self.file().name())?;
        Ok(bounds
            .into_iter()
            .map(|(lo, hi)| if lo <= hi { (lo, hi) } else { (0.0, 0.0) })
            .collect())
    }

    /// Writes the table with more columns: in the format of the output's extension, or else as CSV.
    pub fn extend(mut self, addition: &Addition, output: Option<&Path>, force: bool) -> Result<()> {
        if addition.mapping.takes_degrees() {
            self.options.coordinates = addition.read.to_vec();
        }
        // A token such as 1e3 is no number, u4pr is no unit, and a key of 39 digits fits no type.
        if addition.mapping.reads_keys_as_text() {
            self.options.types.push((addition.read[0].clone(), Stated::Text));
        }
        let output = output.filter(|&path| path != STANDARD_STREAM);
        let format = match output.filter(|path| path.extension().is_some_and(|end| end != "txt")) {
            Some(path) => Format::of_output(path, "leave it off for CSV")?,
            None => Format::Csv,
        };
        let commit: Box<dyn Commit> = match output {
            Some(url) if is_url(url) => match self.stores.to_write(url)? {
                place if place.is_folder() => {
                    return Err(usage!(Setting::OUTPUT, " must name one file, not a folder"));
                }
                place => Box::new(ObjectCommit::new(place, force)?),
            },
            Some(path) => Box::new(FileCommit::new(path, force)?),
            None => Box::new(StandardOutput),
        };
        let written =
            self.write(addition, format, commit.create(Path::new(""))?).in_file(self.file().name());
        written.map_err(|error| culprit::explain(error, &self.listing, self.watch))?;
        commit.finish(&self.listing, self.watch).map(drop)
    }

    fn write(&mut self, addition: &Addition, format: Format, mut out: Output) -> Result<()> {
        let (table, notation) = match self.table.take() {
            Some(table) => (table, self.stated_notation()),
            None if format != Format::Csv => self.typed_csv(addition)?,
            None => {
                return text::extend(
                    self.reader(addition.read)?,
                    &mut out,
                    addition,
                    &self.options,
                    self.threads,
                );
            }
        };
        in_pool(self.threads, || {
            batches::extend(&table, out, format, addition, notation, self.watch)
        })
    }

    fn stated_notation(&self) -> Notation {
        self.options.decimal.map_or(Notation::POINT, Notation::stated)
    }

    /// The table, and the notation to read its columns of text with.
    fn typed_csv(&mut self, addition: &Addition) -> Result<(Table, Notation)> {
        let csv = CsvOptions {
            stated: self.options.clone(),
            wanted: addition.read.to_vec(),
            ..CsvOptions::default()
        };
        let mut notation = self.stated_notation();
        // Only numbers that are to stay text need the notation that the file shows.
        if csv.stated.types.iter().any(|(_, stated)| *stated == Stated::Text) {
            self.listing.keep_copies(&csv.scratch)?;
            notation = self.reader(addition.read)?.notation;
        }
        Ok((self.open_table(csv)?, notation))
    }
}
