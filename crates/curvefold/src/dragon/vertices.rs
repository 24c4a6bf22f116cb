//! A walk along a dragon.

use core::iter::FusedIterator;

use super::steps::{Dragon, advance};

/// The vertices of a [`Dragon`] in order. Skipping ahead takes O(generation).
#[derive(Clone, Debug)]
pub struct Vertices {
    dragon: Dragon,
    step: u64,
    /// The vertex at `step`.
    vertex: [i64; 2],
}

impl Dragon {
    /// The start, and then the vertex after each step.
    pub fn vertices(&self) -> Vertices {
        Vertices { dragon: *self, step: 0, vertex: self.start }
    }
}

impl Vertices {
    fn remaining(&self) -> u64 {
        self.dragon.steps() + 1 - self.step
    }
}

impl Iterator for Vertices {
    type Item = [i64; 2];

    #[inline]
    fn next(&mut self) -> Option<[i64; 2]> {
        if self.remaining() == 0 {
            return None;
        }
        let vertex = self.vertex;
        self.vertex = advance(vertex, 2 * self.dragon.direction_of(self.step), 1);
        self.step += 1;
        Some(vertex)
    }

    fn nth(&mut self, skipped: usize) -> Option<[i64; 2]> {
        self.step += self.remaining().min(skipped as u64);
        self.vertex = self.dragon.locate(self.step);
        self.next()
    }

    fn last(self) -> Option<[i64; 2]> {
        (self.remaining() > 0).then(|| self.dragon.end())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let remaining = usize::try_from(self.remaining()).ok();
        (remaining.unwrap_or(usize::MAX), remaining)
    }
}

impl FusedIterator for Vertices {}
