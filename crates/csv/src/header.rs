//! Finds the header row and the delimiter, from the columns that the user named.

use curvefold_base::{Error, Result, Setting, message, names, refusal};
use memchr::memchr_iter;

use crate::body;
use crate::dialect::{Dialect, Quote};
use crate::number::{self, Notation};
use crate::options::{Options, Stated};
use crate::records::{Record, Records};

pub const DELIMITERS: &[u8] = b",;\t|";
const MAX_TITLE_ROWS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Header {
    pub dialect: Dialect,
    pub line_end: &'static [u8],
    /// Title lines, the header row and any row of units, without the last line end. Empty if there
    /// is no header.
    pub text: Vec<u8>,
    /// Where the header row starts and ends in `text`.
    pub(crate) start: usize,
    pub names_end: usize,
    pub names: Vec<String>,
    /// Whether the first column has no field in the header row.
    pub has_row_names: bool,
    /// The position of each wanted column.
    pub wanted: Vec<usize>,
}

/// A row as one delimiter splits it.
struct Candidate {
    dialect: Dialect,
    start: usize,
    end: usize,
    names: Vec<String>,
    /// How many of the wanted columns it holds.
    matches: usize,
}

impl Header {
    pub(crate) fn find(text: &[u8], wanted: &[String], options: &Options) -> Result<Self> {
        let delimiters = options.delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref);
        let propose = if options.no_header { first_data_row } else { likeliest_header };
        let candidate = |&delimiter: &u8| {
            let dialect =
                Dialect { delimiter, quote: options.quote.unwrap_or_default(), is_spaced: false };
            let may_unquote = delimiter == b'\t' && options.quote.is_none();
            let unquoted = may_unquote
                .then(|| propose(text, Dialect { quote: Quote::None, ..dialect }, wanted));
            let is_invalid =
                |row: &Candidate| dialect.survey(&text[row.start..]).stray_quote.is_some();
            let row =
                unquoted.flatten().filter(is_invalid).or_else(|| propose(text, dialect, wanted))?;
            let spaced = Dialect { is_spaced: true, ..row.dialect };
            if body::is_spaced(&text[row.start..], row.dialect) {
                propose(text, spaced, wanted)
            } else {
                Some(row)
            }
        };
        let mut candidates = Vec::from_iter(delimiters.iter().filter_map(candidate));
        let rank = |row: &Candidate| (wanted.len() - row.matches, row.names.len() == 1, row.end);
        candidates.sort_by_key(rank);

        let Some(best) = candidates.first() else {
            return Err(refusal!(
                "no row ends within the first MiB; is the input empty, or its header longer than that?"
            ));
        };
        let may_lack = options.may_lack_columns && best.matches > 0;
        let is_needed =
            |name: &&String| !may_lack || best.names.iter().any(|own| names::alike(own, name));
        let positions = wanted.iter().filter(is_needed).map(|name| names::find(&best.names, name));
        let positions =
            positions.collect::<Result<_>>().map_err(|e| with_hint(e, text, best, options))?;
        if let Some(rival) =
            candidates.get(1).filter(|r| r.names.len() > 1 && rank(r) == rank(best))
        {
            let [first, second] = [best, rival].map(|row| char::from(row.dialect.delimiter));
            return Err(refusal!(
                "the delimiter could be {first:?} or {second:?}; choose with ",
                Setting::DELIMITER
            ));
        }
        let names_end = if options.no_header { 0 } else { best.end };
        let mut header = Self {
            dialect: best.dialect,
            line_end: match &text[best.end..] {
                [b'\r', b'\n', ..] => b"\r\n",
                [b'\r', ..] => b"\r",
                _ => b"\n",
            },
            text: text[..names_end].to_vec(),
            start: best.start.min(names_end),
            names_end,
            has_row_names: false,
            names: best.names.clone(),
            wanted: positions,
        };
        let Some(start) = header.row_above(&text[header.text.len()..]) else {
            if !options.no_header {
                header.take_in_body(text, options);
            }
            return Ok(header);
        };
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

    /// Adds what only the rows below show: a column of row names, and a row of units.
    fn take_in_body(&mut self, text: &[u8], options: &Options) {
        let body = &text[self.names_end..];
        self.has_row_names = body::has_row_names(body, self.dialect, self.names.len());
        if self.has_row_names {
            self.names.insert(0, String::new());
            self.wanted.iter_mut().for_each(|position| *position += 1);
        }
        let is_text = |(name, stated): &(String, Stated)| {
            *stated == Stated::Text
                && self.wanted.iter().any(|&i| names::alike(&self.names[i], name))
        };
        let wanted =
            Vec::from_iter(self.wanted.iter().map(|&i| (i, options.angles(&self.names[i], true))));
        let units = body::units_end(body, self.dialect, &wanted);
        if let Some(end) = units.filter(|_| !options.types.iter().any(is_text)) {
            self.text.extend(&body[..end]);
        }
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
        let mut below = Records::new(body, self.dialect);
        let numbers_follow = loop {
            match below.next() {
                Some(row) if row.is_blank() => {}
                row => break row.is_some_and(|row| has_numbers(&row)),
            }
        };
        let (mut above, mut found, mut end) = (Records::new(&self.text, self.dialect), None, 0);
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

    /// The text, with more columns.
    pub fn with_names(&self, added: &[String], dialect: Dialect) -> Vec<u8> {
        let (names, units) = self.text.split_at(self.names_end);
        let mut text = names.to_vec();
        for name in added.iter().filter(|_| !names.is_empty()) {
            dialect.push_delimiter(&mut text);
            dialect.push_field(&mut text, name.as_bytes());
        }
        text.extend(units);
        added.iter().filter(|_| !units.is_empty()).for_each(|_| dialect.push_delimiter(&mut text));
        text
    }

    /// The byte that counts lines.
    pub fn line_break(&self) -> u8 {
        self.line_end[self.line_end.len() - 1]
    }
}

fn field_names(record: &Record) -> Vec<String> {
    record.fields().map(|field| String::from_utf8_lossy(number::bare(field)).into_owned()).collect()
}

/// The first row that holds all wanted columns, or else the best one to suggest names from.
fn likeliest_header(text: &[u8], dialect: Dialect, wanted: &[String]) -> Option<Candidate> {
    let (mut records, mut best) = (Records::new(text, dialect), None::<Candidate>);
    for _ in 0..=MAX_TITLE_ROWS {
        let Some(record) = records.next() else { break };
        if record.is_blank() {
            continue;
        }
        let names = field_names(&record);
        let is_present = |wanted: &&String| names.iter().any(|name| names::alike(name, wanted));
        let matches = wanted.iter().filter(is_present).count();
        let row =
            Candidate { dialect, start: record.span.start, end: record.span.end, names, matches };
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
fn first_data_row(text: &[u8], dialect: Dialect, wanted: &[String]) -> Option<Candidate> {
    let mut records = Records::new(text, dialect);
    while let Some(record) = records.next() {
        if !record.is_blank() {
            let names: Vec<_> = (1..=record.len()).map(|number| number.to_string()).collect();
            let positions = wanted.iter().filter_map(|name| names::find(&names, name).ok());
            let matches = positions
                .filter(|&i| Notation::stated(b'.').float(record.field(i)).is_ok())
                .count();
            return Some(Candidate {
                dialect,
                start: record.span.start,
                end: record.span.end,
                names,
                matches,
            });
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
            ". Compressed CSV must be a file that ends in .gz or .zst, and Parquet and \
             Arrow IPC must be files too, not pipes"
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
        message!(
            "If another character separates the fields, name it with ",
            Setting::DELIMITER,
            ". Only the first ",
            MAX_TITLE_ROWS + 1,
            " rows are searched for the header"
        )
    } else {
        return error;
    };
    let stop = if error.spelt(|_| String::new()).ends_with('?') { "" } else { "." };
    error.reworded(|cause| message!(cause, "{stop} ", hint))
}
