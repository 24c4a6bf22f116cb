//! Finds the header row and the delimiter, from the columns that the user named.

use curvefold_base::{Error, Result, Setting, message, names, refusal};
use memchr::memchr_iter;

use crate::chunks::Chunk;
use crate::number::{self, Notation};
use crate::options::Options;
use crate::records::{Record, Records};

const DELIMITERS: &[u8] = b",;\t|";
const MAX_TITLE_ROWS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Header {
    pub delimiter: u8,
    pub line_end: &'static [u8],
    /// Title lines and the header row, without its line end. Empty if there is no header.
    pub text: Vec<u8>,
    pub names: Vec<String>,
    /// The position of each wanted column.
    pub wanted: Vec<usize>,
}

/// A row as one delimiter splits it.
struct Candidate {
    delimiter: u8,
    end: usize,
    names: Vec<String>,
    /// How many of the wanted columns it holds.
    matches: usize,
}

impl Header {
    pub(crate) fn find(text: &[u8], wanted: &[String], options: &Options) -> Result<Self> {
        let delimiters = options.delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref);
        let propose = if options.no_header { first_data_row } else { likeliest_header };
        let mut candidates: Vec<_> =
            delimiters.iter().filter_map(|&delimiter| propose(text, delimiter, wanted)).collect();
        let rank = |row: &Candidate| (wanted.len() - row.matches, row.names.len() == 1, row.end);
        candidates.sort_by_key(rank);

        let Some(best) = candidates.first() else {
            return Err(refusal!("no row was found in the first MiB; is the input empty?"));
        };
        let positions = wanted.iter().map(|name| names::find(&best.names, name));
        let positions =
            positions.collect::<Result<_>>().map_err(|e| with_hint(e, text, best, options))?;
        if let Some(rival) =
            candidates.get(1).filter(|r| r.names.len() > 1 && rank(r) == rank(best))
        {
            let [first, second] = [best, rival].map(|row| char::from(row.delimiter));
            return Err(refusal!(
                "the delimiter could be {first:?} or {second:?}; choose with ",
                Setting::DELIMITER
            ));
        }
        let header = Self {
            delimiter: best.delimiter,
            line_end: match &text[best.end..] {
                [b'\r', b'\n', ..] => b"\r\n",
                [b'\r', ..] => b"\r",
                _ => b"\n",
            },
            text: text[..if options.no_header { 0 } else { best.end }].to_vec(),
            names: best.names.clone(),
            wanted: positions,
        };
        let Some(start) = header.row_above(&text[header.text.len()..]) else { return Ok(header) };
        let line = |at| 1 + memchr_iter(header.line_break(), &text[..at]).count();
        Err(refusal!(
            "line ",
            line(best.end),
            " holds the named columns, but line ",
            line(start),
            " looks like a row of the same table; \
             check the names, or pass ",
            Setting::NO_HEADER,
            " and name columns by number, or delete the \
             lines above the header"
        ))
    }

    /// Where a row starts that is above the header and may be no title, as it fills as many fields.
    ///
    /// Above a header of words, it is a title all the same if an empty row sets it off, or if it
    /// lacks the numbers that the wanted columns have in the first row of `body`.
    fn row_above(&self, body: &[u8]) -> Option<usize> {
        let is_number = |field: &[u8]| matches!(Notation::stated(b'.').float(field), Ok(Some(_)));
        let has_numbers = |row: &Record| self.wanted.iter().all(|&i| is_number(row.field(i)));
        let is_words = !self.names.iter().any(|name| is_number(name.as_bytes()));
        let width = self.names.iter().filter(|name| !name.is_empty()).count();
        let mut below = Records::new(body, self.delimiter);
        let numbers_follow = loop {
            match below.next() {
                Some(row) if row.is_blank() => {}
                row => break row.is_some_and(|row| has_numbers(&row)),
            }
        };
        let (mut above, mut found, mut end) = (Records::new(&self.text, self.delimiter), None, 0);
        while let Some(row) = above.next() {
            if is_words && (row.is_blank() || row.span.start > end + self.line_end.len()) {
                found = None;
            }
            end = row.span.end;
            let filled = row.fields().filter(|field| !number::bare(field).is_empty()).count();
            let is_title = filled < width || is_words && numbers_follow && !has_numbers(&row);
            if !is_title && end < self.text.len() {
                found.get_or_insert(row.span.start);
            }
        }
        found
    }

    /// The byte that counts lines.
    pub fn line_break(&self) -> u8 {
        self.line_end[self.line_end.len() - 1]
    }

    /// Delimiters may trail a row, but a value with no column means that the row was misread.
    pub fn end_of_columns(&self, chunk: &Chunk, record: &Record) -> Result<usize> {
        let (found, expected) = (record.len(), self.names.len());
        let extra = found.saturating_sub(expected);
        let end = record.span.end - extra;
        if chunk.text[end..record.span.end].iter().all(|&byte| byte == self.delimiter) {
            return Ok(end);
        }
        let (line, delimiter) = (chunk.line_at(record.span.start), char::from(self.delimiter));
        Err(refusal!(
            "line {line}: {found} fields where {expected} are expected; put quotes directly round \
             a value that holds {delimiter:?}, or name the right ",
            Setting::DELIMITER
        ))
    }
}

fn field_names(record: &Record) -> Vec<String> {
    record.fields().map(|field| String::from_utf8_lossy(number::bare(field)).into_owned()).collect()
}

/// The first row that holds all wanted columns, or else the best one to suggest names from.
fn likeliest_header(text: &[u8], delimiter: u8, wanted: &[String]) -> Option<Candidate> {
    let (mut records, mut best) = (Records::new(text, delimiter), None::<Candidate>);
    for _ in 0..=MAX_TITLE_ROWS {
        let Some(record) = records.next() else { break };
        if record.is_blank() {
            continue;
        }
        let names = field_names(&record);
        let is_present = |wanted: &&String| names.iter().any(|name| names::alike(name, wanted));
        let matches = wanted.iter().filter(is_present).count();
        let row = Candidate { delimiter, end: record.span.end, names, matches };
        let merit = |row: &Candidate| (row.matches, row.names.len() > 1);
        if matches == wanted.len() {
            return Some(row);
        } else if best.as_ref().is_none_or(|best| merit(&row) > merit(best)) {
            best = Some(row);
        }
    }
    best
}

/// Without a header, columns go by number, and a delimiter fits if it finds numbers in them.
fn first_data_row(text: &[u8], delimiter: u8, wanted: &[String]) -> Option<Candidate> {
    let mut records = Records::new(text, delimiter);
    while let Some(record) = records.next() {
        if !record.is_blank() {
            let names: Vec<_> = (1..=record.len()).map(|number| number.to_string()).collect();
            let positions = wanted.iter().filter_map(|name| names::find(&names, name).ok());
            let matches = positions
                .filter(|&i| Notation::stated(b'.').float(record.field(i)).is_ok())
                .count();
            return Some(Candidate { delimiter, end: record.span.end, names, matches });
        }
    }
    None
}

fn with_hint(error: Error, text: &[u8], row: &Candidate, options: &Options) -> Error {
    let is_number = |name: &String| name.parse::<f64>().is_ok();
    let hint = if text.contains(&0) {
        return refusal!(
            "this is not 8-bit text; if it is UTF-16 without a BOM, pass ",
            Setting::ENCODING.to("utf-16le"),
            ". Compressed CSV must be unpacked, and Parquet and Arrow IPC must be files, not pipes"
        );
    } else if str::from_utf8(&text[..row.end]).is_err() {
        message!("The header is not UTF-8: name its encoding with ", Setting::ENCODING)
    } else if !options.no_header && row.matches == 0 && row.names.iter().any(is_number) {
        message!(
            "If the file has no header, pass ",
            Setting::NO_HEADER,
            " and name columns by number, from 1"
        )
    } else if row.names.len() == 1 {
        message!("If another character separates the fields, name it with ", Setting::DELIMITER)
    } else {
        return error;
    };
    let stop = if error.spelt(|_| String::new()).ends_with('?') { "" } else { "." };
    error.reworded(|cause| message!(cause, "{stop} ", hint))
}
