//! Arrow IPC. Files and streams are read; files are written.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader, UInt64Array};
use arrow_ipc::CompressionType;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_schema::{DataType, Schema, SchemaRef};
use arrow_select::{concat::concat_batches, take::take_record_batch};
use curvefold_base::{Result, Watch, usage};
use curvefold_order::types::{convert, convert_leaves, leaf_types, retyped};
use curvefold_order::{Group, ZoneMap};
use parquet::basic::Compression as Codec;

use super::description::{Description, Leaf, Metadata};
use super::dictionary::Dictionaries;
use super::ipc_lengths::{self, Outline, damaged};
use super::sink::{Sink, WriteOptions};
use super::source::{Batches, Opened, Part, Request, Source};
use crate::store::InputFile;

/// Batches are joined into parts of this size, as opening a part reads the footer again.
const PART_BYTES: u64 = 32 << 20;

struct IpcSource {
    file: InputFile,
    is_stream: bool,
    /// For each part, its first batch and its number of batches.
    batches: Vec<(usize, usize)>,
}

pub fn open(file: &InputFile, watch: &Watch) -> Result<Opened> {
    let Outline { is_stream, schema, messages } =
        ipc_lengths::outline(&file.open()?, file.bytes(), watch)?;
    let is_fixed = schema.fields().iter().all(|field| field.data_type().is_primitive());
    // Every reader loads all the dictionaries of a file. In a stream, each may replace the last.
    let dictionaries =
        messages.iter().filter(|message| message.rows.is_none()).map(|message| message.bytes);
    let dictionaries = match is_stream {
        true => (dictionaries.clone().max().unwrap_or(0) * schema.flattened_fields().len() as u64)
            .min(dictionaries.sum()),
        false => dictionaries.sum(),
    };

    let (mut parts, mut batches) = (Vec::<Part>::new(), Vec::new());
    for (number, (rows, bytes)) in
        messages.iter().filter_map(|batch| Some((batch.rows?, batch.bytes))).enumerate()
    {
        if parts.last().is_none_or(|part| !is_stream && part.bytes >= PART_BYTES) {
            parts.push(Part::default());
            batches.push((number, 0));
        }
        let (part, last) = (&mut parts[batches.len() - 1], batches.len() - 1);
        part.rows = part.rows.checked_add(rows).ok_or_else(damaged)?;
        part.bytes += bytes;
        // Slices keep a batch while the next is read, and that is there compressed as well.
        part.reader_bytes = part.reader_bytes.max(dictionaries + 3 * bytes);
        part.row_bound = if is_fixed { 0 } else { part.row_bound.max(dictionaries + bytes) };
        batches[last].1 += 1;
    }
    let source = Box::new(IpcSource { file: file.clone(), is_stream, batches });
    Ok(Opened {
        description: Description::new(&schema),
        parts,
        zones: None,
        source,
        source_bytes: 0,
    })
}

impl Source for IpcSource {
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        let (first, count) = self.batches[part];
        let (file, columns) = (self.file.open()?, Some(request.columns.to_vec()));
        let reader: Box<dyn RecordBatchReader> = if self.is_stream {
            Box::new(StreamReader::try_new_buffered(file, columns).map_err(|_| damaged())?)
        } else {
            let mut reader = FileReader::try_new(file, columns)?;
            reader.set_index(first)?;
            Box::new(reader)
        };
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
    dictionaries: Arc<Dictionaries>,
    dictionary_values: HashMap<Leaf, ArrayRef>,
}

impl<W: Write> IpcSink<W> {
    pub fn create(out: W, description: &Description, options: &WriteOptions) -> Result<Self> {
        let codec = match options.compression.map(|compression| compression.0) {
            None | Some(Codec::UNCOMPRESSED) => None,
            Some(Codec::ZSTD(_)) => Some(CompressionType::ZSTD),
            Some(Codec::LZ4_RAW) => Some(CompressionType::LZ4_FRAME),
            Some(_) => {
                return Err(usage!("Arrow IPC is compressed with zstd, lz4 or none"));
            }
        };
        let dictionaries = options.dictionaries.clone();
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

    fn finish(self: Box<Self>, _: Metadata) -> Result<Option<ZoneMap>> {
        self.writer.into_inner()?.flush()?;
        Ok(None)
    }
}
