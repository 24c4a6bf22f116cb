//! `curvefold sort`

use std::io::{self, Write};
use std::path::PathBuf;

use bytesize::ByteSize;
use curvefold::internal::CurveKind;
use curvefold_base::{Mention, Result};
use curvefold_order::{OrderSpec, ScaleKind};
use curvefold_table::jobs::{SortOptions, dry_run, sort};

use crate::failure::{tell, usage};
use crate::flags::{CsvFlags, QueryFlags, StoreFlags, cube_curve};
use crate::progress::{cancel_on_signals, watched};
use crate::sort_flags::{SortFlags, scale_kind};

/// Order a table along a curve, so that filters on several columns skip most of it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  curvefold sort trips.parquet -o sorted.parquet --by lon,lat
  curvefold sort trips.parquet -o sorted.parquet --queries dashboard.sql
  curvefold sort stations.csv -o stations.parquet --geometry lon,lat
  curvefold sort buildings/ -o sorted/ --rows-per-file 5000000 --memory 2GB
  curvefold sort s3://lake/trips/ -o s3://lake/sorted/ --by lon,lat --file-size 256MB")]
pub struct Args {
    /// Parquet, GeoParquet, Arrow IPC or CSV files or folders, by path or URL; or - for CSV on a pipe
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The file or folder to write; its extension names the format. - is CSV on standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// One to eight columns; a.b is a struct's field [default: the primary geometry, or those
    /// that the queries filter on]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Order")]
    by: Vec<String>,

    /// Make the primary geometry: points of two columns, or shapes of a column of WKT or WKB
    #[arg(long, value_name = "X,Y|COLUMN", value_delimiter = ',', help_heading = "Geometry")]
    geometry: Vec<String>,

    /// The CRS of --geometry: a PROJJSON file, or "unknown" [default: longitude and latitude]
    #[arg(long, value_name = "FILE", help_heading = "Geometry")]
    crs: Option<PathBuf>,

    /// The curve
    #[arg(long, ignore_case = true, default_value = "hilbert", value_parser = cube_curve(), help_heading = "Order")]
    curve: CurveKind,

    /// How values spread over an axis: one for all columns, or one for each
    #[arg(long, ignore_case = true, value_delimiter = ',', default_value = "rank")]
    #[arg(value_parser = scale_kind(), help_heading = "Order")]
    scale: Vec<ScaleKind>,

    /// Write a folder of files of about this size, such as 256MB
    #[arg(long, value_name = "SIZE", help_heading = "Files")]
    file_size: Option<ByteSize>,

    #[command(flatten)]
    sort: SortFlags,

    /// Also draw the row groups before and after, as .svg or .png; for Parquet output
    #[arg(long, value_name = "PICTURE", help_heading = "Report")]
    plot: Option<PathBuf>,

    /// Also print the report as JSON, on standard output
    #[arg(long, help_heading = "Report")]
    json: bool,

    /// Replace OUT and the picture if they exist
    #[arg(long)]
    force: bool,

    /// Write nothing, and predict from a sample what queries would read
    #[arg(long, help_heading = "Report")]
    dry_run: bool,

    #[command(flatten)]
    stores: StoreFlags,

    #[command(flatten)]
    queries: QueryFlags,

    #[command(flatten)]
    csv: CsvFlags,
}

pub fn run(args: Args) -> Result<()> {
    let output = args.output.filter(|_| !args.dry_run);
    if args.json && output.as_ref().is_some_and(|output| output.as_os_str() == "-") {
        return Err(usage(
            "--json and -o - would both write to standard output; name a file for OUT",
        ));
    }
    let order = OrderSpec { by: args.by, curve: args.curve, scales: args.scale, queries: None };
    let mut options = SortOptions {
        geometry: args.geometry,
        crs: args.crs,
        csv: args.csv.options(),
        plot: args.plot,
        force: args.force,
        stores: args.stores.options(),
        ..args.sort.options(order, args.file_size)
    };
    let (summary, remarks) = watched(|watch| {
        cancel_on_signals(watch)?;
        options.read_queries(&args.queries.options(), watch)?;
        let summary = match &output {
            Some(output) => sort(&args.inputs, output, &options, watch)?,
            None => dry_run(&args.inputs, &options, watch)?,
        };
        Ok((summary, watch.remarks()))
    })?;
    // A prediction is the whole result, where a sort's report only comments on one.
    match summary.message().spelt(Mention::as_flag) {
        prediction if args.dry_run && !args.json => writeln!(io::stdout(), "{prediction}")?,
        report => tell(report),
    }
    if args.json {
        let mut report = summary.to_json();
        report["files"] = summary.files.iter().map(|file| file.to_string_lossy()).collect();
        report["notes"] =
            remarks.iter().map(|(_, remark)| remark.spelt(Mention::as_flag)).collect();
        writeln!(io::stdout(), "{report:#}")?;
    }
    Ok(())
}
