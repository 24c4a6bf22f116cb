//! A query box, checked and placed on a curve.

use alloc::{format, vec, vec::Vec};
use core::{fmt::Debug, iter::FusedIterator, marker::PhantomData};

use super::any_tree::{AnyRuns, AnyTree};
use super::{capped, range::KeyRange, tree::Margins};
use crate::error::check_parameter;
use crate::number::check_type;
use crate::{Curve, Error, Key};

/// The most ranges in a `Vec`. It bounds the memory that a cover takes.
pub(crate) const MAX_RANGES: usize = 1 << 20;

/// Each axis on which a box wraps round doubles the work.
const MAX_WRAPS: usize = 4;

/// The cells of a query box on a curve, from [`Curve::region`] or
/// [`Grid::region`](crate::Grid::region).
#[derive(Clone, Debug)]
pub struct Region {
    pub(super) curve: Curve,
    pub(super) tree: AnyTree,
    /// No box if the query misses the grid, and several if it wraps. They are never adjacent.
    pub(super) boxes: Vec<Margins<u128>>,
    /// For a query of floats, the cells in which every point matches.
    pub(super) core: Option<Vec<Margins<u128>>>,
}

impl Curve {
    /// The cells from corner `lo` to corner `hi`, both included.
    ///
    /// On an axis listed in `wrap`, `lo` may exceed `hi`: the box then runs from `lo` to the
    /// last cell, and on from the first cell to `hi`.
    ///
    /// # Errors
    ///
    /// If a corner has the wrong length or lies outside the curve, `lo` exceeds `hi` on an axis that
    /// does not wrap or on more than four axes, or `wrap` lists an axis that does not exist.
    /// Also if the curve is [`gilbert`](Self::gilbert).
    pub fn region(&self, lo: &[u64], hi: &[u64], wrap: &[usize]) -> Result<Region, Error> {
        let tree = AnyTree::of(self)?;
        self.check_point(lo)?;
        self.check_point(hi)?;
        check_order(lo, hi, wrap)?;
        let sides = (0..self.axes()).map(|axis| match (lo[axis], hi[axis], self.last_on(axis)) {
            (lo, hi, _) if lo <= hi => Side::Span(lo, hi),
            (lo, hi, last) => Side::around(last, Side::Span(0, hi), Side::Span(lo, last)),
        });
        let boxes = boxes(&tree, &sides.collect::<Vec<_>>());
        Ok(Region { curve: *self, tree, boxes, core: None })
    }
}

impl Region {
    /// At most `max_ranges` ranges that hold every cell of the region, and few others.
    ///
    /// They are sorted, and no two touch. They start at the region's first key and end at its last,
    /// and they are its exact ranges if there are no more of those than `max_ranges`. Otherwise,
    /// which ranges are picked may change between releases. The work follows `max_ranges`, whatever
    /// the size of the box.
    ///
    /// # Errors
    ///
    /// If `max_ranges` is 0, `K` cannot hold every key, or the result would have more than 2^20
    /// ranges.
    pub fn ranges<K: Key>(&self, max_ranges: usize) -> Result<Vec<KeyRange<K>>, Error> {
        check_type::<K>(self.curve.key_bits())?;
        if max_ranges == 0 {
            return Err(Error::invalid("max_ranges must be at least 1; exact_ranges has no cap"));
        }
        let exact_fit = || self.tree.runs(&self.boxes, 0).nth(max_ranges.min(MAX_RANGES)).is_none();
        if max_ranges > capped::FINEST_CAP && exact_fit() {
            return Ok(ExactRanges::new(self).collect());
        }
        if max_ranges > MAX_RANGES {
            return Err(Error::invalid(format!(
                "the box has more than {MAX_RANGES} exact ranges, so it needs a cap of {MAX_RANGES} or less"
            )));
        }
        let mut ranges = self.tree.cover::<K>(&self.boxes, max_ranges);
        for range in &mut ranges {
            range.inside = range.inside && self.core_holds(range.cast());
        }
        Ok(ranges)
    }

    /// The ranges that hold the region's cells and no others, in order, found as they are asked
    /// for and in constant memory. Their number grows with the surface of the box.
    ///
    /// # Errors
    ///
    /// If `K` cannot hold every key.
    pub fn exact_ranges<K: Key>(&self) -> Result<ExactRanges<K>, Error> {
        check_type::<K>(self.curve.key_bits())?;
        Ok(ExactRanges::new(self))
    }

    /// The first key at or after `key` whose cell is in the region: where a scan of sorted keys
    /// should seek when it has left the box.
    ///
    /// ```
    /// let region = curvefold::Curve::hilbert(2, 5)?.region(&[3, 3], &[8, 10], &[])?;
    /// assert_eq!(region.next_key(11u64)?, Some(26));
    /// assert_eq!(region.next_key(230u64)?, None);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the key is negative or too large, or `K` cannot hold every key.
    pub fn next_key<K: Key>(&self, key: K) -> Result<Option<K>, Error> {
        check_type::<K>(self.curve.key_bits())?;
        Ok(self.tree.next_key(&self.boxes, self.curve.check_key(key)?).map(K::truncate))
    }

    /// Whether every point matches, in a range whose cells are all in the region.
    #[inline]
    fn core_holds(&self, range: KeyRange<u128>) -> bool {
        self.core.as_ref().is_none_or(|core| {
            let run = self.tree.runs(core, range.start).next();
            run.is_some_and(|run| run.start == range.start && run.end >= range.end)
        })
    }
}

/// The iterator that [`Region::exact_ranges`] and [`Curve::exact_ranges`] return.
#[derive(Clone, Debug)]
pub struct ExactRanges<K> {
    region: Region,
    runs: AnyRuns,
    key: PhantomData<K>,
}

impl<K> ExactRanges<K> {
    fn new(region: &Region) -> Self {
        let runs = region.tree.runs(&region.boxes, 0);
        Self { region: region.clone(), runs, key: PhantomData }
    }
}

impl<K: Key> Iterator for ExactRanges<K> {
    type Item = KeyRange<K>;

    fn next(&mut self) -> Option<Self::Item> {
        let run = self.runs.next()?;
        Some(KeyRange { inside: self.region.core_holds(run), ..run }.cast())
    }
}

impl<K: Key> FusedIterator for ExactRanges<K> {}

/// The cells that a box takes on one axis.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Empty,
    Span(u64, u64),
    /// Two spans, with at least one cell between them.
    Wrapped([(u64, u64); 2]),
}

impl Side {
    /// Joins a span at the start of an axis and one at its end, where its cell is `last`.
    pub fn around(last: u64, head: Self, tail: Self) -> Self {
        match (head, tail) {
            (Self::Span(_, hi), Self::Span(lo, _)) if lo.saturating_sub(hi) <= 1 => {
                Self::Span(0, last)
            }
            (Self::Span(first, hi), Self::Span(lo, last)) => {
                Self::Wrapped([(first, hi), (lo, last)])
            }
            (Self::Empty, only) | (only, _) => only,
        }
    }
}

/// One box for each choice of a span on every axis.
pub(super) fn boxes(tree: &AnyTree, sides: &[Side]) -> Vec<Margins<u128>> {
    if sides.iter().any(|side| matches!(side, Side::Empty)) {
        return vec![];
    }
    let wraps = |sides: &[Side]| sides.iter().filter(|s| matches!(s, Side::Wrapped(_))).count();
    let span = |choice: usize, axis: usize| match sides[axis] {
        Side::Span(lo, hi) => (lo, hi),
        Side::Wrapped(spans) => spans[choice >> wraps(&sides[..axis]) & 1],
        Side::Empty => unreachable!("an empty side has no boxes"),
    };
    (0..1 << wraps(sides)).map(|choice| tree.margins(|axis| span(choice, axis))).collect()
}

/// Checks that corners of the same length are in order, wherever the box may not wrap.
pub(super) fn check_order<T>(lo: &[T], hi: &[T], wrap: &[usize]) -> Result<(), Error>
where
    T: PartialOrd + Debug,
{
    for &axis in wrap {
        check_parameter("a wrapping axis", axis as u64, 0, lo.len() as u64 - 1)?;
    }
    let reversed = || (0..lo.len()).filter(|&axis| lo[axis] > hi[axis]);
    if let Some(axis) = reversed().find(|axis| !wrap.contains(axis)) {
        let (lo, hi) = (&lo[axis], &hi[axis]);
        return Err(Error::invalid(format!(
            "the box runs backwards on axis {axis}, from {lo:?} to {hi:?}, and that axis does not wrap"
        )));
    }
    check_parameter(
        "the number of axes on which a box wraps",
        reversed().count() as u64,
        0,
        MAX_WRAPS as u64,
    )
}
