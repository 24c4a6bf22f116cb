//! The box around the rows of some files, as far as their statistics tell.

use arrow_schema::DataType;
use curvefold_order::ZoneMap;
use curvefold_order::zones::Extents;

use crate::format::extremes::extremes;

/// It lacks the axes on which nothing is known.
#[derive(Clone, Default)]
pub struct Hull(Vec<Interval>);

#[derive(Clone)]
struct Interval {
    /// The column, its axis, and the type in which the bounds can be compared.
    axis: (String, usize, DataType),
    /// Their bytes are in the order of their values.
    low: Vec<u8>,
    high: Vec<u8>,
}

impl Hull {
    pub fn of(zones: &ZoneMap) -> Self {
        let axes = zones.columns.iter().flat_map(|(name, axes)| {
            axes.iter().enumerate().filter_map(|(axis, extents)| Interval::of(name, axis, extents))
        });
        Self(axes.collect())
    }

    pub fn union(self, other: &Self) -> Self {
        let joined = self.0.into_iter().filter_map(|Interval { axis, low, high }| {
            let theirs = other.on(&axis)?;
            Some(Interval {
                axis,
                low: low.min(theirs.low.clone()),
                high: high.max(theirs.high.clone()),
            })
        });
        Self(joined.collect())
    }

    pub fn is_apart_from(&self, other: &Self) -> bool {
        self.0.iter().any(|ours| {
            other
                .on(&ours.axis)
                .is_some_and(|theirs| ours.high < theirs.low || theirs.high < ours.low)
        })
    }

    fn on(&self, axis: &(String, usize, DataType)) -> Option<&Interval> {
        self.0.iter().find(|interval| interval.axis == *axis)
    }
}

impl Interval {
    fn of(name: &str, axis: usize, extents: &Extents) -> Option<Self> {
        let [(low, _), (high, _)] = extremes(extents)?;
        Some(Self { axis: (name.into(), axis, extents.minima.data_type().clone()), low, high })
    }
}
