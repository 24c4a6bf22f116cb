//! Intervals, and arithmetic on dates. All times are in UTC.

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

const NANOSECONDS_IN_A_SECOND: f64 = 1e9;
const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// Months have no fixed length, and so are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub months: i32,
    pub rest: TimeDelta,
}

impl Interval {
    /// As in `7 days`, `1 year 2 months` or `01:30:00`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (mut rest, mut sum) = (text.trim(), None);
        while !rest.is_empty() {
            let (count, after) = rest
                .split_at(rest.find(|c: char| c.is_alphabetic() || c == ' ').unwrap_or(rest.len()));
            let after = after.trim_start();
            let (unit, after) =
                after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
            let part = match (time_of_day(count), unit) {
                (Some(time), "") => Self { months: 0, rest: time - NaiveTime::MIN },
                _ => Self::of_one(unit)?.times(count.parse().ok()?)?,
            };
            (sum, rest) = (Some(part.plus(sum.unwrap_or_default())?), after.trim_start());
        }
        sum
    }

    pub(crate) fn of_one(unit: &str) -> Option<Self> {
        let months = |months| Some(Self { months, ..Self::default() });
        let rest = |rest| Some(Self { months: 0, rest });
        match unit.to_lowercase().as_str() {
            "year" | "years" | "y" | "yy" | "yyyy" => months(12),
            "quarter" | "quarters" => months(3),
            "month" | "months" | "mon" | "mons" | "mm" => months(1),
            "week" | "weeks" | "w" => rest(TimeDelta::weeks(1)),
            "day" | "days" | "d" | "dd" => rest(TimeDelta::days(1)),
            "hour" | "hours" | "h" | "hr" | "hrs" => rest(TimeDelta::hours(1)),
            "minute" | "minutes" | "m" | "min" | "mins" => rest(TimeDelta::minutes(1)),
            "second" | "seconds" | "s" | "sec" | "secs" => rest(TimeDelta::seconds(1)),
            "millisecond" | "milliseconds" | "ms" => rest(TimeDelta::milliseconds(1)),
            "microsecond" | "microseconds" | "us" => rest(TimeDelta::microseconds(1)),
            _ => None,
        }
    }

    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        Some(Self {
            months: self.months.checked_add(other.months)?,
            rest: self.rest.checked_add(&other.rest)?,
        })
    }

    /// `None` for part of a month, or for more than a million years.
    pub(crate) fn times(self, factor: f64) -> Option<Self> {
        let (months, seconds) =
            (f64::from(self.months) * factor, self.rest.as_seconds_f64() * factor);
        let fits = months.abs() < 12e6 && seconds.abs() < 365e6 * SECONDS_IN_A_DAY;
        (fits && months.fract() == 0.0).then(|| {
            let nanoseconds = (seconds.fract() * NANOSECONDS_IN_A_SECOND).round();
            let rest =
                TimeDelta::seconds(seconds as i64) + TimeDelta::nanoseconds(nanoseconds as i64);
            Self { months: months as i32, rest }
        })
    }

    pub(crate) fn after(self, moment: NaiveDateTime) -> Option<NaiveDateTime> {
        let months = Months::new(self.months.unsigned_abs());
        let moved = match self.months {
            0.. => moment.checked_add_months(months),
            _ => moment.checked_sub_months(months),
        };
        moved?.checked_add_signed(self.rest)
    }
}

pub(crate) fn time_of_day(text: &str) -> Option<NaiveTime> {
    text.trim().parse().ok()
}

/// The start of the unit that a moment is in. A week starts on Monday.
pub(crate) fn truncated(moment: NaiveDateTime, unit: &str) -> Option<NaiveDateTime> {
    let Interval { months, rest } = Interval::of_one(unit)?;
    if months > 0 {
        let month = moment.month0() / months as u32 * months as u32;
        return NaiveDate::from_ymd_opt(moment.year(), month + 1, 1).map(NaiveDateTime::from);
    }
    let since_monday = u64::from(moment.weekday().num_days_from_monday()) * 86_400
        + u64::from(moment.num_seconds_from_midnight());
    let nanoseconds = since_monday as i64 * 1_000_000_000 + i64::from(moment.nanosecond());
    moment.checked_sub_signed(TimeDelta::nanoseconds(nanoseconds % rest.num_nanoseconds()?))
}
