//! The cells of a curve, in order.

use alloc::boxed::Box;
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::ops::RangeInclusive;

use crate::error::check_length;
use crate::form::Form;
use crate::gilbert::Cells;
use crate::number::check_type;
use crate::{Coordinate, Curve, Error, point};

impl Curve {
    /// Every cell, in key order. Skipping ahead takes as long as decoding one key.
    ///
    /// Going forwards on a gilbert curve takes amortised constant time for each cell, and so is
    /// much faster than decoding its keys. `for_each` and `fold` are faster still than `next`.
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
        let stepper = match self.form {
            Form::Cube(_) | Form::Unequal(..) => Stepper::Decoded,
            Form::Rectangle => Stepper::Rectangle(Box::new(Cells::new(self.far_corner()))),
            Form::Cuboid => Stepper::Cuboid(Box::new(Cells::new(self.far_corner()))),
        };
        Ok(Walk { curve: *self, keys: 0..=self.last_key(), stepper, coordinate: PhantomData })
    }
}

/// The iterator that [`Curve::walk`] returns.
#[derive(Clone, Debug)]
pub struct Walk<C, const AXES: usize> {
    curve: Curve,
    keys: RangeInclusive<u128>,
    stepper: Stepper,
    coordinate: PhantomData<C>,
}

/// How a walk finds its next cell.
#[derive(Clone, Debug)]
enum Stepper {
    Decoded,
    Rectangle(Box<Cells<2>>),
    Cuboid(Box<Cells<3>>),
}

impl<C: Coordinate, const AXES: usize> Walk<C, AXES> {
    #[inline(always)]
    fn cell(&self, key: u128) -> [C; AXES] {
        let mut cell = [C::truncate(0); AXES];
        point::decode(&self.curve, key, &mut cell);
        cell
    }
}

impl<C: Coordinate, const AXES: usize> Iterator for Walk<C, AXES> {
    type Item = [C; AXES];

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let key = self.keys.next()?;
        Some(match &mut self.stepper {
            Stepper::Decoded => self.cell(key),
            Stepper::Rectangle(cells) => narrow(cells.next(key)),
            Stepper::Cuboid(cells) => narrow(cells.next(key)),
        })
    }

    #[inline]
    fn fold<A, F: FnMut(A, Self::Item) -> A>(mut self, mut sum: A, mut add: F) -> A {
        if self.keys.is_empty() {
            return sum;
        }
        // A gilbert key has at most 96 bits, so the one after the last fits.
        let keys = || *self.keys.start()..self.keys.end() + 1;
        match &mut self.stepper {
            Stepper::Decoded => {
                for cell in self {
                    sum = add(sum, cell);
                }
                sum
            }
            Stepper::Rectangle(cells) => {
                cells.fold(keys(), sum, |sum, cell| add(sum, narrow(cell)))
            }
            Stepper::Cuboid(cells) => cells.fold(keys(), sum, |sum, cell| add(sum, narrow(cell))),
        }
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        match &mut self.stepper {
            Stepper::Decoded => {}
            Stepper::Rectangle(cells) => cells.forget(),
            Stepper::Cuboid(cells) => cells.forget(),
        }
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

/// `N` and `AXES` are equal wherever this runs.
#[inline(always)]
fn narrow<C: Coordinate, const N: usize, const AXES: usize>(cell: [u64; N]) -> [C; AXES] {
    core::array::from_fn(|axis| C::truncate(cell[axis % N].into()))
}
