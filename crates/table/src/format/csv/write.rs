//! Writes rows as CSV: their own records if they came from CSV, and else RFC 4180 in UTF-8.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use curvefold_base::{Result, refusal};
use curvefold_csv::Dialect;
use curvefold_order::Group;
use num_bigint::BigUint;
use rayon::prelude::*;

use crate::format::description::{CsvStyle, Description, Metadata};
use crate::format::provenance;
use crate::format::sink::{Sink, Statistics};

pub struct CsvSink<W> {
    out: W,
    style: Option<CsvStyle>,
    /// The header, until it goes out with the first rows.
    top: Vec<u8>,
    /// The columns of keys that are held as bytes. They are numbers, where other bytes are written
    /// in hexadecimal.
    wide_keys: Vec<usize>,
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
        let keys = provenance::key_columns(&description.metadata)?;
        let is_wide_key = |&column: &usize| {
            let field = &description.fields[column];
            field.data_type().is_binary() && keys.contains(field.name())
        };
        let wide_keys = (0..description.fields.len()).filter(is_wide_key).collect();
        Ok(Self { out, style: description.csv.clone(), top, wide_keys })
    }
}

impl<W: Write + Send> Sink for CsvSink<W> {
    fn write(&mut self, groups: &[Group]) -> Result<()> {
        let batches: Vec<_> = groups.iter().flatten().collect();
        for batches in batches.chunks(rayon::current_num_threads()) {
            let (style, keys) = (self.style.as_ref(), &self.wide_keys);
            let texts = batches.par_iter().map(|batch| {
                style.map_or_else(|| formatted(batch, keys), |s| own_records(batch, s))
            });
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

/// Appends a big-endian number in decimal.
pub fn push_key(text: &mut Vec<u8>, key: &[u8]) {
    match key.try_into() {
        Ok(narrow) => {
            text.extend(itoa::Buffer::new().format(u128::from_be_bytes(narrow)).as_bytes())
        }
        Err(_) => text.extend(BigUint::from_bytes_be(key).to_string().as_bytes()),
    }
}

fn formatted(batch: &RecordBatch, wide_keys: &[usize]) -> Result<Vec<u8>> {
    let keys = |(position, column)| {
        wide_keys.contains(&position).then(|| cast(column, &DataType::LargeBinary)).transpose()
    };
    let arrays = batch.columns().iter().map(AsRef::as_ref);
    let keys = arrays.enumerate().map(keys).collect::<Result<Vec<_>, _>>()?;
    let options = FormatOptions::default().with_display_error(false);
    let columns = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let (mut text, mut value) = (Vec::new(), String::new());
    for row in 0..batch.num_rows() {
        for (column, keys) in columns.iter().zip(&keys) {
            if let Some(keys) = keys.as_ref().filter(|keys| keys.is_valid(row)) {
                push_key(&mut text, keys.as_binary::<i64>().value(row));
            } else {
                value.clear();
                column.value(row).write(&mut value)?;
                Dialect::COMMAS.push_field(&mut text, value.as_bytes());
            }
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
