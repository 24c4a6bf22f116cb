//! The order of points along a curve of 31 bits on each axis.
//!
//! The key of a coarse cell is a prefix of the keys within it. So each row first gets an **entry**: one
//! word with the start of its key above its number. Sorting those leaves few ties, and only the tied
//! rows need their whole keys.

use curvefold::internal::{CurveKind, MAX_WIDE_KEY_BITS};
use curvefold_base::{Result, Watch, refusal};
use rayon::prelude::*;

use super::cells::{Points, Scales};
use super::radix;
use crate::keys::MISSING;
use crate::scale::{FINEST_BITS, leading_word};
use crate::spec::ScaleKind;

/// The rows that are scaled and encoded at a time, within the cache.
const BLOCK_ROWS: usize = 1024;

/// The rows' numbers from first to last. Ties keep their order, and rows with a NaN come last.
pub fn argsort_points<T: Copy + Into<f64> + Sync>(
    points: Points<T>,
    curve: CurveKind,
    scale: ScaleKind,
    watch: &Watch,
) -> Result<Vec<u64>> {
    if points.rows() > u32::MAX as usize || points.axes > MAX_WIDE_KEY_BITS {
        return Err(refusal!("the limit is ", u32::MAX, " points of {MAX_WIDE_KEY_BITS} axes"));
    }
    let row_bits = usize::BITS - points.rows().leading_zeros();
    let order = PointOrder { points, curve, scales: Scales::fit(points, scale)?, row_bits };
    let entries = |first_row: usize, entries: &mut [u64]| {
        watch.check().and_then(|()| order.write_entries(first_row, entries))
    };
    radix::sorted(points.rows(), entries, |sorted| {
        watch.check()?;
        order.settle_ties(sorted)?;
        sorted.iter_mut().for_each(|entry| *entry = order.row(*entry) as u64);
        Ok(())
    })
}

struct PointOrder<'a, T> {
    points: Points<'a, T>,
    curve: CurveKind,
    scales: Scales,
    /// The low bits of an entry, which hold its row. Its highest bit is [`MISSING`].
    row_bits: u32,
}

impl<T: Copy + Into<f64> + Sync> PointOrder<'_, T> {
    fn row(&self, entry: u64) -> usize {
        (entry & ((1 << self.row_bits) - 1)) as usize
    }

    fn write_entries(&self, first_row: usize, entries: &mut [u64]) -> Result<()> {
        let (Points { values, axes }, mut columns) = (self.points, Vec::new());
        for (first, entries) in
            (first_row..).step_by(BLOCK_ROWS).zip(entries.chunks_mut(BLOCK_ROWS))
        {
            let block = Points { values: &values[first * axes..][..entries.len() * axes], axes };
            self.write_key_starts(block, &mut columns, entries)?;
            for (row, entry) in (first as u64..).zip(entries.iter_mut()) {
                *entry = *entry >> (1 + self.row_bits) << self.row_bits | row;
            }
            block.rows_with_nan().for_each(|row| entries[row] = MISSING | (first + row) as u64);
        }
        Ok(())
    }

    /// Writes as much of each key as an entry has room for, from the word's highest bit down.
    fn write_key_starts(
        &self,
        block: Points<T>,
        columns: &mut Vec<Vec<u32>>,
        words: &mut [u64],
    ) -> Result<()> {
        let axes = self.scales.axes();
        if axes == 0 {
            words.fill(0);
            return Ok(());
        }
        let bits = (63 - self.row_bits).div_ceil(axes as u32).min(FINEST_BITS);
        self.scales.cells(block, bits, columns)?;
        let (cells, key_bits) =
            (Vec::from_iter(columns.iter().map(Vec::as_slice)), axes as u32 * bits);
        if key_bits <= 64 {
            self.curve.cube(axes, Some(bits))?.encode_columns(&cells, words)?;
            words.iter_mut().for_each(|word| *word <<= 64 - key_bits);
        } else {
            let curve = self.curve.wide(axes, bits)?;
            let mut keys = vec![0; words.len() * curve.key_bytes()];
            curve.encode_columns(&cells, &mut keys)?;
            for (word, key) in words.iter_mut().zip(keys.chunks(curve.key_bytes())) {
                *word = leading_word(key) << (key_bits.next_multiple_of(8) - key_bits);
            }
        }
        Ok(())
    }

    /// Orders each run of sorted entries that differ only in their rows.
    fn settle_ties(&self, entries: &mut [u64]) -> Result<()> {
        let (axes, is_tie) = (self.scales.axes(), |a: &u64, b: &u64| (a ^ b) >> self.row_bits == 0);
        let runs = entries.chunk_by_mut(is_tie).filter(|run| run.len() > 1 && run[0] < MISSING);
        let mut runs = Vec::from_iter(runs);
        if runs.is_empty() || axes == 0 {
            return Ok(());
        }
        // All the runs' rows make one batch, as a run is often just two.
        let tied = Vec::from_iter(runs.iter().flat_map(|run| run.iter().copied()));
        let curve = self.curve.wide(axes, FINEST_BITS.min((MAX_WIDE_KEY_BITS / axes) as u32))?;
        let mut keys = vec![0; tied.len() * curve.key_bytes()];
        let blocks =
            tied.par_chunks(BLOCK_ROWS).zip(keys.par_chunks_mut(BLOCK_ROWS * curve.key_bytes()));
        blocks.try_for_each(|(entries, keys)| -> Result<()> {
            let rows =
                Vec::from_iter(entries.iter().map(|&entry| self.points.row(self.row(entry))));
            let (values, mut columns) = (rows.concat(), Vec::new());
            self.scales.cells(
                Points { values: &values, ..self.points },
                curve.bits(),
                &mut columns,
            )?;
            Ok(curve.encode_columns(&Vec::from_iter(columns.iter().map(Vec::as_slice)), keys)?)
        })?;

        let mut keyed = keys.chunks(curve.key_bytes()).zip(tied);
        let mut sorted = Vec::new();
        for run in &mut runs {
            sorted.clear();
            sorted.extend(keyed.by_ref().take(run.len()));
            sorted.par_sort_unstable();
            run.iter_mut().zip(&sorted).for_each(|(entry, keyed)| *entry = keyed.1);
        }
        Ok(())
    }
}
