//! One description for the partitions of a dataset. Readers take one file's types for the whole
//! folder, and would misread files that had others.

use super::files::Partitions;
use super::{Description, Format, ReadOptions, Table};
use crate::{InFile, Result};

/// What to give as [`ReadOptions::part_of`], if there are several. Only one partition's footers are
/// held at a time.
pub fn describe(partitions: &Partitions, options: &ReadOptions) -> Result<Option<Description>> {
    let [first, rest @ ..] = &Vec::from_iter(partitions.values())[..] else { return Ok(None) };
    if rest.is_empty() {
        return Ok(None);
    }
    let describe = |paths| Table::open(paths, options).map(|table| table.description().clone());
    let all = Vec::from_iter(partitions.values().flatten().cloned());
    if Format::are_csv(&all)? {
        return describe(&all).map(Some);
    }
    let mut whole = describe(first)?;
    for paths in rest {
        let mut next = describe(paths)?;
        whole.widen(&next);
        next.widen(&whole);
        whole.merge(&next, &first[0]).in_file(&paths[0])?;
    }
    Ok(Some(whole))
}
