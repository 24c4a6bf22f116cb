//! Writes rows as CSV: their own records if they came from CSV, and else RFC 4180 in UTF-8.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use curvefold_base::{Result, refusal};
use curvefold_csv::Dialect;
use curvefold_order::Group;
use rayon::prelude::*;

use crate::format::description::{CsvStyle, Description, Metadata};
use crate::format::sink::{Sink, Statistics};

pub struct CsvSink<W> {
    out: W,
    style: Option<CsvStyle>,
    /// The header, until it goes out with the first rows.
    top: Vec<u8>,
}

impl<W: Write> CsvSink<W> {
    pub fn create(out: W, description: &Description) -> Result<Self> {
        if let Some(nested) = description.fields.iter().find(|field| field.data_type().is_nested())
        {
            return Err(refusal!(
                "CSV cannot hold the nested column ",
                format!("{:?}", nested.name()),
                "; write Parquet or Arrow IPC"
            ));
        }
        let top = match &description.csv {
            Some(CsvStyle { encoding, top, line_end, .. }) => {
                let line_end = if top.is_empty() { &[][..] } else { line_end };
                encoding.encode([encoding.bom(), top, line_end].concat())?
            }
            None => {
                let mut top = Vec::new();
                for field in &description.fields {
                    Dialect::COMMAS.push_field(&mut top, field.name().as_bytes());
                    top.push(b',');
                }
                end_row(&mut top);
                top
            }
        };
        Ok(Self { out, style: description.csv.clone(), top })
    }
}

impl<W: Write + Send> Sink for CsvSink<W> {
    fn write(&mut self, groups: &[Group]) -> Result<()> {
        let batches: Vec<_> = groups.iter().flatten().collect();
        for batches in batches.chunks(rayon::current_num_threads()) {
            let style = self.style.as_ref();
            let texts = batches
                .par_iter()
                .map(|batch| style.map_or_else(|| formatted(batch), |s| own_records(batch, s)));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            self.out.write_all(&std::mem::take(&mut self.top))?;
            texts.iter().try_for_each(|text| self.out.write_all(text))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: Metadata) -> Result<Statistics> {
        self.out.write_all(&self.top)?;
        self.out.flush()?;
        Ok(Statistics::default())
    }
}

fn own_records(batch: &RecordBatch, style: &CsvStyle) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for record in batch.column(style.records).as_binary::<i64>().iter().flatten() {
        text.extend_from_slice(record);
        text.extend_from_slice(style.line_end);
    }
    style.encoding.encode(text)
}

fn formatted(batch: &RecordBatch) -> Result<Vec<u8>> {
    let options = FormatOptions::default().with_display_error(false);
    let columns = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let (mut text, mut value) = (Vec::new(), String::new());
    for row in 0..batch.num_rows() {
        for column in &columns {
            value.clear();
            column.value(row).write(&mut value)?;
            Dialect::COMMAS.push_field(&mut text, value.as_bytes());
            text.push(b',');
        }
        end_row(&mut text);
    }
    Ok(text)
}

fn end_row(text: &mut Vec<u8>) {
    text.pop();
    // Readers skip an empty line, so a lone empty field gets quotes.
    if matches!(text[..], [] | [.., b'\n']) {
        text.extend_from_slice(b"\"\"");
    }
    text.push(b'\n');
}
