//! Ranges as a predicate in SQL.
//!
//! Both ends of a range of text are keys of the column's own length. A bound such as `'u4~'` would be
//! shorter, but most collations put punctuation before letters.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use curvefold::Curve;
use curvefold_base::{Error, Result, Setting, usage};

use crate::stored::StoredRange;

/// The most terms in one pair of brackets. A chain of ORs parses as deep as it is long, and SQLite
/// refuses a depth over 1,000.
const GROUP: usize = 32;

/// How a database quotes a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Standard,
    Spark,
    MySql,
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::Standard, Self::Spark, Self::MySql];

    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Spark => "spark",
            Self::MySql => "mysql",
        }
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            format!("{name:?} is none of the dialects {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

/// The name of a column of keys, in quotes.
pub struct Column(String);

impl Column {
    pub fn new(name: &str, dialect: Dialect) -> Result<Self> {
        let refusal = |fault: &str| -> Error { usage!("", Setting::COLUMN, " must not {fault}") };
        if name.is_empty() || name.contains('\0') {
            return Err(refusal("be empty, or hold a NUL"));
        }
        if dialect == Dialect::Spark && name.contains("${") {
            return Err(refusal("hold ${, which Spark takes for a variable even in quotes"));
        }
        let quote = match dialect {
            Dialect::Standard => "\"",
            Dialect::Spark | Dialect::MySql => "`",
        };
        Ok(Self(format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))))
    }

    /// The outermost brackets let the predicate stand beside an AND.
    pub fn in_any_of(&self, ranges: &[StoredRange]) -> impl Display {
        fmt::from_fn(move |f| self.write(f, ranges))
    }

    fn write(&self, f: &mut Formatter, ranges: &[StoredRange]) -> fmt::Result {
        if ranges.is_empty() {
            return write!(f, "(1 = 0)");
        }
        let ranges_in_a_term = GROUP.pow((ranges.len() - 1).max(1).ilog(GROUP));
        for (index, term) in ranges.chunks(ranges_in_a_term).enumerate() {
            write!(f, "{}", if index == 0 { "(" } else { " OR " })?;
            match term {
                [StoredRange { start, end, .. }] => {
                    write!(
                        f,
                        "{} BETWEEN {} AND {}",
                        self.0,
                        start.literal("'"),
                        end.literal("'")
                    )?;
                }
                _ => self.write(f, term)?,
            }
        }
        write!(f, ")")
    }
}

/// Checks that every database can compare a curve's keys.
pub fn check_width(curve: &Curve) -> Result<()> {
    match curve.key_bits() {
        ..=63 => Ok(()),
        bits => Err(usage!(
            "SQL needs keys of at most 63 bits, not {bits}: SQLite would compare larger ones as \
             floats. Make the keys with fewer ",
            Setting::BITS
        )),
    }
}
