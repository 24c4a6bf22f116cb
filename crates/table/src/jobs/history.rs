//! Reads queries as people have them: a script, or a history with the SQL in one of its columns.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use curvefold_base::{InFile, Result, Watch, refusal};
use curvefold_csv::{DELIMITERS, Dialect, Options, Quote, Reader, Records};
use curvefold_order::types::working;
use curvefold_sql::{Log, MAX_LOG_BYTES, Place, looks_like_sql};
use serde_json::Value;

use super::sql_column::{Fields, SqlColumn};
use crate::dataset::Dataset;
use crate::format::{Format, csv};
use crate::store::paths;
use crate::store::{InputFile, Scratch};

struct History<'a> {
    file: InputFile,
    source: Arc<str>,
    column: SqlColumn<'a>,
    watch: &'a Watch,
}

/// The extension in lower case, but for that of a compression.
pub(super) fn extension(path: &Path) -> String {
    let plain = if csv::is_compressed(path) { &path.with_extension("") } else { path };
    paths::extension(plain)
}

pub(super) fn read(
    path: &Path,
    sql_column: Option<&str>,
    log: &mut Log,
    watch: &Watch,
) -> Result<()> {
    let file = InputFile::find(path)?;
    // A pipe holds a script, unless a column is named.
    let format = Format::of_file(&file)?.filter(|_| file.stamp.is_some() || sql_column.is_some());
    let (name, source) = (file.name().to_owned(), file.name().to_string_lossy().into());
    let mut history = History { file, source, column: SqlColumn::new(log, sql_column), watch };
    let read = match (format, &*extension(path)) {
        (_, "json") => history.json(),
        (_, "jsonl" | "ndjson") => csv::decoded(&history.file).and_then(|text| {
            let mut text = BufReader::new(text);
            let is_array = text.fill_buf()?.trim_ascii_start().starts_with(b"[");
            if is_array { history.json() } else { history.json_lines(text) }
        }),
        (Some(Format::Csv), _) => history.csv(sql_column),
        (Some(Format::Parquet | Format::Ipc), _) => history.table(),
        (None, _) => {
            history.text().and_then(|text| history.column.log.add_script(&history.source, &text))
        }
    };
    read.and_then(|()| history.column.finish()).in_file(&name)
}

impl History<'_> {
    fn place(&self, unit: &'static str, number: usize) -> Place {
        Place { source: self.source.clone(), unit, number }
    }

    fn add(&mut self, unit: &'static str, number: usize, fields: Fields) -> Result<()> {
        self.watch.check().and_then(|()| self.column.add(self.place(unit, number), fields))
    }

    /// All of it, with one kind of line end.
    fn text(&self) -> Result<String> {
        let (text, mut bytes) = (csv::decoded(&self.file)?, Vec::new());
        let most = MAX_LOG_BYTES.min(self.column.log.room());
        if text.take(most + 1).read_to_end(&mut bytes)? as u64 > MAX_LOG_BYTES {
            return Err(refusal!(
                "it exceeds ",
                MAX_LOG_BYTES / 1_000_000,
                " MB; give a sample of it"
            ));
        }
        self.column.log.check_room(bytes.len() as u64)?;
        if !bytes.contains(&b'\n') {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|text| String::from_utf8_lossy(text.as_bytes()).into()))
    }

    /// An array of rows, an object that holds one, or else a row on each line.
    fn json(&mut self) -> Result<()> {
        let text = self.text()?;
        let rows = match serde_json::from_str(&text) {
            Ok(Value::Array(rows)) => rows,
            Ok(Value::Object(members)) => {
                let mut arrays = members.values().filter_map(Value::as_array);
                let rows = arrays.find(|rows| rows.first().is_some_and(Value::is_object)).cloned();
                rows.unwrap_or_else(|| vec![members.into()])
            }
            _ => return self.json_lines(text.as_bytes()),
        };
        (1..).zip(rows).try_for_each(|(number, row)| self.add("row", number, json_strings("", row)))
    }

    fn json_lines(&mut self, text: impl BufRead) -> Result<()> {
        for (number, line) in (1..).zip(text.split(b'\n')) {
            for row in serde_json::Deserializer::from_slice(&line?).into_iter() {
                match row {
                    Ok(row) => self.add("line", number, json_strings("", row))?,
                    Err(_) => self
                        .column
                        .log
                        .add_unreadable(self.place("line", number), "is not JSON".into())?,
                }
            }
        }
        Ok(())
    }

    fn csv(&mut self, sql_column: Option<&str>) -> Result<()> {
        let (wanted, options) = match sql_column {
            Some(name) => (Some(name.into()), Options::default()),
            None => self.heading_of_sql()?,
        };
        let (file, scratch) = (self.file.clone(), Scratch::default());
        let Reader { header, chunks, .. } =
            csv::reader(&file, wanted.as_slice(), &options, &scratch, self.watch)?;
        for chunk in chunks {
            let chunk = chunk?;
            let (mut records, mut line, mut counted) = (chunk.records(), chunk.line_at(0), 0);
            while let Some(record) = records.next() {
                chunk.end_of_columns(&header, &record)?;
                let passed = &chunk.text[counted..record.span.start];
                line += passed.iter().filter(|&&byte| byte == header.line_break()).count();
                counted = record.span.start;
                let texts = record.fields().map(|field| String::from_utf8_lossy(field).into());
                self.add("line", line, header.names.iter().cloned().zip(texts).collect())?;
            }
        }
        Ok(())
    }

    /// What stands above the first statement, by which the header is told from a title; or the
    /// column's number, if there is no header.
    fn heading_of_sql(&self) -> Result<(Option<String>, Options)> {
        let mut start = Vec::new();
        csv::decoded(&self.file)?.take(1 << 20).read_to_end(&mut start)?;
        let heading = |&delimiter: &u8| {
            let dialect = Dialect { delimiter, quote: Quote::default(), is_spaced: false };
            let (mut records, mut above) =
                (Records::new(&start, dialect), Vec::<Vec<String>>::new());
            while let Some(record) = records.next() {
                let row = Vec::from_iter(
                    record.fields().map(|field| String::from_utf8_lossy(field).into_owned()),
                );
                let Some(column) = row.iter().position(|text| looks_like_sql(text)) else {
                    above.extend((!record.is_blank()).then_some(row));
                    continue;
                };
                let is_header = |own: &&Vec<String>| {
                    own.len() == row.len()
                        && own.iter().filter(|name| !name.is_empty()).count() > row.len() / 2
                };
                let heading = above.iter().find(is_header).map(|header| header[column].clone());
                let no_header = above.is_empty();
                let name = heading.or(no_header.then(|| (column + 1).to_string()))?;
                let options =
                    Options { no_header, delimiter: Some(delimiter), ..Options::default() };
                return Some((row.len(), (Some(name), options)));
            }
            None
        };
        let best = DELIMITERS.iter().rev().filter_map(heading).max_by_key(|(columns, _)| *columns);
        Ok(best.map(|(_, heading)| heading).unwrap_or_default())
    }

    fn table(&mut self) -> Result<()> {
        let table = Dataset::open_file(&self.file.path, self.watch)?;
        let fields = table.description.fields.iter().enumerate();
        let texts = fields.filter(|(_, field)| {
            matches!(working(field.data_type()), DataType::LargeUtf8 | DataType::Struct(_))
        });
        let (columns, mut number) = (table.columns(texts.map(|(column, _)| column).collect())?, 0);
        for part in 0..table.parts.len() {
            for batch in columns.read(part, None)? {
                let batch = batch?;
                for row in 0..batch.num_rows() {
                    let named = columns.schema.fields().iter().zip(batch.columns());
                    number += 1;
                    self.add(
                        "row",
                        number,
                        named
                            .flat_map(|(field, array)| arrow_strings(field.name(), array, row))
                            .collect(),
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// With `a.b` for a member of a member.
fn json_strings(name: &str, value: Value) -> Fields {
    let inner = |own: String| if name.is_empty() { own } else { format!("{name}.{own}") };
    match value {
        Value::String(text) => vec![(name.into(), text)],
        Value::Object(members) => members
            .into_iter()
            .flat_map(|(own, member)| json_strings(&inner(own), member))
            .collect(),
        _ => Vec::new(),
    }
}

fn arrow_strings(name: &str, array: &ArrayRef, row: usize) -> Fields {
    match array.data_type() {
        _ if array.is_null(row) => Vec::new(),
        DataType::LargeUtf8 => vec![(name.into(), array.as_string::<i64>().value(row).into())],
        DataType::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            members
                .flat_map(|(own, member)| {
                    arrow_strings(&format!("{name}.{}", own.name()), member, row)
                })
                .collect()
        }
        _ => Vec::new(),
    }
}
