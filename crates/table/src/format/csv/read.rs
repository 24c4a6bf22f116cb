//! Gives scanned CSV files their types, and reads any chunk of them on demand.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::builder::LargeBinaryBuilder;
use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{DataType, Field, Schema};
use curvefold_base::{InFile, Result, Watch, names, refusal};
use curvefold_csv::{ColumnType, Records};

use super::arrays;
use super::scan::{CsvOptions, Scan, Scanned, typed_positions};
use crate::format::description::{CsvStyle, Description};
use crate::format::source::{Batches, Opened, Request, Source};
use crate::store::InputFile;

/// For each typed column, its position in a record and its type.
type Columns = Arc<[(usize, ColumnType)]>;

struct CsvSource {
    scanned: Scanned,
    columns: Columns,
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
    let mut scan = Scan::default();
    for file in files {
        scan.add_file(file, options, threads, watch).in_file(file.name())?;
    }
    let (columns, schema) = settle(&scan, options).in_file(files[0].name())?;
    let open = |mut scanned: Scanned| {
        let Scanned { header, encoding, .. } = &scanned;
        let style = || CsvStyle {
            encoding: *encoding,
            top: header.text.clone(),
            line_end: header.line_end,
        };
        let description =
            Description { csv: options.keep_text.then(style), ..Description::new(&schema) };
        let source_bytes = (2 * header.text.len() + size_of_val(&*header.names)) as u64;
        let parts = std::mem::take(&mut scanned.parts);
        let source = Box::new(CsvSource { scanned, columns: columns.clone() });
        Opened { description, parts, zones: None, source, source_bytes }
    };
    Ok(scan.files.into_iter().map(open).collect())
}

fn settle(scan: &Scan, options: &CsvOptions) -> Result<(Columns, Schema)> {
    let header = &scan.files[0].header;
    let mut stated = vec![None; header.names.len()];
    for (name, kind) in &options.stated.types {
        stated[names::find(&header.names, name)?] = Some(*kind);
    }
    let (mut columns, mut fields, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for (evidence, position) in scan.evidence.iter().zip(typed_positions(header, options)) {
        let name = &header.names[position];
        let is_needed = header.wanted.contains(&position) || stated[position].is_some();
        let mark_is_stated = is_needed && options.stated.decimal.is_some();
        let column = match evidence.column_type(stated[position], options.keep_text, mark_is_stated)
        {
            Ok(ColumnType::Text) if options.keep_text => ColumnType::Bytes,
            Ok(column) => column,
            Err(doubt) if is_needed => return Err(scan.explain(name, doubt)),
            Err(_) => ColumnType::Text,
        };
        let name = if name.is_empty() { format!("column {}", position + 1) } else { name.clone() };
        if !taken.insert(name.clone()) {
            return Err(refusal!("two columns are named {name:?}; rename one"));
        }
        columns.push((position, column));
        fields.push(Field::new(name, arrays::data_type(column), true));
    }
    fields.extend(options.keep_text.then(|| Field::new("", DataType::Binary, false)));
    Ok((columns.into(), Schema::new(fields)))
}

impl CsvSource {
    /// Short rows stand for many nulls, so a chunk may be far larger as arrays than as text.
    fn next_batch(
        &self,
        text: &[u8],
        request: Request,
        cursor: &mut Cursor,
    ) -> Result<Option<RecordBatch>> {
        let Scanned { header, notation, .. } = &self.scanned;
        let new_builder = |_| LargeBinaryBuilder::with_capacity(0, 0);
        let mut builders: Vec<_> = request.columns.iter().map(new_builder).collect();
        let (start, text) = (cursor.offset, &text[cursor.offset..]);
        let (mut records, mut rows) = (Records::new(text, header.delimiter), 0);
        while rows < request.batch_rows
            && let Some(record) = records.next()
        {
            cursor.offset = start + record.span.end;
            if record.is_blank() {
                continue;
            }
            if request.rows.is_none_or(|rows| rows.get(cursor.taken) == Some(&cursor.row)) {
                for (builder, &column) in builders.iter_mut().zip(request.columns) {
                    let field = match self.columns.get(column) {
                        Some(&(position, _)) => record.field(position),
                        None => &text[record.span.clone()],
                    };
                    builder.append_option((!field.is_empty()).then_some(field));
                }
                (cursor.taken, rows) = (cursor.taken + 1, rows + 1);
            }
            cursor.row += 1;
        }
        if rows == 0 {
            return Ok(None);
        }
        let arrays = builders.iter_mut().zip(request.columns).map(|(builder, &column)| {
            let kind = self.columns.get(column).map_or(ColumnType::Bytes, |&(_, kind)| kind);
            arrays::typed(builder.finish(), kind, *notation)
        });
        let arrays: Vec<_> = arrays.collect::<Result<_>>()?;
        let fields: Vec<_> =
            arrays.iter().map(|array| Field::new("", array.data_type().clone(), true)).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(Some(RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)?))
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
}
