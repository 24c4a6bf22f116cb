//! Writes sorted rows, in the groups and files that a cutter makes of them.

use arrow_array::RecordBatch;
use curvefold_base::Result;
use curvefold_order::{Cutter, Group};

use super::budget::Budget;
use crate::format::{Statistics, Writer};

pub type NextWriter<'f, 'w> = dyn FnMut() -> Result<Writer<'w>> + Send + 'f;

/// A file that was written.
#[derive(Debug)]
pub struct DataFile {
    pub bytes: u64,
    pub groups: u64,
    pub rows: u64,
    pub statistics: Statistics,
}

pub struct Files<'a, 'w> {
    cutter: Cutter<'a>,
    next_writer: &'a mut NextWriter<'a, 'w>,
    open: Option<OpenFile<'w>>,
    written: Vec<DataFile>,
    /// The size that files aim for, and what a row has lately taken of one.
    aim: Option<u64>,
    row_bytes: Option<f64>,
}

struct OpenFile<'w> {
    writer: Writer<'w>,
    groups: u64,
    rows: u64,
}

fn rows_of(groups: &[Group]) -> u64 {
    groups.iter().flatten().map(|batch| batch.num_rows() as u64).sum()
}

impl<'a, 'w> Files<'a, 'w> {
    pub fn new(
        cutter: Cutter<'a>,
        aim: Option<u64>,
        first: Writer<'w>,
        next_writer: &'a mut NextWriter<'a, 'w>,
    ) -> Self {
        let open = Some(OpenFile { writer: first, groups: 0, rows: 0 });
        Self { cutter, next_writer, open, written: Vec::new(), aim, row_bytes: None }
    }

    /// Takes the next rows, and writes the groups that they complete.
    pub fn push(&mut self, keyed: Vec<RecordBatch>, budget: &Budget) -> Result<()> {
        self.cutter.push(keyed);
        let (mut groups, mut rows) = (Vec::new(), 0);
        while let Some((group, ends_file)) = self.cutter.next_group(self.group_bytes(budget))? {
            groups.push(group);
            rows += rows_of(&groups[groups.len() - 1..]);
            // Only writing tells a size, so much of a file must not wait to be written.
            let is_much = self.aim.is_some_and(|aim| {
                self.row_bytes.is_none_or(|bytes| 4.0 * bytes * rows as f64 >= aim as f64)
            });
            if ends_file || is_much || groups.len() >= budget.groups_at_once {
                self.write(std::mem::take(&mut groups), ends_file)?;
                rows = 0;
            }
        }
        if groups.is_empty() { Ok(()) } else { self.write(groups, false) }
    }

    /// Until some rows have been written, they are taken not to shrink.
    fn group_bytes(&self, budget: &Budget) -> usize {
        let first = self.aim.filter(|_| self.row_bytes.is_none());
        first.map_or(budget.group, |aim| budget.group.min(aim / 2)) as usize
    }

    fn write(&mut self, groups: Vec<Group>, mut ends_file: bool) -> Result<()> {
        let file = match &mut self.open {
            Some(open) => open,
            none => none.insert(OpenFile { writer: (self.next_writer)()?, groups: 0, rows: 0 }),
        };
        (file.groups, file.rows) =
            (file.groups + groups.len() as u64, file.rows + rows_of(&groups));
        file.writer.write(groups)?;
        if let Some(aim) = self.aim {
            // A file ends at the best edge within its room, and so mostly before that is used up.
            let (room, bytes) = (1.1 * aim as f64, file.writer.bytes() as f64);
            let row_bytes = *self.row_bytes.insert(bytes.max(1.0) / file.rows as f64);
            ends_file = ends_file || self.cutter.limit_file(((room - bytes) / row_bytes) as u64);
            ends_file.then(|| self.cutter.limit_file((room / row_bytes) as u64));
        }
        if ends_file { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<()> {
        if let Some(OpenFile { writer, groups, rows }) = self.open.take() {
            let (bytes, statistics) = writer.finish()?;
            self.written.push(DataFile { bytes, groups, rows, statistics });
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<DataFile>> {
        self.close().map(|()| self.written)
    }
}
