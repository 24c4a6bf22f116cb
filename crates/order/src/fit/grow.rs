//! Grows a tree on the sample, by the best cut of each node in turn.
//!
//! Some rows *cost* their number times the weight of the queries that meet their box. The box is
//! tight on all axes, so a cut on one column also helps those that go with it. The best cut saves the
//! most for the square root of its entropy: a lopsided one uses up less of the tree's depth.
//!
//! A node has a *budget* of leaves, which keeps the groups full. A cut may not need more than that,
//! and what the first side leaves unused goes to the second.

use std::collections::BTreeMap;

use curvefold_base::{Result, Watch};
use rayon::prelude::*;

use super::probes::{Literals, Probe};
use super::sizes::Sizes;
use super::space::{Extent, Space, TO_THE_CUT};
use crate::tree::{Cut, MAX_DEPTH, Tree};

/// The cuts that are tried on an axis: at quantiles, and at the bounds that queries use most.
const QUANTILES: usize = 16;
const BOUNDS: usize = 32;

pub struct Grown {
    pub(super) tree: Tree,
    /// For each leaf, the box that the cuts above it leave.
    pub(super) cells: Vec<Extent>,
    /// For each axis, the rows of the nodes that are cut on it.
    pub(super) use_of_axes: Vec<usize>,
}

pub(super) struct Grower<'a> {
    pub space: &'a Space<'a>,
    /// The first axes, which may be cut.
    pub axes: usize,
    pub literals: &'a Literals<'a>,
    pub sizes: Sizes,
    pub watch: &'a Watch,
}

struct Node<'a> {
    rows: &'a mut [u32],
    probes: Vec<&'a Probe>,
    cell: Extent,
    budget: f64,
    depth: u32,
}

/// The first side has the runs below `run`.
#[derive(Clone, Copy)]
struct Trial {
    axis: usize,
    run: u32,
    merit: f64,
}

impl Grower<'_> {
    pub fn grow(&self, probes: &[Probe]) -> Result<Grown> {
        let mut grown = Grown {
            tree: Tree(Vec::new()),
            cells: Vec::new(),
            use_of_axes: vec![0; self.space.axes.len()],
        };
        let (rows, probes) =
            (&mut Vec::from_iter(0..self.space.rows.len() as u32), probes.iter().collect());
        let root =
            Node { rows, probes, cell: Extent::EVERYTHING, budget: self.sizes.leaves, depth: 0 };
        self.add(root, &mut grown).map(|_| grown)
    }

    /// Gives the part of the budget that it used.
    fn add(&self, mut node: Node, grown: &mut Grown) -> Result<f64> {
        self.watch.check()?;
        let needed = self.sizes.leaves_for(node.rows.len());
        let best =
            (needed > 1.0 && node.depth < MAX_DEPTH).then(|| self.best_cut(&mut node)).flatten();
        let Some(Trial { axis, run, .. }) = best else {
            grown.tree.0.push(None);
            grown.cells.push(node.cell);
            // A curve cuts a large leaf into groups that are about two thirds full.
            return Ok(if needed > 1.0 {
                needed.max(node.rows.len() as f64 / self.sizes.leaf * 1.4)
            } else {
                1.0
            });
        };
        grown.tree.0.push(Some(Cut { axis, at: self.literals.cut_before(self.space, axis, run) }));
        grown.use_of_axes[axis] += node.rows.len();

        let Node { rows, probes, cell, budget, depth } = node;
        let (runs, total) = (&self.space.runs[axis], rows.len());
        rows.sort_by_key(|&row| runs[row as usize] >= run);
        let (first, second) =
            rows.split_at_mut(rows.partition_point(|&row| runs[row as usize] < run));
        let [first_needs, second_needs] =
            [first.len(), second.len()].map(|rows| self.sizes.leaves_for(rows));
        let spare =
            (budget - first_needs - second_needs).max(0.0) * first.len() as f64 / total as f64;
        let (mut below, mut above, depth) = (cell, cell, depth + 1);
        (below.high[axis], above.low[axis]) =
            (run as f32 - 1.0 + TO_THE_CUT, run as f32 - TO_THE_CUT);

        let first = Node {
            rows: first,
            probes: probes.clone(),
            cell: below,
            budget: first_needs + spare,
            depth,
        };
        let used = self.add(first, grown)?;
        Ok(used
            + self.add(
                Node { rows: second, probes, cell: above, budget: budget - used, depth },
                grown,
            )?)
    }

    /// Also drops the queries that miss the node.
    fn best_cut(&self, node: &mut Node) -> Option<Trial> {
        let extent = node
            .rows
            .iter()
            .fold(Extent::EMPTY, |all, &row| all.union(&self.space.rows[row as usize]));
        node.probes.retain(|probe| probe.meets(&extent));
        let trials =
            (0..self.axes).into_par_iter().filter_map(|axis| self.best_on(axis, node, &extent));
        trials.collect::<Vec<_>>().into_iter().reduce(better)
    }

    fn best_on(&self, axis: usize, node: &Node, extent: &Extent) -> Option<Trial> {
        let (cuts, runs) = (self.cuts_to_try(axis, node, extent), &self.space.runs[axis]);
        let mut bins = vec![(0, Extent::EMPTY); cuts.len() + 1];
        for &row in &*node.rows {
            let bin = &mut bins[cuts.partition_point(|&cut| cut <= runs[row as usize])];
            *bin = (bin.0 + 1, bin.1.union(&self.space.rows[row as usize]));
        }
        let firsts = sides(bins[..cuts.len()].iter(), &node.probes);
        let seconds = sides(bins[1..].iter().rev(), &node.probes);

        let (rows, weight) =
            (node.rows.len(), node.probes.iter().map(|probe| f64::from(probe.weight)).sum::<f64>());
        let budget = node.budget.max(self.sizes.leaves_for(rows));
        let trial = |((&run, first), second): ((&u32, &Side), &Side)| {
            let shares = [first.0, second.0].map(|side| side as f64 / rows as f64);
            let saving = shares[0] * (weight - first.1) + shares[1] * (weight - second.1);
            let entropy: f64 = shares.iter().map(|share| -share * share.log2()).sum();
            let is_allowed = first.0.min(second.0) > 0
                && self.sizes.leaves_for(first.0) + self.sizes.leaves_for(second.0) <= budget;
            (is_allowed && saving > 1e-6 * weight).then(|| Trial {
                axis,
                run,
                merit: saving / entropy.sqrt(),
            })
        };
        cuts.iter().zip(&firsts).zip(seconds.iter().rev()).filter_map(trial).reduce(better)
    }

    /// Ascending.
    fn cuts_to_try(&self, axis: usize, node: &Node, extent: &Extent) -> Vec<u32> {
        const ROWS_FOR_QUANTILES: usize = 2048;
        let some = node.rows.iter().step_by(node.rows.len().div_ceil(ROWS_FOR_QUANTILES));
        let mut runs = Vec::from_iter(some.map(|&row| self.space.runs[axis][row as usize]));
        runs.sort_unstable();
        // Cuts after a whole number of leaves, from either end, waste nothing of a tight budget.
        let leaf = self.sizes.leaf.floor() / node.rows.len() as f64;
        let whole = (1..4).flat_map(|leaves| [leaves as f64 * leaf, 1.0 - leaves as f64 * leaf]);
        let shares = (1..QUANTILES).map(|i| i as f64 / QUANTILES as f64).chain(whole);
        let quantiles = shares
            .filter(|share| (0.0..1.0).contains(share))
            .map(|share| runs[(share * runs.len() as f64) as usize]);
        // The rows of a frequent value can go to either side.
        let is_tied = |&run: &u32| {
            runs.partition_point(|&other| other <= run) - runs.partition_point(|&other| other < run)
                > 1
        };
        let mut cuts =
            Vec::from_iter(quantiles.flat_map(|run| [run, run + u32::from(is_tied(&run))]));

        let mut bounds = BTreeMap::<u32, f32>::new();
        let is_inside = |bound: &f32| {
            (extent.low[axis]..extent.high[axis]).contains(bound)
                && bound.abs() < self.space.rows.len() as f32
        };
        for probe in &node.probes {
            let own = probe.boxes.iter().flat_map(|cuboid| [cuboid.low[axis], cuboid.high[axis]]);
            own.filter(is_inside)
                .for_each(|bound| *bounds.entry(bound.ceil() as u32).or_default() += probe.weight);
        }
        // At even steps of weight, which finds every heavy bound and spreads over the light ones.
        let (step, mut passed) = (bounds.values().sum::<f32>() / BOUNDS as f32, 0.0);
        for (&run, weight) in &bounds {
            let before = passed;
            passed += weight;
            cuts.extend(
                (bounds.len() <= BOUNDS || (before / step).round() < (passed / step).round())
                    .then_some(run),
            );
        }
        cuts.extend(bounds.keys().next().into_iter().chain(bounds.keys().next_back()));
        let only_missing = self.space.axes[axis].runs.len() as u32;
        cuts.push(only_missing);
        cuts.retain(|&run| run <= only_missing);
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }
}

fn better(one: Trial, other: Trial) -> Trial {
    if other.merit > one.merit { other } else { one }
}

/// Some rows, and the weight of the queries that meet them.
type Side = (usize, f64);

/// For the first bin, the first two, and so on.
fn sides<'a>(bins: impl Iterator<Item = &'a (usize, Extent)>, probes: &[&Probe]) -> Vec<Side> {
    let growing = bins.scan((0, Extent::EMPTY), |all, bin| {
        *all = (all.0 + bin.0, all.1.union(&bin.1));
        Some(*all)
    });
    let growing = Vec::from_iter(growing);
    let mut arrivals = vec![0.0; growing.len() + 1];
    for probe in probes {
        // Those that do not test this axis mostly meet the first bin already.
        let is_everywhere = growing.first().is_some_and(|(_, extent)| probe.meets(extent));
        let first = if is_everywhere {
            0
        } else {
            growing.partition_point(|(_, extent)| !probe.meets(extent))
        };
        arrivals[first] += f64::from(probe.weight);
    }
    let weights = arrivals.into_iter().scan(0.0, |sum, more| {
        *sum += more;
        Some(*sum)
    });
    growing.iter().map(|(rows, _)| *rows).zip(weights).collect()
}
