//! Tables in single files.
//!
//! A format is a [`Source`] and a sink, and is named in [`Format`]. A [`Writer`] writes what was
//! read without loss. Between the two, arrays have the working types of [`curvefold_order::types`].

mod compression;
mod computed;
pub mod csv;
mod description;
mod dictionary;
pub mod extremes;
pub mod geo;
pub mod int96;
mod ipc;
mod kind;
pub mod new_geometry;
mod open;
mod origin;
mod panics;
pub mod parquet;
pub mod provenance;
mod sink;
mod source;
pub mod stream;
pub mod view;
mod writer;
pub mod writers;

pub use compression::Compression;
pub use description::{Description, Leaf, Metadata};
pub use dictionary::{Dictionaries, Dictionary};
pub use kind::Format;
pub use open::Opener;
pub use panics::catch_panics;
pub use parquet::metrics::{Bound, Metrics};
pub use sink::{ParquetVersion, Statistics, WriteOptions};
pub use source::{
    BATCH_ROWS, Batches, Opened, Part, Request, Source, Stored, batch_bytes_in, bounded, compact,
    unnamed,
};
pub use writer::Writer;
