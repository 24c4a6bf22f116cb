//! Several files read as one table, in batches of a bounded size.

use std::path::{Path, PathBuf};

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, UInt32Array};
use arrow_schema::{FieldRef, SchemaRef};
use arrow_select::take::take;
use curvefold_base::{InFile, Result, Stage, Watch, refusal};
use curvefold_order::types::{leaf_count, working_schema};
use curvefold_order::{Axes, Sample, Sampler, ZoneMap, size};

use super::merge::merge;
use crate::format::{
    Batches, Description, Format, Opened, Part, Request, Source, batch_bytes, catch_panics, int96,
};
use crate::store::InputFile;
use crate::threads::run_each;

const BATCH_ROWS: u64 = 32_768;

pub struct Table {
    /// That of the first file.
    pub format: Format,
    pub description: Description,
    pub parts: Vec<Part>,
    /// For each file, if they were asked for and every file has statistics.
    pub zones: Option<Result<Vec<ZoneMap>>>,
    /// Each file's name, the number of its first part, and its source.
    files: Vec<(PathBuf, usize, Box<dyn Source>)>,
    batch_bytes: u64,
}

/// Reads some of a table's columns, in working types.
pub struct Columns<'a> {
    table: &'a Table,
    positions: Vec<usize>,
    pub schema: SchemaRef,
}

impl Table {
    pub(super) fn new(file: &InputFile, format: Format, opened: Opened) -> Self {
        let Opened { description, parts, zones, source, .. } = opened;
        let (files, batch_bytes) =
            (vec![(file.name().into(), 0, source)], batch_bytes(leaf_count(&description.fields)));
        let zones = zones.map(|zones| Ok(vec![zones.in_file(file.name())?]));
        Self { format, description, parts, zones, files, batch_bytes }
    }

    pub(super) fn add(&mut self, file: &InputFile, opened: Opened) -> Result<()> {
        merge(&mut self.description, &opened.description, &self.files[0].0)?;
        self.zones = self.zones.take().zip(opened.zones).map(|(all, more)| {
            let mut all = all?;
            all.push(more.in_file(file.name())?);
            Ok(all)
        });
        self.files.push((file.name().into(), self.parts.len(), opened.source));
        self.parts.extend(opened.parts);
        Ok(())
    }

    pub fn first_file(&self) -> &Path {
        &self.files[0].0
    }

    pub fn rows(&self) -> u64 {
        self.parts.iter().map(|part| part.rows).sum()
    }

    pub fn all_columns(&self) -> Columns<'_> {
        let positions = Vec::from_iter(0..self.description.fields.len());
        Columns { table: self, positions, schema: working_schema(&self.description.schema()) }
    }

    /// Top-level columns, by ascending position.
    pub fn columns(&self, positions: Vec<usize>) -> Result<Columns<'_>> {
        let schema = working_schema(&self.description.schema().project(&positions)?);
        Ok(Columns { table: self, positions, schema })
    }

    /// `readers` is the most parts that may be read at once.
    pub fn sample(&self, axes: Axes, readers: usize, watch: &Watch) -> Result<Sample> {
        watch.start(Stage::Sampling, self.rows());
        let columns = self.columns(axes.top_columns(&self.description.schema()))?;
        let sampler = Sampler::new(axes, &columns.schema, self.rows())?;
        let starts =
            self.parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + part.rows)));
        let starts = Vec::from_iter(starts);
        run_each(self.parts.len(), readers, |part| {
            let (start, rows) = (starts[part], self.parts[part].rows);
            sampler.draw(start..start + rows, |wanted| columns.read(part, Some(wanted)))?;
            watch.advance(rows)
        })?;
        sampler.finish()
    }

    /// The part's batches as its source gives them, and its file's name.
    pub(super) fn read_as_stored(
        &self,
        part: usize,
        columns: &[usize],
        rows: Option<&[u64]>,
        keeps_dictionaries: bool,
    ) -> Result<(Batches<'_>, &Path)> {
        let (path, first_part, source) =
            &self.files[self.files.partition_point(|file| file.1 <= part) - 1];
        let row_bytes = self.parts[part].bytes / self.parts[part].rows.max(1);
        let batch_rows = (self.batch_bytes / row_bytes.max(1)).clamp(1, BATCH_ROWS) as usize;
        let request = Request { columns, rows, batch_rows, keeps_dictionaries };
        let mut batches = catch_panics(|| source.read(part - first_part, request)).in_file(path)?;
        let next = move || catch_panics(|| batches.next().transpose()).in_file(path).transpose();
        Ok((Box::new(std::iter::from_fn(next)), path))
    }
}

impl Columns<'_> {
    /// All of a part's rows, or some by ascending position.
    pub fn read(&self, part: usize, rows: Option<&[u64]>) -> Result<Batches<'_>> {
        let (mut batches, path) = self.table.read_as_stored(part, &self.positions, rows, false)?;
        let mut left = rows.map_or(self.table.parts[part].rows, |rows| rows.len() as u64);
        let miscounted = || refusal!("its rows do not match their stated count");
        // The rest of a batch that was too large, and the rows that its next slice might have.
        let mut rest: Option<(RecordBatch, usize)> = None;
        let mut next = move || {
            let (batch, wanted, is_slice) = match rest.take() {
                Some((batch, wanted)) => (batch, wanted, true),
                None => match batches.next().transpose()? {
                    Some(batch) => (batch, BATCH_ROWS as usize, false),
                    None if std::mem::take(&mut left) == 0 => return Ok(None),
                    None => return Err(miscounted()),
                },
            };
            let mut count = wanted.min(batch.num_rows());
            while count > 1
                && size::of_rows(&batch, 0..count) as u64 > self.table.batch_bytes * 3 / 2
            {
                count /= 2;
            }
            if count < batch.num_rows() {
                rest = Some((
                    batch.slice(count, batch.num_rows() - count),
                    (2 * count).min(BATCH_ROWS as usize),
                ));
            }
            left = left.checked_sub(count as u64).ok_or_else(miscounted)?;
            self.in_working_types(&batch.slice(0, count), is_slice || rest.is_some()).map(Some)
        };
        Ok(Box::new(std::iter::from_fn(move || catch_panics(&mut next).in_file(path).transpose())))
    }

    fn in_working_types(&self, batch: &RecordBatch, is_slice: bool) -> Result<RecordBatch> {
        let rows = batch.num_rows();
        let convert = |(array, field): (&ArrayRef, &FieldRef)| match is_slice
            && field.data_type().is_nested()
        {
            // A slice of a list still has all the items, and would convert them all.
            true => int96::convert(
                &take(array, &UInt32Array::from_iter_values(0..rows as u32), None)?,
                field.data_type(),
            ),
            false => int96::convert(array, field.data_type()),
        };
        let columns =
            batch.columns().iter().zip(self.schema.fields()).map(convert).collect::<Result<_>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), columns, &options)?)
    }
}
