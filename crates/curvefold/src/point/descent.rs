//! Unequal bits, a key bit at a time.
//!
//! Each key bit of the cube's curve halves a box on one axis, at one level. If the axis is too narrow
//! to have that level, only the lower half holds cells of the curve. Otherwise both halves hold equally
//! many. So a cell's rank is the cube's key, less the bits of the first kind.

use core::array;

use crate::form::Rule;
use crate::number::Integer;
use crate::widths::{MAX_UNEQUAL_AXES, Widths};

#[inline(never)]
pub(super) fn encode<C: Integer>(rule: Rule, widths: &Widths, point: &[C]) -> u128 {
    let (mut descent, mut key) = (Descent::new(rule, widths), 0);
    for _ in 0..widths.total() {
        let (axis, level) = descent.split();
        let upper = point[axis].widen() as u64 >> level & 1 == 1;
        key = key << 1 | u128::from(upper ^ descent.takes_upper_first());
        descent.enter(widths, upper);
    }
    key
}

/// The least corner of the box of the keys that differ from `key` only in their `free_bits` lowest
/// bits, and on each axis the number of its own low bits that vary there.
#[inline(never)]
pub(crate) fn decode_block(
    rule: Rule,
    widths: &Widths,
    key: u128,
    free_bits: u32,
) -> ([u64; MAX_UNEQUAL_AXES], [u32; MAX_UNEQUAL_AXES]) {
    let mut descent = Descent::new(rule, widths);
    let (mut corner, mut free) = ([0; _], array::from_fn(|axis| widths.on(axis)));
    for bit in (free_bits..widths.total()).rev() {
        let (axis, level) = descent.split();
        let upper = (key >> bit & 1 == 1) ^ descent.takes_upper_first();
        corner[axis] |= u64::from(upper) << level;
        free[axis] = level;
        descent.enter(widths, upper);
    }
    (corner, free)
}

/// A box on the way from the whole curve down to a cell, and how the curve is turned in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    rule: Rule,
    /// The axis that each of Skilling's positions holds, plus `REFLECTED`. Position 0 splits first.
    frame: [u8; MAX_UNEQUAL_AXES],
    position: u8,
    level: u8,
    /// Whether the rest of the curve runs backwards, as a Gray code does after a key bit of 1.
    backwards: bool,
}

const REFLECTED: u8 = 0x80;

impl Descent {
    pub(crate) fn new(rule: Rule, widths: &Widths) -> Self {
        let (axes, mut frame) = (widths.axes(), [0; _]);
        for axis in 0..axes {
            frame[axes - 1 - rule.slot(axis, axes)] = axis as u8;
        }
        let level = widths.widest() as u8 - 1;
        let mut descent = Self { rule, frame, position: 0, level, backwards: false };
        descent.skip_missing_levels(widths);
        descent
    }

    /// The same box, with its keys counted from the end.
    pub(crate) fn reversed(self) -> Self {
        Self { backwards: !self.backwards, ..self }
    }

    /// The axis that the next key bit halves, and the bit of its coordinate that tells the halves apart.
    #[inline(always)]
    pub(crate) fn split(&self) -> (usize, u32) {
        (usize::from(self.held()) % MAX_UNEQUAL_AXES, self.level.into())
    }

    #[inline(always)]
    pub(crate) fn takes_upper_first(&self) -> bool {
        self.is_reflected() ^ self.backwards
    }

    /// Goes into one half. After a key's last bit, the state has no meaning.
    #[inline(always)]
    pub(crate) fn enter(&mut self, widths: &Widths, upper: bool) {
        self.step(widths, upper);
        self.skip_missing_levels(widths);
    }

    /// It ends, as every axis has level 0.
    #[inline(always)]
    fn skip_missing_levels(&mut self, widths: &Widths) {
        while widths.on(self.split().0) <= self.level.into() {
            self.step(widths, false);
        }
    }

    /// Passes one bit of the cube's key.
    #[inline(always)]
    fn step(&mut self, widths: &Widths, upper: bool) {
        match self.rule {
            // Skilling's step changes only positions that this level has done with.
            Rule::Hilbert => {
                let (gray, first, held) = (upper ^ self.is_reflected(), self.frame[0], self.held());
                let exchanged = (first ^ held) * u8::from(!gray);
                self.frame[usize::from(self.position) % MAX_UNEQUAL_AXES] = held ^ exchanged;
                self.frame[0] = first ^ exchanged ^ (REFLECTED * u8::from(gray));
                self.backwards ^= gray;
            }
            Rule::Morton => {}
        }
        self.position += 1;
        if usize::from(self.position) == widths.axes() {
            (self.position, self.level) = (0, self.level.saturating_sub(1));
        }
    }

    #[inline(always)]
    fn held(&self) -> u8 {
        self.frame[usize::from(self.position) % MAX_UNEQUAL_AXES]
    }

    #[inline(always)]
    fn is_reflected(&self) -> bool {
        self.held() & REFLECTED != 0
    }
}
