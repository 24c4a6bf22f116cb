//! Queries, as boxes among the ranks of a sample, and the share of a table that they read.

use std::ops::Range;

use rayon::prelude::*;

use crate::ranks::{FULL_RANK, Rank, RankedAxis};
use crate::sample::{Sample, one_from_each_stretch};
use crate::zones::RankedZones;

const BOXES: usize = 1000;
const ROWS_IN_A_BOX: f64 = 128.0;
const SEED: u64 = 0xb0c5;

#[derive(Debug)]
struct Square {
    centre: Vec<Rank>,
    radius: Rank,
}

/// Seeded boxes, each centred on a sampled row and equally wide on every axis.
#[derive(Debug)]
pub struct Workload {
    /// The axes that the boxes bound.
    axes: Range<usize>,
    squares: Vec<Square>,
    /// The mean share of rows inside a box. Ties and nulls move it from the share asked for.
    pub matched: f64,
}

impl Workload {
    /// The smallest boxes that hold `share` of the sample; `None` if each row lacks a value.
    pub fn draw(sample: &Sample, axes: Range<usize>, share: f64) -> Option<Self> {
        let sample = &sample.ranked[axes.clone()];
        let sampled = sample.first()?.ranks.len();
        let points = Points::complete_rows(sample)?;
        let mut random = fastrand::Rng::with_seed(SEED);
        let centres = points.spread(BOXES, &mut random);
        let wanted = (share * sampled as f64).clamp(1.0, points.len() as f64);
        // A large box is sized as well by some of the rows, in a fraction of the time.
        let kept = (points.len() as f64 * ROWS_IN_A_BOX / wanted) as usize;
        let counted = points.spread(kept, &mut random);
        let rows_per_point = points.len() as f64 / counted.len() as f64;
        let wanted = ((wanted / rows_per_point).round() as usize).min(counted.len());

        let (squares, held): (Vec<Square>, Vec<usize>) = (0..centres.len())
            .into_par_iter()
            .map_init(Vec::new, |scratch, i| counted.square_around(centres.at(i), wanted, scratch))
            .unzip();
        let held = held.iter().sum::<usize>() as f64 * rows_per_point;
        let matched = held / (squares.len() * sampled) as f64;
        Some(Self { axes, squares, matched })
    }

    /// The mean share of rows in the groups that a box overlaps.
    pub fn share_read(&self, zones: &RankedZones) -> f64 {
        let (spans, group_rows) = (&zones.spans[self.axes.clone()], &zones.rows);
        let rows_read = |Square { centre, radius }: &Square| -> u128 {
            let is_read = |&group: &usize| {
                let mut axes = spans.iter().zip(centre);
                axes.all(|(spans, at)| spans[group].overlaps(at - radius, at + radius))
            };
            (0..group_rows.len()).filter(is_read).map(|group| u128::from(group_rows[group])).sum()
        };
        let read: u128 = self.squares.par_iter().map(rows_read).sum();
        let rows: u128 = group_rows.iter().copied().map(u128::from).sum();
        read as f64 / (rows * self.squares.len() as u128) as f64
    }
}

/// The rows that have a value on every axis, in the order of the first axis.
struct Points {
    axes: Vec<Vec<Rank>>,
}

impl Points {
    fn complete_rows(sample: &[RankedAxis]) -> Option<Self> {
        let sample: Vec<_> = sample.iter().map(|axis| &axis.ranks[..]).collect();
        let is_complete = |&row: &usize| sample.iter().all(|axis| axis[row].is_some());
        let mut rows: Vec<usize> = (0..sample[0].len()).filter(is_complete).collect();
        // Ties go by the other axes, so that the boxes depend on the rows and not on their order.
        let ranks = |row: usize| sample.iter().map(move |axis| axis[row]);
        rows.sort_unstable_by(|&a, &b| ranks(a).cmp(ranks(b)));
        let gather = |axis: &&[Option<Rank>]| rows.iter().filter_map(|&row| axis[row]).collect();
        (!rows.is_empty()).then(|| Self { axes: sample.iter().map(gather).collect() })
    }

    fn len(&self) -> usize {
        self.axes[0].len()
    }

    fn at(&self, row: usize) -> Vec<Rank> {
        self.axes.iter().map(|axis| axis[row]).collect()
    }

    /// At most `count` of the points, one from each stretch, which varies less than free draws do.
    fn spread(&self, count: usize, random: &mut fastrand::Rng) -> Self {
        let rows = one_from_each_stretch(self.len() as u64, count as u64, random);
        let gather = |axis: &Vec<Rank>| rows.iter().map(|&row| axis[row as usize]).collect();
        Self { axes: self.axes.iter().map(gather).collect() }
    }

    /// The smallest square that holds `wanted` points, and how many it does hold.
    fn square_around(
        &self,
        centre: Vec<Rank>,
        wanted: usize,
        scratch: &mut Vec<Rank>,
    ) -> (Square, usize) {
        // Start a little beyond the radius that evenly spread rows would need.
        let volume = 1.5 * wanted as f64 / self.len() as f64;
        let side = volume.powf(1.0 / self.axes.len() as f64);
        let mut reach = (side / 2.0 * f64::from(FULL_RANK)) as Rank + 1;
        loop {
            self.distances_within(&centre, reach, scratch);
            if scratch.len() >= wanted {
                let radius = *scratch.select_nth_unstable(wanted - 1).1;
                let held = scratch.iter().filter(|&&distance| distance <= radius).count();
                return (Square { centre, radius }, held);
            }
            reach += reach / 2 + 1;
        }
    }

    /// Each row's largest distance from `centre` on any axis, for those no further than `reach`.
    fn distances_within(&self, centre: &[Rank], reach: Rank, distances: &mut Vec<Rank>) {
        let start = self.axes[0].partition_point(|&rank| rank < centre[0] - reach);
        let end = self.axes[0].partition_point(|&rank| rank <= centre[0] + reach);
        distances.clear();
        distances.resize(end - start, 0);
        for (axis, at) in self.axes.iter().zip(centre) {
            for (distance, rank) in distances.iter_mut().zip(&axis[start..end]) {
                *distance = (rank - at).abs().max(*distance);
            }
        }
        distances.retain(|&distance| distance <= reach);
    }
}
