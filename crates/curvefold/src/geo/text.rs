//! Small tools for the text of keys.

use alloc::string::String;
use core::fmt::{self, Write};

/// The digits of a base that is a power of two, up to 32.
pub(super) struct Digits {
    symbols: &'static [u8],
    bits: u32,
    /// The value of each byte, in either case. It is out of range for a byte that is no digit.
    values: [u8; 256],
}

impl Digits {
    pub const fn new(symbols: &'static [u8]) -> Self {
        let mut values = [u8::MAX; 256];
        let mut value = 0;
        while value < symbols.len() {
            values[symbols[value] as usize] = value as u8;
            values[symbols[value].to_ascii_uppercase() as usize] = value as u8;
            value += 1;
        }
        Self { symbols, bits: symbols.len().ilog2(), values }
    }

    /// Appends the last `count` digits of `number`, at most 32.
    #[inline]
    pub fn write(&self, number: u64, count: u32, text: &mut String) {
        let mask = self.symbols.len() - 1;
        // Gathering the digits first spares the string a check of its capacity for each.
        let (mut buffer, mut rest) = ([0; 32], number);
        let digits = &mut buffer[..count as usize];
        for digit in digits.iter_mut().rev() {
            *digit = self.symbols[rest as usize & mask];
            rest >>= self.bits;
        }
        text.push_str(str::from_utf8(digits).expect("the symbols are ASCII"));
    }

    /// The number that at most `max_count` digits spell.
    #[inline]
    pub fn parse(&self, text: &str, max_count: u32) -> Option<u64> {
        if text.len() > max_count as usize {
            return None;
        }
        text.bytes().try_fold(0, |number, byte| {
            let value = self.values[usize::from(byte)];
            (value != u8::MAX).then(|| number << self.bits | u64::from(value))
        })
    }
}

pub(super) fn append(text: &mut String, numbers: fmt::Arguments) {
    text.write_fmt(numbers).expect("writing numbers to a string cannot fail");
}

/// A caller's text in a message, cut short if it is long.
pub(super) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(40) {
            Some((end, _)) => write!(f, "{:?}…", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}
