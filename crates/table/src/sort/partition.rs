//! Deals rows into buckets, at splitters drawn from a sample.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use arrow_array::{RecordBatch, UInt64Array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::bucket::{Bucket, Piece, Place, weight};
use super::budget::Budget;
use super::keys::{Mark, starts};
use super::reorder::Reordering;
use super::spill::Spill;
use super::{Keying, Keys, search};
use crate::format::{Batches, Table, size};
use crate::threads::lock;
use crate::{Result, Stage, Watch};

pub struct Partitioner<'a> {
    table: &'a Table,
    keying: &'a Keying,
    budget: &'a Budget,
    temp_dir: &'a Path,
    watch: &'a Watch,
    /// The table's, with the keys' words last.
    schema: SchemaRef,
    dealt_bytes: AtomicU64,
    spilled_bytes: AtomicU64,
}

/// One pass over some rows.
struct Deal {
    /// Each is the first mark of a bucket; the first bucket has none.
    splitters: Vec<Mark>,
    splitter_words: Vec<u64>,
    spill: Arc<Spill>,
    buckets: Mutex<Vec<Bucket>>,
}

impl<'a> Partitioner<'a> {
    pub fn new(
        table: &'a Table,
        keying: &'a Keying,
        budget: &'a Budget,
        temp_dir: &'a Path,
        watch: &'a Watch,
    ) -> Self {
        let mut fields = table.schema().fields().to_vec();
        fields.push(Arc::new(Field::new("key", DataType::UInt64, false)));
        let (schema, dealt_bytes, spilled_bytes) =
            (Arc::new(Schema::new(fields)), 0.into(), 0.into());
        Self { table, keying, budget, temp_dir, watch, schema, dealt_bytes, spilled_bytes }
    }

    pub fn spilled_bytes(&self) -> u64 {
        self.spilled_bytes.load(Relaxed)
    }

    pub fn split_table(&self, sample: Vec<Mark>) -> Result<Vec<Bucket>> {
        self.watch.start(Stage::Reading, self.table.rows());
        let parts = self.table.parts().iter();
        let sizes: Vec<_> =
            parts.map(|part| (part.rows, part.bytes.saturating_add(8 * part.rows))).collect();
        self.split(sample, &sizes, |part| {
            Ok(Box::new(self.table.read(part)?.map(|batch| {
                let batch = batch?;
                let keys = self.keying.keys(&batch.project(self.keying.axes().columns())?)?;
                let (_, mut columns, rows) = batch.into_parts();
                columns.push(Arc::new(UInt64Array::new(keys.words, None)));
                self.watch.advance(rows as u64)?;
                Ok(RecordBatch::try_new(self.schema.clone(), columns)?)
            })))
        })
    }

    /// Gives at least two buckets for one of at least two rows.
    pub fn split_bucket(&self, bucket: Bucket) -> Result<Vec<Bucket>> {
        const SAMPLE_FOR_A_BUCKET: u64 = 128;
        let wanted = SAMPLE_FOR_A_BUCKET * self.bucket_count(bucket.weight());
        // In a plain sort a mark holds a value, which may be most of its row.
        let row_bytes = if self.keying.is_plain() { bucket.weight() / bucket.rows() } else { 1 };
        let affordable = self.budget.largest_bucket / row_bytes;
        let positions = crate::sample::positions(bucket.rows(), wanted.min(affordable).max(2));
        let (mut sample, mut start) = (Vec::new(), 0);
        for piece in &bucket.pieces {
            self.watch.check()?;
            let [from, to] = [start, start + piece.rows]
                .map(|edge| positions.partition_point(|&row| row < edge));
            if from < to {
                let rows = positions[from..to].iter().map(|&row| ((row - start) as usize, row));
                sample.extend(Keys::of_keyed(&[piece.load()?], self.keying)?.marks(rows));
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
        sample: Vec<Mark>,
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
            splitter_words: splitters.iter().map(|mark| mark.word).collect(),
            splitters,
            spill: Arc::new(Spill::new(self.temp_dir, self.schema.clone())),
            buckets: Mutex::new((0..count).map(|_| Bucket::default()).collect()),
        };
        let tasks = tasks(sizes, self.budget.chunk);
        self.budget.read_each(tasks.len(), |task| {
            let (parts, mut first_row) = tasks[task].clone();
            let (mut chunk, mut chunk_weight) = (Vec::new(), 0);
            for part in parts {
                for batch in read(part)? {
                    let batch = batch?;
                    chunk_weight += weight(batch.num_rows() as u64, size::of_batch(&batch) as u64);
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
        let (places, starts) = deal.group(&Keys::of_keyed(&batches, self.keying)?, first_row);
        let reordering = Reordering::new(&batches, places);
        let columns = (0..self.schema.fields().len()).map(|column| reordering.column(column));
        let chunk =
            Arc::new(RecordBatch::try_new(self.schema.clone(), columns.collect::<Result<_>>()?)?);
        drop(reordering);
        drop(batches);

        let ranges = starts.windows(2).map(|edges| edges[0]..edges[1]).enumerate();
        let (numbers, ranges): (Vec<_>, Vec<_>) =
            ranges.filter(|(_, rows)| !rows.is_empty()).unzip();
        let bytes = chunk.get_array_memory_size() as u64;
        let places: Vec<_> = if self.dealt_bytes.fetch_add(bytes, Relaxed) + bytes
            <= self.budget.held
        {
            ranges.iter().map(|rows| Place::Held(chunk.clone(), rows.clone())).collect()
        } else {
            let extents =
                deal.spill.write(ranges.iter().map(|rows| chunk.slice(rows.start, rows.len())))?;
            self.spilled_bytes.fetch_add(extents.iter().map(|at| at.length as u64).sum(), Relaxed);
            extents.into_iter().map(|extent| Place::Spilled(deal.spill.clone(), extent)).collect()
        };
        let mut buckets = lock(&deal.buckets);
        for ((number, rows), place) in numbers.into_iter().zip(ranges).zip(places) {
            let bytes = size::of_rows(&chunk, rows.clone()) as u64;
            buckets[number].pieces.push(Piece {
                chunk: first_row,
                rows: rows.len() as u64,
                bytes,
                place,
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
                let word = keys.words[row];
                if self.splitter_words.get(bucket) == Some(&word) {
                    let place = (word, keys.tie(row), first_row + row as u64);
                    bucket = self
                        .splitters
                        .partition_point(|mark| (mark.word, &*mark.tie, mark.position) <= place);
                }
                buckets[row] = bucket as u32;
            },
        );
        let starts =
            starts(self.splitters.len() + 1, buckets.iter().map(|&bucket| bucket as usize));
        let mut next = starts.clone();
        let place = |bucket: u32| {
            next[bucket as usize] += 1;
            next[bucket as usize] as u32 - 1
        };
        (buckets.into_iter().map(place).collect(), starts)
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
