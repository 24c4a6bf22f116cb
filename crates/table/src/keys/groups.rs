//! Reads a table in order, a row group of the output at a time.

use arrow_array::RecordBatch;

use crate::Result;
use crate::format::{Batches, Format, Table};
use crate::sort::Options;

const MAX_GROUP_BYTES: usize = 128 << 20;

pub(super) struct Groups<'a> {
    table: &'a Table,
    next_part: usize,
    batches: Batches<'a>,
    rows_read: usize,
}

impl<'a> Groups<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, next_part: 0, batches: Box::new(std::iter::empty()), rows_read: 0 }
    }

    /// The batches of the next group, each with the number of rows before it. None at the end.
    pub fn next(&mut self) -> Result<Vec<(usize, RecordBatch)>> {
        // A Parquet input keeps its row groups, which a sort may have cut with care.
        let keeps_groups = self.table.format() == Format::Parquet;
        let most_rows = if keeps_groups { usize::MAX } else { Options::ROW_GROUP_SIZE as usize };
        let (mut group, first_row, mut bytes) = (Vec::new(), self.rows_read, 0);
        while self.rows_read - first_row < most_rows && bytes < MAX_GROUP_BYTES {
            if let Some(batch) = self.batches.next().transpose()? {
                let rows_before = self.rows_read;
                self.rows_read += batch.num_rows();
                bytes += batch.get_array_memory_size();
                group.push((rows_before, batch));
            } else if self.next_part == self.table.parts().len() {
                break;
            } else {
                self.batches = self.table.read(self.next_part)?;
                self.next_part += 1;
                if keeps_groups && !group.is_empty() {
                    break;
                }
            }
        }
        Ok(group)
    }
}
