//! From floats to cells, and back to the cells' centres.

use alloc::{vec, vec::Vec};

use crate::batch::check_columns;
use crate::error::{Cause, Error, Role, check_bounds, check_length, check_parameter};
use crate::floor::{at_least_zero, floor_within};
use crate::kernel::Backend;
use crate::number::{Coordinate, check_type, check_value, largest, limit_for};

/// Divides a box of floats into `2^bits` equal cells along each axis.
///
/// A value's cell is `floor((v - lo) / (hi - lo) * 2^bits)`, and `hi` falls in the last cell. If the
/// width overflows, `v`, `lo` and `hi` are halved first. An axis of zero width has only cell 0.
///
/// ```
/// let world = curvefold::Grid::new(&[(-180.0, 180.0), (-90.0, 90.0)], 4)?;
/// let mut cell = [0u32; 2];
/// world.cell(&[2.35, 48.86], &mut cell)?;
/// assert_eq!(cell, [8, 12]);
/// # Ok::<(), curvefold::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    axes: Vec<Axis>,
    /// Those of the widest axis.
    bits: u32,
    clamp: bool,
    pub(crate) backend: Option<Backend>,
}

impl Grid {
    /// A grid with the bounds `(lo, hi)` on each axis.
    ///
    /// # Errors
    ///
    /// If there is no axis, `bits` is not 1 to 64, or bounds are reversed or not finite.
    pub fn new(bounds: &[(f64, f64)], bits: u32) -> Result<Self, Error> {
        Self::unequal(bounds, &vec![bits; bounds.len()])
    }

    /// A grid with its own number of bits on each axis, for a curve such as
    /// [`Curve::hilbert_unequal`](crate::Curve::hilbert_unequal).
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new), and if the two lengths differ.
    pub fn unequal(bounds: &[(f64, f64)], bits: &[u32]) -> Result<Self, Error> {
        if bounds.is_empty() {
            return Err(Cause::NoAxes.into());
        }
        check_length("axes with bits", bits.len(), bounds.len())?;
        bits.iter().try_for_each(|&bits| check_parameter("bits", bits, 1, 64))?;
        let axes = (0..bounds.len()).map(|axis| Axis::new(axis, bounds[axis], bits[axis]));
        let widest = bits.iter().copied().fold(0, u32::max);
        Ok(Self {
            axes: axes.collect::<Result<_, _>>()?,
            bits: widest,
            clamp: false,
            backend: None,
        })
    }

    /// With `true`, puts values outside the bounds in the cell at the edge, rather than refuse them.
    /// NaN is still refused.
    #[must_use]
    pub fn with_clamp(self, clamp: bool) -> Self {
        Self { clamp, ..self }
    }

    /// The bounds `(lo, hi)` of each axis.
    pub fn bounds(&self) -> impl ExactSizeIterator<Item = (f64, f64)> {
        self.axes.iter().map(|axis| (axis.lo, axis.hi))
    }

    /// The number of coordinates in a point.
    pub fn axes(&self) -> usize {
        self.axes.len()
    }

    /// The bits that hold any coordinate of a cell: those of the widest axis.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// Writes the cell that holds a point.
    ///
    /// # Errors
    ///
    /// If a length is wrong, a value is NaN or outside the bounds, or `C` cannot hold every cell.
    pub fn cell<C: Coordinate>(&self, point: &[f64], cell: &mut [C]) -> Result<(), Error> {
        check_length("coordinates", point.len(), self.axes())?;
        check_length("coordinates", cell.len(), self.axes())?;
        check_type::<C>(self.bits)?;
        for (axis, (&value, cell)) in point.iter().zip(cell).enumerate() {
            self.check_coordinate(axis, value)?;
            *cell = C::truncate(self.nearest_cell(axis, value).into());
        }
        Ok(())
    }

    /// Writes the centre of a cell.
    ///
    /// # Errors
    ///
    /// If a length is wrong, or a coordinate is negative or too large.
    pub fn center(&self, cell: &[impl Coordinate], point: &mut [f64]) -> Result<(), Error> {
        check_length("coordinates", cell.len(), self.axes())?;
        check_length("coordinates", point.len(), self.axes())?;
        for (axis, (&cell, value)) in cell.iter().zip(point).enumerate() {
            let cell = check_value(cell, largest(self.bits_on(axis)), Role::Axis(axis))?;
            *value = self.axes[axis].center(cell as u64);
        }
        Ok(())
    }

    /// [`cell`](Self::cell) for a batch with one column for each axis.
    ///
    /// An error names the first bad row, and leaves the output partly written.
    pub fn cell_columns<C: Coordinate>(
        &self,
        columns: &[&[f64]],
        cells: &mut [&mut [C]],
    ) -> Result<(), Error> {
        let rows = self.check_batch(columns, cells)?;
        check_type::<C>(self.bits)?;
        let mut all_valid = true;
        for (index, (values, cells)) in columns.iter().zip(cells).enumerate() {
            let (axis, (min, max)) = (self.axes[index], self.accepted(index));
            all_valid &= self.backend().vectorize(
                #[inline(always)]
                || {
                    let mut valid = true;
                    for (&value, cell) in values.iter().zip(cells.iter_mut()) {
                        valid &= (min <= value) & (value <= max);
                        *cell = C::truncate(axis.cell(value, axis.bits.min(C::VALUE_BITS)).into());
                    }
                    valid
                },
            );
        }
        if all_valid {
            return Ok(());
        }
        self.check_rows(rows, |row, axis| self.check_coordinate(axis, columns[axis][row]))
    }

    /// [`center`](Self::center) for a batch with one column for each axis.
    ///
    /// An error names the first bad row, and leaves the output partly written.
    pub fn center_columns<C: Coordinate>(
        &self,
        cells: &[&[C]],
        columns: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        let rows = self.check_batch(cells, columns)?;
        let mut all_valid = true;
        for ((&axis, cells), values) in self.axes.iter().zip(cells).zip(columns) {
            let seen = self.backend().vectorize(
                #[inline(always)]
                || {
                    let mut seen = 0;
                    for (cell, value) in cells.iter().zip(values.iter_mut()) {
                        seen |= cell.widen() as u64;
                        *value = axis.center(cell.widen() as u64);
                    }
                    seen
                },
            );
            all_valid &= u128::from(seen) <= limit_for::<C>(largest(axis.bits));
        }
        if all_valid {
            return Ok(());
        }
        self.check_rows(rows, |row, axis| {
            check_value(cells[axis][row], largest(self.bits_on(axis)), Role::Axis(axis)).map(drop)
        })
    }

    fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::best)
    }

    pub(crate) fn bits_on(&self, axis: usize) -> u32 {
        self.axes[axis].bits
    }

    pub(crate) fn nearest_cell(&self, axis: usize, value: f64) -> u64 {
        self.axes[axis].cell(value, self.bits_on(axis))
    }

    /// The least and the greatest value that has a cell.
    pub(crate) fn accepted(&self, axis: usize) -> (f64, f64) {
        let Axis { lo, hi, .. } = self.axes[axis];
        if self.clamp { (f64::NEG_INFINITY, f64::INFINITY) } else { (lo, hi) }
    }

    pub(crate) fn check_coordinate(&self, axis: usize, value: f64) -> Result<(), Error> {
        let (min, max) = self.accepted(axis);
        if (min..=max).contains(&value) {
            return Ok(());
        }
        let Axis { lo, hi, .. } = self.axes[axis];
        Err(Cause::OutOfBounds { axis, value, lo, hi }.into())
    }

    /// Returns the number of rows.
    fn check_batch<A, B>(&self, input: &[&[A]], output: &[&mut [B]]) -> Result<usize, Error> {
        let rows = input.first().map_or(0, |column| column.len());
        check_columns(input, self.axes(), rows)?;
        check_columns(output, self.axes(), rows)?;
        Ok(rows)
    }

    fn check_rows(
        &self,
        rows: usize,
        check: impl Fn(usize, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (0..rows).try_for_each(|row| {
            (0..self.axes()).try_for_each(|axis| check(row, axis)).map_err(|e| e.in_row(row))
        })
    }
}

/// The arithmetic of one axis. It has no branch that depends on a value, so loops over it vectorise.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Axis {
    lo: f64,
    hi: f64,
    /// One half where `hi - lo` overflows, and else one.
    scale: f64,
    /// `hi - lo`, after scaling.
    width: f64,
    bits: u32,
}

impl Axis {
    fn new(axis: usize, (lo, hi): (f64, f64), bits: u32) -> Result<Self, Error> {
        check_bounds(axis, (lo, hi))?;
        let scale = if (hi - lo).is_finite() { 1.0 } else { 0.5 };
        Ok(Self { lo, hi, scale, width: hi * scale - lo * scale, bits })
    }

    /// The nearest cell, for any value.
    #[inline(always)]
    fn cell(self, value: f64, bits: u32) -> u64 {
        let width = if self.width > 0.0 { self.width } else { f64::INFINITY };
        let share = at_least_zero((value * self.scale - self.lo * self.scale) / width);
        let last = |bits: u32| u32::MAX >> (32 - bits);
        if bits <= 32 {
            return floor_within(share * power_of_two(bits), last(bits)).1;
        }
        let coarse = share * power_of_two(bits - 32);
        let (floor, high) = floor_within(coarse, last(bits - 32));
        high << 32 | floor_within((coarse - floor) * power_of_two(32), u32::MAX).1
    }

    #[inline(always)]
    fn center(self, cell: u64) -> f64 {
        let share = (cell as f64 + 0.5) * (1.0 / power_of_two(self.bits));
        let center = (self.lo * self.scale + share * self.width) * (1.0 / self.scale);
        // Rounding can carry the last cells' centres past the edge.
        if center < self.hi { center } else { self.hi }
    }
}

#[inline(always)]
fn power_of_two(exponent: u32) -> f64 {
    f64::from_bits(u64::from(1023 + exponent) << 52)
}
