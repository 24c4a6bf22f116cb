//! Guesses tomorrow's queries, by moving copies of the log's to other sampled rows.
//!
//! A tree that saw only the log would wrap its leaves round those very boxes. But some bounds never
//! change, as in `status = 'open'`. So a kind of query moves on an axis only as often as its ranges
//! there came just once, which estimates how often the next will be new (Good and Turing). A range
//! keeps its size, and stays in the region that the kind has covered. A lone bound, as in `x > 5`,
//! moves only a little, as it also decides how much the query selects.

use std::collections::{BTreeMap, BTreeSet};

use super::probes::{Cuboid, OPEN, Probe};
use super::space::Space;
use crate::ranks::RankedAxis;
use crate::values::Value;

/// The queries and their copies come to about this many.
const VERSIONS: usize = 6000;
/// The rows that are drawn in search of one that suits a copy.
const TRIES: usize = 64;
/// A lone bound moves by up to this many times the mean gap between those of its kind.
const GAPS: f32 = 4.0;

/// How one kind of query varies on one axis.
#[derive(Clone, Copy, Default)]
struct Habit {
    novelty: f32,
    /// The least and the greatest of its bounds, and the mean gap between its ranges, in runs.
    region: [f32; 2],
    gap: Option<f32>,
}

pub(super) fn with_copies(probes: &[Probe], space: &Space) -> Vec<Probe> {
    let (habits, numbers) =
        (habits(probes, space.axes.len()), Vec::from_iter(space.axes.iter().map(numbers)));
    let (mut all, mut random) = (Vec::new(), fastrand::Rng::with_seed(0));
    let versions = VERSIONS.div_ceil(probes.len().max(1));
    for probe in probes {
        let (habits, weight, mut unmoved) =
            (&habits[&probe.kind], probe.weight / versions as f32, 1.0);
        for _ in 1..versions {
            // One draw for all axes, so that a box's x and y move together.
            let draw = random.f32();
            let moved = |cuboid: &Cuboid| {
                let axes = (0..habits.len()).filter(|&axis| draw < habits[axis].novelty);
                let (closed, open): (Vec<_>, Vec<_>) =
                    axes.partition(|&axis| cuboid.is_closed(axis));
                let row = suitable_row(cuboid, &closed, habits, space, &mut random);
                let mut copy =
                    row.map_or(*cuboid, |row| centred(*cuboid, &closed, row, space, &numbers));
                for axis in open {
                    let step =
                        ((2.0 * random.f32() - 1.0) * GAPS * habits[axis].gap.unwrap_or(0.0))
                            .round();
                    let bounds = [&mut copy.low[axis], &mut copy.high[axis]];
                    bounds
                        .into_iter()
                        .filter(|bound| bound.abs() < OPEN)
                        .for_each(|bound| *bound += step);
                }
                copy
            };
            match Vec::from_iter(probe.boxes.iter().map(moved)) {
                same if same == probe.boxes => unmoved += 1.0,
                boxes => all.push(Probe { boxes, weight, kind: probe.kind }),
            }
        }
        all.push(Probe { weight: weight * unmoved, ..probe.clone() });
    }
    all
}

fn habits(probes: &[Probe], axes: usize) -> BTreeMap<usize, Vec<Habit>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    probes.iter().for_each(|probe| kinds.entry(probe.kind).or_default().push(probe));
    let habits = |(kind, alike): (usize, Vec<_>)| {
        (kind, (0..axes).map(|axis| habit(&alike, axis)).collect())
    };
    kinds.into_iter().map(habits).collect()
}

fn habit(alike: &[&Probe], axis: usize) -> Habit {
    let (mut ranges, mut low, mut high) = (BTreeMap::<_, f32>::new(), f32::MAX, f32::MIN);
    for probe in alike {
        let mut own = BTreeSet::new();
        for cuboid in &probe.boxes {
            for bound in
                [cuboid.low[axis], cuboid.high[axis]].into_iter().filter(|bound| bound.abs() < OPEN)
            {
                (low, high) = (low.min(bound), high.max(bound));
                own.insert(cuboid.numbers[axis].map(f64::to_bits));
            }
        }
        own.into_iter()
            .for_each(|range| *ranges.entry(range).or_default() += probe.weight.max(1.0));
    }
    let once = ranges.values().filter(|&&count| count == 1.0).count() as f32;
    let gap = (ranges.len() > 1).then(|| (high - low) / (ranges.len() - 1) as f32);
    Habit { novelty: once / ranges.values().sum::<f32>().max(1.0), region: [low, high], gap }
}

/// One that is in the kind's region on the `moving` axes and, if possible, in the box on the others.
fn suitable_row(
    cuboid: &Cuboid,
    moving: &[usize],
    habits: &[Habit],
    space: &Space,
    random: &mut fastrand::Rng,
) -> Option<usize> {
    let (mut rest, mut second_best) = (*cuboid, None);
    for &axis in moving {
        (rest.low[axis], rest.high[axis]) = (f32::NEG_INFINITY, f32::INFINITY);
    }
    for _ in 0..if moving.is_empty() { 0 } else { TRIES } {
        let row = random.usize(..space.rows.len());
        let is_in_region = |&axis: &usize| {
            // The next may lie as far outside the others as those lie apart.
            let (Habit { region: [low, high], .. }, gap) =
                (habits[axis], habits[axis].gap.unwrap_or(OPEN));
            space.axes[axis].ranks[row].is_some()
                && (low - gap..=high + gap).contains(&space.rows[row].low[axis])
        };
        if moving.iter().all(is_in_region) {
            if rest.meets(&space.rows[row]) {
                return Some(row);
            }
            second_best = Some(row);
        }
    }
    second_best
}

fn centred(
    mut cuboid: Cuboid,
    axes: &[usize],
    row: usize,
    space: &Space,
    numbers: &[Vec<f64>],
) -> Cuboid {
    for &axis in axes {
        let (run, numbers) = (space.runs[axis][row] as usize, &numbers[axis]);
        let reach = (cuboid.numbers[axis][1] - cuboid.numbers[axis][0]) / 2.0;
        let first = numbers[..run].partition_point(|&number| number < numbers[run] - reach);
        let more = numbers[run + 1..].partition_point(|&number| number <= numbers[run] + reach);
        (cuboid.low[axis], cuboid.high[axis]) = (first as f32 - 0.5, (run + more) as f32 + 0.5);
    }
    cuboid
}

/// Each run's value as a number. Strings have no distances, so they count runs.
fn numbers(axis: &RankedAxis) -> Vec<f64> {
    let number = |run| match axis.value_of_run(run) {
        Value::Integer(whole) => whole as f64,
        Value::Float(float) => float,
        Value::Bytes(_) => run as f64,
    };
    (0..axis.runs.len()).map(number).collect()
}
