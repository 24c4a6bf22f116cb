//! How a file sets its fields apart, and where that says that its records end.

use memchr::{memchr, memchr2, memrchr2};

/// How a field holds a delimiter, a line end or a quote.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Quote {
    /// `"a ""b"" c"`, as in RFC 4180.
    #[default]
    Double,
    /// `"a \"b\" c"`, as Spark writes it.
    Backslash,
    /// It cannot, and a quote is a character like any other.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub delimiter: u8,
    pub quote: Quote,
    /// Spaces after a delimiter are no part of a field, as in `a, b, c`.
    pub is_spaced: bool,
}

/// What the quotes in some text show. Positions are in bytes.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// Where the last whole record ends.
    pub end: usize,
    pub has_quoted_field: bool,
    /// A quote that the text does not close.
    pub open_quote: Option<usize>,
    /// A closing quote that more of its field follows. The survey stops there.
    pub stray_quote: Option<usize>,
}

impl Quote {
    /// Gives `push` the pieces of a value that starts after an opening quote. The result is the
    /// value's length with its closing quote, if it has one.
    #[inline]
    pub(crate) fn unescape(self, text: &[u8], mut push: impl FnMut(&[u8])) -> Option<usize> {
        let (escape, mut at) = (if self == Self::Backslash { b'\\' } else { b'"' }, 0);
        loop {
            let found = at + memchr2(b'"', escape, &text[at..]).unwrap_or(text.len() - at);
            push(&text[at..found]);
            at = match text[found..] {
                [] => return None,
                [first, next, ..] if first == escape && (next == escape || next == b'"') => {
                    push(&[next]);
                    found + 2
                }
                [b'"', ..] => return Some(found + 1),
                // A backslash that escapes nothing is kept.
                _ => {
                    push(&[escape]);
                    found + 1
                }
            };
        }
    }
}

impl Dialect {
    pub const COMMAS: Self = Self { delimiter: b',', quote: Quote::Double, is_spaced: false };

    /// `text` starts at a record. A quote opens only at the start of a field.
    pub(crate) fn survey(self, text: &[u8]) -> Survey {
        let is_edge = |byte: &u8| [self.delimiter, b'\n', b'\r'].contains(byte);
        let is_padding = |byte: &&u8| **byte == b' ' && self.delimiter != b' ';
        let (mut survey, mut at) = (Survey::default(), 0);
        loop {
            let quote = (self.quote != Quote::None).then(|| memchr(b'"', &text[at..])).flatten();
            let before = &text[at..quote.map_or(text.len(), |found| at + found)];
            survey.end = memrchr2(b'\n', b'\r', before).map_or(survey.end, |found| at + found + 1);
            let Some(quote) = quote.map(|found| at + found) else { return survey };
            at = quote + 1;
            let mut earlier = text[..quote].iter().rev();
            if earlier.clone().next().is_none_or(is_edge)
                || self.is_spaced && earlier.find(|b| !is_padding(b)) == Some(&self.delimiter)
            {
                survey.has_quoted_field = true;
                let Some(length) = self.quote.unescape(&text[at..], |_| {}) else {
                    return Survey { open_quote: Some(quote), ..survey };
                };
                at += length;
                // After a space, a quote that closes on another line is likelier two stray ones.
                let is_doubtful = text[..quote].ends_with(b" ")
                    && self.is_spaced
                    && memchr2(b'\n', b'\r', &text[quote..at]).is_some();
                if is_doubtful
                    || !text[at..].iter().find(|byte| !is_padding(byte)).is_none_or(is_edge)
                {
                    return Survey { stray_quote: Some(at - 1), ..survey };
                }
            }
        }
    }

    /// Whether a field can be written so that it reads the same.
    pub fn can_hold(self, field: &[u8]) -> bool {
        self.quote != Quote::None
            || !field.iter().any(|&b| [self.delimiter, b'\r', b'\n'].contains(&b))
    }

    #[inline]
    pub fn push_delimiter(self, out: &mut Vec<u8>) {
        out.push(self.delimiter);
        out.extend(self.is_spaced.then_some(b' '));
    }

    /// Appends a field, in quotes if it needs them.
    pub fn push_field(self, out: &mut Vec<u8>, field: &[u8]) {
        let is_special =
            |&byte: &u8| byte == self.delimiter || matches!(byte, b'"' | b'\r' | b'\n');
        let needs_quotes =
            field.iter().any(is_special) || self.is_spaced && field.starts_with(b" ");
        if !needs_quotes || self.quote == Quote::None {
            return out.extend_from_slice(field);
        }
        let escape = if self.quote == Quote::Backslash { b'\\' } else { b'"' };
        out.push(b'"');
        for &byte in field {
            out.extend(
                (byte == b'"' || byte == escape).then_some(escape).into_iter().chain([byte]),
            );
        }
        out.push(b'"');
    }
}
