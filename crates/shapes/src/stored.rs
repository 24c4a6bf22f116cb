//! Keys as a column holds them.

use std::fmt;

use curvefold::geo::Scheme;
use curvefold::internal::KeyType;
use curvefold::{Error, KeyRange};

/// The keys of one column have one variant, and compare as the column sorts them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stored {
    Unsigned(u128),
    Signed(i64),
    /// Only digits and small letters, so no format needs to escape it.
    Text(String),
}

#[derive(Clone, Debug)]
pub struct StoredRange {
    pub start: Stored,
    pub end: Stored,
    pub is_inside: bool,
}

impl Stored {
    pub fn of(scheme: Scheme, key: u64) -> Result<Self, Error> {
        Ok(match scheme.key_type() {
            KeyType::U64 => Self::Unsigned(key.into()),
            KeyType::I64 => Self::Signed(key.cast_signed()),
            KeyType::Text => {
                let mut text = String::new();
                scheme.write_key(key, &mut text)?;
                Self::Text(text)
            }
        })
    }

    /// A number as it is, and text between two of `quote`.
    pub fn literal(&self, quote: &'static str) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Unsigned(key) => write!(f, "{key}"),
            Self::Signed(key) => write!(f, "{key}"),
            Self::Text(key) => write!(f, "{quote}{key}{quote}"),
        })
    }
}

impl StoredRange {
    pub fn all_of(scheme: Scheme, ranges: &[KeyRange<u64>]) -> Result<Vec<Self>, Error> {
        let stored = |range: &KeyRange<u64>| {
            let (start, end) =
                (Stored::of(scheme, range.start())?, Stored::of(scheme, range.end())?);
            Ok(Self { start, end, is_inside: range.is_inside() })
        };
        ranges.iter().map(stored).collect()
    }
}

impl From<KeyRange<u128>> for StoredRange {
    fn from(range: KeyRange<u128>) -> Self {
        let [start, end] = [range.start(), range.end()].map(Stored::Unsigned);
        Self { start, end, is_inside: range.is_inside() }
    }
}
