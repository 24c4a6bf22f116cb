//! Cuts text into chunks of whole records, without parsing their fields.

use std::io::Read;

use curvefold_base::{Kind, Message, Result, Setting, message, refusal};
use memchr::{memchr_iter, memrchr2};

use crate::dialect::{Dialect, Quote, Survey};
use crate::header::Header;
use crate::records::{Record, Records};

const CHUNK_BYTES: usize = 1 << 20;
const SMALL_CHUNK_BYTES: usize = 128 << 10;
const MAX_RECORD_BYTES: usize = 64 << 20;

pub type Text<'a> = Box<dyn Read + Send + 'a>;

/// Takes the rest of a file's text, and the offset at which that starts. It gives that rest twice.
pub type Fork<'a> = Box<dyn FnOnce(Text<'a>, u64) -> Result<[Text<'a>; 2]> + Send + 'a>;

pub struct Chunk {
    pub text: Vec<u8>,
    first_line: usize,
    line_break: u8,
    pub dialect: Dialect,
    pub has_quoted_field: bool,
}

impl Chunk {
    pub fn new(text: Vec<u8>, first_line: usize, line_break: u8, dialect: Dialect) -> Self {
        Self { text, first_line, line_break, dialect, has_quoted_field: false }
    }

    pub fn records(&self) -> Records<'_> {
        Records::new(&self.text, self.dialect)
    }

    /// Delimiters may trail a row, but a value with no column means that the row was misread.
    #[inline]
    pub fn end_of_columns(&self, header: &Header, record: &Record) -> Result<usize> {
        let (found, expected) = (record.len(), header.names.len());
        let Dialect { delimiter, is_spaced, .. } = self.dialect;
        let line = || self.line_at(record.span.start);
        if found < expected && header.has_row_names && !record.is_blank() {
            return Err(refusal!(
                "line ",
                line(),
                ": the rows above have a name and then the header's fields, and this \
                 one has too few"
            ));
        }
        let mut end = record.span.end;
        for _ in expected..found {
            let mut before = self.text[record.span.start..end].iter();
            match before.rposition(|&byte| !is_spaced || byte != b' ') {
                Some(last) if self.text[record.span.start + last] == delimiter => {
                    end = record.span.start + last
                }
                _ => {
                    let delimiter = char::from(delimiter);
                    return Err(refusal!(
                        "line ",
                        line(),
                        ": {found} fields where {expected} are expected; put quotes directly round \
                         a value that holds {delimiter:?}, or name the right ",
                        Setting::DELIMITER,
                        " or ",
                        Setting::QUOTE
                    ));
                }
            }
        }
        Ok(end)
    }

    /// The line of the file, from 1, that holds this byte of the chunk.
    pub fn line_at(&self, offset: usize) -> usize {
        self.first_line + memchr_iter(self.line_break, &self.text[..offset]).count()
    }
}

pub struct Chunks<'a> {
    input: Text<'a>,
    /// What has been read and not yet handed out. It starts at a record.
    pending: Chunk,
    at_end: bool,
    /// The bytes of text before `pending`.
    offset: u64,
    chunk_bytes: usize,
    /// Until a field is in quotes, it does not matter whether the file's quotes pair up.
    undecided: Option<(Fork<'a>, Box<dyn FnOnce() + Send + 'a>)>,
}

impl<'a> Chunks<'a> {
    pub(crate) fn new(input: Text<'a>) -> Result<Self> {
        let pending = Chunk::new(Vec::new(), 1, b'\n', Dialect::COMMAS);
        let mut chunks = Self {
            input,
            pending,
            at_end: false,
            offset: 0,
            chunk_bytes: CHUNK_BYTES,
            undecided: None,
        };
        chunks.fill(CHUNK_BYTES)?;
        Ok(chunks)
    }

    /// Chunks that stay in cache along with what is made of them, and whose memory the allocator
    /// reuses rather than return it to the system.
    pub fn small(self) -> Self {
        Self { chunk_bytes: SMALL_CHUNK_BYTES, ..self }
    }

    /// The coming whole lines, up to about a chunk of them.
    pub fn lookahead(&self) -> &[u8] {
        let text = &self.pending.text;
        let end = memrchr2(b'\n', b'\r', text).map_or(0, |last| last + 1);
        if self.at_end { text } else { &text[..end] }
    }

    pub(crate) fn skip_header(&mut self, header: &Header) -> Result<()> {
        (self.pending.dialect, self.pending.line_break) = (header.dialect, header.line_break());
        // Titles are no fields, and may hold what they like.
        let row = &header.text[header.start..];
        if let Some(quote) = header.dialect.survey(row).stray_quote {
            return Err(refusal!(
                "line ",
                self.pending.line_at(header.start + quote),
                ": ",
                stray_quote()
            ));
        }
        self.split_off(header.text.len());
        Ok(())
    }

    /// Has the text read without quoting, and `tell` called, if it is invalid with it.
    pub(crate) fn unquote_if_invalid(
        &mut self,
        fork: Fork<'a>,
        tell: Box<dyn FnOnce() + Send + 'a>,
    ) {
        self.undecided = Some((fork, tell));
    }

    /// Reads the rest of the text through, and then starts on it again.
    fn is_valid_to_the_end(&mut self, fork: Fork<'a>) -> Result<bool> {
        let read = std::io::Cursor::new(std::mem::take(&mut self.pending.text));
        let unread = std::mem::replace(&mut self.input, Box::new(std::io::empty()));
        let [rest, again] = fork(Box::new(read.chain(unread)), self.offset)?;
        (self.input, self.at_end) = (rest, false);
        let mut trial = Self::new(again)?;
        trial.pending.dialect = self.pending.dialect;
        match trial.find_map(Result::err) {
            Some(error) if error.kind != Kind::Data => Err(error),
            error => Ok(error.is_none()),
        }
    }

    fn fill(&mut self, length: usize) -> Result<()> {
        let text = &mut self.pending.text;
        if !self.at_end && text.len() < length {
            let missing = length - text.len();
            text.reserve_exact(missing);
            self.at_end = self.input.by_ref().take(missing as u64).read_to_end(text)? < missing;
        }
        Ok(())
    }

    fn split_off(&mut self, length: usize) -> Chunk {
        self.offset += length as u64;
        let first_line = self.pending.line_at(length);
        let rest = Chunk { text: self.pending.text.split_off(length), first_line, ..self.pending };
        std::mem::replace(&mut self.pending, rest)
    }

    fn next_chunk(&mut self) -> Result<Chunk> {
        let mut length = self.chunk_bytes;
        loop {
            self.fill(length)?;
            let Survey { end, has_quoted_field, open_quote, stray_quote: stray } =
                self.pending.dialect.survey(&self.pending.text);
            if let Some((fork, tell)) = self.undecided.take_if(|_| has_quoted_field) {
                if !self.is_valid_to_the_end(fork)? {
                    self.pending.dialect.quote = Quote::None;
                    tell();
                }
                continue;
            }
            self.pending.has_quoted_field = has_quoted_field;
            let unclosed = |how| message!("a quote is {how}, or needs another ", Setting::QUOTE);
            let problem = match open_quote {
                _ if stray.is_some() => stray_quote(),
                None if self.at_end => return Ok(self.split_off(self.pending.text.len())),
                _ if end > 0 => return Ok(self.split_off(end)),
                Some(_) if self.at_end => unclosed("never closed; the file is cut short"),
                _ if length < MAX_RECORD_BYTES => {
                    length *= 2;
                    continue;
                }
                Some(_) => unclosed(
                    "not closed within 64 MiB, the limit for a record; the file is damaged",
                ),
                None => message!("the record is longer than the limit of 64 MiB"),
            };
            return Err(refusal!(
                "line ",
                self.pending.line_at(stray.or(open_quote).unwrap_or(0)),
                ": ",
                problem
            ));
        }
    }
}

fn stray_quote() -> Message {
    message!(
        "text follows a closing quote. Say how the file writes a quote in a value, with ",
        Setting::QUOTE,
        ": double (\"\"), backslash (\\\", as Spark does) or none (quotes are plain text)"
    )
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        (!self.at_end || !self.pending.text.is_empty()).then(|| self.next_chunk())
    }
}
