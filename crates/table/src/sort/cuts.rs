//! Cuts a sorted sample into a given number of partitions, at the edges of large curve cells.
//!
//! A stretch of several partitions is cut in two at the best edge in reach, and then each side is.
//! Every stretch keeps within a quarter of a mean partition above its even share, and a half below.
//! That bounds the partitions, and leaves every later cut a quarter of one to choose from.

use std::cmp::Reverse;

use super::keys::Mark;
use super::layout::cell_edge;

pub(super) struct Cuts<'a> {
    marks: &'a [Mark],
    partitions: usize,
    /// One column has no cells.
    is_plain: bool,
    /// The marks that a stretch may have over its share.
    excess: usize,
}

/// The partition of this number starts at this mark.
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

impl<'a> Cuts<'a> {
    pub fn new(marks: &'a [Mark], partitions: usize, is_plain: bool) -> Self {
        let partitions = partitions.max(1);
        Self { marks, partitions, is_plain, excess: marks.len() / partitions / 4 }
    }

    /// No partition has more marks, unless too many marks are equal.
    pub fn most_rows(&self) -> usize {
        self.marks.len().div_ceil(self.partitions) + self.excess
    }

    /// The least mark of each partition but the first, ascending.
    pub fn splitters(&self) -> Vec<Mark> {
        let mut splitters = Vec::new();
        let whole =
            (Cut { number: 0, at: 0 }, Cut { number: self.partitions, at: self.marks.len() });
        let mut stretches = if self.marks.is_empty() { Vec::new() } else { vec![whole] };
        while let Some((start, end)) = stretches.pop() {
            let reaches =
                (start.number + 1..end.number).map(|number| self.reach(start, number, end));
            let merit = |reach: &Reach| {
                let off_centre = (2 * reach.number).abs_diff(start.number + end.number);
                (self.edge(reach).map(u64::trailing_zeros), Reverse(off_centre))
            };
            let Some(best) = reaches.max_by_key(merit) else { continue };
            let splitter = self.splitter(&best);
            let at = self.marks.partition_point(|mark| *mark < splitter);
            let is_in_reach = (best.low..=best.high).contains(&at);
            let cut = Cut { number: best.number, at: if is_in_reach { at } else { best.even } };
            stretches.extend([(start, cut), (cut, end)]);
            splitters.push(splitter);
        }
        splitters.sort_unstable();
        splitters
    }

    fn reach(&self, start: Cut, number: usize, end: Cut) -> Reach {
        let share = |number: usize| number * self.marks.len() / self.partitions;
        // Where the cut would be if the side before it, or the side after it, had just its share.
        let by_left = start.at + share(number) - share(start.number);
        let by_right = (end.at + share(number)).saturating_sub(share(end.number));
        let (excess, deficit) = (self.excess, 2 * self.excess);
        let low = by_left.saturating_sub(deficit).max(by_right.saturating_sub(excess));
        let high = (by_left + excess).min(by_right + deficit);
        Reach { number, low, even: by_left.midpoint(by_right), high }
    }

    /// The marks on either side of the whole reach.
    fn ends(&self, reach: &Reach) -> (&Mark, &Mark) {
        (&self.marks[reach.low.saturating_sub(1)], &self.marks[reach.high])
    }

    fn edge(&self, reach: &Reach) -> Option<u64> {
        let (before, last) = self.ends(reach);
        cell_edge(before.word, last.word).filter(|_| !self.is_plain)
    }

    /// At a cell's edge, or else between two values, or else between two rows of one key.
    fn splitter(&self, reach: &Reach) -> Mark {
        if let Some(word) = self.edge(reach) {
            return Mark { word, tie: Box::default(), position: 0 };
        }
        let ((before, last), even) = (self.ends(reach), &self.marks[reach.even]);
        let has_key_of_before = |mark: &Mark| (mark.word, &mark.tie) == (before.word, &before.tie);
        if has_key_of_before(last) {
            return if even == before { last } else { even }.clone();
        }
        let next_value = &self.marks[self.marks[..=reach.high]
            .partition_point(|mark| mark < before || has_key_of_before(mark))];
        Mark { position: 0, ..even.max(next_value).clone() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sizes(marks: &[Mark], cuts: &Cuts) -> Vec<usize> {
        let splitters = cuts.splitters();
        let mut sizes = vec![0; cuts.partitions];
        for mark in marks {
            sizes[splitters.partition_point(|first| first <= mark)] += 1;
        }
        sizes
    }

    fn marks(words: impl IntoIterator<Item = u64>) -> Vec<Mark> {
        let mark = |(word, position)| Mark { word, tie: Box::default(), position };
        let mut marks = Vec::from_iter(words.into_iter().zip(0..).map(mark));
        marks.sort_unstable();
        marks
    }

    #[test]
    fn cuts_move_to_the_edges_of_cells() {
        let cells = [110, 85, 120, 85].into_iter().zip(0..);
        let marks =
            marks(cells.flat_map(|(rows, cell)| (0..rows).map(move |row| cell << 20 | row)));
        assert_eq!(sizes(&marks, &Cuts::new(&marks, 4, false)), [110, 85, 120, 85]);
        assert_eq!(sizes(&marks, &Cuts::new(&marks, 4, true)), [100; 4]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_partition_is_far_above_the_mean_however_skewed_the_keys(
            words in prop::collection::vec((any::<u64>(), 0..100u32), 0..600),
            partitions in 1..40usize,
            is_plain: bool,
        ) {
            let marks = marks(words.iter().map(|&(word, shift)| word.unbounded_shr(shift)));
            let cuts = Cuts::new(&marks, partitions, is_plain);
            let largest = sizes(&marks, &cuts).into_iter().max().unwrap_or(0);
            prop_assert!(largest <= cuts.most_rows());
            prop_assert!(largest as f64 <= 1.25 * marks.len() as f64 / partitions as f64 + 1.0);
        }
    }
}
