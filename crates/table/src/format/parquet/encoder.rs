//! Encodes one top-level column of a row group.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Schema};
use curvefold_base::Result;
use curvefold_order::geometry::{Bounds, Edges, of_plain_point, wkb};
use curvefold_order::ranks::PREFIX_BYTES;
use curvefold_order::types::{leaf_arrays, leaf_types};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression as Codec, Encoding, Type as Physical};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::geospatial::{bounding_box::BoundingBox, statistics::GeospatialStatistics};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use super::chunk::Pages;
use super::encoding::{self, BLOOM_FALSE_POSITIVES, DictionaryUse, Repetition};
use super::flat::Flat;
use super::listed::Listed;
use super::schema::Column;
use crate::format::dictionary::Dictionaries;
use crate::format::geo::Geometry;
use crate::format::int96;
use crate::format::origin::Storage;
use crate::format::sink::ParquetVersion;

pub struct Encoder {
    pub column: Column,
    /// A schema of this column alone, as the library encodes it, and its leaves as the file has them.
    pub schema: SchemaDescriptor,
    pub leaves: Vec<ColumnDescPtr>,
    pub codec: Codec,
    pub version: ParquetVersion,
    /// That of each leaf in the input.
    pub storage: Vec<Storage>,
    /// Set for Parquet's own GEOMETRY and GEOGRAPHY types.
    pub geometry: Option<Geometry>,
    /// Set for a category, with the table's dictionaries and the column's position.
    pub listed: Option<(Listed, Arc<Dictionaries>, usize)>,
}

/// How one leaf of a row group is to be encoded.
struct Choice {
    repetition: Repetition,
    dictionary_limit: usize,
    /// The encoding of values that are not in a dictionary.
    direct: Encoding,
    has_bounds: bool,
    has_bloom_filter: bool,
    /// The number of values.
    count: u64,
}

pub enum Chunk {
    Library(ArrowColumnChunk),
    Own(Pages, ColumnCloseResult),
}

impl Chunk {
    pub fn append_to<W: Write + Send>(self, group: &mut SerializedRowGroupWriter<W>) -> Result<()> {
        Ok(match self {
            Self::Library(chunk) => chunk.append_to_row_group(group),
            Self::Own(pages, close) => group.append_column(&pages, close),
        }?)
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Library(chunk) => chunk.close().bytes_written,
            Self::Own(_, close) => close.bytes_written,
        }
    }

    fn close(&mut self) -> &mut ColumnCloseResult {
        match self {
            Self::Library(chunk) => chunk.close_mut(),
            Self::Own(_, close) => close,
        }
    }
}

impl Encoder {
    /// A chunk for each leaf.
    pub fn encode(&self, pieces: &[ArrayRef]) -> Result<Vec<Chunk>> {
        let bounds = self.geometry_statistics(pieces)?;
        let by_piece = Vec::from_iter(pieces.iter().map(leaf_arrays));
        let hints = leaf_types(self.column.hint.data_type());
        let choose = |(position, leaf): (usize, &ColumnDescPtr)| {
            let values = Vec::from_iter(by_piece.iter().map(|piece| &piece[position]));
            let storage = self.storage[position];
            let dictionary_use = DictionaryUse::after(storage, self.version);
            let (repetition, direct) = match hints.get(position) {
                // pyarrow reads a dictionary column from no other encoding.
                Some(DataType::Dictionary(..)) => (Repetition::Much, Encoding::PLAIN),
                _ => (
                    dictionary_use.repetition(&values),
                    encoding::direct(leaf.physical_type(), self.version),
                ),
            };
            Choice {
                repetition,
                dictionary_limit: dictionary_use.limit(),
                direct,
                // Some readers take NaN to be above every number, and would skip it by the maximum.
                has_bounds: self.leaves[position].physical_type() != Physical::INT96
                    && !values.iter().any(|piece| encoding::has_nan(piece)),
                has_bloom_filter: storage.has_bloom_filter,
                count: values.iter().map(|piece| piece.len() as u64).sum(),
            }
        };
        let choices = Vec::from_iter(self.schema.columns().iter().enumerate().map(choose));
        let mut chunks = match self.encode_flat(pieces, &choices[0], bounds.is_some())? {
            Some((pages, close)) => vec![Chunk::Own(pages, close)],
            None => self.encode_with_library(pieces, &choices, bounds.is_some())?,
        };
        if let Some(bounds) = bounds {
            // DuckDB ignores the box unless the chunk also has ordinary statistics, if only a count
            // of nulls.
            let nulls = pieces.iter().map(|piece| piece.null_count() as u64).sum();
            let metadata = &mut chunks[0].close().metadata;
            let builder = metadata.clone().into_builder().set_statistics(Statistics::byte_array(
                None,
                None,
                None,
                Some(nulls),
                false,
            ));
            *metadata = builder.set_geo_statistics(bounds.into()).build()?;
        }
        if let Some((listed, dictionaries, column)) = &self.listed {
            let numbers = |piece| Ok(Arc::new(dictionaries[&(*column, 0)].numbers(piece)?) as _);
            let numbers = pieces.iter().map(numbers).collect::<Result<Vec<_>>>()?;
            let (pages, close) = listed.encode(&numbers, chunks[0].close())?;
            chunks[0] = Chunk::Own(pages, close);
        }
        Ok(chunks)
    }

    /// A category's first encoding serves only for its statistics.
    fn first_codec(&self) -> Codec {
        if self.listed.is_some() { Codec::UNCOMPRESSED } else { self.codec }
    }

    fn encode_flat(
        &self,
        pieces: &[ArrayRef],
        choice: &Choice,
        has_box: bool,
    ) -> Result<Option<(Pages, ColumnCloseResult)>> {
        let stored = self.column.stored.data_type();
        // The library finds the box of a geometry that has none yet.
        if stored.is_nested() || self.geometry.is_some() && !has_box {
            return Ok(None);
        }
        let flat = Flat {
            leaf: &self.leaves[0],
            codec: self.first_codec(),
            repetition: choice.repetition,
            dictionary_limit: choice.dictionary_limit,
            is_plain: choice.direct == Encoding::PLAIN,
            has_shapes: has_box,
            has_bounds: choice.has_bounds && !has_box,
            has_bloom_filter: choice.has_bloom_filter,
        };
        flat.encode(&pieces.iter().map(|p| int96::convert(p, stored)).collect::<Result<Vec<_>>>()?)
    }

    fn encode_with_library(
        &self,
        pieces: &[ArrayRef],
        choices: &[Choice],
        has_box: bool,
    ) -> Result<Vec<Chunk>> {
        // The library makes column writers only for a file, and with that file's properties.
        let (stored, properties) = (&self.column.stored, self.properties(choices, !has_box).into());
        let stand_in =
            SerializedFileWriter::new(io::sink(), self.schema.root_schema_ptr(), properties)?;
        let factory =
            ArrowRowGroupWriterFactory::new(&stand_in, Arc::new(Schema::new([stored.clone()])));
        let mut writers = factory.create_column_writers(0)?;
        for piece in pieces {
            let leaves = compute_leaves(stored, &int96::convert(piece, stored.data_type())?)?;
            for (writer, leaf) in writers.iter_mut().zip(&leaves) {
                writer.write(leaf)?;
            }
        }
        let mut chunks = Vec::new();
        for ((writer, leaf), choice) in writers.into_iter().zip(&self.leaves).zip(choices) {
            let mut chunk = writer.close()?;
            if !choice.has_bounds {
                drop_bounds(chunk.close_mut(), leaf)?;
            }
            chunks.push(Chunk::Library(chunk));
        }
        Ok(chunks)
    }

    /// The library has none for GEOGRAPHY, and takes long over those of plain points.
    fn geometry_statistics(&self, pieces: &[ArrayRef]) -> Result<Option<GeospatialStatistics>> {
        let Some(geometry) = &self.geometry else { return Ok(None) };
        let mut values = pieces.iter().flat_map(|piece| piece.as_binary::<i64>()).flatten();
        let points =
            values.try_fold(Bounds::EMPTY, |all, wkb| Some(all.union(of_plain_point(wkb)?)));
        let mut bounds = points.unwrap_or(Bounds::EMPTY);
        if points.is_none() && geometry.edges != Edges::Straight {
            for piece in pieces {
                bounds = geometry.enclosing_boxes(piece)?.into_iter().fold(bounds, Bounds::union);
            }
        }
        let Bounds { min, max } = bounds;
        let bbox = BoundingBox::new(min[0], max[0], min[1], max[1]);
        Ok((!bounds.is_empty()).then(|| {
            GeospatialStatistics::new(Some(bbox), points.map(|_| vec![wkb::POINT as i32]))
        }))
    }

    fn properties(&self, choices: &[Choice], has_statistics: bool) -> WriterProperties {
        let mut properties = WriterProperties::builder()
            .set_compression(self.first_codec())
            .set_write_batch_size(4096)
            .set_statistics_enabled(if has_statistics {
                EnabledStatistics::Page
            } else {
                EnabledStatistics::None
            })
            .set_statistics_truncate_length(Some(PREFIX_BYTES));
        for (leaf, choice) in self.schema.columns().iter().zip(choices) {
            let path = || leaf.path().clone();
            properties = properties
                .set_column_dictionary_enabled(path(), choice.repetition == Repetition::Much)
                .set_column_dictionary_page_size_limit(path(), choice.dictionary_limit)
                .set_column_encoding(path(), choice.direct);
            if choice.has_bloom_filter {
                properties = properties
                    .set_column_bloom_filter_fpp(path(), BLOOM_FALSE_POSITIVES)
                    .set_column_bloom_filter_max_ndv(path(), choice.count.max(1));
            }
        }
        properties.build()
    }
}

/// Leaves a chunk of `leaf` with no minimum or maximum. Plain INT96 is the same as plain bytes.
fn drop_bounds(close: &mut ColumnCloseResult, leaf: &ColumnDescPtr) -> Result<()> {
    let old = &close.metadata;
    let nulls = old.statistics().and_then(Statistics::null_count_opt);
    let statistics = match leaf.physical_type() {
        Physical::INT96 => Statistics::int96(None, None, None, nulls, false),
        Physical::FLOAT => Statistics::float(None, None, None, nulls, false),
        Physical::DOUBLE => Statistics::double(None, None, None, nulls, false),
        _ => Statistics::fixed_len_byte_array(None, None, None, nulls, false),
    };
    close.metadata = ColumnChunkMetaData::builder(leaf.clone())
        .set_compression(old.compression())
        .set_encodings_mask(*old.encodings_mask())
        .set_num_values(old.num_values())
        .set_dictionary_page_offset(old.dictionary_page_offset())
        .set_data_page_offset(old.data_page_offset())
        .set_total_compressed_size(old.compressed_size())
        .set_total_uncompressed_size(old.uncompressed_size())
        .set_statistics(statistics)
        .build()?;
    close.column_index = None;
    Ok(())
}
