//! Finds a column by the name that a user typed.

use std::collections::{HashMap, VecDeque};

use crate::error::{Error, Kind, Result};
use crate::{message, refusal};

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

/// `name`, or else the first of `name_2`, `name_3` and so on that is like none of those `taken`.
pub fn free(taken: &[&str], name: &str) -> String {
    let mut names =
        [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    names.find(|name| !taken.iter().any(|other| alike(other, name))).unwrap_or_default()
}

/// For each of `names`, the position among `others` of the same name, or else of one that is alike.
/// No position is given twice, and names that repeat pair off in their order.
pub fn pair(names: &[&str], others: &[&str]) -> Vec<Option<usize>> {
    if names == others {
        return (0..names.len()).map(Some).collect();
    }
    let (mut pairs, mut is_free) = (vec![None; names.len()], vec![true; others.len()]);
    for spelling in [str::to_owned, |name: &str| name.trim().to_lowercase()] {
        let mut free = HashMap::<_, VecDeque<_>>::new();
        for position in (0..others.len()).filter(|&position| is_free[position]) {
            free.entry(spelling(others[position])).or_default().push_back(position);
        }
        for (name, pair) in names.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = free
                .get_mut(&spelling(name))
                .and_then(VecDeque::pop_front)
                .inspect(|&i| is_free[i] = false);
        }
    }
    pairs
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
    Error::new(Kind::NoColumn(wanted.into()), message!("no column is named {wanted:?}; {hint}"))
}
