//! From the plane back to steps.
//!
//! The even vertices of a dragon are the generation before, turned by an eighth and stretched by
//! √2: step `n` of that one becomes steps `2n` and `2n + 1`. Undoing this shrinks an edge to its
//! parent and gives the lowest bit of its step. The edge is the dragon's if it shrinks to step 0.

use alloc::format;

use super::steps::{Dragon, MAX_GENERATION, advance};
use crate::error::Error;

/// No vertex is this far from the start along an axis.
const REACH: u64 = 1 << (MAX_GENERATION / 2 + 2);

impl Dragon {
    /// The steps whose [`vertex`](Self::vertex) is `point`, in order: none, one or two of them.
    /// It takes O(generation).
    pub fn steps_at(&self, point: [i64; 2]) -> impl Iterator<Item = u64> + use<> {
        let mut leaving = [0, 1, 2, 3].map(|direction| self.step_leaving(point, direction));
        leaving.sort_unstable();
        leaving.into_iter().flatten().chain((point == self.end()).then_some(self.steps()))
    }

    /// The step that draws the edge between two points, either way, in O(generation). No edge is
    /// drawn twice.
    ///
    /// # Errors
    ///
    /// If the points are not one apart.
    pub fn step_between(&self, a: [i64; 2], b: [i64; 2]) -> Result<Option<u64>, Error> {
        let direction = match [0, 1].map(|axis| b[axis].saturating_sub(a[axis])) {
            [1, 0] => 0,
            [0, -1] => 1,
            [-1, 0] => 2,
            [0, 1] => 3,
            _ => {
                let message = format!("the ends of an edge must be one apart, not {a:?} and {b:?}");
                return Err(Error::invalid(message));
            }
        };
        Ok(self.step_leaving(a, direction).or_else(|| self.step_leaving(b, direction ^ 2)))
    }

    fn step_leaving(&self, point: [i64; 2], mut direction: u8) -> Option<u64> {
        if (0..2).any(|axis| point[axis].abs_diff(self.start[axis]) > REACH) {
            return None;
        }
        let mut from = [0, 1].map(|axis| point[axis] - self.start[axis]);
        // Every step turns a quarter, so it has the parity of its vertex and of its change of course.
        if parity(from) != (direction ^ self.direction) & 1 {
            return None;
        }
        let mut step = 0;
        for bit in 0..self.generation {
            // An even step shares its start with its parent, and an odd step its end.
            let odd = parity(from);
            let [x, y] = advance(from, 2 * direction, odd.into());
            let shared = [(x - y) / 2, (x + y) / 2];
            direction = (direction + 4 - parity(shared)) % 4;
            from = advance(shared, 2 * direction, -i64::from(odd));
            step |= u64::from(odd) << bit;
        }
        (from == [0, 0] && direction == self.direction).then_some(step)
    }
}

fn parity([x, y]: [i64; 2]) -> u8 {
    ((x ^ y) & 1) as u8
}
