//! Between reading and sorting, rows are *packed*: each is one run of bytes. Moving a row then costs
//! one cache miss however many columns it has, and any run of rows can spill as it is.
//!
//! A packed row is its *words* and then its *tail*:
//!
//! - A word is a key, a number, a null flag or the length of a string. It takes only the low bytes in
//!   which the rows of its chunk differ, which is none for a column without nulls.
//! - The tail is the row's strings, one after another. A list, or another value that no word can
//!   hold, is made a string first (`nested`).

mod layout;
mod nested;
mod pack;
mod unpack;

pub use layout::Layout;
pub use pack::{Flattened, pack};
pub use unpack::PackedRows;

#[cfg(test)]
mod tests;
