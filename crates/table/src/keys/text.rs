//! CSV to CSV: new fields go at the end of each row, and every other byte stays.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use curvefold_base::threads::map_in_order;
use curvefold_base::words::shortened;
use curvefold_base::{Error, Result, Setting, refusal};
use curvefold_csv::number::{Fault, Notation, is_null};
use curvefold_csv::{Angles, Chunk, Dialect, Header, Options, Reader, Records};

use super::column::{Builder, complete_rows};
use super::mapping::{Addition, Mapping};
use super::refusal::Refusal;
use crate::format::csv::push_key;

pub fn extend(
    reader: Reader,
    out: &mut (dyn Write + Send),
    addition: &Addition,
    options: &Options,
    threads: usize,
) -> Result<()> {
    let Addition { mapping, added, .. } = *addition;
    let notations = reader.notations(options);
    let Reader { encoding, header, notation, chunks } = reader;
    for name in added.iter().filter(|_| !options.no_header) {
        mapping.check_free(&header.names, name)?;
        check_holds(header.dialect, name.as_bytes())?;
    }
    let parser = Parser { header: &header, notations, mapping: Some(mapping) };

    // It waits for the first rows, so that a small file with an error prints nothing.
    let mut top = encoding.encode(
        [encoding.bom(), &header.with_names(added, Dialect { is_spaced: false, ..header.dialect })]
            .concat(),
    )?;
    let extend_chunk = |chunk: Chunk| {
        let (rows, values) = parser.parse(&chunk)?;
        let results =
            mapping.apply(&values).map_err(|refusal| parser.locate(&chunk, &rows, refusal))?;
        encoding.encode(append(&chunk.text, &rows, &results, chunk.dialect, notation)?)
    };
    map_in_order(threads, chunks.small(), extend_chunk, |text| {
        out.write_all(&std::mem::take(&mut top))?;
        Ok(out.write_all(&text)?)
    })?;
    out.write_all(&top)?;
    Ok(out.flush()?)
}

/// Gives `visit` the columns as floats, in the rows that have all of them.
pub fn scan(
    reader: Reader,
    options: &Options,
    threads: usize,
    mut visit: impl FnMut(&[ArrayRef]) + Send,
) -> Result<()> {
    let notations = reader.notations(options);
    let Reader { header, chunks, .. } = reader;
    let parser = Parser { header: &header, notations, mapping: None };
    map_in_order(
        threads,
        chunks.small(),
        |chunk| parser.parse(&chunk),
        |(_, values)| {
            visit(&complete_rows(&values).0);
            Ok(())
        },
    )
}

/// Maps one point or key, as typed on the command line, to comma-separated text.
pub fn map_values(mapping: &Mapping, texts: &[String]) -> Result<String> {
    let notation = Notation::stated(b'.').with(if mapping.takes_degrees() {
        Angles::Any
    } else {
        Angles::Marked
    });
    if let Some(text) = texts.iter().find(|text| is_null(text.as_bytes())) {
        return Err(refusal!("{text:?} is null, and there is nothing to map"));
    }
    let parse = |(column, text): (usize, &String)| {
        let mut builder = Builder::new(&mapping.input_type());
        let value = builder.parse(text.as_bytes(), notation).map(|()| builder.finish());
        let value = value
            .and_then(|value| if value.is_valid(0) { Ok(value) } else { Err(Fault::NotNumber) });
        value.map_err(|fault| Refusal {
            row: 0,
            column,
            reason: Mapping::explain(Some(mapping), fault, column),
        })
    };
    let values = texts.iter().enumerate().map(parse).collect::<Result<Vec<_>, _>>();
    let results = values.and_then(|values| mapping.apply(&values));
    let results = results.map_err(|Refusal { column, reason, .. }| {
        refusal!(format!("{:?} ", shortened(&texts[column])), reason)
    })?;
    let text = append(
        b"",
        &[Row { start: 0, end: 0, missing_fields: 0 }],
        &results,
        Dialect::COMMAS,
        notation,
    )?;
    Ok(String::from_utf8_lossy(&text[1..]).into_owned())
}

struct Row {
    start: usize,
    /// Where the new fields go.
    end: usize,
    /// Empty fields that the row leaves off at its end.
    missing_fields: usize,
}

struct Parser<'a> {
    header: &'a Header,
    notations: Vec<Notation>,
    /// Without one, columns are read as floats.
    mapping: Option<&'a Mapping>,
}

impl Parser<'_> {
    fn parse(&self, chunk: &Chunk) -> Result<(Vec<Row>, Vec<ArrayRef>)> {
        let Header { wanted, names, .. } = self.header;
        let data_type = self.mapping.map_or(DataType::Float64, Mapping::input_type);
        let (mut rows, mut builders) =
            (Vec::new(), Vec::from_iter(wanted.iter().map(|_| Builder::new(&data_type))));
        let mut records = chunk.records();
        while let Some(record) = records.next() {
            if record.len() != names.len() && record.is_blank() {
                continue;
            }
            rows.push(Row {
                start: record.span.start,
                end: chunk.end_of_columns(self.header, &record)?,
                missing_fields: names.len().saturating_sub(record.len()),
            });
            for (column, (builder, &position)) in builders.iter_mut().zip(wanted).enumerate() {
                builder.parse(record.field(position), self.notations[position]).map_err(
                    |fault| {
                        let reason = Mapping::explain(self.mapping, fault, column);
                        self.locate(chunk, &rows, Refusal { row: rows.len() - 1, column, reason })
                    },
                )?;
            }
        }
        Ok((rows, builders.into_iter().map(Builder::finish).collect()))
    }

    fn locate(&self, chunk: &Chunk, rows: &[Row], refusal: Refusal) -> Error {
        let (start, column) = (rows[refusal.row].start, self.header.wanted[refusal.column]);
        let mut records = Records::new(&chunk.text[start..], chunk.dialect);
        let field = records.next().map_or(&[][..], |record| record.field(column));
        let value = shortened(String::from_utf8_lossy(field).trim());
        let (line, name) = (chunk.line_at(start), &self.header.names[column]);
        refusal!("line {line}, column {name:?}: {value:?} ", refusal.reason)
    }
}

fn append(
    text: &[u8],
    rows: &[Row],
    results: &[ArrayRef],
    dialect: Dialect,
    notation: Notation,
) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(text.len() + 24 * rows.len() * results.len());
    let writers = Vec::from_iter(results.iter().map(|column| writer(column, dialect, notation)));
    let (nulls, mut copied) = (results[0].nulls(), 0);
    for (number, row) in rows.iter().enumerate() {
        out.extend_from_slice(&text[copied..row.end]);
        out.resize(out.len() + row.missing_fields, dialect.delimiter);
        for write in &writers {
            out.push(dialect.delimiter);
            if nulls.is_none_or(|nulls| nulls.is_valid(number)) {
                let start = out.len();
                write(&mut out, number);
                check_holds(dialect, &out[start..])?;
            }
        }
        copied = row.end;
    }
    out.extend_from_slice(&text[copied..]);
    Ok(out)
}

#[inline]
fn check_holds(dialect: Dialect, field: &[u8]) -> Result<()> {
    if dialect.can_hold(field) {
        return Ok(());
    }
    let field = shortened(&String::from_utf8_lossy(field));
    Err(refusal!(
        "the new field {field:?} needs quotes, but this file has no quoting; end ",
        Setting::OUTPUT,
        " with .parquet"
    ))
}

type WriteRow<'a> = Box<dyn Fn(&mut Vec<u8>, usize) + 'a>;

fn writer(column: &ArrayRef, dialect: Dialect, notation: Notation) -> WriteRow<'_> {
    match column.data_type() {
        DataType::UInt64 => {
            let keys = column.as_primitive::<UInt64Type>().values();
            Box::new(move |out, row| out.extend(itoa::Buffer::new().format(keys[row]).as_bytes()))
        }
        DataType::FixedSizeBinary(_) => {
            let keys = column.as_fixed_size_binary();
            Box::new(move |out, row| push_key(out, keys.value(row)))
        }
        // A minus sign can be the delimiter.
        DataType::Int64 => Box::new(move |out, row| {
            let key = column.as_primitive::<Int64Type>().value(row);
            dialect.push_field(out, itoa::Buffer::new().format(key).as_bytes())
        }),
        DataType::Float64 => Box::new(move |out, row| {
            let mut text =
                format!("{:?}", column.as_primitive::<Float64Type>().value(row)).into_bytes();
            text.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = notation.decimal);
            dialect.push_field(out, &text);
        }),
        _ => Box::new(move |out, row| {
            dialect.push_field(out, column.as_string::<i64>().value(row).as_bytes())
        }),
    }
}
