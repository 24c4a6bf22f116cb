//! What a format gives to be written.

use std::sync::Arc;

use arrow_schema::DataType;
use curvefold_base::Result;
use curvefold_order::{Axes, Group, ZoneMap};

use super::compression::Compression;
use super::description::Metadata;
use super::dictionary::Dictionaries;
use super::parquet::metrics::Metrics;

/// Which encodings a Parquet file may use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ParquetVersion {
    /// Plain and dictionary, which every reader knows.
    #[default]
    One,
    /// The delta encodings as well.
    Two,
}

impl std::str::FromStr for ParquetVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "1" => Ok(Self::One),
            "2" => Ok(Self::Two),
            _ => Err("give 1 or 2"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    pub version: ParquetVersion,
    /// `None` is the format's default: zstd 3 for Parquet, and none for Arrow IPC.
    pub compression: Option<Compression>,
    /// The type of the corners, if a geometry that needs a covering is to get one.
    pub new_covering: Option<DataType>,
    /// The axes whose statistics are to be returned.
    pub axes: Option<Axes>,
    /// Whether to return what a table's log records of every column.
    pub has_metrics: bool,
    /// A dictionary-typed leaf that is absent here is written as plain values in Arrow IPC, and in
    /// Parquet with its values listed as they come.
    pub dictionaries: Arc<Dictionaries>,
}

/// Those that were asked for, if the format has any.
#[derive(Debug, Default)]
pub struct Statistics {
    pub zones: Option<ZoneMap>,
    pub metrics: Vec<Metrics>,
}

/// One file being written.
pub trait Sink: Send {
    fn write(&mut self, groups: &[Group]) -> Result<()>;
    /// The size of all the groups so far, if that is much more than what has gone out.
    fn bytes(&self) -> Option<u64> {
        None
    }
    /// `metadata` is the description's, with what was learnt from the rows. A format that has
    /// written its metadata already keeps that.
    fn finish(self: Box<Self>, metadata: Metadata) -> Result<Statistics>;
}
