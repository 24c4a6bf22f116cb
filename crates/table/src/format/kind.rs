//! The formats, and how a file shows which it has.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use curvefold_base::{Error, InFile, Result, refusal, usage};

use super::{csv, ipc};
use crate::store::paths;
use crate::store::{InputFile, read_ahead};

const MAGIC_BYTES: u64 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Parquet,
    Ipc,
    Csv,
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
            usage!("the output's extension must name its format, {names}; or {remedy}")
        })
    }

    /// A folder's files are like the first input, unless that is CSV by default alone.
    pub fn of_folder(folder: &Path, first_input: &InputFile, its_format: Self) -> Result<Self> {
        let is_saved = first_input.stamp.is_some() || its_format == Self::Csv;
        let own = is_saved.then(|| Self::of_file(first_input)).transpose()?.flatten();
        Ok(Self::from_extension(folder).or(own).unwrap_or(Self::Parquet))
    }

    /// The format of an existing file: by its first bytes, as Hive's files have no extension.
    pub fn of_file(file: &InputFile) -> Result<Option<Self>> {
        let (mut start, path) = (Vec::new(), &file.path);
        if file.stamp.is_none() {
            return Ok(Some(Self::Csv));
        } else if let Some(format) = Self::of_object(file) {
            return Ok(Some(format));
        }
        let read = file.read_from_start()?.take(MAGIC_BYTES).read_to_end(&mut start);
        read.in_file(path).map_err(|error| file.explain(error))?;
        Ok(match &start[..] {
            [b'P', b'A', b'R', b'1', ..] => Some(Self::Parquet),
            ipc::MAGIC => Some(Self::Ipc),
            _ if path.extension().is_some_and(|extension| extension == "arrows") => Some(Self::Ipc),
            _ if csv::is_compressed(path) => {
                Self::from_extension(&path.with_extension("")).filter(|&format| format == Self::Csv)
            }
            _ => Self::from_extension(path),
        })
    }

    /// An object's extension is believed, as its first bytes would cost a request.
    fn of_object(file: &InputFile) -> Option<Self> {
        Self::from_extension(&file.path).filter(|_| file.object.is_some())
    }

    /// Prepares for [`of_file`](Self::of_file) on each of these.
    pub fn read_ahead(files: &[InputFile]) {
        let unknown = files.iter().filter(|file| Self::of_object(file).is_none());
        read_ahead(unknown.map(|file| (file, 0..MAGIC_BYTES)));
    }

    /// The range that opening a file of this length will read, or most of that.
    pub fn opening_range(self, length: u64) -> Range<u64> {
        const USUAL_FOOTER: u64 = 64 << 10;
        if self == Self::Parquet { length.saturating_sub(USUAL_FOOTER)..length } else { 0..length }
    }

    /// The format of a file that a user named, which is CSV unless it is in a well-known other.
    pub fn of_named(file: &InputFile) -> Result<Self> {
        match Self::of_file(file)? {
            Some(format) => Ok(format),
            None => refuse_foreign(&file.path).in_file(&file.path).map(|()| Self::Csv),
        }
    }

    pub fn csv_among_others() -> Error {
        refusal!("CSV cannot be read along with other formats")
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::Ipc => "arrow",
            Self::Csv => "csv",
        }
    }
}

/// Read as CSV, these would fail with a baffling complaint about their fields.
fn refuse_foreign(path: &Path) -> Result<()> {
    let extension = paths::extension(path);
    let remedy = match &*extension {
        "gpkg" | "shp" | "fgb" | "geojson" | "kml" | "gpx" => {
            "convert it to GeoParquet with GeoPandas or ogr2ogr, or in Python give \
             curvefold.sort the stream of pyogrio.open_arrow"
        }
        "gz" | "zst" if Format::from_extension(&path.with_extension("")).is_some() => {
            "unpack it first"
        }
        "gz" | "zst" => return refuse_foreign(&path.with_extension("")),
        "bz2" | "xz" | "zip" => "unpack it first; CSV can come through a pipe, as -",
        "xlsx" | "xls" | "ods" | "json" | "jsonl" | "ndjson" | "db" | "sqlite" | "duckdb"
        | "orc" | "avro" | "npy" | "las" | "laz" | "ply" => "export it as one of those",
        _ => return Ok(()),
    };
    Err(refusal!("only ", Format::NAMES, " can be read, not .{extension}; {remedy}"))
}
