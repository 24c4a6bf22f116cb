//! Finds a column by the name that a user typed.

use crate::error::{Error, Result};
use crate::refusal;

/// Whether two names differ at most in letter case and surrounding spaces.
pub fn alike(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

/// The position of the column that is spelt exactly so, or else of the one that is alike.
pub fn find(columns: &[impl AsRef<str>], wanted: &str) -> Result<usize> {
    let positions = |matches: fn(&str, &str) -> bool| -> Vec<usize> {
        (0..columns.len()).filter(|&i| matches(columns[i].as_ref(), wanted)).collect()
    };
    let exact = positions(|a, b| a.trim() == b.trim());
    match if exact.is_empty() { positions(alike) } else { exact }[..] {
        [position] => Ok(position),
        [] => Err(missing(columns, wanted)),
        [first, second, ..] => Err(refusal!(
            "columns ",
            first + 1,
            " and ",
            second + 1,
            " could both be {wanted:?}; spell the name exactly, or rename one"
        )),
    }
}

fn missing(columns: &[impl AsRef<str>], wanted: &str) -> Error {
    const LISTED: usize = 12;
    let names = columns.iter().map(|name| name.as_ref().trim());
    let likeness = |name: &str| strsim::jaro_winkler(&name.to_lowercase(), &wanted.to_lowercase());
    let closest = names.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = match closest {
        Some(name) if likeness(name) > 0.8 => format!("did you mean {name:?}?"),
        _ => {
            let listed: Vec<_> = names.take(LISTED).map(|name| format!("{name:.40}")).collect();
            let more = if columns.len() > LISTED { " and more" } else { "" };
            format!("the columns are {listed:?}{more}")
        }
    };
    refusal!("no column is named {wanted:?}; {hint}")
}
