//! The first pass over CSV files: where their chunks lie, and what their columns' values could be.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use super::Style;
use super::infer::{Doubt, Evidence};
use crate::csv::number::Marks;
use crate::csv::{Chunk, Header, Reader, Records};
use crate::format::{Part, ReadOptions, files};
use crate::in_order::map_in_order;
use crate::{Error, InFile, Result};

/// As many as a spreadsheet has.
const MAX_TYPED_COLUMNS: usize = 16_384;
/// More than the arrays of one batch take, besides their text.
const BATCH_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub(super) struct Scan {
    pub files: Vec<Scanned>,
    pub parts: Vec<Part>,
    places: Vec<Place>,
    pub evidence: Vec<Evidence>,
}

pub(super) struct Scanned {
    path: PathBuf,
    pub header: Header,
    pub marks: Marks,
    pub style: Style,
    /// The text as UTF-8, if it came from a pipe or in another encoding.
    spool: Option<Mutex<File>>,
}

struct Place {
    file: usize,
    offset: u64,
    length: usize,
    first_line: usize,
}

pub(super) fn typed_positions(header: &Header, options: &ReadOptions) -> Vec<usize> {
    (0..header.names.len()).filter(|i| !options.keep_text || header.wanted.contains(i)).collect()
}

impl Scan {
    pub fn add_file(&mut self, path: PathBuf, options: &ReadOptions) -> Result<()> {
        let reader = Reader::open(
            files::open(&path, options.piped.as_ref())?,
            &options.wanted,
            &options.csv,
        )?;
        let Reader { encoding, header, marks, chunks } = reader;
        if let Some(first) = self.files.first() {
            let written_alike = (header.delimiter, encoding.name())
                == (first.header.delimiter, first.style.encoding.name());
            if header.names != first.header.names || options.keep_text && !written_alike {
                let first = first.path.display();
                return Err(Error::Data(format!(
                    "its columns, delimiter or encoding differ from those of {first}"
                )));
            }
        }
        let style = Style { encoding, top: header.text.clone(), line_end: header.line_end };
        let temp_dir = options.temp_dir.clone().unwrap_or_else(std::env::temp_dir);
        let in_place = encoding.name() == "UTF-8" && !files::is_stream(&path);
        let mut spool =
            (!in_place).then(|| tempfile::tempfile_in(&temp_dir)).transpose().in_file(&temp_dir)?;
        let mut offset =
            if in_place { (encoding.bom().len() + header.text.len()) as u64 } else { 0 };

        let positions = typed_positions(&header, options);
        if positions.len() > MAX_TYPED_COLUMNS {
            return Err(Error::Data(format!(
                "it has {} columns, and only {MAX_TYPED_COLUMNS} can be given types; write CSV",
                positions.len()
            )));
        }
        self.evidence.resize(positions.len(), Evidence::default());
        let (file, first_part) = (self.files.len(), self.parts.len());
        let numbered = (first_part..).zip(chunks).map(|(part, chunk)| Ok((part, chunk?)));
        let examine = |(part, chunk): (usize, Chunk)| {
            let (mut evidence, mut rows) = (vec![Evidence::default(); positions.len()], 0);
            let mut records = Records::new(&chunk.text, header.delimiter);
            while let Some(record) = records.next() {
                if !record.is_blank() {
                    header.end_of_columns(&chunk, &record)?;
                    for (evidence, position) in
                        evidence.iter_mut().zip(&positions).take(record.len())
                    {
                        let thorough = header.wanted.contains(position);
                        evidence.add(
                            record.field(*position),
                            marks,
                            thorough,
                            (part, record.span.start),
                        );
                    }
                    rows += 1;
                }
            }
            Ok((chunk, evidence, rows))
        };
        map_in_order(
            rayon::current_num_threads(),
            numbered,
            examine,
            |(chunk, evidence, rows)| {
                let length = chunk.text.len();
                if let Some(spool) = &mut spool {
                    spool.write_all(&chunk.text).in_file(&temp_dir)?;
                }
                self.evidence.iter_mut().zip(evidence).for_each(|(all, more)| all.merge(more));
                self.places.push(Place { file, offset, length, first_line: chunk.line_at(0) });
                let bytes = length as u64 + 8 * rows * (positions.len() as u64 + 1);
                let reader_bytes = 3 * bytes.min(length as u64 + BATCH_BYTES);
                self.parts.push(Part { rows, bytes, reader_bytes });
                offset += length as u64;
                Ok(())
            },
        )?;
        self.files.push(Scanned { path, header, marks, style, spool: spool.map(Mutex::new) });
        Ok(())
    }

    pub fn name(&self, part: usize) -> &std::path::Path {
        files::display_name(&self.files[self.places[part].file].path)
    }

    pub fn chunk(&self, part: usize) -> Result<(&Scanned, Chunk)> {
        let Place { file, offset, length, first_line } = self.places[part];
        let (scanned, mut text) = (&self.files[file], vec![0; length]);
        let mut read = |mut file: &File| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut text)
        };
        match &scanned.spool {
            Some(spool) => read(&spool.lock().expect("reading does not panic"))?,
            None => read(&File::open(&scanned.path)?)?,
        }
        Ok((scanned, Chunk::new(text, first_line, &scanned.header)))
    }

    pub fn explain<T>(&self, name: &str, (witness, reason): Doubt) -> Result<T> {
        let line = self.chunk(witness.part)?.1.line_at(witness.offset);
        Err(Error::Data(format!(
            "line {line}, column {name:?}: {:?} {reason}; correct it, or state the type with \
             --type '{name}=TYPE', which is number, dmy, mdy or text",
            witness.value
        )))
        .in_file(self.name(witness.part))
    }
}
