//! What users say about a file, and how they spell it.

/// What settles a file that could be read in more than one way.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub delimiter: Option<u8>,
    pub decimal: Option<u8>,
    pub encoding: Option<String>,
    pub no_header: bool,
    /// Columns by name.
    pub types: Vec<(String, Stated)>,
}

/// A column's type, as the user states it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stated {
    Number,
    DayFirst,
    MonthFirst,
    Text,
}

pub fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give \"tab\" or one ASCII character, not a letter, digit, quote or line end"),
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
        "dmy" => Stated::DayFirst,
        "mdy" => Stated::MonthFirst,
        "text" => Stated::Text,
        _ => return Err("give COLUMN=number, COLUMN=dmy, COLUMN=mdy or COLUMN=text"),
    };
    Ok((column.to_owned(), stated))
}
