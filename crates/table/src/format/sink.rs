//! What a format gives to be written.

use std::sync::Arc;

use curvefold_base::Result;
use curvefold_order::{Axes, Group, ZoneMap};

use super::compression::Compression;
use super::description::Metadata;
use super::dictionary::Dictionaries;

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// `None` is the format's default: zstd 3 for Parquet, and none for Arrow IPC.
    pub compression: Option<Compression>,
    /// Gives each geometry that has no statistics a column of boxes to be pruned by.
    pub add_coverings: bool,
    /// The axes whose statistics are to be returned.
    pub axes: Option<Axes>,
    /// For Arrow IPC. A dictionary-typed leaf that is absent here is written as plain values.
    pub dictionaries: Arc<Dictionaries>,
}

/// One file being written.
pub trait Sink: Send {
    fn write(&mut self, groups: &[Group]) -> Result<()>;
    /// `metadata` is the description's, with what was learnt from the rows. A format that has
    /// written its metadata already keeps that.
    fn finish(self: Box<Self>, metadata: Metadata) -> Result<Option<ZoneMap>>;
}
