//! Arrow IPC. Files and streams are read; files are written.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader, UInt64Array};
use arrow_ipc::CompressionType;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_schema::{DataType, Schema, SchemaRef};
use arrow_select::{concat::concat_batches, take::take_record_batch};
use parquet::basic::Compression as Codec;

use super::description::Leaf;
use super::dictionary::Dictionary;
use super::ipc_lengths::{damaged, largest_batch};
use super::types::{convert, convert_leaves, leaf_types, retyped};
use super::{
    Batches, Description, Group, Metadata, Part, ReadOptions, Request, Sink, Source, WriteOptions,
    size,
};
use crate::{Error, Result};

pub const MAGIC: &[u8] = b"ARROW1";
/// Batches are joined into parts of this size, as opening a part reads the footer again.
const PART_BYTES: u64 = 32 << 20;

pub struct IpcSource {
    path: PathBuf,
    is_stream: bool,
    description: Description,
    parts: Vec<Part>,
    /// For each part, its first batch and its number of batches.
    batches: Vec<(usize, usize)>,
}

impl IpcSource {
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let check = |bytes: u64| match options.largest_piece {
            Some(limit) if bytes > limit => Err(Error::Data(format!(
                "it has a record batch of {} MB, which must be read whole; raise --memory, or \
                 write the file in smaller batches",
                bytes / 1_000_000
            ))),
            _ => Ok(()),
        };
        let mut file = File::open(path)?;
        let mut magic = [0; MAGIC.len()];
        file.read_exact(&mut magic).map_err(|_| damaged())?;
        let is_stream = magic != MAGIC;
        check(largest_batch(&file, is_stream)?)?;
        // Only the batches themselves say how many rows they have.
        let reader = reader(path, is_stream, 0, None)?;
        let description = Description::new(&reader.schema());
        let (mut parts, mut batches) = (Vec::<Part>::new(), Vec::new());
        for (number, batch) in reader.enumerate() {
            let batch = batch?;
            if parts.last().is_none_or(|part| !is_stream && part.bytes >= PART_BYTES) {
                parts.push(Part::default());
                batches.push((number, 0));
            }
            let last = parts.len() - 1;
            let bytes = size::of_batch(&batch) as u64;
            let held = bytes.min(batch.get_array_memory_size() as u64);
            check(held)?;
            parts[last].rows += batch.num_rows() as u64;
            parts[last].bytes += bytes;
            parts[last].reader_bytes = parts[last].reader_bytes.max(2 * held);
            batches[last].1 += 1;
        }
        Ok(Self { path: path.to_owned(), is_stream, description, parts, batches })
    }
}

pub fn metadata(path: &Path) -> Result<Metadata> {
    largest_batch(&File::open(path)?, false)?;
    Ok(reader(path, false, 0, None)?.schema().metadata().clone())
}

fn reader(
    path: &Path,
    is_stream: bool,
    first_batch: usize,
    columns: Option<Vec<usize>>,
) -> Result<Box<dyn RecordBatchReader>> {
    let file = File::open(path)?;
    if is_stream {
        return Ok(Box::new(StreamReader::try_new_buffered(file, columns).map_err(|_| damaged())?));
    }
    let mut reader = FileReader::try_new(file, columns)?;
    if first_batch > 0 {
        reader.set_index(first_batch)?;
    }
    Ok(Box::new(reader))
}

impl Source for IpcSource {
    fn description(&self) -> &Description {
        &self.description
    }

    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        let (first, count) = self.batches[part];
        let reader = reader(&self.path, self.is_stream, first, Some(request.columns.to_vec()))?;
        let wanted = request.rows.map(<[u64]>::to_vec);
        let mut end = 0;
        Ok(Box::new(reader.take(count).map(move |batch| {
            let batch = batch?;
            let Some(wanted) = &wanted else { return Ok(batch) };
            let start = end;
            end += batch.num_rows() as u64;
            let [from, to] = [start, end].map(|edge| wanted.partition_point(|&row| row < edge));
            let rows =
                UInt64Array::from_iter_values(wanted[from..to].iter().map(|row| row - start));
            Ok(take_record_batch(&batch, &rows)?)
        })))
    }
}

pub struct IpcSink<W: Write> {
    writer: FileWriter<BufWriter<W>>,
    schema: SchemaRef,
    /// A file has one dictionary for a column, which every batch shares.
    dictionaries: Arc<HashMap<Leaf, Dictionary>>,
    dictionary_values: HashMap<Leaf, ArrayRef>,
}

impl<W: Write> IpcSink<W> {
    pub fn create(out: W, description: &Description, options: &WriteOptions) -> Result<Self> {
        let codec = match options.compression.map(|compression| compression.0) {
            None | Some(Codec::UNCOMPRESSED) => None,
            Some(Codec::ZSTD(_)) => Some(CompressionType::ZSTD),
            Some(Codec::LZ4_RAW) => Some(CompressionType::LZ4_FRAME),
            Some(_) => {
                return Err(Error::Usage("Arrow IPC is compressed with zstd, lz4 or none".into()));
            }
        };
        let dictionaries = description.dictionaries.clone();
        let fields = description.map_leaves(|leaf, field| match field.data_type() {
            DataType::Dictionary(_, values) if !dictionaries.contains_key(&leaf) => {
                retyped(field, *values.clone())
            }
            _ => Arc::new(field.clone()),
        });
        let mut dictionary_values = HashMap::new();
        for (&(column, leaf), dictionary) in &*dictionaries {
            if let DataType::Dictionary(_, values) = leaf_types(fields[column].data_type())[leaf] {
                dictionary_values.insert((column, leaf), dictionary.values(values)?);
            }
        }
        let schema = Arc::new(Schema::new_with_metadata(fields, description.metadata.clone()));
        let options = IpcWriteOptions::default().try_with_compression(codec)?;
        let writer = FileWriter::try_new_with_options(BufWriter::new(out), &schema, options)?;
        Ok(Self { writer, schema, dictionaries, dictionary_values })
    }

    fn as_declared(&self, column: usize, array: &ArrayRef) -> Result<ArrayRef> {
        let mut leaves = 0;
        convert_leaves(array, self.schema.field(column).data_type(), &mut |array, target| {
            let leaf = (column, leaves);
            leaves += leaf_types(target).len();
            match (target, self.dictionaries.get(&leaf)) {
                (DataType::Dictionary(index, _), Some(dictionary)) => {
                    dictionary.pack(array, index, &self.dictionary_values[&leaf])
                }
                _ => convert(array, target),
            }
        })
    }
}

impl<W: Write + Send> Sink for IpcSink<W> {
    fn write(&mut self, groups: &[Group]) -> Result<()> {
        for group in groups.iter().filter(|group| !group.is_empty()) {
            let (_, columns, _) = concat_batches(group[0].schema_ref(), group)?.into_parts();
            let columns =
                columns.into_iter().enumerate().map(|(i, array)| self.as_declared(i, &array));
            let batch = RecordBatch::try_new(self.schema.clone(), columns.collect::<Result<_>>()?)?;
            self.writer.write(&batch)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: Metadata) -> Result<()> {
        Ok(self.writer.into_inner()?.flush()?)
    }
}
