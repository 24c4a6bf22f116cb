//! Shares the memory limit out among the stages. Sizes are in bytes.
//!
//! Some memory is *fixed*: the program, and what grows with the table's files, columns and rows.
//! Of the rest, two thirds are room to *work* in, first for reading and then for writing. Rows are
//! *held* between the two in most of the last third, and the remainder is the allocator's slack.

use curvefold_base::{Error, Message, Result, Setting, message, refusal};
use curvefold_order::Caps;
use curvefold_remote::Room;

use super::bucket::weight;
use crate::dataset::Shape;
use crate::format::batch_bytes_in;

pub const MIN_MEMORY: u64 = 128_000_000;

const MIB: u64 = 1 << 20;
/// The program's code, its stacks, and the sample.
const PROGRAM: u64 = 40 * MIB;
/// What a thread needs to be of use.
const THREAD: u64 = 40 * MIB;
/// A column's schemas and its encoder.
const COLUMN: u64 = 4000;
/// A column chunk's entry in the output's footer, with its page index.
const CHUNK_FOOTER: u64 = 1900;
/// A bucket's record of one piece, in a list that doubles as it grows.
const PIECE_RECORD: u64 = 128;
/// A bucket of this size is reordered in cache.
const BUCKET: u64 = 4 * MIB;
/// Smaller pieces would be too many to record, and too slow to read back from a disk.
const LEAST_PIECE: u64 = 32 << 10;
/// A chunk is as large as its pieces need it to be, within these bounds.
const SMALL_CHUNK: u64 = 16 * MIB;
const LARGEST_CHUNK: u64 = 1024 * MIB;
/// A packed row's place in its chunk has 32 bits, and a chunk may overshoot by a batch.
const _: () = assert!(2 * LARGEST_CHUNK < 1 << 32);
/// A reader has its chunk, that chunk regrouped by bucket, and the keys and positions between them.
const CHUNK_COPIES: u64 = 3;
/// Writing has a wave of buckets three times: loaded, sorted, and the wave before. It has the start
/// of a group, and two waves and two groups encoded. A group is as large as two waves.
const GROUPS_IN_WORK: u64 = 5;
/// A row is in each of those waves. An encoder has a value in its dictionary, in its page, in the
/// page compressed, and as the least and greatest of both the page and the chunk.
const ROW_COPIES: u64 = 10;
/// Lists take half as much room again: their items need positions to move, and levels to encode.
const LIST_HALVES: u64 = 3;
/// Rows up to this size get no terms of their own, as the slack covers them.
const ORDINARY_ROW: u64 = 128 << 10;

/// What the user allows.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory: u64,
    pub threads: u64,
    pub caps: Caps,
    /// Whether the output is Parquet, whose footer has an entry for each column of each group.
    pub has_footer: bool,
    /// What a log of queries takes.
    pub queries: u64,
    /// Whether the inputs, and whether the output, are in a store.
    pub in_stores: [bool; 2],
}

#[derive(Clone, Debug)]
pub struct Budget {
    limits: Limits,
    shape: Shape,
    /// The rows that stay in memory between reading and writing.
    pub held: u64,
    pub readers: usize,
    /// What a reader collects before it regroups the rows by bucket.
    pub chunk: u64,
    /// The size that buckets aim for, and that above which one is split again.
    pub bucket: u64,
    pub largest_bucket: u64,
    pub most_buckets: u64,
    /// The buckets that are sorted at once.
    pub wave: u64,
    /// The most in a row group, before encoding.
    pub group: u64,
    pub groups_at_once: usize,
}

impl Limits {
    /// As many of the `wanted` threads as this memory can keep busy.
    pub fn threads_within(memory: u64, wanted: usize) -> usize {
        const MOST: u64 = 256;
        wanted.min((memory.saturating_sub(PROGRAM) / THREAD).clamp(1, MOST) as usize)
    }

    /// A refusal asks for enough, even if a row fills a page and strings unpack to twice the size.
    pub fn budget(self, shape: &Shape) -> Result<Budget> {
        self.share_out(shape).ok_or_else(|| {
            let largest_row = shape.largest_row.max(shape.row_bound);
            self.too_little(
                shape,
                &Shape { largest_row, bytes: shape.bytes.saturating_mul(2), ..*shape },
            )
        })
    }

    /// The budget of a small partition, if one for each thread can be sorted at once.
    pub fn side_by_side(self, shape: &Shape) -> Option<Budget> {
        const SMALL: u64 = 64 * MIB;
        /// A sampled row's values, ranks and key, and its part in fitting a tree.
        const SAMPLED_ROW: u64 = 300;
        let shared = PROGRAM + self.queries + shape.open_bytes;
        let sample = shape.rows.min(1 << 16) * SAMPLED_ROW + self.queries;
        let own = (self.memory.checked_sub(shared)? / self.threads).checked_sub(sample)?;
        let budget = Self { memory: shared + own, threads: 1, ..self }.share_out(shape)?;
        Some(budget).filter(|budget| self.threads > 1 && shape.bytes <= budget.group.min(SMALL))
    }

    /// Smaller row groups need less room to work in, but a larger footer.
    fn share_out(self, shape: &Shape) -> Option<Budget> {
        let least = 2 * batch_bytes_in(shape.leaves, shape.bytes);
        let sizes =
            std::iter::successors(Some(Caps::group_bytes(shape.leaves)), |size| Some(size / 8 * 7));
        sizes
            .take_while(|&group| group >= least)
            .find_map(|group| self.with_groups_of(group, shape))
    }

    fn output_footer(self, group: u64, shape: &Shape) -> u64 {
        let file_rows = shape.rows.min(self.caps.rows_in_a_file());
        let file_bytes = (shape.bytes / shape.rows.max(1)).saturating_mul(file_rows);
        // Groups are cut at between half of their cap and all of it.
        let groups = (file_rows / self.caps.group_rows).max(file_bytes / group) / 2 * 3 + 1;
        groups.saturating_mul(shape.leaves * if self.has_footer { CHUNK_FOOTER } else { 0 })
    }

    fn with_groups_of(self, group: u64, shape: &Shape) -> Option<Budget> {
        let Self { memory, threads, .. } = self;
        let piece_records = shape.bytes / LEAST_PIECE * PIECE_RECORD;
        let fixed = [
            PROGRAM,
            self.queries,
            Room::within(memory).total(self.in_stores[0], self.in_stores[1]),
            shape.open_bytes,
            shape.leaves * COLUMN,
            piece_records,
            self.output_footer(group, shape),
        ];
        let free = fixed.into_iter().try_fold(memory, u64::checked_sub)?;

        // Large rows get room in one encoder, and in more if a third of the memory allows.
        let row_copies = shape.largest_row.saturating_sub(ORDINARY_ROW).checked_mul(ROW_COPIES)?;
        let encoders = (free / 3 / row_copies.max(1)).clamp(1, threads);
        let large_rows = encoders * row_copies;
        let halves = if shape.has_lists { LIST_HALVES } else { 2 };
        let work = (free.checked_sub(large_rows)? / 3 * 2 / halves * 2)
            .min((1024 * MIB).max(threads * 256 * MIB).max(GROUPS_IN_WORK * group));
        if work < GROUPS_IN_WORK * group {
            return None;
        }

        // A reader's batch can exceed its size by a row, which is there as stored and as converted.
        let reader = shape.reader_bytes.saturating_add(shape.row_bound);
        let least_chunk = 2 * batch_bytes_in(shape.leaves, shape.bytes);
        let least_reading = reader.checked_add(CHUNK_COPIES * least_chunk)?;
        let reading = (work / 3 * 2).max(least_reading);
        let readers = (reading / least_reading).min(threads);
        let bucket = BUCKET.max(least_chunk);
        let buckets = weight(shape.rows, shape.bytes) / bucket;
        let wanted_chunk = (buckets * LEAST_PIECE).max(SMALL_CHUNK).max(4 * least_chunk);
        let chunk =
            ((reading / readers - reader) / CHUNK_COPIES).min(wanted_chunk).min(LARGEST_CHUNK);
        // What readers free may stay with the allocator, so a large reader's room is not used again.
        let writing = work / 2 * halves + large_rows;
        let unshared = free
            .checked_sub(reading)?
            .min(free - writing)
            .saturating_sub(reader.saturating_sub(work / 3));

        let largest_bucket = work / GROUPS_IN_WORK / 2;
        let wave = largest_bucket.min(threads * 6 * bucket);
        // Tiny groups cost more than their bytes, so only so many column chunks are encoded at once.
        const CHUNKS_AT_ONCE: u64 = 2048;
        let groups_at_once = if encoders < threads {
            encoders
        } else {
            CHUNKS_AT_ONCE.div_ceil(shape.leaves.max(1))
        };
        Some(Budget {
            limits: self,
            shape: *shape,
            held: unshared / 4 * 3,
            readers: readers as usize,
            chunk,
            bucket: bucket.min(wave / 3),
            largest_bucket,
            most_buckets: (chunk / LEAST_PIECE).max(16),
            wave,
            group,
            groups_at_once: groups_at_once as usize,
        })
    }

    fn too_little(self, known: &Shape, worst: &Shape) -> Error {
        const MB: u64 = 1_000_000;
        let amounts = std::iter::successors(Some(self.memory / MB + 1), |amount| {
            amount.checked_add(amount / 32)
        });
        let is_enough =
            |amount: &u64| Self { memory: amount * MB, ..self }.share_out(worst).is_some();
        let Some(amount) = amounts.take_while(|&amount| amount < 1 << 32).find(is_enough) else {
            return refusal!("it is damaged, or too large for any machine to sort");
        };
        let causes: [(u64, Message); 6] = [
            (known.leaves * COLUMN, message!("the columns are very many")),
            (self.queries, message!("the queries are very many")),
            (known.open_bytes, message!("the footers are very large")),
            (known.reader_bytes, message!("the input's pages or batches are large")),
            (known.largest_row.saturating_mul(ROW_COPIES), message!("some rows are very large")),
            (
                self.output_footer(4 * BUCKET, known),
                message!(
                    "the output's footers will list very many row groups and \
                columns, which ",
                    Setting::ROWS_PER_FILE,
                    " would cut"
                ),
            ),
        ];
        let (_, cause) = causes.into_iter().max_by_key(|&(bytes, _)| bytes).unwrap_or_default();
        refusal!(
            cause,
            ", so raise ",
            Setting::MEMORY,
            "; ",
            Setting::MEMORY.to(format!("{amount}MB")),
            " is enough"
        )
    }
}

impl Budget {
    /// Rows up to about this size need not be measured one by one.
    pub(super) fn expected_row(&self) -> u64 {
        self.shape.largest_row.max(ORDINARY_ROW)
    }

    /// A row beyond this cannot be sorted in this memory, and is not even to be unpacked.
    pub(super) fn impossible_row(&self) -> u64 {
        self.limits.memory / ROW_COPIES + ORDINARY_ROW
    }

    /// The budget for writing, once all the rows have been seen. Footers can understate them.
    pub(super) fn corrected(&self, bytes: u64, largest_row: u64) -> Result<Self> {
        if bytes / 9 * 8 <= self.shape.bytes
            && largest_row <= self.expected_row().min(self.impossible_row())
        {
            return Ok(self.clone());
        }
        let shape = Shape {
            bytes: bytes.max(self.shape.bytes),
            largest_row: largest_row.max(self.shape.largest_row),
            ..self.shape
        };
        self.limits.share_out(&shape).ok_or_else(|| self.limits.too_little(&shape, &shape))
    }
}
