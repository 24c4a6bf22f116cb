//! Orders rows that are already in memory, as `sort` orders the same rows in a file.

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{Schema, SchemaRef};
use arrow_select::{concat::concat, interleave::interleave_record_batch};
use rayon::prelude::*;

use super::{Axes, Keying, Keys, Options, sample};
use crate::format::types::{convert, working_schema};
use crate::format::{Description, size};
use crate::sample::{ROWS, positions};
use crate::{Error, Result, Watch, names};

/// The rows that one thread takes at a time, few enough to stay in cache.
const SLICE_ROWS: usize = 32_768;

/// The rows' positions from first to last. Of `options`, only the order's count.
pub fn argsort(
    schema: &Schema,
    batches: &[RecordBatch],
    options: &Options,
    watch: &Watch,
) -> Result<Vec<u32>> {
    options.check()?;
    let axes = Axes::find(&Description::new(schema), &options.by)?;
    let scales = options.scales_for(axes.names().len())?;
    let rows: u64 = batches.iter().map(|batch| batch.num_rows() as u64).sum();
    if rows == 0 {
        return Ok(Vec::new());
    } else if rows > u64::from(u32::MAX) {
        return Err(Error::Data(format!("argsort takes at most {} rows; use sort", u32::MAX)));
    }
    let working = working_schema(&schema.project(axes.columns())?);
    let slices = Vec::from_iter(batches.iter().flat_map(slices));
    let slices = slices.into_par_iter().map(|slice| {
        watch.check()?;
        in_working_types(&slice.project(axes.columns())?, &working)
    });
    let slices = slices.collect::<Result<Vec<_>>>()?;
    let keying = Keying::fit(axes, options.curve, &scales, &draw(&slices, rows)?)?;
    let keys = slices.into_par_iter().map(|slice| watch.check().and_then(|()| keying.keys(&slice)));
    Ok(joined(keys.collect::<Result<_>>()?)?.order())
}

/// The positions of the top-level columns that `by` may mean, so that the rest need not be read.
pub fn columns_for(columns: &[String], by: &[String]) -> Result<Vec<usize>> {
    let mut positions = Vec::new();
    for wanted in by {
        let structs = wanted.match_indices('.').map(|(dot, _)| &wanted[..dot]);
        let spellings = Vec::from_iter(structs.chain([wanted.as_str()]));
        let is_meant = |&i: &usize| spellings.iter().any(|name| names::alike(&columns[i], name));
        match Vec::from_iter((0..columns.len()).filter(is_meant)) {
            none if none.is_empty() => positions.push(names::find(columns, wanted)?),
            meant => positions.extend(meant),
        }
    }
    positions.sort_unstable();
    positions.dedup();
    Ok(positions)
}

fn slices(batch: &RecordBatch) -> impl Iterator<Item = RecordBatch> {
    let rows = batch.num_rows();
    (0..rows).step_by(SLICE_ROWS).map(move |start| batch.slice(start, SLICE_ROWS.min(rows - start)))
}

fn in_working_types(batch: &RecordBatch, working: &SchemaRef) -> Result<RecordBatch> {
    let columns = batch.columns().iter().zip(working.fields());
    let columns = columns.map(|(array, field)| convert(array, field.data_type()));
    Ok(RecordBatch::try_new(working.clone(), columns.collect::<Result<_>>()?)?)
}

/// The rows that `sample::draw` would take from a file.
fn draw(slices: &[RecordBatch], rows: u64) -> Result<RecordBatch> {
    let (mut slice, mut start) = (0, 0);
    let locate = |row: u64| {
        while row as usize - start >= slices[slice].num_rows() {
            start += slices[slice].num_rows();
            slice += 1;
        }
        (slice, row as usize - start)
    };
    let mut places = Vec::from_iter(positions(rows, ROWS).into_iter().map(locate));
    let bytes = |&(slice, row): &(usize, usize)| size::of_rows(&slices[slice], row..row + 1);
    while places.len() > 1 && places.iter().map(bytes).sum::<usize>() > sample::BYTES {
        places = places.into_iter().step_by(2).collect();
    }
    Ok(interleave_record_batch(&Vec::from_iter(slices), &places)?)
}

fn joined(pieces: Vec<Keys>) -> Result<Keys> {
    let words = Vec::from_iter(pieces.iter().map(|keys| &keys.words[..])).concat();
    let ties = pieces.iter().map(|keys| keys.ties.as_ref().map(|ties| ties as &dyn Array));
    let ties = ties.collect::<Option<Vec<_>>>().map(|ties| concat(&ties)).transpose()?;
    Ok(Keys { words: words.into(), ties: ties.map(|ties| ties.as_binary().clone()) })
}
