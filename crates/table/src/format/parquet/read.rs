//! Reads Parquet, a row group to a part.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_schema::{DataType, Fields, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, PageType, Type as Physical};
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaData, ParquetMetaDataOptions,
    ParquetMetaDataReader, ParquetStatisticsPolicy, RowGroupMetaData,
};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type};

use super::schema::{Origin, replace_leaves, restored};
use crate::format::types::{leaf_types, retyped, working};
use crate::format::{Batches, Description, Metadata, Part, Request, Source, int96, size};
use crate::{Error, Result};

pub struct ParquetSource {
    path: PathBuf,
    footer: ArrowReaderMetadata,
    description: Description,
    parts: Vec<Part>,
}

impl ParquetSource {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let mut footer = read_footer(&file, None)?;
        let schema = footer.file_metadata().schema_descr_ptr();
        let arrow_hint = arrow_hint(footer.file_metadata());

        // The decoder would wrap distant INT96 dates and drop an interval's months.
        let is_raw = |leaf: &Type| {
            let is_interval = leaf.get_basic_info().converted_type() == ConvertedType::INTERVAL;
            leaf.get_physical_type() == Physical::INT96 || (is_interval && arrow_hint.is_none())
        };
        let pairs = footer.file_metadata().key_value_metadata();
        let mut description = Description::new(&parquet_to_arrow_schema(&schema, pairs)?);
        if schema.columns().iter().any(|leaf| is_raw(leaf.self_type())) {
            let root = replace_leaves(&schema.root_schema_ptr(), &mut |leaf| match is_raw(leaf) {
                true => restored(leaf, Physical::FIXED_LEN_BYTE_ARRAY, int96::WIDTH, None),
                false => Ok(leaf.clone()),
            })?;
            footer = read_footer(&file, Some(Arc::new(SchemaDescriptor::new(root))))?;
        }

        if let Some(hint) = &arrow_hint {
            restore_zones(&mut description, hint);
        }
        let raw = DataType::FixedSizeBinary(int96::WIDTH);
        let (mut leaves, mut int96) = (schema.columns().iter(), Vec::new());
        description.fields = description.map_leaves(|place, field| {
            let is_raw = leaves.next().is_some_and(|leaf| is_raw(leaf.self_type()));
            match field.data_type() {
                DataType::Timestamp(_, zone) if is_raw => {
                    int96.push(place);
                    retyped(field, DataType::Timestamp(TimeUnit::Microsecond, zone.clone()))
                }
                other => retyped(field, if is_raw { &raw } else { other }.clone()),
            }
        });
        let mut leaves = schema.columns().iter();
        let decoded = description.map_leaves(|_, field| match leaves.next() {
            Some(leaf) if is_raw(leaf.self_type()) => retyped(field, raw.clone()),
            leaf => {
                retyped(field, decoded(field.data_type(), leaf.map(|leaf| leaf.physical_type())))
            }
        });

        let chunks =
            footer.row_groups().iter().flat_map(|group| group.columns().iter().enumerate());
        let bloom_filters =
            chunks.filter_map(|(leaf, chunk)| chunk.bloom_filter_offset().map(|_| leaf)).collect();
        description.int96 = int96;
        description.parquet = Some(Origin { schema, arrow_hint, bloom_filters });
        let writer = footer.file_metadata().created_by().unwrap_or_default();
        let parts =
            footer.row_groups().iter().map(|group| part(group, writer)).collect::<Result<_>>()?;
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(decoded)));
        let footer = ArrowReaderMetadata::try_new(Arc::new(footer), options)?;
        let mut source = Self { path: path.to_owned(), footer, description, parts };
        source.measure_packed_strings()?;
        Ok(source)
    }

    /// Not every writer says how large packed strings are unpacked; then the first rows tell.
    fn measure_packed_strings(&mut self) -> Result<()> {
        const ROWS: usize = 16;
        let Some(group) = self.footer.metadata().row_groups().first() else { return Ok(()) };
        let schema = group.schema_descr();
        let is_unknown = |chunk: &ColumnChunkMetaData| {
            chunk.column_type() == Physical::BYTE_ARRAY
                && chunk.unencoded_byte_array_data_bytes().is_none()
        };
        let leaves = (0..group.num_columns()).filter(|&leaf| is_unknown(group.column(leaf)));
        let mut columns: Vec<_> = leaves.map(|leaf| schema.get_column_root_idx(leaf)).collect();
        columns.dedup();
        if columns.is_empty() {
            return Ok(());
        }
        let request = Request { columns: &columns, rows: None, batch_rows: ROWS };
        let Some(batch) = self.read(0, request)?.next().transpose()? else { return Ok(()) };
        let row_bytes = (size::of_batch(&batch) / batch.num_rows().max(1)) as u64;
        for part in &mut self.parts {
            part.bytes = part.bytes.max(part.rows.saturating_mul(row_bytes));
        }
        Ok(())
    }
}

pub fn metadata(path: &Path) -> Result<Metadata> {
    let footer = read_footer(&File::open(path)?, None)?;
    let pairs = footer.file_metadata().key_value_metadata().into_iter().flatten();
    Ok(pairs.map(|pair| (pair.key.clone(), pair.value.clone().unwrap_or_default())).collect())
}

fn read_footer(file: &File, schema: Option<SchemaDescPtr>) -> Result<ParquetMetaData> {
    let mut options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_encoding_stats_as_mask(false);
    if let Some(schema) = schema {
        options.set_schema(schema);
    }
    let reader = ParquetMetaDataReader::new().with_metadata_options(Some(options));
    reader.parse_and_finish(file).map_err(|cause| {
        Error::Data(format!(
            "it is cut short, damaged or not Parquet that curvefold can read ({cause})"
        ))
    })
}

fn arrow_hint(footer: &FileMetaData) -> Option<Fields> {
    let pair =
        footer.key_value_metadata()?.iter().find(|pair| pair.key == ARROW_SCHEMA_META_KEY)?;
    let message = BASE64_STANDARD.decode(pair.value.as_ref()?).ok()?;
    Some(arrow_ipc::convert::try_schema_from_ipc_buffer(&message).ok()?.fields().clone())
}

/// The library forgets a time zone if the writer changed the unit, as it must for seconds.
fn restore_zones(description: &mut Description, hint: &Fields) {
    description.fields = description.map_leaves(|(column, leaf), field| {
        let hinted =
            hint.get(column).and_then(|hint| leaf_types(hint.data_type()).get(leaf).copied());
        match (field.data_type(), hinted) {
            (&DataType::Timestamp(unit, Some(_)), Some(DataType::Timestamp(_, zone @ Some(_)))) => {
                retyped(field, DataType::Timestamp(unit, zone.clone()))
            }
            _ => Arc::new(field.clone()),
        }
    });
}

/// The nearest to the working type that the decoder gives directly. Dictionaries of strings stay
/// packed, so that the order of their values can be seen.
fn decoded(declared: &DataType, physical: Option<Physical>) -> DataType {
    use DataType::*;
    match (declared, working(declared)) {
        (Dictionary(..), values @ (LargeUtf8 | LargeBinary)) => {
            Dictionary(Int32.into(), values.into())
        }
        (Dictionary(_, values), _) => decoded(values, physical),
        (Decimal128(..), _) if !matches!(physical, Some(Physical::INT32 | Physical::INT64)) => {
            declared.clone()
        }
        (_, working) => working,
    }
}

fn part(group: &RowGroupMetaData, writer: &str) -> Result<Part> {
    let count = |stated: i64| {
        u64::try_from(stated).map_err(|_| Error::Data("its footer states a negative size".into()))
    };
    let mut part = Part { rows: count(group.num_rows())?, ..Part::default() };
    let mut largest_pages = 0;
    for chunk in group.columns() {
        count(chunk.compressed_size())?;
        count(chunk.dictionary_page_offset().unwrap_or(0).min(chunk.data_page_offset()))?;
        let stored = count(chunk.uncompressed_size())?;
        let (width, strings) = match chunk.column_type() {
            Physical::BOOLEAN => (1, 0),
            Physical::INT32 | Physical::FLOAT => (4, 0),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                (count(chunk.column_descr().type_length().into())?, 0)
            }
            Physical::BYTE_ARRAY => {
                (8, chunk.unencoded_byte_array_data_bytes().map_or(Ok(stored), count)?)
            }
            _ => (8, 0),
        };
        let bytes = count(chunk.num_values())?.saturating_mul(width).saturating_add(strings);
        part.bytes = part.bytes.saturating_add(bytes);
        let pages = open_pages(chunk, writer);
        largest_pages = largest_pages.max(pages);
        part.reader_bytes = part.reader_bytes.saturating_add(pages);
    }
    // While a page is decompressed, its compressed bytes and the page before it are there too.
    part.reader_bytes = part.reader_bytes.saturating_add(largest_pages.saturating_mul(2));
    Ok(part)
}

/// What reading a column chunk holds at a time: its dictionary, one page and a decompressor.
fn open_pages(chunk: &ColumnChunkMetaData, writer: &str) -> u64 {
    const DECOMPRESSOR: f64 = 100e3;
    const USUAL_PAGE: f64 = 1.1e6;
    const DUCKDB_PAGE: f64 = 105e6;
    let stored = chunk.uncompressed_size() as f64;
    let packed = chunk
        .dictionary_page_offset()
        .filter(|&at| at > 0)
        .map_or(0, |at| chunk.data_page_offset() - at);
    let dictionary =
        stored * (packed as f64 / chunk.compressed_size().max(1) as f64).clamp(0.0, 1.0);
    let kinds = chunk.page_encoding_stats().into_iter().flatten();
    let data_pages = kinds.filter(|kind| kind.page_type != PageType::DICTIONARY_PAGE);
    let page = match data_pages.map(|kind| f64::from(kind.count)).sum() {
        pages @ 1.0.. => (stored - dictionary) / pages,
        _ => (stored - dictionary).min(if writer.starts_with("DuckDB") {
            DUCKDB_PAGE
        } else {
            USUAL_PAGE
        }),
    };
    (dictionary + page + DECOMPRESSOR.min(stored)) as u64
}

impl Source for ParquetSource {
    fn description(&self) -> &Description {
        &self.description
    }

    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        let columns = request.columns.iter().copied();
        let file = File::open(&self.path)?;
        let mut reader =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.footer.clone())
                .with_row_groups(vec![part])
                .with_projection(ProjectionMask::roots(self.footer.parquet_schema(), columns))
                .with_batch_size(request.batch_rows);
        if let Some(rows) = request.rows {
            let ranges = rows.iter().map(|&row| row as usize..row as usize + 1);
            let total = self.parts[part].rows as usize;
            reader =
                reader.with_row_selection(RowSelection::from_consecutive_ranges(ranges, total));
        }
        Ok(Box::new(reader.build()?.map(|batch| Ok(batch?))))
    }

    fn footer_bytes(&self) -> usize {
        self.footer.metadata().memory_size()
    }
}
