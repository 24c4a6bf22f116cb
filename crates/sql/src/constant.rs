//! The values that a filter compares columns with.

use bigdecimal::{BigDecimal, ToPrimitive};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use curvefold_csv::Moment;

use crate::calendar::{Interval, time_of_day};

/// No column holds a number with more digits, or with its point further away.
const MOST_DIGITS: u64 = 400;

/// Text stands for any of the others, as it does in SQL. Numbers are exact.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    Boolean(bool),
    Number(BigDecimal),
    Text(String),
    Bytes(Vec<u8>),
    Date(NaiveDate),
    /// In UTC, whether or not it named a zone.
    Timestamp(NaiveDateTime),
    Time(NaiveTime),
    Interval(Interval),
    /// The least x and y, and then the greatest.
    Envelope([f64; 4]),
}

fn seconds(time: TimeDelta) -> BigDecimal {
    BigDecimal::from(time.num_seconds()) + BigDecimal::new(time.subsec_nanos().into(), 9)
}

impl Constant {
    pub(crate) fn of_number(number: BigDecimal) -> Option<Self> {
        let point = number.fractional_digit_count().unsigned_abs();
        (point.max(number.digits()) <= MOST_DIGITS).then_some(Self::Number(number))
    }

    pub fn number(&self) -> Option<BigDecimal> {
        match self {
            Self::Number(number) => Some(number.clone()),
            Self::Text(text) if text.len() as u64 <= MOST_DIGITS => {
                Self::of_number(text.trim().parse().ok()?)?.number()
            }
            _ => None,
        }
    }

    /// The nearest one.
    pub fn float(&self) -> Option<f64> {
        match self {
            Self::Number(number) => number.to_scientific_notation().parse().ok(),
            Self::Text(text) => text.trim().parse().ok().filter(|float: &f64| !float.is_nan()),
            _ => None,
        }
    }

    pub(crate) fn whole(&self) -> Option<i64> {
        self.number().filter(BigDecimal::is_integer)?.to_i64()
    }

    pub fn boolean(&self) -> Option<bool> {
        match self {
            Self::Boolean(value) => Some(*value),
            Self::Text(text) if ["t", "true"].contains(&&*text.to_lowercase()) => Some(true),
            Self::Text(text) if ["f", "false"].contains(&&*text.to_lowercase()) => Some(false),
            _ => self.whole().filter(|whole| (0..=1).contains(whole)).map(|whole| whole == 1),
        }
    }

    /// In a column of UUIDs, text stands for the bytes that it spells.
    pub fn bytes(&self, may_be_uuid: bool) -> Option<Vec<u8>> {
        match self {
            Self::Text(text) if may_be_uuid && text.len() > 16 => {
                hex::decode(text.replace('-', "")).ok()
            }
            Self::Text(text) => Some(text.clone().into()),
            Self::Bytes(bytes) => Some(bytes.clone()),
            _ => None,
        }
    }

    pub(crate) fn moment(&self) -> Option<NaiveDateTime> {
        match self {
            Self::Date(date) => Some((*date).into()),
            Self::Timestamp(moment) => Some(*moment),
            Self::Text(text) => {
                let named = text
                    .trim()
                    .rsplit_once(' ')
                    .and_then(|(local, zone)| Some((local, zone.parse::<Tz>().ok()?)));
                let (local, zone) = named.unwrap_or((text.trim(), Tz::UTC));
                let [one, other] = Moment::both_ways(local.as_bytes());
                let moment = one.filter(|_| one == other)?;
                Some(moment.at.and_local_timezone(zone).earliest()?.naive_utc())
            }
            _ => None,
        }
    }

    pub(crate) fn time(&self) -> Option<NaiveTime> {
        match self {
            Self::Time(time) => Some(*time),
            Self::Text(text) => time_of_day(text),
            _ => None,
        }
    }

    pub(crate) fn interval(&self) -> Option<Interval> {
        match self {
            Self::Interval(interval) => Some(*interval),
            Self::Text(text) => Interval::parse(text),
            _ => None,
        }
    }

    pub fn seconds_since_1970(&self) -> Option<BigDecimal> {
        Some(seconds(self.moment()? - DateTime::UNIX_EPOCH.naive_utc()))
    }

    /// As a column of dates takes it. Text is then read as a date, without any time that it has.
    pub fn seconds_as_date(&self) -> Option<BigDecimal> {
        match self {
            Self::Text(_) => Self::Date(self.moment()?.date()).seconds_since_1970(),
            _ => self.seconds_since_1970(),
        }
    }

    pub fn seconds_since_midnight(&self) -> Option<BigDecimal> {
        Some(seconds(self.time()? - NaiveTime::MIN))
    }

    pub fn seconds_long(&self) -> Option<BigDecimal> {
        self.interval().filter(|interval| interval.months == 0).map(|fixed| seconds(fixed.rest))
    }
}
