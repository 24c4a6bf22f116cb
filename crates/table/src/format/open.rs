//! Opens files of Parquet and Arrow IPC, reading none of their rows.

use std::sync::Arc;

use curvefold_base::{InFile, Result, Watch};
use curvefold_order::geometry;

use super::description::Description;
use super::kind::Format;
use super::panics::catch_panics;
use super::source::Opened;
use super::view::{self, View};
use super::{ipc, parquet};
use crate::store::InputFile;

/// Files that one opener opens share what they can of their schemas.
pub struct Opener<'a> {
    /// The sort columns, whose statistics are to be read; empty for the primary geometry.
    by: Option<&'a [String]>,
    schemas: parquet::Schemas,
    watch: &'a Watch,
}

impl<'a> Opener<'a> {
    pub fn new(by: Option<&'a [String]>, watch: &'a Watch) -> Self {
        Self { by, schemas: parquet::Schemas::default(), watch }
    }

    /// The most memory that opening the file takes for a moment.
    pub fn opening_bytes(&self, file: &InputFile, format: Format) -> Result<u64> {
        match format {
            Format::Parquet => parquet::opening_bytes(file).in_file(&file.path),
            Format::Ipc | Format::Csv => Ok(0),
        }
    }

    pub fn open(
        &self,
        file: &InputFile,
        format: Format,
        view: Option<&Arc<View>>,
    ) -> Result<Opened> {
        let Self { by, ref schemas, watch } = *self;
        let wanted = |_: &Description| by.unwrap_or_default().to_vec();
        let open = || {
            let opened = match (format, view) {
                (_, Some(view)) => view::open(file, view, by, schemas, watch)?,
                (Format::Parquet, _) => {
                    parquet::open(file, by.map(|_| &wanted as _), true, schemas, watch)?
                }
                (Format::Ipc, _) => ipc::open(file, file.bytes(), self.watch)?,
                (Format::Csv, _) => return Err(Format::csv_among_others()),
            };
            // Later steps see all files as one table, and could not say whose metadata is wrong.
            geometry::metadata(&opened.description.metadata).map(|_| opened)
        };
        catch_panics(open).map_err(|error| file.explain(error)).in_file(&file.path)
    }
}
