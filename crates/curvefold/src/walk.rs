//! The cells of a curve, in order.

use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::ops::RangeInclusive;

use crate::error::check_length;
use crate::number::check_type;
use crate::{Coordinate, Curve, Error, point};

impl Curve {
    /// Every cell, in key order. Skipping ahead takes constant time.
    ///
    /// ```
    /// let cells: Vec<[u8; 2]> = curvefold::Curve::hilbert(2, 1)?.walk()?.collect();
    /// assert_eq!(cells, [[0, 0], [0, 1], [1, 1], [1, 0]]);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `AXES` is not the curve's number of axes, or `C` cannot hold every coordinate.
    pub fn walk<C: Coordinate, const AXES: usize>(&self) -> Result<Walk<C, AXES>, Error> {
        check_length("coordinates", AXES, self.axes())?;
        check_type::<C>(self.bits())?;
        Ok(Walk { curve: *self, keys: 0..=self.last_key(), coordinate: PhantomData })
    }
}

/// The iterator that [`Curve::walk`] returns.
#[derive(Clone, Debug)]
pub struct Walk<C, const AXES: usize> {
    curve: Curve,
    keys: RangeInclusive<u128>,
    coordinate: PhantomData<C>,
}

impl<C: Coordinate, const AXES: usize> Walk<C, AXES> {
    #[inline]
    fn cell(&self, key: u128) -> [C; AXES] {
        let mut cell = [C::truncate(0); AXES];
        point::decode(&self.curve, key, &mut cell);
        cell
    }
}

impl<C: Coordinate, const AXES: usize> Iterator for Walk<C, AXES> {
    type Item = [C; AXES];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.keys.next().map(|key| self.cell(key))
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.keys.nth(n).map(|key| self.cell(key))
    }

    fn last(mut self) -> Option<Self::Item> {
        self.next_back()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.keys.size_hint()
    }
}

impl<C: Coordinate, const AXES: usize> DoubleEndedIterator for Walk<C, AXES> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.keys.next_back().map(|key| self.cell(key))
    }

    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        self.keys.nth_back(n).map(|key| self.cell(key))
    }
}

impl<C: Coordinate, const AXES: usize> FusedIterator for Walk<C, AXES> {}
