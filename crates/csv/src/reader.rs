//! Opens a file: its encoding, header and decimal mark.

use std::io::Read;

use curvefold_base::Result;

use crate::chunks::Chunks;
use crate::header::Header;
use crate::number::Notation;
use crate::options::Options;
use crate::text::Encoding;

pub struct Reader<'a> {
    pub encoding: Encoding,
    pub header: Header,
    pub notation: Notation,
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
        chunks.skip_header(header.text.len(), header.delimiter, header.line_break());
        let seen = || Notation::seen_in(chunks.lookahead(), header.delimiter, &header.wanted);
        let notation = options.decimal.map_or_else(seen, Notation::stated);
        Ok(Self { encoding, header, notation, chunks })
    }
}
