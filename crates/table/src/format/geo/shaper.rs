//! Does to each batch what its geometries need on their way into a file.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, SchemaRef};
use curvefold_base::{Result, names, refusal};
use curvefold_order::geometry::{self, Bounds};
use curvefold_order::types::working_schema;

use super::columns::{Geometry, geometries};
use super::{covering, declare};
use crate::format::description::{Description, Metadata};

pub struct Shaper {
    schema: SchemaRef,
    /// Columns that become WKB, each with its GeoArrow encoding.
    conversions: Vec<(usize, String)>,
    /// The geometries whose boxes are needed, and whether for a covering or only for the file's
    /// bounds.
    measured: Vec<(Geometry, bool)>,
    bounds: Vec<Bounds>,
}

impl Shaper {
    /// Makes `description` that of the file.
    pub fn new(
        description: &mut Description,
        is_parquet: bool,
        new_covering: Option<&DataType>,
    ) -> Result<Self> {
        let (mut conversions, mut measured) = (Vec::new(), Vec::new());
        if is_parquet && description.parquet.is_none() {
            for Geometry { column, .. } in geometries(description)? {
                conversions.extend(
                    declare::declare_geoarrow(description, column)?.map(|from| (column, from)),
                );
            }
        }
        for mut geometry in geometries(description)? {
            // A covering must be nullable just if its geometry is.
            let is_nullable = description.fields[geometry.column].is_nullable();
            let mut fills = false;
            if let Some(column) = geometry.covering.filter(|_| description.has_partial_covering) {
                description.set(
                    column,
                    Field::clone(&description.fields[column]).with_nullable(is_nullable),
                );
                fills = true;
            } else if let Some(corner) =
                new_covering.filter(|_| is_parquet && geometry.needs_covering)
            {
                let name = names::free(&description.names(), "bbox");
                declare::declare_covering(&mut description.metadata, &geometry.name, &name)?;
                (geometry.covering, fills) = (Some(description.fields.len()), true);
                description.push(Field::new(name, covering::data_type(corner), is_nullable));
            }
            geometry.lacks_bounds &= is_parquet;
            if fills || geometry.lacks_bounds {
                measured.push((geometry, fills));
            }
        }
        let bounds = vec![Bounds::EMPTY; measured.len()];
        Ok(Self { schema: working_schema(&description.schema()), conversions, measured, bounds })
    }

    pub fn is_idle(&self) -> bool {
        self.conversions.is_empty() && self.measured.is_empty()
    }

    /// Gives the bounds of each geometry, for [`Self::widen`].
    pub fn shape(&self, batch: &mut RecordBatch) -> Result<Vec<Bounds>> {
        let (mut columns, mut all_bounds) = (batch.columns().to_vec(), Vec::new());
        for (column, encoding) in &self.conversions {
            let name = self.schema.field(*column).name();
            let damaged =
                || refusal!("column {name:?} holds a value that is no geoarrow.{encoding}");
            columns[*column] =
                Arc::new(geometry::to_wkb(&columns[*column], encoding).ok_or_else(damaged)?);
        }
        for (geometry, fills) in &self.measured {
            let boxes = geometry.enclosing_boxes(&columns[geometry.column])?;
            all_bounds.push(boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union));
            if let Some(column) = geometry.covering.filter(|_| *fills) {
                let made = covering::of(
                    &boxes,
                    columns[geometry.column].logical_nulls(),
                    self.schema.field(column),
                )?;
                match columns.get_mut(column) {
                    Some(stored) => *stored = covering::filled(stored, &made)?,
                    None => columns.push(made),
                }
            }
        }
        *batch = RecordBatch::try_new(self.schema.clone(), columns)?;
        Ok(all_bounds)
    }

    pub fn widen(&mut self, more: Vec<Bounds>) {
        self.bounds.iter_mut().zip(more).for_each(|(bounds, more)| *bounds = bounds.union(more));
    }

    pub fn declare_bounds(&self, metadata: &mut Metadata) -> Result<()> {
        let mut lacking = self
            .measured
            .iter()
            .zip(&self.bounds)
            .filter(|((geometry, _), _)| geometry.lacks_bounds);
        lacking.try_for_each(|((geometry, _), &bounds)| {
            declare::declare_bounds(metadata, &geometry.name, bounds)
        })
    }
}
