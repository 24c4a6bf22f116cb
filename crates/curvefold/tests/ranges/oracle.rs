//! Seeded random boxes, their keys by brute force, and the one checker of covers.

use curvefold::{Curve, KeyRange, Region};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub type Range = (u128, u128);

pub struct Random(TestRng);

impl Random {
    pub fn new() -> Self {
        Self(TestRng::deterministic_rng(RngAlgorithm::XorShift))
    }

    pub fn up_to(&mut self, last: u64) -> u64 {
        (u128::from(self.0.next_u64()) % (u128::from(last) + 1)) as u64
    }

    /// A box with its corners anywhere.
    pub fn any_box(&mut self, curve: Curve) -> Query {
        let side = |last| {
            let (a, b) = (self.up_to(last), self.up_to(last));
            (a.min(b), a.max(b))
        };
        Query { curve, sides: last_cells(curve).into_iter().map(side).collect() }
    }

    /// A box of at most `cells` cells, often across a coarse boundary, which may wrap.
    pub fn small_box(&mut self, curve: Curve, mut cells: u64, may_wrap: bool) -> Query {
        let mut sides = vec![(0, 0); curve.axes()];
        let first_axis = self.up_to(curve.axes() as u64 - 1) as usize;
        for turn in 0..curve.axes() {
            let axis = (first_axis + turn) % curve.axes();
            let last = last_cells(curve)[axis];
            let longest = if turn + 1 < curve.axes() { 2 * cells.isqrt() } else { cells };
            let extra = self.up_to((longest.min(cells) - 1).min(last));
            cells /= extra + 1;
            let boundary = self.up_to(last) & last << self.up_to(last.ilog2().into());
            let anchor = if may_wrap && self.up_to(1) == 0 { 0 } else { boundary };
            let lo = anchor.wrapping_sub(self.up_to(extra)) & last;
            let lo = if may_wrap && turn < 4 { lo } else { lo.min(last - extra) };
            sides[axis] = (lo, lo.wrapping_add(extra) & last);
        }
        Query { curve, sides }
    }
}

pub fn curves(shapes: &[(usize, u32)]) -> Vec<Curve> {
    let both = |&(axes, bits)| [Curve::hilbert(axes, bits), Curve::morton(axes, bits)];
    shapes.iter().flat_map(both).map(Result::unwrap).collect()
}

/// Some curves with equal bits, and then a fixed set with unequal bits.
pub fn with_unequal(shapes: &[(usize, u32)]) -> Vec<Curve> {
    #[rustfmt::skip]
    const WIDTHS: &[&[u32]] = &[
        &[2, 5], &[6, 3], &[64, 63], &[2, 64], &[32, 12, 12], &[2, 4, 3], &[3, 2, 2, 5, 2],
        &[2, 9, 4, 4, 8, 3, 30, 2, 5, 6, 7, 2, 2, 20, 12, 12],
    ];
    [curves(shapes), unequal(WIDTHS)].concat()
}

pub fn unequal(widths: &[&[u32]]) -> Vec<Curve> {
    let both = |bits: &&[u32]| [Curve::hilbert_unequal(bits), Curve::morton_unequal(bits)];
    widths.iter().flat_map(both).map(Result::unwrap).collect()
}

pub fn last_cells(curve: Curve) -> Vec<u64> {
    curve.sides().map(|side| (side - 1) as u64).collect()
}

pub fn last_key(curve: Curve) -> u128 {
    u128::MAX >> (128 - curve.key_bits())
}

pub fn ends(ranges: impl IntoIterator<Item = KeyRange<u128>>) -> Vec<Range> {
    ranges.into_iter().map(|range| (range.start(), range.end())).collect()
}

#[derive(Debug)]
pub struct Query {
    pub curve: Curve,
    pub sides: Vec<(u64, u64)>,
}

impl Query {
    pub fn region(&self) -> Region {
        let (lo, hi): (Vec<_>, Vec<_>) = self.sides.iter().copied().unzip();
        self.curve.region(&lo, &hi, &Vec::from_iter(0..lo.len())).unwrap()
    }

    /// Encodes every cell, and joins consecutive keys.
    pub fn brute_force(&self) -> Vec<Range> {
        let mut cell: Vec<u64> = self.sides.iter().map(|side| side.0).collect();
        let last = last_cells(self.curve);
        let mut keys = vec![self.curve.encode::<u128>(&cell).unwrap()];
        while let Some(axis) = (0..cell.len()).find(|&axis| cell[axis] != self.sides[axis].1) {
            cell[axis] = cell[axis].wrapping_add(1) & last[axis];
            (0..axis).for_each(|earlier| cell[earlier] = self.sides[earlier].0);
            keys.push(self.curve.encode(&cell).unwrap());
        }
        keys.sort_unstable();
        keys.chunk_by(|a, b| b - a == 1).map(|run| (run[0], run[run.len() - 1])).collect()
    }

    /// Checks every promise of a capped cover, and returns its keys over the fewest possible.
    pub fn check_cover(&self, exact: &[Range], cap: usize) -> f64 {
        let ranges = self.region().ranges::<u128>(cap).unwrap();
        let cover = ends(ranges.iter().copied());
        let case = format!("{self:?}, at most {cap}");
        assert!((1..=cap).contains(&cover.len()), "{} ranges: {case}", cover.len());
        assert!(cover.iter().all(|range| range.0 <= range.1), "backwards: {case}");
        assert!(cover.windows(2).all(|pair| pair[0].1 + 1 < pair[1].0), "touching: {case}");
        let hull = |ranges: &[Range]| (ranges[0].0, ranges[ranges.len() - 1].1);
        assert_eq!(hull(&cover), hull(exact), "loose ends: {case}");
        assert!(exact.iter().all(|&run| holds(&cover, run)), "a cell is missed: {case}");
        for (range, &keys) in ranges.iter().zip(&cover) {
            assert_eq!(range.is_inside(), holds(exact, keys), "the flag of {keys:?}: {case}");
            assert!(meets(exact, keys), "{keys:?} holds no cell: {case}");
        }
        if exact.len() <= cap {
            assert_eq!(cover, exact, "not exact: {case}");
        }

        let mut gaps: Vec<u128> = exact.windows(2).map(|pair| pair[1].0 - pair[0].1 - 1).collect();
        gaps.sort_unstable();
        let closed: u128 = gaps[..exact.len().saturating_sub(cap)].iter().sum();
        size(&cover) / (size(exact) + closed as f64)
    }
}

/// The first of some sorted ranges that does not end before `key`.
pub fn range_from(ranges: &[Range], key: u128) -> Option<Range> {
    ranges.get(ranges.partition_point(|range| range.1 < key)).copied()
}

pub fn holds(ranges: &[Range], (start, end): Range) -> bool {
    range_from(ranges, end).is_some_and(|range| range.0 <= start)
}

fn meets(ranges: &[Range], (start, end): Range) -> bool {
    range_from(ranges, start).is_some_and(|range| range.0 <= end)
}

fn size(ranges: &[Range]) -> f64 {
    ranges.iter().map(|(start, end)| (end - start) as f64 + 1.0).sum()
}
