//! The least and greatest values of row groups, and where they fall among the ranks of a sample.

use std::ops::Range;

use arrow_array::ArrayRef;
use curvefold_base::{Result, names};

use crate::ranks::{Rank, RankedAxis};
use crate::sample::Sample;

/// The statistics of one file's groups, less those that hold no rows.
#[derive(Clone, Debug)]
pub struct ZoneMap {
    pub rows: Vec<u64>,
    /// The sort columns that the file has, by name, with the extents on each of their axes.
    pub columns: Vec<(String, Vec<Extents>)>,
}

/// One axis of some groups. A null is a bound that is not known.
#[derive(Clone, Debug)]
pub struct Extents {
    pub minima: ArrayRef,
    pub maxima: ArrayRef,
    /// The groups whose minimum is east of their maximum, across the antimeridian.
    pub wrapped: Vec<bool>,
    pub only_nulls: Vec<bool>,
    pub may_have_nulls: Vec<bool>,
}

impl Extents {
    /// A group's span, given the places of its minimum and maximum where those are known.
    pub(crate) fn span(&self, group: usize, low: Option<Rank>, high: Option<Rank>) -> Span {
        match (low, high) {
            (None, None) if self.only_nulls[group] => Span::Empty,
            (None, None) => Span::Unknown,
            (Some(low), Some(high)) if self.wrapped[group] => Span::Wrapped { low, high },
            _ => Span::Between { low: low.unwrap_or(Rank::MIN), high: high.unwrap_or(Rank::MAX) },
        }
    }
}

impl ZoneMap {
    pub fn bytes(&self) -> u64 {
        let bounds = self
            .columns
            .iter()
            .flat_map(|(_, axes)| axes)
            .flat_map(|extents| [&extents.minima, &extents.maxima]);
        bounds
            .map(|bounds| bounds.get_array_memory_size() + size_of_val(&*self.rows))
            .sum::<usize>() as u64
    }
}

/// What a row group's statistics admit on one axis: the ranks of the first sampled value at or
/// above its minimum and of the last at or below its maximum. For a group that lies between two
/// sampled values `low > high`, and only a box that holds both values overlaps it.
#[derive(Clone, Copy, Debug)]
pub enum Span {
    /// No usable statistics, so every box reads the group.
    Unknown,
    /// Only nulls, so no box reads it.
    Empty,
    Between {
        low: Rank,
        high: Rank,
    },
    /// Longitudes that cross the antimeridian: from `low` up, and from `high` down.
    Wrapped {
        low: Rank,
        high: Rank,
    },
}

impl Span {
    pub(crate) fn overlaps(self, from: Rank, to: Rank) -> bool {
        match self {
            Self::Unknown => true,
            Self::Empty => false,
            Self::Between { low, high } => low <= to && high >= from,
            Self::Wrapped { low, high } => low <= to || high >= from,
        }
    }
}

#[derive(Debug)]
pub struct RankedZones {
    pub rows: Vec<u64>,
    /// By axis, and then by group.
    pub spans: Vec<Vec<Span>>,
}

impl RankedZones {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a ZoneMap>, sample: &Sample) -> Result<Self> {
        let (mut rows, mut spans) = (Vec::new(), vec![Vec::new(); sample.ranked.len()]);
        for file in files {
            rows.extend(&file.rows);
            let own = sample.axes.columns().flat_map(|(column, axes)| {
                let names = Vec::from_iter(file.columns.iter().map(|(name, _)| name));
                let own = names::find(&names, &column.name()).ok().map(|i| &file.columns[i].1);
                (0..axes.len()).map(move |axis| own?.get(axis))
            });
            for ((spans, axis), extents) in spans.iter_mut().zip(&sample.ranked).zip(own) {
                let Some(extents) = extents else {
                    spans.resize(rows.len(), Span::Empty);
                    continue;
                };
                let lows = axis.at_or_above(&extents.minima)?;
                let highs = axis.at_or_below(&extents.maxima)?;
                spans.extend((0..lows.len()).map(|i| extents.span(i, lows[i], highs[i])));
            }
        }
        Ok(Self { rows, spans })
    }

    /// The groups that the sampled table would have, if it were cut as it stands into these sizes.
    pub fn of_sample(rows: &[u64], sample: &Sample) -> Self {
        let total: u128 = rows.iter().copied().map(u128::from).sum();
        let spans = |RankedAxis { ranks, .. }: &RankedAxis| {
            let mut passed = 0;
            let spans = rows.iter().map(|&rows| {
                let start = (passed * ranks.len() as u128 / total) as usize;
                passed += u128::from(rows);
                let end = (passed * ranks.len() as u128).div_ceil(total) as usize;
                let held = ranks[start..end].iter().flatten();
                let ends = held.clone().min().zip(held.max());
                ends.map_or(Span::Empty, |(&low, &high)| Span::Between { low, high })
            });
            spans.collect()
        };
        Self { rows: rows.to_vec(), spans: sample.ranked.iter().map(spans).collect() }
    }

    pub fn without_statistics(&self, axes: Range<usize>) -> usize {
        let spans = &self.spans[axes];
        let is_unknown = |&group: &usize| spans.iter().any(|s| matches!(s[group], Span::Unknown));
        (0..self.rows.len()).filter(is_unknown).count()
    }

    /// The mean share of the table that is in the group of a random row.
    pub fn share_around_a_row(&self) -> f64 {
        let rows = || self.rows.iter().map(|&rows| rows as f64);
        rows().map(|rows| rows * rows).sum::<f64>() / rows().sum::<f64>().powi(2)
    }
}
