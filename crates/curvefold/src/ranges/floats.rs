//! From a box of floats to its cells.
//!
//! A larger value never has a smaller cell, so the cells of the two corners enclose every match.
//! Likewise, the cells of the nearest floats that do not match enclose those in which all do.

use alloc::{format, vec::Vec};

use super::any_tree::AnyTree;
use super::region::{Region, Side, boxes, check_order};
use crate::error::{Cause, ErrorKind, check_length};
use crate::number::largest;
use crate::{Curve, Error, Grid};

impl Grid {
    /// The cells on `curve` that can hold a point from corner `lo` to corner `hi`, both included.
    ///
    /// The box is clipped to the bounds and rounded outwards, so no match is missed. Corners may be
    /// infinite. A box that misses the bounds has no cells, unless the grid
    /// [clamps](Self::with_clamp) and so keeps such points at its edge. A range of this region
    /// [is inside](super::KeyRange::is_inside) only if every float in its cells matches.
    ///
    /// On an axis listed in `wrap`, `lo` may exceed `hi`: the box then takes the values from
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
        wrap: &[usize],
    ) -> Result<Region, Error> {
        self.check_fits(curve)?;
        for corner in [lo, hi] {
            check_length("coordinates", corner.len(), self.axes())?;
            if let Some(axis) = corner.iter().position(|value| value.is_nan()) {
                self.check_coordinate(axis, corner[axis])?;
            }
        }
        check_order(lo, hi, wrap)?;

        let (mut outer, mut core) = (Vec::new(), Vec::new());
        for (axis, bounds) in self.bounds().enumerate() {
            let (lo, hi) = (lo[axis], hi[axis]);
            if wrap.contains(&axis) {
                check_overhang(axis, lo, hi, bounds)?;
            }
            let [touched, filled] = if lo <= hi {
                self.sides(axis, lo, hi)
            } else {
                let (min, max) = self.accepted(axis);
                let (head, tail) = (self.sides(axis, min, hi), self.sides(axis, lo, max));
                [0, 1].map(|which| Side::around(curve.last_on(axis), head[which], tail[which]))
            };
            outer.push(touched);
            core.push(filled);
        }
        let tree = AnyTree::of(curve)?;
        let (boxes, core) = (boxes(&tree, &outer), Some(boxes(&tree, &core)));
        Ok(Region { curve: *curve, tree, boxes, core })
    }

    /// Checks that a curve has ranges, and the grid's cells.
    pub(crate) fn check_fits(&self, curve: &Curve) -> Result<(), Error> {
        curve.check_has_ranges()?;
        check_length("the curve's axes", curve.axes(), self.axes())?;
        check_length("the curve's bits", curve.bits() as usize, self.bits() as usize)?;
        for axis in 0..self.axes() {
            let (found, expected) = (curve.last_on(axis).count_ones(), self.bits_on(axis));
            if found != expected {
                let message =
                    format!("axis {axis} has {found} bits in the curve but {expected} in the grid");
                return Err(Cause::Other(ErrorKind::LengthMismatch, message).into());
            }
        }
        Ok(())
    }

    /// The cells on an axis that hold some value from `lo` to `hi`, and those that hold no other.
    fn sides(&self, axis: usize, lo: f64, hi: f64) -> [Side; 2] {
        let (min, max) = self.accepted(axis);
        if hi < min || lo > max {
            return [Side::Empty; 2];
        }
        let (cell, last_cell) =
            (|value| self.nearest_cell(axis, value), largest(self.bits_on(axis)) as u64);
        let first = if lo <= min { Some(0) } else { cell(lo.next_down()).checked_add(1) };
        let last = if hi >= max { Some(last_cell) } else { cell(hi.next_up()).checked_sub(1) };
        let filled = match first.zip(last) {
            Some((first, last)) if first <= last => Side::Span(first, last),
            _ => Side::Empty,
        };
        [Side::Span(cell(lo.max(min)), cell(hi.min(max))), filled]
    }
}

fn check_overhang(axis: usize, lo: f64, hi: f64, (min, max): (f64, f64)) -> Result<(), Error> {
    let within = |value| (min..=max).contains(&value);
    if within(lo) && within(hi) || lo <= min && max <= hi {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "axis {axis} wraps, so the box's {lo:?} and {hi:?} must lie within the bounds \
         {min:?}:{max:?}; to cross the edge, give the larger first"
    )))
}
