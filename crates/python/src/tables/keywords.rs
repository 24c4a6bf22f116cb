//! The table crate's messages name flags. Here they come to name Python's keywords.

use std::io;

use curvefold_table::{Error, Result};
use pyo3::PyResult;

use crate::errors::OrRaise;

const SWITCHES: [&str; 3] = ["force", "no-bbox", "no-header"];

pub trait InKeywords<T> {
    fn in_keywords(self) -> PyResult<T>;
}

impl<T> InKeywords<T> for Result<T> {
    fn in_keywords(self) -> PyResult<T> {
        self.map_err(reworded).or_raise()
    }
}

fn reworded(error: Error) -> Error {
    match error {
        Error::File { path, cause } => Error::File { path, cause: Box::new(reworded(*cause)) },
        Error::Usage(message) | Error::Data(message) => Error::Data(with_keywords(&message)),
        Error::System(kind, message) => Error::Io(io::Error::new(kind, with_keywords(&message))),
        other => other,
    }
}

/// What stands in double quotes is the user's text, and stays as it is.
fn with_keywords(mut rest: &str) -> String {
    let mut message = String::new();
    let mut in_quotes = false;
    while let Some(next) = rest.chars().next() {
        let starts_word = message.is_empty() || message.ends_with([' ', '(']);
        if starts_word
            && !in_quotes
            && let Some((keyword, after)) = keyword(rest)
        {
            message += &keyword;
            rest = after;
            continue;
        }
        let escapes = in_quotes && (rest.starts_with("\\\"") || rest.starts_with("\\\\"));
        let (taken, after) = rest.split_at(if escapes { 2 } else { next.len_utf8() });
        in_quotes ^= next == '"';
        message += taken;
        rest = after;
    }
    message
}

/// If `text` starts with a flag, spells it and any value that follows it, and gives the rest.
fn keyword(text: &str) -> Option<(String, &str)> {
    let (word, rest) = split_word(text);
    let flag = if word == "OUT" && rest.starts_with([' ', ',']) {
        "output"
    } else {
        word.strip_prefix("--")?
    };
    let name = flag.replace('-', "_");
    let (value, after_value) = split_word(rest.strip_prefix(' ').unwrap_or_default());
    let stated_type = rest.strip_prefix(" '").and_then(|rest| rest.split_once("=TYPE'"));
    Some(if SWITCHES.contains(&flag) {
        (format!("`{name}=True`"), rest)
    } else if let Some((column, after)) = stated_type {
        (format!("`{name}={{{column:?}: TYPE}}`"), after)
    } else if value.contains(|c: char| c.is_ascii_digit()) {
        (format!("`{name}={value:?}`"), after_value)
    } else {
        (format!("`{name}`"), rest)
    })
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(text.len()))
}
