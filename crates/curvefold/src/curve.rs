//! A curve and its calls for one point.

use crate::error::{Cause, Error, Role, check_length, check_parameter};
use crate::kernel::Backend;
use crate::number::{Coordinate, Key, check_type, check_value, largest};
use crate::point;

/// The widest key, which is also the most axes that a curve can have.
pub(crate) const MAX_KEY_BITS: usize = 128;

/// An order of the cells of a grid: a bijection between points and keys.
///
/// Any number of axes and 1 to 64 bits an axis will do, so long as a key fits 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Curve {
    pub(crate) kind: Kind,
    axes: u8,
    bits: u8,
    backend: Option<Backend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Hilbert,
    Morton,
}

impl Curve {
    /// Skilling's Hilbert curve, which in two dimensions is the classic one.
    ///
    /// It runs from the origin to the far end of axis 0, and every step leads to a neighbour.
    #[inline]
    pub fn hilbert(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::new(Kind::Hilbert, axes, bits)
    }

    /// The Morton or Z-order curve: bit `k` of axis `i` is key bit `k * axes + i`.
    #[inline]
    pub fn morton(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::new(Kind::Morton, axes, bits)
    }

    #[inline]
    fn new(kind: Kind, axes: usize, bits: u32) -> Result<Self, Error> {
        if axes == 0 {
            return Err(Cause::NoAxes.into());
        }
        check_parameter("bits", bits, 1, 64)?;
        if axes > MAX_KEY_BITS / bits as usize {
            return Err(Cause::KeyTooWide { axes, bits }.into());
        }
        Ok(Self { kind, axes: axes as u8, bits: bits as u8, backend: None })
    }

    /// The number of coordinates in a point.
    #[inline]
    pub fn axes(&self) -> usize {
        self.axes.into()
    }

    /// The bits in a coordinate.
    #[inline]
    pub fn bits(&self) -> u32 {
        self.bits.into()
    }

    /// The bits in a key.
    #[inline]
    pub fn key_bits(&self) -> u32 {
        u32::from(self.axes) * self.bits()
    }

    /// The key of a point.
    ///
    /// # Errors
    ///
    /// If the point has the wrong length, a coordinate is negative or too large, or `K` cannot hold
    /// every key of this curve.
    #[inline]
    pub fn encode<K: Key>(&self, point: &[impl Coordinate]) -> Result<K, Error> {
        check_type::<K>(self.key_bits())?;
        self.check_point(point)?;
        Ok(point::encode(self, point))
    }

    /// Writes the point that has this key.
    ///
    /// # Errors
    ///
    /// If the point has the wrong length, the key is negative or too large, or `C` cannot hold
    /// every coordinate of this curve.
    #[inline]
    pub fn decode<C: Coordinate>(&self, key: impl Key, point: &mut [C]) -> Result<(), Error> {
        check_length("coordinates", point.len(), self.axes())?;
        check_type::<C>(self.bits())?;
        point::decode(self, self.check_key(key)?, point);
        Ok(())
    }

    /// Pins the kernels that batches use, for tests and benchmarks.
    #[doc(hidden)]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend: Some(backend), ..self }
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::best)
    }

    #[inline]
    pub(crate) fn last_key(&self) -> u128 {
        largest(self.key_bits())
    }

    #[inline]
    pub(crate) fn last_cell(&self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Where an axis's bit stands among the `axes` key bits of one level, 0 being the lowest.
    #[inline]
    pub(crate) fn slot(&self, axis: usize) -> usize {
        match self.kind {
            Kind::Hilbert => self.axes() - 1 - axis,
            Kind::Morton => axis,
        }
    }

    #[inline(always)]
    pub(crate) fn check_point(&self, point: &[impl Coordinate]) -> Result<(), Error> {
        check_length("coordinates", point.len(), self.axes())?;
        for (axis, &coordinate) in point.iter().enumerate() {
            check_value(coordinate, self.last_cell().into(), Role::Axis(axis))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_key(&self, key: impl Key) -> Result<u128, Error> {
        check_value(key, self.last_key(), Role::Key)
    }
}
