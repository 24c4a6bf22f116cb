//! The flags of `ranges`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, ValueEnum};
use curvefold::geo::Scheme;
use curvefold::internal::CurveKind;
use curvefold_shapes::meters;
use curvefold_shapes::predicate::Dialect;

use crate::flags::{BitsFlag, cube_curve, scheme};

/// Print the key ranges that cover a box, a circle or a polygon, as CSV, JSON or a SQL predicate
///
/// The ranges hold every point of the shape and, when capped, some others: follow them with the
/// exact filter. Give the same flags that made the keys.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  curvefold ranges --box 3:8,3:10 --bits 5 --max-ranges 4 --plot ranges.svg
  curvefold ranges --box -75:-73,40:42 --bounds -180:180,-90:90 --format sql
  curvefold ranges --near 2.35,48.86 --within 5km --scheme s2-signed --format sql
  curvefold ranges --polygon district.geojson --scheme geohash --level 9")]
#[command(group = ArgGroup::new("shape").args(["query", "circle", "near", "polygon"]).required(true))]
#[command(group = ArgGroup::new("limits").args(["bounds", "scheme"]).multiple(true))]
pub struct Args {
    /// A box, with both ends included on each axis
    #[arg(long = "box", value_name = "LO:HI,LO:HI", allow_hyphen_values = true)]
    #[arg(help_heading = "Shape (give one)")]
    pub query: Option<String>,

    /// An axis of the box, counted from 0, whose ends meet, so that LO may exceed HI. May be repeated
    #[arg(long, value_name = "AXIS", value_delimiter = ',', help_heading = "Shape (give one)")]
    #[arg(conflicts_with_all = ["circle", "near", "polygon"])]
    pub wrap: Vec<usize>,

    /// A circle or a ball in the keys' own units: its centre on each axis, and then its radius
    #[arg(
        long,
        value_name = "X,Y,R",
        allow_hyphen_values = true,
        help_heading = "Shape (give one)"
    )]
    pub circle: Option<String>,

    /// A place on the globe, longitude first
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, requires = "within")]
    #[arg(help_heading = "Shape (give one)")]
    pub near: Option<String>,

    /// How far from that place, with its unit: m, km or mi
    #[arg(long, value_name = "DISTANCE", value_parser = meters, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["query", "circle", "polygon"], help_heading = "Shape (give one)")]
    pub within: Option<f64>,

    /// A file of polygons as GeoJSON or WKT, or - for standard input
    #[arg(long, value_name = "FILE", help_heading = "Shape (give one)")]
    pub polygon: Option<PathBuf>,

    /// The curve
    #[arg(long, ignore_case = true, default_value = "hilbert", value_parser = cube_curve())]
    #[arg(help_heading = "Keys")]
    pub curve: CurveKind,

    #[command(flatten)]
    pub bits: BitsFlag,

    /// The bounds of the grid [default: none, and the shape is in cells]
    #[arg(long, value_name = "LO:HI,LO:HI", allow_hyphen_values = true, help_heading = "Keys")]
    pub bounds: Option<String>,

    /// The keys were made with --clamp, so points beyond the bounds are in the cells at the edge
    #[arg(long, requires = "limits", help_heading = "Keys")]
    pub clamp: bool,

    /// The system that made the keys, such as S2 or geohash. All but tile have ranges
    #[arg(long, ignore_case = true, value_parser = scheme(), conflicts_with_all = ["curve", "bits"], help_heading = "Keys")]
    pub scheme: Option<Scheme>,

    /// The scheme's level, length or zoom [default: 30 for S2, 12 for geohash, 16 for geopandas]
    #[arg(long, value_name = "N", requires = "scheme", conflicts_with_all = ["curve", "bits"], help_heading = "Keys")]
    pub level: Option<u32>,

    /// The most ranges to print, or 0 for a box's exact ranges on a curve, however many
    #[arg(long, value_name = "N", default_value_t = 32, help_heading = "Output")]
    pub max_ranges: usize,

    /// How to print the ranges
    #[arg(long, default_value = "csv", ignore_case = true, help_heading = "Output")]
    pub format: Format,

    /// The key's column in the SQL predicate
    #[arg(long, value_name = "NAME", default_value = "key", help_heading = "Output")]
    pub column: String,

    /// How SQL quotes that column: standard is for SQLite, PostgreSQL and DuckDB
    #[arg(long, ignore_case = true, default_value = "standard", value_parser = dialect())]
    #[arg(help_heading = "Output")]
    pub dialect: Dialect,

    /// Also draw a shape of two axes and its ranges, as .svg or .png
    #[arg(long, value_name = "OUT", help_heading = "Output")]
    pub plot: Option<PathBuf>,

    /// Replace the picture if it exists
    #[arg(long, requires = "plot", help_heading = "Output")]
    pub force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Csv,
    Json,
    Sql,
}

fn dialect() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.map(Dialect::name))
        .try_map(|name| name.parse::<Dialect>())
}
