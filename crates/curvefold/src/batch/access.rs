//! Presents columns and interleaved points to the kernels as whole blocks of single columns.
//!
//! Full blocks of a column, or of points that are as wide as an integer, are used where they lie.
//! Anything else goes through a [`Staging`] buffer.

use core::array;
use core::ops::Range;

use crate::error::{Error, check_length};
use crate::kernel::{Ahead, BLOCK, Backend};
use crate::number::Integer;

/// Enough blocks to make a call's cost small, and few enough to stay in the first cache.
pub(super) const RUN: usize = 3 * BLOCK;

/// Room for a block of `N` columns, cleared only if it comes to be used.
pub(super) struct Staging<T, const N: usize>(Option<Aligned<[[T; BLOCK]; N]>>);

/// No vector of it straddles two cache lines.
#[repr(align(64))]
struct Aligned<T>(T);

impl<T: Integer, const N: usize> Staging<T, N> {
    pub(super) const UNUSED: Self = Self(None);

    fn columns(&mut self) -> &mut [[T; BLOCK]; N] {
        &mut self.0.get_or_insert_with(|| Aligned([[T::truncate(0); BLOCK]; N])).0
    }

    pub(super) fn bytes(&mut self) -> [&mut [u8]; N] {
        self.columns().each_mut().map(|column| T::bytes_mut(column))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a, T> {
    Columns(&'a [&'a [T]]),
    Interleaved { values: &'a [T], axes: usize },
}

impl<'a, T: Integer> Source<'a, T> {
    /// The most rows that `read` can take at once.
    pub(super) fn longest_run(self) -> usize {
        if matches!(self, Self::Columns(_)) { RUN } else { BLOCK }
    }

    pub(super) fn get(self, row: usize, axis: usize) -> T {
        match self {
            Self::Columns(columns) => columns[axis][row],
            Self::Interleaved { values, axes } => values[row * axes + axis],
        }
    }

    /// An axis's share of the memory that follows `rows`.
    pub(super) fn ahead(self, axis: usize, rows: &Range<usize>) -> Ahead {
        match self {
            Self::Columns(columns) => Ahead::of(columns[axis], rows.end),
            Self::Interleaved { values, axes } => interleaved_ahead(values, axes, axis, rows),
        }
    }

    /// The bytes of interleaved points, if `rows` are whole blocks and a point is as wide as some
    /// integer. The kernels can then read it as one.
    #[inline]
    pub(super) fn whole_points(self, rows: &Range<usize>) -> Option<&'a [u8]> {
        match self {
            Self::Interleaved { values, axes } if are_integers::<T>(axes, rows) => {
                Some(T::bytes(&values[rows.start * axes..rows.end * axes]))
            }
            _ => None,
        }
    }

    /// The bytes of the `N` columns from `first` on. A short block is padded with zeros or with
    /// values of earlier blocks.
    #[inline]
    pub(super) fn read<const N: usize>(
        self,
        backend: Backend,
        first: usize,
        rows: Range<usize>,
        staging: &'a mut Staging<T, N>,
    ) -> [&'a [u8]; N] {
        match self {
            Self::Columns(columns) if rows.len() >= BLOCK => {
                return array::from_fn(|i| T::bytes(&columns[first + i][rows.clone()]));
            }
            Self::Columns(columns) => {
                for (staged, column) in staging.columns().iter_mut().zip(&columns[first..]) {
                    staged[..rows.len()].copy_from_slice(&column[rows.clone()]);
                }
            }
            Self::Interleaved { values, axes } => {
                let values = &values[rows.start * axes..rows.end * axes];
                let staged = staging.columns();
                backend.vectorize(
                    #[inline(always)]
                    || match axes == N {
                        true => gather(values, N, 0, staged),
                        false => gather(values, axes, first, staged),
                    },
                );
            }
        }
        staging.columns().each_ref().map(|column| T::bytes(column))
    }
}

pub(super) enum Sink<'a, 'b, T> {
    Columns(&'a mut [&'b mut [T]]),
    Interleaved { values: &'a mut [T], axes: usize },
}

impl<T: Integer> Sink<'_, '_, T> {
    /// The most rows that `write` can take at once.
    pub(super) fn longest_run(&self) -> usize {
        if matches!(self, Self::Columns(_)) { RUN } else { BLOCK }
    }

    pub(super) fn set(&mut self, row: usize, axis: usize, value: T) {
        match self {
            Self::Columns(columns) => columns[axis][row] = value,
            Self::Interleaved { values, axes } => values[row * *axes + axis] = value,
        }
    }

    /// An axis's share of the memory that follows `rows`.
    pub(super) fn ahead(&self, axis: usize, rows: &Range<usize>) -> Ahead {
        match self {
            Self::Columns(columns) => Ahead::of(columns[axis], rows.end),
            Self::Interleaved { values, axes } => interleaved_ahead(values, *axes, axis, rows),
        }
    }

    /// As [`Source::whole_points`].
    #[inline]
    pub(super) fn whole_points(&mut self, rows: &Range<usize>) -> Option<&mut [u8]> {
        match self {
            Self::Interleaved { values, axes } if are_integers::<T>(*axes, rows) => {
                Some(T::bytes_mut(&mut values[rows.start * *axes..rows.end * *axes]))
            }
            _ => None,
        }
    }

    /// Has `fill` write the bytes of a whole block of the `N` columns from `first` on.
    #[inline]
    pub(super) fn write<const N: usize, R>(
        &mut self,
        backend: Backend,
        first: usize,
        rows: Range<usize>,
        staging: &mut Staging<T, N>,
        fill: impl FnOnce([&mut [u8]; N]) -> R,
    ) -> R {
        if let Self::Columns(columns) = self
            && rows.len() >= BLOCK
            && let Some(columns) = columns[first..].first_chunk_mut::<N>()
        {
            return fill(columns.each_mut().map(|column| T::bytes_mut(&mut column[rows.clone()])));
        }
        let (result, staged) = (fill(staging.bytes()), staging.columns());
        match self {
            Self::Columns(columns) => {
                for (staged, column) in staged.iter().zip(&mut columns[first..]) {
                    column[rows.clone()].copy_from_slice(&staged[..rows.len()]);
                }
            }
            Self::Interleaved { values, axes } => {
                let axes = *axes;
                let values = &mut values[rows.start * axes..rows.end * axes];
                backend.vectorize(
                    #[inline(always)]
                    || match axes == N {
                        true => scatter(staged, N, 0, values),
                        false => scatter(staged, axes, first, values),
                    },
                );
            }
        }
        result
    }
}

pub(crate) fn check_columns<T>(
    columns: &[impl AsRef<[T]>],
    axes: usize,
    rows: usize,
) -> Result<(), Error> {
    check_length("columns", columns.len(), axes)?;
    columns.iter().try_for_each(|column| check_length("rows", column.as_ref().len(), rows))
}

/// Offers `run` rows at a time while that many are left, and then a block at a time.
#[inline(always)]
pub(super) fn rows_done(
    count: usize,
    run: usize,
    mut succeeds: impl FnMut(Range<usize>) -> bool,
) -> usize {
    let mut done = 0;
    while done < count {
        let rows = if count - done >= run { run } else { BLOCK.min(count - done) };
        if !succeeds(done..done + rows) {
            break;
        }
        done += rows;
    }
    done
}

fn are_integers<T>(axes: usize, rows: &Range<usize>) -> bool {
    rows.len() >= BLOCK && axes.is_power_of_two() && axes * size_of::<T>() <= size_of::<u128>()
}

fn interleaved_ahead<T>(values: &[T], axes: usize, axis: usize, rows: &Range<usize>) -> Ahead {
    Ahead::of(values, rows.end * axes + axis * rows.len())
}

/// Becomes vector shuffles where `axes` is a constant.
#[inline(always)]
fn gather<T: Copy, const N: usize>(
    points: &[T],
    axes: usize,
    first: usize,
    columns: &mut [[T; BLOCK]; N],
) {
    for (row, point) in (0..BLOCK).zip(points.chunks_exact(axes)) {
        for (i, column) in columns.iter_mut().enumerate() {
            column[row] = point[first + i];
        }
    }
}

#[inline(always)]
fn scatter<T: Copy, const N: usize>(
    columns: &[[T; BLOCK]; N],
    axes: usize,
    first: usize,
    points: &mut [T],
) {
    for (row, point) in (0..BLOCK).zip(points.chunks_exact_mut(axes)) {
        for (i, column) in columns.iter().enumerate() {
            point[first + i] = column[row];
        }
    }
}
