//! The kind of key that `encode` makes and `decode` reads.

use std::io::{self, Write};

use clap::Args;
use curvefold::geo::{Codec, Scheme};
use curvefold::internal::CurveKind;
use curvefold::{Curve, Grid};
use curvefold_base::{Result, refusal};
use curvefold_shapes::typed::{intervals, sides};
use curvefold_table::keys::{self, AnyCurve, Bits, Direction, Geo, Mapping, Recipe, System};

use crate::failure::usage;
use crate::flags::{BitsFlag, any_curve, check_scheme, is_tile, scheme};

#[derive(Clone)]
enum Bounds {
    Auto,
    Given(Vec<(f64, f64)>),
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("limits").args(["bounds", "scheme"]).multiple(true))]
pub struct SystemFlags {
    /// The curve [default: hilbert]
    #[arg(long, ignore_case = true, value_parser = any_curve(), help_heading = "Keys")]
    curve: Option<CurveKind>,

    #[command(flatten)]
    bits: BitsFlag,

    /// The rectangle that gilbert fills, in cells, or the cuboid, as WxHxD
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = "Keys")]
    size: Option<Size>,

    /// The range of each axis, or "auto" to take it from the data [default: values are cells]
    #[arg(long, value_name = "LO:HI,LO:HI", allow_hyphen_values = true, value_parser = bounds, help_heading = "Keys")]
    bounds: Option<Bounds>,

    /// Put values outside the bounds in the cell at the edge
    #[arg(long, requires = "limits", help_heading = "Keys")]
    clamp: bool,

    /// Use another system's keys, for longitude and latitude or for planar x and y
    #[arg(long, ignore_case = true, value_parser = scheme())]
    #[arg(conflicts_with_all = ["curve", "bits", "size"], help_heading = "Keys")]
    scheme: Option<Scheme>,

    /// The scheme's level, length or zoom [default: 30 for S2, 12 for geohash, 16 for geopandas]
    #[arg(long, value_name = "N", requires = "scheme", help_heading = "Keys")]
    level: Option<u32>,
}

fn bounds(text: &str) -> Result<Bounds, String> {
    if text.eq_ignore_ascii_case("auto") {
        Ok(Bounds::Auto)
    } else {
        intervals(text).map(Bounds::Given)
    }
}

/// It has a name, as clap would take a `Vec` for a flag that repeats.
type Size = Vec<u64>;

fn size(text: &str) -> Result<Size, String> {
    const LONGEST: u64 = 1 << 32;
    let size = sides(text, LONGEST).filter(|sides| (2..=3).contains(&sides.len()));
    size.ok_or_else(|| format!("give two or three sides from 1 to {LONGEST}, as in 40x22 or 9x7x5"))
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
        let system = match (self.scheme, self.curve.unwrap_or_default()) {
            (Some(scheme), _) if axes != 2 => {
                return Err(usage(format!("--scheme {scheme} has 2 axes, not {axes}")));
            }
            (Some(scheme), _) => System::Geo(self.geo(scheme, direction, measure)?),
            (None, kind) if kind.fills_cube() => self.cube(kind, axes, measure)?,
            (None, _) => self.gilbert(axes)?,
        };
        Ok(Mapping { system, direction })
    }

    /// The number of axes, if a flag has a value for each.
    pub fn axes(&self) -> Option<usize> {
        let of_bits = self.bits.bits.as_ref().map(|bits| bits.as_slice().len());
        match &self.bounds {
            Some(Bounds::Given(bounds)) => Some(bounds.len()),
            _ => self.size.as_ref().map(Vec::len).or(of_bits.filter(|&count| count > 1)),
        }
    }

    /// What a file is to say of keys that `mapping`, made from these flags, gives.
    pub fn recipe(&self, mapping: &Mapping) -> Recipe {
        let of_curve = |curve: &AnyCurve, bounds| Recipe {
            axes: curve.sides().len(),
            curve: Some(self.curve.unwrap_or_default().name().into()),
            bits: self.size.is_none().then(|| Bits::of(curve.bits())),
            size: self.size.clone(),
            bounds,
            ..Recipe::default()
        };
        match &mapping.system {
            System::Cells(curve) | System::Gilbert(curve) => of_curve(curve, None),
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
        let unknown =
            |name| refusal!("the keys are of the kind {name:?}; upgrade curvefold to read them");
        let scheme = recipe.scheme.map(|name| name.parse::<Scheme>().map_err(|_| unknown(name)));
        let curve = recipe.curve.map(|name| CurveKind::named(&name).ok_or_else(|| unknown(name)));
        let (scheme, curve) = (scheme.transpose()?, curve.transpose()?);
        let asks_for_gilbert = self.curve == Some(CurveKind::Gilbert) || self.size.is_some();
        let asks_for_cube = !asks_for_gilbert && (self.curve.is_some() || self.bits.bits.is_some());
        if self.scheme.is_some() && self.scheme != scheme
            || asks_for_gilbert && recipe.size.is_none()
            || asks_for_cube && recipe.bits.is_none()
        {
            return Ok(());
        }
        self.curve = self.curve.or(curve);
        self.bits.bits = self.bits.bits.take().or(recipe.bits);
        self.size = self.size.take().or(recipe.size);
        (self.scheme, self.level) = (scheme, self.level.or(recipe.level));
        self.bounds = self.bounds.take().or(recipe.bounds.map(Bounds::Given));
        Ok(())
    }

    fn cube(
        &self,
        kind: CurveKind,
        axes: usize,
        measure: impl FnOnce() -> Result<Intervals>,
    ) -> Result<System> {
        if self.size.is_some() {
            return Err(usage("--size is for --curve gilbert; the other curves take --bits"));
        }
        let curve = self.bits.curve(kind, axes)?;
        let Some(bounds) = self.intervals(axes, measure)? else { return Ok(System::Cells(curve)) };
        let grid = Grid::unequal(&bounds, &curve.bits()).map_err(usage)?;
        Ok(System::Floats(curve, grid.with_clamp(self.clamp)))
    }

    fn gilbert(&self, axes: usize) -> Result<System> {
        let system = |curve| Ok(System::Gilbert(AnyCurve::Narrow(Result::map_err(curve, usage)?)));
        let refusal = match (self.size.as_deref(), axes) {
            _ if self.bits.bits.is_some() => "takes --size WxH, not --bits".into(),
            _ if self.bounds.is_some() => {
                "takes whole cells and no --bounds; for floats, use hilbert".into()
            }
            (Some(&[width, height]), 2) => return system(Curve::gilbert(width, height)),
            (Some(&[width, height, depth]), 3) => {
                return system(Curve::gilbert3d(width, height, depth));
            }
            (Some(size), _) => format!("has {} axes with this --size, not {axes}", size.len()),
            (None, 2) => "needs --size, as in --size 40x22".into(),
            (None, 3) => "needs --size, as in --size 9x7x5".into(),
            (None, _) => format!("has 2 or 3 axes, not {axes}"),
        };
        Err(usage(format!("--curve gilbert {refusal}")))
    }

    fn geo(
        &self,
        scheme: Scheme,
        direction: Direction,
        measure: impl FnOnce() -> Result<Intervals>,
    ) -> Result<Geo> {
        // A tile's key holds its own zoom.
        let level = self.level.or((is_tile(scheme) && direction == Direction::Decode).then_some(0));
        check_scheme(scheme, level, self.bounds.is_some())?;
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

pub fn print_one(mapping: &Mapping, values: &[String]) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", keys::map_values(mapping, values)?)?)
}
