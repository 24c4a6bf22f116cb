//! The shape and the keys that the flags describe.

use std::fs::File;
use std::io;
use std::path::Path;

use curvefold::geo::{Codec, Scheme};
use curvefold::{Curve, Grid, KeyRange, Region, Shape};
use curvefold_base::{InFile, Result};
use curvefold_shapes::typed::{cell_intervals, circle, corners, float_intervals, numbers};
use curvefold_shapes::{StoredRange, read_polygons};

use super::args::Args;
use crate::failure::usage;
use crate::flags::check_scheme;
use crate::text::read_text;

pub enum Query {
    /// Only a box on one of our curves has exact ranges.
    Box(Keys, Region),
    Shape(Keys, Shape),
    Scheme(Codec, Shape),
}

/// A curve, and its grid unless the shape is in cells.
pub struct Keys {
    pub curve: Curve,
    pub grid: Option<Grid>,
}

type Ranges<R> = Box<dyn Iterator<Item = R>>;

impl Query {
    pub fn new(args: &Args) -> Result<Self> {
        match (args.scheme, &args.query) {
            (Some(_), _) | (_, None) if args.max_ranges == 0 => Err(usage(
                "only a --box on a --curve has exact ranges; give --max-ranges a cap, such as 1000",
            )),
            (Some(scheme), _) => Ok(Self::Scheme(codec(args, scheme)?, shape(args)?.0)),
            (None, Some(text)) => {
                let keys = Keys::new(args, float_intervals("--box", text)?.len())?;
                let region = region(args, text, &keys)?;
                Ok(Self::Box(keys, region))
            }
            (None, None) if args.near.is_some() && args.bounds.is_none() => Err(usage(
                "--near needs keys of longitude and latitude: give their --scheme, or their \
                 --bounds, such as -180:180,-90:90",
            )),
            (None, None) => {
                let (shape, axes) = shape(args)?;
                Ok(Self::Shape(Keys::new(args, axes)?, shape))
            }
        }
    }

    /// A cap of 0 asks for the exact ranges, which are found as they are taken.
    pub fn ranges(&self, cap: usize) -> Result<Ranges<StoredRange>> {
        Ok(match self {
            Self::Box(_, region) => Box::new(box_ranges(region, cap)?.map(StoredRange::from)),
            Self::Shape(keys, shape) => {
                Box::new(keys.cover(shape, cap)?.into_iter().map(Into::into))
            }
            Self::Scheme(codec, shape) => {
                let ranges = codec.cover(shape, cap).map_err(usage)?;
                Box::new(StoredRange::all_of(codec.scheme(), &ranges)?.into_iter())
            }
        })
    }
}

pub fn box_ranges(region: &Region, cap: usize) -> Result<Ranges<KeyRange<u128>>> {
    if cap == 0 {
        return Ok(Box::new(region.exact_ranges()?));
    }
    let ranges = region.ranges(cap).map_err(|error| usage(format!("--max-ranges: {error}")))?;
    Ok(Box::new(ranges.into_iter()))
}

impl Keys {
    fn new(args: &Args, axes: usize) -> Result<Self> {
        let any = args.bits.curve(args.curve, axes)?;
        let curve = any.narrow("ranges")?;
        let grid = bounds(args, axes)?.map(|bounds| Grid::unequal(&bounds, &any.bits()));
        let grid = grid.transpose().map_err(usage)?.map(|grid| grid.with_clamp(args.clamp));
        Ok(Self { curve, grid })
    }

    pub fn cover(&self, shape: &Shape, cap: usize) -> Result<Vec<KeyRange<u128>>> {
        match &self.grid {
            Some(grid) => grid.cover(&self.curve, shape, cap).map_err(usage),
            None => self.curve.cover(shape, cap).map_err(usage),
        }
    }
}

fn codec(args: &Args, scheme: Scheme) -> Result<Codec> {
    // Tiles have no ranges at any zoom, which is the first thing to say about them.
    let level = args.level.or((scheme == Scheme::Tile).then_some(0));
    check_scheme(scheme, level, args.bounds.is_some())?;
    Codec::new(scheme, level, bounds(args, 2)?.map(|pair| [pair[0], pair[1]])).map_err(usage)
}

fn bounds(args: &Args, axes: usize) -> Result<Option<Vec<(f64, f64)>>> {
    let Some(text) = &args.bounds else { return Ok(None) };
    if text.eq_ignore_ascii_case("auto") {
        return Err(usage("--bounds auto needs data: give the bounds that encode printed"));
    }
    match float_intervals("--bounds", text)? {
        bounds if bounds.len() == axes => Ok(Some(bounds)),
        bounds => Err(usage(format!(
            "the shape and --bounds need the same number of axes, not {axes} and {}",
            bounds.len()
        ))),
    }
}

fn region(args: &Args, text: &str, Keys { curve, grid }: &Keys) -> Result<Region> {
    let region = match grid {
        Some(grid) => {
            let (lo, hi) = corners(float_intervals("--box", text)?, &args.wrap)?;
            grid.region(curve, &lo, &hi, &args.wrap)
        }
        None => {
            let (lo, hi) = corners(cell_intervals(text)?, &args.wrap)?;
            curve.region(&lo, &hi, &args.wrap)
        }
    };
    region.map_err(usage)
}

/// The shape, and the number of its axes.
fn shape(args: &Args) -> Result<(Shape, usize)> {
    let (shape, axes) = match args {
        Args { query: Some(text), .. } => (rectangle(args, text)?, 2),
        Args { polygon: Some(path), .. } => (polygons(path)?, 2),
        Args { circle: Some(text), .. } => circle(text)?,
        Args { near, within, .. } => match (near.as_deref().and_then(numbers).as_deref(), within) {
            (Some(&[lon, lat]), &Some(meters)) => {
                (Shape::near([lon, lat], meters).map_err(usage)?, 2)
            }
            _ => return Err(usage("--near takes a longitude and a latitude, as in 2.35,48.86")),
        },
    };
    Ok((shape, axes))
}

fn rectangle(args: &Args, text: &str) -> Result<Shape> {
    let sides = float_intervals("--box", text)?;
    if sides.len() != 2 {
        return Err(usage(format!("--box has {} axes, but a scheme has 2", sides.len())));
    }
    if args.wrap.iter().any(|&axis| axis != 0) || sides[1].0 > sides[1].1 {
        return Err(usage(
            "with --scheme, only axis 0 can wrap; on axis 1, give the lower end first",
        ));
    }
    // A scheme without bounds is in degrees, and longitude always goes round.
    let (lo, hi) = corners(sides, if args.bounds.is_none() { &[0] } else { &args.wrap })?;
    Shape::wrapping_rectangle([lo[0], lo[1]], [hi[0], hi[1]]).map_err(usage)
}

fn polygons(path: &Path) -> Result<Shape> {
    if path == "-" {
        return read_polygons(&read_text(io::stdin())?);
    }
    read_text(File::open(path).in_file(path)?).and_then(|text| read_polygons(&text)).in_file(path)
}
