//! How a rectangle and a cuboid split.
//!
//! `a`, `b` and `c` are a block's extents. A part's offset and extents are given in its parent's
//! axes, and then it is turned. No part is empty.

use super::block::Block;

pub(crate) trait Split: Sized {
    /// Offers the parts in the curve's order, and returns the first that is `wanted`, or else the
    /// last, which is not offered. A line splits only if it lies along its first axis.
    fn find_part(self, wanted: impl FnMut(&Self) -> bool) -> Self;
}

/// Builds a part only once those before it are not wanted.
macro_rules! first_wanted {
    ($wanted:ident, $last:expr $(,)?) => { $last };
    ($wanted:ident, $part:expr, $($later:tt)+) => {{
        let part = $part;
        if $wanted(&part) { part } else { first_wanted!($wanted, $($later)+) }
    }};
}

impl Split for Block<2> {
    #[inline(always)]
    fn find_part(self, mut wanted: impl FnMut(&Self) -> bool) -> Self {
        let [a, b] = self.extent;
        if 2 * a.abs() > 3 * b.abs() {
            let half = even_half(a);
            return first_wanted!(
                wanted,
                self.part([0, 0], [half, b]),
                self.part([half, 0], [a - half, b]),
            );
        }
        // As Hilbert's curve does: out across the block, along its far side, and back.
        let (half_a, half_b) = (a >> 1, even_half(b));
        first_wanted!(
            wanted,
            self.part([0, 0], [half_a, half_b]).turned([1, 0]),
            self.part([0, half_b], [a, b - half_b]),
            self.part([last(a), last(half_b)], [half_a - a, -half_b]).turned([1, 0]),
        )
    }
}

impl Split for Block<3> {
    #[inline(always)]
    fn find_part(self, mut wanted: impl FnMut(&Self) -> bool) -> Self {
        const ALONG_B: [usize; 3] = [1, 2, 0];
        const ALONG_C: [usize; 3] = [2, 0, 1];
        let [a, b, c] = self.extent;
        let [half_a, half_b, half_c] = [even_half(a), even_half(b), even_half(c)];
        // The extent of the second half of `a`, seen from its far end.
        let back = half_a - a;
        if 2 * a.abs() > 3 * b.abs().max(c.abs()) {
            first_wanted!(
                wanted,
                self.part([0, 0, 0], [half_a, b, c]),
                self.part([half_a, 0, 0], [a - half_a, b, c]),
            )
        } else if 3 * b.abs() > 4 * c.abs() {
            first_wanted!(
                wanted,
                self.part([0, 0, 0], [half_a, half_b, c]).turned(ALONG_B),
                self.part([0, half_b, 0], [a, b - half_b, c]),
                self.part([last(a), last(half_b), 0], [back, -half_b, c]).turned(ALONG_B),
            )
        } else if 3 * c.abs() > 4 * b.abs() {
            first_wanted!(
                wanted,
                self.part([0, 0, 0], [half_a, b, half_c]).turned(ALONG_C),
                self.part([0, 0, half_c], [a, b, c - half_c]),
                self.part([last(a), 0, last(half_c)], [back, b, -half_c]).turned(ALONG_C),
            )
        } else {
            first_wanted!(
                wanted,
                self.part([0, 0, 0], [half_a, half_b, half_c]).turned(ALONG_B),
                self.part([0, half_b, 0], [half_a, b - half_b, c]).turned(ALONG_C),
                self.part([0, last(half_b), last(c)], [a, -half_b, half_c - c]),
                self.part([last(a), half_b, last(c)], [back, b - half_b, -c]).turned(ALONG_C),
                self.part([last(a), last(half_b), 0], [back, -half_b, half_c]).turned(ALONG_B),
            )
        }
    }
}

/// The offset of the last cell of an extent.
#[inline(always)]
fn last(extent: i64) -> i64 {
    extent - extent.signum()
}

/// An even side lets a part end next to where the following one starts. The shift rounds towards
/// minus infinity, as the original does, and keys depend on that.
#[inline(always)]
fn even_half(extent: i64) -> i64 {
    let half = extent >> 1;
    if half & 1 == 1 && extent.abs() > 2 { half + extent.signum() } else { half }
}
