//! The share of some zones' rows that each query cannot skip.

use std::array;
use std::ops::Range;

use curvefold_base::{Result, Watch, names};
use curvefold_sql::Condition;
use rayon::prelude::*;

use super::coded::{Code, Queries, Test};
use crate::ranks::{RankedAxis, comparable};
use crate::sample::{Sample, positions};
use crate::values::Axis;
use crate::zones::{Extents, Span, ZoneMap};

/// So many zones are tested at once, in loops that become vector instructions.
const BLOCK: usize = 64;

type Flags = [bool; BLOCK];

/// Row groups, or single rows that stand for others.
#[derive(Debug, Default)]
pub struct Zones {
    blocks: Vec<Block>,
    count: usize,
}

#[derive(Debug)]
struct Block {
    rows: [f64; BLOCK],
    /// Nothing is known of any further axes.
    axes: Vec<Spans>,
}

#[derive(Clone, Debug)]
struct Spans {
    lows: [Code; BLOCK],
    highs: [Code; BLOCK],
    has_values: Flags,
    is_wrapped: Flags,
    has_nulls: Flags,
}

/// Means over the queries, by how often each came.
#[derive(Clone, Debug)]
pub struct Shares {
    pub all: f64,
    /// For each of [`Queries::kinds`], with its number of queries.
    pub kinds: Vec<(u64, f64)>,
}

impl Zones {
    /// `spans` are for the first axes of the table's columns, each with whether it may have nulls.
    pub(crate) fn push(
        &mut self,
        queries: &Queries,
        partition: usize,
        rows: f64,
        spans: impl Iterator<Item = (Span, bool)>,
    ) {
        let of_partition = queries.partitions.iter().map(|codes| match codes[partition] {
            Some(code) => (Span::Between { low: code, high: code }, false),
            None => (Span::Empty, true),
        });
        let at = self.count % BLOCK;
        self.blocks.extend((at == 0).then(|| Block { rows: [0.0; BLOCK], axes: Vec::new() }));
        let block = &mut self.blocks[self.count / BLOCK];
        for (axis, (span, has_nulls)) in of_partition.chain(spans).enumerate() {
            if axis == block.axes.len() {
                block.axes.push(Spans::UNKNOWN);
            }
            let own = &mut block.axes[axis];
            own.has_nulls[at] = has_nulls;
            own.has_values[at] = !matches!(span, Span::Empty);
            own.is_wrapped[at] = matches!(span, Span::Wrapped { .. });
            if let Span::Between { low, high } | Span::Wrapped { low, high } = span {
                (own.lows[at], own.highs[at]) = (low, high);
            }
        }
        (block.rows[at], self.count) = (rows, self.count + 1);
    }

    /// Rows that have no statistics, but for their partition.
    pub fn add_unknown(&mut self, queries: &Queries, partition: usize, rows: u64) {
        self.push(queries, partition, rows as f64, std::iter::empty());
    }

    /// Statistics that cannot be compared with a column's type are not known.
    pub fn add_file(&mut self, queries: &Queries, partition: usize, file: &ZoneMap) {
        let names = Vec::from_iter(file.columns.iter().map(|(name, _)| name));
        let mut spans = Vec::new();
        for (column, axes) in queries.axes.columns() {
            let own = names::find(&names, &column.name()).ok().map(|i| &file.columns[i].1);
            for (number, axis) in axes.enumerate() {
                spans.push(match own.and_then(|own| own.get(number)) {
                    Some(extents) => coded(extents, queries, queries.partitions.len() + axis)
                        .unwrap_or_else(|_| vec![(Span::Unknown, true); file.rows.len()]),
                    None => vec![(Span::Empty, true); file.rows.len()],
                });
            }
        }
        for (group, &rows) in file.rows.iter().enumerate() {
            self.push(queries, partition, rows as f64, spans.iter().map(|axis| axis[group]));
        }
    }

    /// Adds the sampled rows of a `stretch` of the sampled table, of `all_rows` in all partitions.
    pub fn add_sample(
        &mut self,
        queries: &Queries,
        partition: usize,
        sample: &Sample,
        stretch: Range<u64>,
        all_rows: u64,
    ) {
        /// With very many queries, fewer rows give as good a mean.
        const COMPARISONS: usize = 1 << 31;
        let share = (stretch.end - stretch.start) as f64 / all_rows as f64;
        let wanted = (COMPARISONS / queries.ranges.max(1)).clamp(1 << 11, 1 << 16) as f64 * share;
        let [start, end] =
            [stretch.start, stretch.end].map(|edge| sample.rows.partition_point(|&row| row < edge));
        let chosen = positions((end - start) as u64, wanted.ceil() as u64);
        for &row in &chosen {
            let row = start + row as usize;
            let span = |(ranked, axis): (&RankedAxis, usize)| {
                let is_null = ranked.axis.is_null(row);
                // To most engines, NaN is above all numbers.
                let code =
                    ranked.axis.value(row).map_or(Code::MAX, |value| queries.code(axis, &value));
                (
                    if is_null { Span::Empty } else { Span::Between { low: code, high: code } },
                    is_null,
                )
            };
            let spans = sample.ranked.iter().zip(queries.partitions.len()..).map(span);
            self.push(queries, partition, share / chosen.len() as f64, spans);
        }
    }

    pub fn shares(&self, queries: &Queries, watch: &Watch) -> Result<Shares> {
        let sum = |block: &Block, kept: Flags| -> f64 {
            block.rows.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(rows, _)| rows).sum()
        };
        let total: f64 = self.blocks.iter().map(|block| sum(block, [true; BLOCK])).sum();
        let each = queries.all.par_iter().map(|query| {
            let kept = self.blocks.iter().map(|block| (block, block.kept(&query.condition)));
            let kept = kept.filter(|(_, kept)| *kept != [false; BLOCK]);
            let rows = kept.fold(0.0, |rows, (block, kept)| rows + sum(block, kept));
            watch.check().map(|()| rows / total.max(f64::MIN_POSITIVE))
        });
        let mut kinds = vec![(0, 0.0); queries.kinds.len()];
        for (query, share) in queries.all.iter().zip(each.collect::<Result<Vec<_>>>()?) {
            kinds[query.kind].0 += query.repeats;
            kinds[query.kind].1 += query.repeats as f64 * share;
        }
        let all = kinds.iter().map(|(_, sum)| sum).sum::<f64>() / queries.count() as f64;
        Ok(Shares {
            all,
            kinds: kinds.into_iter().map(|(count, sum)| (count, sum / count as f64)).collect(),
        })
    }
}

fn coded(extents: &Extents, queries: &Queries, axis: usize) -> Result<Vec<(Span, bool)>> {
    let [minima, maxima] =
        [&extents.minima, &extents.maxima].map(|bounds| comparable(bounds, &queries.types[axis]));
    let (minima, maxima) = (minima?, maxima?);
    let span = |group| {
        let code = |bounds: &Axis| bounds.value(group).map(|value| queries.code(axis, &value));
        (extents.span(group, code(&minima), code(&maxima)), extents.may_have_nulls[group])
    };
    Ok((0..extents.only_nulls.len()).map(span).collect())
}

impl Block {
    fn kept(&self, condition: &Condition<Test>) -> Flags {
        let (parts, needs_all) = match condition {
            Condition::Test(test) => {
                return self.axes.get(test.axis).map_or([true; BLOCK], |spans| spans.kept(test));
            }
            Condition::All(parts) => (parts, true),
            Condition::Any(parts) => (parts, false),
        };
        let mut kept = [needs_all; BLOCK];
        for part in parts {
            let own = self.kept(part);
            kept = array::from_fn(|i| if needs_all { kept[i] & own[i] } else { kept[i] | own[i] });
            if kept == [!needs_all; BLOCK] {
                break;
            }
        }
        kept
    }
}

impl Spans {
    const UNKNOWN: Self = Self {
        lows: [Code::MIN; BLOCK],
        highs: [Code::MAX; BLOCK],
        has_values: [true; BLOCK],
        is_wrapped: [false; BLOCK],
        has_nulls: [true; BLOCK],
    };

    fn kept(&self, test: &Test) -> Flags {
        const FEW_RANGES: usize = 16;
        let overlaps = |i: usize, [from, to]: [Code; 2]| {
            let (starts_in_time, lasts) = (self.lows[i] <= to, self.highs[i] >= from);
            ((starts_in_time & lasts) | (self.is_wrapped[i] & (starts_in_time | lasts)))
                & self.has_values[i]
        };
        let start = if test.passes_null { self.has_nulls } else { [false; BLOCK] };
        if test.ranges.len() <= FEW_RANGES {
            return test
                .ranges
                .iter()
                .fold(start, |kept, &range| array::from_fn(|i| kept[i] | overlaps(i, range)));
        }
        array::from_fn(|i| {
            let first = test.ranges.partition_point(|range| range[1] < self.lows[i]);
            self.is_wrapped[i] || test.ranges.get(first).is_some_and(|&range| overlaps(i, range))
        })
    }
}
