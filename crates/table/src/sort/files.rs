//! Writes sorted rows, in the groups and files that a cutter makes of them.

use arrow_array::RecordBatch;
use curvefold_base::Result;
use curvefold_order::{Cutter, Group, ZoneMap};

use super::budget::Budget;
use crate::format::Writer;

pub type NextWriter<'f, 'w> = dyn FnMut() -> Result<Writer<'w>> + Send + 'f;

/// A file that was written.
#[derive(Debug)]
pub struct DataFile {
    pub groups: u64,
    /// The statistics of the sort columns, if the format has any.
    pub zones: Option<ZoneMap>,
}

pub struct Files<'a, 'w> {
    cutter: Cutter<'a>,
    next_writer: &'a mut NextWriter<'a, 'w>,
    /// The open file, and its number of groups.
    open: Option<(Writer<'w>, u64)>,
    written: Vec<DataFile>,
}

impl<'a, 'w> Files<'a, 'w> {
    pub fn new(
        cutter: Cutter<'a>,
        first: Writer<'w>,
        next_writer: &'a mut NextWriter<'a, 'w>,
    ) -> Self {
        Self { cutter, next_writer, open: Some((first, 0)), written: Vec::new() }
    }

    /// Takes the next rows, and writes the groups that they complete.
    pub fn push(&mut self, keyed: Vec<RecordBatch>, budget: &Budget) -> Result<()> {
        self.cutter.push(keyed);
        let mut groups = Vec::new();
        while let Some((group, ends_file)) = self.cutter.next_group(budget.group as usize)? {
            groups.push(group);
            if ends_file || groups.len() >= budget.groups_at_once {
                self.write(std::mem::take(&mut groups))?;
            }
            if ends_file {
                self.close()?;
            }
        }
        if groups.is_empty() { Ok(()) } else { self.write(groups) }
    }

    fn write(&mut self, groups: Vec<Group>) -> Result<()> {
        let (writer, count) = match &mut self.open {
            Some(open) => open,
            none => none.insert(((self.next_writer)()?, 0)),
        };
        *count += groups.len() as u64;
        writer.write(groups)
    }

    fn close(&mut self) -> Result<()> {
        if let Some((writer, groups)) = self.open.take() {
            self.written.push(DataFile { groups, zones: writer.finish()? });
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<DataFile>> {
        self.close().map(|()| self.written)
    }
}
