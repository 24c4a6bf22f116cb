//! CSV as a table of typed columns.
//!
//! From CSV to CSV, only the columns to sort by get a type. A last column then holds each record's
//! own bytes, and that is all that is written.

mod arrays;
mod read;
mod scan;
mod write;

pub use read::open;
pub use scan::CsvOptions;
pub(super) use write::CsvSink;
