//! The flags that `sort` and `optimize` share.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use curvefold_order::{Caps, OrderSpec, ScaleKind};
use curvefold_table::format::{Compression, ParquetVersion};
use curvefold_table::jobs::SortOptions;

#[derive(Args)]
pub struct SortFlags {
    /// The most rows in a row group
    #[arg(long, value_name = "N", default_value_t = Caps::GROUP_ROWS, help_heading = "Files")]
    row_group_size: u64,

    /// Write several files, with at most this many rows in each
    #[arg(long, value_name = "N", help_heading = "Files")]
    rows_per_file: Option<u64>,

    /// zstd[:LEVEL], gzip[:LEVEL], brotli[:LEVEL], snappy, lz4 or none [default: zstd:3 for
    /// Parquet, none for Arrow IPC]
    #[arg(long, value_name = "CODEC", help_heading = "Files")]
    compression: Option<Compression>,

    /// 1 uses the encodings that every reader knows, and 2 also the smaller delta encodings
    #[arg(long, value_name = "1|2", default_value = "1", help_heading = "Files")]
    parquet_version: ParquetVersion,

    /// The most memory to use, from 128MB [default: half of the machine's or the container's]
    #[arg(long, value_name = "SIZE", help_heading = "Resources")]
    memory: Option<ByteSize>,

    /// Where rows go that do not fit in memory [default: the system's temporary folder]
    #[arg(long, value_name = "FOLDER", help_heading = "Resources")]
    temp_dir: Option<PathBuf>,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Resources")]
    threads: Option<usize>,

    /// Add no bbox column to GeoParquet. Without one, box queries may skip nothing
    #[arg(long, help_heading = "Files")]
    no_bbox: bool,
}

impl SortFlags {
    pub fn options(self, order: OrderSpec, file_size: Option<ByteSize>) -> SortOptions {
        let file_bytes = file_size.map(|size| size.as_u64());
        SortOptions {
            order,
            caps: Caps {
                group_rows: self.row_group_size,
                file_rows: self.rows_per_file,
                file_bytes,
            },
            compression: self.compression,
            parquet_version: self.parquet_version,
            memory: self.memory.map(|size| size.as_u64()),
            threads: self.threads,
            temp_dir: self.temp_dir,
            no_bbox: self.no_bbox,
            ..SortOptions::default()
        }
    }
}

pub fn scale_kind() -> impl TypedValueParser<Value = ScaleKind> {
    let names = [
        PossibleValue::new("rank").help("By quantile: suits skewed columns and strings"),
        PossibleValue::new("linear").help("By value: suits query boxes of a fixed size"),
        PossibleValue::new("isotropic")
            .help("By value, with one unit for all axes: keeps distances"),
    ];
    PossibleValuesParser::new(names).try_map(|name| name.parse::<ScaleKind>())
}
