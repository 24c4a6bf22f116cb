//! A dragon, and where each of its steps is.

use alloc::format;

use crate::error::{Error, check_parameter};

pub(super) const MAX_GENERATION: u32 = 62;
/// How far from 0 a coordinate of the start may be. Every vertex then fits an `i64`.
pub(crate) const MAX_START: i64 = 1 << 62;
/// The most steps, over all dragons, that [`count_squares`] takes.
pub(crate) const MAX_COUNTED_STEPS: u64 = 1 << 34;

/// A dragon curve of some generation, placed on the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dragon {
    pub(super) start: [i64; 2],
    pub(super) direction: u8,
    pub(super) generation: u8,
}

/// A quarter turn, as seen on a screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    /// Anticlockwise: the direction grows by one.
    Left,
    /// Clockwise: the direction falls by one.
    Right,
}

impl Dragon {
    /// The dragon whose first step leaves `start` in `direction`.
    ///
    /// # Errors
    ///
    /// If the generation is above 62, the start is beyond ±2^62, or the direction is above 3.
    pub fn new(generation: u32, start: [i64; 2], direction: u8) -> Result<Self, Error> {
        check_parameter("the direction", direction, 0, 3)?;
        check_parameter("the generation", generation, 0, MAX_GENERATION)?;
        if !start.iter().all(|value| (-MAX_START..=MAX_START).contains(value)) {
            let message = format!("the start {start:?} must lie within ±2^62 on both axes");
            return Err(Error::out_of_range(message));
        }
        Ok(Self { start, direction, generation: generation as u8 })
    }

    /// The number of steps, which is one less than the number of [`vertices`](Self::vertices).
    pub fn steps(&self) -> u64 {
        1 << self.generation
    }

    /// Where the curve is after `step` steps, in O(log `step`).
    ///
    /// # Errors
    ///
    /// If `step` is above [`steps`](Self::steps).
    pub fn vertex(&self, step: u64) -> Result<[i64; 2], Error> {
        check_parameter("the step", step, 0, self.steps())?;
        Ok(self.locate(step))
    }

    /// The direction of step `step`, which leads from vertex `step` to the next.
    ///
    /// # Errors
    ///
    /// If `step` is not below [`steps`](Self::steps).
    pub fn heading(&self, step: u64) -> Result<u8, Error> {
        check_parameter("the step", step, 0, self.steps() - 1)?;
        Ok(self.direction_of(step))
    }

    /// The turn at vertex `step`, or `None` at either end of the curve.
    ///
    /// # Errors
    ///
    /// If `step` is above [`steps`](Self::steps).
    pub fn turn(&self, step: u64) -> Result<Option<Turn>, Error> {
        check_parameter("the step", step, 0, self.steps())?;
        // The bit above the lowest set bit says whether the fold that made this turn was mirrored.
        let mirrored = || step >> step.trailing_zeros() & 2 != 0;
        let is_inner = 0 < step && step < self.steps();
        Ok(is_inner.then(|| if mirrored() { Turn::Right } else { Turn::Left }))
    }

    /// The least and the greatest corner of the smallest box that holds every vertex, in
    /// O(generation).
    pub fn bounding_box(&self) -> [[i64; 2]; 2] {
        let ([mut left, mut top], [mut right, mut bottom]) = (self.start, self.start);
        let mut added = [Self { generation: 0, ..*self }.end(); 2];
        for generation in 0..=self.generation {
            (left, top) = (left.min(added[0][0]), top.min(added[0][1]));
            (right, bottom) = (right.max(added[1][0]), bottom.max(added[1][1]));
            // The next generation adds the box so far, turned about the end.
            let [x, y] = Self { generation, ..*self }.end();
            added = [[x - (bottom - y), y + (left - x)], [x - (top - y), y + (right - x)]];
        }
        [[left, top], [right, bottom]]
    }

    pub(super) fn locate(mut self, mut step: u64) -> [i64; 2] {
        while step > 0 {
            // In the smallest generation that reaches it, the step lies in the second half, and
            // that is a dragon which runs back from the end.
            self.generation = step.next_power_of_two().trailing_zeros() as u8;
            step = self.steps() - step;
            self = self.back_from_end();
        }
        self.start
    }

    /// The dragon of the same generation whose first half is our second half, run backwards.
    pub(super) fn back_from_end(self) -> Self {
        Self { start: self.end(), direction: (self.direction + 3) % 4, ..self }
    }

    /// Each generation turns the line from start to end by an eighth, and stretches it by √2.
    pub(super) fn end(self) -> [i64; 2] {
        let eighths = 2 * self.direction + self.generation;
        advance(self.start, eighths, 1 << (self.generation / 2))
    }

    /// The direction of the step that leaves vertex `step`.
    pub(super) fn direction_of(self, step: u64) -> u8 {
        (self.direction + (step ^ (step >> 1)).count_ones() as u8) % 4
    }
}

/// Moves along an axis or a diagonal, given in eighths of a turn from +x towards −y.
pub(super) fn advance([x, y]: [i64; 2], eighths: u8, distance: i64) -> [i64; 2] {
    const COMPASS: [[i64; 2]; 8] =
        [[1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1], [0, 1], [1, 1]];
    let [dx, dy] = COMPASS[usize::from(eighths % 8)];
    [x + dx * distance, y + dy * distance]
}
