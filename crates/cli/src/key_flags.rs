//! What `encode` and `decode` have in common.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Error, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use curvefold::Grid;
use curvefold::geo::{Codec, Scheme};
use curvefold_table::keys::{self, Direction, Geo, Input, Job, Mapping, Recipe, System};
use curvefold_table::names;

use crate::failure::usage;
use crate::flags::{CsvFlags, CurveFlags, CurveName, intervals};

#[derive(Clone)]
pub enum Bounds {
    Auto,
    Given(Vec<(f64, f64)>),
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("limits").args(["bounds", "scheme"]).multiple(true))]
pub struct SystemFlags {
    #[command(flatten)]
    curve: CurveFlags,

    /// The range of each axis, or "auto" to take it from the data [default: values are cells]
    #[arg(long, value_name = "LO:HI,LO:HI", allow_hyphen_values = true, value_parser = bounds)]
    pub bounds: Option<Bounds>,

    /// Put values outside the bounds in the cell at the edge
    #[arg(long, requires = "limits")]
    clamp: bool,

    /// Use another system's keys, for longitude and latitude or for planar x and y
    #[arg(long, ignore_case = true, value_parser = scheme(), conflicts_with_all = ["curve", "bits"])]
    scheme: Option<Scheme>,

    /// The scheme's level, length or zoom [default: 30 for S2, 12 for geohash, 16 for geopandas]
    #[arg(long, value_name = "N", requires = "scheme")]
    level: Option<u32>,
}

fn bounds(text: &str) -> Result<Bounds, String> {
    if text.eq_ignore_ascii_case("auto") {
        Ok(Bounds::Auto)
    } else {
        intervals(text).map(Bounds::Given)
    }
}

fn scheme() -> impl TypedValueParser<Value = Scheme> {
    PossibleValuesParser::new(Scheme::ALL.iter().map(|scheme| scheme.name()))
        .try_map(|name| name.to_lowercase().parse::<Scheme>())
}

type Intervals = Vec<(f64, f64)>;

impl SystemFlags {
    /// `measure` finds the bounds of the data, for `--bounds auto`.
    pub fn mapping(
        &self,
        direction: Direction,
        axes: usize,
        measure: impl FnOnce() -> Result<Intervals>,
    ) -> Result<Mapping> {
        let system = match self.scheme {
            Some(scheme) if axes != 2 => {
                return Err(usage(format!("--scheme {scheme} has 2 axes, not {axes}")));
            }
            Some(scheme) => System::Geo(self.geo(scheme, direction, measure)?),
            None => {
                let curve = self.curve.curve(axes)?;
                match self.intervals(axes, measure)? {
                    None => System::Cells(curve),
                    Some(bounds) => {
                        let grid = Grid::new(&bounds, curve.bits()).map_err(usage)?;
                        System::Floats(curve, if self.clamp { grid.clamping() } else { grid })
                    }
                }
            }
        };
        Ok(Mapping { system, direction })
    }

    /// What a file's footer is to say of keys that `mapping`, made from these flags, gives.
    pub fn recipe(&self, mapping: &Mapping) -> Recipe {
        let curve_name = self.curve.curve.unwrap_or_default().to_possible_value();
        let of_curve = |curve: &curvefold::Curve, bounds| Recipe {
            axes: curve.axes(),
            curve: curve_name.map(|name| name.get_name().to_owned()),
            bits: Some(curve.bits()),
            bounds,
            ..Recipe::default()
        };
        match &mapping.system {
            System::Cells(curve) => of_curve(curve, None),
            System::Floats(curve, grid) => of_curve(curve, Some(grid.bounds().collect())),
            System::Geo(Geo { codec, .. }) => Recipe {
                axes: 2,
                scheme: Some(codec.scheme().name().to_owned()),
                level: Some(codec.level()),
                bounds: codec.scheme().is_planar().then(|| codec.bounds().to_vec()),
                ..Recipe::default()
            },
        }
    }

    /// Fills in the flags that were not given, unless those that were ask for another kind of key.
    pub fn default_to(&mut self, recipe: Recipe) -> Result<()> {
        let scheme = recipe.scheme.map(|name| name.parse::<Scheme>()).transpose()?;
        let asks_for_curve = self.curve.curve.is_some() || self.curve.bits.is_some();
        if self.scheme.is_some() && self.scheme != scheme || asks_for_curve && scheme.is_some() {
            return Ok(());
        }
        let curve = recipe.curve.map(|name| CurveName::from_str(&name, false)).transpose();
        self.curve.curve = self.curve.curve.or(curve.map_err(Error::msg)?);
        self.curve.bits = self.curve.bits.or(recipe.bits);
        (self.scheme, self.level) = (scheme, self.level.or(recipe.level));
        self.bounds = self.bounds.take().or(recipe.bounds.map(Bounds::Given));
        Ok(())
    }

    fn geo(
        &self,
        scheme: Scheme,
        direction: Direction,
        measure: impl FnOnce() -> Result<Intervals>,
    ) -> Result<Geo> {
        if scheme.is_planar() != self.bounds.is_some() {
            let rule = if scheme.is_planar() { "needs" } else { "is in degrees, and takes no" };
            return Err(usage(format!("--scheme {scheme} {rule} --bounds")));
        }
        let is_tile = matches!(scheme, Scheme::Tile | Scheme::Quadkey | Scheme::PmTiles);
        let level = match (self.level, direction) {
            (None, Direction::Encode) if is_tile => {
                return Err(usage(format!("--scheme {scheme} needs the zoom, as --level")));
            }
            // A tile's key holds its own zoom.
            (None, Direction::Decode) if is_tile => Some(0),
            (level, _) => level,
        };
        let bounds = self.intervals(2, measure)?.map(|bounds| [bounds[0], bounds[1]]);
        Ok(Geo { codec: Codec::new(scheme, level, bounds).map_err(usage)?, clamp: self.clamp })
    }

    fn intervals(
        &self,
        axes: usize,
        measure: impl FnOnce() -> Result<Intervals>,
    ) -> Result<Option<Intervals>> {
        match &self.bounds {
            None => Ok(None),
            Some(Bounds::Auto) => measure().map(Some),
            Some(Bounds::Given(bounds)) if bounds.len() == axes => Ok(Some(bounds.clone())),
            Some(Bounds::Given(bounds)) => Err(usage(format!(
                "--bounds needs one LO:HI for each of {axes} axes, not {}",
                bounds.len()
            ))),
        }
    }
}

#[derive(Args)]
#[group(id = "table")]
pub struct TableFlags {
    /// The table [default: standard input]
    file: Option<PathBuf>,

    /// Where to write the table [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,

    /// The column of keys
    #[arg(long, value_name = "NAME", default_value = "key")]
    pub column: String,

    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl TableFlags {
    pub fn open(&self, csv: &CsvFlags) -> Result<Input> {
        if self.file.is_none() && io::stdin().is_terminal() {
            return Err(usage("name a file, or pipe a table in; to type one, name -"));
        }
        Ok(Input::new(self.file.as_deref(), csv.options(), self.threads)?)
    }

    pub fn extend(&self, input: &Input, job: &Job) -> Result<()> {
        let added = job.added;
        for (index, name) in added.iter().enumerate() {
            if name.trim().is_empty()
                || added[..index].iter().any(|other| names::alike(other, name))
            {
                return Err(usage(format!(
                    "each new column needs a name of its own, not {name:?}"
                )));
            }
        }
        Ok(input.extend(job, self.output.as_deref(), self.force)?)
    }
}

pub fn print_one(mapping: &Mapping, values: &[String]) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", keys::map_values(mapping, values)?)?)
}
