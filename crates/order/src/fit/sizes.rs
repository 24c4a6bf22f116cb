//! How large groups and leaves are, in sampled rows.

use crate::sample::Sample;

/// The share of the cap that the groups of a tree average, at least. Emptier groups would let
/// queries read fewer rows, but every query pays for each group's entry in the footer.
const FILL: f64 = 0.64;
/// Fewer sampled rows say too little about a leaf's size and box.
const SMALLEST_LEAF: f64 = 48.0;
/// A leaf that turns out to exceed the cap becomes two groups. This many standard errors of margin
/// make that rare.
const MARGIN: f64 = 1.5;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The most in a group.
    pub(super) cap: f64,
    /// A node with more is cut, if that helps.
    pub(super) leaf: f64,
    /// The most leaves of that size that the tree may need.
    pub(super) leaves: f64,
    /// Whether the sample is the whole table.
    pub(super) is_exact: bool,
}

impl Sizes {
    pub fn of_groups(sample: &Sample, group_rows: u64) -> Self {
        let (sampled_rows, rows) = (sample.rows.len(), sample.table_rows);
        let share = sampled_rows as f64 / rows.max(1) as f64;
        let cap = group_rows as f64 * share;
        let error = ((1.0 - share) * cap).sqrt();
        let leaf = if group_rows >= rows { cap } else { cap - MARGIN * error };
        let is_exact = sampled_rows as u64 == rows;
        Self { is_exact, ..Self::new(sampled_rows, cap, leaf, sampled_rows as f64 / (FILL * cap)) }
    }

    /// For Spark, which is to get this many shards, each with at most 1.25 times their mean.
    pub fn of_shards(sampled_rows: usize, shards: usize) -> Self {
        let mean = sampled_rows as f64 / shards as f64;
        Self::new(sampled_rows, mean, 1.2 * mean, shards as f64)
    }

    fn new(sampled_rows: usize, cap: f64, leaf: f64, leaves: f64) -> Self {
        if cap >= SMALLEST_LEAF.min(sampled_rows as f64) {
            return Self { cap, leaf: leaf.max(1.0), leaves, is_exact: false };
        }
        // A leaf's last group may be nearly empty, so a leaf must then hold several.
        let leaf = SMALLEST_LEAF.max(4.0 * cap);
        Self { cap, leaf, leaves: sampled_rows as f64 / (0.75 * leaf), is_exact: false }
    }

    /// The sample cannot show the box of a group of which it has only a few rows.
    pub(super) fn simulated_cap(&self) -> f64 {
        const FEWEST_ROWS: f64 = 16.0;
        self.cap.max(if self.is_exact { 1.0 } else { FEWEST_ROWS })
    }

    /// Whether predictions are for larger groups than these, and so too high.
    pub fn is_coarse(&self) -> bool {
        self.simulated_cap() > self.cap
    }

    /// How many groups these many simulated ones stand for.
    pub fn real_groups(&self, simulated: usize) -> u64 {
        (simulated as f64 * self.simulated_cap() / self.cap).round() as u64
    }

    pub(super) fn leaves_for(&self, rows: usize) -> f64 {
        (rows as f64 / self.leaf).ceil()
    }
}
