//! The first pass over CSV files: where their chunks lie, and what their columns' values could be.

use std::io::Write;

use curvefold_base::threads::map_in_order;
use curvefold_base::{Error, InFile, Mention, Result, Watch, names, refusal};
use curvefold_csv::number::Notation;
use curvefold_csv::{Chunk, Dialect, Doubt, Encoding, Evidence, Header, Reader};

use super::text;
use crate::format::source::{Part, Stored, batch_bytes};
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
    /// Those of all files, in the order in which they were met.
    pub columns: Vec<Column>,
    parts: usize,
}

pub struct Column {
    pub name: String,
    /// Its witnesses number the parts of all files together.
    pub evidence: Evidence,
    /// It is the last, and has no name of its own.
    pub ends_each_line: bool,
}

pub struct Scanned {
    pub file: InputFile,
    pub header: Header,
    /// For each of the header's columns, its position among those of all files, and its notation.
    pub positions: Vec<usize>,
    pub notations: Vec<Notation>,
    /// The header's, or one without quoting if the rows turned out to need that.
    pub dialect: Dialect,
    pub has_quoted_field: bool,
    pub encoding: Encoding,
    pub parts: Vec<Part>,
    extents: Vec<Extent>,
    /// The text as UTF-8, if it came from a pipe, compressed or in another encoding.
    copy: Option<Handle>,
}

struct Extent {
    offset: u64,
    length: usize,
    first_line: usize,
}

impl Scan {
    pub fn add_file(
        &mut self,
        file: &InputFile,
        options: &CsvOptions,
        threads: usize,
        watch: &Watch,
    ) -> Result<()> {
        let reader = text::reader(file, &options.wanted, &options.stated, &options.scratch, watch)?;
        let (notations, scratch) = (reader.notations(&options.stated), &options.scratch);
        let Reader { encoding, header, chunks, .. } = reader;
        let places = self.place(&header, options.stated.no_header);
        let in_place =
            encoding.name() == "UTF-8" && file.stamp.is_some() && !text::is_compressed(&file.path);
        let mut copy = (!in_place).then(|| scratch.create()).transpose().in_file(&scratch.0)?;
        let mut offset =
            if in_place { (encoding.bom().len() + header.text.len()) as u64 } else { 0 };

        let positions = Vec::from_iter(
            (0..header.names.len()).filter(|i| !options.keep_text || header.wanted.contains(i)),
        );
        if !options.keep_text && self.columns.len() > MAX_TYPED_COLUMNS {
            return Err(refusal!(
                "it has ",
                self.columns.len(),
                " columns, and only {MAX_TYPED_COLUMNS} can be given types; write CSV"
            ));
        }
        let numbered = (self.parts..).zip(chunks).map(|(part, chunk)| Ok((part, chunk?)));
        let examine = |(part, chunk): (usize, Chunk)| {
            let (mut evidence, mut rows) = (vec![Evidence::default(); positions.len()], 0);
            let mut records = chunk.records();
            while let Some(record) = records.next() {
                if !record.is_blank() {
                    chunk.end_of_columns(&header, &record)?;
                    for (evidence, position) in
                        evidence.iter_mut().zip(&positions).take(record.len())
                    {
                        let (thorough, place) =
                            (header.wanted.contains(position), (part, record.span.start));
                        evidence.add(
                            record.field(*position),
                            notations[*position],
                            thorough,
                            place,
                        );
                    }
                    rows += 1;
                }
            }
            Ok((chunk, evidence, rows))
        };
        let (mut parts, mut extents, columns) = (Vec::new(), Vec::new(), positions.len() as u64);
        let (mut dialect, mut has_quoted_field) = (header.dialect, false);
        map_in_order(threads, numbered, examine, |(chunk, evidence, rows)| {
            copy.as_mut()
                .map(|copy| copy.write_all(&chunk.text))
                .transpose()
                .in_file(&scratch.0)?;
            for (&position, more) in positions.iter().zip(evidence) {
                self.columns[places[position]].evidence.merge(more);
            }
            (dialect, has_quoted_field) =
                (chunk.dialect, has_quoted_field || chunk.has_quoted_field);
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
            positions: places,
            notations,
            dialect,
            has_quoted_field,
            encoding,
            parts,
            extents,
            copy,
        });
        Ok(())
    }

    /// The positions of a header's columns among those of all files, to which new ones are added.
    fn place(&mut self, header: &Header, no_header: bool) -> Vec<usize> {
        let known = Vec::from_iter(self.columns.iter().map(|column| column.name.as_str()));
        let places = names::pair(&Vec::from_iter(header.names.iter().map(String::as_str)), &known);
        let place = |(i, (name, place)): (usize, (&String, Option<usize>))| {
            place.unwrap_or_else(|| {
                let ends_each_line =
                    i > 0 && i + 1 == header.names.len() && (no_header || name.is_empty());
                self.columns.push(Column {
                    name: name.clone(),
                    evidence: Evidence::default(),
                    ends_each_line,
                });
                self.columns.len() - 1
            })
        };
        header.names.iter().zip(places).enumerate().map(place).collect()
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
                ", which is number, dmy, mdy, ymd or text"
            )
        });
        Error { file: Some(scanned.file.name().into()), ..explained.unwrap_or_else(|error| error) }
    }
}

impl Scanned {
    pub fn stored(&self, part: usize) -> Option<Stored<'_>> {
        let Extent { offset, length, .. } = self.extents[part];
        let range = offset..offset + length as u64;
        Some((self.file.object.as_ref().filter(|_| self.copy.is_none())?, vec![range]))
    }

    pub fn chunk(&self, part: usize) -> Result<Chunk> {
        let Extent { offset, length, first_line } = self.extents[part];
        let text = self.copy.clone().map_or_else(|| self.file.open(), Ok)?.bytes(offset, length)?;
        Ok(Chunk::new(text, first_line, self.header.line_break(), self.dialect))
    }
}
