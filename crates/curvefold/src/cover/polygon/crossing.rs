//! Finds two edges that cross, by the sweep of Shamos and Hoey, in O(n log n).
//!
//! A line moves along x, and keeps the edges that it cuts in order of height. The first two edges to
//! cross are neighbours in that order beforehand, so only neighbours are compared. The order must
//! never contradict itself, so the arithmetic is in whole numbers.

use alloc::{collections::BTreeSet, vec::Vec};
use core::cmp::Ordering;
use core::ops::Bound::{Excluded, Unbounded};

use super::plane::Point;

/// The index of a ring, and that of an edge's first point in it.
pub(super) type EdgeId = (usize, usize);

/// The edge of the later ring comes first. Edges that only touch or overlap do not cross.
pub(super) fn find(rings: &[&[Point]]) -> Option<[EdgeId; 2]> {
    let edges = edges(rings);
    // At one point, edges leave before others enter.
    let ends = edges.iter().flat_map(|edge| [(edge.left, true, edge), (edge.right, false, edge)]);
    let mut events: Vec<_> = ends.collect();
    events.sort_unstable_by_key(|&(point, enters, _)| (point, enters));

    let mut cut = BTreeSet::<&Edge>::new();
    for (_, enters, edge) in events {
        let below = cut.range::<&Edge, _>(..edge).next_back().copied();
        let above = cut.range::<&Edge, _>((Excluded(edge), Unbounded)).next().copied();
        let found = if enters {
            cut.insert(edge);
            crossing(below, Some(edge)).or_else(|| crossing(Some(edge), above))
        } else {
            cut.remove(edge);
            crossing(below, above)
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

fn edges(rings: &[&[Point]]) -> Vec<Edge> {
    let values = rings.iter().flat_map(|ring| ring.as_flattened());
    let largest = values.fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    // Scaling by a power of two rounds only the digits that lie 61 bits below the largest value.
    let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    let whole = |point: Point| point.map(|value| (value / unit * (1u64 << 61) as f64) as i64);
    let mut edges = Vec::new();
    for (ring, points) in rings.iter().enumerate() {
        for (index, pair) in points.windows(2).enumerate() {
            let (from, to) = (whole(pair[0]), whole(pair[1]));
            if from != to {
                edges.push(Edge { left: from.min(to), right: from.max(to), id: (ring, index) });
            }
        }
    }
    edges
}

fn crossing(a: Option<&Edge>, b: Option<&Edge>) -> Option<[EdgeId; 2]> {
    let (a, b) = a.zip(b)?;
    let parts = |a: &Edge, b: &Edge| a.side(b.left) as i8 * a.side(b.right) as i8 == -1;
    (parts(a, b) && parts(b, a)).then(|| [a.id.max(b.id), a.id.min(b.id)])
}

#[derive(PartialEq, Eq)]
struct Edge {
    left: [i64; 2],
    right: [i64; 2],
    id: EdgeId,
}

impl Edge {
    /// Whether a point is below, on or above the edge's line.
    fn side(&self, point: [i64; 2]) -> Ordering {
        let offset = |to: [i64; 2], axis: usize| i128::from(to[axis] - self.left[axis]);
        (offset(self.right, 0) * offset(point, 1)).cmp(&(offset(self.right, 1) * offset(point, 0)))
    }
}

/// By height where the later of the two begins. It holds for edges that the line cuts at once.
impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.left < other.left {
            return other.cmp(self).reverse();
        }
        other.side(self.left).then_with(|| other.side(self.right)).then(self.id.cmp(&other.id))
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
