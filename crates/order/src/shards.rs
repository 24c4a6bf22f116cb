//! Chooses the keys that cut a table into a given number of shards, one for each of Spark's tasks.
//!
//! Equal shards would end in the middle of large curve cells, and so have large boxes. So each cut
//! may move a little from its even place in the sorted sample, to the edge of the largest cell
//! within its *reach*. The cut that finds the largest cell is made first, and then each side is cut
//! in the same way.
//!
//! The reach keeps any run of shards from having more than a quarter of a mean shard above its even
//! share, or half of one below. That bounds each shard, and still lets every later cut move.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::keys::{FullKey, cell_edge};

pub(super) struct Cuts<'a> {
    keys: &'a [FullKey],
    shards: usize,
    /// One column has no cells.
    is_plain: bool,
    /// The keys that a stretch may have over its share.
    excess: usize,
}

/// The shard of this number starts at this key.
#[derive(Clone, Copy)]
struct Cut {
    number: usize,
    at: usize,
}

/// A cut that may be anywhere from `low` to `high`, and is at `even` unless there is a better place.
struct Reach {
    number: usize,
    low: usize,
    even: usize,
    high: usize,
}

/// For each leaf of a tree, its least key, its part of the ascending `keys` and its number of shards.
/// Another order is one leaf.
pub(super) fn shards_of_leaves<'a>(
    keys: &'a [FullKey],
    leaf_starts: &[u64],
    shards: usize,
) -> Vec<(u64, &'a [FullKey], usize)> {
    if !(1..=shards).contains(&leaf_starts.len()) {
        return vec![(0, keys, shards)];
    }
    let edges = leaf_starts.iter().map(|&start| keys.partition_point(|key| key.word < start));
    let edges = Vec::from_iter(edges.chain([keys.len()]));
    let leaf = |(&start, edges): (&u64, &[usize])| (start, &keys[edges[0]..edges[1]], 1);
    let mut leaves = Vec::from_iter(leaf_starts.iter().zip(edges.windows(2)).map(leaf));
    let mut fullest = BinaryHeap::from_iter(leaves.iter().map(|leaf| leaf.1.len()).zip(0..));
    for _ in leaves.len()..shards {
        let Some((_, number)) = fullest.pop() else { break };
        let (_, keys, shards) = &mut leaves[number];
        *shards += 1;
        fullest.push((keys.len() / *shards, number));
    }
    leaves
}

impl<'a> Cuts<'a> {
    pub fn new(keys: &'a [FullKey], shards: usize, is_plain: bool) -> Self {
        let shards = shards.max(1);
        Self { keys, shards, is_plain, excess: keys.len() / shards / 4 }
    }

    /// No shard has more keys, unless too many keys are equal.
    pub fn most_rows(&self) -> usize {
        self.keys.len().div_ceil(self.shards) + self.excess
    }

    /// The least key of each shard but the first, ascending.
    pub fn splitters(&self) -> Vec<FullKey> {
        let mut splitters = Vec::new();
        let whole = (Cut { number: 0, at: 0 }, Cut { number: self.shards, at: self.keys.len() });
        let mut stretches = if self.keys.is_empty() { Vec::new() } else { vec![whole] };
        while let Some((start, end)) = stretches.pop() {
            let reaches =
                (start.number + 1..end.number).map(|number| self.reach(start, number, end));
            let merit = |reach: &Reach| {
                let off_centre = (2 * reach.number).abs_diff(start.number + end.number);
                (self.edge(reach).map(u64::trailing_zeros), Reverse(off_centre))
            };
            let Some(best) = reaches.max_by_key(merit) else { continue };
            let splitter = self.splitter(&best);
            let at = self.keys.partition_point(|key| *key < splitter);
            let is_in_reach = (best.low..=best.high).contains(&at);
            let cut = Cut { number: best.number, at: if is_in_reach { at } else { best.even } };
            stretches.extend([(start, cut), (cut, end)]);
            splitters.push(splitter);
        }
        splitters.sort_unstable();
        splitters
    }

    fn reach(&self, start: Cut, number: usize, end: Cut) -> Reach {
        let share = |number: usize| number * self.keys.len() / self.shards;
        // Where the cut would be if the side before it, or the side after it, had just its share.
        let by_left = start.at + share(number) - share(start.number);
        let by_right = (end.at + share(number)).saturating_sub(share(end.number));
        let (excess, deficit) = (self.excess, 2 * self.excess);
        let low = by_left.saturating_sub(deficit).max(by_right.saturating_sub(excess));
        let high = (by_left + excess).min(by_right + deficit);
        Reach { number, low, even: by_left.midpoint(by_right), high }
    }

    /// The keys on either side of the whole reach.
    fn ends(&self, reach: &Reach) -> (&FullKey, &FullKey) {
        (&self.keys[reach.low.saturating_sub(1)], &self.keys[reach.high])
    }

    fn edge(&self, reach: &Reach) -> Option<u64> {
        let (before, last) = self.ends(reach);
        cell_edge(before.word, last.word).filter(|_| !self.is_plain)
    }

    /// At a cell's edge, or else between two values, or else between two rows of one key.
    fn splitter(&self, reach: &Reach) -> FullKey {
        if let Some(word) = self.edge(reach) {
            return FullKey { word, tie: Box::default(), position: 0 };
        }
        let ((before, last), even) = (self.ends(reach), &self.keys[reach.even]);
        let has_key_of_before = |key: &FullKey| (key.word, &key.tie) == (before.word, &before.tie);
        if has_key_of_before(last) {
            return if even == before { last } else { even }.clone();
        }
        let next_value = &self.keys[self.keys[..=reach.high]
            .partition_point(|key| key < before || has_key_of_before(key))];
        FullKey { position: 0, ..even.max(next_value).clone() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sizes(keys: &[FullKey], cuts: &Cuts) -> Vec<usize> {
        let splitters = cuts.splitters();
        let mut sizes = vec![0; cuts.shards];
        for key in keys {
            sizes[splitters.partition_point(|first| first <= key)] += 1;
        }
        sizes
    }

    fn keys(words: impl IntoIterator<Item = u64>) -> Vec<FullKey> {
        let key = |(word, position)| FullKey { word, tie: Box::default(), position };
        let mut keys = Vec::from_iter(words.into_iter().zip(0..).map(key));
        keys.sort_unstable();
        keys
    }

    #[test]
    fn cuts_move_to_the_edges_of_cells() {
        let cells = [110, 85, 120, 85].into_iter().zip(0..);
        let keys = keys(cells.flat_map(|(rows, cell)| (0..rows).map(move |row| cell << 20 | row)));
        assert_eq!(sizes(&keys, &Cuts::new(&keys, 4, false)), [110, 85, 120, 85]);
        assert_eq!(sizes(&keys, &Cuts::new(&keys, 4, true)), [100; 4]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_shard_is_far_above_the_mean_however_skewed_the_keys(
            words in prop::collection::vec((any::<u64>(), 0..100u32), 0..600),
            shards in 1..40usize,
            is_plain: bool,
        ) {
            let keys = keys(words.iter().map(|&(word, shift)| word.unbounded_shr(shift)));
            let cuts = Cuts::new(&keys, shards, is_plain);
            let largest = sizes(&keys, &cuts).into_iter().max().unwrap_or(0);
            prop_assert!(largest <= cuts.most_rows());
            prop_assert!(largest as f64 <= 1.25 * keys.len() as f64 / shards as f64 + 1.0);
        }
    }
}
