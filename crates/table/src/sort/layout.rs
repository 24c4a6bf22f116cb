//! Cuts sorted rows into row groups and files.
//!
//! A group that straddles the edge of a large cell has a large box. So between half its cap and
//! the cap, a group ends where neighbouring keys differ in the highest bit. A file ends likewise,
//! but its rows do not fit in memory, so the sample says at which key.

use std::collections::VecDeque;
use std::io::Write;

use arrow_array::RecordBatch;

use super::budget::Budget;
use super::keys::{self, MISSING, Mark};
use super::{Keying, Keys, Options};
use crate::Result;
use crate::format::{Group, Writer, size};

pub type NextFile<'f, 'w> = dyn FnMut() -> Result<Box<dyn Write + Send + 'w>> + Send + 'f;
type NextWriter<'f, 'w> = dyn FnMut() -> Result<Writer<'w>> + Send + 'f;

/// Decides where groups and files end.
pub struct Cutter<'a> {
    keying: &'a Keying,
    group_rows: u64,
    group_bytes: usize,
    file_rows: u64,
    /// The keys of the sample, ascending.
    sample: Vec<u64>,
    total_rows: u64,
    pending: Pending,
    rows_cut: u64,
    rows_in_file: u64,
}

pub struct Layout<'a, 'w> {
    cutter: Cutter<'a>,
    writer: Option<Writer<'w>>,
    next_writer: &'a mut NextWriter<'a, 'w>,
    groups: u64,
}

impl<'a, 'w> Layout<'a, 'w> {
    pub fn new(
        cutter: Cutter<'a>,
        first: Writer<'w>,
        next_writer: &'a mut NextWriter<'a, 'w>,
    ) -> Self {
        Self { cutter, writer: Some(first), next_writer, groups: 0 }
    }

    /// Takes the next rows, and writes the groups that they complete.
    pub fn push(&mut self, keyed: Vec<RecordBatch>) -> Result<()> {
        // Tiny groups cost more than their bytes, so only so many are encoded at once.
        const CHUNKS_AT_ONCE: usize = 2048;
        self.cutter.pending.0.extend(keyed);
        let mut groups = Vec::new();
        while let Some((group, ends_file)) = self.cutter.next_group()? {
            let columns = group[0].num_columns();
            groups.push(group);
            if ends_file || groups.len() * columns >= CHUNKS_AT_ONCE {
                self.write(std::mem::take(&mut groups))?;
            }
            if ends_file && let Some(writer) = self.writer.take() {
                writer.finish()?;
            }
        }
        self.write(groups)
    }

    fn write(&mut self, groups: Vec<Group>) -> Result<()> {
        self.groups += groups.len() as u64;
        match &mut self.writer {
            _ if groups.is_empty() => Ok(()),
            Some(writer) => writer.write(groups),
            none => none.insert((self.next_writer)()?).write(groups),
        }
    }

    /// Gives the number of groups.
    pub fn finish(self) -> Result<u64> {
        self.writer.map(Writer::finish).transpose()?;
        Ok(self.groups)
    }
}

impl<'a> Cutter<'a> {
    pub fn new(
        keying: &'a Keying,
        sample: &[Mark],
        total_rows: u64,
        options: &Options,
        budget: &Budget,
    ) -> Self {
        Self {
            keying,
            group_rows: options.row_group_size,
            group_bytes: budget.group as usize,
            file_rows: options.rows_per_file.unwrap_or(u64::MAX),
            sample: sample.iter().map(|mark| mark.word).collect(),
            total_rows,
            pending: Pending::default(),
            rows_cut: 0,
            rows_in_file: 0,
        }
    }

    /// The next group, and whether its file ends with it; or `None` if that takes more rows.
    fn next_group(&mut self) -> Result<Option<(Group, bool)>> {
        let pending = &self.pending;
        let rows = pending.rows();
        let room = self.file_rows - self.rows_in_file;
        let mut cap = self.group_rows.min(room).min(rows as u64) as usize;
        if pending.bytes(cap) > self.group_bytes {
            cap = first_where(1, cap, |count| pending.bytes(count + 1) > self.group_bytes);
        }
        let has_all = self.rows_cut + rows as u64 == self.total_rows;
        if rows == 0 || (cap == rows && !has_all) {
            return Ok(None);
        }
        // Rows with missing values get groups of their own, which they cannot widen.
        let file_end = self.file_end().filter(|&key| key > pending.word(0));
        let barrier =
            file_end.into_iter().chain((pending.word(0) < MISSING).then_some(MISSING)).min();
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
        if !self.keying.is_plain() {
            let edge = cell_edge(pending.word(least - 1), pending.word(cap));
            return Ok(
                edge.map_or(cap, |edge| first_where(least, cap, |row| pending.word(row) >= edge))
            );
        }
        // One column has no cells, but equal values are best kept together.
        let value = |row| -> Result<_> {
            let keys = Keys::of_keyed(&[pending.row(row)], self.keying)?;
            Ok((keys.words[0], keys.tie(0).to_vec()))
        };
        let next = value(cap)?;
        let run = first_where(least - 1, cap, |row| value(row).is_ok_and(|value| value == next));
        Ok(if run < least { cap } else { run })
    }

    /// The key at which the open file should end, if it has several groups and is not the last.
    fn file_end(&self) -> Option<u64> {
        let start = self.rows_cut - self.rows_in_file;
        if self.keying.is_plain()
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

/// The first key of the largest cell that starts after `low` and no later than `high`.
pub fn cell_edge(low: u64, high: u64) -> Option<u64> {
    (low ^ high).checked_ilog2().map(|bit| high >> bit << bit)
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
        keys::words(batch)[row]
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
