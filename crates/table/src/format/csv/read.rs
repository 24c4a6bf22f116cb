//! Gives scanned CSV files their types, and reads any chunk of them on demand.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Schema};
use curvefold_base::words::some_of;
use curvefold_base::{InFile, Result, Setting, Watch, message, refusal};
use curvefold_csv::number::Notation;
use curvefold_csv::{ColumnType, Dialect, Quote, Record, Records};

use super::arrays::{self, ColumnBuilder};
use super::columns::{self, Typed};
use super::scan::{CsvOptions, Scan, Scanned};
use crate::format::description::Description;
use crate::format::source::{Batches, Opened, Request, Source, Stored, unnamed};
use crate::store::InputFile;

struct CsvSource {
    scanned: Scanned,
    columns: Arc<[Typed]>,
    /// For each column of all files, its position in this one's records.
    fields: Vec<Option<usize>>,
    /// The dialect that whole records are given in, and whether they have it and its order already.
    written: (Dialect, bool),
}

/// How far the reading of a chunk has come.
#[derive(Default)]
struct Cursor {
    offset: usize,
    row: u64,
    /// The rows that were asked for, of those before `row`.
    taken: usize,
}

/// Reads all the files through, as their types are found together so that they agree.
pub fn open(
    files: &[&InputFile],
    options: &CsvOptions,
    threads: usize,
    watch: &Watch,
) -> Result<Vec<Opened>> {
    let (mut scan, mut options) = (Scan::default(), options.clone());
    options.stated.may_lack_columns = files.len() > 1;
    for file in files {
        scan.add_file(file, &options, threads, watch).in_file(file.name())?;
    }
    let columns: Arc<[_]> = columns::typed(&scan, &options, watch).in_file(files[0].name())?.into();
    let field = |column: &Typed| Field::new(&column.name, arrays::data_type(column.kind), true);
    let records = options.keep_text.then(|| Field::new("", DataType::Binary, false));
    let schema = Schema::new(Vec::from_iter(columns.iter().map(field).chain(records)));
    let (csv, dialect) =
        options.keep_text.then(|| columns::style(&scan, columns.len())).transpose()?.unzip();
    let description = Description { csv, ..Description::new(&schema) };

    let has_row_names = scan.files[0].header.has_row_names;
    let open = |mut scanned: Scanned| {
        let mut fields = vec![None; scan.columns.len()];
        (0..).zip(&scanned.positions).for_each(|(field, &position)| fields[position] = Some(field));
        let lacking = scan
            .columns
            .iter()
            .zip(&fields)
            .filter(|(column, field)| field.is_none() && !column.ends_each_line);
        let lacking = some_of(lacking.map(|(column, _)| format!("{:?}", column.name)));
        if !lacking.is_empty() {
            watch.note(message!(
                scanned.file.name().display(),
                " lacks columns, which are null in its rows: {lacking}"
            ));
        }
        let (own, dialect) = (scanned.dialect, dialect.unwrap_or(scanned.dialect));
        let is_verbatim = scanned.positions.iter().copied().eq(0..scanned.positions.len())
            && (own == dialect
                || !scanned.has_quoted_field && dialect == Dialect { quote: Quote::None, ..own })
            && scanned.header.has_row_names == has_row_names;
        let mut parts = std::mem::take(&mut scanned.parts);
        let missing = (fields.len() - scanned.positions.len()) as u64;
        parts.iter_mut().for_each(|part| part.bytes += 8 * missing * part.rows);
        let Scanned { header, .. } = &scanned;
        let source_bytes = (2 * header.text.len()
            + 2 * size_of_val(&*header.names)
            + size_of_val(&*fields)) as u64;
        let source = CsvSource {
            scanned,
            columns: columns.clone(),
            fields,
            written: (dialect, is_verbatim),
        };
        Opened { source_bytes, ..Opened::new(description.clone(), parts, source) }
    };
    Ok(scan.files.into_iter().map(open).collect())
}

impl CsvSource {
    /// The record's own bytes if it can keep them, and else its fields in their new places.
    fn write_record(&self, text: &[u8], record: &Record, out: &mut Vec<u8>) -> Result<()> {
        let (dialect, is_verbatim) = self.written;
        out.clear();
        if is_verbatim {
            out.extend_from_slice(&text[record.span.clone()]);
            if self.fields.len() > self.scanned.positions.len() {
                (record.len()..self.fields.len()).for_each(|_| dialect.push_delimiter(out));
            }
            return Ok(());
        }
        for (i, field) in self.fields.iter().enumerate() {
            let field = field.map_or(&[][..], |field| record.field(field));
            if !dialect.can_hold(field) {
                return Err(refusal!(
                    "it has a value that needs quotes, but other files have no quoting; end ",
                    Setting::OUTPUT,
                    " with .parquet"
                ));
            } else if i > 0 {
                dialect.push_delimiter(out);
            }
            dialect.push_field(out, field);
        }
        Ok(())
    }

    /// Short rows stand for many nulls, so a chunk may be far larger as arrays than as text.
    fn next_batch(
        &self,
        text: &[u8],
        request: Request,
        cursor: &mut Cursor,
    ) -> Result<Option<RecordBatch>> {
        let (Scanned { dialect, notations, .. }, mut whole) = (&self.scanned, Vec::new());
        let new_builder = |&column: &usize| {
            let typed = self.columns.get(column);
            let field = typed.and_then(|typed| self.fields[typed.position]);
            let notation = field.map_or(Notation::POINT, |field| notations[field]);
            ColumnBuilder::new(typed.map_or(ColumnType::Bytes, |typed| typed.kind), notation)
        };
        let mut builders = Vec::from_iter(request.columns.iter().map(new_builder));
        let text = &text[cursor.offset..];
        let (mut records, mut rows) = (Records::new(text, *dialect), 0);
        while rows < request.batch_rows {
            if request.rows.is_some_and(|rows| rows.get(cursor.taken) != Some(&cursor.row)) {
                let Some(is_row) = records.skip() else { break };
                cursor.row += u64::from(is_row);
                continue;
            }
            let Some(record) = records.next() else { break };
            if record.is_blank() {
                continue;
            }
            for (builder, &column) in builders.iter_mut().zip(request.columns) {
                builder.push(match self.columns.get(column) {
                    Some(typed) => {
                        self.fields[typed.position].map_or(&[][..], |field| record.field(field))
                    }
                    None => self.write_record(text, &record, &mut whole).map(|()| &whole)?,
                })?;
            }
            (cursor.taken, cursor.row, rows) = (cursor.taken + 1, cursor.row + 1, rows + 1);
        }
        cursor.offset += records.position();
        if rows == 0 {
            return Ok(None);
        }
        let arrays = builders.into_iter().map(ColumnBuilder::finish);
        unnamed(arrays.collect::<Result<_>>()?, rows).map(Some)
    }
}

impl Source for CsvSource {
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        let (chunk, mut cursor) = (self.scanned.chunk(part)?, Cursor::default());
        let (columns, rows) = (request.columns.to_vec(), request.rows.map(<[u64]>::to_vec));
        let Request { batch_rows, keeps_dictionaries, .. } = request;
        Ok(Box::new(std::iter::from_fn(move || {
            let request = Request {
                columns: &columns,
                rows: rows.as_deref(),
                batch_rows,
                keeps_dictionaries,
            };
            self.next_batch(&chunk.text, request, &mut cursor).transpose()
        })))
    }

    fn stored(&self, part: usize, _: &[usize]) -> Option<Stored<'_>> {
        self.scanned.stored(part)
    }
}
