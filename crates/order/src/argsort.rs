//! Orders rows that are already in memory, as `sort` orders the same rows in a file.

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use curvefold_base::{Result, Watch, refusal};
use rayon::prelude::*;

use crate::axes::Axes;
use crate::fit::{Fit, Sizes};
use crate::keys::Keys;
use crate::order::Order;
use crate::queries::Filtered;
use crate::sample::Sample;
use crate::spec::OrderSpec;

/// The rows that one thread takes at a time, few enough to stay in cache.
const SLICE_ROWS: usize = 32_768;

/// The rows' positions from first to last. Only an order for queries depends on `group_rows`.
pub fn argsort(
    schema: &Schema,
    batches: &[RecordBatch],
    spec: &OrderSpec,
    group_rows: u64,
    watch: &Watch,
) -> Result<Vec<u32>> {
    let queries =
        |queries| Filtered::new(queries, schema, &[], &spec.by, watch)?.bind_to(schema, watch);
    let queries = spec.queries.as_ref().map(queries).transpose()?;
    let axes =
        queries.as_ref().map_or_else(|| Axes::find(schema, &spec.by), |q| Ok(q.sampled_axes()))?;
    if batches.iter().map(RecordBatch::num_rows).sum::<usize>() > u32::MAX as usize {
        return Err(refusal!("argsort takes at most ", u32::MAX, " rows; use sort"));
    }
    let columns = axes.top_columns(schema);
    let batches =
        batches.iter().map(|batch| batch.project(&columns)).collect::<Result<Vec<_>, _>>()?;
    let slices = Vec::from_iter(batches.iter().flat_map(slices));
    let sample = Sample::of_batches(axes, &schema.project(&columns)?.into(), &slices)?;
    let order = match &queries {
        Some(queries) => {
            let sizes = Sizes::of_groups(&sample, group_rows);
            Fit::new(&sample, spec, queries, 0, sizes)?.best_order(watch)?.0
        }
        None => Order::fit(spec, &sample)?,
    };
    let keys = slices.into_par_iter().map(|slice| watch.check().and_then(|()| order.keys(&slice)));
    Ok(Keys::joined(&keys.collect::<Result<Vec<_>>>()?)?.argsort())
}

fn slices(batch: &RecordBatch) -> impl Iterator<Item = RecordBatch> {
    let rows = batch.num_rows();
    (0..rows).step_by(SLICE_ROWS).map(move |start| batch.slice(start, SLICE_ROWS.min(rows - start)))
}
