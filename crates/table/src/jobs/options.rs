//! What a caller chooses about a sort.

use std::path::PathBuf;

use curvefold_base::{Result, Setting, Watch, names, refusal, usage};
use curvefold_csv::number::Notation;
use curvefold_order::{Caps, OrderSpec};
use curvefold_remote::{Room, StoreOptions, Stores};

use super::queries::QueryOptions;
use crate::dataset::Search;
use crate::format::geo::Crs;
use crate::format::new_geometry::{NewGeometry, POINTS};
use crate::format::{Compression, Format, ParquetVersion};
use crate::sort::{Limits, MIN_MEMORY, default_memory};
use crate::store::Scratch;
use crate::threads::cores;

#[derive(Clone, Default)]
pub struct SortOptions {
    pub order: OrderSpec,
    pub caps: Caps,
    pub compression: Option<Compression>,
    pub parquet_version: ParquetVersion,
    /// A column of WKT or WKB, or two of x and y, to make the primary geometry of.
    pub geometry: Vec<String>,
    /// A file of PROJJSON, or `unknown`.
    pub crs: Option<PathBuf>,
    /// In bytes. `None` is half of what the machine or the container has.
    pub memory: Option<u64>,
    pub threads: Option<usize>,
    pub temp_dir: Option<PathBuf>,
    pub csv: curvefold_csv::Options,
    pub no_bbox: bool,
    pub plot: Option<PathBuf>,
    pub force: bool,
    pub stores: StoreOptions,
}

/// For a job that has no limit of its own on memory, and streams.
pub(super) fn streaming_stores(options: &StoreOptions, threads: usize, watch: &Watch) -> Stores {
    const MEMORY: u64 = 1 << 30;
    Stores::new(options, Room::within(default_memory().min(MEMORY)), threads, watch)
}

impl SortOptions {
    pub(super) fn check(&self) -> Result<()> {
        let counts = [
            (Setting::ROW_GROUP_SIZE, Some(self.caps.group_rows)),
            (Setting::ROWS_PER_FILE, self.caps.file_rows),
            (Setting::THREADS, self.threads.map(|threads| threads as u64)),
        ];
        if let Some(&(setting, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(usage!(setting, " must be at least 1"));
        } else if self.caps.file_bytes.is_some_and(|bytes| bytes < 1000) {
            return Err(usage!(
                Setting::FILE_SIZE,
                " must be at least 1kB; give a unit, as in 256MB"
            ));
        } else if self.memory.is_some_and(|memory| memory < MIN_MEMORY) {
            return Err(usage!(
                Setting::MEMORY,
                " must be at least ",
                MIN_MEMORY / 1_000_000,
                "MB"
            ));
        }
        self.order.check()
    }

    pub fn read_queries(&mut self, queries: &QueryOptions, watch: &Watch) -> Result<()> {
        self.order.queries =
            queries.read(Some(self.limits(Format::Parquet).memory.max(MIN_MEMORY)), watch)?;
        Ok(())
    }

    pub(super) fn limits(&self, output: Format) -> Limits {
        let memory = self.memory.unwrap_or_else(|| default_memory().max(MIN_MEMORY));
        Limits {
            memory,
            threads: Limits::threads_within(memory, self.threads.unwrap_or_else(cores)) as u64,
            caps: self.caps,
            has_footer: output == Format::Parquet,
            queries: self.order.queries.as_ref().map_or(0, |queries| queries.log.memory()),
            in_stores: [false; 2],
        }
    }

    pub(super) fn stores(&self, watch: &Watch) -> Stores {
        let Limits { memory, threads, .. } = self.limits(Format::Parquet);
        Stores::new(&self.stores, Room::within(memory), threads as usize, watch)
    }

    pub(super) fn search(&self, watch: &Watch) -> Search {
        Search { stores: self.stores(watch), scratch: self.scratch(), ..Search::default() }
    }

    pub(super) fn scratch(&self) -> Scratch {
        self.temp_dir.clone().map_or_else(Scratch::default, Scratch)
    }

    pub(super) fn new_geometry(&self) -> Result<Option<NewGeometry>> {
        match (self.geometry.len(), &self.crs) {
            (0, None) => Ok(None),
            (0, Some(_)) => Err(usage!(
                Setting::CRS,
                " describes the columns of ",
                Setting::GEOMETRY,
                ", and needs that"
            )),
            (1 | 2, crs) => Ok(Some(NewGeometry {
                notation: self.csv.decimal.map_or(Notation::POINT, Notation::stated),
                columns: self.geometry.clone(),
                crs: crs.as_deref().map(Crs::read).transpose()?,
            })),
            _ => {
                Err(usage!(Setting::GEOMETRY, " takes one column of WKT or WKB, or two of x and y"))
            }
        }
    }

    /// The columns that the inputs themselves must have. A geometry's come first.
    pub(super) fn read_columns(&self) -> Vec<String> {
        let is_made = |name: &&String| {
            self.geometry.len() == 2 && names::alike(name, POINTS)
                || self.geometry.iter().any(|own| names::alike(own, name))
        };
        self.geometry
            .iter()
            .chain(self.order.by.iter().filter(|name| !is_made(name)))
            .cloned()
            .collect()
    }

    pub(super) fn check_groups_in_a_file(&self, rows: u64) -> Result<()> {
        const FULL_GROUPS: u64 = Caps::FULL_GROUPS;
        if rows.min(self.caps.rows_in_a_file()).div_ceil(self.caps.group_rows) <= FULL_GROUPS {
            return Ok(());
        }
        Err(refusal!(
            "a Parquet file takes at most {FULL_GROUPS} times ",
            Setting::ROW_GROUP_SIZE,
            " rows; raise that, or \
             cut the output with ",
            Setting::ROWS_PER_FILE
        ))
    }
}
