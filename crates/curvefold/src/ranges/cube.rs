//! The tree of a curve with equal bits.
//!
//! Margins are interleaved as a key's bits are, so their bit `b` belongs to the split at key bit `b`.
//! Where the Hilbert curve turns, the margins turn with it, and a node needs no other state.

use super::tree::{Margins, Node, Split, Tree, Word};
use crate::curve::Curve;
use crate::form::Rule;
use crate::number::{MAX_KEY_BITS, largest};
use crate::point;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cube {
    pub rule: Rule,
    pub axes: usize,
    pub bits: u32,
}

impl Cube {
    /// The margins of a box within the whole curve, from its first and last cell on each axis.
    pub fn margins(self, side: impl Fn(usize) -> (u64, u64)) -> Margins<u128> {
        let lo = &mut [0; MAX_KEY_BITS][..self.axes];
        let hi = &mut [0; MAX_KEY_BITS][..self.axes];
        for axis in 0..self.axes {
            (lo[self.slot(axis)], hi[self.slot(axis)]) = side(axis);
        }
        let interleave = |cell| point::encode::<u64, u128>(&self.interleaver(), cell);
        Margins { below: interleave(lo), above: interleave(hi) ^ largest(self.key_bits()) }
    }

    /// The margins below and above a box on a curve of two axes, in the order x, y, x, y.
    pub fn in_plane(self, margins: Margins<u128>) -> [u64; 4] {
        let [below, above] = [margins.below, margins.above].map(|margin| {
            let mut slots = [0; 2];
            point::decode(&self.interleaver(), margin, &mut slots);
            slots
        });
        let (x, y) = (self.slot(0), self.slot(1));
        [below[x], below[y], above[x], above[y]]
    }

    /// `W` must hold the curve's keys.
    pub fn tree<W: Word>(self) -> CubeTree<W> {
        let (mut comb, mut distance) = (!(!W::ZERO >> 1), self.axes as u32);
        while distance < W::VALUE_BITS {
            comb = comb | comb >> distance;
            distance *= 2;
        }
        CubeTree { cube: self, comb }
    }

    pub fn key_bits(self) -> u32 {
        self.axes as u32 * self.bits
    }

    fn interleaver(self) -> Curve {
        Curve::checked_cube(Rule::Morton, self.axes, self.bits)
    }

    fn slot(self, axis: usize) -> usize {
        self.rule.slot(axis, self.axes)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CubeTree<W> {
    cube: Cube,
    /// The word's highest bit, and every `axes`-th below it.
    comb: W,
}

impl<W: Word> CubeTree<W> {
    /// `bit`, and the lower bits of the same axis.
    #[inline(always)]
    fn axis_from(&self, bit: u32) -> W {
        self.comb >> (W::VALUE_BITS - 1 - bit)
    }
}

impl<W: Word> Tree for CubeTree<W> {
    type Word = W;
    type State = ();

    fn key_bits(&self) -> u32 {
        self.cube.key_bits()
    }

    fn root(&self, margins: Margins<u128>) -> Node<Self> {
        let margins =
            Margins { below: W::truncate(margins.below), above: W::truncate(margins.above) };
        Node { start: W::ZERO, end: W::truncate(largest(self.key_bits())), margins, state: () }
    }

    fn mirrored(&self, margins: Margins<u128>) -> (Self, Margins<u128>) {
        let axes = match self.cube.rule {
            Rule::Hilbert => self.axis_from(self.key_bits() - 1).widen(),
            Rule::Morton => largest(self.key_bits()),
        };
        (*self, margins.reflected(axes))
    }

    #[inline(always)]
    fn split_at(&self, bit: u32) -> impl Split<Self> {
        let (axes, mask) = (self.cube.axes as u32, W::ONE << bit);
        let rest = self.axis_from(bit) ^ mask;
        let (turned, previous) = match self.cube.rule {
            Rule::Hilbert => (rest, mask << 1),
            Rule::Morton => (W::ZERO, W::ZERO),
        };
        CubeSplit { bit: mask, rest, position: axes - 1 - bit % axes, turned, previous }
    }
}

struct CubeSplit<W> {
    bit: W,
    /// The lower bits of the axis that is halved.
    rest: W,
    /// How many key bits of the same level come before this one.
    position: u32,
    /// `rest` on a Hilbert curve, and zero on a Morton curve.
    turned: W,
    /// The key bit before this one on a Hilbert curve, and zero on a Morton curve.
    previous: W,
}

impl<W: Word> Split<CubeTree<W>> for CubeSplit<W> {
    #[inline(always)]
    fn meets(&self, node: &Node<CubeTree<W>>) -> [bool; 2] {
        node.margins.meets(self.bit)
    }

    /// A Gray code does so after a key bit of 1.
    #[inline(always)]
    fn descends(&self, node: &Node<CubeTree<W>>) -> bool {
        node.start & self.previous != W::ZERO
    }

    #[inline(always)]
    fn half(&self, node: &Node<CubeTree<W>>, upper: bool) -> Node<CubeTree<W>> {
        let (start, end) = node.keys_of_half(self.bit, upper ^ self.descends(node));
        // Skilling's step, on the levels below this one.
        let margins = (node.margins.in_half(self.bit, self.rest, upper))
            .exchanged(self.turned.only_if(!upper), self.position)
            .reflected((self.turned << self.position).only_if(upper));
        Node { start, end, margins, state: () }
    }
}

impl<W: Word> Margins<W> {
    /// Reflects the axes whose bits are in `mask`.
    #[inline(always)]
    fn reflected(self, mask: W) -> Self {
        let differ = (self.below ^ self.above) & mask;
        Self { below: self.below ^ differ, above: self.above ^ differ }
    }

    /// Exchanges the bits in `mask` with those `distance` higher.
    #[inline(always)]
    fn exchanged(self, mask: W, distance: u32) -> Self {
        let exchange = |word: W| {
            let differ = (word ^ word >> distance) & mask;
            word ^ differ ^ differ << distance
        };
        Self { below: exchange(self.below), above: exchange(self.above) }
    }
}
