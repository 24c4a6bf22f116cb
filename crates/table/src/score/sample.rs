//! Draws a seeded sample of the axes. Each batch shrinks as it is read, to prefixes of text and
//! centres of geometries, so the sample keeps its row count however long the values are.

use std::sync::atomic::{AtomicU64, Ordering};

use arrow_array::ArrayRef;
use arrow_select::concat::concat;
use rayon::prelude::*;

use super::Progress;
use super::column::Column;
use crate::Result;
use crate::format::Table;

const ROWS: u64 = 65_536;
const SEED: u64 = 0x5c0e;

/// An array for each axis. The table must have rows.
pub fn draw(table: &Table, columns: &[Column], progress: &Progress) -> Result<Vec<ArrayRef>> {
    let is_wanted = |name: &String| columns.iter().any(|column| column.path[0] == *name);
    let fields = table.schema().fields();
    let wanted = Vec::from_iter((0..fields.len()).filter(|&i| is_wanted(fields[i].name())));
    let (total, done) = (table.rows(), AtomicU64::new(0));

    let read_part = |(part, rows): (usize, Vec<u64>)| {
        let mut pieces = Vec::new();
        if !rows.is_empty() {
            for batch in table.select(part, &wanted, Some(&rows))? {
                pieces.push(Column::read_axes(columns, &batch?)?);
            }
        }
        let passed = table.parts()[part].rows;
        progress(done.fetch_add(passed, Ordering::Relaxed) + passed, total);
        Ok(pieces)
    };
    let parts = rows_by_part(table).into_par_iter().enumerate().map(read_part);
    let pieces = parts.collect::<Result<Vec<_>>>()?.concat();
    let whole_axis =
        |axis: usize| Ok(concat(&Vec::from_iter(pieces.iter().map(|piece| piece[axis].as_ref())))?);
    (0..pieces[0].len()).map(whole_axis).collect()
}

/// Cuts `0..total` into `count` equal stretches, or fewer if it is shorter, and draws from each.
pub fn one_from_each_stretch(
    total: u64,
    count: u64,
    random: &mut fastrand::Rng,
) -> impl Iterator<Item = u64> {
    let count = count.min(total);
    let start = move |stretch| (u128::from(stretch) * u128::from(total) / u128::from(count)) as u64;
    (0..count).map(move |stretch| random.u64(start(stretch)..start(stretch + 1)))
}

/// The rows to draw, by their positions in each part.
fn rows_by_part(table: &Table) -> Vec<Vec<u64>> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut drawn = one_from_each_stretch(table.rows(), ROWS, &mut random).peekable();
    let mut end = 0;
    let parts = table.parts().iter().map(|part| {
        let first = end;
        end += part.rows;
        std::iter::from_fn(|| drawn.next_if(|&row| row < end)).map(|row| row - first).collect()
    });
    parts.collect()
}
