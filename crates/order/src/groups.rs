//! Cuts sorted rows into row groups and files.
//!
//! A group that straddles the edge of a large cell has a large box. So between half its cap and
//! the cap, a group ends where neighbouring keys differ in the highest bit. A file ends likewise,
//! but its rows do not fit in memory, so the sample says at which key. No group spans two
//! leaves of a tree that was fitted to these rows.

use std::collections::VecDeque;

use arrow_array::RecordBatch;
use curvefold_base::Result;

use crate::keys::{FullKey, MISSING, cell_edge};
use crate::order::Order;
use crate::{keyed, size};

/// The rows of one row group, in as many pieces as they came in.
pub type Group = Vec<RecordBatch>;

/// The most rows in a row group and in a file, and the size that a file aims for.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    pub group_rows: u64,
    pub file_rows: Option<u64>,
    pub file_bytes: Option<u64>,
}

impl Default for Caps {
    fn default() -> Self {
        Self { group_rows: Self::GROUP_ROWS, file_rows: None, file_bytes: None }
    }
}

impl Caps {
    pub const GROUP_ROWS: u64 = 122_880;
    /// A Parquet file holds 32,768 row groups, and ours average three quarters of their cap.
    pub const FULL_GROUPS: u64 = 20_000;

    pub fn cuts_files(self) -> bool {
        self.file_rows.is_some() || self.file_bytes.is_some()
    }

    /// With a size, rows count as a bit each at least, which bounds the footer.
    pub fn rows_in_a_file(self) -> u64 {
        let by_size = |bytes: u64| {
            bytes.saturating_mul(8).min(self.group_rows.saturating_mul(Self::FULL_GROUPS))
        };
        self.file_rows.into_iter().chain(self.file_bytes.map(by_size)).min().unwrap_or(u64::MAX)
    }

    pub fn rows_in_a_group(self) -> u64 {
        self.group_rows.min(self.file_rows.unwrap_or(u64::MAX))
    }

    /// The most bytes in a group, before encoding. With thousands of columns there are more, or the
    /// footer would grow with the square of their number.
    pub fn group_bytes(leaves: u64) -> u64 {
        (128 << 20).max(leaves * (64 << 10))
    }
}

/// Decides where groups and files end.
pub struct Cutter<'a> {
    order: &'a Order,
    group_rows: u64,
    /// The most rows in the open file, and in any.
    file_rows: u64,
    most_file_rows: u64,
    /// The keys of the sample, ascending.
    sample: Vec<u64>,
    /// The keys that must start a group, ascending.
    barriers: Vec<u64>,
    total_rows: u64,
    pending: Pending,
    rows_cut: u64,
    rows_in_file: u64,
}

impl<'a> Cutter<'a> {
    pub fn new(order: &'a Order, sample: &[FullKey], total_rows: u64, caps: Caps) -> Self {
        // A tree that was fitted to many more rows would cut these into crumbs.
        let mut leaves = order.leaf_starts();
        let leaf_rows = total_rows / leaves.len().max(1) as u64;
        leaves.retain(|_| leaf_rows >= caps.rows_in_a_group() / 4);
        Self {
            order,
            group_rows: caps.group_rows,
            file_rows: caps.rows_in_a_file(),
            most_file_rows: caps.rows_in_a_file(),
            sample: sample.iter().map(|key| key.word).collect(),
            // Rows with missing values get groups of their own, which they cannot widen.
            barriers: [leaves, vec![MISSING]].concat(),
            total_rows,
            pending: Pending::default(),
            rows_cut: 0,
            rows_in_file: 0,
        }
    }

    /// Takes the next sorted rows, which are keyed.
    pub fn push(&mut self, keyed: Vec<RecordBatch>) {
        self.pending.0.extend(keyed);
    }

    /// Says how many more rows the open file has room for. If that is too few for a group of their
    /// own, the file ends now, and this gives true.
    pub fn limit_file(&mut self, room: u64) -> bool {
        let is_full = room < self.rows_in_file.div_ceil(10).min(self.group_rows / 2 + 1);
        self.rows_in_file = if is_full { 0 } else { self.rows_in_file };
        self.file_rows = self.rows_in_file.saturating_add(room.max(1)).min(self.most_file_rows);
        is_full
    }

    /// The next group, and whether its file ends with it; or `None` if that takes more rows.
    pub fn next_group(&mut self, most_bytes: usize) -> Result<Option<(Group, bool)>> {
        let pending = &self.pending;
        let rows = pending.rows();
        let room = self.file_rows - self.rows_in_file;
        let mut cap = self.group_rows.min(room).min(rows as u64) as usize;
        if pending.bytes(cap) > most_bytes {
            cap = first_where(1, cap, |count| pending.bytes(count + 1) > most_bytes);
        }
        let has_all = self.rows_cut + rows as u64 == self.total_rows;
        if rows == 0 || (cap == rows && !has_all) {
            return Ok(None);
        }
        let file_end = self.file_end().filter(|&key| key > pending.word(0));
        let next = self.barriers.get(self.barriers.partition_point(|&key| key <= pending.word(0)));
        let barrier = file_end.into_iter().chain(next.copied()).min();
        let (length, ends_file) = match barrier {
            Some(key) if pending.word(cap.min(rows - 1)) >= key => {
                let length = first_where(1, cap, |row| pending.word(row) >= key);
                (
                    length,
                    length as u64 == room
                        || file_end.is_some_and(|end| pending.word(length) >= end),
                )
            }
            _ if cap == rows => (rows, false),
            _ => (self.best_cut(cap)?, cap as u64 == room),
        };
        self.rows_cut += length as u64;
        self.rows_in_file = if ends_file { 0 } else { self.rows_in_file + length as u64 };
        Ok(Some((self.pending.take(length), ends_file)))
    }

    /// The length of a group, from half of `cap` to `cap`. There is a row after those.
    fn best_cut(&self, cap: usize) -> Result<usize> {
        let (pending, least) = (&self.pending, cap.div_ceil(2));
        if !self.order.is_plain() {
            let edge = cell_edge(pending.word(least - 1), pending.word(cap));
            return Ok(
                edge.map_or(cap, |edge| first_where(least, cap, |row| pending.word(row) >= edge))
            );
        }
        // One column has no cells, but equal values are best kept together.
        let value = |row| -> Result<_> {
            let keys = self.order.keys(&pending.row(row))?;
            Ok((keys.words[0], keys.tie(0).to_vec()))
        };
        let next = value(cap)?;
        let run = first_where(least - 1, cap, |row| value(row).is_ok_and(|value| value == next));
        Ok(if run < least { cap } else { run })
    }

    /// The key at which the open file should end, if it has several groups and is not the last.
    fn file_end(&self) -> Option<u64> {
        let start = self.rows_cut - self.rows_in_file;
        if self.order.is_plain()
            || self.file_rows <= self.group_rows
            || self.total_rows - start <= self.file_rows
        {
            return None;
        }
        let key_at = |row: u64| {
            let index =
                u128::from(start + row) * self.sample.len() as u128 / u128::from(self.total_rows);
            self.sample[index as usize]
        };
        // A sample places a key only roughly, and the cap on rows is strict.
        let margin =
            if self.sample.len() as u64 == self.total_rows { 0 } else { self.file_rows / 20 };
        cell_edge(key_at(self.file_rows.div_ceil(2) - 1), key_at(self.file_rows - margin))
    }
}

/// The first of `low..high` from which `holds` is true, or else `high`.
fn first_where(mut low: usize, mut high: usize, holds: impl Fn(usize) -> bool) -> usize {
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

/// Sorted rows, with their keys, that are in no group yet.
#[derive(Default)]
struct Pending(VecDeque<RecordBatch>);

impl Pending {
    fn rows(&self) -> usize {
        self.0.iter().map(RecordBatch::num_rows).sum()
    }

    fn locate(&self, mut row: usize) -> (&RecordBatch, usize) {
        let mut batch = 0;
        while row >= self.0[batch].num_rows() {
            row -= self.0[batch].num_rows();
            batch += 1;
        }
        (&self.0[batch], row)
    }

    fn word(&self, row: usize) -> u64 {
        let (batch, row) = self.locate(row);
        keyed::words(batch)[row]
    }

    fn row(&self, row: usize) -> RecordBatch {
        let (batch, row) = self.locate(row);
        batch.slice(row, 1)
    }

    /// The size of the first rows.
    fn bytes(&self, mut rows: usize) -> usize {
        let bytes = self.0.iter().map_while(|batch| {
            let here = rows.min(batch.num_rows());
            rows -= here;
            (here > 0).then(|| size::of_rows(batch, 0..here))
        });
        bytes.sum()
    }

    /// Removes the first rows, and gives them without their keys.
    fn take(&mut self, mut rows: usize) -> Group {
        let mut group = Vec::new();
        while rows > 0
            && let Some(mut batch) = self.0.pop_front()
        {
            if batch.num_rows() > rows {
                self.0.push_front(batch.slice(rows, batch.num_rows() - rows));
                batch = batch.slice(0, rows);
            }
            rows -= batch.num_rows();
            batch.remove_column(batch.num_columns() - 1);
            group.push(batch);
        }
        group
    }
}
