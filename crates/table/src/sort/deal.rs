//! Deals rows into buckets, at splitters drawn from a sample.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use curvefold_base::threads::lock;
use curvefold_base::{Result, Stage, Watch};
use curvefold_order::sample::positions;
use curvefold_order::search::Search;
use curvefold_order::{FullKey, Keys, Order, size};

use super::bucket::{Bucket, Piece, Storage, StoredChunk, Unpacker, weight};
use super::budget::Budget;
use super::packed::{Flattened, Layout, pack};
use super::spill::Spill;
use crate::dataset::{Columns, Table};
use crate::store::Scratch;
use crate::threads::run_each;

/// For one pass. A process may be allowed as few as 256 open files.
const MOST_SPILL_FILES: usize = 32;

type KeyedRows<'a> = Box<dyn Iterator<Item = Result<(RecordBatch, Keys)>> + 'a>;

pub struct Dealer<'a> {
    table: &'a Table,
    columns: Columns<'a>,
    order: &'a Order,
    pub unpacker: Unpacker<'a>,
    pub budget: Budget,
    scratch: &'a Scratch,
    watch: &'a Watch,
    dealt_bytes: AtomicU64,
    spilled_bytes: AtomicU64,
}

/// One pass over some rows.
struct Deal {
    /// Each is the first key of a bucket; the first bucket has none.
    splitters: Vec<FullKey>,
    splitter_words: Vec<u64>,
    /// Threads write to different files, as the system lets only one at a time write to each.
    spills: Vec<Arc<Spill>>,
    buckets: Vec<Mutex<Bucket>>,
    /// Chunks share theirs where they can, so that few have to be in cache to unpack a bucket.
    layouts: Mutex<HashSet<Arc<Layout>>>,
}

impl<'a> Dealer<'a> {
    pub fn new(
        table: &'a Table,
        order: &'a Order,
        budget: Budget,
        scratch: &'a Scratch,
        watch: &'a Watch,
    ) -> Self {
        let columns = table.all_columns().keeping_views();
        Self {
            table,
            unpacker: Unpacker::new(order, &columns.schema),
            columns,
            order,
            budget,
            scratch,
            watch,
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
        let (columns, parts) = (&self.columns, self.table.parts.iter());
        let sizes =
            Vec::from_iter(parts.map(|part| (part.rows, part.bytes.saturating_add(8 * part.rows))));
        let tasks = tasks(&sizes, self.budget.chunk).into_iter().map(|(parts, _)| parts);
        columns.read_tasks_ahead(tasks, self.budget.readers);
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
                self.order.keys(&batch).map(|keys| (batch, keys))
            })))
        })?;
        let held = self.dealt_bytes.load(Relaxed).min(self.budget.held);
        self.budget = self.budget.corrected(bytes.into_inner(), largest_row.into_inner())?;
        if held > self.budget.held {
            self.spill_held(&mut buckets)?;
        }
        Ok(buckets)
    }

    fn spill_held(&self, buckets: &mut [Bucket]) -> Result<()> {
        let (spill, mut moved) = (Arc::new(Spill::new(self.scratch)), HashMap::new());
        for piece in buckets.iter_mut().flat_map(|bucket| &mut bucket.pieces) {
            let StoredChunk { first_row, ref layout, ref storage } = *piece.chunk;
            let Storage::Held(bytes) = storage else { continue };
            if let Entry::Vacant(entry) = moved.entry(first_row) {
                let (layout, storage) = (layout.clone(), self.spill(&spill, bytes)?);
                entry.insert(Arc::new(StoredChunk { first_row, layout, storage }));
            }
            piece.chunk = moved[&first_row].clone();
        }
        Ok(())
    }

    fn spill(&self, spill: &Arc<Spill>, bytes: &[u8]) -> Result<Storage> {
        self.spilled_bytes.fetch_add(bytes.len() as u64, Relaxed);
        Ok(Storage::Spilled(spill.clone(), spill.write(bytes)?))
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
                sample.extend(self.unpacker.keys(piece)?.full(rows));
            }
            start += piece.rows;
        }
        sample.sort_unstable();
        let sizes: Vec<_> = bucket.pieces.iter().map(|piece| (piece.rows, piece.bytes)).collect();
        self.split(sample, &sizes, |piece| {
            self.watch.check()?;
            Ok(Box::new(std::iter::once(self.unpacker.unsorted(&bucket.pieces[piece]))))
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
        read: impl Fn(usize) -> Result<KeyedRows<'b>> + Sync,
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
            spills: (0..MOST_SPILL_FILES).map(|_| Spill::new(self.scratch).into()).collect(),
            buckets: (0..count).map(|_| Mutex::default()).collect(),
            layouts: Mutex::default(),
        };
        let search = Search::new(&deal.splitter_words);
        let tasks = tasks(sizes, self.budget.chunk);
        run_each(tasks.len(), self.budget.readers, |task| {
            let (parts, mut first_row) = tasks[task].clone();
            let (mut chunk, mut chunk_weight, mut next_row) = (Vec::new(), 0, first_row);
            for part in parts {
                for read in read(part)? {
                    let (batch, keys) = read?;
                    if batch.num_rows() == 0 {
                        continue;
                    }
                    let buckets = deal.buckets_of(&search, &keys, next_row);
                    let fields = self.columns.schema.fields();
                    let flat = Flattened::new(fields, batch.columns(), &keys.words, buckets)?;
                    next_row += flat.rows() as u64;
                    chunk_weight += weight(flat.rows() as u64, flat.bytes() as u64);
                    chunk_weight += size::upkeep(&batch);
                    chunk.push(flat);
                    drop((batch, keys));
                    if chunk_weight >= self.budget.chunk {
                        self.deal_chunk(&deal, std::mem::take(&mut chunk), first_row)?;
                        (chunk_weight, first_row) = (0, next_row);
                    }
                }
            }
            self.deal_chunk(&deal, chunk, first_row)
        })?;
        let mut buckets =
            Vec::from_iter(deal.buckets.iter().map(|b| std::mem::take(&mut *lock(b))));
        buckets.retain(|bucket| !bucket.pieces.is_empty());
        for bucket in &mut buckets {
            bucket.pieces.sort_unstable_by_key(|piece| piece.chunk.first_row);
        }
        Ok(buckets)
    }

    /// Regroups consecutive rows by bucket, and holds or spills them.
    fn deal_chunk(&self, deal: &Deal, batches: Vec<Flattened>, first_row: u64) -> Result<()> {
        if batches.is_empty() {
            return Ok(());
        }
        let packed = pack(batches, deal.buckets.len())?;
        let bytes = (packed.bytes.len() + packed.layout.bytes()) as u64;
        let storage = match self.dealt_bytes.fetch_add(bytes, Relaxed) + bytes <= self.budget.held {
            true => Storage::Held(packed.bytes),
            false => {
                let thread = rayon::current_thread_index().unwrap_or(0);
                self.spill(&deal.spills[thread % MOST_SPILL_FILES], &packed.bytes)?
            }
        };
        let chunk =
            Arc::new(StoredChunk { first_row, layout: deal.shared(packed.layout), storage });
        for run in packed.runs {
            let (rows, bytes) = (run.rows as u64, run.array_bytes as u64);
            let piece = Piece { chunk: chunk.clone(), range: run.range, rows, bytes };
            lock(&deal.buckets[run.bucket]).pieces.push(piece);
        }
        Ok(())
    }
}

impl Deal {
    fn shared(&self, layout: Layout) -> Arc<Layout> {
        let mut layouts = lock(&self.layouts);
        let shared = layouts.get(&layout).cloned().unwrap_or_else(|| layout.into());
        layouts.insert(shared.clone());
        shared
    }

    /// `search` is that of the splitters' words.
    fn buckets_of(&self, search: &Search<u64>, keys: &Keys, first_row: u64) -> Vec<u32> {
        search.map(&keys.words, |row, at_or_below| {
            let is_tied = self.splitter_words[..at_or_below].last() == Some(&keys.words[row]);
            match is_tied {
                true => keys.among(&self.splitters, row, first_row + row as u64) as u32,
                false => at_or_below as u32,
            }
        })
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
