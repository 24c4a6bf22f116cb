//! A value that cannot be mapped.

use curvefold_base::{Message, Setting, message};

/// The reason reads on from the value, and ends with the remedy.
#[derive(Debug)]
pub struct Refusal {
    pub row: usize,
    pub column: usize,
    pub reason: Message,
}

impl Refusal {
    /// Lengths and types are right by construction here, so the library can only refuse a value.
    pub fn of(error: &curvefold::Error, reason: Message) -> Self {
        Self { row: error.row().unwrap_or(0), column: error.axis().unwrap_or(0), reason }
    }
}

pub fn outside((lo, hi): (f64, f64)) -> Message {
    message!(
        "is outside the bounds {lo:?}:{hi:?}; list ",
        Setting::BOUNDS,
        " in the order of the axes, widen them, \
         or pass ",
        Setting::CLAMP
    )
}
