//! CSV as people save it.
//!
//! A `Reader` finds the header and cuts the rest into chunks of whole records, which threads then
//! parse independently. Records keep their own bytes, so they can be written out as they came.

mod chunks;
pub(crate) mod date;
mod header;
mod iso;
pub(crate) mod number;
#[cfg(test)]
mod properties;
mod records;
mod text;

use std::io::Read;

pub(crate) use chunks::{Chunk, Chunks};
pub(crate) use header::Header;
pub(crate) use records::{Record, Records, push_field};
pub(crate) use text::Encoding;

use crate::Result;
use number::Marks;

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

pub(crate) struct Reader<'a> {
    pub encoding: Encoding,
    pub header: Header,
    pub marks: Marks,
    pub chunks: Chunks<'a>,
}

impl<'a> Reader<'a> {
    /// Reads up to the header, which is the first row that holds the `wanted` columns.
    pub fn open(
        input: impl Read + Send + 'a,
        wanted: &[String],
        options: &Options,
    ) -> Result<Self> {
        let (encoding, text) = Encoding::decode(input, options.encoding.as_deref())?;
        let mut chunks = Chunks::new(text)?;
        let header = Header::find(chunks.lookahead(), wanted, options)?;
        chunks.skip_header(&header);
        let seen = || Marks::seen_in(chunks.lookahead(), &header);
        let marks = options.decimal.map_or_else(seen, Marks::stated);
        Ok(Self { encoding, header, marks, chunks })
    }
}
