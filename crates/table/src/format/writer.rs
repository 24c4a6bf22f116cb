//! Writes one file, in any format, with its geometry described.

use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use curvefold_base::Result;
use curvefold_order::bounds::Bounds;
use curvefold_order::types::working_schema;
use curvefold_order::{Group, ZoneMap};
use rayon::prelude::*;

use super::csv::CsvSink;
use super::description::{Description, Metadata};
use super::geo::{self, Geometry};
use super::ipc::IpcSink;
use super::kind::Format;
use super::parquet::ParquetSink;
use super::sink::{Sink, WriteOptions};

pub struct Writer<'a> {
    sink: Box<dyn Sink + 'a>,
    schema: SchemaRef,
    metadata: Metadata,
    geometries: Vec<Measured>,
}

/// A geometry whose boxes are needed: for a covering, or for the file's bounds.
struct Measured {
    geometry: Geometry,
    add_covering: bool,
    bounds: Bounds,
}

impl<'a> Writer<'a> {
    pub fn create(
        out: impl Write + Send + 'a,
        format: Format,
        description: &Description,
        options: &WriteOptions,
    ) -> Result<Self> {
        let mut description = description.clone();
        let mut geometries = Vec::new();
        if format == Format::Parquet {
            for geometry in geo::geometries(&description)? {
                let add_covering = options.add_coverings && !geometry.can_be_pruned;
                if add_covering {
                    geo::declare_covering(&mut description, &geometry)?;
                }
                if add_covering || geometry.lacks_bounds {
                    geometries.push(Measured { geometry, add_covering, bounds: Bounds::EMPTY });
                }
            }
        }
        let sink: Box<dyn Sink> = match format {
            Format::Parquet => Box::new(ParquetSink::create(out, &description, options)?),
            Format::Ipc => Box::new(IpcSink::create(out, &description, options)?),
            Format::Csv => Box::new(CsvSink::create(out, &description)?),
        };
        let schema = working_schema(&description.schema());
        Ok(Self { sink, schema, metadata: description.metadata, geometries })
    }

    /// Writes row groups, in parallel. The batches have the description's working types.
    pub fn write(&mut self, mut groups: Vec<Group>) -> Result<()> {
        if !self.geometries.is_empty() {
            let batches = groups.par_iter_mut().flatten();
            let measured = batches.map(|batch| measure(&self.geometries, &self.schema, batch));
            for bounds in measured.collect::<Result<Vec<_>>>()? {
                for (geometry, bounds) in self.geometries.iter_mut().zip(bounds) {
                    geometry.bounds = geometry.bounds.union(bounds);
                }
            }
        }
        self.sink.write(&groups)
    }

    /// Gives the statistics of the groups, if the format has any.
    pub fn finish(mut self) -> Result<Option<ZoneMap>> {
        for Measured { geometry, bounds, .. } in &self.geometries {
            if geometry.lacks_bounds {
                geo::declare_bounds(&mut self.metadata, geometry, *bounds)?;
            }
        }
        self.sink.finish(self.metadata)
    }
}

/// Adds the batch's coverings to it, and gives the bounds of each geometry.
fn measure(
    geometries: &[Measured],
    schema: &SchemaRef,
    batch: &mut RecordBatch,
) -> Result<Vec<Bounds>> {
    let mut columns = batch.columns().to_vec();
    let mut all_bounds = Vec::new();
    for Measured { geometry, add_covering, .. } in geometries {
        let array = batch.column(geometry.column);
        let boxes = geometry.enclosing_boxes(array)?;
        all_bounds.push(boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union));
        if *add_covering {
            columns.push(Arc::new(geo::covering(&boxes, array.nulls())));
        }
    }
    *batch = RecordBatch::try_new(schema.clone(), columns)?;
    Ok(all_bounds)
}
