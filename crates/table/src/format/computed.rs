//! A file's source with one column that is computed as its rows are read.

use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use arrow_schema::DataType;
use curvefold_base::Result;

use super::source::{
    BATCH_ROWS, Batches, Opened, Request, Source, Stored, batch_bytes, bounded, compact, unnamed,
};
use super::writers::pandas::RangeIndex;

/// Takes some columns, and the positions of their rows in the file.
type Compute = Box<dyn Fn(&[ArrayRef], &[u64]) -> Result<ArrayRef> + Send + Sync>;

struct Computed {
    inner: Box<dyn Source>,
    /// The column takes this place, which may be past those of `inner`.
    position: usize,
    needs: Vec<usize>,
    compute: Compute,
    /// The position in the file of each part's first row.
    starts: Vec<u64>,
}

impl Opened {
    /// The caller describes the column. It `needs` at least one other, and takes `row_bytes` more.
    pub(super) fn compute(
        mut self,
        position: usize,
        needs: Vec<usize>,
        row_bytes: u64,
        compute: Compute,
    ) -> Self {
        let starts = self
            .parts
            .iter()
            .scan(0u64, |end, part| Some(std::mem::replace(end, end.saturating_add(part.rows))))
            .collect();
        self.parts.iter_mut().for_each(|part| {
            part.bytes = part.bytes.saturating_add(part.rows.saturating_mul(row_bytes))
        });
        Self {
            source: Box::new(Computed { inner: self.source, position, needs, compute, starts }),
            ..self
        }
    }

    pub fn rows(&self) -> u64 {
        self.parts.iter().fold(0, |sum, part| sum.saturating_add(part.rows))
    }

    /// Gives the source a last column of labels. `first_row` says where in the range the file starts,
    /// and while that is not known they are null.
    pub fn with_labels(mut self, range: &RangeIndex, first_row: Arc<OnceLock<u64>>) -> Self {
        let (start, step, position) = (range.start, range.step, self.description.fields.len());
        self.spare = Some(range.field().into());
        let label = move |row: &u64| {
            Some(start.wrapping_add(step.wrapping_mul((first_row.get()? + row) as i64)))
        };
        let labels: Compute =
            Box::new(move |_, rows| Ok(Arc::new(Int64Array::from_iter(rows.iter().map(&label)))));
        self.compute(position, vec![0], 0, labels)
    }
}

impl Computed {
    /// Those that must be read to give these, ascending.
    fn inner_columns(&self, columns: &[usize]) -> Vec<usize> {
        let needs = self.needs.iter().filter(|_| columns.contains(&self.position));
        let others = columns.iter().filter(|&&column| column != self.position);
        Vec::from_iter(std::collections::BTreeSet::from_iter(others.chain(needs).copied()))
    }
}

impl Source for Computed {
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        if !request.columns.contains(&self.position) {
            return self.inner.read(part, request);
        }
        let read = self.inner_columns(request.columns);
        let batches = bounded(
            self.inner.read(part, Request { columns: &read, ..request })?,
            batch_bytes(read.len() as u64),
            BATCH_ROWS,
        );
        let (columns, chosen, mut passed) =
            (request.columns.to_vec(), request.rows.map(<[u64]>::to_vec), 0);
        let extend = move |batch: Result<(RecordBatch, bool)>| {
            let (batch, is_slice) = batch?;
            let own = batch
                .columns()
                .iter()
                .map(|array| if is_slice { compact(array) } else { Ok(array.clone()) });
            let own = own.collect::<Result<Vec<_>>>()?;
            let stored = |column: &usize| own[read.partition_point(|other| other < column)].clone();
            let in_part = (passed..passed + batch.num_rows())
                .map(|i| chosen.as_ref().and_then(|rows| rows.get(i).copied()).unwrap_or(i as u64));
            let rows = Vec::from_iter(in_part.map(|row| self.starts[part] + row));
            passed += rows.len();
            let made = (self.compute)(&Vec::from_iter(self.needs.iter().map(stored)), &rows)?;
            unnamed(
                columns
                    .iter()
                    .map(
                        |column| {
                            if *column == self.position { made.clone() } else { stored(column) }
                        },
                    )
                    .collect(),
                rows.len(),
            )
        };
        Ok(Box::new(batches.map(extend)))
    }

    fn stored(&self, part: usize, columns: &[usize]) -> Option<Stored<'_>> {
        self.inner.stored(part, &self.inner_columns(columns))
    }

    fn listed_values(&self, part: usize, column: usize, data_type: &DataType) -> Option<ArrayRef> {
        self.inner.listed_values(part, column, data_type).filter(|_| column != self.position)
    }
}
