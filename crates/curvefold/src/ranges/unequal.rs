//! The tree of a curve with unequal bits.
//!
//! Margins lie one axis after the other, and never turn. Which axis a key bit halves differs from
//! node to node, so each node carries its own `Descent`.

use core::array;

use super::tree::{Margins, Node, Split, Tree};
use crate::form::Rule;
use crate::number::largest;
use crate::point::Descent;
use crate::widths::{MAX_UNEQUAL_AXES, Widths};

#[derive(Clone, Copy, Debug)]
pub(super) struct UnequalTree {
    widths: Widths,
    /// Where each axis starts in the margins.
    offsets: [u8; MAX_UNEQUAL_AXES],
    whole: Descent,
}

impl UnequalTree {
    pub fn new(rule: Rule, widths: &Widths) -> Self {
        let offsets = array::from_fn(|axis| widths.before(axis) as u8);
        Self { widths: *widths, offsets, whole: Descent::new(rule, widths) }
    }

    /// The margins of a box within the whole curve, from its first and last cell on each axis.
    pub fn margins(&self, side: impl Fn(usize) -> (u64, u64)) -> Margins<u128> {
        let mut margins = Margins { below: 0, above: largest(self.key_bits()) };
        for axis in 0..self.widths.axes() {
            let (lo, hi) = side(axis);
            margins.below |= u128::from(lo) << self.offsets[axis];
            margins.above ^= u128::from(hi) << self.offsets[axis];
        }
        margins
    }
}

impl Tree for UnequalTree {
    type Word = u128;
    type State = Descent;

    fn key_bits(&self) -> u32 {
        self.widths.total()
    }

    fn root(&self, margins: Margins<u128>) -> Node<Self> {
        Node { start: 0, end: largest(self.key_bits()), margins, state: self.whole }
    }

    fn mirrored(&self, margins: Margins<u128>) -> (Self, Margins<u128>) {
        (Self { whole: self.whole.reversed(), ..*self }, margins)
    }

    fn split_at(&self, bit: u32) -> impl Split<Self> {
        UnequalSplit { tree: self, bit: 1 << bit }
    }
}

struct UnequalSplit<'a> {
    tree: &'a UnequalTree,
    bit: u128,
}

impl UnequalSplit<'_> {
    /// The bit of a node's margins that it splits at, and the lower bits of the same axis.
    fn margin_bits(&self, node: &Node<UnequalTree>) -> (u128, u128) {
        let (axis, level) = node.state.split();
        let lowest = 1 << self.tree.offsets[axis];
        (lowest << level, (lowest << level) - lowest)
    }
}

impl Split<UnequalTree> for UnequalSplit<'_> {
    fn meets(&self, node: &Node<UnequalTree>) -> [bool; 2] {
        node.margins.meets(self.margin_bits(node).0)
    }

    fn descends(&self, node: &Node<UnequalTree>) -> bool {
        node.state.takes_upper_first()
    }

    fn half(&self, node: &Node<UnequalTree>, upper: bool) -> Node<UnequalTree> {
        let (start, end) = node.keys_of_half(self.bit, upper ^ self.descends(node));
        let ((bit, rest), mut state) = (self.margin_bits(node), node.state);
        state.enter(&self.tree.widths, upper);
        Node { start, end, margins: node.margins.in_half(bit, rest, upper), state }
    }
}
