//! Gives scanned CSV files their types, and reads any chunk of them on demand.

use std::collections::HashSet;
use std::path::PathBuf;

use arrow_array::builder::LargeBinaryBuilder;
use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema};

use super::arrays;
use super::infer::Kind;
use super::scan::{Scan, Scanned, typed_positions};
use crate::csv::Records;
use crate::format::{Batches, Description, Part, ReadOptions, Request, Source, files};
use crate::{Error, InFile, Result, names};

pub(in crate::format) struct CsvSource {
    description: Description,
    /// For each typed column, its position in a record and its type.
    columns: Vec<(usize, Kind)>,
    scan: Scan,
}

/// How far the reading of a chunk has come.
#[derive(Default)]
struct Cursor {
    offset: usize,
    row: u64,
    /// The rows that were asked for, of those before `row`.
    taken: usize,
}

impl CsvSource {
    /// Types are found across all the files, so that they agree.
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let mut scan = Scan::default();
        for path in paths {
            scan.add_file(path.clone(), options).in_file(files::display_name(path))?;
        }
        let Scanned { header, style, .. } = &scan.files[0];
        let mut stated = vec![None; header.names.len()];
        for (name, kind) in &options.csv.types {
            stated[names::find(&header.names, name)?] = Some(*kind);
        }
        let (mut columns, mut fields, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for (evidence, position) in scan.evidence.iter().zip(typed_positions(header, options)) {
            let name = &header.names[position];
            let is_needed = header.wanted.contains(&position) || stated[position].is_some();
            let settled = options.part_of.as_ref().and_then(|all| all.csv_kinds.get(columns.len()));
            let mark_is_stated = is_needed && options.csv.decimal.is_some();
            let found = || evidence.kind(stated[position], options.keep_text, mark_is_stated);
            let kind = match settled.map_or_else(found, |&kind| Ok(kind)) {
                Ok(Kind::Text) if options.keep_text => Kind::Bytes,
                Ok(kind) => kind,
                Err(doubt) if is_needed => return scan.explain(name, doubt),
                Err(_) => Kind::Text,
            };
            let name =
                if name.is_empty() { format!("column {}", position + 1) } else { name.clone() };
            if !taken.insert(name.clone()) {
                return Err(Error::Data(format!("two columns are named {name:?}; rename one")));
            }
            columns.push((position, kind));
            fields.push(Field::new(name, kind.data_type(), true));
        }
        fields.extend(options.keep_text.then(|| Field::new("", Kind::Bytes.data_type(), false)));
        let mut description = Description::new(&Schema::new(fields));
        description.csv = options.keep_text.then(|| style.clone());
        description.csv_kinds = columns.iter().map(|&(_, kind)| kind).collect();
        Ok(Self { description, columns, scan })
    }

    /// Short rows stand for many nulls, so a chunk may be far larger as arrays than as text.
    fn next_batch(
        &self,
        Scanned { header, marks, .. }: &Scanned,
        text: &[u8],
        request: Request,
        cursor: &mut Cursor,
    ) -> Result<Option<RecordBatch>> {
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
            let kind = self.columns.get(column).map_or(Kind::Bytes, |&(_, kind)| kind);
            arrays::typed(builder.finish(), kind, *marks)
        });
        let arrays: Vec<_> = arrays.collect::<Result<_>>()?;
        let fields: Vec<_> =
            arrays.iter().map(|array| Field::new("", array.data_type().clone(), true)).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(Some(RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)?))
    }
}

impl Source for CsvSource {
    fn description(&self) -> &Description {
        &self.description
    }

    fn parts(&self) -> &[Part] {
        &self.scan.parts
    }

    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        let name = self.scan.name(part);
        let (scanned, chunk) = self.scan.chunk(part).in_file(name)?;
        let (columns, rows) = (request.columns.to_vec(), request.rows.map(<[u64]>::to_vec));
        let (batch_rows, mut cursor) = (request.batch_rows, Cursor::default());
        Ok(Box::new(std::iter::from_fn(move || {
            let request = Request { columns: &columns, rows: rows.as_deref(), batch_rows };
            self.next_batch(scanned, &chunk.text, request, &mut cursor).in_file(name).transpose()
        })))
    }
}
