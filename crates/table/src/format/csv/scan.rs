//! The first pass over CSV files: where their chunks lie, and what their columns' values could be.

use std::io::Write;

use curvefold_base::threads::map_in_order;
use curvefold_base::{Error, InFile, Mention, Result, Watch, refusal};
use curvefold_csv::number::Notation;
use curvefold_csv::{Chunk, Doubt, Encoding, Evidence, Header, Reader, Records};

use crate::format::source::{Part, batch_bytes};
use crate::store::{Handle, InputFile, Scratch};

/// As many as a spreadsheet has.
const MAX_TYPED_COLUMNS: usize = 16_384;

#[derive(Clone, Debug, Default)]
pub struct CsvOptions {
    pub stated: curvefold_csv::Options,
    /// The columns that the job is about. They mark the header, and their types must be sure.
    pub wanted: Vec<String>,
    /// Whether records are to be written back as they are.
    pub keep_text: bool,
    /// Where text from a pipe, or in another encoding, is kept.
    pub scratch: Scratch,
}

#[derive(Default)]
pub struct Scan {
    pub files: Vec<Scanned>,
    /// For each typed column. Its witnesses number the parts of all files together.
    pub evidence: Vec<Evidence>,
    parts: usize,
}

pub struct Scanned {
    pub file: InputFile,
    pub header: Header,
    pub notation: Notation,
    pub encoding: Encoding,
    pub parts: Vec<Part>,
    extents: Vec<Extent>,
    /// The text as UTF-8, if it came from a pipe or in another encoding.
    copy: Option<Handle>,
}

struct Extent {
    offset: u64,
    length: usize,
    first_line: usize,
}

pub fn typed_positions(header: &Header, options: &CsvOptions) -> Vec<usize> {
    (0..header.names.len()).filter(|i| !options.keep_text || header.wanted.contains(i)).collect()
}

impl Scan {
    pub fn add_file(
        &mut self,
        file: &InputFile,
        options: &CsvOptions,
        threads: usize,
        watch: &Watch,
    ) -> Result<()> {
        let Reader { encoding, header, notation, chunks } =
            Reader::open(file.read_from_start()?, &options.wanted, &options.stated)?;
        if let Some(first) = self.files.first() {
            let written_alike = (header.delimiter, encoding.name())
                == (first.header.delimiter, first.encoding.name());
            if header.names != first.header.names || options.keep_text && !written_alike {
                let first = first.file.name().display();
                return Err(refusal!(
                    "its columns, delimiter or encoding differ from those of {first}"
                ));
            }
        }
        let (in_place, scratch) =
            (encoding.name() == "UTF-8" && file.stamp.is_some(), &options.scratch);
        let mut copy = (!in_place).then(|| scratch.create()).transpose().in_file(&scratch.0)?;
        let mut offset =
            if in_place { (encoding.bom().len() + header.text.len()) as u64 } else { 0 };

        let positions = typed_positions(&header, options);
        if positions.len() > MAX_TYPED_COLUMNS {
            return Err(refusal!(
                "it has ",
                positions.len(),
                " columns, and only {MAX_TYPED_COLUMNS} can be given types; write CSV"
            ));
        }
        self.evidence.resize(positions.len(), Evidence::default());
        let numbered = (self.parts..).zip(chunks).map(|(part, chunk)| Ok((part, chunk?)));
        let examine = |(part, chunk): (usize, Chunk)| {
            let (mut evidence, mut rows) = (vec![Evidence::default(); positions.len()], 0);
            let mut records = Records::new(&chunk.text, header.delimiter);
            while let Some(record) = records.next() {
                if !record.is_blank() {
                    header.end_of_columns(&chunk, &record)?;
                    for (evidence, position) in
                        evidence.iter_mut().zip(&positions).take(record.len())
                    {
                        let (thorough, place) =
                            (header.wanted.contains(position), (part, record.span.start));
                        evidence.add(record.field(*position), notation, thorough, place);
                    }
                    rows += 1;
                }
            }
            Ok((chunk, evidence, rows))
        };
        let (mut parts, mut extents, columns) = (Vec::new(), Vec::new(), positions.len() as u64);
        map_in_order(threads, numbered, examine, |(chunk, evidence, rows)| {
            copy.as_mut()
                .map(|copy| copy.write_all(&chunk.text))
                .transpose()
                .in_file(&scratch.0)?;
            self.evidence.iter_mut().zip(evidence).for_each(|(all, more)| all.merge(more));
            extents.push(Extent { offset, length: chunk.text.len(), first_line: chunk.line_at(0) });
            let text = chunk.text.len() as u64;
            let bytes = text + 8 * rows * (columns + 1);
            // The text, its fields as they are gathered by column, and the room that those grow by.
            let reader_bytes = 3 * bytes.min(text + 2 * batch_bytes(columns));
            parts.push(Part { rows, bytes, reader_bytes, row_bound: text });
            offset += text;
            watch.advance(text)
        })?;
        self.parts += parts.len();
        self.files.push(Scanned {
            file: file.clone(),
            header,
            notation,
            encoding,
            parts,
            extents,
            copy,
        });
        Ok(())
    }

    /// The error for a column of this name, whose type is in doubt.
    pub fn explain(&self, name: &str, (witness, reason): Doubt) -> Error {
        let mut parts =
            self.files.iter().flat_map(|file| (0..file.parts.len()).map(move |part| (file, part)));
        let (scanned, part) = parts.nth(witness.part).expect("a witness is in some part");
        let explained = scanned.chunk(part).map(|chunk| {
            let (line, value, remedy) =
                (chunk.line_at(witness.offset), witness.value, Mention::TypeOf(name.into()));
            refusal!(
                "line {line}, column {name:?}: {value:?} ",
                reason,
                "; correct it, or state the type with ",
                remedy,
                ", which is number, dmy, mdy or text"
            )
        });
        Error { file: Some(scanned.file.name().into()), ..explained.unwrap_or_else(|error| error) }
    }
}

impl Scanned {
    pub fn chunk(&self, part: usize) -> Result<Chunk> {
        let Extent { offset, length, first_line } = self.extents[part];
        let text = self.copy.clone().map_or_else(|| self.file.open(), Ok)?.bytes(offset, length)?;
        Ok(Chunk::new(text, first_line, self.header.line_break()))
    }
}
