//! Search for many values among the same sorted items.
//!
//! A guide cuts the items' span into equal slots, and tells where each slot's items start. A binary
//! search then needs only as many steps as the fullest slot does.

use std::hint::select_unpredictable;

/// Searches that step together, so that one's wait for a load is another's work.
const BLOCK: usize = 128;
const SLOTS_AN_ITEM: usize = 4;

pub trait Item: Copy + PartialOrd {
    /// A float that never descends as the items ascend.
    fn roughly(self) -> f64;
}

impl Item for f64 {
    fn roughly(self) -> f64 {
        self
    }
}

impl Item for i64 {
    fn roughly(self) -> f64 {
        self as f64
    }
}

impl Item for i128 {
    fn roughly(self) -> f64 {
        self as f64
    }
}

impl Item for u64 {
    fn roughly(self) -> f64 {
        // Most CPUs convert only signed integers in one instruction.
        (self >> 1) as i64 as f64
    }
}

pub struct Search<T> {
    /// The items, and then copies of the last, so that no step leaves them.
    items: Vec<T>,
    count: usize,
    /// For each slot, the number of items in earlier slots.
    guide: Vec<u32>,
    origin: f64,
    slots_a_unit: f64,
    /// A power of two above the number of items in any slot.
    width: usize,
}

impl<T: Item> Search<T> {
    pub fn new(ascending: &[T]) -> Self {
        let [origin, end] = [ascending.first(), ascending.last()]
            .map(|item| item.map_or(0.0, |item| item.roughly()));
        let slots = SLOTS_AN_ITEM * ascending.len() + 1;
        let mut search = Self {
            items: ascending.to_vec(),
            count: ascending.len(),
            guide: vec![0; slots],
            origin,
            slots_a_unit: (slots as f64 / (end - origin)).min(f64::MAX),
            width: 1,
        };
        for &item in ascending {
            let slot = search.slot(item);
            search.guide[slot] += 1;
        }
        let (mut before, mut fullest) = (0, 0);
        for items in &mut search.guide {
            (*items, before, fullest) = (before, before + *items, fullest.max(*items));
        }
        search.width = (fullest as usize + 1).next_power_of_two();
        search.items.extend(ascending.last().into_iter().cycle().take(search.width));
        search
    }

    /// It never descends as the values ascend, however the floats round or overflow.
    #[inline(always)]
    fn slot(&self, value: T) -> usize {
        let slot = (value.roughly() - self.origin) * self.slots_a_unit;
        (slot as u32 as usize).min(self.guide.len() - 1)
    }

    /// Calls `found` with each value's position, and the number of items at or below the value.
    #[inline]
    pub fn map<R>(&self, values: &[T], mut found: impl FnMut(usize, usize) -> R) -> Vec<R> {
        let (mut results, mut counts) = (Vec::with_capacity(values.len()), [0; BLOCK]);
        for (start, block) in (0..).step_by(BLOCK).zip(values.chunks(BLOCK)) {
            let counts = &mut counts[..block.len()];
            for (count, &value) in counts.iter_mut().zip(block) {
                *count = self.guide[self.slot(value)] as usize;
            }
            for step in (0..self.width.ilog2()).rev().map(|bit| 1 << bit) {
                let items = &self.items[step - 1..];
                for (count, &value) in counts.iter_mut().zip(block) {
                    *count += select_unpredictable(items[*count] <= value, step, 0);
                }
            }
            let counts = counts.iter().enumerate();
            results.extend(counts.map(|(i, &count)| found(start + i, count.min(self.count))));
        }
        results
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: Item + std::fmt::Debug>(mut draw: impl FnMut() -> T) {
        for count in [0, 1, 2, 3, 30, 1000] {
            let mut items = Vec::from_iter((0..count).map(|_| draw()));
            items.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let values = Vec::from_iter((0..301).map(|_| draw()).chain(items.clone()));
            let expected = values.iter().map(|value| items.partition_point(|item| item <= value));
            let found = Search::new(&items).map(&values, |_, count| count);
            assert_eq!(found, Vec::from_iter(expected), "{items:?}");
        }
    }

    #[test]
    fn it_counts_as_a_plain_binary_search_does() {
        let mut random = fastrand::Rng::with_seed(1);
        check(|| random.u64(..) >> random.u32(0..64));
        check(|| i64::MAX - random.i64(0..50));
        check(|| random.i128(..));
        check(|| random.f64() * 360.0 - 180.0);
        let edges = [f64::MIN, f64::MAX, -0.0, 0.0, 5e-324, 1e-323, 1.0, f64::INFINITY];
        check(|| random.choice(edges).unwrap());
        check(|| random.choice(&edges[2..6]).copied().unwrap());
    }
}
