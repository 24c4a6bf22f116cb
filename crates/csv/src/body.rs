//! What the first rows below the header show of how the whole file is laid out.

use std::collections::HashSet;

use crate::date::Moment;
use crate::degrees::Angles;
use crate::dialect::Dialect;
use crate::number::{Notation, bare, is_null};
use crate::records::{Record, Records};

/// Whether `holds` is true of each record that is not blank.
fn all(text: &[u8], dialect: Dialect, mut holds: impl FnMut(&Record) -> bool) -> bool {
    let mut records = Records::new(text, dialect);
    while let Some(record) = records.next() {
        if !record.is_blank() && !holds(&record) {
            return false;
        }
    }
    true
}

/// Whether a space follows every delimiter, in `text` that starts at the header row. The last columns
/// may lack it, as `encode` adds them so.
pub(crate) fn is_spaced(text: &[u8], dialect: Dialect) -> bool {
    let (spaced, mut columns) = (Dialect { is_spaced: true, ..dialect }, None);
    let has_spaces = |record: &Record| {
        let after = text[record.span.clone()].split(|&byte| byte == dialect.delimiter).skip(1);
        let spaces = after.map(|field| field.starts_with(b" "));
        let columns =
            *columns.get_or_insert(spaces.clone().take_while(|&is_there| is_there).count());
        // An empty field needs none.
        let filled = record.fields().skip(1).take(columns).filter(|field| !field.is_empty());
        let mut last = text[record.span.clone()]
            .rsplit(|&byte| byte == dialect.delimiter)
            .take(record.len().saturating_sub(columns + 1));
        columns > 0
            && spaces.filter(|&is_there| is_there).count() >= filled.count()
            && !last.any(|field| field.starts_with(b" ") && field.len() > 1)
    };
    dialect.delimiter != b' '
        && spaced.survey(text).stray_quote.is_none()
        && all(text, spaced, has_spaces)
}

/// Whether each row starts with a name of its own that the header has no field for, as R writes.
pub(crate) fn has_row_names(body: &[u8], dialect: Dialect, columns: usize) -> bool {
    let (mut names, mut fills_last) = (HashSet::new(), false);
    let is_named = |record: &Record| {
        fills_last |= !record.field(columns).is_empty();
        record.len() == columns + 1 && names.insert(record.field(0).to_vec())
    };
    // One row alone is likelier a mistake, unless its name is in R's quotes.
    all(body, dialect, is_named)
        && fills_last
        && (names.len() > 1 || body.trim_ascii_start().starts_with(b"\""))
}

/// Where the first row ends if it gives units: it has no number, and the `wanted` columns below do.
pub(crate) fn units_end(
    body: &[u8],
    dialect: Dialect,
    wanted: &[(usize, Angles)],
) -> Option<usize> {
    let is_value = |field: &[u8], angles| {
        matches!(Notation::stated(b'.').with(angles).float(field), Ok(Some(_)))
            || Moment::both_ways(bare(field)) != [None; 2]
    };
    let mut records = Records::new(body, dialect);
    let row =
        records.next().filter(|row| !row.fields().any(|field| is_value(field, Angles::Any)))?;
    let is_unit = |&(column, angles): &(usize, Angles)| {
        // `1O.5`, `$5` and `?` are values that cannot be read.
        let text = String::from_utf8_lossy(bare(row.field(column)));
        let mut values = 0;
        let has_value = |below: &Record| {
            values += usize::from(!is_null(below.field(column)));
            is_null(below.field(column)) || is_value(below.field(column), angles)
        };
        text.trim_start_matches(['(', '['])
            .starts_with(|c: char| c.is_alphabetic() || "°%\u{fffd}".contains(c))
            && all(&body[row.span.end..], dialect, has_value)
            && values > 0
    };
    let mut filled = wanted.iter().filter(|(column, _)| !is_null(row.field(*column))).peekable();
    (filled.peek().is_some() && filled.all(is_unit)).then_some(row.span.end)
}
