//! Writes Parquet, with every column chunk encoded as a task of its own.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Fields, Schema};
use curvefold_base::Result;
use curvefold_order::bounds::{Bounds, of_plain_point};
use curvefold_order::ranks::PREFIX_BYTES;
use curvefold_order::types::{convert, leaf_arrays, leaf_types};
use curvefold_order::{Axes, Group, ZoneMap, size};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::{Compression as Codec, Encoding, LogicalType, ZstdLevel};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::statistics::Statistics;
use parquet::file::writer::SerializedFileWriter;
use parquet::geospatial::{bounding_box::BoundingBox, statistics::GeospatialStatistics};
use parquet::schema::types::{SchemaDescriptor, Type};
use rayon::prelude::*;

use super::schema::{self, Column};
use super::{encoding, statistics};
use crate::format::description::{Description, Metadata};
use crate::format::geo::{self, Geometry};
use crate::format::sink::{Sink, WriteOptions};

/// For each top-level column, a chunk for each leaf.
type EncodedGroup = Vec<Vec<ArrowColumnChunk>>;

pub struct ParquetSink<W: Write> {
    file: SerializedFileWriter<W>,
    encoders: Vec<Encoder>,
    /// These go to the file while the next ones are encoded.
    encoded: Vec<EncodedGroup>,
    /// `None` if the input was Parquet without Arrow types.
    arrow_hint: Option<Fields>,
    axes: Option<Axes>,
}

/// Encodes one top-level column.
struct Encoder {
    column: Column,
    /// A schema of this column alone.
    schema: SchemaDescriptor,
    codec: Codec,
    /// Leaves, by position in the column.
    bloom_filters: BTreeSet<usize>,
    /// Set for Parquet's own GEOMETRY and GEOGRAPHY types.
    geometry: Option<Geometry>,
}

impl<W: Write + Send> ParquetSink<W> {
    pub fn create(out: W, description: &Description, options: &WriteOptions) -> Result<Self> {
        let origin = description.parquet.as_ref();
        let columns = schema::columns(description)?;
        let root = |fields| {
            let name = origin.map_or("schema", |origin| origin.schema.name());
            Type::group_type_builder(name).with_fields(fields).build().map(Arc::new)
        };
        let whole = root(columns.iter().map(|column| column.parquet.clone()).collect())?;
        let arrow_hint = (origin.is_none_or(|origin| origin.arrow_hint.is_some()))
            .then(|| columns.iter().map(|column| column.hint.clone()).collect());
        let codec =
            options.compression.map_or(Codec::ZSTD(ZstdLevel::try_new(3)?), |chosen| chosen.0);
        let geometries = geo::geometries(description)?;

        let mut encoders = Vec::new();
        let mut first_leaf = 0;
        for (position, column) in columns.into_iter().enumerate() {
            let schema = SchemaDescriptor::new(root(vec![column.parquet.clone()])?);
            let had_filter = |leaf: &usize| {
                origin.is_some_and(|o| o.bloom_filters.contains(&(first_leaf + leaf)))
            };
            let bloom_filters = (0..schema.num_columns()).filter(had_filter).collect();
            first_leaf += schema.num_columns();
            let logical = column.parquet.get_basic_info().logical_type_ref();
            let is_native =
                matches!(logical, Some(LogicalType::Geometry(_) | LogicalType::Geography(_)))
                    && column.stored.data_type() == &DataType::LargeBinary;
            let geometry = geometries.iter().find(|g| is_native && g.column == position).cloned();
            encoders.push(Encoder { column, schema, codec, bloom_filters, geometry });
        }
        let file = SerializedFileWriter::new(out, whole, Arc::default())?;
        Ok(Self { file, encoders, encoded: Vec::new(), arrow_hint, axes: options.axes.clone() })
    }
}

impl Encoder {
    fn encode(&self, pieces: &[ArrayRef]) -> Result<Vec<ArrowColumnChunk>> {
        let stored = &self.column.stored;
        let statistics = self.geometry_statistics(pieces)?;
        let mut properties = self.properties(pieces);
        if statistics.is_some() {
            properties = properties.set_statistics_enabled(EnabledStatistics::None);
        }
        // The library makes column writers only for a file, and with that file's properties.
        let properties = Arc::new(properties.build());
        let stand_in =
            SerializedFileWriter::new(io::sink(), self.schema.root_schema_ptr(), properties)?;
        let factory =
            ArrowRowGroupWriterFactory::new(&stand_in, Arc::new(Schema::new([stored.clone()])));
        let mut writers = factory.create_column_writers(0)?;
        for piece in pieces {
            let leaves = compute_leaves(stored, &convert(piece, stored.data_type())?)?;
            for (writer, leaf) in writers.iter_mut().zip(&leaves) {
                writer.write(leaf)?;
            }
        }
        let mut chunks =
            writers.into_iter().map(|writer| writer.close()).collect::<Result<Vec<_>, _>>()?;
        if let Some(statistics) = statistics {
            let nulls = pieces.iter().map(|piece| piece.null_count() as u64).sum();
            add_statistics(&mut chunks[0], statistics, nulls)?;
        }
        Ok(chunks)
    }

    /// The library has none for GEOGRAPHY, and takes long over those of plain points.
    fn geometry_statistics(&self, pieces: &[ArrayRef]) -> Result<Option<GeospatialStatistics>> {
        const POINT: i32 = 1;
        let Some(geometry) = &self.geometry else { return Ok(None) };
        let mut values = pieces.iter().flat_map(|piece| piece.as_binary::<i64>()).flatten();
        let points =
            values.try_fold(Bounds::EMPTY, |all, wkb| Some(all.union(of_plain_point(wkb)?)));
        let mut bounds = points.unwrap_or(Bounds::EMPTY);
        if points.is_none() && geometry.is_spherical {
            for piece in pieces {
                bounds = geometry.enclosing_boxes(piece)?.into_iter().fold(bounds, Bounds::union);
            }
        }
        let Bounds { min, max } = bounds;
        let bbox = BoundingBox::new(min[0], max[0], min[1], max[1]);
        Ok((!bounds.is_empty())
            .then(|| GeospatialStatistics::new(Some(bbox), points.map(|_| vec![POINT]))))
    }

    fn properties(&self, pieces: &[ArrayRef]) -> WriterPropertiesBuilder {
        let leaves: Vec<_> = pieces.iter().map(leaf_arrays).collect();
        let hints = leaf_types(self.column.hint.data_type());
        let mut properties = WriterProperties::builder()
            .set_compression(self.codec)
            .set_write_batch_size(4096)
            .set_statistics_truncate_length(Some(PREFIX_BYTES));
        for (position, leaf) in self.schema.columns().iter().enumerate() {
            let values: Vec<_> = leaves.iter().map(|piece| &piece[position]).collect();
            let is_dictionary = matches!(hints.get(position), Some(DataType::Dictionary(..)));
            // pyarrow reads a dictionary column from no other encoding.
            let direct = if is_dictionary {
                Encoding::PLAIN
            } else {
                encoding::direct(leaf.physical_type())
            };
            let path = || leaf.path().clone();
            properties = properties
                .set_column_dictionary_enabled(
                    path(),
                    is_dictionary || encoding::dictionary_pays(&values),
                )
                .set_column_encoding(path(), direct);
            if self.bloom_filters.contains(&position) {
                let count = values.iter().map(|piece| piece.len() as u64).sum::<u64>();
                properties = properties
                    .set_column_bloom_filter_fpp(path(), 0.01)
                    .set_column_bloom_filter_max_ndv(path(), count.max(1));
            }
        }
        properties
    }
}

/// DuckDB ignores the box unless the chunk also has ordinary statistics, if only a count of nulls.
fn add_statistics(
    chunk: &mut ArrowColumnChunk,
    bounds: GeospatialStatistics,
    nulls: u64,
) -> Result<()> {
    let metadata = &mut chunk.close_mut().metadata;
    let counts = Statistics::byte_array(None, None, None, Some(nulls), false);
    let builder = metadata.clone().into_builder().set_statistics(counts);
    *metadata = builder.set_geo_statistics(bounds.into()).build()?;
    Ok(())
}

impl<W: Write + Send> Sink for ParquetSink<W> {
    fn write(&mut self, groups: &[Group]) -> Result<()> {
        let (appended, encoded) = rayon::join(
            || append(&mut self.file, std::mem::take(&mut self.encoded)),
            || encode(&self.encoders, groups),
        );
        appended?;
        self.encoded = encoded?;
        Ok(())
    }

    fn finish(mut self: Box<Self>, metadata: Metadata) -> Result<Option<ZoneMap>> {
        append(&mut self.file, self.encoded)?;
        let mut pairs = Vec::from_iter(metadata.clone());
        pairs.sort_unstable();
        if let Some(fields) = self.arrow_hint {
            let hint = encode_arrow_schema(&Schema::new_with_metadata(fields, metadata));
            pairs.push((ARROW_SCHEMA_META_KEY.into(), hint));
        }
        for (key, value) in pairs {
            self.file.append_key_value_metadata(KeyValue::new(key, value));
        }
        let footer = self.file.close()?;
        // A report that cannot be made is no reason to lose the file.
        Ok(self.axes.and_then(|axes| statistics::zone_map(&footer, &axes).ok()))
    }
}

/// Takes the largest chunks first, so that the threads finish together.
fn encode(encoders: &[Encoder], groups: &[Group]) -> Result<Vec<EncodedGroup>> {
    let empty_group = |_| encoders.iter().map(|_| Vec::new()).collect();
    let mut encoded: Vec<EncodedGroup> = groups.iter().map(empty_group).collect();
    let mut tasks = Vec::new();
    for (group, columns) in groups.iter().zip(&mut encoded) {
        for (position, chunks) in columns.iter_mut().enumerate() {
            let pieces = Vec::from_iter(group.iter().map(|piece| piece.column(position).clone()));
            tasks.push((&encoders[position], pieces, chunks));
        }
    }
    let bytes = |piece: &ArrayRef| size::of_values(piece, 0..piece.len());
    tasks.sort_by_cached_key(|(_, pieces, _)| Reverse(pieces.iter().map(bytes).sum::<usize>()));
    tasks.into_iter().par_bridge().try_for_each(|(encoder, pieces, chunks)| {
        encoder.encode(&pieces).map(|made| *chunks = made)
    })?;
    Ok(encoded)
}

fn append<W: Write + Send>(
    file: &mut SerializedFileWriter<W>,
    groups: Vec<EncodedGroup>,
) -> Result<()> {
    for columns in groups {
        let mut group = file.next_row_group()?;
        for chunk in columns.into_iter().flatten() {
            chunk.append_to_row_group(&mut group)?;
        }
        group.close()?;
    }
    Ok(())
}
