//! `ranges --plot`.

use std::path::Path;

use curvefold::Shape;
use curvefold::geo::Codec;
use curvefold_base::Result;
use curvefold_picture::cover::{self, Cells};
use curvefold_picture::map::{self, Map};
use curvefold_picture::{Format, Point, Rect};
use curvefold_shapes::typed::{cell_intervals, float_intervals};
use curvefold_shapes::{Stored, StoredRange};
use curvefold_table::jobs::PictureFile;

use super::args::Args;
use super::query::{Keys, Query, box_ranges};
use crate::failure::usage;

const MAX_RANGES: usize = 1024;

pub fn draw(args: &Args, path: &Path, query: &Query) -> Result<()> {
    if let Query::Box(Keys { curve, .. }, _) | Query::Shape(Keys { curve, .. }, _) = query {
        if curve.axes() != 2 {
            return Err(usage(format!("--plot needs a shape of two axes, not {}", curve.axes())));
        }
        if curve.key_bits() != 2 * curve.bits() {
            return Err(usage("--plot needs the same --bits on both axes"));
        }
    }
    let (file, title, cap) = (PictureFile::create(path, args.force)?, title(args), args.max_ranges);
    let (curve, outline, ranges) = match query {
        Query::Box(keys, region) => {
            let ranges = few(box_ranges(region, cap)?)?;
            let text = args.query.as_deref().filter(|_| !ranges.is_empty());
            let boxes = text.map_or(Ok(Vec::new()), |text| boxes(text, keys))?;
            (keys.curve, cover::Query::Boxes(boxes), ranges)
        }
        Query::Shape(keys, shape) => {
            let lines = in_cells(shape, keys, args.near.is_some());
            (keys.curve, cover::Query::Shape(lines), few(keys.cover(shape, cap)?)?)
        }
        Query::Scheme(codec, shape) => {
            let ranges = few(query.ranges(cap)?)?;
            return file.save(|format| draw_map(format, title, codec, shape, &ranges));
        }
    };
    file.save(|format| cover::draw(format, title, curve, &outline, &ranges))
}

fn few<R>(ranges: impl IntoIterator<Item = R>) -> Result<Vec<R>> {
    let ranges = Vec::from_iter(ranges.into_iter().take(MAX_RANGES + 1));
    if ranges.len() > MAX_RANGES {
        return Err(usage(format!("--plot shows at most {MAX_RANGES} ranges; set --max-ranges")));
    }
    Ok(ranges)
}

fn title(args: &Args) -> String {
    let shape = match args {
        Args { query: Some(text), .. } => format!("the box {text}"),
        Args { circle: Some(text), .. } => format!("the circle {text}"),
        Args { near: Some(place), within: Some(meters), .. } => {
            format!("{} km round {place}", (meters / 1000.0) as f32)
        }
        _ => "the polygon".into(),
    };
    match args.scheme {
        Some(scheme) => format!("Ranges of {scheme} keys for {shape}"),
        None => format!("Key ranges for {shape}"),
    }
}

fn draw_map(
    format: Format,
    title: String,
    codec: &Codec,
    shape: &Shape,
    ranges: &[StoredRange],
) -> Result<Vec<u8>> {
    let range_at = |point| {
        let key = Stored::of(codec.scheme(), codec.encode(point).ok()?).ok()?;
        let index = ranges.partition_point(|range| range.end < key);
        (ranges.get(index)?.start <= key).then_some(index)
    };
    let bounds @ [xs, ys] = codec.bounds();
    let is_in_degrees = !codec.scheme().is_planar();
    let map = Map {
        bounds: Rect { min: [xs.0, ys.0], max: [xs.1, ys.1] },
        is_in_degrees,
        boundary: shape.trace(bounds, is_in_degrees),
        ranges: ranges.len(),
        range_at: &range_at,
    };
    map::draw(format, title, &map)
}

/// A shape's boundary, in units of cells.
fn in_cells(shape: &Shape, Keys { curve, grid }: &Keys, goes_round: bool) -> Vec<Vec<Point>> {
    let sides = Vec::from_iter(curve.sides().map(|side| side as f64));
    // Without a grid, a cell's coordinates name its centre.
    let bounds = [0, 1].map(|axis| {
        grid.as_ref().and_then(|grid| grid.bounds().nth(axis)).unwrap_or((-0.5, sides[axis] - 0.5))
    });
    let place = |point: Point| {
        [0, 1].map(|i| (point[i] - bounds[i].0) / (bounds[i].1 - bounds[i].0) * sides[i])
    };
    let lines = shape.trace(bounds, goes_round);
    let lines = if goes_round { map::repeated(&lines) } else { lines };
    lines.into_iter().map(|line| line.into_iter().map(place).collect()).collect()
}

/// The cells that a box touches: two spans on an axis where it wraps, and else one.
fn boxes(text: &str, Keys { curve, grid }: &Keys) -> Result<Vec<Cells>> {
    let values = float_intervals("--box", text)?;
    let cells = match grid {
        None => cell_intervals(text)?,
        Some(grid) => {
            let (grid, mut lo, mut hi) = (grid.clone().with_clamp(true), [0; 2], [0; 2]);
            grid.cell(&[values[0].0, values[1].0], &mut lo)?;
            grid.cell(&[values[0].1, values[1].1], &mut hi)?;
            lo.into_iter().zip(hi).collect()
        }
    };
    let last = u64::MAX >> (64 - curve.bits());
    let [xs, ys] = [0, 1].map(|axis| match cells[axis] {
        (lo, hi) if lo > hi => vec![(0, hi), (lo, last)],
        // Both ends of a wrapping box are in one cell, so it goes all the way round.
        _ if values[axis].0 > values[axis].1 => vec![(0, last)],
        span => vec![span],
    });
    Ok(xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])).collect())
}
