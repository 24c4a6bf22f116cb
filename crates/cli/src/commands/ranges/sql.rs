//! Ranges as a predicate in standard SQL.

use std::io::{self, Write};

use curvefold::{Curve, KeyRange, Region};
use curvefold_base::Result;

use crate::failure::usage;

/// The most terms in one pair of brackets. A chain of ORs parses as deep as it is long, and SQLite
/// refuses a depth over 1,000.
const GROUP: usize = 32;

pub fn check(curve: &Curve, column: &str) -> Result<()> {
    if curve.key_bits() > 63 {
        return Err(usage(format!(
            "--format sql needs keys of at most 63 bits, not {}: SQLite would compare larger ones \
             as floats. Make the keys with fewer --bits",
            curve.key_bits()
        )));
    }
    if column.is_empty() {
        return Err(usage("--column must not be empty"));
    }
    Ok(())
}

/// A `max_ranges` of 0 asks for the exact ranges. The curve and column have passed [`check`].
pub fn write(out: &mut impl Write, region: &Region, max_ranges: usize, column: &str) -> Result<()> {
    let cap = if max_ranges == 0 { usize::MAX } else { max_ranges };
    let ranges = region.ranges(cap).map_err(|error| usage(format!("--max-ranges: {error}")))?;
    write_any_of(out, &format!("\"{}\"", column.replace('"', "\"\"")), &ranges)?;
    Ok(writeln!(out)?)
}

/// The outermost brackets let the predicate stand beside an AND.
fn write_any_of(out: &mut impl Write, column: &str, ranges: &[KeyRange<i64>]) -> io::Result<()> {
    if ranges.is_empty() {
        return write!(out, "(1 = 0)");
    }
    let ranges_in_a_term = GROUP.pow((ranges.len() - 1).max(1).ilog(GROUP));
    for (index, term) in ranges.chunks(ranges_in_a_term).enumerate() {
        write!(out, "{}", if index == 0 { "(" } else { " OR " })?;
        match term {
            [range] => write!(out, "{column} BETWEEN {} AND {}", range.start(), range.end())?,
            _ => write_any_of(out, column, term)?,
        }
    }
    write!(out, ")")
}
