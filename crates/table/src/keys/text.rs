//! CSV to CSV: new fields go at the end of each row, and every other byte stays.

use std::io::{Read, Write};

use super::{Column, Direction, Job, Mapping, Refusal};
use crate::csv::number::{Fault, Marks, bare, is_null};
use crate::csv::{Chunk, Header, Options, Reader, Records, push_field};
use crate::in_order::map_in_order;
use crate::{Error, Result, names};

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
        let (rows, columns) = parser.parse(&chunk)?;
        let results = mapping.apply(&columns).map_err(|r| parser.locate(&chunk, &rows, r))?;
        encoding.encode(append(&chunk.text, &rows, &results, header.delimiter, marks))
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
        |(_, columns)| {
            visit(&columns);
            Ok(())
        },
    )
}

/// Maps one point or key, as typed on the command line, to comma-separated text.
pub fn map_values(mapping: &Mapping, values: &[String]) -> Result<String> {
    let refuse = |value: &str, reason: &str| Error::Data(format!("{value:?} {reason}"));
    let mut columns = vec![Mapping::input_of(Some(mapping)); values.len()];
    for (column, value) in columns.iter_mut().zip(values) {
        match push_parsed(column, value.as_bytes(), Marks::stated(b'.')) {
            Ok(true) => {}
            Ok(false) => return Err(refuse(value, "is null, and there is nothing to map")),
            Err(Fault::NotNumber) => return Err(refuse(value, "is not a number")),
            Err(fault) => return Err(refuse(value, &explain(fault, Some(mapping)))),
        }
    }
    let results = mapping.apply(&columns).map_err(|r| refuse(&values[r.column], &r.reason))?;
    let row = Row { start: 0, end: 0, missing_fields: 0, has_values: true };
    let text = append(b"", &[row], &results, b',', Marks::stated(b'.'));
    Ok(String::from_utf8_lossy(&text[1..]).into_owned())
}

pub(super) fn check_free(taken: &[String], name: &str, mapping: &Mapping) -> Result<()> {
    let Some(taken) = taken.iter().find(|taken| names::alike(taken, name)) else { return Ok(()) };
    let flag = if mapping.direction == Direction::Encode { "--column" } else { "--into" };
    Err(Error::Data(format!(
        "there already is a column {taken:?}; choose another name with {flag}"
    )))
}

fn header_row(header: &Header, added: &[String], mapping: &Mapping) -> Result<Vec<u8>> {
    let mut text = header.text.clone();
    for name in added.iter().filter(|_| !header.text.is_empty()) {
        check_free(&header.names, name, mapping)?;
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
    has_values: bool,
}

struct Parser<'a> {
    header: &'a Header,
    marks: Marks,
    /// Without one, columns are read as floats.
    mapping: Option<&'a Mapping>,
}

impl Parser<'_> {
    /// The chunk's rows, and the wanted columns of those that have no null there.
    fn parse(&self, chunk: &Chunk) -> Result<(Vec<Row>, Vec<Column>)> {
        let Header { delimiter, wanted, names, .. } = self.header;
        let empty = Mapping::input_of(self.mapping);
        let (mut rows, mut columns, mut complete) = (Vec::new(), vec![empty; wanted.len()], 0);
        let mut records = Records::new(&chunk.text, *delimiter);
        while let Some(record) = records.next() {
            if record.len() != names.len() && record.is_blank() {
                continue;
            }
            let (start, end) = (record.span.start, self.header.end_of_columns(chunk, &record)?);
            let mut has_values = true;
            for (index, column) in columns.iter_mut().enumerate() {
                has_values &= push_parsed(column, record.field(wanted[index]), self.marks)
                    .map_err(|fault| {
                        self.refuse(chunk, start, index, &explain(fault, self.mapping))
                    })?;
            }
            if has_values {
                complete += 1;
            } else {
                columns.iter_mut().for_each(|column| column.truncate(complete));
            }
            let missing_fields = names.len().saturating_sub(record.len());
            rows.push(Row { start, end, missing_fields, has_values });
        }
        Ok((rows, columns))
    }

    fn locate(&self, chunk: &Chunk, rows: &[Row], refusal: Refusal) -> Error {
        let row = rows.iter().filter(|row| row.has_values).nth(refusal.row);
        self.refuse(chunk, row.map_or(0, |row| row.start), refusal.column, &refusal.reason)
    }

    fn refuse(&self, chunk: &Chunk, row_start: usize, wanted: usize, reason: &str) -> Error {
        let column = self.header.wanted[wanted];
        let mut records = Records::new(&chunk.text[row_start..], self.header.delimiter);
        let field = records.next().map_or(&[][..], |record| record.field(column));
        let value = format!("{:.60}", String::from_utf8_lossy(field).trim());
        let (line, name) = (chunk.line_at(row_start), &self.header.names[column]);
        Error::Data(format!("line {line}, column {name:?}: {value:?} {reason}"))
    }
}

/// Returns false for a null, which is not pushed.
#[inline]
pub(super) fn push_parsed(column: &mut Column, field: &[u8], marks: Marks) -> Result<bool, Fault> {
    let pushed = match column {
        Column::Whole(values) => marks.whole(field)?.map(|value| values.push(value)),
        Column::Float(values) => marks.float(field)?.map(|value| values.push(value)),
        Column::Signed(_) | Column::Text(_) if is_null(field) => None,
        Column::Signed(values) => {
            let value =
                String::from_utf8_lossy(bare(field)).parse().map_err(|_| Fault::TooLarge)?;
            values.push(value);
            Some(())
        }
        Column::Text(values) => {
            values.push(String::from_utf8_lossy(bare(field)).into_owned());
            Some(())
        }
    };
    Ok(pushed.is_some())
}

pub(super) fn explain(fault: Fault, mapping: Option<&Mapping>) -> String {
    match (fault, mapping) {
        (Fault::NotWhole, Some(mapping)) => mapping.not_whole().into(),
        (Fault::TooLarge, Some(mapping)) => mapping.too_large(),
        (Fault::Ambiguous, _) => {
            "could have decimals or grouped thousands; pass --decimal point or --decimal comma"
                .into()
        }
        _ => "is not a number; correct it, or leave the field empty".into(),
    }
}

fn append(text: &[u8], rows: &[Row], results: &[Column], delimiter: u8, marks: Marks) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 24 * rows.len() * results.len());
    let (mut copied, mut index) = (0, 0);
    for row in rows {
        out.extend_from_slice(&text[copied..row.end]);
        out.resize(out.len() + row.missing_fields, delimiter);
        for column in results {
            out.push(delimiter);
            if row.has_values {
                push_value(&mut out, column, index, delimiter, marks);
            }
        }
        (copied, index) = (row.end, index + usize::from(row.has_values));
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
