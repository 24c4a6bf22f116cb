//! Adds columns to a table of typed columns, batch by batch.

use std::io::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{
    Array, ArrayRef, FixedSizeBinaryArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    UInt64Array,
};
use arrow_cast::display::{ArrayFormatter, FormatOptions, array_value_to_string};
use arrow_schema::{DataType, Field};

use super::text::{check_free, explain, push_parsed};
use super::{Column, Job, Mapping, Refusal};
use crate::csv::number::Marks;
use crate::format::types::{working, working_schema};
use crate::format::{Format, Table, WriteOptions, Writer};
use crate::sort::Options;
use crate::{Error, Result, names};

const MAX_GROUP_BYTES: usize = 128 << 20;

pub(super) fn extend(
    table: &Table,
    out: impl Write + Send,
    format: Format,
    job: &Job,
) -> Result<()> {
    let Job { mapping, read, added, recipe } = *job;
    let (mut description, taken) = (table.description().clone(), column_names(table));
    let data_type = match mapping.output_type() {
        // CSV would show these bytes in hexadecimal.
        DataType::FixedSizeBinary(_) if format == Format::Csv => DataType::Utf8,
        data_type => data_type,
    };
    for name in added {
        check_free(&taken, name, mapping)?;
        description.push(Field::new(name, data_type.clone(), true));
        recipe.map(|recipe| recipe.write(&mut description.metadata, name)).transpose()?;
    }
    let (schema, data_type) = (working_schema(&description.schema()), working(&data_type));
    let mut writer = Writer::create(out, format, &description, &WriteOptions::default())?;

    // A Parquet input keeps its row groups, which a sort may have cut with care.
    let keeps_groups = table.format() == Format::Parquet;
    let mut reader = Inputs::new(table, read, Some(mapping))?;
    let (mut group, mut rows, mut bytes) = (Vec::new(), 0, 0);
    for part in 0..table.parts().len() {
        let mut batches = table.read(part)?.peekable();
        while let Some(batch) = batches.next().transpose()? {
            let (present, columns) = reader.take(&batch)?;
            let results = mapping
                .apply(&columns)
                .map_err(|refusal| reader.locate(&batch, &present, refusal))?;
            let mut arrays = batch.columns().to_vec();
            for result in results {
                arrays.push(array(result, &present, &data_type)?);
            }
            (rows, bytes) = (rows + batch.num_rows() as u64, bytes + batch.get_array_memory_size());
            group.push(RecordBatch::try_new(schema.clone(), arrays)?);
            let is_full = if keeps_groups {
                batches.peek().is_none()
            } else {
                rows >= Options::ROW_GROUP_SIZE
            };
            if is_full || bytes >= MAX_GROUP_BYTES {
                writer.write(vec![std::mem::take(&mut group)])?;
                (rows, bytes) = (0, 0);
            }
        }
    }
    if rows > 0 {
        writer.write(vec![group])?;
    }
    writer.finish()
}

/// Gives `visit` the columns as floats, in the rows that have all of them.
pub(super) fn scan(table: &Table, read: &[String], mut visit: impl FnMut(&[Column])) -> Result<()> {
    let mut reader = Inputs::new(table, read, None)?;
    for part in 0..table.parts().len() {
        for batch in table.read(part)? {
            visit(&reader.take(&batch?)?.1);
        }
    }
    Ok(())
}

pub(super) fn column_names(table: &Table) -> Vec<String> {
    table.schema().fields().iter().map(|field| field.name().clone()).collect()
}

/// Takes a mapping's input out of a table's batches, in order.
struct Inputs<'a> {
    mapping: Option<&'a Mapping>,
    positions: Vec<usize>,
    /// The rows before the current batch, and up to its end.
    rows: std::ops::Range<usize>,
}

impl<'a> Inputs<'a> {
    fn new(table: &Table, read: &[String], mapping: Option<&'a Mapping>) -> Result<Self> {
        let taken = column_names(table);
        let positions = read.iter().map(|name| names::find(&taken, name)).collect::<Result<_>>()?;
        Ok(Self { mapping, positions, rows: 0..0 })
    }

    /// Which rows have no null in the wanted columns, and those rows' values.
    fn take(&mut self, batch: &RecordBatch) -> Result<(Vec<bool>, Vec<Column>)> {
        self.rows = self.rows.end..self.rows.end + batch.num_rows();
        let mut present = vec![true; batch.num_rows()];
        let mut columns = Vec::new();
        for (index, &position) in self.positions.iter().enumerate() {
            let (array, mut column) = (batch.column(position), Mapping::input_of(self.mapping));
            let mut pushed = vec![false; array.len()];
            match (&mut column, array.data_type()) {
                (Column::Float(values), data_type) if data_type.is_numeric() => {
                    let floats = arrow_cast::cast(array, &DataType::Float64)?;
                    for (value, pushed) in
                        floats.as_primitive::<Float64Type>().iter().zip(&mut pushed)
                    {
                        *pushed = value
                            .filter(|value| !value.is_nan())
                            .map(|value| values.push(value))
                            .is_some();
                    }
                }
                (Column::Whole(values), DataType::FixedSizeBinary(16)) => {
                    for (bytes, pushed) in array.as_fixed_size_binary().iter().zip(&mut pushed) {
                        let key = bytes
                            .and_then(<[u8]>::first_chunk)
                            .map(|&bytes| u128::from_be_bytes(bytes));
                        *pushed = key.map(|key| values.push(key)).is_some();
                    }
                }
                (_, data_type)
                    if data_type.is_numeric()
                        || matches!(data_type, DataType::LargeUtf8 | DataType::Null) =>
                {
                    let (formatter, mut text) =
                        (ArrayFormatter::try_new(array, &FormatOptions::default())?, String::new());
                    for (row, pushed) in pushed.iter_mut().enumerate() {
                        text.clear();
                        formatter.value(row).write(&mut text)?;
                        *pushed = push_parsed(&mut column, text.as_bytes(), Marks::POINT).map_err(
                            |fault| self.refuse(batch, row, index, &explain(fault, self.mapping)),
                        )?;
                    }
                }
                (_, other) => {
                    let name = batch.schema_ref().field(position).name();
                    return Err(Error::Data(format!(
                        "column {name:?} holds {other}, not numbers or text"
                    )));
                }
            }
            present.iter_mut().zip(&pushed).for_each(|(present, pushed)| *present &= pushed);
            columns.push((column, pushed));
        }
        let complete = |(mut column, pushed): (Column, Vec<bool>)| {
            column.retain(
                present.iter().zip(pushed).filter_map(|(&keep, pushed)| pushed.then_some(keep)),
            );
            column
        };
        let columns = columns.into_iter().map(complete).collect();
        Ok((present, columns))
    }

    fn locate(&self, batch: &RecordBatch, present: &[bool], refusal: Refusal) -> Error {
        let row = (0..present.len()).filter(|&row| present[row]).nth(refusal.row);
        self.refuse(batch, row.unwrap_or(0), refusal.column, &refusal.reason)
    }

    fn refuse(&self, batch: &RecordBatch, row: usize, index: usize, reason: &str) -> Error {
        let position = self.positions[index];
        let value = array_value_to_string(batch.column(position), row).unwrap_or_default();
        let (name, value) = (batch.schema_ref().field(position).name(), format!("{value:.60}"));
        Error::Data(format!(
            "row {}, column {name:?}: {value:?} {reason}",
            self.rows.start + row + 1
        ))
    }
}

/// The values with nulls put back between them. `data_type` holds every value.
fn array(column: Column, present: &[bool], data_type: &DataType) -> Result<ArrayRef> {
    fn spread<T>(values: Vec<T>, present: &[bool]) -> impl Iterator<Item = Option<T>> {
        let mut values = values.into_iter();
        present.iter().map(move |&present| present.then(|| values.next())?)
    }
    Ok(match (column, data_type) {
        (Column::Whole(values), DataType::Int64) => Arc::new(
            spread(values, present).map(|value| Some(value? as i64)).collect::<Int64Array>(),
        ),
        (Column::Whole(values), DataType::UInt64) => Arc::new(
            spread(values, present).map(|value| Some(value? as u64)).collect::<UInt64Array>(),
        ),
        (Column::Whole(values), DataType::FixedSizeBinary(_)) => {
            let bytes = spread(values, present).map(|value| value.map(u128::to_be_bytes));
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes, 16)?)
        }
        (Column::Whole(values), _) => Arc::new(
            spread(values, present)
                .map(|value| Some(value?.to_string()))
                .collect::<LargeStringArray>(),
        ),
        (Column::Signed(values), _) => Arc::new(spread(values, present).collect::<Int64Array>()),
        (Column::Float(values), _) => Arc::new(spread(values, present).collect::<Float64Array>()),
        (Column::Text(values), _) => {
            Arc::new(spread(values, present).collect::<LargeStringArray>())
        }
    })
}
