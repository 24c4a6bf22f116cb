//! Reads a row group in batches that hold a bounded number of bytes, whatever its values' sizes.
//!
//! Strings come as views of their pages, so those in a dictionary take no room of their own. If a
//! batch would keep too many pages, the group is read again in smaller batches.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use curvefold_base::Result;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::basic::{CompressionCodec, Encoding, Type as Physical};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::ByteArrayType;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaData, RowGroupMetaData,
};
use parquet::file::reader::SerializedPageReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::decimals;
use super::listed;
use super::pages::{Meter, Tally, item_bytes};
use super::types::Decoding;
use crate::format::source::{Batches, Request, Source, Stored, batch_bytes};
use crate::store::InputFile;

pub struct ParquetSource {
    pub file: InputFile,
    pub decoding: Arc<Decoding>,
    pub groups: Vec<RowGroup>,
}

pub struct RowGroup {
    pub rows: u64,
    pub chunks: Box<[Chunk]>,
    /// The weight of the heaviest page of each column that [`varies_in_size`].
    pub page_bytes: u64,
}

/// A tenth of the size of the library's own record of a column chunk.
pub struct Chunk {
    start: u64,
    length: u64,
    values: i64,
    codec: CompressionCodec,
    has_dictionary: bool,
    /// Its strings may be stored as what they add to the one before, and be far larger than their
    /// page.
    shares_prefixes: bool,
}

impl Chunk {
    pub fn of(chunk: &ColumnChunkMetaData) -> Self {
        let ((start, length), has_dictionary) =
            (chunk.byte_range(), chunk.dictionary_page_offset().is_some());
        Self {
            start,
            length,
            values: chunk.num_values(),
            codec: chunk.compression_codec(),
            has_dictionary,
            shares_prefixes: chunk.column_type() == Physical::BYTE_ARRAY
                && chunk.encodings().any(|used| used == Encoding::DELTA_BYTE_ARRAY),
        }
    }

    fn restored(&self, leaf: &ColumnDescPtr) -> parquet::errors::Result<ColumnChunkMetaData> {
        ColumnChunkMetaData::builder(leaf.clone())
            .set_compression_codec(self.codec)
            .set_num_values(self.values)
            .set_total_compressed_size(self.length as i64)
            .set_data_page_offset(self.start as i64)
            .set_dictionary_page_offset(self.has_dictionary.then_some(self.start as i64))
            .build()
    }
}

pub fn varies_in_size(leaf: &ColumnDescriptor) -> bool {
    leaf.physical_type() == Physical::BYTE_ARRAY || leaf.max_rep_level() > 0
}

impl Source for ParquetSource {
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        const SHRINK: usize = 8;
        let (group, columns, rows) =
            (&self.groups[part], request.columns.to_vec(), request.rows.map(<[u64]>::to_vec));
        let wanted = rows.as_ref().map_or(group.rows as usize, Vec::len).max(1);
        // A batch of chosen rows keeps the pages of all the rows between them.
        let batches = (group.rows as usize).div_ceil(self.rows_that_fit(group, request)?).max(1);
        let (mut batch_rows, keeps_dictionaries) =
            (wanted.div_ceil(batches), request.keeps_dictionaries);
        let (mut attempt, mut given, mut to_skip) = (None, 0, 0);
        let mut next = move || loop {
            let request = Request {
                columns: &columns,
                rows: rows.as_deref(),
                batch_rows,
                keeps_dictionaries,
            };
            let (reader, tally, allowance) = match &mut attempt {
                Some(attempt) => attempt,
                none => none.insert(self.start(group, request)?),
            };
            tally.opened.store(0, Relaxed);
            match reader.next() {
                Some(Err(_)) if tally.opened.load(Relaxed) > *allowance => {
                    (attempt, batch_rows, to_skip) = (None, batch_rows.div_ceil(SHRINK), given);
                }
                Some(Ok(batch)) if batch.num_rows() <= to_skip => to_skip -= batch.num_rows(),
                Some(Ok(batch)) => {
                    let fresh = batch.num_rows() - to_skip;
                    given += fresh;
                    let batch = batch.slice(std::mem::take(&mut to_skip), fresh);
                    return decimals::restore(batch, &columns, &self.decoding.short_decimals)
                        .map(Some);
                }
                last => return Result::Ok(last.transpose()?),
            }
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }

    fn stored(&self, part: usize, columns: &[usize]) -> Option<Stored<'_>> {
        let (object, schema) = (self.file.object.as_ref()?, &self.decoding.stored);
        let chunks = self.groups[part].chunks.iter().enumerate();
        let read = chunks
            .filter(|&(leaf, _)| columns.binary_search(&schema.get_column_root_idx(leaf)).is_ok());
        Some((object, read.map(|(_, chunk)| chunk.start..chunk.start + chunk.length).collect()))
    }

    fn listed_values(&self, part: usize, column: usize, data_type: &DataType) -> Option<ArrayRef> {
        let schema = &self.decoding.stored;
        let leaf = (column..schema.num_columns())
            .find(|&leaf| schema.get_column_root_idx(leaf) == column)?;
        let page = self.pages(&self.groups[part], leaf).ok()?.next()?.ok()?;
        listed::decode(&page, schema.column(leaf).physical_type(), data_type)
    }
}

impl ParquetSource {
    fn pages(&self, group: &RowGroup, leaf: usize) -> Result<SerializedPageReader<Meter>> {
        let chunk = group.chunks[leaf].restored(&self.decoding.stored.column(leaf))?;
        let file = Meter {
            file: self.file.open()?,
            length: self.file.bytes(),
            counted: Vec::new(),
            allowance: u64::MAX,
            spares_heaviest: false,
            tally: Arc::default(),
        };
        Ok(SerializedPageReader::new(Arc::new(file), &chunk, 0, None)?)
    }

    /// Only decoding tells the size of strings that share prefixes, so those get a pass of their own.
    fn rows_that_fit(&self, group: &RowGroup, request: Request) -> Result<usize> {
        const STEP: usize = 8;
        let (schema, mut sizes) = (&self.decoding.stored, Vec::<usize>::new());
        let is_read = |&leaf: &usize| {
            request.columns.binary_search(&schema.get_column_root_idx(leaf)).is_ok()
        };
        for leaf in (0..group.chunks.len())
            .filter(|&leaf| group.chunks[leaf].shares_prefixes)
            .filter(is_read)
        {
            let mut reader = ColumnReaderImpl::<ByteArrayType>::new(
                schema.column(leaf),
                Box::new(self.pages(group, leaf)?),
            );
            let (mut definitions, mut repetitions, mut values, mut step) =
                (Vec::new(), Vec::new(), Vec::new(), 0);
            while reader
                .read_records(STEP, Some(&mut definitions), Some(&mut repetitions), &mut values)?
                .0
                > 0
            {
                sizes.resize(sizes.len().max(step + 1), 0);
                sizes[step] += values.drain(..).map(|value| value.len()).sum::<usize>();
                step += 1;
                definitions.clear();
                repetitions.clear();
            }
        }
        let most = 2 * batch_bytes(schema.num_columns() as u64) as usize;
        let fits = |&rows: &usize| {
            sizes.chunks(rows.div_ceil(STEP)).all(|run| run.iter().sum::<usize>() <= most)
        };
        Ok(std::iter::successors(Some(request.batch_rows), |&rows| (rows > 1).then_some(rows / 2))
            .find(fits)
            .unwrap_or(1))
    }

    /// A reader, the tally of its pages, and how many bytes of them one batch may open.
    fn start(
        &self,
        group: &RowGroup,
        request: Request,
    ) -> Result<(ParquetRecordBatchReader, Arc<Tally>, u64)> {
        let schema = &self.decoding.stored;
        let chunks = || schema.columns().iter().zip(&group.chunks);
        let varying = chunks().filter(|(leaf, _)| varies_in_size(leaf));
        let mut counted = Vec::from_iter(
            varying
                .map(|(leaf, chunk)| (chunk.start..chunk.start + chunk.length, item_bytes(leaf))),
        );
        counted.sort_unstable_by_key(|(chunk, _)| chunk.start);
        let allowance = match request.batch_rows {
            1 => u64::MAX,
            _ => group.page_bytes + 2 * batch_bytes(schema.num_columns() as u64),
        };
        let tally = Arc::<Tally>::default();
        let meter = Meter {
            file: self.file.open()?,
            length: self.file.bytes(),
            counted,
            allowance,
            spares_heaviest: self.file.object.is_some(),
            tally: tally.clone(),
        };

        let restored = chunks().map(|(leaf, chunk)| chunk.restored(leaf));
        let only_group = RowGroupMetaData::builder(schema.clone())
            .set_num_rows(group.rows as i64)
            .set_column_metadata(restored.collect::<Result<_, _>>()?);
        let file = FileMetaData::new(1, group.rows as i64, None, None, schema.clone(), None);
        let footer = Arc::new(ParquetMetaData::new(file, vec![only_group.build()?]));
        let options = ArrowReaderOptions::new()
            .with_schema(self.decoding.arrow_schema(request.keeps_dictionaries));
        let mut reader = ParquetRecordBatchReaderBuilder::new_with_metadata(
            meter,
            ArrowReaderMetadata::try_new(footer, options)?,
        )
        .with_projection(ProjectionMask::roots(schema, request.columns.iter().copied()))
        .with_batch_size(request.batch_rows);
        if let Some(rows) = request.rows {
            let ranges = rows.iter().map(|&row| row as usize..row as usize + 1);
            reader = reader.with_row_selection(RowSelection::from_consecutive_ranges(
                ranges,
                group.rows as usize,
            ));
        }
        Ok((reader.build()?, tally, allowance))
    }
}
