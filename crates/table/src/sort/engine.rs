//! Runs the stages: one wave of buckets is sorted while the wave before it is written.

use std::collections::VecDeque;

use arrow_array::RecordBatch;
use curvefold_base::{Result, Stage, Watch};
use curvefold_order::{Caps, Cutter, FullKey, Order, keyed};
use rayon::prelude::*;

use super::bucket::Bucket;
use super::budget::Budget;
use super::deal::Dealer;
use super::files::{DataFile, Files, NextWriter};
use crate::dataset::Table;
use crate::format::Writer;
use crate::store::Scratch;

pub struct Sort<'a> {
    pub table: &'a Table,
    pub order: &'a Order,
    /// The keys of a sample of the rows, ascending.
    pub sample: Vec<FullKey>,
    pub caps: Caps,
    pub budget: Budget,
    pub scratch: &'a Scratch,
    pub watch: &'a Watch,
}

#[derive(Debug)]
pub struct Sorted {
    pub files: Vec<DataFile>,
    pub spilled_bytes: u64,
    /// Those with a null, a NaN or an empty geometry in a sort column.
    pub rows_without_value: u64,
}

impl Sort<'_> {
    /// The caller opens the `first` file, and so learns early of a type that it cannot hold.
    pub fn run<'w>(
        self,
        first: Writer<'w>,
        next_writer: &mut NextWriter<'_, 'w>,
    ) -> Result<Sorted> {
        let Self { table, order, sample, caps, budget, scratch, watch } = self;
        let cutter = Cutter::new(order, &sample, table.rows(), caps);
        let mut files = Files::new(cutter, caps.file_bytes, first, next_writer);
        let mut dealer = Dealer::new(table, order, budget, scratch, watch);
        let mut waiting = VecDeque::from(dealer.split_table(sample)?);

        watch.start(Stage::Writing, table.rows());
        let (mut sorted, mut rows_without_value) = (Vec::<RecordBatch>::new(), 0);
        while !(waiting.is_empty() && sorted.is_empty()) {
            let wave = next_wave(&mut waiting, &dealer)?;
            let rows = sorted.iter().map(|batch| batch.num_rows() as u64).sum();
            rows_without_value += sorted.iter().map(keyed::rows_without_value).sum::<u64>();
            let sort = |bucket| dealer.unpacker.sorted(bucket);
            let (written, next) = rayon::join(
                || files.push(sorted, &dealer.budget),
                || wave.into_par_iter().with_max_len(1).map(sort).collect::<Result<_>>(),
            );
            written?;
            sorted = next?;
            watch.advance(rows)?;
        }
        Ok(Sorted {
            files: files.finish()?,
            spilled_bytes: dealer.spilled_bytes(),
            rows_without_value,
        })
    }
}

/// The next buckets that fit in memory together. One that is too large by itself is split first.
fn next_wave(waiting: &mut VecDeque<Bucket>, dealer: &Dealer) -> Result<Vec<Bucket>> {
    let (mut wave, mut weight) = (Vec::new(), 0);
    while let Some(bucket) = waiting.pop_front() {
        if !wave.is_empty() && weight + bucket.weight() > dealer.budget.wave {
            waiting.push_front(bucket);
            break;
        } else if bucket.weight() > dealer.budget.largest_bucket && bucket.rows() > 1 {
            dealer
                .split_bucket(bucket)?
                .into_iter()
                .rev()
                .for_each(|part| waiting.push_front(part));
        } else {
            weight += bucket.weight();
            wave.push(bucket);
        }
    }
    Ok(wave)
}
