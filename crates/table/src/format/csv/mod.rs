//! CSV as a table of typed columns.
//!
//! From CSV to CSV, only the columns to sort by get a type. A last column then holds each record's
//! own bytes, and that is all that is written.

mod arrays;
mod infer;
mod losses;
mod read;
mod scan;
mod write;

pub(super) use self::infer::Kind;
pub(super) use read::CsvSource;
pub(super) use write::CsvSink;

use crate::csv::Encoding;

/// How to write records back as their file had them.
#[derive(Clone, Debug)]
pub(super) struct Style {
    encoding: Encoding,
    /// Title lines and the header row, without its line end.
    top: Vec<u8>,
    line_end: &'static [u8],
}
