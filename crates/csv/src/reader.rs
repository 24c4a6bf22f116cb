//! Opens a file: its encoding, header and decimal mark.

use curvefold_base::{Message, Result, Setting, message};

use crate::chunks::{Chunks, Fork, Text};
use crate::dialect::Quote;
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
    ///
    /// `note` hears of what is read in another way than the usual one.
    pub fn open(
        input: Text<'a>,
        fork: Fork<'a>,
        wanted: &[String],
        options: &Options,
        note: impl Fn(Message) + Send + 'a,
    ) -> Result<Self> {
        let (encoding, text) = Encoding::decode(input, options.encoding.as_deref())?;
        let mut chunks = Chunks::new(text)?;
        let header = Header::find(chunks.lookahead(), wanted, options)?;
        chunks.skip_header(&header)?;
        if header.has_row_names {
            note(message!(
                "each row has one more field than the header, so its first is taken for \
                 the row's name"
            ));
        }
        if header.names_end < header.text.len() {
            let units = String::from_utf8_lossy(header.text[header.names_end..].trim_ascii());
            note(message!("the row below the header is taken for units, not data: {units:.60}"));
        }
        let seen = || Notation::seen_in(chunks.lookahead(), header.dialect, &header.wanted);
        let notation = options.decimal.map_or_else(seen, Notation::stated);

        let note_unquoted = move || {
            note(message!(
                "its quotes do not pair up, so they are read as plain text, as with ",
                Setting::QUOTE.to("none")
            ))
        };
        match (options.quote, header.dialect.delimiter, header.dialect.quote) {
            (None, _, Quote::None) => note_unquoted(),
            (None, b'\t', _) => chunks.unquote_if_invalid(fork, Box::new(note_unquoted)),
            _ => {}
        }
        Ok(Self { encoding, header, notation, chunks })
    }

    /// For each of the header's columns, the notation of its numbers.
    pub fn notations(&self, options: &Options) -> Vec<Notation> {
        let Header { names, wanted, .. } = &self.header;
        let notation = |(i, name): (usize, &String)| {
            self.notation.with(options.angles(name, wanted.contains(&i)))
        };
        names.iter().enumerate().map(notation).collect()
    }
}
