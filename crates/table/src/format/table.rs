//! Several files read as one table.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{DataType, SchemaRef, TimeUnit};

use super::csv::CsvSource;
use super::description::Leaf;
use super::dictionary::Dictionary;
use super::files;
use super::guard::decoding;
use super::types::{convert, leaf_arrays, leaf_types, retyped, working_schema};
use super::{Batches, Description, Format, Part, ReadOptions, Request, Source, int96};
use crate::{Error, InFile, Result};

const BATCH_BYTES: u64 = 2 << 20;
const BATCH_ROWS: u64 = 32_768;
/// The most that the table's dictionaries hold together.
const DICTIONARY_BYTES: usize = 16 << 20;

pub struct Table {
    format: Format,
    description: Description,
    schema: SchemaRef,
    files: Vec<(PathBuf, Box<dyn Source>)>,
    parts: Vec<Part>,
    /// For each part, its file and its number there.
    places: Vec<(usize, usize)>,
}

impl Table {
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let [first, rest @ ..] = paths else {
            return Err(Error::Usage("there is no input".into()));
        };
        let (format, source, rest): (_, Box<dyn Source>, _) = if Format::are_csv(paths)? {
            let source = CsvSource::open(paths, options).in_file(files::display_name(first))?;
            (Format::Csv, Box::new(source), &[][..])
        } else {
            let (format, source) = Format::open(first, options).in_file(first)?;
            (format, source, rest)
        };
        let mut description = source.description().clone();
        let mut files = vec![(first.clone(), source)];
        for path in rest {
            let (_, source) = Format::open(path, options).in_file(path)?;
            description.merge(source.description(), first).in_file(path)?;
            files.push((path.clone(), source));
        }
        let (places, parts) = (files.iter().enumerate())
            .flat_map(|(file, (_, source))| {
                source.parts().iter().enumerate().map(move |(number, &part)| ((file, number), part))
            })
            .unzip();
        let schema = working_schema(&description.schema());
        let mut table = Self { format, description, schema, files, parts, places };
        if table.parts.iter().try_fold(0u64, |rows, part| rows.checked_add(part.rows)).is_none() {
            return Err(Error::Data("the input is damaged: it claims 2^64 rows or more".into()));
        }
        table.settle_types(options.part_of.as_ref())?;
        Ok(table)
    }

    /// The format of the first file.
    pub fn format(&self) -> Format {
        self.format
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The schema of the batches, which have working types.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn rows(&self) -> u64 {
        self.parts.iter().map(|part| part.rows).sum()
    }

    /// The memory that stays in use while the table is open.
    pub fn footer_bytes(&self) -> usize {
        let footers = self.files.iter().map(|(_, source)| source.footer_bytes());
        footers.chain(self.description.dictionaries.values().map(Dictionary::bytes)).sum()
    }

    /// Every row and column of a part.
    pub fn read(&self, part: usize) -> Result<Batches<'_>> {
        self.select(part, &Vec::from_iter(0..self.schema.fields().len()), None)
    }

    /// Some columns of a part, and some rows or all, each by ascending position.
    pub fn select(
        &self,
        part: usize,
        columns: &[usize],
        rows: Option<&[u64]>,
    ) -> Result<Batches<'_>> {
        let path = &self.files[self.places[part].0].0;
        let schema = Arc::new(self.schema.project(columns)?);
        let mut batches = self.read_as_stored(part, columns, rows)?;
        let mut left = rows.map_or(self.parts[part].rows, |rows| rows.len() as u64);
        let miscounted = || Error::Data("its rows do not match their stated count".into());
        let mut next = move || {
            let Some(batch) = batches.next().transpose()? else {
                return if std::mem::take(&mut left) == 0 { Ok(None) } else { Err(miscounted()) };
            };
            left = left.checked_sub(batch.num_rows() as u64).ok_or_else(miscounted)?;
            let columns = batch.columns().iter().zip(schema.fields());
            let columns = columns.map(|(array, field)| convert(array, field.data_type()));
            let columns = columns.collect::<Result<_>>()?;
            let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
            Ok(Some(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?))
        };
        Ok(Box::new(std::iter::from_fn(move || decoding(&mut next).in_file(path).transpose())))
    }

    fn read_as_stored(
        &self,
        part: usize,
        columns: &[usize],
        rows: Option<&[u64]>,
    ) -> Result<Batches<'_>> {
        let (file, number) = self.places[part];
        let (path, source) = &self.files[file];
        let row_bytes = self.parts[part].bytes / self.parts[part].rows.max(1);
        let batch_rows = (BATCH_BYTES / row_bytes.max(1)).clamp(1, BATCH_ROWS) as usize;
        let request = Request { columns, rows, batch_rows };
        let mut batches = decoding(|| source.read(number, request)).in_file(path)?;
        let batches =
            std::iter::from_fn(move || decoding(|| batches.next().transpose()).transpose());
        Ok(Box::new(batches.flat_map(move |batch| {
            match batch.in_file(path) {
                Ok(batch) => (0..batch.num_rows())
                    .step_by(batch_rows)
                    .map(|start| Ok(batch.slice(start, batch_rows.min(batch.num_rows() - start))))
                    .collect(),
                Err(error) => vec![Err(error)],
            }
        })))
    }

    /// Reads the few columns whose type depends on their values: dictionaries and INT96.
    fn settle_types(&mut self, whole: Option<&Description>) -> Result<()> {
        let mut dictionaries = HashMap::new();
        for (column, field) in self.description.fields.iter().enumerate() {
            for (leaf, data_type) in leaf_types(field.data_type()).into_iter().enumerate() {
                if let DataType::Dictionary(_, values) = data_type {
                    dictionaries.insert((column, leaf), Dictionary::new(values)?);
                }
            }
        }
        let mut leaves: Vec<Leaf> =
            dictionaries.keys().chain(&self.description.int96).copied().collect();
        leaves.sort_unstable();
        let mut nanoseconds = Vec::new();
        for leaf @ (column, position) in leaves {
            'parts: for part in 0..self.parts.len() {
                for batch in self.read_as_stored(part, &[column], None)? {
                    let array = &leaf_arrays(batch?.column(0))[position];
                    if let Some(dictionary) = dictionaries.get_mut(&leaf) {
                        dictionary.extend(array)?;
                        if dictionaries.values().map(Dictionary::bytes).sum::<usize>()
                            > DICTIONARY_BYTES
                        {
                            dictionaries.remove(&leaf);
                            break 'parts;
                        }
                    } else if int96::needs_nanoseconds(array) {
                        nanoseconds.push(leaf);
                        break 'parts;
                    }
                }
            }
        }
        self.description.fields = self.description.map_leaves(|leaf, field| {
            let settled = match field.data_type() {
                DataType::Timestamp(_, zone) if nanoseconds.contains(&leaf) => {
                    DataType::Timestamp(TimeUnit::Nanosecond, zone.clone())
                }
                DataType::Dictionary(index, values) => {
                    let index = dictionaries.get(&leaf).map(|all| all.index_type(index));
                    DataType::Dictionary(index.unwrap_or(DataType::Int32).into(), values.clone())
                }
                other => other.clone(),
            };
            retyped(field, settled)
        });
        if let Some(whole) = whole {
            self.description.widen(whole);
        }
        self.description.dictionaries = Arc::new(dictionaries);
        self.schema = working_schema(&self.description.schema());
        Ok(())
    }
}
