//! From boxes to key ranges, and back.
//!
//! Keys that share their leading bits fill a box, so a curve is a binary tree of boxes (`tree`).
//! There is one for equal bits (`cube`) and one for `unequal` bits, and `any_tree` chooses.
//!
//! Exact ranges are a walk through the part of that tree which meets the query (`exact`). A capped
//! cover stops at the depth that its cap pays for, and closes the smallest gaps (`capped`); in two
//! dimensions it takes 64 nodes at a step (`plane`).
//!
//! Ranges include their end, since the key after a curve's last may not fit the type.

mod any_tree;
mod capped;
mod cube;
mod exact;
mod floats;
mod keys;
mod plane;
mod range;
mod region;
mod tree;
mod unequal;

use alloc::vec::Vec;

use crate::{Curve, Error, Key};
pub(crate) use capped::{FINEST_CAP, close_smallest_gaps};
pub use range::KeyRange;
pub(crate) use range::append;
pub(crate) use region::MAX_RANGES;
pub use region::{ExactRanges, Region};
pub(crate) use tree::Word;

impl Curve {
    /// At most `max_ranges` ranges that hold every cell from corner `lo` to corner `hi`, both
    /// included. See [`Region::ranges`].
    ///
    /// ```
    /// let curve = curvefold::Curve::hilbert(2, 5)?;
    /// let ranges = curve.ranges::<u64>(&[3, 3], &[8, 10], 2)?;
    /// let keys: Vec<_> = ranges.iter().map(|range| (range.start(), range.end())).collect();
    /// assert_eq!(keys, [(10, 132), (210, 229)]);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`region`](Self::region) and [`Region::ranges`].
    pub fn ranges<K: Key>(
        &self,
        lo: &[u64],
        hi: &[u64],
        max_ranges: usize,
    ) -> Result<Vec<KeyRange<K>>, Error> {
        self.region(lo, hi, &[])?.ranges(max_ranges)
    }

    /// The ranges that hold the cells from corner `lo` to corner `hi` and no others. See
    /// [`Region::exact_ranges`].
    ///
    /// # Errors
    ///
    /// Those of [`region`](Self::region) and [`Region::exact_ranges`].
    pub fn exact_ranges<K: Key>(&self, lo: &[u64], hi: &[u64]) -> Result<ExactRanges<K>, Error> {
        self.region(lo, hi, &[])?.exact_ranges()
    }
}
