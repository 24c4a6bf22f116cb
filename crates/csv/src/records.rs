//! Splits whole records into fields, and says where each record lies.

use std::ops::Range;

use memchr::{memchr_iter, memchr3};

use crate::dialect::{Dialect, Quote};

pub struct Records<'a> {
    dialect: Dialect,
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
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        Self { dialect, text, position: 0, values: Vec::new(), ends: Vec::new() }
    }

    /// The next record. Empty lines are none.
    #[expect(clippy::should_implement_trait, reason = "a record borrows from this")]
    #[inline]
    pub fn next(&mut self) -> Option<Record<'_>> {
        let is_line_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let start =
            self.position + self.text[self.position..].iter().position(|b| !is_line_end(b))?;
        let rest = &self.text[start..];
        let quote = if self.dialect.quote == Quote::None { b'\n' } else { b'"' };
        self.ends.clear();
        Some(match memchr3(b'\n', b'\r', quote, rest).unwrap_or(rest.len()) {
            length if rest.get(length) != Some(&b'"') && !self.dialect.is_spaced => {
                self.split_in_place(start..start + length)
            }
            _ => self.unquote(start),
        })
    }

    /// Most records have no quote, and need no copy.
    #[inline]
    fn split_in_place(&mut self, span: Range<usize>) -> Record<'_> {
        let values = &self.text[span.clone()];
        self.position = span.end;
        self.ends.extend(memchr_iter(self.dialect.delimiter, values));
        self.ends.push(values.len());
        Record { span, values, ends: &self.ends, gap: 1 }
    }

    fn unquote(&mut self, start: usize) -> Record<'_> {
        let (Dialect { delimiter, quote, is_spaced }, mut rest) =
            (self.dialect, &self.text[start..]);
        self.values.clear();
        loop {
            if let (Some(inside), false) = (rest.strip_prefix(b"\""), quote == Quote::None) {
                let length = quote.unescape(inside, |text| self.values.extend_from_slice(text));
                rest = &inside[length.unwrap_or(inside.len())..];
            }
            let length = memchr3(delimiter, b'\n', b'\r', rest).unwrap_or(rest.len());
            self.values.extend_from_slice(&rest[..length]);
            self.ends.push(self.values.len());
            rest = &rest[length..];
            let Some(after) = rest.strip_prefix(&[delimiter]) else { break };
            rest = &after[after.iter().take_while(|&&byte| is_spaced && byte == b' ').count()..];
        }
        self.position = self.text.len() - rest.len();
        Record { span: start..self.position, values: &self.values, ends: &self.ends, gap: 0 }
    }
}

impl<'a> Record<'a> {
    #[expect(clippy::len_without_is_empty, reason = "a record has a field")]
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A field without its quotes. Past the record's end, it is empty.
    #[inline]
    pub fn field(&self, index: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(index) else { return b"" };
        &self.values[if index == 0 { 0 } else { self.ends[index - 1] + self.gap }..end]
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(|index| self.field(index))
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        self.fields().all(|field| field.trim_ascii().is_empty())
    }
}
