//! Shares the memory limit out among the stages.
//!
//! What the program and the footers leave is split into rows *held* between reading and writing,
//! and room to *work* in. Reading works on a chunk for each reader, with its regrouped copy.
//! Writing works on a wave of buckets with its sorted copy, the wave before it, the start of a row
//! group, and the encoded form of those two and of the groups before them. Not all is shared out,
//! as the allocator keeps more than is in use.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use sysinfo::System;

use super::Options;
use crate::format::Table;
use crate::format::types::leaf_types;
use crate::{Error, Result};

pub const MIN_MEMORY: u64 = 128_000_000;

const MIB: u64 = 1 << 20;
/// The program's code, its stacks, what it keeps of the sample, and the allocator's slack.
const PROGRAM: u64 = 40 * MIB;
/// What a thread needs to be of use.
const THREAD: u64 = 40 * MIB;
/// The most bytes in a row group, before encoding.
const GROUP: u64 = 128 * MIB;
/// A column chunk's entry in the footer, with its page index.
const CHUNK_FOOTER: u64 = 1900;
/// A bucket of this size is reordered in cache.
const BUCKET: u64 = 4 * MIB;

pub fn default_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    (system.total_memory().min(container) / 2).max(MIN_MEMORY)
}

pub fn threads(wanted: Option<usize>, memory: u64) -> usize {
    const MOST: u64 = 256;
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    wanted.unwrap_or_else(cores).min(((memory - PROGRAM) / THREAD).clamp(1, MOST) as usize)
}

/// glibc returns freed memory to the system beyond twice the largest mapping that it has freed, and
/// the next chunk then faults it all in again. So this frees a large one, which is never touched.
pub fn let_allocator_reuse(memory: u64) {
    let bytes = (memory / rayon::current_num_threads() as u64 / 16).min(30 * MIB);
    std::hint::black_box(Vec::<u8>::with_capacity(bytes as usize));
}

/// Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct Budget {
    pub held: u64,
    readers: usize,
    /// What a reader collects before it regroups the rows by bucket.
    pub chunk: u64,
    pub bucket: u64,
    pub largest_bucket: u64,
    /// More buckets than this would cut a chunk into pieces too small to be worth their upkeep.
    pub most_buckets: u64,
    pub wave: u64,
    pub group: u64,
}

impl Budget {
    pub fn new(memory: u64, table: &Table, options: &Options) -> Result<Self> {
        let threads = rayon::current_num_threads() as u64;
        let fields = table.schema().fields().iter();
        let leaves = fields.map(|field| leaf_types(field.data_type()).len() as u64).sum::<u64>();
        let file_rows = table.rows().min(options.rows_per_file.unwrap_or(u64::MAX));
        let groups = file_rows / options.row_group_size * 3 / 2;
        let footers = groups
            .saturating_mul(leaves * CHUNK_FOOTER)
            .saturating_add(table.footer_bytes() as u64);
        let reader = table.parts().iter().map(|part| part.reader_bytes).max().unwrap_or(0);

        let needed = (MIN_MEMORY / 2 + PROGRAM / 2).saturating_add(footers).saturating_add(reader);
        if memory < needed {
            let cause = if reader > footers {
                "the input's pages or batches are large"
            } else {
                "the footers list very many row groups and columns"
            };
            let needed = needed.div_ceil(1_000_000);
            return Err(Error::Data(format!("this needs --memory {needed}MB or more, as {cause}")));
        }

        let free = memory - PROGRAM - footers;
        // An encoder has several copies of a value: in its dictionary, its page and its statistics.
        let row = table.parts().iter().map(|part| part.bytes / part.rows.max(1)).max();
        let free = free - row.unwrap_or(0).saturating_mul(16 * threads).min(free / 2);
        let work = (free / 3 * 2).min((1024 * MIB).max(threads * 256 * MIB));
        let reading = work / 3 * 2;
        let readers = (reading / (reader + 16 * MIB)).clamp(1, threads);
        let chunk = ((reading / readers).saturating_sub(reader) / 3).clamp(4 * MIB, 32 * MIB);
        let largest_bucket = work / 10;
        let wave = largest_bucket.min(threads * 6 * BUCKET);
        Ok(Self {
            held: (free - work).saturating_sub(reader.saturating_sub(reading / 2)) / 4 * 3,
            readers: readers as usize,
            chunk,
            bucket: BUCKET.min(wave / 3),
            largest_bucket,
            most_buckets: (chunk / ((48 + leaves) << 10)).max(16),
            wave,
            group: GROUP.min(work / 5),
        })
    }

    /// Runs the numbered tasks on as many threads as may read at once.
    pub fn read_each(&self, tasks: usize, run: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
        let next = AtomicUsize::new(0);
        (0..self.readers).into_par_iter().with_max_len(1).try_for_each(|_| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let outcome = claims.take_while(|&task| task < tasks).try_for_each(&run);
            // After a failure, the other readers find nothing left to do.
            outcome.inspect_err(|_| next.store(tasks, Ordering::Relaxed))
        })
    }
}
