//! What curvefold's own crates, tests and benchmarks need. It may change in any release.

use crate::form::Rule;
use crate::geo::Scheme;
pub use crate::kernel::Backend;
pub use crate::kind::CurveKind;
pub use crate::stretch::Stretch;
use crate::{Curve, Error, Grid, WideCurve, dragon, number, wide};

/// The widest key of a [`Curve`].
pub const MAX_KEY_BITS: usize = number::MAX_KEY_BITS;
/// The widest key of a [`WideCurve`].
pub const MAX_WIDE_KEY_BITS: usize = wide::MAX_WIDE_KEY_BITS;
/// How far from 0 a coordinate of a dragon's start may be.
pub const MAX_DRAGON_START: i64 = dragon::MAX_START;
/// The most steps, over all dragons, that [`dragon::count_squares`] takes.
pub const MAX_COUNTED_STEPS: u64 = dragon::MAX_COUNTED_STEPS;

impl Curve {
    /// Pins the kernels that batches use.
    #[doc(hidden)]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }
}

impl WideCurve {
    /// Pins the kernels that batches use.
    #[doc(hidden)]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }
}

impl CurveKind {
    /// The curve that fills a cube. Without `bits`, it has the most that keep a key within 63.
    pub fn cube(self, axes: usize, bits: Option<u32>) -> Result<Curve, Error> {
        Curve::cube(self.rule_for_bits()?, axes, bits.unwrap_or((63 / axes.max(1)).max(1) as u32))
    }

    /// The curve with these bits on each axis, which may be equal.
    pub fn unequal(self, bits: &[u32]) -> Result<Curve, Error> {
        Curve::unequal(self.rule_for_bits()?, bits)
    }

    /// The curve that fills a cube, with byte strings for keys.
    pub fn wide(self, axes: usize, bits: u32) -> Result<WideCurve, Error> {
        WideCurve::new(self.rule_for_bits()?, axes, bits)
    }

    fn rule_for_bits(self) -> Result<Rule, Error> {
        self.rule().ok_or_else(|| Error::invalid("this curve takes a size, not bits"))
    }
}

impl Grid {
    /// Pins the kernels that batches use.
    #[doc(hidden)]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }
}

/// On x86-64, asks for the cache line of the byte at `offset`, which need not exist.
#[inline(always)]
pub fn prefetch(bytes: &[u8], offset: usize) {
    crate::kernel::Ahead::of(bytes, offset).fetch(1);
}

/// Sets an error's row, for front ends that cut a batch into blocks and so count rows themselves.
pub fn in_row(error: Error, row: usize) -> Error {
    error.in_row(row)
}

/// How a [`Scheme`]'s keys are stored in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyType {
    /// The key as it is.
    U64,
    /// The key's bits as an `i64`. Only [`Scheme::S2Signed`] has negative ones.
    I64,
    /// The text of [`Scheme::write_key`], in which leading zeros matter.
    Text,
}

impl Scheme {
    /// The type of a column of these keys.
    #[doc(hidden)]
    pub fn key_type(self) -> KeyType {
        match self {
            Self::S2 => KeyType::U64,
            Self::S2Signed | Self::PmTiles | Self::GeoPandas | Self::FlatGeobuf => KeyType::I64,
            Self::S2Token | Self::Geohash | Self::Tile | Self::Quadkey => KeyType::Text,
        }
    }
}
