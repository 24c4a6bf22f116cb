//! `ranges --plot`.

use std::path::Path;

use curvefold::{Curve, Region};
use curvefold_base::Result;
use curvefold_picture::cover;
use curvefold_table::jobs::PictureFile;

use super::args::{Args, float_intervals};
use crate::failure::usage;

const MAX_RANGES: usize = 1024;

pub fn draw(args: &Args, path: &Path, curve: Curve, region: &Region) -> Result<()> {
    if curve.axes() != 2 {
        return Err(usage(format!("--plot needs a box of two axes, not {}", curve.axes())));
    }
    let file = PictureFile::create(path, args.force)?;
    let ranges: Vec<_> = args.ranges(region)?.take(MAX_RANGES + 1).collect();
    if ranges.len() > MAX_RANGES {
        return Err(usage(format!("--plot shows at most {MAX_RANGES} ranges; set --max-ranges")));
    }
    let mut boxes = Vec::new();
    if !ranges.is_empty() {
        let [xs, ys] = spans(args, curve)?;
        boxes.extend(xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])));
    }
    let title = format!("Key ranges for the box {}", args.query);
    file.save(|format| cover::draw(format, title, curve, &boxes, &ranges))
}

/// The cells that the box touches on each axis: two spans where it wraps, and else one.
fn spans(args: &Args, curve: Curve) -> Result<[Vec<(u64, u64)>; 2]> {
    let values = float_intervals("--box", &args.query)?;
    let cells = match &args.bounds {
        None => args.cells()?,
        Some(bounds) => {
            let (grid, mut lo, mut hi) =
                (args.grid(bounds, &curve)?.with_clamp(true), [0; 2], [0; 2]);
            grid.cell(&[values[0].0, values[1].0], &mut lo)?;
            grid.cell(&[values[0].1, values[1].1], &mut hi)?;
            lo.into_iter().zip(hi).collect()
        }
    };
    let last = u64::MAX >> (64 - curve.bits());
    Ok([0, 1].map(|axis| match cells[axis] {
        (lo, hi) if lo > hi => vec![(0, hi), (lo, last)],
        // Both ends of a wrapping box are in one cell, so it goes all the way round.
        _ if values[axis].0 > values[axis].1 => vec![(0, last)],
        span => vec![span],
    }))
}
