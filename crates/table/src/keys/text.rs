//! CSV to CSV: new fields go at the end of each row, and every other byte stays.

use std::io::{Read, Write};

use super::values::{Values, push_parsed};
use super::{Column, Job, Mapping, Refusal};
use crate::csv::number::{Fault, Marks, is_null};
use crate::csv::{Chunk, Header, Options, Reader, Records, push_field};
use crate::in_order::map_in_order;
use crate::{Error, Result};

pub(super) fn extend(
    input: impl Read + Send,
    out: &mut (dyn Write + Send),
    job: &Job,
    options: &Options,
    threads: usize,
) -> Result<()> {
    let Job { mapping, read, added, .. } = *job;
    let Reader { encoding, header, marks, chunks } = Reader::open(input, read, options)?;
    let parser = Parser { header: &header, marks, mapping: Some(mapping) };

    // It waits for the first rows, so that a small file with an error prints nothing.
    let mut top =
        encoding.encode([encoding.bom(), &header_row(&header, added, mapping)?].concat())?;
    let extend_chunk = |chunk: Chunk| {
        let (rows, values) = parser.parse(&chunk)?;
        let results =
            values.map(mapping).map_err(|refusal| parser.locate(&chunk, &rows, refusal))?;
        let rows = rows.iter().zip(values.present);
        encoding.encode(append(&chunk.text, rows, &results, header.delimiter, marks))
    };
    map_in_order(threads, chunks.small(), extend_chunk, |text| {
        out.write_all(&std::mem::take(&mut top))?;
        Ok(out.write_all(&text)?)
    })?;
    out.write_all(&top)?;
    Ok(out.flush()?)
}

/// Gives `visit` the columns as floats, in the rows that have all of them.
pub(super) fn scan(
    input: impl Read + Send,
    read: &[String],
    options: &Options,
    threads: usize,
    mut visit: impl FnMut(&[Column]) + Send,
) -> Result<()> {
    let Reader { header, marks, chunks, .. } = Reader::open(input, read, options)?;
    let parser = Parser { header: &header, marks, mapping: None };
    map_in_order(
        threads,
        chunks.small(),
        |chunk| parser.parse(&chunk),
        |(_, values)| {
            visit(&values.columns);
            Ok(())
        },
    )
}

/// Maps one point or key, as typed on the command line, to comma-separated text.
pub fn map_values(mapping: &Mapping, texts: &[String]) -> Result<String> {
    let (marks, mut values) = (Marks::stated(b'.'), Values::new(Some(mapping), texts.len()));
    if let Some(text) = texts.iter().find(|text| is_null(text.as_bytes())) {
        return Err(Error::Data(format!("{text:?} is null, and there is nothing to map")));
    }
    let results = values
        .push_row(|index, column| match push_parsed(column, texts[index].as_bytes(), marks)? {
            true => Ok(true),
            false => Err(Fault::NotNumber),
        })
        .and_then(|()| values.map(mapping))
        .map_err(|Refusal { column, reason, .. }| {
            Error::Data(format!("{:?} {reason}", texts[column]))
        })?;
    let row = Row { start: 0, end: 0, missing_fields: 0 };
    let text = append(b"", [(&row, true)].into_iter(), &results, b',', marks);
    Ok(String::from_utf8_lossy(&text[1..]).into_owned())
}

fn header_row(header: &Header, added: &[String], mapping: &Mapping) -> Result<Vec<u8>> {
    let mut text = header.text.clone();
    for name in added.iter().filter(|_| !header.text.is_empty()) {
        mapping.check_free(&header.names, name)?;
        text.push(header.delimiter);
        push_field(&mut text, name.as_bytes(), header.delimiter);
    }
    Ok(text)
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
    marks: Marks,
    /// Without one, columns are read as floats.
    mapping: Option<&'a Mapping>,
}

impl<'a> Parser<'a> {
    fn parse(&self, chunk: &Chunk) -> Result<(Vec<Row>, Values<'a>)> {
        let Header { delimiter, wanted, names, .. } = self.header;
        let (mut rows, mut values) = (Vec::new(), Values::new(self.mapping, wanted.len()));
        let mut records = Records::new(&chunk.text, *delimiter);
        while let Some(record) = records.next() {
            if record.len() != names.len() && record.is_blank() {
                continue;
            }
            rows.push(Row {
                start: record.span.start,
                end: self.header.end_of_columns(chunk, &record)?,
                missing_fields: names.len().saturating_sub(record.len()),
            });
            values
                .push_row(|index, column| {
                    push_parsed(column, record.field(wanted[index]), self.marks)
                })
                .map_err(|refusal| self.locate(chunk, &rows, refusal))?;
        }
        Ok((rows, values))
    }

    fn locate(&self, chunk: &Chunk, rows: &[Row], refusal: Refusal) -> Error {
        let (start, column) = (rows[refusal.row].start, self.header.wanted[refusal.column]);
        let mut records = Records::new(&chunk.text[start..], self.header.delimiter);
        let field = records.next().map_or(&[][..], |record| record.field(column));
        let value = format!("{:.60}", String::from_utf8_lossy(field).trim());
        let (line, name) = (chunk.line_at(start), &self.header.names[column]);
        Error::Data(format!("line {line}, column {name:?}: {value:?} {}", refusal.reason))
    }
}

/// `rows` come with whether they have values in `results`.
fn append<'a>(
    text: &[u8],
    rows: impl ExactSizeIterator<Item = (&'a Row, bool)>,
    results: &[Column],
    delimiter: u8,
    marks: Marks,
) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 24 * rows.len() * results.len());
    let (mut copied, mut index) = (0, 0);
    for (row, is_present) in rows {
        out.extend_from_slice(&text[copied..row.end]);
        out.resize(out.len() + row.missing_fields, delimiter);
        for column in results {
            out.push(delimiter);
            if is_present {
                push_value(&mut out, column, index, delimiter, marks);
            }
        }
        (copied, index) = (row.end, index + usize::from(is_present));
    }
    out.extend_from_slice(&text[copied..]);
    out
}

#[inline]
fn push_value(out: &mut Vec<u8>, column: &Column, index: usize, delimiter: u8, marks: Marks) {
    let mut digits = itoa::Buffer::new();
    match column {
        Column::Whole(values) => out.extend_from_slice(match u64::try_from(values[index]) {
            Ok(short) => digits.format(short).as_bytes(),
            Err(_) => digits.format(values[index]).as_bytes(),
        }),
        Column::Signed(values) => {
            push_field(out, digits.format(values[index]).as_bytes(), delimiter)
        }
        Column::Text(values) => push_field(out, values[index].as_bytes(), delimiter),
        Column::Float(values) => {
            let mut text = format!("{:?}", values[index]).into_bytes();
            text.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = marks.decimal);
            push_field(out, &text, delimiter);
        }
    }
}
