//! A dragon's calls for many steps.

use super::steps::{Dragon, Turn};
use crate::error::{Error, check_length};

/// Batches take the steps in any order, and allocate nothing.
///
/// They fail as the calls for one step do, and if the lengths do not match. The error names the
/// first bad row, and leaves the output partly written.
impl Dragon {
    /// Writes the [`vertex`](Self::vertex) at each step.
    pub fn vertices_at(&self, steps: &[u64], vertices: &mut [[i64; 2]]) -> Result<(), Error> {
        fill(steps, vertices, |step| self.vertex(step))
    }

    /// Writes the [`heading`](Self::heading) of each step.
    pub fn headings_at(&self, steps: &[u64], headings: &mut [u8]) -> Result<(), Error> {
        fill(steps, headings, |step| self.heading(step))
    }

    /// Writes the [`turn`](Self::turn) at each step.
    pub fn turns_at(&self, steps: &[u64], turns: &mut [Option<Turn>]) -> Result<(), Error> {
        fill(steps, turns, |step| self.turn(step))
    }
}

fn fill<T>(
    steps: &[u64],
    results: &mut [T],
    at: impl Fn(u64) -> Result<T, Error>,
) -> Result<(), Error> {
    check_length("rows", results.len(), steps.len())?;
    for (row, (&step, result)) in steps.iter().zip(results).enumerate() {
        *result = at(step).map_err(|error| error.in_row(row))?;
    }
    Ok(())
}
