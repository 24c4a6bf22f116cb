//! `curvefold sort`

use std::io::{self, Write};
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use curvefold::internal::CurveKind;
use curvefold_base::{Result, Watch};
use curvefold_order::{Caps, OrderSpec, ScaleKind};
use curvefold_table::format::{Compression, ParquetVersion};
use curvefold_table::jobs::{SortOptions, dry_run, sort};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::{as_flag, tell, usage};
use crate::flags::{CsvFlags, QueryFlags, cube_curve};
use crate::progress;

/// Order a table along a curve, so that filters on several columns skip most of it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  curvefold sort trips.parquet -o sorted.parquet --by lon,lat
  curvefold sort trips.parquet -o sorted.parquet --queries dashboard.sql
  curvefold sort stations.csv -o stations.parquet --geometry lon,lat
  curvefold sort buildings/ -o sorted/ --rows-per-file 5000000 --memory 2GB")]
pub struct Args {
    /// Parquet, GeoParquet, Arrow IPC or CSV files, folders of them, or - for CSV on a pipe
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The file or folder to write; its extension names the format. - is CSV on standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// One to eight columns; a.b is a struct's field [default: the primary geometry, or those
    /// that the queries filter on]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    by: Vec<String>,

    /// Make the primary geometry: points of two columns, or shapes of a column of WKT or WKB
    #[arg(long, value_name = "X,Y|COLUMN", value_delimiter = ',')]
    geometry: Vec<String>,

    /// The CRS of --geometry: a PROJJSON file, or "unknown" [default: longitude and latitude]
    #[arg(long, value_name = "FILE")]
    crs: Option<PathBuf>,

    /// The curve
    #[arg(long, ignore_case = true, default_value = "hilbert", value_parser = cube_curve())]
    curve: CurveKind,

    /// How values spread over an axis: one for all columns, or one for each
    #[arg(long, ignore_case = true, value_delimiter = ',', default_value = "rank")]
    #[arg(value_parser = scale_kind())]
    scale: Vec<ScaleKind>,

    /// The most rows in a row group
    #[arg(long, value_name = "N", default_value_t = Caps::GROUP_ROWS)]
    row_group_size: u64,

    /// Write a folder of files, with at most this many rows in each
    #[arg(long, value_name = "N")]
    rows_per_file: Option<u64>,

    /// zstd[:LEVEL], gzip[:LEVEL], brotli[:LEVEL], snappy, lz4 or none [default: zstd:3 for
    /// Parquet, none for Arrow IPC]
    #[arg(long, value_name = "CODEC")]
    compression: Option<Compression>,

    /// 1 uses the encodings that every reader knows, and 2 also the smaller delta encodings
    #[arg(long, value_name = "1|2", default_value = "1")]
    parquet_version: ParquetVersion,

    /// The most memory to use, from 128MB [default: half of the machine's or the container's]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,

    /// Where rows go that do not fit in memory [default: the system's temporary folder]
    #[arg(long, value_name = "FOLDER")]
    temp_dir: Option<PathBuf>,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,

    /// Add no bbox column to a GeoParquet file that has nothing to be pruned by
    #[arg(long)]
    no_bbox: bool,

    /// Also draw the row groups before and after, as .svg or .png; for Parquet output
    #[arg(long, value_name = "PICTURE")]
    plot: Option<PathBuf>,

    /// Also print the report as JSON, on standard output
    #[arg(long)]
    json: bool,

    /// Replace OUT and the picture if they exist
    #[arg(long)]
    force: bool,

    /// Write nothing, and predict from a sample what queries would read
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    queries: QueryFlags,

    #[command(flatten)]
    csv: CsvFlags,
}

fn scale_kind() -> impl TypedValueParser<Value = ScaleKind> {
    let names = [
        PossibleValue::new("rank").help("By quantile: suits skewed columns and strings"),
        PossibleValue::new("linear").help("By value: suits query boxes of a fixed size"),
    ];
    PossibleValuesParser::new(names).try_map(|name| name.parse::<ScaleKind>())
}

pub fn run(args: Args) -> Result<()> {
    let output = args.output.filter(|_| !args.dry_run);
    if args.json && output.as_ref().is_some_and(|output| output.as_os_str() == "-") {
        return Err(usage(
            "--json and -o - would both write to standard output; name a file for OUT",
        ));
    }
    let mut options = SortOptions {
        parquet_version: args.parquet_version,
        geometry: args.geometry,
        crs: args.crs,
        order: OrderSpec { by: args.by, curve: args.curve, scales: args.scale, queries: None },
        caps: Caps { group_rows: args.row_group_size, file_rows: args.rows_per_file },
        compression: args.compression,
        memory: args.memory.map(|size| size.as_u64()),
        threads: args.threads,
        temp_dir: args.temp_dir,
        csv: args.csv.options(),
        no_bbox: args.no_bbox,
        plot: args.plot,
        force: args.force,
    };
    let (summary, remarks) = progress::watched(|watch| {
        cancel_on_signals(watch)?;
        options.order.queries = args.queries.read(watch)?;
        let summary = match &output {
            Some(output) => sort(&args.inputs, output, &options, watch)?,
            None => dry_run(&args.inputs, &options, watch)?,
        };
        Ok((summary, watch.remarks()))
    })?;
    // A prediction is the whole result, where a sort's report only comments on one.
    match summary.message().spelt(as_flag) {
        prediction if args.dry_run && !args.json => writeln!(io::stdout(), "{prediction}")?,
        report => tell(report),
    }
    if args.json {
        let mut report = summary.to_json();
        report["files"] = summary.files.iter().map(|file| file.to_string_lossy()).collect();
        report["notes"] = remarks.iter().map(|(_, remark)| remark.spelt(as_flag)).collect();
        writeln!(io::stdout(), "{report:#}")?;
    }
    Ok(())
}

/// The first signal ends the sort with nothing left behind, and a second ends the process at once.
fn cancel_on_signals(watch: &Watch) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, watch.cancel_flag())?;
        signal_hook::flag::register(signal, watch.cancel_flag())?;
    }
    Ok(())
}
