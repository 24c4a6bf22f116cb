//! Dates and times as people write them.

use std::sync::LazyLock;

use chrono::format::{Item, Numeric, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

use crate::iso;

/// Compiled once, as that takes longer than reading a date.
type Formats = LazyLock<Vec<Vec<Item<'static>>>>;

macro_rules! formats {
    ($($format:literal),* $(,)?) => {
        LazyLock::new(|| vec![$(StrftimeItems::new($format).collect()),*])
    };
}

/// Spellings that can be read in only one way. Dots come only after the day.
static PLAIN: Formats = formats![
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %B %Y",
    "%d. %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%B %d, %Y",
    "%B %d %Y",
];
static DAY_FIRST: Formats = formats!["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
static MONTH_FIRST: Formats = formats!["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
static YEAR_FIRST: Formats = formats!["%y/%m/%d", "%y-%m-%d", "%y.%m.%d", "%y-%B-%d"];
static TIMES: Formats = formats!["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
/// What may stand between a date and its time.
const SEPARATORS: [char; 3] = ['T', ' ', ','];

/// How to read a date such as `01/02/03`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// In UTC if the text has a zone.
    pub at: NaiveDateTime,
    pub has_time: bool,
    pub has_zone: bool,
}

impl Moment {
    #[inline]
    pub fn parse(field: &[u8], order: DateOrder) -> Option<Self> {
        Self::iso(field).or_else(|| Self::spelt(field, order))
    }

    /// A shortcut for what programs write: a date alone, or with a time that is local or in UTC.
    #[inline]
    fn iso(field: &[u8]) -> Option<Self> {
        match iso::date(field)? {
            (date, []) => Some(Self { at: date.into(), has_time: false, has_zone: false }),
            (date, [b'T' | b' ', clock @ ..]) => {
                let (time, zone @ ([] | b"Z")) = iso::time(clock)? else { return None };
                Some(Self { at: date.and_time(time), has_time: true, has_zone: !zone.is_empty() })
            }
            _ => None,
        }
    }

    fn spelt(field: &[u8], order: DateOrder) -> Option<Self> {
        let text = as_text(field)?;
        Self::with_time(match order {
            DateOrder::DayFirst => plain_date(text).or_else(|| leading_date(text, &DAY_FIRST)),
            DateOrder::MonthFirst => plain_date(text).or_else(|| leading_date(text, &MONTH_FIRST)),
            // `24.01.15` is also among the plain spellings.
            DateOrder::YearFirst => leading_date(text, &YEAR_FIRST).or_else(|| plain_date(text)),
        }?)
    }

    /// The readings with the day first and with the month first.
    #[inline]
    pub fn both_ways(field: &[u8]) -> [Option<Self>; 2] {
        Self::iso(field).map_or_else(|| Self::spelt_both_ways(field), |moment| [Some(moment); 2])
    }

    /// Those two, and the reading with the year first if it `tries_year`.
    #[inline]
    pub(crate) fn all_ways(field: &[u8], tries_year: bool) -> [Option<Self>; 3] {
        if let Some(moment) = Self::iso(field) {
            return [Some(moment), Some(moment), tries_year.then_some(moment)];
        }
        let [day_first, month_first] = Self::spelt_both_ways(field);
        let year_first = tries_year.then(|| Self::spelt(field, DateOrder::YearFirst));
        [day_first, month_first, year_first.flatten()]
    }

    fn spelt_both_ways(field: &[u8]) -> [Option<Self>; 2] {
        let Some(text) = as_text(field) else { return [None; 2] };
        match plain_date(text) {
            Some(date) => [Self::with_time(date); 2],
            None => {
                [&DAY_FIRST, &MONTH_FIRST].map(|order| Self::with_time(leading_date(text, order)?))
            }
        }
    }

    fn with_time((date, rest): (NaiveDate, &str)) -> Option<Self> {
        if rest.is_empty() {
            return Some(Self { at: date.into(), has_time: false, has_zone: false });
        }
        let clock = rest.trim_start_matches(SEPARATORS);
        let (time, zone) = leading_time(clock)?;
        // Without a `T` or seconds, `10:00-11:30` is likelier a span of time than a time and a zone.
        let may_be_span =
            !rest.starts_with('T') && clock[..clock.len() - zone.len()].matches(':').count() < 2;
        // chrono ignores whatever follows an offset, so the lengths are checked here.
        let offset: FixedOffset = match zone.trim().as_bytes() {
            b"" | b"Z" | b"z" | b"UTC" | b"GMT" => FixedOffset::east_opt(0)?,
            [b'-', ..] if may_be_span => return None,
            [_, _, _] => format!("{}:00", zone.trim()).parse().ok()?,
            [_, _, _, _, _] | [_, _, _, b':', _, _] => zone.trim().parse().ok()?,
            _ => return None,
        };
        let at = date.and_time(time).checked_sub_offset(offset)?;
        Some(Self { at, has_time: true, has_zone: !zone.is_empty() })
    }
}

fn as_text(field: &[u8]) -> Option<&str> {
    (6..48).contains(&field.len()).then(|| str::from_utf8(field).ok())?
}

fn plain_date(text: &str) -> Option<(NaiveDate, &str)> {
    let shortcut = leading(text, iso::date).filter(|(_, rest)| ends_date(rest));
    shortcut.or_else(|| leading_date(text, &PLAIN))
}

/// `read` must take only ASCII.
fn leading<T>(text: &str, read: impl Fn(&[u8]) -> Option<(T, &[u8])>) -> Option<(T, &str)> {
    read(text.as_bytes()).map(|(value, rest)| (value, &text[text.len() - rest.len()..]))
}

fn ends_date(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(SEPARATORS)
}

/// The time that the text starts with, and the text after it.
fn leading_time(text: &str) -> Option<(NaiveTime, &str)> {
    let read = |format: &Vec<Item>| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, format.iter()).ok()?;
        Some((parsed.to_naive_time().ok()?, rest))
    };
    // Anything else may lead to AM or PM.
    let is_whole = |(_, rest): &(_, &str)| rest.is_empty() || rest.starts_with(['Z', '+', '-']);
    leading(text, iso::time).filter(is_whole).or_else(|| TIMES.iter().find_map(read))
}

/// The date that the text starts with, and the text after it.
fn leading_date<'a>(text: &'a str, formats: &Formats) -> Option<(NaiveDate, &'a str)> {
    let field = text.as_bytes();
    // A year below 1000 is taken only as ISO writes it: `01/02/20` is not in the year 1 or 20.
    let is_iso = field[..4].iter().all(u8::is_ascii_digit);
    formats.iter().find_map(|format| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, format.iter()).ok()?;
        let date = parsed.to_naive_date().ok()?;
        // `%y` would take one digit, as in the version `1.10.2`.
        let has_year = match (&field[..text.len() - rest.len()], &format[..]) {
            ([.., digit, _], [.., Item::Numeric(Numeric::YearMod100, _)])
            | ([_, digit, ..], [Item::Numeric(Numeric::YearMod100, _), ..]) => {
                digit.is_ascii_digit()
            }
            _ => is_iso || date.year() >= 1000,
        };
        (ends_date(rest) && has_year).then_some((date, rest))
    })
}
