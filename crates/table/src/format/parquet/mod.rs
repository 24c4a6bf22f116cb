//! Parquet. A row group is a part.

mod bounds;
mod chunk;
mod decimals;
mod encoder;
mod encoding;
mod flat;
mod footer;
mod hybrid;
mod listed;
mod merge;
pub(super) mod metrics;
mod pages;
mod plain;
mod read;
mod schema;
mod statistics;
mod types;
mod write;

pub(super) use footer::{open, opening_bytes};
pub use merge::Pair;
pub(super) use types::Schemas;
pub(super) use write::ParquetSink;
