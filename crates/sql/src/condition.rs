//! A filter, as far as statistics can test it.

use std::sync::Arc;

use crate::constant::Constant;

/// It has no `NOT`, which has been pushed down into the tests.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition<T = (usize, Test)> {
    /// With no parts it is true. So is whatever statistics cannot test.
    All(Vec<Self>),
    /// With no parts it is false.
    Any(Vec<Self>),
    /// By default, a column's number and what is asked of it.
    Test(T),
}

/// Only `IsNull` holds for a null.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Compare(Comparison, Constant),
    /// The uses of a CTE share its list.
    In(Arc<[Constant]>),
    StartsWith(String),
    IsNull,
    IsNotNull,
    /// A geometry's box meets this one: the least x and y, and then the greatest.
    Overlaps([f64; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Comparison {
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    /// The same with its two sides exchanged.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            same => same,
        }
    }

    pub(crate) fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

impl Test {
    pub fn operator(&self) -> &'static str {
        match self {
            Self::Compare(Comparison::Less, _) => "<",
            Self::Compare(Comparison::AtMost, _) => "<=",
            Self::Compare(Comparison::Equal, _) => "=",
            Self::Compare(Comparison::Unequal, _) => "<>",
            Self::Compare(Comparison::AtLeast, _) => ">=",
            Self::Compare(Comparison::Greater, _) => ">",
            Self::In(_) => "IN",
            Self::StartsWith(_) => "LIKE",
            Self::IsNull => "IS NULL",
            Self::IsNotNull => "IS NOT NULL",
            Self::Overlaps(_) => "&&",
        }
    }
}

impl<T> Condition<T> {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, false)
    }

    /// Flat, and with no part that is plainly true or false.
    pub(crate) fn joined(parts: impl IntoIterator<Item = Self>, needs_all: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, needs_all) {
                (Self::All(more), true) | (Self::Any(more), false) => flat.extend(more),
                (Self::Any(none), true) if none.is_empty() => return Self::FALSE,
                (Self::All(none), false) if none.is_empty() => return Self::TRUE,
                (other, _) => flat.push(other),
            }
        }
        flat.shrink_to_fit();
        match <[Self; 1]>::try_from(flat) {
            Ok([only]) => only,
            Err(flat) if needs_all => Self::All(flat),
            Err(flat) => Self::Any(flat),
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    /// Puts a condition in the place of each test.
    pub fn map<'a, U>(&'a self, replace: &mut impl FnMut(&'a T) -> Condition<U>) -> Condition<U> {
        match self {
            Self::All(parts) => Condition::all(parts.iter().map(|part| part.map(replace))),
            Self::Any(parts) => Condition::any(parts.iter().map(|part| part.map(replace))),
            Self::Test(test) => replace(test),
        }
    }

    pub fn tests(&self) -> Vec<&T> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
            Self::Test(test) => vec![test],
        }
    }
}
