//! Parquet. A row group is a part.
//!
//! | Job | Modules |
//! | --- | --- |
//! | Opening | `footer`, with `types` and `statistics`; `pages` for the memory that reading takes |
//! | Reading | `read`, `decimals` |
//! | Keeping the schema | `schema`, `merge` |
//! | Writing | `write`, and `encoder` for each column; `encoding` chooses how, `listed` takes categories, and `metrics` is for a table's log |
//! | Our own encoder of flat columns | `flat`, with `plain`, `hybrid`, `chunk` and `bounds` |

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

pub use footer::files_in_summary;
pub(super) use footer::{open, opening_bytes};
pub use merge::Pair;
pub(super) use types::Schemas;
pub(super) use write::ParquetSink;
