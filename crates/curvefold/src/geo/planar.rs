//! The sort keys of GeoPandas and FlatGeobuf: the Hilbert curve over given bounds.
//!
//! Unlike a [`Grid`](crate::Grid), both divide an axis into `2^level - 1` cells, and leave the last
//! cell for the upper bound alone. They differ in the order of scaling, and so in rounding.

use alloc::format;

use super::projection::{Bounds, Patch, Projection, UNBOUNDED};
use crate::Curve;
use crate::cover::Ruler;
use crate::error::{Error, check_bounds, check_parameter};
use crate::floor::floor_to_cell;

pub(super) const MAX_LEVEL: u32 = 16;
/// The originals' formulas overflow not far above this.
const MAX_WIDTH: f64 = 1e300;

pub(super) type GeoPandas = Planar<false>;
pub(super) type FlatGeobuf = Planar<true>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Planar<const FLATGEOBUF: bool> {
    bounds: Bounds,
    curve: Curve,
}

impl<const FLATGEOBUF: bool> Planar<FLATGEOBUF> {
    pub fn new(level: u32, bounds: Bounds) -> Result<Self, Error> {
        let invalid = |message| Err(Error::invalid(message));
        if FLATGEOBUF && level != MAX_LEVEL {
            return invalid(format!("the level of flatgeobuf is always {MAX_LEVEL}, not {level}"));
        }
        check_parameter("the level of geopandas", level, 1, MAX_LEVEL)?;
        for (axis, (lo, hi)) in bounds.into_iter().enumerate() {
            check_bounds(axis, (lo, hi))?;
            if hi - lo > MAX_WIDTH {
                return invalid(format!(
                    "the bounds {lo:?}:{hi:?} of axis {axis} must be at most {MAX_WIDTH:?} apart"
                ));
            }
        }
        Ok(Self { bounds, curve: Curve::hilbert(2, level)? })
    }

    #[inline(always)]
    fn last_cell(&self) -> u32 {
        self.curve.last_cell() as u32
    }

    #[inline(always)]
    fn axis_cell(&self, value: f64, (lo, hi): (f64, f64)) -> u32 {
        let cells = f64::from(self.last_cell());
        // Dividing by infinity puts all of an axis of zero width in cell 0.
        let width = if hi > lo { hi - lo } else { f64::INFINITY };
        let offset = value - lo;
        let scaled = if FLATGEOBUF { (cells * offset) / width } else { offset * (cells / width) };
        floor_to_cell(scaled, self.last_cell())
    }

    #[inline(always)]
    fn axis_center(&self, cell: u32, (lo, hi): (f64, f64)) -> f64 {
        (lo + (f64::from(cell) + 0.5) * ((hi - lo) / f64::from(self.last_cell()))).min(hi)
    }

    /// The cells at the edge are taken to hold what lies beyond, as a caller may have clamped it.
    /// Rounding can put the upper bound in the cell before the last.
    fn ruler(&self, axis: usize) -> Ruler {
        let bounds = self.bounds[axis];
        let last = self.axis_cell(bounds.1, bounds).into();
        Ruler { bounds, accepted: UNBOUNDED, divisions: self.last_cell().into(), last }
    }
}

impl<const FLATGEOBUF: bool> Projection for Planar<FLATGEOBUF> {
    fn curve(&self) -> Curve {
        self.curve
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// GeoPandas clamps. FlatGeobuf takes its bounds from the data, so has no key outside them.
    fn accepted(&self) -> Bounds {
        if FLATGEOBUF { self.bounds } else { [UNBOUNDED; 2] }
    }

    #[inline(always)]
    fn cell(&self, [x, y]: [f64; 2]) -> ([u32; 2], u8) {
        ([self.axis_cell(x, self.bounds[0]), self.axis_cell(y, self.bounds[1])], 0)
    }

    #[inline(always)]
    fn key(&self, position: u64, _: u8) -> u64 {
        position
    }

    #[inline(always)]
    fn position(&self, key: u64) -> Result<u64, Error> {
        self.curve.check_key(key).map(|_| key)
    }

    #[inline(always)]
    fn center(&self, _: u64, [x, y]: [u32; 2]) -> [f64; 2] {
        [self.axis_center(x, self.bounds[0]), self.axis_center(y, self.bounds[1])]
    }

    fn edges(&self, Patch { corner, size, .. }: Patch) -> Bounds {
        let edge = |axis: usize, cell: u32| self.ruler(axis).edge(cell.into());
        [0, 1].map(|axis| (edge(axis, corner[axis]), edge(axis, corner[axis] + size[axis])))
    }

    fn reach(&self, Patch { corner, size, .. }: Patch) -> Bounds {
        let last = |axis: usize| (corner[axis] + size[axis] - 1).into();
        [0, 1].map(|axis| self.ruler(axis).values(corner[axis].into(), last(axis)))
    }
}
