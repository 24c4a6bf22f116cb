//! A box of cells, and the way in which the curve passes through it.

use core::array;

/// Its arrays are in the order of its own axes. The curve travels along the first to its exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Block<const N: usize> {
    /// The corner cell where the curve enters.
    start: [i64; N],
    /// The cells on each axis, negative where they lie below `start`.
    pub(super) extent: [i64; N],
    /// Which axis of the curve each one is.
    axes: [usize; N],
}

impl<const N: usize> Block<N> {
    /// The curve travels along the first of the longest sides.
    pub(crate) fn whole(last: [u64; N]) -> Self {
        let longest = (0..N).rev().max_by_key(|&axis| last[axis]).unwrap_or(0);
        let axes = array::from_fn(|i| if i == 0 { longest } else { i - usize::from(i <= longest) });
        Self { start: [0; N], extent: axes.map(|axis| last[axis] as i64 + 1), axes }
    }

    #[inline(always)]
    pub(super) fn part(self, offset: [i64; N], extent: [i64; N]) -> Self {
        Self { start: array::from_fn(|i| self.start[i] + offset[i]), extent, ..self }
    }

    /// Takes its axes in this order.
    #[inline(always)]
    pub(super) fn turned(self, order: [usize; N]) -> Self {
        Self {
            start: array::from_fn(|i| self.start[order[i]]),
            extent: array::from_fn(|i| self.extent[order[i]]),
            axes: array::from_fn(|i| self.axes[order[i]]),
        }
    }

    pub(super) fn at_origin(self) -> Self {
        Self { start: [0; N], ..self }
    }

    #[inline(always)]
    pub(crate) fn cells(&self) -> u128 {
        self.extent.iter().map(|extent| u128::from(extent.unsigned_abs())).product()
    }

    #[inline(always)]
    pub(super) fn holds(&self, cell: [u64; N]) -> bool {
        (0..N).all(|i| {
            let offset = (cell[self.axes[i] % N] as i64 - self.start[i]) * self.extent[i].signum();
            (0..self.extent[i].abs()).contains(&offset)
        })
    }

    /// Whether it holds a key that counts from its start. If not, the key then counts from its end.
    #[inline(always)]
    pub(super) fn holds_or_skips(&self, key: &mut u128) -> bool {
        key.checked_sub(self.cells()).map(|rest| *key = rest).is_none()
    }

    #[inline(always)]
    pub(crate) fn is_line(&self) -> bool {
        self.extent.iter().filter(|extent| extent.abs() > 1).count() <= 1
    }

    /// The cell where the curve enters, and the one furthest from it, in the curve's axes.
    #[cfg(feature = "internal")]
    pub(crate) fn opposite_corners(&self) -> [[u64; N]; 2] {
        let mut corners = [[0; N]; 2];
        for (i, axis) in self.axes.into_iter().enumerate() {
            corners[0][axis] = self.start[i] as u64;
            corners[1][axis] = (self.start[i] + self.extent[i] - self.extent[i].signum()) as u64;
        }
        corners
    }

    /// How far along a line one of its cells is.
    pub(super) fn steps_to(&self, cell: [u64; N]) -> u64 {
        (0..N).map(|i| self.start[i].abs_diff(cell[self.axes[i]] as i64)).sum()
    }

    /// The cell so many steps along a line, in the curve's axes. Any block has step 0.
    pub(super) fn cell_on_line(&self, steps: i64) -> [i64; N] {
        let mut cell = [0; N];
        for i in 0..N {
            let direction = if self.extent[i].abs() > 1 { self.extent[i].signum() } else { 0 };
            cell[self.axes[i]] = self.start[i] + steps * direction;
        }
        cell
    }
}
