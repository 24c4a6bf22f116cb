//! Splits whole records into fields, and says where each record lies.

use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::{memchr_iter, memchr3};

pub struct Records<'a> {
    parser: Reader,
    delimiter: u8,
    text: &'a [u8],
    position: usize,
    values: Vec<u8>,
    ends: Vec<usize>,
}

pub struct Record<'a> {
    /// The record's bytes in the text, without its line end.
    pub span: Range<usize>,
    values: &'a [u8],
    ends: &'a [usize],
    /// The bytes between one value's end and the next one's start.
    gap: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        Self { parser, delimiter, text, position: 0, values: vec![0; 1024], ends: vec![0; 64] }
    }

    /// The next record. Empty lines are none.
    #[expect(clippy::should_implement_trait, reason = "a record borrows from this")]
    pub fn next(&mut self) -> Option<Record<'_>> {
        let is_line_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let start =
            self.position + self.text[self.position..].iter().take_while(is_line_end).count();
        let rest = &self.text[start..];
        match memchr3(b'\n', b'\r', b'"', rest) {
            Some(length) if rest[length] != b'"' => {
                Some(self.split_in_place(start..start + length))
            }
            _ => self.unquote(start),
        }
    }

    /// Most records have no quote, and need no parser.
    fn split_in_place(&mut self, span: Range<usize>) -> Record<'_> {
        let values = &self.text[span.clone()];
        self.position = span.end;
        self.ends.clear();
        self.ends.extend(memchr_iter(self.delimiter, values));
        self.ends.push(values.len());
        Record { span, values, ends: &self.ends, gap: 1 }
    }

    fn unquote(&mut self, start: usize) -> Option<Record<'_>> {
        let (mut bytes, mut fields) = (0, 0);
        loop {
            let input = &self.text[self.position..];
            let (result, read, written, ended) =
                self.parser.read_record(input, &mut self.values[bytes..], &mut self.ends[fields..]);
            self.position += read;
            (bytes, fields) = (bytes + written, fields + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.values.resize(2 * bytes, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * fields, 0),
                ReadRecordResult::End => return None,
                ReadRecordResult::Record => {
                    let span = start..self.position - usize::from(read > 0);
                    return Some(Record {
                        span,
                        values: &self.values,
                        ends: &self.ends[..fields],
                        gap: 0,
                    });
                }
            }
        }
    }
}

impl<'a> Record<'a> {
    #[expect(clippy::len_without_is_empty, reason = "a record has a field")]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A field without its quotes. Past the record's end, it is empty.
    pub fn field(&self, index: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(index) else { return b"" };
        &self.values[if index == 0 { 0 } else { self.ends[index - 1] + self.gap }..end]
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(|index| self.field(index))
    }

    pub fn is_blank(&self) -> bool {
        self.fields().all(|field| field.trim_ascii().is_empty())
    }
}

/// Appends a field, in quotes if it needs them.
pub fn push_field(out: &mut Vec<u8>, field: &[u8], delimiter: u8) {
    if !field.iter().any(|&byte| byte == delimiter || matches!(byte, b'"' | b'\r' | b'\n')) {
        return out.extend_from_slice(field);
    }
    let mut escaped = vec![0; 2 * field.len()];
    let (_, _, length) = csv_core::quote(field, &mut escaped, b'"', b'\\', true);
    out.extend([&b"\""[..], &escaped[..length], b"\""].concat());
}
