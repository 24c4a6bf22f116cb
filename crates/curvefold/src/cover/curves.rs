//! Covers on our own curves, in cells or in a grid's units.

use alloc::{vec, vec::Vec};

use super::relation::Interval;
use super::search::{Block, search};
use super::shape::Shape;
use crate::number::check_type;
use crate::{Curve, Error, Grid, Key, KeyRange};

impl Curve {
    /// At most `max_ranges` ranges that hold every cell in `shape`, and few others. A cell counts as
    /// the point that its coordinates name.
    ///
    /// The ranges are sorted, and no two touch. Which are picked may change between releases.
    ///
    /// ```
    /// use curvefold::{Curve, Shape};
    ///
    /// let curve = Curve::hilbert(3, 10)?;
    /// let ranges = curve.cover::<u32>(&Shape::circle(&[100.0, 200.0, 300.0], 25.0)?, 16)?;
    /// let key = curve.encode(&[110u32, 190, 300])?;
    /// assert!(ranges.iter().any(|range| (range.start()..=range.end()).contains(&key)));
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shape has other axes than the curve or is a distance on the globe, `max_ranges` is 0
    /// or above 2^20, `K` cannot hold every key, or the curve is [`gilbert`](Self::gilbert).
    pub fn cover<K: Key>(
        &self,
        shape: &Shape,
        max_ranges: usize,
    ) -> Result<Vec<KeyRange<K>>, Error> {
        shape.check_axes(self.axes())?;
        shape.check_degrees(None)?;
        // From 2^53 on, a coordinate may round either way.
        let slack = |cell: u64| (cell >> f64::MANTISSA_DIGITS) as f64 * 2.0;
        let side = |_, lo, hi| (lo as f64 - slack(lo), hi as f64 + slack(hi));
        cover(self, shape, max_ranges, side)
    }
}

impl Grid {
    /// At most `max_ranges` ranges of `curve` that hold every point of `shape`, which is in the
    /// grid's units. See [`Curve::cover`].
    ///
    /// A shape that misses the bounds has no ranges, unless the grid [clamps](Self::with_clamp).
    ///
    /// # Errors
    ///
    /// If the curve's axes or bits are not the grid's, the shape is a distance on the globe and the
    /// bounds are not longitudes and then latitudes, or [`Curve::cover`] refuses the rest.
    pub fn cover<K: Key>(
        &self,
        curve: &Curve,
        shape: &Shape,
        max_ranges: usize,
    ) -> Result<Vec<KeyRange<K>>, Error> {
        self.check_fits(curve)?;
        shape.check_axes(self.axes())?;
        shape.check_degrees(Some(&self.bounds().collect::<Vec<_>>()))?;
        let ruler = |(axis, bounds)| {
            let last = curve.last_on(axis);
            Ruler { bounds, accepted: self.accepted(axis), divisions: last as f64 + 1.0, last }
        };
        let rulers: Vec<_> = self.bounds().enumerate().map(ruler).collect();
        cover(curve, shape, max_ranges, |axis, lo, hi| rulers[axis].values(lo, hi))
    }
}

/// `side` gives the values that an axis has from one cell to another.
fn cover<K: Key>(
    curve: &Curve,
    shape: &Shape,
    max_ranges: usize,
    side: impl Fn(usize, u64, u64) -> Interval,
) -> Result<Vec<KeyRange<K>>, Error> {
    curve.check_has_ranges()?;
    check_type::<K>(curve.key_bits())?;
    let (mut lo, mut hi) = (vec![0u64; curve.axes()], vec![0u64; curve.axes()]);
    let mut sides = vec![(0.0, 0.0); curve.axes()];
    let mut relate = |block: Block<u128>| {
        let found = curve.bounding_box(block.start, block.end(), &mut lo, &mut hi);
        found.expect("a block has keys of the curve");
        for (axis, values) in sides.iter_mut().enumerate() {
            *values = side(axis, lo[axis], hi[axis]);
        }
        shape.relate(&sides)
    };
    let root = Block { start: 0, bits: curve.key_bits() };
    let ranges =
        search([(root, relate(root))], max_ranges, |block| block.parts::<2>().map(&mut relate))?;
    Ok(ranges.into_iter().map(KeyRange::cast).collect())
}

/// An axis of floats in equal cells.
pub(crate) struct Ruler {
    pub bounds: Interval,
    /// The values that have a cell. Those beyond the bounds are in the cells at the edge.
    pub accepted: Interval,
    /// The cells that fit between the bounds.
    pub divisions: f64,
    /// The cell of the upper bound.
    pub last: u64,
}

impl Ruler {
    /// Where a cell begins, but for rounding.
    pub fn edge(&self, cell: f64) -> f64 {
        let ((lo, hi), share) = (self.bounds, (cell / self.divisions).min(1.0));
        lo * (1.0 - share) + hi * share
    }

    /// An interval that holds every value from cell `first` to cell `last`.
    pub fn values(&self, first: u64, last: u64) -> Interval {
        let ((lo, hi), (min, max)) = (self.bounds, self.accepted);
        if lo == hi {
            // Cell 0 holds everything, and the others have an empty interval.
            return if first == 0 { self.accepted } else { (f64::INFINITY, f64::NEG_INFINITY) };
        }
        let slack = 8.0 * f64::EPSILON * lo.abs().max(hi.abs()) + f64::MIN_POSITIVE;
        (
            if first == 0 { min } else { (self.edge(first as f64) - slack).max(min) },
            if last >= self.last { max } else { (self.edge(last as f64 + 1.0) + slack).min(max) },
        )
    }
}
