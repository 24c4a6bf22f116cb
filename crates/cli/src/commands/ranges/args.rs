//! The flags of `ranges`, and the region that they describe.

use std::path::PathBuf;

use clap::ValueEnum;
use curvefold::internal::CurveKind;
use curvefold::{Curve, Grid, KeyRange, Region};
use curvefold_base::Result;

use crate::failure::usage;
use crate::flags::{BitsFlag, cube_curve, intervals};

/// Print the key ranges that cover a box, as CSV, JSON or a SQL predicate
///
/// The ranges hold every point of the box and, when capped, some others: follow them with the exact
/// filter. Give the same --curve, --bits, --bounds and --clamp that made the keys.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  curvefold ranges --box 3:8,3:10 --bits 5 --max-ranges 4 --plot ranges.svg
  curvefold ranges --box -75:-73,40:42 --bounds -180:180,-90:90 --format sql
  curvefold ranges --box 170:-170,-20:0 --bounds -180:180,-90:90 --wrap 0")]
pub struct Args {
    /// The box, with both ends included on each axis
    #[arg(long = "box", value_name = "LO:HI,LO:HI", allow_hyphen_values = true)]
    pub query: String,

    /// The curve
    #[arg(long, ignore_case = true, default_value = "hilbert", value_parser = cube_curve())]
    pub curve: CurveKind,

    #[command(flatten)]
    pub bits: BitsFlag,

    /// The bounds of the grid [default: none, and the box is in cells]
    #[arg(long, value_name = "LO:HI,LO:HI", allow_hyphen_values = true)]
    pub bounds: Option<String>,

    /// The keys were made with --clamp, so points beyond the bounds are in the cells at the edge
    #[arg(long, requires = "bounds")]
    pub clamp: bool,

    /// An axis, counted from 0, whose ends meet, so that LO may exceed HI. May be repeated
    #[arg(long, value_name = "AXIS", value_delimiter = ',')]
    pub wrap: Vec<usize>,

    /// The most ranges to print, or 0 for the exact ranges, however many
    #[arg(long, value_name = "N", default_value_t = 32)]
    pub max_ranges: usize,

    /// How to print the ranges
    #[arg(long, default_value = "csv", ignore_case = true)]
    pub format: Format,

    /// The key's column in the SQL predicate
    #[arg(long, value_name = "NAME", default_value = "key")]
    pub column: String,

    /// Also draw a box of two axes and its ranges, as .svg or .png
    #[arg(long, value_name = "OUT")]
    pub plot: Option<PathBuf>,

    /// Replace the picture if it exists
    #[arg(long, requires = "plot")]
    pub force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Csv,
    Json,
    Sql,
}

impl Args {
    pub fn region(&self) -> Result<(Curve, Region)> {
        let sides = float_intervals("--box", &self.query)?;
        let curve = self.bits.curve(self.curve, sides.len())?;
        let region = match &self.bounds {
            Some(bounds) => {
                let (lo, hi) = self.corners(sides)?;
                self.grid(bounds, &curve)?.region(&curve, &lo, &hi, &self.wrap)
            }
            None => {
                let (lo, hi) = self.corners(self.cells()?)?;
                curve.region(&lo, &hi, &self.wrap)
            }
        };
        Ok((curve, region.map_err(usage)?))
    }

    pub fn cells(&self) -> Result<Vec<(u64, u64)>> {
        intervals(&self.query).map_err(|_| {
            usage("without --bounds, --box is in cells: whole numbers that are not negative")
        })
    }

    /// The library refuses a backward box too, but cannot name the flag that allows it.
    fn corners<T: PartialOrd>(&self, sides: Vec<(T, T)>) -> Result<(Vec<T>, Vec<T>)> {
        let backward = |axis: &usize| sides[*axis].0 > sides[*axis].1 && !self.wrap.contains(axis);
        match (0..sides.len()).find(backward) {
            Some(axis) => Err(usage(format!(
                "--box runs backwards on axis {axis}: give the lower end first, or add \
                 --wrap {axis} if the ends of that axis meet, as longitude's do"
            ))),
            None => Ok(sides.into_iter().unzip()),
        }
    }

    pub fn grid(&self, bounds: &str, curve: &Curve) -> Result<Grid> {
        if bounds == "auto" {
            return Err(usage("--bounds auto needs data: give the bounds that encode printed"));
        }
        let bounds = float_intervals("--bounds", bounds)?;
        if bounds.len() != curve.axes() {
            let (of_box, of_bounds) = (curve.axes(), bounds.len());
            return Err(usage(format!(
                "--box and --bounds need the same number of axes, not {of_box} and {of_bounds}"
            )));
        }
        let grid = Grid::new(&bounds, curve.bits()).map_err(usage)?;
        Ok(grid.with_clamp(self.clamp))
    }

    pub fn ranges(&self, region: &Region) -> Result<Box<dyn Iterator<Item = KeyRange<u128>>>> {
        Ok(match self.max_ranges {
            0 => Box::new(region.exact_ranges()?),
            cap => Box::new(region.ranges(cap).map_err(usage)?.into_iter()),
        })
    }
}

pub fn float_intervals(flag: &str, text: &str) -> Result<Vec<(f64, f64)>> {
    intervals(text).map_err(|refusal| usage(format!("{flag}: {refusal}")))
}
