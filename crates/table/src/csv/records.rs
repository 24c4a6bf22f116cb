//! Splits whole records into fields, and says where each record lies.

use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

pub(crate) struct Records<'a> {
    parser: Reader,
    text: &'a [u8],
    position: usize,
    values: Vec<u8>,
    ends: Vec<usize>,
}

pub(crate) struct Record<'a> {
    /// The record's bytes in the text, without its line end.
    pub span: Range<usize>,
    values: &'a [u8],
    ends: &'a [usize],
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        Self { parser, text, position: 0, values: vec![0; 1024], ends: vec![0; 64] }
    }

    /// The next record. Empty lines are none.
    pub fn next(&mut self) -> Option<Record<'_>> {
        let is_line_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let start =
            self.position + self.text[self.position..].iter().take_while(is_line_end).count();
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
                    return Some(Record { span, values: &self.values, ends: &self.ends[..fields] });
                }
            }
        }
    }
}

impl<'a> Record<'a> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A field without its quotes. Past the record's end, it is empty.
    pub fn field(&self, index: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(index) else { return b"" };
        &self.values[if index == 0 { 0 } else { self.ends[index - 1] }..end]
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(|index| self.field(index))
    }

    pub fn is_blank(&self) -> bool {
        self.fields().all(|field| field.trim_ascii().is_empty())
    }
}

/// Appends a field, in quotes if it needs them.
pub(crate) fn push_field(out: &mut Vec<u8>, field: &[u8], delimiter: u8) {
    if !field.iter().any(|&byte| byte == delimiter || matches!(byte, b'"' | b'\r' | b'\n')) {
        return out.extend_from_slice(field);
    }
    let mut escaped = vec![0; 2 * field.len()];
    let (_, _, length) = csv_core::quote(field, &mut escaped, b'"', b'\\', true);
    out.extend([&b"\""[..], &escaped[..length], b"\""].concat());
}
