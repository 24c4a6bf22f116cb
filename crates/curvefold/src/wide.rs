//! A curve whose keys are byte strings.

use crate::error::{Error, check_cube};
use crate::form::Rule;
use crate::kernel::Backend;

/// The widest key. A batch takes 64 bytes of memory for each of its bits.
pub(crate) const MAX_WIDE_KEY_BITS: usize = 1 << 16;

/// A Hilbert or Morton curve whose keys may be too wide for an integer: up to 65,536 bits.
///
/// A key is the number that [`Curve`](crate::Curve) defines, big-endian in the fewest whole bytes.
/// So keys sort as byte strings in the curve's order. A wide curve has no ranges.
///
/// ```
/// let curve = curvefold::WideCurve::hilbert(64, 8)?; // axes, bits on each
/// let mut point = [0u8; 64];
/// point[0] = 255;
/// let mut key = vec![0; curve.key_bytes()];
/// curve.encode(&point, &mut key)?;
/// assert_eq!(key, [0xff; 64]);
/// # Ok::<(), curvefold::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WideCurve {
    pub(crate) rule: Rule,
    axes: usize,
    bits: u32,
    pub(crate) backend: Option<Backend>,
}

impl WideCurve {
    /// The curve of [`Curve::hilbert`](crate::Curve::hilbert).
    ///
    /// # Errors
    ///
    /// If there is no axis, `bits` is not 1 to 64, or a key would exceed 65,536 bits.
    pub fn hilbert(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::new(Rule::Hilbert, axes, bits)
    }

    /// The curve of [`Curve::morton`](crate::Curve::morton).
    ///
    /// # Errors
    ///
    /// Those of [`hilbert`](Self::hilbert).
    pub fn morton(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::new(Rule::Morton, axes, bits)
    }

    pub(crate) fn new(rule: Rule, axes: usize, bits: u32) -> Result<Self, Error> {
        check_cube(axes, bits, MAX_WIDE_KEY_BITS)?;
        Ok(Self { rule, axes, bits, backend: None })
    }

    /// The number of coordinates in a point.
    #[inline]
    pub fn axes(&self) -> usize {
        self.axes
    }

    /// The bits that hold any coordinate.
    #[inline]
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The length of every key.
    #[inline]
    pub fn key_bytes(&self) -> usize {
        self.key_bits().div_ceil(8)
    }

    #[inline]
    pub(crate) fn key_bits(&self) -> usize {
        self.axes * self.bits as usize
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::best)
    }
}
