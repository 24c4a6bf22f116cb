//! The one list of curves' names, which every front end reads.

use crate::form::Rule;

/// A family of curves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CurveKind {
    /// Skilling's Hilbert curve.
    #[default]
    Hilbert,
    /// The Z-order curve.
    Morton,
    /// The generalised Hilbert curve, of a rectangle or a cuboid.
    Gilbert,
}

impl CurveKind {
    /// In the order that help lists them.
    pub const ALL: [Self; 3] = [Self::Hilbert, Self::Morton, Self::Gilbert];

    /// The name in flags, keywords and stored files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hilbert => "hilbert",
            Self::Morton => "morton",
            Self::Gilbert => "gilbert",
        }
    }

    /// Takes a name in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    /// Whether it fills a cube whose side is a power of two. Keys with a common prefix then fill a
    /// box, which ranges and sorting rest on.
    #[inline]
    pub fn fills_cube(self) -> bool {
        self.rule().is_some()
    }

    pub(crate) fn rule(self) -> Option<Rule> {
        match self {
            Self::Hilbert => Some(Rule::Hilbert),
            Self::Morton => Some(Rule::Morton),
            Self::Gilbert => None,
        }
    }
}
