//! A curve as a binary tree: each key bit, from the highest, halves a box along one axis.
//!
//! A node knows the query only by its **margins**: on each axis, how many of the node's cells lie
//! below the query and how many above. The margins of all axes are interleaved as a key's bits are,
//! so bit `b` of a margin says whether the query misses one half of the split at key bit `b`. Where
//! the Hilbert curve turns, the margins turn with it. A node therefore has the same size, and a
//! split the same cost, in any number of dimensions.

use core::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use crate::curve::Curve;
use crate::kind::CurveKind;
use crate::number::{Integer, MAX_KEY_BITS};
use crate::point;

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

/// The interleaved counts of cells below and above a box that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Margins<W> {
    pub below: W,
    pub above: W,
}

impl Margins<u128> {
    /// The margins of a box within the whole curve, from its first and last cell on each axis.
    pub fn new(curve: &Curve, side: impl Fn(usize) -> (u64, u64)) -> Self {
        let lo = &mut [0; MAX_KEY_BITS][..curve.axes()];
        let hi = &mut [0; MAX_KEY_BITS][..curve.axes()];
        for axis in 0..curve.axes() {
            (lo[curve.slot(axis)], hi[curve.slot(axis)]) = side(axis);
        }
        let interleave = |cell| point::encode::<u64, u128>(&interleaver(curve), cell);
        Self { below: interleave(lo), above: interleave(hi) ^ curve.last_key() }
    }

    /// The margins below and above a box on a curve of two axes, in the order x, y, x, y.
    pub fn in_plane(self, curve: &Curve) -> [u64; 4] {
        let [below, above] = [self.below, self.above].map(|margin| {
            let mut slots = [0; 2];
            point::decode(&interleaver(curve), margin, &mut slots);
            slots
        });
        let (x, y) = (curve.slot(0), curve.slot(1));
        [below[x], below[y], above[x], above[y]]
    }
}

fn interleaver(curve: &Curve) -> Curve {
    let mut morton = *curve;
    morton.kind = CurveKind::Morton;
    morton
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

/// A block of keys that holds at least one cell of the query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node<W> {
    pub start: W,
    pub end: W,
    margins: Margins<W>,
}

impl<W: Word> Node<W> {
    #[inline(always)]
    pub fn is_inside(&self) -> bool {
        self.margins.below | self.margins.above == W::ZERO
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tree<W> {
    pub curve: Curve,
    /// The word's highest bit, and every `axes`-th below it.
    comb: W,
}

impl<W: Word> Tree<W> {
    /// `W` must hold the curve's keys.
    pub fn new(curve: Curve) -> Self {
        let (mut comb, mut distance) = (!(!W::ZERO >> 1), curve.axes() as u32);
        while distance < W::VALUE_BITS {
            comb = comb | comb >> distance;
            distance *= 2;
        }
        Self { curve, comb }
    }

    pub fn root(&self, margins: Margins<u128>) -> Node<W> {
        let margins =
            Margins { below: W::truncate(margins.below), above: W::truncate(margins.above) };
        Node { start: W::ZERO, end: W::truncate(self.curve.last_key()), margins }
    }

    /// The box whose keys are those of this one, counted from the curve's end.
    pub fn mirrored(&self, margins: Margins<u128>) -> Margins<u128> {
        margins.reflected(match self.curve.kind {
            CurveKind::Hilbert => self.axis_from(self.curve.key_bits() - 1).widen(),
            CurveKind::Morton => self.curve.last_key(),
            CurveKind::Gilbert => unreachable!("gilbert has no ranges"),
        })
    }

    /// The split of the nodes in which `bit` is the highest that varies.
    #[inline(always)]
    pub fn split_at(&self, bit: u32) -> Split<W> {
        let (axes, mask) = (self.curve.axes() as u32, W::ONE << bit);
        let (rest, turns) = (self.axis_from(bit) ^ mask, self.curve.kind == CurveKind::Hilbert);
        Split {
            bit: mask,
            rest,
            position: axes - 1 - bit % axes,
            turned: rest.only_if(turns),
            previous: (mask << 1).only_if(turns),
        }
    }

    /// `bit`, and the lower bits of the same axis.
    #[inline(always)]
    fn axis_from(&self, bit: u32) -> W {
        self.comb >> (W::VALUE_BITS - 1 - bit)
    }
}

pub(super) struct Split<W> {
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

impl<W: Word> Split<W> {
    /// Whether the lower and the upper half of a node meet the query. At least one does.
    #[inline(always)]
    pub fn meets(&self, node: &Node<W>) -> [bool; 2] {
        [node.margins.below & self.bit == W::ZERO, node.margins.above & self.bit == W::ZERO]
    }

    /// Whether the half that the curve takes first, of those that meet the query, is the upper.
    #[inline(always)]
    pub fn starts_upper(&self, node: &Node<W>) -> bool {
        let [lower, upper] = self.meets(node);
        !lower | (upper & self.descends(node))
    }

    /// The lower or the upper half of a node, which has a meaning only if it meets the query.
    #[inline(always)]
    pub fn half(&self, node: &Node<W>, upper: bool) -> Node<W> {
        let (Margins { below, above }, second) = (node.margins, upper ^ self.descends(node));
        // A margin that ends in the other half leaves nothing of itself in this one.
        let ends_there = (below | above) & self.bit == W::ZERO;
        let margins = Margins {
            below: below & !(self.bit | self.rest.only_if(ends_there & upper)),
            above: above & !(self.bit | self.rest.only_if(ends_there & !upper)),
        };
        Node {
            start: node.start | self.bit.only_if(second),
            end: node.end ^ self.bit.only_if(!second),
            // Skilling's step, on the levels below this one.
            margins: margins
                .exchanged(self.turned.only_if(!upper), self.position)
                .reflected((self.turned << self.position).only_if(upper)),
        }
    }

    /// Whether the curve takes the upper half first, as a Gray code does after a key bit of 1.
    #[inline(always)]
    fn descends(&self, node: &Node<W>) -> bool {
        node.start & self.previous != W::ZERO
    }
}
