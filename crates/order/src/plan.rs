//! A sort that another engine carries out: it brings a sample, and gets each row's shard and key.
//!
//! Shards are ranges of keys. Rows of one key are told apart by a *salt*, a number that the engine
//! derives from the row, so that a key too frequent for one shard can span several.

use arrow_array::RecordBatch;
use curvefold_base::{Result, Watch, refusal};
use serde::{Deserialize, Serialize};

use crate::axes::Axes;
use crate::fit::{Fit, Sizes};
use crate::keys::FullKey;
use crate::order::Order;
use crate::queries::Queries;
use crate::sample::Sample;
use crate::shards::{Cuts, shards_of_leaves};
use crate::spec::OrderSpec;

/// It is fitted in one process and used in others.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    #[serde(serialize_with = "as_stored", deserialize_with = "from_stored")]
    pub order: Order,
    /// The first key of each shard but the first, with a salt in place of a position.
    splitters: Vec<FullKey>,
    /// False if the sample has too many rows of one key and salt.
    pub is_balanced: bool,
}

fn as_stored<S: serde::Serializer>(order: &Order, to: S) -> Result<S::Ok, S::Error> {
    order.to_json().serialize(to)
}

fn from_stored<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Order, D::Error> {
    let order = Order::from_json(&String::deserialize(from)?);
    order.map_err(|error| serde::de::Error::custom(error.spelt(|_| String::new())))
}

impl Plan {
    /// Here and in [`Self::place`], `salts` has one for each row, or none. With `queries`, `spec.by`
    /// names the columns of [`Queries::sampled_axes`] in `rows`.
    pub fn fit(
        rows: &RecordBatch,
        salts: &[i64],
        spec: &OrderSpec,
        queries: Option<&Queries>,
        shards: usize,
        watch: &Watch,
    ) -> Result<Self> {
        let axes = match queries {
            Some(_) => Axes::find_some(rows.schema_ref(), &spec.by),
            None => Axes::find(rows.schema_ref(), &spec.by)?,
        };
        let sample = Sample::of_batches(axes, rows.schema_ref(), std::slice::from_ref(rows))?;
        let order = match queries {
            Some(queries) => {
                let sizes = Sizes::of_shards(sample.rows.len(), shards);
                Fit::new(&sample, spec, queries, 0, sizes)?.best_order(watch)?.0
            }
            None => Order::fit(spec, &sample)?,
        };
        let keys = order.keys(rows)?.full(salted(rows.num_rows(), salts)?);

        let (mut splitters, mut is_balanced) = (Vec::new(), true);
        for (start, keys, shards) in shards_of_leaves(&keys, &order.leaf_starts(), shards) {
            let cuts = Cuts::new(keys, shards, order.is_plain());
            let own = cuts.splitters();
            let starts = own.iter().map(|first| keys.partition_point(|key| key < first));
            let edges = Vec::from_iter([0].into_iter().chain(starts).chain([keys.len()]));
            is_balanced &= edges.windows(2).all(|edges| edges[1] - edges[0] <= cuts.most_rows());
            splitters.extend((start > 0).then(|| FullKey {
                word: start,
                tie: Box::default(),
                position: 0,
            }));
            splitters.extend(own);
        }
        Ok(Self { order, splitters, is_balanced })
    }

    /// Each row's shard, and its key as a signed number that orders as the key does.
    pub fn place(&self, batch: &RecordBatch, salts: &[i64]) -> Result<(Vec<i32>, Vec<i64>)> {
        let keys = self.order.keys(batch)?;
        let shards = salted(batch.num_rows(), salts)?
            .map(|(row, salt)| keys.among(&self.splitters, row, salt) as i32);
        Ok((shards.collect(), keys.words.iter().map(|&word| word as i64 ^ i64::MIN).collect()))
    }
}

fn salted(rows: usize, salts: &[i64]) -> Result<impl Iterator<Item = (usize, u64)>> {
    if !salts.is_empty() && salts.len() != rows {
        return Err(refusal!("{rows} rows came with ", salts.len(), " salts"));
    }
    Ok((0..rows).map(|row| (row, salts.get(row).map_or(0, |&salt| salt as u64))))
}
