//! Encodes one top-level column of a row group.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Schema};
use arrow_select::concat::concat;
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

use super::encoding;
use super::listed::{Listed, Pages};
use super::schema::Column;
use crate::format::dictionary::Dictionaries;
use crate::format::geo::Geometry;
use crate::format::int96;
use crate::format::sink::ParquetVersion;

pub struct Encoder {
    pub column: Column,
    /// A schema of this column alone, as the library encodes it, and its leaves as the file has them.
    pub schema: SchemaDescriptor,
    pub leaves: Vec<ColumnDescPtr>,
    pub codec: Codec,
    pub version: ParquetVersion,
    /// Leaves, by position in the column.
    pub bloom_filters: BTreeSet<usize>,
    /// Set for Parquet's own GEOMETRY and GEOGRAPHY types.
    pub geometry: Option<Geometry>,
    /// Set for a category, with the table's dictionaries and the column's position.
    pub listed: Option<(Listed, Arc<Dictionaries>, usize)>,
}

pub enum Chunk {
    Library(ArrowColumnChunk),
    Listed(Pages, ColumnCloseResult),
}

impl Chunk {
    pub fn append_to<W: Write + Send>(self, group: &mut SerializedRowGroupWriter<W>) -> Result<()> {
        Ok(match self {
            Self::Library(chunk) => chunk.append_to_row_group(group),
            Self::Listed(pages, close) => group.append_column(&pages, close),
        }?)
    }
}

impl Encoder {
    /// A chunk for each leaf.
    pub fn encode(&self, pieces: &[ArrayRef]) -> Result<Vec<Chunk>> {
        let (stored, bounds) = (&self.column.stored, self.geometry_statistics(pieces)?);
        let by_piece = Vec::from_iter(pieces.iter().map(leaf_arrays));
        let values = Vec::from_iter(
            (0..self.leaves.len())
                .map(|leaf| Vec::from_iter(by_piece.iter().map(|piece| &piece[leaf]))),
        );
        // The library makes column writers only for a file, and with that file's properties.
        let properties = Arc::new(self.properties(&values, bounds.is_none()));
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
        let mut chunks =
            writers.into_iter().map(|writer| writer.close()).collect::<Result<Vec<_>, _>>()?;
        for ((chunk, leaf), values) in chunks.iter_mut().zip(&self.leaves).zip(&values) {
            // Some readers take NaN to be above every number, and would skip it by the maximum.
            if leaf.physical_type() == Physical::INT96
                || values.iter().any(|piece| encoding::has_nan(piece))
            {
                drop_bounds(chunk.close_mut(), leaf)?;
            }
        }
        if let Some(bounds) = bounds {
            // DuckDB ignores the box unless the chunk also has ordinary statistics, if only a count
            // of nulls.
            let nulls = pieces.iter().map(|piece| piece.null_count() as u64).sum();
            let metadata = &mut chunks[0].close_mut().metadata;
            let builder = metadata.clone().into_builder().set_statistics(Statistics::byte_array(
                None,
                None,
                None,
                Some(nulls),
                false,
            ));
            *metadata = builder.set_geo_statistics(bounds.into()).build()?;
        }
        let Some((listed, dictionaries, column)) = &self.listed else {
            return Ok(chunks.into_iter().map(Chunk::Library).collect());
        };
        let numbers = pieces
            .iter()
            .map(|piece| dictionaries[&(*column, 0)].numbers(piece))
            .collect::<Result<Vec<_>>>()?;
        let numbers = concat(&Vec::from_iter(numbers.iter().map(|piece| piece as &dyn Array)))?;
        let mut close = chunks[0].close().clone();
        Ok(vec![Chunk::Listed(listed.encode(numbers.as_primitive(), &mut close)?, close)])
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

    /// `values` has the pieces of each leaf.
    fn properties(&self, values: &[Vec<&ArrayRef>], has_statistics: bool) -> WriterProperties {
        let hints = leaf_types(self.column.hint.data_type());
        let mut properties = WriterProperties::builder()
            .set_compression(if self.listed.is_some() { Codec::UNCOMPRESSED } else { self.codec })
            .set_write_batch_size(4096)
            .set_statistics_enabled(if has_statistics {
                EnabledStatistics::Page
            } else {
                EnabledStatistics::None
            })
            .set_statistics_truncate_length(Some(PREFIX_BYTES));
        for (position, (leaf, values)) in self.schema.columns().iter().zip(values).enumerate() {
            let is_dictionary = matches!(hints.get(position), Some(DataType::Dictionary(..)));
            // pyarrow reads a dictionary column from no other encoding.
            let direct = if is_dictionary {
                Encoding::PLAIN
            } else {
                encoding::direct(leaf.physical_type(), self.version)
            };
            let path = || leaf.path().clone();
            properties = properties
                .set_column_dictionary_enabled(
                    path(),
                    is_dictionary || encoding::dictionary_pays(values),
                )
                .set_column_encoding(path(), direct);
            if self.bloom_filters.contains(&position) {
                let count = values.iter().map(|piece| piece.len() as u64).sum::<u64>();
                properties = properties
                    .set_column_bloom_filter_fpp(path(), 0.01)
                    .set_column_bloom_filter_max_ndv(path(), count.max(1));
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
