//! A k-d tree whose leaves, visited in order, are a curve that bends where the queries are.
//!
//! A row's key is its path from the root, a bit for each cut, and then its key within the leaf. So
//! the higher the bit in which two keys differ, the nearer to the root their rows part.

use curvefold_base::{Result, refusal};
use serde::{Deserialize, Serialize};

use crate::keys::MISSING;
use crate::values::{Axis, Value, Values};

/// It leaves 31 bits of a key for the order within a leaf.
pub(crate) const MAX_DEPTH: u32 = 32;

/// Each node comes before its first side, and that before its second. `None` is a leaf.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Tree(pub Vec<Option<Cut>>);

/// The first side has the values below `at`, or all values if there is none. The second has the
/// rest, with any nulls and NaNs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub axis: usize,
    pub at: Option<Value>,
}

/// The bit that a cut at this depth sets for its second side.
fn bit(depth: u32) -> u64 {
    MISSING >> 1 >> depth
}

impl Tree {
    /// The least key of each leaf, ascending; or `None` if the nodes are no tree.
    pub fn leaf_starts(&self) -> Option<Vec<u64>> {
        let (mut starts, mut open) = (Vec::new(), vec![(0, 0)]);
        for node in &self.0 {
            match (node, open.pop()?) {
                (None, (start, _)) => starts.push(start),
                (_, (_, MAX_DEPTH)) => return None,
                (_, (start, depth)) => {
                    open.extend([(start | bit(depth), depth + 1), (start, depth + 1)])
                }
            }
        }
        open.is_empty().then_some(starts)
    }

    /// Puts each row's path before its key within a leaf, which fills 63 bits until then.
    pub fn prefix(&self, axes: &[&Axis], words: &mut [u64]) -> Result<()> {
        let (mut rows, mut spare) = (Vec::from_iter(0..words.len() as u32), vec![0; words.len()]);
        let mut open = vec![(0..words.len(), 0, 0)];
        for node in &self.0 {
            let (range, start, depth) = open.pop().expect("a tree is checked when it is read");
            let here = &mut rows[range.clone()];
            let Some(cut) = node else {
                here.iter()
                    .for_each(|&row| words[row as usize] = start | words[row as usize] >> depth);
                continue;
            };
            let middle = range.start + cut.part(axes[cut.axis], here, &mut spare)?;
            open.push((middle..range.end, start | bit(depth), depth + 1));
            open.push((range.start..middle, start, depth + 1));
        }
        Ok(())
    }
}

impl Cut {
    /// Moves the rows of the first side to the front, and counts them.
    fn part(&self, axis: &Axis, rows: &mut [u32], spare: &mut [u32]) -> Result<usize> {
        let present = match axis.present {
            Some(_) => part_by(rows, spare, |row| axis.has_value(row)),
            None => rows.len(),
        };
        let rows = &mut rows[..present];
        Ok(match (&axis.values, &self.at) {
            (_, None) => present,
            (Values::Integer(v), &Some(Value::Integer(at))) => {
                part_by(rows, spare, |row| i128::from(v[row]) < at)
            }
            (Values::Wide(v), &Some(Value::Integer(at))) => part_by(rows, spare, |row| v[row] < at),
            (Values::Float(v), &Some(Value::Float(at))) => part_by(rows, spare, |row| v[row] < at),
            (Values::Bytes(v), Some(Value::Bytes(at))) => {
                // Most differ early, and this is quicker than a call.
                part_by(rows, spare, |row| v.value(row).iter().lt(at))
            }
            _ => return Err(refusal!("a sort column's type is not that of its sample")),
        })
    }
}

/// Without a branch, which could not be predicted.
#[inline(always)]
fn part_by(rows: &mut [u32], spare: &mut [u32], is_first: impl Fn(usize) -> bool) -> usize {
    let mut firsts = 0;
    for i in 0..rows.len() {
        let row = rows[i];
        (rows[firsts], spare[i - firsts]) = (row, row);
        firsts += usize::from(is_first(row as usize));
    }
    let seconds = rows.len() - firsts;
    rows[firsts..].copy_from_slice(&spare[..seconds]);
    firsts
}
