//! Writes Parquet, with every column chunk encoded as a task of its own.

use std::cmp::Reverse;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Fields, Schema};
use curvefold_base::Result;
use curvefold_order::{Axes, Group, size};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::{Compression as Codec, LogicalType, ZstdLevel};
use parquet::file::metadata::KeyValue;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{SchemaDescriptor, Type};
use rayon::prelude::*;

use super::encoder::{Chunk, Encoder};
use super::listed::Listed;
use super::metrics;
use super::{schema, statistics};
use crate::format::description::{Description, Metadata};
use crate::format::geo;
use crate::format::sink::{Sink, Statistics, WriteOptions};

/// For each top-level column, a chunk for each leaf.
type EncodedGroup = Vec<Vec<Chunk>>;

pub struct ParquetSink<W: Write> {
    file: SerializedFileWriter<BufWriter<W>>,
    encoders: Vec<Encoder>,
    /// These go to the file while the next ones are encoded.
    encoded: Vec<EncodedGroup>,
    /// `None` if the input was Parquet without Arrow types.
    arrow_hint: Option<Fields>,
    axes: Option<Axes>,
    /// A count for each leaf, if there are to be metrics.
    nans: Option<Vec<u64>>,
}

impl<W: Write + Send> ParquetSink<W> {
    pub fn create(out: W, description: &Description, options: &WriteOptions) -> Result<Self> {
        let origin = description.parquet.as_ref();
        let columns = schema::columns(description, &options.dictionaries)?;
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
            let schema = SchemaDescriptor::new(root(vec![column.encoded.clone()])?);
            let leaves =
                SchemaDescriptor::new(root(vec![column.parquet.clone()])?).columns().to_vec();
            let storage_of =
                |leaf| origin.map(|o| o.storage_of(first_leaf + leaf)).unwrap_or_default();
            let storage = (0..schema.num_columns()).map(storage_of).collect();
            first_leaf += schema.num_columns();
            let logical = column.parquet.get_basic_info().logical_type_ref();
            let is_native =
                matches!(logical, Some(LogicalType::Geometry(_) | LogicalType::Geography(_)))
                    && column.stored.data_type() == &DataType::LargeBinary;
            let geometry = geometries.iter().find(|g| is_native && g.column == position).cloned();
            let values = options
                .dictionaries
                .get(&(position, 0))
                .map(|all| all.values(column.stored.data_type()));
            let listed = values
                .map(|values| Listed::new(&values?, leaves[0].physical_type(), codec))
                .transpose()?
                .flatten();
            let listed = listed.map(|listed| (listed, options.dictionaries.clone(), position));
            let version = options.version;
            encoders.push(Encoder {
                column,
                schema,
                leaves,
                codec,
                version,
                storage,
                geometry,
                listed,
            });
        }
        // The library writes 8 KiB at a time.
        let out = BufWriter::with_capacity(512 << 10, out);
        let file = SerializedFileWriter::new(out, whole, Arc::default())?;
        let nans = options.has_metrics.then(|| vec![0; first_leaf]);
        Ok(Self {
            file,
            encoders,
            nans,
            encoded: Vec::new(),
            arrow_hint,
            axes: options.axes.clone(),
        })
    }
}

impl<W: Write + Send> Sink for ParquetSink<W> {
    fn write(&mut self, groups: &[Group]) -> Result<()> {
        let (appended, encoded) = rayon::join(
            || append(&mut self.file, std::mem::take(&mut self.encoded)),
            || encode(&self.encoders, groups),
        );
        appended?;
        self.encoded = encoded?;
        if let Some(nans) = &mut self.nans {
            let leaves = nans.len();
            for more in Vec::from_par_iter(
                groups.par_iter().map(|group| metrics::count_nans(group, leaves)),
            ) {
                nans.iter_mut().zip(more).for_each(|(own, more)| *own += more);
            }
        }
        Ok(())
    }

    fn bytes(&self) -> Option<u64> {
        let waiting = self.encoded.iter().flatten().flatten().map(Chunk::bytes).sum::<u64>();
        Some(self.file.bytes_written() as u64 + waiting)
    }

    fn finish(mut self: Box<Self>, metadata: Metadata) -> Result<Statistics> {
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
        let zones = self.axes.and_then(|axes| statistics::zone_map(&footer, &axes).ok());
        let metrics = self.nans.map(|nans| metrics::of(&footer, &nans)).unwrap_or_default();
        Ok(Statistics { zones, metrics })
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
            chunk.append_to(&mut group)?;
        }
        group.close()?;
    }
    Ok(())
}
