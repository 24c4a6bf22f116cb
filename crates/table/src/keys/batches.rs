//! Adds columns to a table of typed columns, batch by batch.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_cast::display::array_value_to_string;
use arrow_schema::{DataType, Field};
use curvefold_base::words::shortened;
use curvefold_base::{Error, Result, Watch, names, refusal};
use curvefold_csv::Angles;
use curvefold_csv::number::Notation;
use curvefold_order::geometry;
use curvefold_order::types::working_schema;
use rayon::prelude::*;

use super::column::{Reading, complete_rows, reinterpreted};
use super::groups::Groups;
use super::mapping::{Addition, Direction, Mapping};
use super::recipe::Recipe;
use super::refusal::Refusal;
use crate::dataset::{Table, dictionaries};
use crate::format::{Format, WriteOptions, Writer};

pub fn extend(
    table: &Table,
    out: impl Write + Send,
    format: Format,
    addition: &Addition,
    notation: Notation,
    watch: &Watch,
) -> Result<()> {
    let Addition { mapping, read, added, recipe } = *addition;
    table.check_fits(format)?;
    let mut description = table.description.clone();
    let data_type = mapping.output_type();
    if format == Format::Csv && mapping.direction == Direction::Decode {
        // The column holds keys even if no footer says so, and CSV is to show them as numbers.
        let key = &table.description.fields[names::find(&table.description.names(), &read[0])?];
        Recipe::default().write(&mut description.metadata, key.name())?;
    }
    for name in added {
        mapping.check_free(&table.description.names(), name)?;
        description.push(Field::new(name, data_type.clone(), true));
        recipe.map(|recipe| recipe.write(&mut description.metadata, name)).transpose()?;
    }
    let schema = working_schema(&description.schema());
    let options = WriteOptions {
        dictionaries: Arc::new(dictionaries(&[table], format, watch)?),
        ..WriteOptions::default()
    };
    let mut writer = Writer::create(out, format, &description, &options)?;

    let floats_are_exact = table.format != Format::Csv && mapping.direction == Direction::Encode;
    let reading = Reading { target: mapping.input_type(), notation, floats_are_exact };
    let inputs = Inputs { axes: find(table, read)?, reading, mapping: Some(mapping) };
    let extended = |(rows_before, batch): (usize, RecordBatch)| -> Result<_> {
        let results = mapping.apply(&inputs.read(&batch, rows_before)?);
        let mut arrays = batch.columns().to_vec();
        for result in results.map_err(|refusal| inputs.locate(&batch, rows_before, refusal))? {
            arrays.push(match (result.data_type(), &data_type) {
                (DataType::UInt64, DataType::Int64) => reinterpreted(&result, DataType::Int64)?,
                _ => result,
            });
        }
        Ok(RecordBatch::try_new(schema.clone(), arrays)?)
    };
    let columns = table.all_columns();
    columns.read_ahead();
    let mut groups = Groups::new(table, &columns);
    let mut next = groups.next()?;
    while !next.is_empty() {
        let (batches, mut written) = (std::mem::take(&mut next), Ok(()));
        let read = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                // Collected in two steps, so that the error is the first in the table's order.
                let group: Vec<_> = batches.into_par_iter().map(extended).collect();
                let group = group.into_iter().collect::<Result<_>>();
                written = group.and_then(|group| writer.write(vec![group]));
            });
            groups.next()
        });
        written?;
        next = read?;
    }
    writer.finish().map(drop)
}

/// Gives `visit` the columns as floats, in the rows that have all of them.
pub fn scan(
    table: &Table,
    read: &[String],
    notation: Notation,
    mut visit: impl FnMut(&[ArrayRef]),
) -> Result<()> {
    let axes = find(table, read)?;
    let selected =
        Vec::from_iter(std::collections::BTreeSet::from_iter(axes.iter().map(|axis| axis.0)));
    let among_selected =
        |(position, side)| (selected.partition_point(|&other| other < position), side);
    let reading = Reading { target: DataType::Float64, notation, floats_are_exact: true };
    let inputs =
        Inputs { axes: axes.into_iter().map(among_selected).collect(), reading, mapping: None };
    let (columns, mut rows_before) = (table.columns(selected)?, 0);
    columns.read_ahead();
    for part in 0..table.parts.len() {
        for batch in columns.read(part, None)? {
            let batch = batch?;
            visit(&complete_rows(&inputs.read(&batch, rows_before)?).0);
            rows_before += batch.num_rows();
        }
    }
    Ok(())
}

/// A column's position and, for a geometry, whether this is the x (0) or the y (1) of its centre.
type Axis = (usize, Option<usize>);

fn find(table: &Table, read: &[String]) -> Result<Vec<Axis>> {
    let (mut axes, (geometries, _)) = (Vec::new(), geometry::columns(&table.description.schema())?);
    for name in read {
        let position = names::find(&table.description.names(), name)?;
        let sides = if geometries.contains(&position) { &[Some(0), Some(1)][..] } else { &[None] };
        axes.extend(sides.iter().map(|&side| (position, side)));
    }
    Ok(axes)
}

pub fn axes(table: &Table, read: &[String]) -> Result<usize> {
    find(table, read).map(|axes| axes.len())
}

/// Where a mapping's input is in a batch, and how to read it.
struct Inputs<'a> {
    axes: Vec<Axis>,
    reading: Reading,
    mapping: Option<&'a Mapping>,
}

impl Inputs<'_> {
    fn values(&self, batch: &RecordBatch, axis: usize) -> Result<ArrayRef> {
        let (position, side) = self.axes[axis];
        let (name, array) = (batch.schema_ref().field(position).name(), batch.column(position));
        side.map_or(Ok(array.clone()), |side| {
            Ok(geometry::centres(&geometry::boxes(name, array)?, side))
        })
    }

    fn read(&self, batch: &RecordBatch, rows_before: usize) -> Result<Vec<ArrayRef>> {
        let (mut arrays, mut faults) = (Vec::new(), Vec::new());
        for (column, &(position, _)) in self.axes.iter().enumerate() {
            let field = batch.schema_ref().field(position);
            let (name, data_type) = (field.name(), field.data_type());
            let is_degrees = self.mapping.is_some_and(Mapping::takes_degrees);
            let notation = self.reading.notation.with(if is_degrees {
                Angles::Any
            } else {
                Angles::for_name(name)
            });
            match (Reading { notation, ..self.reading.clone() })
                .convert(&self.values(batch, column)?)?
            {
                Some(Ok(array)) => arrays.push(array),
                Some(Err((row, fault))) => faults.push(Refusal {
                    row,
                    column,
                    reason: Mapping::explain(self.mapping, fault, column),
                }),
                None => {
                    return Err(refusal!(
                        "column {name:?} holds {data_type}, not numbers or text; give each axis a \
                         column of numbers, name a geometry, or use curvefold sort, which also takes times"
                    ));
                }
            }
        }
        let first = faults.into_iter().min_by_key(|refusal| refusal.row);
        first.map_or(Ok(arrays), |refusal| Err(self.locate(batch, rows_before, refusal)))
    }

    fn locate(&self, batch: &RecordBatch, rows_before: usize, refusal: Refusal) -> Error {
        let Refusal { row, column, reason } = refusal;
        let (position, values) = (self.axes[column].0, self.values(batch, column).ok());
        let value =
            values.and_then(|values| array_value_to_string(&values, row).ok()).unwrap_or_default();
        let (name, value) = (batch.schema_ref().field(position).name(), shortened(&value));
        refusal!("row ", rows_before + row + 1, ", column {name:?}: {value:?} ", reason)
    }
}
