//! Flags and values that several commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use curvefold::geo::Scheme;
use curvefold::internal::CurveKind;
use curvefold_base::Result;
use curvefold_csv::Quote;
use curvefold_csv::options::{Options, Stated, decimal_mark, delimiter, quote, stated_type};
use curvefold_table::jobs::{QueryOptions, StoreOptions};
use curvefold_table::keys::{AnyCurve, Bits};

use crate::failure::usage;

/// `--curve`, for the commands that take any.
pub fn any_curve() -> impl TypedValueParser<Value = CurveKind> {
    PossibleValuesParser::new(CurveKind::ALL.map(CurveKind::name))
        .try_map(|name| CurveKind::named(&name).ok_or("unknown curve"))
}

/// `--curve` for the commands that rest on keys with a common prefix filling a box.
pub fn cube_curve() -> impl TypedValueParser<Value = CurveKind> {
    let names = CurveKind::ALL.map(|kind| PossibleValue::new(kind.name()).hide(!kind.fills_cube()));
    PossibleValuesParser::new(names).try_map(|name| {
        let kind = CurveKind::named(&name).filter(|kind| kind.fills_cube());
        kind.ok_or_else(|| {
            format!("only encode, decode and draw take {}; use hilbert", name.to_lowercase())
        })
    })
}

/// `--scheme`.
pub fn scheme() -> impl TypedValueParser<Value = Scheme> {
    PossibleValuesParser::new(Scheme::ALL.iter().map(|scheme| scheme.name()))
        .try_map(|name| name.to_lowercase().parse::<Scheme>())
}

pub fn is_tile(scheme: Scheme) -> bool {
    matches!(scheme, Scheme::Tile | Scheme::Quadkey | Scheme::PmTiles)
}

/// The library refuses the same, but cannot name the flags.
pub fn check_scheme(scheme: Scheme, level: Option<u32>, has_bounds: bool) -> Result<()> {
    if scheme.is_planar() != has_bounds {
        let rule = if scheme.is_planar() { "needs" } else { "is in degrees, and takes no" };
        return Err(usage(format!("--scheme {scheme} {rule} --bounds")));
    }
    if is_tile(scheme) && level.is_none() {
        return Err(usage(format!("--scheme {scheme} needs the zoom, as --level")));
    }
    Ok(())
}

#[derive(Args)]
pub struct BitsFlag {
    /// Bits on each axis: one number, or one for each, as in 32,12,12 [default: the most that keep
    /// a key within 63 bits]
    #[arg(long, value_name = "N", value_parser = bits, help_heading = "Keys")]
    pub bits: Option<Bits>,
}

impl BitsFlag {
    pub fn curve(&self, kind: CurveKind, axes: usize) -> Result<AnyCurve> {
        AnyCurve::new(kind, axes, self.bits.as_ref().map_or(&[], Bits::as_slice))
    }
}

fn bits(text: &str) -> Result<Bits, &'static str> {
    let each = text.split(',').map(|bits| bits.trim().parse()).collect::<Result<_, _>>();
    // A list stays one, so that its length is checked even if its numbers are equal.
    each.map(Bits::Each).map_err(|_| "give a number of bits, or one for each axis, as in 32,12,12")
}

#[derive(Args)]
pub struct StoreFlags {
    /// Read s3://, gs:// and az:// inputs without credentials, as from a public bucket
    #[arg(long)]
    anonymous: bool,
}

impl StoreFlags {
    pub fn options(&self) -> StoreOptions {
        StoreOptions { anonymous: self.anonymous, ..StoreOptions::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Queries")]
pub struct QueryFlags {
    /// Your queries: a .sql file, a history as CSV, JSON lines or Parquet, or a folder of those.
    /// It may repeat
    #[arg(long, value_name = "FILE")]
    queries: Vec<PathBuf>,

    /// One query's condition, as in "fare > 50 AND city = 'Oslo'". It may repeat
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    conditions: Vec<String>,

    /// What the queries call this table [default: found by the columns that they name]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,

    /// The column of a history that holds the SQL [default: found by its values]
    #[arg(long, value_name = "NAME")]
    sql_column: Option<String>,
}

impl QueryFlags {
    pub fn options(self) -> QueryOptions {
        let Self { queries: files, conditions, table, sql_column } = self;
        QueryOptions { files, scripts: Vec::new(), conditions, table, sql_column }
    }
}

#[derive(Args)]
#[command(next_help_heading = "CSV input")]
pub struct CsvFlags {
    /// The character between fields, or "tab" [default: whichever of , ; tab | the header uses]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,

    /// How a value holds a quote: "double" it, put a "backslash" before it, or "none" for no quoting
    /// [default: double; none for a tab-separated file that cannot be read with quotes]
    #[arg(long, value_name = "STYLE", value_parser = quote)]
    quote: Option<Quote>,

    /// The decimal mark, "point" or "comma" [default: the one that the first rows use]
    #[arg(long, value_name = "MARK", value_parser = decimal_mark)]
    decimal: Option<u8>,

    /// The text's encoding, such as windows-1252 or utf-16le [default: by its BOM, or else UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The first row is data. Columns are then named by number, from 1
    #[arg(long)]
    no_header: bool,

    /// A column's type: number, text, or dates as dmy, mdy or ymd [default: found from its values]
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = stated_type)]
    types: Vec<(String, Stated)>,
}

impl CsvFlags {
    pub fn options(&self) -> Options {
        Options {
            delimiter: self.delimiter,
            quote: self.quote,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            no_header: self.no_header,
            types: self.types.clone(),
            ..Options::default()
        }
    }
}
