//! Writes a file, with a batch for each group.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_schema::{DataType, Schema, SchemaRef};
use arrow_select::concat::concat_batches;
use curvefold_base::{Result, usage};
use curvefold_order::Group;
use curvefold_order::types::{convert, convert_leaves, leaf_types, retyped};
use parquet::basic::Compression as Codec;

use crate::format::description::{Description, Leaf, Metadata};
use crate::format::dictionary::Dictionaries;
use crate::format::int96::Mark;
use crate::format::sink::{Sink, Statistics, WriteOptions};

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
            _ => Arc::new(Mark::set(field.clone(), None)),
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

    fn finish(self: Box<Self>, _: Metadata) -> Result<Statistics> {
        self.writer.into_inner()?.flush()?;
        Ok(Statistics::default())
    }
}
