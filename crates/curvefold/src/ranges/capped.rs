//! Covers of at most so many ranges.
//!
//! The best cover runs from the first key of the box to its last, less the largest gaps between its
//! exact ranges. Large gaps show near the root of the tree, so they are taken from a **sketch**: a
//! cover a few times finer than the cap, which takes the nodes on the box's edge whole.

use alloc::{vec, vec::Vec};

use super::exact::Runs;
use super::plane::Plane;
use super::range::{KeyRange, append};
use super::tree::{Margins, Node, Split, Tree, Word};
use crate::number::largest;

/// A sketch takes up to 1.5 KB for each range of the cap, so it grows no finer than for this cap.
/// A cover with a larger one may miss the exact ranges, though they would fit.
pub(crate) const FINEST_CAP: usize = 1 << 16;

/// `plane` is a faster way through the same tree, if there is one.
pub(super) fn cover<W: Word, T: Tree<Word = W>>(
    tree: T,
    plane: Option<Plane>,
    boxes: &[Margins<u128>],
    cap: usize,
) -> Vec<KeyRange<W>> {
    let detail = cap.min(FINEST_CAP);
    let sketch = |&part| match plane {
        Some(plane) => plane.sketch(part, detail),
        None => sketch(&tree, tree.root(part), detail),
    };
    let mut ranges = boxes.iter().map(sketch).reduce(union).unwrap_or_default();
    close_smallest_gaps(&mut ranges, cap);
    trim(&tree, plane, boxes, &mut ranges);
    ranges
}

/// Splits all nodes on the edge of the box, one key bit at a time, until there are enough.
fn sketch<T: Tree>(tree: &T, root: Node<T>, cap: usize) -> Vec<KeyRange<T::Word>> {
    // Each node on the edge holds an end of an exact range. So a box with no more ranges than the
    // cap is split until none is left. The constant serves small caps.
    let enough = 4 * cap + 64;
    let (mut nodes, mut finer) = (vec![root], Vec::new());
    let (mut bit, mut count, mut on_edge) = (tree.key_bits(), 1, usize::from(!root.is_inside()));
    while (1..enough).contains(&on_edge) {
        bit -= 1;
        let split = tree.split_at(bit);
        // Both halves are always written, and kept by counting them.
        finer.resize(count + on_edge, root);
        let mut kept = 0;
        on_edge = 0;
        for node in &nodes[..count] {
            if node.is_inside() {
                finer[kept] = *node;
                kept += 1;
                continue;
            }
            let (lower, upper) = (split.half(node, false), split.half(node, true));
            let (starts_upper, [meets_lower, meets_upper]) =
                (split.starts_upper(node), split.meets(node));
            finer[kept + usize::from(starts_upper)] = lower;
            finer[kept + usize::from(!starts_upper)] = upper;
            kept += 1 + usize::from(meets_lower & meets_upper);
            on_edge += usize::from(meets_lower & !lower.is_inside());
            on_edge += usize::from(meets_upper & !upper.is_inside());
        }
        core::mem::swap(&mut nodes, &mut finer);
        count = kept;
    }
    nodes.truncate(count);
    let mut ranges = Vec::with_capacity(nodes.len());
    for node in nodes {
        append(
            &mut ranges,
            KeyRange { start: node.start, end: node.end, inside: node.is_inside() },
        );
    }
    ranges
}

fn union<W: Word>(mut ranges: Vec<KeyRange<W>>, more: Vec<KeyRange<W>>) -> Vec<KeyRange<W>> {
    ranges.extend(more);
    ranges.sort_by_key(|range| range.start);
    let mut joined = Vec::with_capacity(ranges.len());
    ranges.into_iter().for_each(|range| append(&mut joined, range));
    joined
}

pub(crate) fn close_smallest_gaps<W: Word>(ranges: &mut Vec<KeyRange<W>>, cap: usize) {
    if ranges.len() <= cap {
        return;
    }
    let mut gaps: Vec<W> = ranges.windows(2).map(|pair| pair[1].start - pair[0].end).collect();
    let (_, &mut widest_closed, open) = gaps.select_nth_unstable(ranges.len() - cap - 1);
    let mut open_ties = open.iter().filter(|&&gap| gap == widest_closed).count();
    // Whether a gap stays open cannot be predicted, so this loop is written without branches.
    let (mut current, mut finished) = (ranges[0], 0);
    for index in 1..ranges.len() {
        let next = ranges[index];
        let gap = next.start - current.end;
        let open_tie = (gap == widest_closed) & (open_ties > 0);
        let open = (gap > widest_closed) | open_tie;
        open_ties -= usize::from(open_tie);
        ranges[finished] = current;
        finished += usize::from(open);
        let start = core::hint::select_unpredictable(open, next.start, current.start);
        current = KeyRange { start, end: next.end, inside: open & next.inside };
    }
    ranges[finished] = current;
    ranges.truncate(finished + 1);
}

/// Makes a cover start at the region's first key and end at its last.
fn trim<W: Word, T: Tree<Word = W>>(
    tree: &T,
    plane: Option<Plane>,
    boxes: &[Margins<u128>],
    ranges: &mut [KeyRange<W>],
) {
    let first_run = |turn: fn(&T, Margins<u128>) -> (T, Margins<u128>)| match (plane, boxes) {
        (Some(plane), &[only]) => Some(plane.first_run(turn(tree, only).1)),
        _ => Runs::new(boxes.iter().map(|&part| turn(tree, part)), W::ZERO).next(),
    };
    let (Some(head), Some(mirrored_tail)) =
        (first_run(|&tree, part| (tree, part)), first_run(T::mirrored))
    else {
        return;
    };
    let first = &mut ranges[0];
    (first.start, first.inside) = (head.start, first.end <= head.end);
    let (last, last_key) = (&mut ranges[ranges.len() - 1], W::truncate(largest(tree.key_bits())));
    last.end = last_key - mirrored_tail.start;
    last.inside = last.start >= last_key - mirrored_tail.end;
}
