//! A curve as a binary tree: each key bit, from the highest, halves a box along one axis.
//!
//! A node knows the query only by its **margins**: on each axis, how many of the node's cells lie
//! below the query and how many above. The margins of all axes share one word, in which one bit says
//! whether the query misses one half of a split. A node therefore has the same size, and a split the
//! same cost, in any number of dimensions.

use core::fmt::Debug;
use core::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use crate::number::Integer;

/// The unsigned integer in which a search holds keys and margins.
pub(crate) trait Word:
    Integer
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const ZERO: Self;
    const ONE: Self;

    /// This word if `condition` holds, and else zero. The conditions of a search cannot be
    /// predicted, so it masks rather than branch.
    #[inline(always)]
    fn only_if(self, condition: bool) -> Self {
        self & Self::truncate(u128::from(condition).wrapping_neg())
    }
}

impl Word for u64 {
    const ZERO: Self = 0;
    const ONE: Self = 1;
}

impl Word for u128 {
    const ZERO: Self = 0;
    const ONE: Self = 1;
}

/// The counts of cells below and above a box that is not empty. Each tree has its own layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Margins<W> {
    pub below: W,
    pub above: W,
}

impl<W: Word> Margins<W> {
    /// Whether the lower and the upper half of the split at `bit` meet the box. At least one does.
    #[inline(always)]
    pub fn meets(self, bit: W) -> [bool; 2] {
        [self.below & bit == W::ZERO, self.above & bit == W::ZERO]
    }

    /// The margins in one half of the split at `bit`. `rest` has the lower bits of the same axis.
    #[inline(always)]
    pub fn in_half(self, bit: W, rest: W, upper: bool) -> Self {
        // A margin that ends in the other half leaves nothing of itself in this one.
        let ends_there = (self.below | self.above) & bit == W::ZERO;
        Self {
            below: self.below & !(bit | rest.only_if(ends_there & upper)),
            above: self.above & !(bit | rest.only_if(ends_there & !upper)),
        }
    }
}

/// A block of keys that holds at least one cell of the query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node<T: Tree> {
    pub start: T::Word,
    pub end: T::Word,
    pub margins: Margins<T::Word>,
    pub state: T::State,
}

impl<T: Tree> Node<T> {
    #[inline(always)]
    pub fn is_inside(&self) -> bool {
        self.margins.below | self.margins.above == T::Word::ZERO
    }

    /// The first and the last key of the half that the curve takes first, or `second`, at a key `bit`.
    #[inline(always)]
    pub fn keys_of_half(&self, bit: T::Word, second: bool) -> (T::Word, T::Word) {
        (self.start | bit.only_if(second), self.end ^ bit.only_if(!second))
    }
}

pub(super) trait Tree: Copy + Debug {
    /// It holds the curve's keys.
    type Word: Word;
    /// What a node must know besides its keys and margins.
    type State: Copy + Debug;

    fn key_bits(&self) -> u32;
    fn root(&self, margins: Margins<u128>) -> Node<Self>;
    /// A tree and a box whose keys are those of this box, counted from the curve's end.
    fn mirrored(&self, margins: Margins<u128>) -> (Self, Margins<u128>);
    /// The split of the nodes in which `bit` is the highest that varies.
    fn split_at(&self, bit: u32) -> impl Split<Self>;
}

pub(super) trait Split<T: Tree> {
    /// Whether the lower and the upper half of a node meet the query. At least one does.
    fn meets(&self, node: &Node<T>) -> [bool; 2];
    /// Whether the curve takes the upper half first.
    fn descends(&self, node: &Node<T>) -> bool;
    /// The lower or the upper half of a node, which has a meaning only if it meets the query.
    fn half(&self, node: &Node<T>, upper: bool) -> Node<T>;

    /// Whether the half that the curve takes first, of those that meet the query, is the upper.
    #[inline(always)]
    fn starts_upper(&self, node: &Node<T>) -> bool {
        let [lower, upper] = self.meets(node);
        !lower | (upper & self.descends(node))
    }
}
