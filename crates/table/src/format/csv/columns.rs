//! One list of columns for files whose headers may differ, and a type for each.

use std::collections::HashSet;

use curvefold_base::{InFile, Mention, Result, Setting, Watch, message, names, refusal};
use curvefold_csv::{ColumnType, Dialect, Quote};

use super::scan::{CsvOptions, Scan, Scanned};
use crate::format::description::CsvStyle;

pub struct Typed {
    /// Among the columns of all files.
    pub position: usize,
    pub name: String,
    pub kind: ColumnType,
}

pub fn typed(scan: &Scan, options: &CsvOptions, watch: &Watch) -> Result<Vec<Typed>> {
    let names = Vec::from_iter(scan.columns.iter().map(|column| &column.name));
    let wanted =
        options.wanted.iter().map(|name| names::find(&names, name)).collect::<Result<Vec<_>>>()?;
    let mut stated = vec![None; names.len()];
    for (name, kind) in &options.stated.types {
        stated[names::find(&names, name)?] = Some(*kind);
    }
    let (mut typed, mut taken) = (Vec::new(), HashSet::new());
    for (position, column) in scan.columns.iter().enumerate() {
        let is_needed = wanted.contains(&position) || stated[position].is_some();
        let follows_last_delimiter =
            column.ends_each_line && !column.evidence.is_filled() && !is_needed;
        if follows_last_delimiter || options.keep_text && !wanted.contains(&position) {
            continue;
        }
        let mark_is_stated = is_needed && options.stated.decimal.is_some();
        let kind = match column.evidence.column_type(
            stated[position],
            options.keep_text,
            mark_is_stated,
        ) {
            Ok(ColumnType::Text) if options.keep_text => ColumnType::Bytes,
            Ok(kind) => kind,
            Err(doubt) if is_needed => return Err(scan.explain(&column.name, doubt)),
            Err(_) => ColumnType::Text,
        };
        let name = if column.name.is_empty() {
            format!("column {}", position + 1)
        } else {
            column.name.clone()
        };
        if !taken.insert(name.clone()) {
            return Err(refusal!("two columns are named {name:?}; rename one"));
        }
        if column.evidence.has_angle && kind == ColumnType::Float {
            watch.note(message!(
                "{name:?} is read as degrees, which are negative to the south and west"
            ));
        }
        if let Some(date) = column.evidence.date_that_could_start_with_year()
            && matches!(kind, ColumnType::Date { .. } | ColumnType::Timestamp { .. })
            && stated[position].is_none()
        {
            watch.warn(message!(
                "{name:?} is read as dates that end with the year, though {date:?} and the others \
                 could start with it; state dmy, mdy, ymd or text with ",
                Mention::TypeOf(name.clone())
            ));
        }
        typed.push(Typed { position, name, kind });
    }
    Ok(typed)
}

/// How the records of all files are written as one: as the first file has them, with any more
/// columns.
pub fn style(scan: &Scan, records: usize) -> Result<(CsvStyle, Dialect)> {
    let Scanned { header, encoding, notations, file, dialect, .. } = &scan.files[0];
    let mut dialect = *dialect;
    for other in &scan.files[1..] {
        if other.dialect.quote == Quote::None && !scan.files[0].has_quoted_field {
            dialect.quote = Quote::None;
        }
        // Numbers are copied as text, so they must be written alike.
        if other.dialect.delimiter != dialect.delimiter
            && other.notations[0].decimal != notations[0].decimal
        {
            let first = file.name().display();
            return Err(refusal!(
                "its delimiter and decimal mark differ from those of {first}; end ",
                Setting::OUTPUT,
                " with .parquet"
            ))
            .in_file(other.file.name());
        }
    }
    let added =
        Vec::from_iter(scan.columns[header.names.len()..].iter().map(|column| column.name.clone()));
    let top = header.with_names(&added, dialect);
    Ok((CsvStyle { encoding: *encoding, top, line_end: header.line_end, records }, dialect))
}
