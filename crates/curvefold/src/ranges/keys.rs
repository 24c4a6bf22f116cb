//! What keys say about space: the box round a range, and a cell's neighbours.

use alloc::format;

use crate::error::{check_length, check_parameter};
use crate::form::Rule;
use crate::number::{MAX_KEY_BITS, check_type, largest};
use crate::{Coordinate, Curve, Error, Key, point};

impl Curve {
    /// Writes the corners of the smallest box that holds the keys from `start` to `end`, both
    /// included. A query that misses that box can skip a file with those keys.
    ///
    /// ```
    /// let (mut lo, mut hi) = ([0u32; 2], [0u32; 2]);
    /// curvefold::Curve::hilbert(2, 4)?.bounding_box(64u64, 191, &mut lo, &mut hi)?;
    /// assert_eq!((lo, hi), ([0, 8], [15, 15]));
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a corner has the wrong length, a key is negative or too large, `start` exceeds `end`, `C`
    /// cannot hold every coordinate, or the curve is [`gilbert`](Self::gilbert).
    pub fn bounding_box<K: Key, C: Coordinate>(
        &self,
        start: K,
        end: K,
        lo: &mut [C],
        hi: &mut [C],
    ) -> Result<(), Error> {
        let (rule, widths) = self.check_has_ranges()?;
        check_length("coordinates", lo.len(), self.axes())?;
        check_length("coordinates", hi.len(), self.axes())?;
        check_type::<C>(self.bits())?;
        let (mut start, end) = (self.check_key(start)?, self.check_key(end)?);
        if start > end {
            return Err(Error::invalid(format!("the range runs backwards, from {start} to {end}")));
        }
        lo.fill(C::truncate(largest(self.bits())));
        hi.fill(C::truncate(0));
        let cell = &mut [0u64; MAX_KEY_BITS][..self.axes()];
        // Takes in the cells that differ from one only in its `free` lowest bits.
        let mut include = |axis: usize, coordinate: u64, free: u32| {
            lo[axis] = C::truncate(u128::from(coordinate) & !ones(free)).min(lo[axis]);
            hi[axis] = C::truncate(u128::from(coordinate) | ones(free)).max(hi[axis]);
        };
        loop {
            // The largest node that starts here and fits.
            let fits = (end - start).checked_add(1).map_or(128, u128::ilog2);
            let bits = start.trailing_zeros().min(fits);
            if let Some(widths) = widths {
                let (corner, free) = point::decode_block(rule, widths, start, bits);
                (0..self.axes()).for_each(|axis| include(axis, corner[axis], free[axis]));
            } else {
                // Two keys give its opposite corners, but for the levels that it holds whole.
                let whole = bits / self.axes() as u32;
                for key in [start, start ^ across(rule, bits)] {
                    point::decode(self, key, cell);
                    (0..self.axes()).for_each(|axis| include(axis, cell[axis], whole));
                }
            }
            if start | ones(bits) == end {
                return Ok(());
            }
            start += ones(bits) + 1;
        }
    }

    /// The key of the cell `steps` further along `axis`, or `None` beyond the edge.
    ///
    /// ```
    /// let curve = curvefold::Curve::morton(2, 4)?;
    /// assert_eq!(curve.neighbor(1u64, 0, 1)?, Some(4));
    /// assert_eq!(curve.neighbor(1u64, 1, -1)?, None);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the key is negative or too large, there is no such axis, or `K` cannot hold every key.
    pub fn neighbor<K: Key>(&self, key: K, axis: usize, steps: i64) -> Result<Option<K>, Error> {
        check_type::<K>(self.key_bits())?;
        check_parameter("the axis", axis as u64, 0, self.axes() as u64 - 1)?;
        let cell = &mut [0u64; MAX_KEY_BITS][..self.axes()];
        point::decode(self, self.check_key(key)?, cell);
        let moved = cell[axis].checked_add_signed(steps).filter(|&to| to <= self.last_on(axis));
        Ok(moved.map(|to| {
            cell[axis] = to;
            point::encode(self, cell)
        }))
    }
}

/// What to XOR with a cube's key so that it takes the other half at each of its last `bits` splits.
fn across(rule: Rule, bits: u32) -> u128 {
    match rule {
        // 1010..., whose Gray code is all ones.
        Rule::Hilbert => ones(bits) ^ (ones(bits) / 3),
        Rule::Morton => ones(bits),
    }
}

fn ones(count: u32) -> u128 {
    if count == 0 { 0 } else { largest(count) }
}
