//! From a box of floats to its cells.
//!
//! A larger value never has a smaller cell, so the cells of the two corners enclose every match.
//! Likewise, the cells of the nearest floats that do not match enclose those in which all do.

use alloc::{format, vec::Vec};

use super::Region;
use super::region::{Side, boxes, check_order, invalid};
use crate::error::check_length;
use crate::{Curve, Error, Grid};

impl Grid {
    /// The cells on `curve` that can hold a point from corner `lo` to corner `hi`, both included.
    ///
    /// The box is clipped to the bounds and rounded outwards, so no match is missed. Corners may be
    /// infinite. A box that misses the bounds has no cells, unless the grid is
    /// [`clamping`](Self::clamping) and so keeps such points at its edge. A range of this region
    /// [is inside](super::KeyRange::is_inside) only if every float in its cells matches.
    ///
    /// On an axis listed in `wrapping`, `lo` may exceed `hi`: the box then takes the values from
    /// `lo` up, and those from `hi` down.
    ///
    /// ```
    /// use curvefold::{Curve, Grid};
    ///
    /// let world = Grid::new(&[(-180.0, 180.0), (-90.0, 90.0)], 31)?;
    /// let fiji = world.region(&Curve::hilbert(2, 31)?, &[176.0, -21.0], &[-178.0, -12.0], &[0])?;
    /// assert_eq!(fiji.ranges::<i64>(8)?.len(), 8);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the curve's axes or bits are not the grid's, a corner has the wrong length or is NaN, or
    /// [`Curve::region`] refuses the curve or the corners' order. Also if the box overhangs one end of
    /// a wrapping axis, as 170 to 190 does: clipping it would lose the part that wraps.
    pub fn region(
        &self,
        curve: &Curve,
        lo: &[f64],
        hi: &[f64],
        wrapping: &[usize],
    ) -> Result<Region, Error> {
        curve.check_has_ranges()?;
        check_length("the curve's axes", curve.axes(), self.axes())?;
        check_length("the curve's bits", curve.bits() as usize, self.bits() as usize)?;
        let clamping = self.clone().clamping();
        // This refuses NaN and wrong lengths.
        for corner in [lo, hi] {
            clamping.cell(corner, &mut alloc::vec![0u64; self.axes()])?;
        }
        check_order(lo, hi, wrapping)?;

        let (mut outer, mut core) = (Vec::new(), Vec::new());
        for (axis, bounds) in self.bounds().enumerate() {
            let (lo, hi) = (lo[axis], hi[axis]);
            if wrapping.contains(&axis) {
                check_overhang(axis, lo, hi, bounds)?;
            }
            let line = Line {
                grid: Grid::new(&[bounds], self.bits())?.clamping(),
                values: if *self == clamping { (f64::NEG_INFINITY, f64::INFINITY) } else { bounds },
                last_cell: curve.last_cell(),
            };
            let [touched, filled] = if lo <= hi {
                line.cells(lo, hi)?
            } else {
                let (head, tail) = (line.cells(line.values.0, hi)?, line.cells(lo, line.values.1)?);
                [0, 1].map(|which| Side::around(curve, head[which], tail[which]))
            };
            outer.push(touched);
            core.push(filled);
        }
        Ok(Region { curve: *curve, boxes: boxes(curve, &outer), core: Some(boxes(curve, &core)) })
    }
}

fn check_overhang(axis: usize, lo: f64, hi: f64, (min, max): (f64, f64)) -> Result<(), Error> {
    let within = |value| (min..=max).contains(&value);
    if within(lo) && within(hi) || lo <= min && max <= hi {
        return Ok(());
    }
    Err(invalid(format!(
        "axis {axis} wraps, so the box's {lo:?} and {hi:?} must lie within the bounds \
         {min:?}:{max:?}; to cross the edge, give the larger first"
    )))
}

/// One axis of a grid.
struct Line {
    grid: Grid,
    /// The least and greatest value that has a cell.
    values: (f64, f64),
    last_cell: u64,
}

impl Line {
    /// The cells that hold some value from `lo` to `hi`, and those of them that hold no other.
    fn cells(&self, lo: f64, hi: f64) -> Result<[Side; 2], Error> {
        let (min, max) = self.values;
        if hi < min || lo > max {
            return Ok([Side::Empty; 2]);
        }
        let first = if lo <= min { Some(0) } else { self.cell(lo.next_down())?.checked_add(1) };
        let last =
            if hi >= max { Some(self.last_cell) } else { self.cell(hi.next_up())?.checked_sub(1) };
        let filled = match first.zip(last) {
            Some((first, last)) if first <= last => Side::Span(first, last),
            _ => Side::Empty,
        };
        Ok([Side::Span(self.cell(lo.max(min))?, self.cell(hi.min(max))?), filled])
    }

    fn cell(&self, value: f64) -> Result<u64, Error> {
        let mut cell = [0];
        self.grid.cell(&[value], &mut cell)?;
        Ok(cell[0])
    }
}
