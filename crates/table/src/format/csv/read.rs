//! Scans CSV files once for their types and chunks, and then reads any chunk on demand.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use arrow_array::builder::LargeBinaryBuilder;
use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema};

use super::infer::{Doubt, Evidence, Kind};
use super::{Style, arrays};
use crate::csv::number::Marks;
use crate::csv::{Chunk, Header, Reader, Records};
use crate::format::{Batches, Description, Part, ReadOptions, Request, Source, files};
use crate::in_order::map_in_order;
use crate::{Error, InFile, Result, names};

pub(in crate::format) struct CsvSource {
    description: Description,
    /// For each typed column, its position in a record and its type.
    columns: Vec<(usize, Kind)>,
    scan: Scan,
}

#[derive(Default)]
struct Scan {
    files: Vec<Scanned>,
    parts: Vec<Part>,
    places: Vec<Place>,
    evidence: Vec<Evidence>,
}

struct Scanned {
    path: PathBuf,
    header: Header,
    marks: Marks,
    style: Style,
    /// The text as UTF-8, if it came from a pipe or in another encoding.
    spool: Option<Mutex<File>>,
}

struct Place {
    file: usize,
    offset: u64,
    length: usize,
    first_line: usize,
}

impl CsvSource {
    /// Types are found across all the files, so that they agree.
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let mut scan = Scan::default();
        for path in paths {
            scan.add_file(path.clone(), options).in_file(files::display_name(path))?;
        }
        let Scanned { header, style, .. } = &scan.files[0];
        let mut stated = vec![None; header.names.len()];
        for (name, kind) in &options.csv.types {
            stated[names::find(&header.names, name)?] = Some(*kind);
        }
        let (mut columns, mut fields, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for (evidence, position) in scan.evidence.iter().zip(typed_positions(header, options)) {
            let name = &header.names[position];
            let is_needed = header.wanted.contains(&position) || stated[position].is_some();
            let kind = match evidence.kind(stated[position], options.keep_text) {
                Ok(Kind::Text) if options.keep_text => Kind::Bytes,
                Ok(kind) => kind,
                Err(doubt) if is_needed => return scan.explain(name, doubt),
                Err(_) => Kind::Text,
            };
            let name =
                if name.is_empty() { format!("column {}", position + 1) } else { name.clone() };
            if !taken.insert(name.clone()) {
                return Err(Error::Data(format!("two columns are named {name:?}; rename one")));
            }
            columns.push((position, kind));
            fields.push(Field::new(name, kind.data_type(), true));
        }
        fields.extend(options.keep_text.then(|| Field::new("", Kind::Bytes.data_type(), false)));
        let mut description = Description::new(&Schema::new(fields));
        description.csv = options.keep_text.then(|| style.clone());
        Ok(Self { description, columns, scan })
    }

    fn read_batch(&self, part: usize, request: Request) -> Result<RecordBatch> {
        let (Scanned { header, marks, .. }, chunk) = self.scan.chunk(part)?;
        let mut builders: Vec<_> =
            request.columns.iter().map(|_| LargeBinaryBuilder::new()).collect();
        let (mut records, mut row, mut taken) = (Records::new(&chunk.text, header.delimiter), 0, 0);
        while let Some(record) = records.next() {
            if record.is_blank() {
                continue;
            }
            if request.rows.is_none_or(|rows| rows.get(taken) == Some(&row)) {
                for (builder, &column) in builders.iter_mut().zip(request.columns) {
                    let text = match self.columns.get(column) {
                        Some(&(position, _)) => record.field(position),
                        None => &chunk.text[record.span.clone()],
                    };
                    builder.append_option((!text.is_empty()).then_some(text));
                }
                taken += 1;
            }
            row += 1;
        }
        let arrays = builders.iter_mut().zip(request.columns).map(|(builder, &column)| {
            let kind = self.columns.get(column).map_or(Kind::Bytes, |&(_, kind)| kind);
            arrays::typed(builder.finish(), kind, *marks)
        });
        let arrays: Vec<_> = arrays.collect::<Result<_>>()?;
        let fields: Vec<_> =
            arrays.iter().map(|array| Field::new("", array.data_type().clone(), true)).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(taken));
        Ok(RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)?)
    }
}

impl Source for CsvSource {
    fn description(&self) -> &Description {
        &self.description
    }

    fn parts(&self) -> &[Part] {
        &self.scan.parts
    }

    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        Ok(Box::new(std::iter::once(self.read_batch(part, request).in_file(self.scan.name(part)))))
    }
}

fn typed_positions(header: &Header, options: &ReadOptions) -> Vec<usize> {
    (0..header.names.len()).filter(|i| !options.keep_text || header.wanted.contains(i)).collect()
}

impl Scan {
    fn add_file(&mut self, path: PathBuf, options: &ReadOptions) -> Result<()> {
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
        self.evidence.resize(positions.len(), Evidence::default());
        let (file, first_part) = (self.files.len(), self.parts.len());
        let numbered = (first_part..).zip(chunks).map(|(part, chunk)| Ok((part, chunk?)));
        let examine = |(part, chunk): (usize, Chunk)| {
            let (mut evidence, mut rows) = (vec![Evidence::default(); positions.len()], 0);
            let mut records = Records::new(&chunk.text, header.delimiter);
            while let Some(record) = records.next() {
                if !record.is_blank() {
                    header.end_of_columns(&chunk, &record)?;
                    for (evidence, position) in evidence.iter_mut().zip(&positions) {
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
                self.parts.push(Part { rows, bytes, reader_bytes: 3 * bytes });
                offset += length as u64;
                Ok(())
            },
        )?;
        self.files.push(Scanned { path, header, marks, style, spool: spool.map(Mutex::new) });
        Ok(())
    }

    fn name(&self, part: usize) -> &std::path::Path {
        files::display_name(&self.files[self.places[part].file].path)
    }

    fn chunk(&self, part: usize) -> Result<(&Scanned, Chunk)> {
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

    fn explain<T>(&self, name: &str, (witness, reason): Doubt) -> Result<T> {
        let line = self.chunk(witness.part)?.1.line_at(witness.offset);
        Err(Error::Data(format!(
            "line {line}, column {name:?}: {:?} {reason}; correct it, or state the type with \
             --type '{name}=TYPE', which is number, dmy, mdy or text",
            witness.value
        )))
        .in_file(self.name(witness.part))
    }
}
