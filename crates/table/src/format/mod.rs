//! Tables in files.
//!
//! A format is a [`Source`] and a [`Sink`], named in [`Format`]. Everything else goes through
//! [`Table`], which reads several files as one, and [`Writer`], which writes what was read without
//! loss. Between the two, arrays have the working types of [`types`].

mod csv;
mod description;
mod dictionary;
pub mod files;
pub mod folder;
pub(crate) mod footer;
pub mod geo;
mod guard;
mod int96;
mod ipc;
mod ipc_lengths;
mod parquet;
pub mod partitions;
pub mod size;
mod table;
pub mod types;
mod writer;

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;

pub use self::description::Description;
pub(crate) use self::guard::decoding;
pub use self::parquet::Compression;
pub use self::table::Table;
pub use self::writer::{WriteOptions, Writer};
use crate::{Error, InFile, Result};

/// The footer key under which a file says how curvefold made it.
pub const FOOTER_KEY: &str = "curvefold";

pub type Metadata = HashMap<String, String>;
pub type Batches<'a> = Box<dyn Iterator<Item = Result<RecordBatch>> + 'a>;

/// The rows of one row group, in as many pieces as they came in.
pub type Group = Vec<RecordBatch>;

/// Consecutive rows that can be read by themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub rows: u64,
    /// An estimate of the rows' size in working types.
    pub bytes: u64,
    /// An estimate of what a reader holds besides the batches that it yields.
    pub reader_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Positions of top-level columns, ascending.
    pub columns: &'a [usize],
    /// Positions in the part, ascending. `None` is every row.
    pub rows: Option<&'a [u64]>,
    /// The most rows wanted in a batch. A source may give more if it has to hold them anyway.
    pub batch_rows: usize,
}

/// One open file. Its parts can be read in any order, at the same time, and more than once.
pub trait Source: Send + Sync {
    fn description(&self) -> &Description;
    fn parts(&self) -> &[Part];
    /// Arrays may have any type that casts to the working type of their column.
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>>;
    /// The memory that stays in use while the source is open.
    fn footer_bytes(&self) -> usize {
        0
    }
}

/// One file being written.
pub trait Sink: Send {
    fn write(&mut self, groups: &[Group]) -> Result<()>;
    /// `metadata` is the description's, with what was learnt from the rows. A format that has
    /// written its metadata already keeps that.
    fn finish(self: Box<Self>, metadata: Metadata) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Parquet,
    Ipc,
    Csv,
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// A file that can only be read in pieces of more bytes than this is refused.
    pub largest_piece: Option<u64>,
    pub csv: crate::csv::Options,
    /// The columns that the job is about. In CSV they mark the header, and their types must be sure.
    pub wanted: Vec<String>,
    /// Whether CSV records are to be written back as they are.
    pub keep_text: bool,
    /// A larger table that this is part of, whose types it takes.
    pub part_of: Option<Description>,
    /// Where CSV from a pipe is kept.
    pub temp_dir: Option<PathBuf>,
    /// A pipe's content, if it has been read already.
    pub piped: Option<std::sync::Arc<File>>,
}

impl Format {
    pub const NAMES: &str = "Parquet (.parquet), Arrow IPC (.arrow) or CSV (.csv)";

    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "parquet" | "geoparquet" | "parq" | "pq" => Some(Self::Parquet),
            "arrow" | "feather" | "ipc" => Some(Self::Ipc),
            "csv" | "tsv" | "psv" => Some(Self::Csv),
            _ => None,
        }
    }

    /// The format that an output's extension names. `remedy` is what else the command accepts.
    pub fn of_output(path: &Path, remedy: &str) -> Result<Self> {
        Self::from_extension(path).ok_or_else(|| {
            let names = Self::NAMES;
            Error::Usage(format!(
                "the output's extension must name its format, {names}; or {remedy}"
            ))
        })
    }

    /// The format of an existing file: by its first bytes, as Hive's files have no extension.
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        if files::is_stream(path) {
            return Ok(Some(Self::Csv));
        }
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(6).read_to_end(&mut start)).in_file(path)?;
        Ok(match &start[..] {
            [b'P', b'A', b'R', b'1', ..] => Some(Self::Parquet),
            ipc::MAGIC => Some(Self::Ipc),
            _ if path.extension().is_some_and(|extension| extension == "arrows") => Some(Self::Ipc),
            _ => Self::from_extension(path),
        })
    }

    /// The format of an output folder's files: by its extension, or else that of the first input.
    pub fn of_folder(folder: &Path, first_input: &Path) -> Result<Self> {
        Ok(Self::from_extension(folder).or(Self::of_file(first_input)?).unwrap_or(Self::Parquet))
    }

    /// Whether all these files are CSV, as any is that is in no other well-known format.
    pub fn are_csv(paths: &[PathBuf]) -> Result<bool> {
        let format = |path: &PathBuf| match Self::of_file(path)? {
            None => refuse_foreign(path).in_file(path).map(|()| None),
            known => Ok(known),
        };
        let formats = paths.iter().map(format).collect::<Result<Vec<_>>>()?;
        Ok(formats.iter().all(|format| matches!(format, None | Some(Self::Csv))))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::Ipc => "arrow",
            Self::Csv => "csv",
        }
    }

    fn open(path: &Path, options: &ReadOptions) -> Result<(Self, Box<dyn Source>)> {
        let format = Self::of_file(path)?.unwrap_or(Self::Csv);
        let source: Box<dyn Source> = match format {
            Self::Parquet => Box::new(decoding(|| parquet::ParquetSource::open(path))?),
            Self::Ipc => Box::new(decoding(|| ipc::IpcSource::open(path, options))?),
            Self::Csv => {
                return Err(Error::Data(files::MIXED_FORMATS.into()));
            }
        };
        // Later steps see all files as one table, and could not say whose metadata is wrong.
        geo::geometries(source.description())?;
        Ok((format, source))
    }

    /// The file's metadata, without reading its rows.
    fn metadata(self, path: &Path) -> Result<Metadata> {
        decoding(|| match self {
            Self::Parquet => parquet::metadata(path),
            Self::Ipc => ipc::metadata(path),
            Self::Csv => Ok(Metadata::new()),
        })
    }

    fn create<'a>(
        self,
        out: impl Write + Send + 'a,
        description: &Description,
        options: &WriteOptions,
    ) -> Result<Box<dyn Sink + 'a>> {
        Ok(match self {
            Self::Parquet => Box::new(parquet::ParquetSink::create(out, description, options)?),
            Self::Ipc => Box::new(ipc::IpcSink::create(out, description, options)?),
            Self::Csv => Box::new(csv::CsvSink::create(out, description)?),
        })
    }
}

/// Read as CSV, these would fail with a baffling complaint about their fields.
fn refuse_foreign(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let remedy = match &*extension {
        "gpkg" | "shp" | "fgb" | "geojson" | "kml" | "gpx" => {
            "convert it to GeoParquet, with GeoPandas or ogr2ogr"
        }
        "gz" | "zst" | "bz2" | "xz" | "zip" => "unpack it first; CSV can come through a pipe, as -",
        "xlsx" | "xls" | "ods" | "json" | "jsonl" | "ndjson" | "db" | "sqlite" | "duckdb"
        | "orc" | "avro" | "npy" | "las" | "laz" | "ply" => "export it as one of those",
        _ => return Ok(()),
    };
    Err(Error::Data(format!("only {} can be read, not .{extension}; {remedy}", Format::NAMES)))
}
