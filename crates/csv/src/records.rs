//! Splits whole records into fields, and says where each record lies.

use std::ops::Range;

use memchr::memchr3;

use crate::dialect::{Dialect, Quote};

/// The bytes that are searched for delimiters at once.
const WINDOW: usize = u32::BITS as usize;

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
        self.ends.clear();
        Some(match self.next_line()? {
            (start, Some(end)) => self.split_in_place(start..end),
            (start, None) => self.unquote(start),
        })
    }

    /// Passes over the next record, and gives whether it was filled, that is, not blank.
    #[inline]
    pub fn skip(&mut self) -> Option<bool> {
        let (start, end) = self.next_line()?;
        let first = self.text[start];
        match end {
            Some(end) if first.is_ascii_graphic() && first != self.dialect.delimiter => {
                self.position = end;
                Some(true)
            }
            _ => self.next().map(|record| !record.is_blank()),
        }
    }

    /// Where the last record ended.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Where the next record starts and, if its fields can stay in place, where it ends.
    #[inline]
    fn next_line(&self) -> Option<(usize, Option<usize>)> {
        let is_line_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let start =
            self.position + self.text[self.position..].iter().position(|b| !is_line_end(b))?;
        let rest = &self.text[start..];
        let quote = if self.dialect.quote == Quote::None { b'\n' } else { b'"' };
        let length = memchr3(b'\n', b'\r', quote, rest).unwrap_or(rest.len());
        let is_plain = rest.get(length) != Some(&b'"') && !self.dialect.is_spaced;
        Some((start, is_plain.then_some(start + length)))
    }

    /// Most records have no quote, and need no copy. Fields are short, so one mask of many
    /// delimiters costs less than a search for each.
    #[inline]
    fn split_in_place(&mut self, span: Range<usize>) -> Record<'_> {
        let values = &self.text[span.clone()];
        self.position = span.end;
        for offset in (0..values.len()).step_by(WINDOW) {
            let beyond = u32::MAX.unbounded_shl((values.len() - offset).min(WINDOW) as u32);
            let mut found = mask_of(self.dialect.delimiter, &self.text[span.start + offset..]);
            found &= !beyond;
            while found != 0 {
                self.ends.push(offset + found.trailing_zeros() as usize);
                found &= found - 1;
            }
        }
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

/// A bit for each of the first [`WINDOW`] bytes, set where it is `wanted`.
#[inline]
fn mask_of(wanted: u8, text: &[u8]) -> u32 {
    let Some(window) = text.first_chunk::<WINDOW>() else {
        return text.iter().rfold(0, |mask, &byte| mask << 1 | u32::from(byte == wanted));
    };
    let flags = window.map(|byte| u8::from(byte == wanted));
    // The product has the lowest bit of each of eight bytes in its top byte.
    let gather =
        |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
    flags.as_chunks().0.iter().rfold(0, |mask, &eight| mask << 8 | gather(eight))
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
