//! What can be wrong with a call, and how to say so.

use alloc::string::String;
use core::fmt;

/// A refused call. Its message names the cause and the limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    cause: Cause,
    row: Option<usize>,
}

/// The broad class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A parameter is not valid, such as the axes, bits or bounds.
    InvalidParameter,
    /// A slice's length does not match the axes or the other slices.
    LengthMismatch,
    /// The output's integer type cannot hold every possible result.
    NarrowType,
    /// A coordinate or key is negative, too large, NaN or outside the bounds.
    OutOfRange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Axis(usize),
    Key,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cause {
    /// Any other fault, with its whole message.
    Other(ErrorKind, String),
    NoAxes,
    Parameter {
        name: &'static str,
        value: u128,
        min: u128,
        max: u128,
    },
    KeyTooWide {
        axes: usize,
        bits: u32,
        limit: usize,
    },
    Bounds {
        axis: usize,
        lo: f64,
        hi: f64,
    },
    Length {
        of: &'static str,
        found: usize,
        expected: usize,
    },
    NarrowType {
        name: &'static str,
        holds: u32,
        needed: u32,
    },
    OutOfRange {
        role: Role,
        negative: bool,
        magnitude: u128,
        limit: u128,
    },
    OutOfBounds {
        axis: usize,
        value: f64,
        lo: f64,
        hi: f64,
    },
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::Other(kind, _) => kind,
            Cause::NoAxes
            | Cause::Parameter { .. }
            | Cause::KeyTooWide { .. }
            | Cause::Bounds { .. } => ErrorKind::InvalidParameter,
            Cause::Length { .. } => ErrorKind::LengthMismatch,
            Cause::NarrowType { .. } => ErrorKind::NarrowType,
            Cause::OutOfRange { .. } | Cause::OutOfBounds { .. } => ErrorKind::OutOfRange,
        }
    }

    /// The first row of a batch that is at fault, counted from 0.
    pub fn row(&self) -> Option<usize> {
        self.row
    }

    /// The axis that is at fault, counted from 0.
    pub fn axis(&self) -> Option<usize> {
        match self.cause {
            Cause::Bounds { axis, .. }
            | Cause::OutOfBounds { axis, .. }
            | Cause::OutOfRange { role: Role::Axis(axis), .. } => Some(axis),
            _ => None,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Cause::Other(ErrorKind::InvalidParameter, message.into()).into()
    }

    pub(crate) fn out_of_range(message: String) -> Self {
        Cause::Other(ErrorKind::OutOfRange, message).into()
    }

    pub(crate) fn in_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }
}

impl From<Cause> for Error {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self { cause, row: None }
    }
}

#[inline(always)]
pub(crate) fn check_length(of: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Cause::Length { of, found, expected }.into()) }
}

pub(crate) fn check_parameter<T: Into<u128>>(
    name: &'static str,
    value: T,
    min: T,
    max: T,
) -> Result<(), Error> {
    let (value, min, max) = (value.into(), min.into(), max.into());
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Cause::Parameter { name, value, min, max }.into())
}

/// Checks that there are axes, and that a key with `bits` from each has at most `limit`.
#[inline]
pub(crate) fn check_cube(axes: usize, bits: u32, limit: usize) -> Result<(), Error> {
    if axes == 0 {
        return Err(Cause::NoAxes.into());
    }
    check_parameter("bits", bits, 1, 64)?;
    if axes > limit / bits as usize {
        return Err(Cause::KeyTooWide { axes, bits, limit }.into());
    }
    Ok(())
}

pub(crate) fn check_bounds(axis: usize, (lo, hi): (f64, f64)) -> Result<(), Error> {
    if lo.is_finite() && hi.is_finite() && lo <= hi {
        return Ok(());
    }
    Err(Cause::Bounds { axis, lo, hi }.into())
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(row) = self.row {
            write!(f, "row {row}: ")?;
        }
        match self.cause {
            Cause::Other(_, ref message) => f.write_str(message),
            Cause::NoAxes => write!(f, "at least one axis is needed"),
            Cause::Parameter { name, value, min, max } => {
                write!(f, "{name} must be from {min} to {max}, not {value}")
            }
            Cause::KeyTooWide { axes, bits, limit } => {
                write!(f, "{axes} axes of {bits} bits exceed the {limit}-bit limit of a key")
            }
            Cause::Bounds { axis, lo, hi } => {
                write!(f, "the bounds {lo:?}:{hi:?} of axis {axis} must be finite, the lower first")
            }
            Cause::Length { of, found, expected } => {
                write!(f, "the number of {of} is {found} but must be {expected}")
            }
            Cause::NarrowType { name, holds, needed } => {
                write!(f, "{name} holds {holds} bits, but the results need {needed}")
            }
            Cause::OutOfRange { role, negative, magnitude, limit } => {
                let sign = if negative { "-" } else { "" };
                match role {
                    Role::Axis(axis) => write!(f, "coordinate {sign}{magnitude} on axis {axis}")?,
                    Role::Key => write!(f, "key {sign}{magnitude}")?,
                }
                write!(f, " is outside 0 to {limit}")
            }
            Cause::OutOfBounds { axis, value, lo, hi } => {
                write!(f, "coordinate {value:?} on axis {axis} is outside the bounds {lo:?}:{hi:?}")
            }
        }
    }
}

impl core::error::Error for Error {}
