//! What users say about a file, and how they spell it.

use curvefold_base::names;

use crate::date::DateOrder;
use crate::degrees::Angles;
use crate::dialect::Quote;

/// What settles a file that could be read in more than one way.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub delimiter: Option<u8>,
    pub quote: Option<Quote>,
    pub decimal: Option<u8>,
    pub encoding: Option<String>,
    pub no_header: bool,
    /// Columns by name.
    pub types: Vec<(String, Stated)>,
    /// The columns that are known to hold coordinates.
    pub coordinates: Vec<String>,
    /// Whether the file is one of several, and so need not have all the wanted columns.
    pub may_lack_columns: bool,
}

impl Options {
    /// The spellings of an angle that this column may have.
    pub(crate) fn angles(&self, column: &str, is_wanted: bool) -> Angles {
        let numbers = self.types.iter().filter(|(_, stated)| *stated == Stated::Number);
        match numbers
            .map(|(name, _)| name)
            .chain(&self.coordinates)
            .any(|name| names::alike(name, column))
        {
            true => Angles::Any,
            false if is_wanted => Angles::for_name(column),
            false => Angles::None,
        }
    }
}

/// A column's type, as the user states it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stated {
    Number,
    Date(DateOrder),
    Text,
}

pub fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give \"tab\" or one ASCII character, not a letter, digit, quote or line end"),
    }
}

pub fn quote(text: &str) -> Result<Quote, &'static str> {
    match text.to_lowercase().as_str() {
        "double" => Ok(Quote::Double),
        "backslash" => Ok(Quote::Backslash),
        "none" => Ok(Quote::None),
        _ => Err("give \"double\", \"backslash\" or \"none\""),
    }
}

pub fn decimal_mark(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_str() {
        "point" | "." => Ok(b'.'),
        "comma" | "," => Ok(b','),
        _ => Err("give \"point\" or \"comma\""),
    }
}

pub fn stated_type(text: &str) -> Result<(String, Stated), &'static str> {
    let (column, name) = text.rsplit_once('=').unwrap_or_default();
    let stated = match name.trim().to_lowercase().as_str() {
        "number" => Stated::Number,
        "dmy" => Stated::Date(DateOrder::DayFirst),
        "mdy" => Stated::Date(DateOrder::MonthFirst),
        "ymd" => Stated::Date(DateOrder::YearFirst),
        "text" => Stated::Text,
        _ => return Err("give COLUMN=number, COLUMN=dmy, COLUMN=mdy, COLUMN=ymd or COLUMN=text"),
    };
    Ok((column.to_owned(), stated))
}
