//! A sample that depends on a table's rows alone, and not on how they are stored or read.
//!
//! It keeps the centres of geometries and the prefixes of text, so long values cost it few rows.

use std::ops::Range;
use std::sync::Mutex;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch, UInt64Array};
use arrow_schema::SchemaRef;
use arrow_select::{concat::concat, filter::filter, take::take_record_batch};
use curvefold_base::Result;
use curvefold_base::threads::lock;
use rayon::prelude::*;

use crate::axes::Axes;
use crate::ranks::{RankedAxis, shortened};
use crate::size;

const ROWS: u64 = 65_536;
/// A larger sample is halved until it fits. This holds all rows of eight axes of 128-bit numbers.
const BYTES: usize = 9 << 20;

/// One row, chosen by a fixed seed, from each of `count` equal stretches of the rows.
pub fn positions(rows: u64, count: u64) -> Vec<u64> {
    one_from_each_stretch(rows, count, &mut fastrand::Rng::with_seed(0))
}

/// Cuts `0..total` into `count` equal stretches, or fewer if it is shorter, and draws from each.
pub fn one_from_each_stretch(total: u64, count: u64, random: &mut fastrand::Rng) -> Vec<u64> {
    let count = count.min(total);
    let edge = |stretch: u64| (u128::from(total) * u128::from(stretch) / u128::from(count)) as u64;
    (0..count).map(|stretch| random.u64(edge(stretch)..edge(stretch + 1))).collect()
}

#[derive(Debug)]
pub struct Sample {
    pub axes: Axes,
    /// One for each axis.
    pub ranked: Vec<RankedAxis>,
    /// The rows' positions in the table, ascending.
    pub rows: Vec<u64>,
    pub table_rows: u64,
}

impl Sample {
    /// The same rows, with the columns of these numbers.
    pub fn select(&self, columns: &[usize]) -> Self {
        let all = Vec::from_iter(self.axes.columns());
        let axes = columns.iter().flat_map(|&column| all[column].1.clone());
        Self {
            axes: Axes(columns.iter().map(|&column| all[column].0.clone()).collect()),
            ranked: axes.map(|axis| self.ranked[axis].clone()).collect(),
            rows: self.rows.clone(),
            table_rows: self.table_rows,
        }
    }

    pub fn of_batches(axes: Axes, schema: &SchemaRef, batches: &[RecordBatch]) -> Result<Self> {
        let rows = |batch: &RecordBatch| batch.num_rows() as u64;
        let (sampler, mut start) = (Sampler::new(axes, schema, batches.iter().map(rows).sum())?, 0);
        for batch in batches {
            sampler.draw(start..start + rows(batch), |wanted| {
                Ok([Ok(take_record_batch(batch, &UInt64Array::from(wanted.to_vec()))?)])
            })?;
            start += rows(batch);
        }
        sampler.finish()
    }
}

/// Collects a sample from stretches of a table, in any order and on any threads.
pub struct Sampler {
    axes: Axes,
    /// The chosen rows' positions in the table. A row's index here is its number.
    positions: Vec<u64>,
    table_rows: u64,
    drawn: Mutex<Drawn>,
}

/// Holds the rows whose number is a multiple of `step`.
struct Drawn {
    /// Some rows' numbers, and their values on each axis. The first has no rows.
    pieces: Vec<(Vec<usize>, Vec<ArrayRef>)>,
    bytes: usize,
    step: usize,
}

impl Sampler {
    pub fn new(axes: Axes, schema: &SchemaRef, rows: u64) -> Result<Self> {
        let none = values(&axes, &RecordBatch::new_empty(schema.clone()))?;
        let drawn = Mutex::new(Drawn { pieces: vec![(Vec::new(), none)], bytes: 0, step: 1 });
        Ok(Self { axes, positions: positions(rows, ROWS), table_rows: rows, drawn })
    }

    /// `read` is asked for some of the stretch's rows, by ascending position in the stretch.
    pub fn draw<B: IntoIterator<Item = Result<RecordBatch>>>(
        &self,
        stretch: Range<u64>,
        read: impl FnOnce(&[u64]) -> Result<B>,
    ) -> Result<()> {
        let [mut next, end] = [stretch.start, stretch.end]
            .map(|edge| self.positions.partition_point(|&row| row < edge));
        let wanted =
            Vec::from_iter(self.positions[next..end].iter().map(|row| row - stretch.start));
        for batch in (next < end).then(|| read(&wanted)).transpose()?.into_iter().flatten() {
            let batch = batch?;
            let values = values(&self.axes, &batch)?;
            lock(&self.drawn).add((next..next + batch.num_rows()).collect(), &values)?;
            next += batch.num_rows();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Sample> {
        let mut pieces = std::mem::take(&mut lock(&self.drawn).pieces);
        pieces.sort_unstable_by_key(|(numbers, _)| numbers.first().copied());
        let rank = |axis: usize| {
            RankedAxis::new(concat(&Vec::from_iter(
                pieces.iter().map(|(_, values)| &*values[axis]),
            ))?)
        };
        Ok(Sample {
            ranked: (0..self.axes.count()).into_par_iter().map(rank).collect::<Result<_>>()?,
            rows: pieces
                .iter()
                .flat_map(|(numbers, _)| numbers)
                .map(|&i| self.positions[i])
                .collect(),
            axes: self.axes,
            table_rows: self.table_rows,
        })
    }
}

fn values(axes: &Axes, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
    axes.read(batch)?.iter().map(shortened).collect()
}

impl Drawn {
    fn add(&mut self, numbers: Vec<usize>, values: &[ArrayRef]) -> Result<()> {
        self.keep(numbers, values)?;
        while self.bytes > BYTES {
            (self.step, self.bytes) = (self.step * 2, 0);
            for (numbers, values) in self.pieces.split_off(1) {
                self.keep(numbers, &values)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, mut numbers: Vec<usize>, values: &[ArrayRef]) -> Result<()> {
        /// A piece's arrays cost more than a few rows do, so many pieces are joined.
        const JOINED: usize = 64;
        let is_kept = |number: &usize| number.is_multiple_of(self.step);
        let kept = BooleanArray::from(Vec::from_iter(numbers.iter().map(is_kept)));
        numbers.retain(is_kept);
        if numbers.is_empty() {
            return Ok(());
        }
        let mut values =
            values.iter().map(|axis| filter(axis, &kept)).collect::<Result<Vec<_>, _>>()?;
        self.bytes += values.iter().map(|axis| size::of_values(axis, 0..axis.len())).sum::<usize>();
        let leads_here = |(before, _): &(Vec<usize>, _)| {
            before.len() < JOINED
                && before.last().is_some_and(|last| last + self.step == numbers[0])
        };
        if let Some(near) = self.pieces.iter().rev().take(JOINED).position(leads_here) {
            let (before, earlier) = self.pieces.remove(self.pieces.len() - 1 - near);
            numbers.splice(..0, before);
            values = earlier
                .iter()
                .zip(&values)
                .map(|(a, b)| concat(&[a, b]))
                .collect::<Result<_, _>>()?;
        }
        self.pieces.push((numbers, values));
        Ok(())
    }
}
