//! Queries and predicted groups among the ranks of a sample, for pictures and for random boxes.

use curvefold_base::Result;

use super::probes::{OPEN, probes};
use super::simulate::{Ends, Group, Simulator};
use super::sizes::Sizes;
use super::space::{FAR, Space};
use crate::order::Order;
use crate::queries::Queries;
use crate::ranks::{Rank, RankedAxis};
use crate::sample::{Sample, positions};
use crate::zones::{RankedZones, Span};

/// Up to `count` of the queries, each as a box with the least and greatest rank on each fitted axis.
pub fn examples(
    sample: &Sample,
    queries: &Queries,
    partition: usize,
    count: u64,
) -> Vec<Vec<[Rank; 2]>> {
    let space = Space::fitted(sample, queries);
    let (probes, _) = probes(queries, partition, &space);
    let example = |number: u64| {
        let cuboid = &probes[number as usize].boxes[0];
        let on_axis = |(axis, ranked): (usize, &RankedAxis)| {
            let rank = |run: f32, beyond| {
                ranked
                    .runs
                    .get(run as usize)
                    .filter(|_| run.abs() < OPEN)
                    .map_or(beyond, |run| run.rank)
            };
            let low = if cuboid.low[axis] <= -OPEN {
                Rank::MIN
            } else {
                rank(cuboid.low[axis].ceil(), Rank::MAX)
            };
            [low, rank(cuboid.high[axis].floor(), Rank::MAX)]
        };
        space.axes.iter().enumerate().map(on_axis).collect()
    };
    positions(probes.len() as u64, count).into_iter().map(example).collect()
}

impl RankedZones {
    /// The groups that a sort by all the sample's columns would give.
    pub fn predicted(sample: &Sample, order: &Order, sizes: Sizes) -> Result<Self> {
        let (space, rows) = (Space::new(&sample.ranked, sample.rows.len()), sample.rows.len());
        let simulator = Simulator { space: &space, sizes };
        let groups = match order.is_plain() {
            true => {
                simulator.groups(space.runs[0].iter().map(|&run| run.into()).collect(), Ends::Full)
            }
            false => simulator.groups(order.keys_of_sample(sample)?.words.to_vec(), Ends::Cells),
        };
        let spans = |(axis, ranked): (usize, &RankedAxis)| {
            let rank = |run: f32| ranked.runs[(run as usize).min(ranked.runs.len() - 1)].rank;
            let span = |group: &Group| match (group.extent.low[axis], group.extent.high[axis]) {
                (low, high) if low > high => Span::Empty,
                (_, FAR) => Span::Unknown,
                (low, high) => Span::Between { low: rank(low), high: rank(high) },
            };
            groups.iter().map(span).collect()
        };
        let spans = sample.ranked.iter().enumerate().map(spans).collect();
        let scaled = |group: &Group| {
            (group.rows as u128 * u128::from(sample.table_rows) / rows as u128) as u64
        };
        Ok(Self { rows: groups.iter().map(scaled).collect(), spans })
    }
}
