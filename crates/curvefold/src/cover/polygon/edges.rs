//! The edges of polygons, in a tree of boxes.
//!
//! Outer rings run anticlockwise and holes clockwise, so a point's winding number counts the polygons
//! that hold it. A node of the tree is some whole rings, or a stretch of one. What a stretch adds to
//! the winding of a point outside its box follows from its two ends alone. So a query visits only the
//! nodes that it touches, and its time seldom depends on the number of edges.

use alloc::vec::Vec;
use core::ops::Range;

use crate::cover::relation::{Interval, Relation};

pub(super) type Point = [f64; 2];
type Bounds = [Interval; 2];

const LEAF_EDGES: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Polygons {
    points: Vec<Point>,
    /// The points of each ring, whose last is its first again.
    rings: Vec<Range<usize>>,
    /// Each node comes just before its descendants.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// The edges of a stretch, by their first points. It is empty for whole rings.
    edges: Range<usize>,
    /// The first node that is no descendant.
    after: usize,
}

impl Polygons {
    /// Takes at least one ring, and with each whether to turn it round.
    pub(super) fn of_rings<'a>(rings: impl Iterator<Item = (&'a [Point], bool)>) -> Self {
        let mut polygons = Self { points: Vec::new(), rings: Vec::new(), nodes: Vec::new() };
        for (ring, is_backwards) in rings {
            let start = polygons.points.len();
            polygons.points.extend(ring);
            if is_backwards {
                polygons.points[start..].reverse();
            }
            polygons.rings.push(start..polygons.points.len());
        }
        polygons.add_rings(&mut polygons.rings.clone());
        polygons
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0].bounds
    }

    #[cfg(all(feature = "internal", feature = "std"))]
    pub fn rings(&self) -> impl Iterator<Item = &[Point]> {
        self.rings.iter().map(|ring| &self.points[ring.clone()])
    }

    pub fn relate(&self, sides: Bounds) -> Relation {
        // Cutting the box to the polygons' own makes it finite, and loses only what is outside.
        let bounds = self.bounds();
        let cut = [0, 1].map(|i| (sides[i].0.max(bounds[i].0), sides[i].1.min(bounds[i].1)));
        if cut.iter().any(|(lo, hi)| lo > hi) {
            return Relation::Outside;
        }
        match self.winding(cut, 0..0) {
            Some(0) => Relation::Outside,
            Some(1..) => Relation::Inside,
            // A ring that crosses itself just at one of its points has a lobe that winds backwards.
            Some(..0) | None => Relation::Crossed,
        }
    }

    /// How often the other rings wind round this one, unless all its points lie on them.
    pub(super) fn winding_round(&self, ring: usize) -> Option<i32> {
        let own = &self.rings[ring];
        let at = |&[x, y]: &Point| self.winding([(x, x), (y, y)], own.clone());
        self.points[own.clone()].iter().find_map(at)
    }

    /// The winding number of a box, or `None` if an edge may touch it. It counts the edges that pass
    /// to the right of the box's lowest corner, but for those in `ignored`.
    fn winding(&self, sides: Bounds, ignored: Range<usize>) -> Option<i32> {
        let [(x, _), (y, _)] = sides;
        let rise = |from: usize, to: usize| {
            i32::from(self.points[to][1] > y) - i32::from(self.points[from][1] > y)
        };
        let (mut winding, mut index) = (0, 0);
        while let Some(node) = self.nodes.get(index) {
            let (edges, is_leaf) = (node.edges.clone(), node.after == index + 1);
            if !edges.is_empty() && ignored.contains(&edges.start) {
                index = node.after;
            } else if !overlap(node.bounds, sides) {
                winding += if node.bounds[0].0 > x { rise(edges.start, edges.end) } else { 0 };
                index = node.after;
            } else if !is_leaf {
                index += 1;
            } else {
                for edge in edges {
                    let passes_right =
                        passes_right(self.points[edge], self.points[edge + 1], sides);
                    winding += if passes_right? { rise(edge, edge + 1) } else { 0 };
                }
                index += 1;
            }
        }
        Some(winding)
    }

    fn add_rings(&mut self, rings: &mut [Range<usize>]) -> Bounds {
        if let [ring] = rings {
            return self.add_stretch(ring.start..ring.end - 1);
        }
        let start = |ring: &Range<usize>| self.points[ring.start];
        let [xs, ys] = bounds_of(rings.iter().map(start));
        let (axis, middle) = (usize::from(ys.1 - ys.0 > xs.1 - xs.0), rings.len() / 2);
        rings.select_nth_unstable_by(middle, |a, b| start(a)[axis].total_cmp(&start(b)[axis]));
        let (first, second) = rings.split_at_mut(middle);
        self.add_node(0..0, |tree| union(tree.add_rings(first), tree.add_rings(second)))
    }

    fn add_stretch(&mut self, edges: Range<usize>) -> Bounds {
        let (Range { start, end }, middle) = (edges.clone(), edges.start.midpoint(edges.end));
        self.add_node(edges, |tree| match end - start {
            ..=LEAF_EDGES => bounds_of(tree.points[start..=end].iter().copied()),
            _ => union(tree.add_stretch(start..middle), tree.add_stretch(middle..end)),
        })
    }

    /// `fill` adds the descendants, and gives the node's box.
    fn add_node(&mut self, edges: Range<usize>, fill: impl FnOnce(&mut Self) -> Bounds) -> Bounds {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::default(), edges, after: 0 });
        let bounds = fill(self);
        (self.nodes[index].bounds, self.nodes[index].after) = (bounds, self.nodes.len());
        bounds
    }
}

/// Whether an edge that reaches the height of a box's lowest corner passes to its right. It is `None`
/// if the edge may touch the box.
#[inline]
fn passes_right(from: Point, to: Point, sides @ [xs, ys]: Bounds) -> Option<bool> {
    let bounds = bounds_of([from, to].into_iter());
    if !overlap(bounds, sides) {
        return Some(bounds[0].0 > xs.0);
    }
    // The cross product of the edge and a point is `rising - running`, and positive on its left.
    let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
    let rising = sorted(dx * (ys.0 - from[1]), dx * (ys.1 - from[1]));
    let running = sorted(dy * (xs.0 - from[0]), dy * (xs.1 - from[0]));
    let size = rising.1.max(-rising.0) + running.1.max(-running.0);
    let slack = 4.0 * f64::EPSILON * size + f64::MIN_POSITIVE;
    let (is_left, is_right) = (rising.0 - running.1 > slack, rising.1 - running.0 < -slack);
    (is_left || is_right).then_some(is_left == (dy > 0.0))
}

fn sorted(a: f64, b: f64) -> Interval {
    if a < b { (a, b) } else { (b, a) }
}

fn overlap(a: Bounds, b: Bounds) -> bool {
    (0..2).all(|axis| a[axis].0 <= b[axis].1 && b[axis].0 <= a[axis].1)
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    [0, 1].map(|axis| (a[axis].0.min(b[axis].0), a[axis].1.max(b[axis].1)))
}

fn bounds_of(points: impl Iterator<Item = Point>) -> Bounds {
    let nothing = [(f64::INFINITY, f64::NEG_INFINITY); 2];
    points.fold(nothing, |bounds, point| union(bounds, point.map(|value| (value, value))))
}
