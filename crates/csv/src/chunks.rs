//! Cuts text into chunks of whole records, without parsing their fields.

use std::io::Read;

use curvefold_base::{Result, refusal};
use memchr::{memchr, memchr_iter, memrchr2};

const CHUNK_BYTES: usize = 1 << 20;
const SMALL_CHUNK_BYTES: usize = 128 << 10;
const MAX_RECORD_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Chunk {
    pub text: Vec<u8>,
    first_line: usize,
    line_break: u8,
}

impl Chunk {
    pub fn new(text: Vec<u8>, first_line: usize, line_break: u8) -> Self {
        Self { text, first_line, line_break }
    }

    /// The line of the file, from 1, that holds this byte of the chunk.
    pub fn line_at(&self, offset: usize) -> usize {
        self.first_line + memchr_iter(self.line_break, &self.text[..offset]).count()
    }
}

pub struct Chunks<'a> {
    input: Box<dyn Read + Send + 'a>,
    /// What has been read and not yet handed out. It starts at a record.
    pending: Chunk,
    at_end: bool,
    delimiter: u8,
    chunk_bytes: usize,
}

impl<'a> Chunks<'a> {
    pub(crate) fn new(input: Box<dyn Read + Send + 'a>) -> Result<Self> {
        let pending = Chunk { text: Vec::new(), first_line: 1, line_break: b'\n' };
        let mut chunks =
            Self { input, pending, at_end: false, delimiter: b',', chunk_bytes: CHUNK_BYTES };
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

    pub(crate) fn skip_header(&mut self, length: usize, delimiter: u8, line_break: u8) {
        self.delimiter = delimiter;
        self.pending.line_break = line_break;
        self.split_off(length);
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
        let first_line = self.pending.line_at(length);
        let rest = Chunk { text: self.pending.text.split_off(length), first_line, ..self.pending };
        std::mem::replace(&mut self.pending, rest)
    }

    fn next_chunk(&mut self) -> Result<Chunk> {
        let mut length = self.chunk_bytes;
        loop {
            self.fill(length)?;
            let (end, open_quote) = last_record_end(&self.pending.text, self.delimiter);
            let problem = match open_quote {
                None if self.at_end => return Ok(self.split_off(self.pending.text.len())),
                _ if end > 0 => return Ok(self.split_off(end)),
                Some(_) if self.at_end => "a quote is never closed; is the file cut short?",
                _ if length < MAX_RECORD_BYTES => {
                    length *= 2;
                    continue;
                }
                Some(_) => "a quote is not closed within 64 MiB, the limit for a record",
                None => "the record is longer than the limit of 64 MiB",
            };
            let line = self.pending.line_at(open_quote.unwrap_or(0));
            return Err(refusal!("line {line}: {problem}"));
        }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        (!self.at_end || !self.pending.text.is_empty()).then(|| self.next_chunk())
    }
}

/// Where the last whole record ends, and where a quote opens that `text` does not close. As in the
/// parser, a quote opens only at the start of a field, or straight after a closing quote.
fn last_record_end(text: &[u8], delimiter: u8) -> (usize, Option<usize>) {
    let (mut end, mut at, mut closed_at) = (0, 0, 0);
    loop {
        let quote = memchr(b'"', &text[at..]).map_or(text.len(), |found| at + found);
        end = memrchr2(b'\n', b'\r', &text[at..quote]).map_or(end, |found| at + found + 1);
        if quote == text.len() {
            return (end, None);
        }
        at = quote + 1;
        if quote == closed_at || quote == end || text[quote - 1] == delimiter {
            let Some(length) = memchr(b'"', &text[at..]) else { return (end, Some(quote)) };
            at += length + 1;
            closed_at = at;
        }
    }
}
