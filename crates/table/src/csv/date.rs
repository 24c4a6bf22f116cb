//! Dates and times as people write them.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

/// Spellings that can be read in only one way. Dots come only after the day.
const PLAIN: &[&str] = &[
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
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES: &[&str] = &["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    /// In UTC if the text has a zone.
    pub at: NaiveDateTime,
    pub has_time: bool,
    pub has_zone: bool,
}

impl Moment {
    pub fn parse(field: &[u8], day_first: bool) -> Option<Self> {
        let text = str::from_utf8(field).ok().filter(|text| (6..48).contains(&text.len()))?;
        // A year below 1000 is taken only as ISO writes it: `01/02/20` is not in the year 1 or 20.
        let is_iso = text.as_bytes()[..4].iter().all(u8::is_ascii_digit);
        let mut formats = PLAIN.iter().chain(if day_first { DAY_FIRST } else { MONTH_FIRST });
        let (date, rest) = formats.find_map(|format| {
            let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
            let ends_here = rest.is_empty() || rest.starts_with(['T', ' ', ',']);
            // `%y` would take one digit, as in the version `1.10.2`.
            let has_year = match text.as_bytes()[..text.len() - rest.len()] {
                [.., tens, _] if format.ends_with("%y") => tens.is_ascii_digit(),
                _ => is_iso || date.year() >= 1000,
            };
            (ends_here && has_year).then_some((date, rest))
        })?;
        if rest.is_empty() {
            return Some(Self { at: date.into(), has_time: false, has_zone: false });
        }
        let clock = rest.trim_start_matches(['T', ' ', ',']);
        let (time, zone) =
            TIMES.iter().find_map(|format| NaiveTime::parse_and_remainder(clock, format).ok())?;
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
