//! CSV as people save it.
//!
//! A [`Reader`] finds the header and cuts the rest into chunks of whole records, which threads then
//! parse independently. Records keep their own bytes, so they can be written out as they came.
//! [`Evidence`] gathers what a column's values could be, and so gives it a type.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod body;
mod chunks;
mod date;
mod degrees;
mod dialect;
mod header;
mod infer;
mod iso;
mod losses;
pub mod number;
pub mod options;
#[cfg(test)]
mod properties;
mod reader;
mod records;
mod shape;
mod text;

pub use chunks::{Chunk, Text};
pub use date::{DateOrder, Moment};
pub use degrees::Angles;
pub use dialect::{Dialect, Quote};
pub use header::{DELIMITERS, Header};
pub use infer::{ColumnType, Doubt, Evidence};
pub use options::{Options, Stated};
pub use reader::Reader;
pub use records::{Record, Records};
pub use text::Encoding;
