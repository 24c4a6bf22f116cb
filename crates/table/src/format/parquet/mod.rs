//! Parquet. A row group is a part.

mod encoding;
mod footer;
mod pages;
mod read;
mod schema;
mod statistics;
mod types;
mod write;

pub use footer::{open, opening_bytes};
pub use types::Schemas;
pub use write::ParquetSink;
