//! Numbers as people write them: with spaces round them, a decimal comma or grouped thousands.
//!
//! Most spellings can mean only one thing. `1,234` and `1.234` depend on the file's [`Notation`].

use crate::degrees::Angles;
use crate::dialect::Dialect;
use crate::records::Records;

const NULLS: &[&str] = &["", "nan", "-nan", "+nan", "na", "n/a", "#n/a", "null", "none", "\\n"];
const GROUPING_SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    NotNumber,
    Ambiguous,
    NotWhole,
    TooLarge,
    /// A key of this many bytes, where the curve's have another number.
    Width(usize),
}

/// What is known of a file's decimal mark.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    pub decimal: u8,
    basis: Basis,
    angles: Angles,
}

/// What is made of `1,234` and `1.234`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Basis {
    /// The user named the decimal mark, so the other one groups thousands.
    Stated,
    /// The one with the decimal mark is a fraction, and the other is refused.
    Seen,
    /// The file shows both decimal marks, so both are refused.
    Mixed,
}

/// What a number's spelling has to do with the decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clue {
    /// `1,5` and `1.234.567` both show that it is the comma.
    Shows(u8),
    /// The value of `1,234` depends on it.
    Depends,
}

impl Clue {
    /// It means nothing unless `field` is a number.
    #[inline]
    pub fn of(field: &[u8]) -> Option<Self> {
        let field = bare(field);
        let last = field.iter().rposition(|byte| matches!(byte, b'.' | b','))?;
        if field.len() - last != ",234".len() {
            return Some(Self::Shows(field[last]));
        }
        Some(match Spelling::of(field)?.last_mark() {
            LastMark::Either(_) => Self::Depends,
            LastMark::Decimal(_) => Self::Shows(field[last]),
            LastMark::None => Self::Shows(if field[last] == b'.' { b',' } else { b'.' }),
        })
    }
}

impl Notation {
    pub const POINT: Self = Self { decimal: b'.', basis: Basis::Seen, angles: Angles::None };
    const COMMA: Self = Self { decimal: b',', ..Self::POINT };

    pub fn stated(decimal: u8) -> Self {
        Self { decimal, basis: Basis::Stated, ..Self::POINT }
    }

    pub fn with(self, angles: Angles) -> Self {
        Self { angles, ..self }
    }

    pub(crate) fn angle(self, field: &[u8]) -> Option<f64> {
        self.angles.parse(field)
    }

    /// The mark that the wanted columns show. If they show none, a comma if the other columns have
    /// a sure decimal comma and no sure decimal point.
    pub fn seen_in(text: &[u8], dialect: Dialect, wanted: &[usize]) -> Self {
        let (mut records, mut shown) = (Records::new(text, dialect), Vec::new());
        while let Some(record) = records.next() {
            for field in wanted.iter().map(|&column| record.field(column)) {
                if let Some(Clue::Shows(mark)) = Clue::of(field)
                    && !shown.contains(&mark)
                    && Self::POINT.float(field).is_ok()
                {
                    shown.push(mark);
                }
            }
        }
        match shown[..] {
            // Between commas, other columns' `"1,2"` is likelier a list than a number.
            [] if dialect.delimiter != b',' => Self::seen_anywhere(text, dialect),
            [] | [b'.'] => Self::POINT,
            [_] => Self::COMMA,
            _ => Self { basis: Basis::Mixed, ..Self::POINT },
        }
    }

    /// Repeated marks do not count here, since `192.168.100.200` is no number.
    fn seen_anywhere(text: &[u8], dialect: Dialect) -> Self {
        let (mut records, mut seen) = (Records::new(text, dialect), Self::POINT);
        while let Some(record) = records.next() {
            for field in record.fields() {
                match Spelling::of(field).and_then(|spelling| spelling.sure_decimal_mark()) {
                    Some('.') => return Self::POINT,
                    Some(_) => seen = Self::COMMA,
                    None => {}
                }
            }
        }
        seen
    }

    /// `None` for a null or NaN.
    #[inline]
    pub fn float(self, field: &[u8]) -> Result<Option<f64>, Fault> {
        self.decimal_float(field).or_else(|fault| self.angle(field).map(Some).ok_or(fault))
    }

    #[inline(always)]
    pub(crate) fn decimal_float(self, field: &[u8]) -> Result<Option<f64>, Fault> {
        let value = match fast_float2::parse(field) {
            Ok(value) if self.decimal == b'.' && self.basis != Basis::Mixed => value,
            _ => self.spelt_float(field)?,
        };
        Ok((!value.is_nan()).then_some(value))
    }

    /// NaN for a null.
    #[inline(never)]
    fn spelt_float(self, field: &[u8]) -> Result<f64, Fault> {
        self.plain(field)?.map_or(Ok(f64::NAN), |plain| plain.parse().map_err(|_| Fault::NotNumber))
    }

    /// An exact whole number that is not negative, which may be written as `3.0` or `3.0e+00`.
    /// `1.2E+18` is refused: that is how a spreadsheet saves a number whose digits it has dropped.
    #[inline]
    pub fn whole(self, field: &[u8]) -> Result<Option<u128>, Fault> {
        if let Some(value) = only_digits(field) {
            return Ok(Some(value.into()));
        }
        let Some(plain) = self.plain(field)? else { return Ok(None) };
        match plain.parse::<f64>().map_err(|_| Fault::NotNumber)? {
            value if value.is_nan() => return Ok(None),
            value if value < 0.0 || value.is_infinite() => return Err(Fault::NotWhole),
            _ => {}
        }
        let unsigned = plain.trim_start_matches(['+', '-']);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("0{whole}{fraction}");
        let point = exponent.parse().ok().and_then(|e| (1 + whole.len()).checked_add_signed(e));
        match point.and_then(|point| digits.split_at_checked(point.max(1))) {
            Some((whole, rest)) if rest.bytes().all(|digit| digit == b'0') => {
                whole.parse().map(Some).map_err(|_| Fault::TooLarge)
            }
            _ => Err(Fault::NotWhole),
        }
    }

    /// A number that is written without a fraction or an exponent.
    #[inline]
    pub fn integer(self, field: &[u8]) -> Option<i128> {
        if let Some(value) = only_digits(field) {
            return Some(value.into());
        }
        let ungrouped = str::from_utf8(field).ok()?.parse().ok();
        ungrouped.or_else(|| self.plain(field).ok()??.parse().ok())
    }

    /// The field as Rust would write it, or `None` for a null.
    fn plain(self, field: &[u8]) -> Result<Option<String>, Fault> {
        if is_null(field) {
            return Ok(None);
        }
        let spelling = Spelling::of(field).ok_or(Fault::NotNumber)?;
        let decimal = match spelling.last_mark() {
            LastMark::Decimal(mark) => Some(mark),
            LastMark::Either(_) if self.basis == Basis::Mixed => return Err(Fault::Ambiguous),
            LastMark::Either(mark) if mark == char::from(self.decimal) => Some(mark),
            LastMark::Either(_) if self.basis == Basis::Seen => return Err(Fault::Ambiguous),
            LastMark::Either(_) | LastMark::None => None,
        };
        spelling.plain(decimal).map(Some).ok_or(Fault::NotNumber)
    }
}

/// A shortcut for the usual whole number.
#[inline]
fn only_digits(field: &[u8]) -> Option<u64> {
    ((1..20).contains(&field.len()) && field.iter().all(u8::is_ascii_digit))
        .then(|| field.iter().fold(0, |value, digit| 10 * value + u64::from(digit - b'0')))
}

/// A field without spaces round it, or the quotes that such spaces hid from the parser.
#[inline]
pub fn bare(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        trimmed => trimmed,
    }
}

#[inline]
pub fn is_null(field: &[u8]) -> bool {
    // No spelling ends in a digit, and most values do.
    !field.last().is_some_and(u8::is_ascii_digit) && {
        let text = bare(field);
        NULLS.iter().any(|null| text.eq_ignore_ascii_case(null.as_bytes()))
    }
}

enum LastMark {
    None,
    Decimal(char),
    /// It could group thousands just as well.
    Either(char),
}

struct Spelling<'a> {
    negative: bool,
    unsigned: &'a str,
}

impl<'a> Spelling<'a> {
    fn of(field: &'a [u8]) -> Option<Self> {
        let text = str::from_utf8(bare(field)).ok()?.trim();
        let magnitude = text.strip_prefix(['-', '\u{2212}']);
        let unsigned = magnitude.or(text.strip_prefix('+')).unwrap_or(text);
        (!unsigned.starts_with(['+', '-']))
            .then_some(Self { negative: magnitude.is_some(), unsigned })
    }

    fn last_mark(&self) -> LastMark {
        let Some(position) = self.unsigned.rfind(['.', ',']) else { return LastMark::None };
        let mark = char::from(self.unsigned.as_bytes()[position]);
        let before = &self.unsigned[..position];
        if before.contains(mark) {
            LastMark::None
        } else if before.len() <= 3 && is_grouped(self.unsigned, mark) {
            LastMark::Either(mark)
        } else {
            LastMark::Decimal(mark)
        }
    }

    fn sure_decimal_mark(&self) -> Option<char> {
        let LastMark::Decimal(mark) = self.last_mark() else { return None };
        self.plain(Some(mark))?.parse::<f64>().ok().map(|_| mark)
    }

    fn plain(&self, decimal: Option<char>) -> Option<String> {
        let parts = decimal.and_then(|mark| self.unsigned.rsplit_once(mark));
        let whole = parts.map_or(self.unsigned, |(whole, _)| whole);
        let mut plain = String::from(if self.negative { "-" } else { "" });
        match whole.chars().find(|c| GROUPING_SPACES.contains(c) || matches!(c, '.' | ',')) {
            Some(mark) if is_grouped(whole, mark) => plain.extend(whole.split(mark)),
            Some(_) => return None,
            None => plain.push_str(whole),
        }
        if let Some((_, fraction)) = parts {
            plain.extend([".", fraction]);
        }
        Some(plain)
    }
}

/// Whether `text` is digits in groups of three, after a first group that does not start with 0.
fn is_grouped(text: &str, mark: char) -> bool {
    let fits = |(index, group): (usize, &str)| {
        let shortest = if index == 0 { 1 } else { 3 };
        (shortest..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    !text.starts_with('0') && text.split(mark).enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const POINT: Notation = Notation::POINT;
    const COMMA: Notation = Notation::COMMA;

    #[test]
    fn a_spelling_with_one_meaning_needs_no_context() {
        let spellings = ["-1234.5", " -1234,5 ", "-1.234,5", "-1,234.5", "−1 234,5", "-1,2345e3"];
        for (notation, text) in [POINT, COMMA].into_iter().flat_map(|m| spellings.map(|s| (m, s))) {
            assert_eq!(notation.float(text.as_bytes()), Ok(Some(-1234.5)), "{text}");
        }
        assert_eq!(POINT.float(b"0,125"), Ok(Some(0.125)));
        assert_eq!(POINT.float(b"1.234.567"), Ok(Some(1234567.0)));
    }

    #[test]
    fn three_digits_after_a_mark_follow_the_file_or_are_refused() {
        assert_eq!([POINT.float(b"1.250"), COMMA.float(b"1,250")], [Ok(Some(1.25)); 2]);
        assert_eq!([POINT.float(b"1,250"), COMMA.float(b"1.250")], [Err(Fault::Ambiguous); 2]);
        assert_eq!(Notation::stated(b'.').float(b"1,250"), Ok(Some(1250.0)));
        assert_eq!(Notation::stated(b',').whole(b"1.250"), Ok(Some(1250)));
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["1,2,3", "1 2", "--1", "-+1", "12°", "1.2.3", "-", ".", "0x10"] {
            assert_eq!(POINT.float(text.as_bytes()), Err(Fault::NotNumber), "{text}");
            assert_eq!(POINT.whole(text.as_bytes()), Err(Fault::NotNumber), "{text}");
        }
    }

    #[test]
    fn whole_numbers_are_exact() {
        let whole = |text: &str| POINT.whole(text.as_bytes());
        assert_eq!(whole("9007199254740993.0"), Ok(Some(9007199254740993)));
        assert_eq!(whole(&u128::MAX.to_string()), Ok(Some(u128::MAX)));
        assert_eq!(whole("340282366920938463463374607431768211456"), Err(Fault::TooLarge));
        assert_eq!(["3.000e+01", "300e-1", "+30"].map(whole), [Ok(Some(30)); 3]);
        assert_eq!(
            ["-1", "2.5", "1.23457E+18", "1e-9", "inf"].map(whole),
            [Err(Fault::NotWhole); 5]
        );
        assert_eq!(["", " NULL", "NaN"].map(whole), [Ok(None); 3]);
    }
}
