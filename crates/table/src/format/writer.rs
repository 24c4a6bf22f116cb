//! Writes one file, in any format, with all its metadata made true of it.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use curvefold_base::Result;
use curvefold_order::Group;
use rayon::prelude::*;

use super::csv::CsvSink;
use super::description::{Description, Metadata};
use super::geo::Shaper;
use super::ipc::IpcSink;
use super::kind::Format;
use super::parquet::ParquetSink;
use super::sink::{Sink, Statistics, WriteOptions};
use super::writers::{avro, pandas, spark};

pub struct Writer<'a> {
    sink: Box<dyn Sink + 'a>,
    metadata: Metadata,
    shaper: Shaper,
    sent: Arc<AtomicU64>,
}

struct Counted<W>(W, Arc<AtomicU64>);

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.0.write(bytes)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<'a> Writer<'a> {
    pub fn create(
        out: impl Write + Send + 'a,
        format: Format,
        description: &Description,
        options: &WriteOptions,
    ) -> Result<Self> {
        let mut description = description.clone();
        let shaper = Shaper::new(
            &mut description,
            format == Format::Parquet,
            options.new_covering.as_ref(),
        )?;
        avro::fit(&mut description);
        pandas::fit(&mut description, &options.dictionaries);
        spark::fit(&mut description);
        let sent = Arc::<AtomicU64>::default();
        let out = Counted(out, sent.clone());
        let sink: Box<dyn Sink> = match format {
            Format::Parquet => Box::new(ParquetSink::create(out, &description, options)?),
            Format::Ipc => Box::new(IpcSink::create(out, &description, options)?),
            Format::Csv => Box::new(CsvSink::create(out, &description)?),
        };
        Ok(Self { sink, metadata: description.metadata, shaper, sent })
    }

    /// Writes row groups, in parallel. The batches have the description's working types.
    pub fn write(&mut self, mut groups: Vec<Group>) -> Result<()> {
        if !self.shaper.is_idle() {
            let bounds = groups.par_iter_mut().flatten().map(|batch| self.shaper.shape(batch));
            bounds
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .for_each(|more| self.shaper.widen(more));
        }
        self.sink.write(&groups)
    }

    /// The file's size so far.
    pub fn bytes(&self) -> u64 {
        self.sink.bytes().unwrap_or_else(|| self.sent.load(Relaxed))
    }

    /// Gives the file's size too.
    pub fn finish(mut self) -> Result<(u64, Statistics)> {
        self.shaper.declare_bounds(&mut self.metadata)?;
        let statistics = self.sink.finish(self.metadata)?;
        Ok((self.sent.load(Relaxed), statistics))
    }
}
