//! The kinds of curve that the library tells apart.
//!
//! Every match on these enums is exhaustive, so that a new kind does not compile until each part of
//! the library has been told what to do with it.

use crate::widths::Widths;

/// The cells that a curve fills, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// All axes have the same bits.
    Cube(Rule),
    /// A corner of the cube of the widest axis, whose cells keep that cube's order.
    Unequal(Rule, Widths),
    /// Gilbert's curve on two axes.
    Rectangle,
    /// Gilbert's curve on three axes.
    Cuboid,
}

/// An order in which each key bit halves a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rule {
    Hilbert,
    Morton,
}

impl Rule {
    /// Where an axis's bit stands among the `axes` key bits of one level, 0 being the lowest.
    #[inline(always)]
    pub(crate) fn slot(self, axis: usize, axes: usize) -> usize {
        match self {
            Self::Hilbert => axes - 1 - axis,
            Self::Morton => axis,
        }
    }
}
