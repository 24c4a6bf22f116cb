//! Reads queries as people have them: a script, or a history with the SQL in one of its columns.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use curvefold_base::words::some_of;
use curvefold_base::{InFile, Result, Setting, Watch, names, refusal, usage};
use curvefold_csv::{Options, Reader};
use curvefold_order::types::working;
use curvefold_sql::{Log, MAX_LOG_BYTES, Place, looks_like_sql};
use serde_json::Value;

use crate::dataset::Dataset;
use crate::format::{Format, csv};
use crate::store::{InputFile, Scratch};

/// The column of SQL is chosen by the first rows, or by as many as have this much text.
const FIRST_ROWS: usize = 1000;
const FIRST_BYTES: usize = 4 << 20;

type Fields = Vec<(String, String)>;

/// Passes on the SQL of a history's rows.
struct History<'a> {
    log: &'a mut Log,
    source: Arc<str>,
    wanted: Option<&'a str>,
    column: Option<String>,
    /// The rows that came before the column was chosen.
    waiting: Vec<(Place, Fields)>,
    waiting_bytes: usize,
}

/// The extension in lower case, but for that of a compression.
pub(super) fn extension(path: &Path) -> String {
    let plain = if csv::is_compressed(path) { &path.with_extension("") } else { path };
    plain.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn read(
    path: &Path,
    sql_column: Option<&str>,
    log: &mut Log,
    watch: &Watch,
) -> Result<()> {
    let file = InputFile::find(path)?;
    let source = file.name().to_string_lossy().into();
    let mut history = History {
        log,
        source,
        wanted: sql_column,
        column: None,
        waiting: Vec::new(),
        waiting_bytes: 0,
    };
    let format = Format::of_file(&file)?.filter(|_| file.stamp.is_some() || sql_column.is_some());
    let read = match (format, &*extension(path)) {
        (_, "json" | "jsonl" | "ndjson") => history.json(&file, watch),
        (Some(Format::Csv), _) => history.csv(&file, watch),
        (Some(Format::Parquet | Format::Ipc), _) => history.table(path, watch),
        (None, _) => whole(csv::decoded(&file)?)
            .and_then(|text| history.log.add_script(&history.source, &text)),
    };
    read.and_then(|()| history.choose_column()).in_file(file.name())
}

fn whole(text: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    if text.take(MAX_LOG_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_LOG_BYTES {
        return Err(refusal!("it exceeds ", MAX_LOG_BYTES / 1_000_000, " MB; give a sample of it"));
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The strings in an object, with `a.b` for a member of a member.
fn strings(name: &str, value: Value, fields: &mut Fields) {
    match value {
        Value::String(text) => fields.push((name.into(), text)),
        Value::Object(members) => {
            let start = if name.is_empty() { String::new() } else { format!("{name}.") };
            members
                .into_iter()
                .for_each(|(own, member)| strings(&(start.clone() + &own), member, fields));
        }
        _ => {}
    }
}

impl History<'_> {
    fn place(&self, unit: &'static str, number: usize) -> Place {
        Place { source: self.source.clone(), unit, number }
    }

    fn json(&mut self, file: &InputFile, watch: &Watch) -> Result<()> {
        let mut text = BufReader::new(csv::decoded(file)?);
        if text.fill_buf()?.trim_ascii_start().starts_with(b"[") {
            let rows: Vec<Value> = serde_json::from_str(&whole(text)?)?;
            return (1..)
                .zip(rows)
                .try_for_each(|(row, value)| self.add_json(self.place("row", row), value));
        }
        for (number, line) in (1..).zip(text.split(b'\n')) {
            let (line, place) = (line?, self.place("line", number));
            match serde_json::from_slice(&line) {
                Ok(value) => self.add_json(place, value)?,
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) => self.log.add_unreadable(place, "is not JSON".into())?,
            }
            watch.check()?;
        }
        Ok(())
    }

    fn add_json(&mut self, place: Place, row: Value) -> Result<()> {
        let mut fields = Vec::new();
        strings("", row, &mut fields);
        self.add(place, fields)
    }

    fn csv(&mut self, file: &InputFile, watch: &Watch) -> Result<()> {
        let (wanted, options, scratch) =
            (Vec::from_iter(self.wanted.map(String::from)), Options::default(), Scratch::default());
        let Reader { header, chunks, .. } = csv::reader(file, &wanted, &options, &scratch, watch)?;
        for chunk in chunks {
            let chunk = chunk?;
            let (mut records, mut line, mut counted) = (chunk.records(), chunk.line_at(0), 0);
            while let Some(record) = records.next() {
                chunk.end_of_columns(&header, &record)?;
                let passed = &chunk.text
                    [std::mem::replace(&mut counted, record.span.start)..record.span.start];
                line += passed.iter().filter(|&&byte| byte == header.line_break()).count();
                let texts = record.fields().map(|field| String::from_utf8_lossy(field).into());
                self.add(
                    self.place("line", line),
                    header.names.iter().cloned().zip(texts).collect(),
                )?;
            }
            watch.check()?;
        }
        Ok(())
    }

    fn table(&mut self, path: &Path, watch: &Watch) -> Result<()> {
        let table = Dataset::open_file(path, watch)?;
        let fields = table.description.fields.iter().enumerate();
        let texts = fields.filter(|(_, field)| working(field.data_type()) == DataType::LargeUtf8);
        let (columns, mut number) = (table.columns(texts.map(|(column, _)| column).collect())?, 0);
        for part in 0..table.parts.len() {
            for batch in columns.read(part, None)? {
                let batch = batch?;
                for row in 0..batch.num_rows() {
                    let named = columns.schema.fields().iter().zip(batch.columns());
                    let fields = named.filter(|(_, texts)| texts.is_valid(row));
                    let fields = fields.map(|(field, texts)| {
                        (field.name().clone(), texts.as_string::<i64>().value(row).into())
                    });
                    number += 1;
                    self.add(self.place("row", number), fields.collect())?;
                }
                watch.check()?;
            }
        }
        Ok(())
    }

    fn add(&mut self, place: Place, fields: Fields) -> Result<()> {
        if let Some(column) = &self.column {
            let sql = fields.iter().find(|(name, _)| name == column);
            return sql.map_or(Ok(()), |(_, text)| self.log.add_entry(&place, text));
        }
        self.waiting_bytes +=
            fields.iter().map(|(name, text)| name.len() + text.len()).sum::<usize>();
        self.waiting.push((place, fields));
        match self.waiting.len() >= FIRST_ROWS || self.waiting_bytes >= FIRST_BYTES {
            true => self.choose_column(),
            false => Ok(()),
        }
    }

    fn choose_column(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let mut statements = std::collections::BTreeMap::<&String, usize>::new();
        for (name, text) in self.waiting.iter().flat_map(|(_, fields)| fields) {
            *statements.entry(name).or_default() += usize::from(looks_like_sql(text));
        }
        let (all, most) =
            (Vec::from_iter(statements.keys()), statements.values().max().copied().unwrap_or(0));
        let likely = Vec::from_iter(all.iter().filter(|&&name| 2 * statements[name] > most));
        let column = match (self.wanted, &likely[..]) {
            (Some(wanted), _) => all[names::find(&all, wanted)?],
            (None, [only]) => only,
            (None, []) => {
                return Err(usage!(
                    "no column of it starts with SQL statements; name one with ",
                    Setting::SQL_COLUMN
                ));
            }
            (None, several) => {
                return Err(usage!(
                    "each of ",
                    some_of(several),
                    " holds SQL; choose one, as in ",
                    Setting::SQL_COLUMN.to(several[0])
                ));
            }
        };
        self.column = Some(column.to_string());
        std::mem::take(&mut self.waiting)
            .into_iter()
            .try_for_each(|(place, fields)| self.add(place, fields))
    }
}
