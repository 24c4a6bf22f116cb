//! Parquet. A row group is a part.

mod encoder;
mod encoding;
mod footer;
mod listed;
mod merge;
mod pages;
mod read;
mod schema;
mod statistics;
mod types;
mod write;

pub(super) use footer::{open, opening_bytes};
pub use merge::Pair;
pub(super) use types::Schemas;
pub(super) use write::ParquetSink;
