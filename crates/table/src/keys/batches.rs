//! Adds columns to a table of typed columns, batch by batch.

use std::io::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, Decimal128Array, FixedSizeBinaryArray, Float64Array, Int64Array,
    LargeStringArray, RecordBatch, UInt64Array,
};
use arrow_cast::display::{ArrayFormatter, FormatOptions, array_value_to_string};
use arrow_schema::{DataType, Field};
use rayon::prelude::*;

use super::groups::Groups;
use super::values::{Values, push_parsed};
use super::{Column, Direction, Job, Mapping, Refusal};
use crate::csv::number::{Fault, Marks};
use crate::format::types::{working, working_schema};
use crate::format::{Format, Table, WriteOptions, Writer};
use crate::{Error, Result, names};

pub(super) fn extend(
    table: &Table,
    out: impl Write + Send,
    format: Format,
    job: &Job,
    marks: Marks,
) -> Result<()> {
    let Job { mapping, read, added, recipe } = *job;
    let (mut description, taken) = (table.description().clone(), column_names(table));
    let data_type = match mapping.output_type() {
        // CSV would show these bytes in hexadecimal.
        DataType::FixedSizeBinary(_) if format == Format::Csv => DataType::Utf8,
        data_type => data_type,
    };
    for name in added {
        mapping.check_free(&taken, name)?;
        description.push(Field::new(name, data_type.clone(), true));
        recipe.map(|recipe| recipe.write(&mut description.metadata, name)).transpose()?;
    }
    let (schema, data_type) = (working_schema(&description.schema()), working(&data_type));
    let mut writer = Writer::create(out, format, &description, &WriteOptions::default())?;

    let floats_are_exact = table.format() != Format::Csv && mapping.direction == Direction::Encode;
    let inputs = Inputs { positions: positions(table, read)?, marks, floats_are_exact };
    let extended = |(rows_before, batch): (usize, RecordBatch)| -> Result<_> {
        let locate = |refusal| inputs.locate(&batch, rows_before, refusal);
        let values = inputs.values(&batch, rows_before, Some(mapping))?;
        let mut arrays = batch.columns().to_vec();
        for result in values.map(mapping).map_err(locate)? {
            arrays.push(array(result, &values.present, &data_type)?);
        }
        Ok(RecordBatch::try_new(schema.clone(), arrays)?)
    };
    let mut groups = Groups::new(table);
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
    writer.finish()
}

/// Gives `visit` the columns as floats, in the rows that have all of them.
pub(super) fn scan(
    table: &Table,
    read: &[String],
    marks: Marks,
    mut visit: impl FnMut(&[Column]),
) -> Result<()> {
    let positions = positions(table, read)?;
    let mut selected = positions.clone();
    selected.sort_unstable();
    selected.dedup();
    let among_selected = |position| selected.partition_point(|&other| other < position);
    let positions = positions.into_iter().map(among_selected).collect();
    let (inputs, mut rows_before) = (Inputs { positions, marks, floats_are_exact: true }, 0);
    for part in 0..table.parts().len() {
        for batch in table.select(part, &selected, None)? {
            let batch = batch?;
            visit(&inputs.values(&batch, rows_before, None)?.columns);
            rows_before += batch.num_rows();
        }
    }
    Ok(())
}

pub(super) fn column_names(table: &Table) -> Vec<String> {
    table.schema().fields().iter().map(|field| field.name().clone()).collect()
}

fn positions(table: &Table, read: &[String]) -> Result<Vec<usize>> {
    let taken = column_names(table);
    read.iter().map(|name| names::find(&taken, name)).collect()
}

/// Where a mapping's input is in a batch, and how to read it.
struct Inputs {
    positions: Vec<usize>,
    /// For columns of text.
    marks: Marks,
    /// Not if they were keys or CSV's text once: from 2^53 on, those have lost digits.
    floats_are_exact: bool,
}

impl Inputs {
    fn values<'a>(
        &self,
        batch: &RecordBatch,
        rows_before: usize,
        mapping: Option<&'a Mapping>,
    ) -> Result<Values<'a>> {
        let mut values = Values::new(mapping, self.positions.len());
        let readers = self.positions.iter().zip(&values.columns);
        let readers = readers.map(|(&position, column)| reader(batch, position, column, self));
        let mut readers = readers.collect::<Result<Vec<_>>>()?;
        for row in 0..batch.num_rows() {
            values
                .push_row(|index, column| readers[index].push(row, column))
                .map_err(|refusal| self.locate(batch, rows_before, refusal))?;
        }
        Ok(values)
    }

    fn locate(&self, batch: &RecordBatch, rows_before: usize, refusal: Refusal) -> Error {
        let Refusal { row, column, reason } = refusal;
        let position = self.positions[column];
        let value = array_value_to_string(batch.column(position), row).unwrap_or_default();
        let (name, value) = (batch.schema_ref().field(position).name(), format!("{value:.60}"));
        let row = rows_before + row + 1;
        Error::Data(format!("row {row}, column {name:?}: {value:?} {reason}"))
    }
}

enum Reader<'a> {
    Floats(Float64Array),
    /// With the least value that is refused.
    WholeFloats(Float64Array, f64),
    Integers(Decimal128Array),
    WideKeys(&'a FixedSizeBinaryArray),
    /// Any other value is read as it would be from CSV, so that the same rules hold.
    Text(ArrayFormatter<'a>, String, Marks),
}

/// Reads the batch's column at `position` into columns like `column`.
fn reader<'a>(
    batch: &'a RecordBatch,
    position: usize,
    column: &Column,
    inputs: &Inputs,
) -> Result<Reader<'a>> {
    let array = batch.column(position);
    let floats =
        || arrow_cast::cast(array, &DataType::Float64).map(|all| all.as_primitive().clone());
    match (column, array.data_type()) {
        (Column::Float(_), data_type) if data_type.is_numeric() => Ok(Reader::Floats(floats()?)),
        (Column::Whole(_), data_type) if data_type.is_floating() => {
            let limit = if inputs.floats_are_exact {
                f64::INFINITY
            } else {
                (1u64 << f64::MANTISSA_DIGITS) as f64
            };
            Ok(Reader::WholeFloats(floats()?, limit))
        }
        (Column::Whole(_) | Column::Signed(_), data_type) if data_type.is_integer() => {
            // The one type that holds integers of either sign.
            let wide = arrow_cast::cast(array, &DataType::Decimal128(38, 0))?;
            Ok(Reader::Integers(wide.as_primitive().clone()))
        }
        (Column::Whole(_), DataType::FixedSizeBinary(16)) => {
            Ok(Reader::WideKeys(array.as_fixed_size_binary()))
        }
        (_, kind) if kind.is_numeric() || matches!(kind, DataType::LargeUtf8 | DataType::Null) => {
            let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
            let marks = if kind.is_numeric() { Marks::POINT } else { inputs.marks };
            Ok(Reader::Text(formatter, String::new(), marks))
        }
        (_, other) => {
            let name = batch.schema_ref().field(position).name();
            Err(Error::Data(format!(
                "column {name:?} holds {other}, not numbers or text; give each axis a column of \
                 numbers, or use curvefold sort, which also takes geometries and times"
            )))
        }
    }
}

impl Reader<'_> {
    /// Returns false for a null, which is not pushed.
    fn push(&mut self, row: usize, column: &mut Column) -> Result<bool, Fault> {
        let pushed = match (self, column) {
            (Self::Floats(floats), Column::Float(values)) => {
                let value = floats.value(row);
                (floats.is_valid(row) && !value.is_nan()).then(|| values.push(value))
            }
            (Self::WholeFloats(floats, limit), Column::Whole(values)) => match floats.value(row) {
                value if floats.is_null(row) || value.is_nan() => None,
                value if value.fract() != 0.0 || !(0.0..*limit).contains(&value) => {
                    return Err(Fault::NotWhole);
                }
                value if value >= u128::MAX as f64 => return Err(Fault::TooLarge),
                value => {
                    values.push(value as u128);
                    Some(())
                }
            },
            (Self::Integers(integers), _) if integers.is_null(row) => None,
            (Self::Integers(integers), Column::Whole(values)) => {
                values.push(integers.value(row).try_into().map_err(|_| Fault::NotWhole)?);
                Some(())
            }
            (Self::Integers(integers), Column::Signed(values)) => {
                values.push(integers.value(row).try_into().map_err(|_| Fault::TooLarge)?);
                Some(())
            }
            (Self::WideKeys(keys), Column::Whole(values)) => {
                let bytes = keys.value(row).first_chunk().filter(|_| keys.is_valid(row));
                bytes.map(|&bytes| values.push(u128::from_be_bytes(bytes)))
            }
            (Self::Text(formatter, text, marks), column) => {
                text.clear();
                formatter.value(row).write(text).map_err(|_| Fault::NotNumber)?;
                return push_parsed(column, text.as_bytes(), *marks);
            }
            _ => unreachable!("the reader was chosen for this kind of column"),
        };
        Ok(pushed.is_some())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(value: f64, data_type: &DataType) -> Result<Option<u128>, Fault> {
        let array = arrow_cast::cast(&Float64Array::from(vec![value]), data_type).unwrap();
        let batch = RecordBatch::try_from_iter([("x", array)]).unwrap();
        let inputs =
            Inputs { positions: vec![0], marks: Marks::stated(b','), floats_are_exact: true };
        let mut column = Column::Whole(Vec::new());
        reader(&batch, 0, &column, &inputs).unwrap().push(0, &mut column)?;
        let Column::Whole(values) = column else { unreachable!() };
        Ok(values.first().copied())
    }

    #[test]
    fn a_float_of_any_width_is_the_cell_that_it_equals() {
        for (data_type, cells) in [
            (DataType::Float16, [0, 2050, 65504]),
            (DataType::Float32, [1073741824, 33554448, 123456792]),
            (DataType::Float64, [(1 << 53) + 2, 1 << 55, 1 << 63]),
        ] {
            for cell in cells {
                assert_eq!(whole(cell as f64, &data_type), Ok(Some(cell)));
            }
            assert_eq!(whole(f64::NAN, &data_type), Ok(None));
            for value in [-1.0, 0.5, f64::INFINITY] {
                assert_eq!(whole(value, &data_type), Err(Fault::NotWhole));
            }
        }
        assert_eq!(whole(1e300, &DataType::Float64), Err(Fault::TooLarge));
        assert_eq!(whole(2.0, &DataType::Decimal128(9, 3)), Ok(Some(2)));
    }
}
