//! CSV as a table of typed columns.
//!
//! From CSV to CSV, only the columns to sort by get a type. One more column then holds each record's
//! own bytes, and that is all that is written.

mod arrays;
mod columns;
mod read;
mod scan;
mod text;
mod write;

pub use read::open;
pub use scan::CsvOptions;
pub use text::{decoded, is_compressed, reader};
pub(super) use write::CsvSink;
pub use write::push_key;
