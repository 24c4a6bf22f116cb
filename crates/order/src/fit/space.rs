//! Sampled rows and groups of them as boxes, in which a value is the number of its run.
//!
//! Floats hold those numbers exactly, and every CPU compares eight of them in a few instructions.

use std::array;

use crate::axes::MAX_AXES;
use crate::queries::Queries;
use crate::ranks::RankedAxis;
use crate::sample::Sample;

pub(super) type Corner = [f32; MAX_AXES];

/// Beyond every run, and beyond every bound that a query has but infinity.
pub(super) const FAR: f32 = 1e9;

/// A group that reaches a tree's cut ends this far beyond its run. Queries' bounds lie half way.
pub(super) const TO_THE_CUT: f32 = 0.25;

/// What statistics would say of some rows. On an axis with only nulls, `low` is above `high`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub low: Corner,
    pub high: Corner,
    /// A bit for each axis.
    pub nulls: u8,
}

pub(super) struct Space<'a> {
    pub axes: &'a [RankedAxis],
    pub rows: Vec<Extent>,
    /// By axis and then by row. A null or a NaN is one past the last run.
    pub runs: Vec<Vec<u32>>,
}

#[inline(always)]
pub(super) fn least(a: &Corner, b: &Corner) -> Corner {
    array::from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] })
}

#[inline(always)]
pub(super) fn greatest(a: &Corner, b: &Corner) -> Corner {
    array::from_fn(|i| if a[i] > b[i] { a[i] } else { b[i] })
}

impl Extent {
    pub const EMPTY: Self = Self { low: [FAR; _], high: [-FAR; _], nulls: 0 };
    pub const EVERYTHING: Self = Self { low: [-FAR; _], high: [FAR; _], nulls: u8::MAX };

    #[inline(always)]
    pub fn union(self, other: &Self) -> Self {
        let (low, high) = (least(&self.low, &other.low), greatest(&self.high, &other.high));
        Self { low, high, nulls: self.nulls | other.nulls }
    }
}

impl<'a> Space<'a> {
    /// That of the columns which an order for these queries is judged on.
    pub fn fitted(sample: &'a Sample, queries: &Queries) -> Self {
        Self::new(
            &sample.ranked[..sample.axes.first(queries.fitted_columns).count()],
            sample.rows.len(),
        )
    }

    pub fn new(axes: &'a [RankedAxis], rows: usize) -> Self {
        let (mut extents, mut runs) = (vec![Extent::EMPTY; rows], Vec::new());
        for (number, axis) in axes.iter().enumerate() {
            runs.push(axis.run_numbers());
            for (row, (extent, &run)) in extents.iter_mut().zip(&runs[number]).enumerate() {
                if axis.ranks[row].is_some() {
                    (extent.low[number], extent.high[number]) = (run as f32, run as f32);
                } else if axis.axis.is_null(row) {
                    extent.nulls |= 1 << number;
                } else {
                    // A NaN leaves its group without a minimum and a maximum.
                    (extent.low[number], extent.high[number]) = (-FAR, FAR);
                }
            }
        }
        Self { axes, rows: extents, runs }
    }
}
