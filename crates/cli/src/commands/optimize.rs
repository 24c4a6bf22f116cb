//! `curvefold optimize`

use std::io::{self, Write};
use std::path::PathBuf;

use bytesize::ByteSize;
use curvefold::internal::CurveKind;
use curvefold_base::{Mention, Result};
use curvefold_order::{OrderSpec, ScaleKind};
use curvefold_table::jobs::{OptimizeOptions, SortOptions, optimize};
use serde_json::json;

use crate::failure::tell;
use crate::flags::{QueryFlags, StoreFlags, cube_curve};
use crate::progress::{cancel_on_signals, watched};
use crate::sort_flags::{SortFlags, scale_kind};

/// Keep a growing folder or Delta table in order, in place, by rewriting only what is needed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  curvefold optimize lake/ --by lon,lat
  curvefold optimize lake/
  curvefold optimize lake/ --queries dashboard.sql --full
  curvefold optimize lake/ --partition day=2026-03-01 --dry-run
  curvefold optimize s3://lake/delta-table --by lon,lat")]
pub struct Args {
    /// A local folder of Parquet files from any writer, or the path or URL of a Delta table
    #[arg(value_name = "TABLE")]
    folder: PathBuf,

    /// One to eight columns; a.b is a struct's field [default: the order that the files record,
    /// or else the primary geometry]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Order")]
    by: Vec<String>,

    /// Only this partition. It may repeat
    #[arg(long, value_name = "NAME=VALUE")]
    partition: Vec<String>,

    /// Rewrite every file; with queries, also fit the layout anew
    #[arg(long)]
    full: bool,

    /// The curve [default: hilbert, or without --by the one that the files record]
    #[arg(long, ignore_case = true, value_parser = cube_curve(), help_heading = "Order")]
    curve: Option<CurveKind>,

    /// How values spread over an axis: one for all columns, or one for each [default: rank, or
    /// without --by those that the files record]
    #[arg(long, ignore_case = true, value_delimiter = ',', value_parser = scale_kind(), help_heading = "Order")]
    scale: Vec<ScaleKind>,

    /// The size that files aim for
    #[arg(long, value_name = "SIZE", default_value = "256MB", help_heading = "Files")]
    file_size: ByteSize,

    #[command(flatten)]
    sort: SortFlags,

    /// Also print the report as JSON, on standard output
    #[arg(long, help_heading = "Report")]
    json: bool,

    /// Write nothing, and list the files that would be rewritten and why
    #[arg(long, help_heading = "Report")]
    dry_run: bool,

    #[command(flatten)]
    stores: StoreFlags,

    #[command(flatten)]
    queries: QueryFlags,
}

pub fn run(args: Args) -> Result<()> {
    let order = OrderSpec { by: args.by, scales: args.scale, ..OrderSpec::default() };
    let mut options = OptimizeOptions {
        sort: SortOptions {
            stores: args.stores.options(),
            ..args.sort.options(order, Some(args.file_size))
        },
        curve: args.curve,
        partitions: args.partition,
        full: args.full,
        dry_run: args.dry_run,
    };
    let (report, remarks) = watched(|watch| {
        cancel_on_signals(watch)?;
        options.sort.read_queries(&args.queries.options(), watch)?;
        Ok((optimize(&args.folder, &options, watch)?, watch.remarks()))
    })?;
    let mut printed = Ok(());
    match report.message().spelt(Mention::as_flag) {
        list if args.dry_run && !args.json => printed = writeln!(io::stdout(), "{list}"),
        account => tell(account),
    }
    if args.json {
        let mut members = report.to_json();
        let reasons = report.removed().map(|(file, why)| (file.to_string_lossy(), json!(why)));
        members["reasons"] = reasons.collect();
        members["notes"] =
            remarks.iter().map(|(_, remark)| remark.spelt(Mention::as_flag)).collect();
        printed = writeln!(io::stdout(), "{members:#}");
    }
    // A closed pipe must not hide a partition that failed.
    report.failure().map_or_else(|| Ok(printed?), Err)
}
