//! How a box lies to a shape.

/// The `(lo, hi)` of a box on one axis, both included. Either may be infinite.
pub(crate) type Interval = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// No point of the box is in the shape.
    Outside,
    /// The shape's boundary passes through the box, or too near it to tell.
    Crossed,
    /// Every point of the box is in the shape.
    Inside,
}

impl Relation {
    #[inline]
    pub fn of(meets: bool, is_held: bool) -> Self {
        // A table, as the search could not predict a branch.
        [Self::Outside, Self::Crossed, Self::Inside]
            [usize::from(meets) + usize::from(meets & is_held)]
    }

    /// The relation of two boxes together.
    #[cfg(feature = "std")]
    pub fn with(self, other: Self) -> Self {
        if self == other { self } else { Self::Crossed }
    }
}
