//! Gathers a mapping's input row by row, from any format, and leaves out the rows that have a null.

use super::{Column, Mapping, Refusal};
use crate::csv::number::{Fault, Marks, bare, is_null};

pub(super) struct Values<'a> {
    /// Without one, columns are read as floats.
    mapping: Option<&'a Mapping>,
    pub columns: Vec<Column>,
    /// For each row, whether it is in `columns`.
    pub present: Vec<bool>,
    complete_rows: usize,
}

impl<'a> Values<'a> {
    pub fn new(mapping: Option<&'a Mapping>, columns: usize) -> Self {
        let empty = mapping.map_or(Column::Float(Vec::new()), Mapping::empty_input);
        Self { mapping, columns: vec![empty; columns], present: Vec::new(), complete_rows: 0 }
    }

    /// `push` adds the row's value to the column of that number, or returns false for a null.
    #[inline]
    pub fn push_row(
        &mut self,
        mut push: impl FnMut(usize, &mut Column) -> Result<bool, Fault>,
    ) -> Result<(), Refusal> {
        let (row, mut is_complete) = (self.present.len(), true);
        for (column, values) in self.columns.iter_mut().enumerate() {
            is_complete &= push(column, values).map_err(|fault| Refusal {
                row,
                column,
                reason: explain(fault, self.mapping),
            })?;
        }
        if is_complete {
            self.complete_rows += 1;
        } else {
            self.columns.iter_mut().for_each(|column| column.truncate(self.complete_rows));
        }
        self.present.push(is_complete);
        Ok(())
    }

    /// The new columns of the rows that are present. A refusal counts every row.
    pub fn map(&self, mapping: &Mapping) -> Result<Vec<Column>, Refusal> {
        mapping.apply(&self.columns).map_err(|refusal| {
            let mut rows = (0..self.present.len()).filter(|&row| self.present[row]);
            Refusal { row: rows.nth(refusal.row).unwrap_or(0), ..refusal }
        })
    }
}

/// Returns false for a null, which is not pushed.
#[inline]
pub(super) fn push_parsed(column: &mut Column, field: &[u8], marks: Marks) -> Result<bool, Fault> {
    let text = || String::from_utf8_lossy(bare(field));
    let pushed = match column {
        Column::Whole(values) => marks.whole(field)?.map(|value| values.push(value)),
        Column::Float(values) => marks.float(field)?.map(|value| values.push(value)),
        Column::Signed(_) | Column::Text(_) if is_null(field) => None,
        Column::Signed(values) => {
            values.push(text().parse().map_err(|_| Fault::TooLarge)?);
            Some(())
        }
        Column::Text(values) => {
            values.push(text().into_owned());
            Some(())
        }
    };
    Ok(pushed.is_some())
}

fn explain(fault: Fault, mapping: Option<&Mapping>) -> String {
    match (fault, mapping) {
        (Fault::NotWhole, Some(mapping)) => mapping.not_whole().into(),
        (Fault::TooLarge, Some(mapping)) => mapping.too_large(),
        (Fault::Ambiguous, _) => {
            "could have decimals or grouped thousands; pass --decimal point or --decimal comma"
                .into()
        }
        _ => "is not a number; correct it, or in a table leave it empty".into(),
    }
}
