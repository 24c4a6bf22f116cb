//! From an array of points to columns of cells.

use std::iter::zip;
use std::sync::Arc;

use arrow_array::Float64Array;
use curvefold_base::Result;
use rayon::prelude::*;

use crate::ranks::RankedAxis;
use crate::sample;
use crate::scale::Scale;
use crate::spec::ScaleKind;
use crate::values::Values;

/// The values that one thread takes at a time.
const TASK_VALUES: usize = 1 << 16;
const SAMPLED_ROWS: u64 = 16_384;

/// A point in each row. A point with a NaN has no place.
#[derive(Clone, Copy)]
pub struct Points<'a, T> {
    pub values: &'a [T],
    /// At least one.
    pub axes: usize,
}

impl<'a, T: Copy + Into<f64> + Sync> Points<'a, T> {
    pub(super) fn rows(&self) -> usize {
        self.values.len() / self.axes
    }

    pub(super) fn row(&self, row: usize) -> &'a [T] {
        &self.values[row * self.axes..][..self.axes]
    }

    fn column(&self, axis: usize) -> impl Iterator<Item = f64> {
        self.values.chunks_exact(self.axes).map(move |point| point[axis].into())
    }

    pub(super) fn rows_with_nan(&self) -> impl Iterator<Item = usize> {
        (0..if has_nan(self.values) { self.rows() } else { 0 })
            .filter(move |&row| has_nan(self.row(row)))
    }

    /// The least and the greatest finite value on each axis, among the points that have a place.
    fn bounds(&self) -> Vec<(f64, f64)> {
        // Several rows side by side make a loop that vectorises, however few the axes.
        let lanes = self.axes * 64usize.div_ceil(self.axes);
        let of_task = |values: &[T]| {
            let (mut los, mut his) = (vec![f64::INFINITY; lanes], vec![f64::NEG_INFINITY; lanes]);
            let add = |values: &[T]| {
                for ((&value, lo), hi) in values.iter().zip(&mut los).zip(&mut his) {
                    // The product makes an infinity NaN, which no comparison picks.
                    let value = value.into() + 0.0 * value.into();
                    *lo = if value < *lo { value } else { *lo };
                    *hi = if value > *hi { value } else { *hi };
                }
            };
            match has_nan(values) {
                true => values.chunks(self.axes).filter(|point| !has_nan(point)).for_each(add),
                false => values.chunks(lanes).for_each(add),
            }
            Vec::from_iter(los.into_iter().zip(his))
        };
        let hull = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
        let tasks = self.values.par_chunks(TASK_VALUES.next_multiple_of(lanes)).map(of_task);
        let of_lanes = tasks.reduce_with(|a, b| zip(a, b).map(|(a, b)| hull(a, b)).collect());
        let mut bounds = vec![(f64::INFINITY, f64::NEG_INFINITY); self.axes];
        for (lane, ends) in of_lanes.into_iter().flatten().enumerate() {
            bounds[lane % self.axes] = hull(bounds[lane % self.axes], ends);
        }
        bounds
    }
}

fn has_nan<T: Copy + Into<f64>>(values: &[T]) -> bool {
    // Without an early exit, it vectorises.
    values.iter().fold(false, |any, &value| any | value.into().is_nan())
}

/// The axes on which the points differ, each with its scale. The others would only make the curve
/// leave the points' plane and come back.
pub(super) struct Scales(Vec<(usize, AxisScale)>);

enum AxisScale {
    /// Both are halved, so that no difference overflows.
    Linear {
        lo: f64,
        width: f64,
    },
    Rank(Scale),
}

impl Scales {
    pub fn fit<T: Copy + Into<f64> + Sync>(points: Points<T>, kind: ScaleKind) -> Result<Self> {
        let halved = |(axis, (lo, hi)): (usize, (f64, f64))| (axis, lo / 2.0, hi / 2.0 - lo / 2.0);
        let mut axes = Vec::from_iter(points.bounds().into_iter().enumerate().map(halved));
        axes.retain(|&(_, _, width)| width > 0.0);
        let widest = axes.iter().fold(0.0, |widest, &(_, _, width)| width.max(widest));
        let sampled = sample::positions(points.rows() as u64, SAMPLED_ROWS);
        let scale = |(axis, lo, width): (usize, f64, f64)| {
            let scale = match kind {
                ScaleKind::Isotropic => AxisScale::Linear { lo, width: widest },
                ScaleKind::Linear => AxisScale::Linear { lo, width },
                ScaleKind::Rank => {
                    let values = sampled.iter().map(|&row| points.row(row as usize)[axis].into());
                    let ranked = RankedAxis::new(Arc::new(Float64Array::from_iter_values(values)))?;
                    AxisScale::Rank(Scale::fit(kind, &ranked))
                }
            };
            Ok((axis, scale))
        };
        axes.into_par_iter().map(scale).collect::<Result<_>>().map(Self)
    }

    pub fn axes(&self) -> usize {
        self.0.len()
    }

    /// Fills a column for each axis, with cells of at most 31 bits. Fewer bits give their prefixes.
    pub fn cells<T: Copy + Into<f64> + Sync>(
        &self,
        points: Points<T>,
        bits: u32,
        columns: &mut Vec<Vec<u32>>,
    ) -> Result<()> {
        let (cells, last) = (f64::from(1u32 << bits), f64::from((1u32 << bits) - 1));
        columns.resize(self.axes(), Vec::new());
        for ((axis, scale), column) in self.0.iter().zip(columns) {
            match scale {
                &AxisScale::Linear { lo, width } => {
                    let factor = 1.0 / width.max(f64::MIN_POSITIVE);
                    // The cast takes a NaN, or what lies below the bounds, to 0.
                    let cell = |value: f64| {
                        let place = (value / 2.0 - lo) * factor * cells;
                        (if place > last { last } else { place }) as u32
                    };
                    column.clear();
                    column.extend(points.column(*axis).map(cell));
                }
                AxisScale::Rank(scale) => {
                    *column = scale.cells(&Values::Float(points.column(*axis).collect()), bits)?;
                }
            }
        }
        Ok(())
    }
}
