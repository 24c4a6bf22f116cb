//! `curvefold sort`

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use bytesize::ByteSize;
use clap::ValueEnum;
use curvefold_table::Watch;
use curvefold_table::format::{Compression, Format, files};
use curvefold_table::score::count;
use curvefold_table::sort::{self, CurveKind, Options, ScaleKind, Summary};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::usage;
use crate::flags::{CsvFlags, curve_kind};
use crate::picture::{PictureFile, groups};
use crate::progress;

/// Order a table along a curve, so that filters on several columns skip most of it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  curvefold sort trips.parquet -o sorted.parquet --by lon,lat
  curvefold sort buildings/ -o sorted/ --rows-per-file 5000000 --memory 2GB")]
pub struct Args {
    /// Parquet, GeoParquet, Arrow IPC or CSV files, folders of them, or - for CSV on a pipe
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The file or folder to write; its extension names the format. - is CSV on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// One to eight columns; a.b is a struct's field [default: the primary geometry]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    by: Vec<String>,

    /// The curve
    #[arg(long, ignore_case = true, default_value = "hilbert", value_parser = curve_kind())]
    curve: CurveKind,

    /// How values spread over an axis: one for all columns, or one for each
    #[arg(long, ignore_case = true, value_delimiter = ',', default_value = "rank")]
    scale: Vec<ScaleName>,

    /// The most rows in a row group
    #[arg(long, value_name = "N", default_value_t = Options::ROW_GROUP_SIZE)]
    row_group_size: u64,

    /// Write a folder of files, with at most this many rows in each
    #[arg(long, value_name = "N")]
    rows_per_file: Option<u64>,

    /// zstd[:LEVEL], gzip[:LEVEL], brotli[:LEVEL], snappy, lz4 or none [default: zstd:3 for
    /// Parquet, none for Arrow IPC]
    #[arg(long, value_name = "CODEC")]
    compression: Option<Compression>,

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

    /// Replace OUT and the picture if they exist
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    csv: CsvFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScaleName {
    /// By quantile: suits skewed columns and strings
    Rank,
    /// By value: suits query boxes of a fixed size
    Linear,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let open = |path| open_picture(path, &args.inputs, &args.output, args.force);
    let picture = args.plot.as_deref().map(open).transpose()?;
    let scale = |name: &ScaleName| match name {
        ScaleName::Rank => ScaleKind::Rank,
        ScaleName::Linear => ScaleKind::Linear,
    };
    let options = Options {
        by: args.by,
        curve: args.curve,
        scales: args.scale.iter().map(scale).collect(),
        row_group_size: args.row_group_size,
        rows_per_file: args.rows_per_file,
        compression: args.compression,
        memory: args.memory.map(|size| size.as_u64()),
        threads: args.threads,
        temp_dir: args.temp_dir.unwrap_or_else(std::env::temp_dir),
        csv: args.csv.options(),
        add_bbox: !args.no_bbox,
        force: args.force,
    };
    let watch = progress::bar()?;
    cancel_on_signals(&watch)?;
    let summary = sort::sort(&args.inputs, &args.output, &options, &watch)?;
    drop(watch);
    writeln!(io::stderr(), "{}", report(&summary))?;
    match &summary.comparison {
        Some((partition, comparison)) if partition.as_os_str().is_empty() => {
            writeln!(io::stderr(), "{comparison}")?
        }
        Some((partition, comparison)) => {
            writeln!(io::stderr(), "{}: {comparison}", partition.display())?
        }
        None => {}
    }
    picture.map_or(Ok(()), |picture| groups::draw_sort(picture, &summary))
}

/// Whatever would keep the picture from being made is refused here, before the sort.
pub fn open_picture(
    picture: &Path,
    inputs: &[PathBuf],
    output: &Path,
    force: bool,
) -> anyhow::Result<PictureFile> {
    let format = match Format::from_extension(output) {
        Some(format) => Some(format),
        None if output == files::STANDARD_INPUT => Some(Format::Csv),
        None => {
            let first = files::find(inputs)?.into_values().flatten().next();
            first.map(|first| Format::of_folder(output, &first)).transpose()?
        }
    };
    if format != Some(Format::Parquet) {
        return Err(usage("--plot shows row groups, so OUT must be Parquet; end it with .parquet"));
    }
    let real = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path)).ok();
    if path::absolute(picture)?.ancestors().any(|above| real(above) == real(output)) {
        return Err(usage("--plot must be outside OUT, which the sort replaces"));
    }
    PictureFile::create(picture, force)
}

/// The first signal ends the sort with nothing left behind, and a second ends the process at once.
fn cancel_on_signals(watch: &Watch) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, watch.cancel_flag())?;
        signal_hook::flag::register(signal, watch.cancel_flag())?;
    }
    Ok(())
}

fn report(summary: &Summary) -> String {
    let spilled = match summary.spilled_bytes {
        0 => String::new(),
        bytes => format!(", spilling {}", ByteSize(bytes).display().si()),
    };
    // Standard output is no file, and CSV has no row groups.
    let files = count(summary.files.len() as u64, "file");
    let layout = match summary.files.first().map(|first| Format::from_extension(first)) {
        None => String::new(),
        Some(Some(Format::Csv)) => format!(" into {files}"),
        Some(_) => format!(" into {} in {files}", count(summary.groups, "row group")),
    };
    format!("Sorted {} by {}{layout}{spilled}.", count(summary.rows, "row"), summary.by.join(", "))
}
