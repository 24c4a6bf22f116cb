//! Reads a table in order, a row group of the output at a time.

use arrow_array::RecordBatch;
use curvefold_base::Result;
use curvefold_order::types::leaf_count;
use curvefold_order::{Caps, size};

use crate::dataset::{Columns, Table};
use crate::format::{Batches, Format};

pub(super) struct Groups<'a> {
    table: &'a Table,
    columns: &'a Columns<'a>,
    next_part: usize,
    batches: Batches<'a>,
    /// The rest of a batch that the last group ended in.
    rest: Option<RecordBatch>,
    rows_read: usize,
}

impl<'a> Groups<'a> {
    pub fn new(table: &'a Table, columns: &'a Columns) -> Self {
        Self {
            table,
            columns,
            next_part: 0,
            batches: Box::new(std::iter::empty()),
            rest: None,
            rows_read: 0,
        }
    }

    /// The batches of the next group, each with the number of rows before it. None at the end.
    pub fn next(&mut self) -> Result<Vec<(usize, RecordBatch)>> {
        // A Parquet input keeps its row groups, which a sort may have cut with care.
        let keeps_groups = self.table.format == Format::Parquet;
        let mut rows_left = if keeps_groups { usize::MAX } else { Caps::GROUP_ROWS as usize };
        let (mut group, mut bytes_left) =
            (Vec::new(), Caps::group_bytes(leaf_count(self.columns.schema.fields())));
        while rows_left > 0 {
            if let Some(batch) =
                self.rest.take().map(Ok).or_else(|| self.batches.next()).transpose()?
            {
                let (rows, bytes) = (batch.num_rows().min(rows_left), size::held_by(&batch));
                let rows = if bytes > bytes_left && !group.is_empty() { 0 } else { rows };
                self.rest =
                    (rows < batch.num_rows()).then(|| batch.slice(rows, batch.num_rows() - rows));
                if rows == 0 && self.rest.is_some() {
                    break;
                }
                group.push((self.rows_read, batch.slice(0, rows)));
                (self.rows_read, rows_left, bytes_left) =
                    (self.rows_read + rows, rows_left - rows, bytes_left.saturating_sub(bytes));
            } else if self.next_part == self.table.parts.len() {
                break;
            } else {
                self.batches = self.columns.read(self.next_part, None)?;
                self.next_part += 1;
                if keeps_groups && !group.is_empty() {
                    break;
                }
            }
        }
        Ok(group)
    }
}
