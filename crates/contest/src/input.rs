//! Reads whole numbers from text, and says where and why one is wrong.

use std::fmt::Display;

use curvefold_base::{Error, Result, refusal};
use num_bigint::BigInt;

/// Every case is held until the last is known to be sound, so this bounds the memory.
const MAX_CASES: u64 = 10_000_000;
/// Well above the 39 digits of 2^128. Parsing takes quadratic time, and messages quote the word.
const MAX_WORD: usize = 100;

pub struct Numbers<'a> {
    text: &'a str,
    /// Where the last word read ends.
    position: usize,
}

impl<'a> Numbers<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// The next number, which must be from `min` to `max`. `T` must hold that range.
    pub fn read<T>(&mut self, name: &str, min: T, max: T) -> Result<T>
    where
        T: TryFrom<BigInt> + PartialOrd + Display,
    {
        let Some(word) = self.next_word() else {
            if self.position == 0 {
                return Err(refusal!("the input is empty; it must start with {name}"));
            }
            return Err(self.fault(format!("the input ends where {name} should follow")));
        };
        let Some(value) = parse(word) else {
            return Err(self.fault(format!("{name} must be a whole number, not {}", quote(word))));
        };
        T::try_from(value)
            .ok()
            .filter(|value| (&min..=&max).contains(&value))
            .ok_or_else(|| self.fault(format!("{name} must be from {min} to {max}, not {word}")))
    }

    /// Reads a count, that many cases, and the end of the input.
    pub fn cases<T>(&mut self, mut case: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.read("the count", 0, MAX_CASES)?;
        let mut cases = Vec::new();
        for done in 0..count {
            if self.text[self.position..].trim_start().is_empty() {
                return Err(
                    self.fault(format!("the count is {count}, but the input ends after {done}"))
                );
            }
            cases.push(case(self)?);
        }
        self.end(&format!("as the count is {count}"))?;
        Ok(cases)
    }

    /// Checks that nothing is left. `reason` says why nothing should be.
    pub fn end(&mut self, reason: &str) -> Result<()> {
        let Some(word) = self.next_word() else { return Ok(()) };
        Err(self.fault(format!("the input should end before {}, {reason}", quote(word))))
    }

    /// An error on the line of the last word read. Lines end in LF, CRLF or CR.
    pub fn fault(&self, message: impl Display) -> Error {
        let read = &self.text[..self.position];
        let line = 1 + read.matches(['\n', '\r']).count() - read.matches("\r\n").count();
        refusal!("line {line}: {message}")
    }

    fn next_word(&mut self) -> Option<&'a str> {
        let rest = self.text[self.position..].trim_start();
        let word = rest.split_whitespace().next()?;
        self.position = self.text.len() - rest.len() + word.len();
        Some(word)
    }
}

fn parse(word: &str) -> Option<BigInt> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let is_plain = word.len() <= MAX_WORD && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_plain.then(|| word.parse().ok())?
}

fn quote(word: &str) -> String {
    match word.char_indices().nth(MAX_WORD) {
        Some((end, _)) => {
            format!("{:?}… (over the limit of {MAX_WORD} characters)", &word[..end])
        }
        None => format!("{word:?}"),
    }
}
