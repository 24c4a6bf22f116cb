//! Decides which of a log's tables is ours. A file's name says nothing, so the columns must.

use std::collections::BTreeMap;

use curvefold_base::words::some_of;
use curvefold_base::{Result, Setting, usage};
use sqlparser::ast::{Expr, FunctionArg, FunctionArgExpr, ObjectName};

/// In lower case, and with any catalog and schema before it. A file goes by its stem.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TableName(Vec<String>);

/// What the columns that one scan is asked for say about its table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    /// It has one of our columns.
    has_ours: bool,
    /// One of our columns is in it, or in a table beside it.
    may_have_ours: bool,
    /// One that it has, and we do not.
    pub foreign: Option<String>,
}

impl TableName {
    /// `None` for a function that reads no file, such as `range(10)`.
    pub fn new(name: &ObjectName, arguments: Option<&[FunctionArg]>) -> Option<Self> {
        let words = Vec::from_iter(name.0.iter().filter_map(|part| part.as_ident()));
        let last = words.last()?;
        Some(match arguments {
            Some([FunctionArg::Unnamed(FunctionArgExpr::Expr(first)), ..]) => {
                let function = last.value.to_lowercase();
                (function.starts_with("read_") || function.ends_with("_scan")).then_some(())?;
                let first =
                    if let Expr::Array(files) = first { files.elem.first()? } else { first };
                Self::of_file(first.to_string().trim_matches(['\'', '"']))
            }
            Some(_) => return None,
            None if last.value.contains(['/', '.']) => Self::of_file(&last.value),
            None => Self(words.iter().map(|word| word.value.to_lowercase()).collect()),
        })
    }

    /// As a user typed it.
    pub fn typed(name: &str) -> Self {
        match name.contains('/') || name.to_lowercase().ends_with(".parquet") {
            true => Self::of_file(name.trim_matches(['\'', '"'])),
            false => Self(
                name.split('.')
                    .map(|word| word.trim().trim_matches(['"', '`']).to_lowercase())
                    .collect(),
            ),
        }
    }

    /// `lake/trips/year=*/*.parquet` and `trips.parquet` are both `trips`.
    fn of_file(path: &str) -> Self {
        let last =
            path.rsplit(['/', '\\']).find(|part| !part.is_empty() && !part.contains(['*', '=']));
        let name = last.unwrap_or(path);
        Self(vec![name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()])
    }

    pub fn last(&self) -> &str {
        &self.0[self.0.len() - 1]
    }

    pub fn is_bare(&self) -> bool {
        self.0.len() == 1
    }

    /// Either may leave out the catalog or the schema.
    pub fn matches(&self, other: &Self) -> bool {
        self.0.iter().rev().zip(other.0.iter().rev()).all(|(a, b)| a == b)
    }
}

impl Evidence {
    /// A name `is_sure` to be of this scan, and `is_column` if it can be nothing else.
    pub fn add(&mut self, name: &str, is_ours: bool, is_sure: bool, is_column: bool) {
        self.has_ours |= is_ours && is_sure;
        self.may_have_ours |= is_ours;
        if is_sure && is_column && !is_ours && self.foreign.is_none() {
            self.foreign = Some(name.into());
        }
    }
}

/// The scans of one table, by what they show.
#[derive(Default)]
struct Votes {
    fitting: usize,
    foreign: usize,
    possible: usize,
}

/// A mistyped query does not disqualify a table, but a like number of them does.
pub(crate) fn ours<'a>(
    scans: impl Iterator<Item = (&'a TableName, &'a Evidence)>,
) -> Result<Option<TableName>> {
    let mut tables = BTreeMap::<_, Votes>::new();
    for (table, evidence) in scans {
        let votes = tables.entry(table.last()).or_default();
        match evidence {
            Evidence { foreign: Some(_), .. } => votes.foreign += 1,
            Evidence { has_ours: true, .. } => votes.fitting += 1,
            Evidence { may_have_ours, .. } => votes.possible += usize::from(*may_have_ours),
        }
    }
    let mut fitting =
        Vec::from_iter(tables.iter().filter(|(_, votes)| votes.fitting > votes.foreign));
    fitting.sort_by_key(|(_, votes)| std::cmp::Reverse(votes.fitting));
    let name = match Vec::from_iter(fitting.into_iter().map(|(name, _)| *name))[..] {
        [only] => Some(only),
        // Only joins name our columns. Tables that are always joined get the same conditions.
        [] => {
            let possible =
                tables.iter().filter(|(_, votes)| votes.possible > 0 && votes.foreign == 0);
            let doubted = || {
                tables
                    .iter()
                    .filter(|(_, votes)| votes.fitting > 0)
                    .max_by_key(|(_, votes)| votes.fitting)
            };
            possible.max_by_key(|(_, votes)| votes.possible).or_else(doubted).map(|(name, _)| *name)
        }
        ref several => {
            return Err(usage!(
                "by the columns that the queries name, this table could be any of ",
                some_of(several),
                "; say which it is, as in ",
                Setting::TABLE.to(several[0])
            ));
        }
    };
    Ok(name.map(|name| TableName(vec![name.into()])))
}
