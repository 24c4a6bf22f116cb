//! Deals rows into buckets, at splitters drawn from a sample.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use curvefold_base::threads::lock;
use curvefold_base::{Result, Stage, Watch};
use curvefold_order::keys::starts;
use curvefold_order::sample::positions;
use curvefold_order::{FullKey, Keys, Order, keyed, search, size};

use super::bucket::{Bucket, Piece, Storage, weight};
use super::budget::Budget;
use super::reorder::Reordering;
use super::spill::Spill;
use crate::dataset::Table;
use crate::format::Batches;
use crate::store::Scratch;
use crate::threads::run_each;

pub struct Dealer<'a> {
    table: &'a Table,
    order: &'a Order,
    pub budget: Budget,
    scratch: &'a Scratch,
    watch: &'a Watch,
    /// That of keyed batches.
    schema: SchemaRef,
    dealt_bytes: AtomicU64,
    spilled_bytes: AtomicU64,
}

/// One pass over some rows.
struct Deal {
    /// Each is the first key of a bucket; the first bucket has none.
    splitters: Vec<FullKey>,
    splitter_words: Vec<u64>,
    spill: Arc<Spill>,
    buckets: Mutex<Vec<Bucket>>,
}

impl<'a> Dealer<'a> {
    pub fn new(
        table: &'a Table,
        order: &'a Order,
        budget: Budget,
        scratch: &'a Scratch,
        watch: &'a Watch,
    ) -> Self {
        let schema = keyed::schema(&table.all_columns().schema);
        Self {
            table,
            order,
            budget,
            scratch,
            watch,
            schema,
            dealt_bytes: 0.into(),
            spilled_bytes: 0.into(),
        }
    }

    pub fn spilled_bytes(&self) -> u64 {
        self.spilled_bytes.load(Relaxed)
    }

    /// Also corrects the budget by what the rows turn out to take.
    pub fn split_table(&mut self, sample: Vec<FullKey>) -> Result<Vec<Bucket>> {
        self.watch.start(Stage::Reading, self.table.rows());
        let (columns, parts) = (self.table.all_columns(), self.table.parts.iter());
        let sizes =
            Vec::from_iter(parts.map(|part| (part.rows, part.bytes.saturating_add(8 * part.rows))));
        let (bytes, largest_row) = (AtomicU64::new(0), AtomicU64::new(0));
        let mut buckets = self.split(sample, &sizes, |part| {
            // Once a row is impossible the sort will be refused, and the rest are only measured.
            let measure = |batch: &RecordBatch| {
                let largest = size::of_largest_row(
                    batch,
                    0..batch.num_rows(),
                    self.budget.expected_row() as usize,
                ) as u64;
                bytes.fetch_add(size::of_batch(batch) as u64, Relaxed);
                largest_row.fetch_max(largest, Relaxed).max(largest) <= self.budget.impossible_row()
            };
            Ok(Box::new(columns.read_if(part, None, measure)?.map(|batch| {
                let batch = batch?;
                self.watch.advance(batch.num_rows() as u64)?;
                keyed::batch(&batch, self.order, &self.schema)
            })))
        })?;
        let held = self.dealt_bytes.load(Relaxed).min(self.budget.held);
        self.budget = self.budget.corrected(bytes.into_inner(), largest_row.into_inner())?;
        if held > self.budget.held {
            let spill = Arc::new(Spill::new(self.scratch, self.schema.clone()));
            for piece in buckets.iter_mut().flat_map(|bucket| &mut bucket.pieces) {
                if let Storage::Held(..) = piece.storage {
                    piece.storage = self.spill(&spill, [piece.load()?])?.remove(0);
                }
            }
        }
        Ok(buckets)
    }

    fn spill(
        &self,
        spill: &Arc<Spill>,
        batches: impl IntoIterator<Item = RecordBatch>,
    ) -> Result<Vec<Storage>> {
        let extents = spill.write(batches.into_iter())?;
        self.spilled_bytes.fetch_add(extents.iter().map(|at| at.length as u64).sum(), Relaxed);
        Ok(extents.into_iter().map(|extent| Storage::Spilled(spill.clone(), extent)).collect())
    }

    /// Gives at least two buckets for one of at least two rows.
    pub fn split_bucket(&self, bucket: Bucket) -> Result<Vec<Bucket>> {
        const SAMPLE_FOR_A_BUCKET: u64 = 128;
        let wanted = SAMPLE_FOR_A_BUCKET * self.bucket_count(bucket.weight());
        // In a plain sort a full key holds a value, which may be most of its row.
        let row_bytes = if self.order.is_plain() { bucket.weight() / bucket.rows() } else { 1 };
        let affordable = self.budget.largest_bucket / row_bytes;
        let positions = positions(bucket.rows(), wanted.min(affordable).max(2));
        let (mut sample, mut start) = (Vec::new(), 0);
        for piece in &bucket.pieces {
            self.watch.check()?;
            let [from, to] = [start, start + piece.rows]
                .map(|edge| positions.partition_point(|&row| row < edge));
            if from < to {
                let rows = positions[from..to].iter().map(|&row| ((row - start) as usize, row));
                sample.extend(keyed::keys(&[piece.load()?], self.order)?.full(rows));
            }
            start += piece.rows;
        }
        sample.sort_unstable();
        let sizes: Vec<_> = bucket.pieces.iter().map(|piece| (piece.rows, piece.bytes)).collect();
        self.split(sample, &sizes, |piece| {
            self.watch.check()?;
            Ok(Box::new(std::iter::once(bucket.pieces[piece].load())))
        })
    }

    fn bucket_count(&self, weight: u64) -> u64 {
        weight.div_ceil(self.budget.bucket).min(self.budget.most_buckets)
    }

    /// `sizes` are the rows and bytes of each part that `read` can give.
    fn split<'b>(
        &self,
        sample: Vec<FullKey>,
        sizes: &[(u64, u64)],
        read: impl Fn(usize) -> Result<Batches<'b>> + Sync,
    ) -> Result<Vec<Bucket>> {
        let total =
            sizes.iter().map(|&(rows, bytes)| weight(rows, bytes)).fold(0, u64::saturating_add);
        let count = (self.bucket_count(total) as usize).min(sample.len()).max(1);
        let splitters: Vec<_> =
            (1..count).map(|i| sample[i * sample.len() / count].clone()).collect();
        drop(sample);
        let deal = Deal {
            splitter_words: splitters.iter().map(|key| key.word).collect(),
            splitters,
            spill: Arc::new(Spill::new(self.scratch, self.schema.clone())),
            buckets: Mutex::new((0..count).map(|_| Bucket::default()).collect()),
        };
        let tasks = tasks(sizes, self.budget.chunk);
        run_each(tasks.len(), self.budget.readers, |task| {
            let (parts, mut first_row) = tasks[task].clone();
            let (mut chunk, mut chunk_weight) = (Vec::new(), 0);
            for part in parts {
                for batch in read(part)? {
                    let batch = batch?;
                    chunk_weight += weight(batch.num_rows() as u64, size::held_by(&batch));
                    chunk.push(batch);
                    if chunk_weight >= self.budget.chunk {
                        first_row +=
                            self.deal_chunk(&deal, std::mem::take(&mut chunk), first_row)?;
                        chunk_weight = 0;
                    }
                }
            }
            self.deal_chunk(&deal, chunk, first_row).map(drop)
        })?;
        let mut buckets = std::mem::take(&mut *lock(&deal.buckets));
        buckets.retain(|bucket| !bucket.pieces.is_empty());
        for bucket in &mut buckets {
            bucket.pieces.sort_unstable_by_key(|piece| piece.chunk);
        }
        Ok(buckets)
    }

    /// Regroups consecutive rows by bucket, and holds or spills them. Gives their number.
    fn deal_chunk(&self, deal: &Deal, batches: Vec<RecordBatch>, first_row: u64) -> Result<u64> {
        if batches.is_empty() {
            return Ok(0);
        }
        let (targets, starts) = deal.group(&keyed::keys(&batches, self.order)?, first_row);
        let reordering = Reordering::new(&batches, targets);
        let columns = (0..self.schema.fields().len()).map(|column| reordering.column(column));
        let chunk =
            Arc::new(RecordBatch::try_new(self.schema.clone(), columns.collect::<Result<_>>()?)?);
        drop(reordering);
        drop(batches);

        let ranges = starts.windows(2).map(|edges| edges[0]..edges[1]).enumerate();
        let (numbers, ranges): (Vec<_>, Vec<_>) =
            ranges.filter(|(_, rows)| !rows.is_empty()).unzip();
        let bytes = chunk.get_array_memory_size() as u64;
        let stored: Vec<_> = if self.dealt_bytes.fetch_add(bytes, Relaxed) + bytes
            <= self.budget.held
        {
            ranges.iter().map(|rows| Storage::Held(chunk.clone(), rows.clone())).collect()
        } else {
            self.spill(&deal.spill, ranges.iter().map(|rows| chunk.slice(rows.start, rows.len())))?
        };
        let (mut buckets, upkeep) = (lock(&deal.buckets), size::upkeep(&chunk));
        for ((number, rows), storage) in numbers.into_iter().zip(ranges).zip(stored) {
            let bytes = size::of_rows(&chunk, rows.clone()) as u64 + upkeep;
            buckets[number].pieces.push(Piece {
                chunk: first_row,
                rows: rows.len() as u64,
                bytes,
                storage,
            });
        }
        Ok(chunk.num_rows() as u64)
    }
}

impl Deal {
    /// Each row's position once they are grouped by bucket, in order, and where each bucket starts.
    fn group(&self, keys: &Keys, first_row: u64) -> (Vec<u32>, Vec<usize>) {
        let mut buckets = vec![0; keys.words.len()];
        search::each(
            &self.splitter_words,
            &keys.words,
            |splitter, word| splitter < word,
            |row, mut bucket| {
                if self.splitter_words.get(bucket) == Some(&keys.words[row]) {
                    bucket = keys.among(&self.splitters, row, first_row + row as u64);
                }
                buckets[row] = bucket as u32;
            },
        );
        let starts =
            starts(self.splitters.len() + 1, buckets.iter().map(|&bucket| bucket as usize));
        let mut next = starts.clone();
        let target = |bucket: u32| {
            next[bucket as usize] += 1;
            next[bucket as usize] as u32 - 1
        };
        (buckets.into_iter().map(target).collect(), starts)
    }
}

/// Runs of parts that fill a chunk, each with the position of its first row.
fn tasks(sizes: &[(u64, u64)], chunk: u64) -> Vec<(Range<usize>, u64)> {
    let mut tasks: Vec<(Range<usize>, u64)> = Vec::new();
    let (mut position, mut filled) = (0, 0u64);
    for (part, &(rows, bytes)) in sizes.iter().enumerate() {
        filled = filled.saturating_add(weight(rows, bytes));
        match tasks.last_mut() {
            Some((parts, _)) if filled <= chunk => parts.end += 1,
            _ => {
                tasks.push((part..part + 1, position));
                filled = weight(rows, bytes);
            }
        }
        position += rows;
    }
    tasks
}
