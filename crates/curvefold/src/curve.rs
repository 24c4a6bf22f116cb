//! A curve: its kind, its size, and what it takes for a point or a key.

use crate::error::{Cause, Error, Role, check_length, check_parameter};
use crate::kernel::Backend;
use crate::kind::CurveKind;
use crate::number::{Coordinate, Key, MAX_KEY_BITS, check_value, largest};

/// An order of the cells of a grid: a bijection between points and keys.
///
/// Any number of axes and 1 to 64 bits an axis will do, so long as a key fits 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Curve {
    pub(crate) kind: CurveKind,
    axes: u8,
    bits: u8,
    key_bits: u8,
    pub(crate) backend: Option<Backend>,
    /// The greatest coordinate on axis 0, and on every other axis.
    pub(crate) last_cells: [u64; 2],
    last_key: u128,
}

impl Curve {
    /// Skilling's Hilbert curve, which in two dimensions is the classic one.
    ///
    /// It runs from the origin to the far end of axis 0, and every step leads to a neighbour.
    #[inline]
    pub fn hilbert(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::new(CurveKind::Hilbert, axes, bits)
    }

    /// The Morton or Z-order curve: bit `k` of axis `i` is key bit `k * axes + i`.
    #[inline]
    pub fn morton(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::new(CurveKind::Morton, axes, bits)
    }

    /// Jakub Červený's generalised Hilbert curve, which fills a rectangle of any size.
    ///
    /// It starts at the origin, and every step leads to a neighbour, but for one diagonal step if
    /// the longer side is odd and the shorter is even and above 2. On a square of side `2^p` it is
    /// [`hilbert`](Self::hilbert). A key or a point takes O(log n). It has no ranges.
    ///
    /// ```
    /// let cells: Vec<[u8; 2]> = curvefold::Curve::gilbert(3, 2)?.walk()?.collect();
    /// assert_eq!(cells, [[0, 0], [0, 1], [1, 1], [2, 1], [2, 0], [1, 0]]);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a side is 0 or above 2^32.
    pub fn gilbert(width: u64, height: u64) -> Result<Self, Error> {
        check_parameter("the width", width, 1, 1 << 32)?;
        check_parameter("the height", height, 1, 1 << 32)?;
        let last_key = u128::from(width) * u128::from(height) - 1;
        let bits_of = |value: u128| value.max(1).ilog2() as u8 + 1;
        Ok(Self {
            kind: CurveKind::Gilbert,
            axes: 2,
            bits: bits_of((width.max(height) - 1).into()),
            key_bits: bits_of(last_key),
            backend: None,
            last_cells: [width - 1, height - 1],
            last_key,
        })
    }

    #[inline]
    pub(crate) fn new(kind: CurveKind, axes: usize, bits: u32) -> Result<Self, Error> {
        if axes == 0 {
            return Err(Cause::NoAxes.into());
        }
        check_parameter("bits", bits, 1, 64)?;
        if axes > MAX_KEY_BITS / bits as usize {
            return Err(Cause::KeyTooWide { axes, bits }.into());
        }
        let key_bits = axes as u32 * bits;
        Ok(Self {
            kind,
            axes: axes as u8,
            bits: bits as u8,
            key_bits: key_bits as u8,
            backend: None,
            last_cells: [largest(bits) as u64; 2],
            last_key: largest(key_bits),
        })
    }

    /// The number of coordinates in a point.
    #[inline]
    pub fn axes(&self) -> usize {
        self.axes.into()
    }

    /// The bits that hold any coordinate.
    #[inline]
    pub fn bits(&self) -> u32 {
        self.bits.into()
    }

    /// The bits that hold any key.
    #[inline]
    pub fn key_bits(&self) -> u32 {
        self.key_bits.into()
    }

    /// The greatest key, which is one less than the number of cells.
    #[inline]
    pub fn last_key(&self) -> u128 {
        self.last_key
    }

    /// The number of cells along each axis.
    pub fn sides(&self) -> impl ExactSizeIterator<Item = u128> + use<> {
        let curve = *self;
        (0..self.axes()).map(move |axis| u128::from(curve.last_on(axis)) + 1)
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::best)
    }

    #[inline]
    pub(crate) fn last_on(&self, axis: usize) -> u64 {
        self.last_cells[axis.min(1)]
    }

    /// The greatest coordinate of a curve whose sides are equal.
    #[inline]
    pub(crate) fn last_cell(&self) -> u64 {
        self.last_cells[0]
    }

    /// Ranges rest on keys with a common prefix filling a box, which gilbert's do not.
    #[inline]
    pub(crate) fn check_has_ranges(&self) -> Result<(), Error> {
        if self.kind.fills_cube() {
            return Ok(());
        }
        let message = "the gilbert curve does not support ranges or their boxes; use hilbert";
        Err(Error::invalid(message))
    }

    /// Where an axis's bit stands among the `axes` key bits of one level, 0 being the lowest.
    #[inline]
    pub(crate) fn slot(&self, axis: usize) -> usize {
        match self.kind {
            CurveKind::Hilbert | CurveKind::Gilbert => self.axes() - 1 - axis,
            CurveKind::Morton => axis,
        }
    }

    #[inline(always)]
    pub(crate) fn check_point(&self, point: &[impl Coordinate]) -> Result<(), Error> {
        check_length("coordinates", point.len(), self.axes())?;
        for (axis, &coordinate) in point.iter().enumerate() {
            check_value(coordinate, self.last_on(axis).into(), Role::Axis(axis))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_key(&self, key: impl Key) -> Result<u128, Error> {
        check_value(key, self.last_key(), Role::Key)
    }
}
