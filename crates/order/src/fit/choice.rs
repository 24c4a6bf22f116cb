//! The layouts that a sort with queries chooses among, and what each is predicted to read.

use std::cmp::Reverse;
use std::ops::Range;

use curvefold_base::{Result, Watch};
use rayon::prelude::*;

use super::grow::{Grower, Grown};
use super::moves::with_copies;
use super::probes::{Literals, Probe, probes};
use super::rivals::{Search, best_list};
use super::simulate::{Ends, Group, Simulator, cost};
use super::sizes::Sizes;
use super::space::{FAR, Space, TO_THE_CUT};
use crate::order::{MOST_LEXICAL_COLUMNS, Order, curve_words};
use crate::queries::{Code, Queries, Zones};
use crate::ranks::Run;
use crate::sample::Sample;
use crate::scale::{FINEST_BITS, Scale};
use crate::spec::OrderSpec;
use crate::zones::Span;

/// Each takes time for every row, and matters only where a leaf holds several groups.
const AXES_WITHIN_A_LEAF: usize = 4;

/// Columns go by their number in the sample.
#[derive(Clone)]
pub enum Layout {
    OrderBy(Vec<usize>),
    Curve(Vec<usize>),
    Tree(std::sync::Arc<Grown>),
}

pub struct Candidates {
    /// `None` if there is only a geometry to sort by.
    pub order_by: Option<Layout>,
    pub curve: Layout,
    pub tree: Layout,
    /// The one that reads least.
    pub best: Layout,
}

/// For one partition.
pub struct Fit<'a> {
    sample: &'a Sample,
    spec: &'a OrderSpec,
    queries: &'a Queries,
    partition: usize,
    sizes: Sizes,
    space: Space<'a>,
    probes: Vec<Probe>,
    literals: Literals<'a>,
    /// The axes of each column that may be cut.
    columns: Vec<Range<usize>>,
    /// By axis and then by row: the cell on a curve, with all the bits that one could use.
    cells: Vec<Vec<u32>>,
}

impl<'a> Fit<'a> {
    /// The sample has [`Queries::sampled_axes`], under any names.
    pub fn new(
        sample: &'a Sample,
        spec: &'a OrderSpec,
        queries: &'a Queries,
        partition: usize,
        sizes: Sizes,
    ) -> Result<Self> {
        let space = Space::fitted(sample, queries);
        let (probes, literals) = probes(queries, partition, &space);
        let columns =
            Vec::from_iter(sample.axes.columns().take(queries.cut_columns).map(|(_, axes)| axes));
        let axes = Vec::from_iter(
            columns
                .iter()
                .enumerate()
                .flat_map(|(column, axes)| axes.clone().map(move |axis| (column, axis))),
        );
        let cells = axes.into_par_iter().map(|(column, axis)| {
            let ranked = &sample.ranked[axis];
            Scale::fit(spec.scale_of(column), ranked).cells(&ranked.axis.values, FINEST_BITS)
        });
        let cells = cells.collect::<Result<_>>()?;
        Ok(Self {
            sample,
            spec,
            queries,
            partition,
            sizes,
            space,
            probes,
            literals,
            columns,
            cells,
        })
    }

    /// The [`order`](Self::order) of the layout that reads least.
    pub fn best_order(&self, watch: &Watch) -> Result<(Order, Sample)> {
        self.order(&match self.sizes.leaves_for(self.sample.rows.len()) <= 1.0 {
            true => self.tree(watch)?,
            false => self.candidates(watch)?.best,
        })
    }

    pub fn candidates(&self, watch: &Watch) -> Result<Candidates> {
        let cost = |layout: &Layout| {
            watch.check()?;
            Ok(cost(&self.groups(layout)?, &self.probes))
        };
        let all = Vec::from_iter(0..self.columns.len());
        let plain =
            Vec::from_iter(all.iter().copied().filter(|&column| self.columns[column].len() == 1));
        let is_long = |run: &Run| f64::from(run.counts[1] - run.counts[0]) > self.sizes.cap / 2.0;
        let has_ties =
            self.columns.iter().map(|axes| self.sample.ranked[axes.start].runs.iter().any(is_long));
        let has_ties = &Vec::from_iter(has_ties);
        let (tree, (order_by, curve)) = rayon::join(
            || self.tree(watch),
            || {
                let order_by =
                    best_list(&plain, MOST_LEXICAL_COLUMNS, Search::Lists { has_ties }, |list| {
                        cost(&Layout::OrderBy(list.into()))
                    });
                (
                    order_by,
                    best_list(&all, all.len(), Search::Sets, |list| {
                        cost(&Layout::Curve(list.into()))
                    }),
                )
            },
        );
        let (tree, order_by) = (tree?, order_by?.map(|(list, _)| Layout::OrderBy(list)));
        let curve = Layout::Curve(curve?.expect("there is a column to cut").0);

        // A table in one piece is judged just as a dry run reports it.
        let is_whole = self.queries.partitions.iter().all(|codes| codes.len() == 1);
        let final_cost = |layout: &Layout| {
            if !is_whole {
                return cost(layout);
            }
            let mut zones = Zones::default();
            self.predict(layout, &mut zones)?;
            Ok(zones.shares(self.queries, watch)?.all)
        };
        let mut best = (&tree, final_cost(&tree)?);
        for other in [&curve].into_iter().chain(&order_by) {
            best = std::cmp::min_by(best, (other, final_cost(other)?), |a, b| a.1.total_cmp(&b.1));
        }
        Ok(Candidates { best: best.0.clone(), order_by, curve, tree })
    }

    fn tree(&self, watch: &Watch) -> Result<Layout> {
        let Self { space, literals, sizes, .. } = self;
        let grower = Grower { space, axes: self.cells.len(), literals, sizes: *sizes, watch };
        let probes = match sizes.leaves_for(space.rows.len()) > 1.0 {
            true => with_copies(&self.probes, space),
            false => Vec::new(),
        };
        Ok(Layout::Tree(grower.grow(&probes)?.into()))
    }

    /// The order, and the part of the sample that has its columns.
    pub fn order(&self, layout: &Layout) -> Result<(Order, Sample)> {
        let columns = match layout {
            Layout::OrderBy(list) | Layout::Curve(list) => list.clone(),
            Layout::Tree(grown) => self.columns_of_tree(grown),
        };
        let scales = columns.iter().map(|&column| self.spec.scale_of(column)).collect();
        let (sample, spec) =
            (self.sample.select(&columns), OrderSpec { scales, ..self.spec.clone() });
        let order = match layout {
            Layout::OrderBy(list) if list.len() > 1 => Order::lexical(&sample),
            Layout::OrderBy(_) | Layout::Curve(_) => Order::fit(&spec, &sample),
            Layout::Tree(grown) => {
                let (axes, mut tree) = (self.axes_of(&columns), grown.tree.clone());
                for cut in tree.0.iter_mut().flatten() {
                    cut.axis = axes.iter().take_while(|&&axis| axis != cut.axis).count();
                }
                Order::of_tree(&spec, &sample, tree, sample.axes.within(AXES_WITHIN_A_LEAF).count())
            }
        };
        Ok((order?, sample))
    }

    fn axes_of(&self, columns: &[usize]) -> Vec<usize> {
        columns.iter().flat_map(|&column| self.columns[column].clone()).collect()
    }

    /// Those that it cuts most come first. Others are there only to order the rows within a leaf.
    fn columns_of_tree(&self, grown: &Grown) -> Vec<usize> {
        let used =
            |column: usize| grown.use_of_axes[self.columns[column].clone()].iter().sum::<usize>();
        let mut columns = Vec::from_iter(0..self.columns.len());
        columns.sort_by_key(|&column| Reverse(used(column)));
        let mut axes = 0;
        columns.retain(|&column| {
            axes += self.columns[column].len();
            used(column) > 0 || axes <= AXES_WITHIN_A_LEAF
        });
        columns
    }

    fn groups(&self, layout: &Layout) -> Result<Vec<Group>> {
        let (simulator, rows) =
            (Simulator { space: &self.space, sizes: self.sizes }, self.space.rows.len());
        Ok(match layout {
            Layout::Curve(list) if self.axes_of(list).len() > 1 => {
                let (axes, spec) = (self.axes_of(list), self.spec);
                let cells = |i: usize, bits| {
                    Ok(self.cells[axes[i]]
                        .iter()
                        .map(|cell| cell >> (FINEST_BITS - bits))
                        .collect())
                };
                let values =
                    Vec::from_iter(axes.iter().map(|&axis| &self.sample.ranked[axis].axis));
                simulator.groups(curve_words(spec.curve, &values, rows, cells)?, Ends::Cells)
            }
            Layout::OrderBy(list) | Layout::Curve(list) => {
                let mut words = vec![0; rows];
                for axis in self.axes_of(list) {
                    let count = self.space.axes[axis].runs.len() as u64 + 1;
                    words
                        .iter_mut()
                        .zip(&self.space.runs[axis])
                        .for_each(|(word, &run)| *word = *word * count + u64::from(run));
                }
                // Other tools do not keep equal rows in their order.
                if matches!(layout, Layout::OrderBy(_)) {
                    let mut random = fastrand::Rng::with_seed(0);
                    words.iter_mut().for_each(|word| *word = *word << 12 | random.u64(..1 << 12));
                }
                simulator.groups(words, Ends::Full)
            }
            Layout::Tree(grown) => {
                let (order, sample) = self.order(layout)?;
                let ends = Ends::Leaves(&order.leaf_starts(), &grown.cells);
                simulator.groups(order.keys_of_sample(&sample)?.words.to_vec(), ends)
            }
        })
    }

    /// Adds the groups that the layout would give, and returns how many there would be.
    pub fn predict(&self, layout: &Layout, zones: &mut Zones) -> Result<u64> {
        let (groups, queries) = (self.groups(layout)?, self.queries);
        let scale = self.sample.table_rows as f64 / self.space.rows.len() as f64;
        for Group { rows, extent } in &groups {
            let span = |(axis, stand_in): (usize, &Option<usize>)| {
                let Some(own) = *stand_in else { return (Span::Unknown, true) };
                let span = match (extent.low[own], extent.high[own]) {
                    (low, high) if low > high => Span::Empty,
                    (low, high) => Span::Between {
                        low: self.code(axis, own, low),
                        high: self.code(axis, own, high),
                    },
                };
                (span, extent.nulls >> own & 1 == 1)
            };
            let spans =
                queries.stand_ins.iter().enumerate().skip(queries.partitions.len()).map(span);
            zones.push(queries, self.partition, *rows as f64 * scale, spans);
        }
        Ok(self.sizes.real_groups(groups.len()))
    }

    /// The code on one of the queries' axes for the end of a group on the sample's `own`.
    fn code(&self, axis: usize, own: usize, end: f32) -> Code {
        if end.abs() >= FAR {
            return end as Code;
        }
        let cut = || self.literals.cut_before(&self.space, own, end.ceil() as u32);
        match (end.fract(), (end.fract() != 0.0).then(cut).flatten()) {
            (TO_THE_CUT, Some(cut)) => self.queries.code_below(axis, &cut),
            (_, Some(cut)) => self.queries.code(axis, &cut),
            _ => self.queries.code(axis, &self.space.axes[own].value_of_run(end as usize)),
        }
    }
}
