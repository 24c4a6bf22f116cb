//! A range of keys.

use alloc::vec::Vec;

use super::tree::Word;
use crate::number::{Integer, Key};

/// The keys from [`start`](Self::start) to [`end`](Self::end), both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyRange<K> {
    pub(crate) start: K,
    pub(crate) end: K,
    pub(crate) inside: bool,
}

impl<K: Key> KeyRange<K> {
    /// The first key.
    pub fn start(&self) -> K {
        self.start
    }

    /// The last key.
    pub fn end(&self) -> K {
        self.end
    }

    /// Whether every point with a key in this range lies in the query, and so needs no filter.
    pub fn is_inside(&self) -> bool {
        self.inside
    }
}

impl<W> KeyRange<W> {
    /// The caller has checked that `K` holds the curve's keys.
    pub(crate) fn cast<K: Integer>(self) -> KeyRange<K>
    where
        W: Integer,
    {
        let (start, end) = (K::truncate(self.start.widen()), K::truncate(self.end.widen()));
        KeyRange { start, end, inside: self.inside }
    }
}

/// Adds a range that starts no earlier than the last, joining the two if they touch.
#[inline(always)]
pub(crate) fn append<W: Word>(ranges: &mut Vec<KeyRange<W>>, range: KeyRange<W>) {
    match ranges.last_mut() {
        Some(last) if touch(last.end, range.start) => {
            last.end = last.end.max(range.end);
            last.inside &= range.inside;
        }
        _ => ranges.push(range),
    }
}

/// Whether no key lies between one range's end and another's start.
#[inline(always)]
fn touch<W: Word>(end: W, start: W) -> bool {
    start <= end || start - end == W::ONE
}
