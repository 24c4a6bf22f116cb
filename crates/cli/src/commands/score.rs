//! `curvefold score`: how much of a Parquet table box queries must read.

use std::io::{self, Write};
use std::path::PathBuf;

use curvefold_base::Result;
use curvefold_table::jobs::{PictureFile, Scored, score};

use crate::flags::{QueryFlags, StoreFlags};
use crate::progress;

/// Show what share of a Parquet table a query must read
#[derive(clap::Args)]
#[command(after_help = "\
A query reads every row group whose statistics it overlaps. Unless you give your own, it tries \
boxes round random rows, the same ones in every run. The fewer rows read, the better the order.

Examples:
  curvefold score trips.parquet --by lon,lat --plot groups.svg
  curvefold score trips.parquet --queries dashboard.sql
  curvefold score buildings/ --json")]
pub struct Args {
    /// Parquet files, folders of them or Delta tables, from any writer; by path or URL
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// The columns that queries filter on [default: the primary geometry, or else those that
    /// curvefold sorted by]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    by: Vec<String>,

    /// Print JSON for programs, with shares from 0 to 1
    #[arg(long)]
    json: bool,

    /// Also draw the row groups' boxes over a sample of the rows, as .svg or .png
    #[arg(long, value_name = "OUT")]
    plot: Option<PathBuf>,

    /// Replace the picture if it exists
    #[arg(long, requires = "plot")]
    force: bool,

    #[command(flatten)]
    stores: StoreFlags,

    #[command(flatten)]
    queries: QueryFlags,
}

pub fn run(args: Args) -> Result<()> {
    let picture = args.plot.map(|path| PictureFile::create(&path, args.force)).transpose()?;
    let score = progress::watched(|watch| {
        let queries = args.queries.options().read(None, watch)?;
        score(
            Scored::Files(&args.inputs),
            &args.by,
            queries.as_ref(),
            picture,
            &args.stores.options(),
            watch,
        )
    })?;
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&score)?)?;
    } else {
        write!(out, "{score}")?;
    }
    Ok(())
}
