//! The edges of polygons, in a tree of boxes.
//!
//! Outer rings run anticlockwise and holes clockwise, so a polygon winds once round a point that it
//! holds. What a stretch of a ring adds to the winding of a point outside its box, or outside its
//! strip, follows from its two ends alone. So a query visits only the nodes that it touches, and its
//! time seldom depends on the number of edges.

use alloc::vec::Vec;
use core::ops::Range;

use super::plane::{Bounds, Point, Strip, bounds_of, overlap, passes_right, union};
use crate::cover::relation::Relation;

const LEAF_EDGES: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Polygons {
    points: Vec<Point>,
    /// The points of each ring, whose last is its first again.
    rings: Vec<Range<usize>>,
    /// The rings of each polygon.
    polygons: Vec<Range<usize>>,
    /// Each node comes just before its descendants.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    part: Part,
    /// The first node that is no descendant.
    after: usize,
}

#[derive(Clone, Debug)]
enum Part {
    /// Two or more whole polygons.
    Polygons,
    /// Two or more whole rings of one polygon.
    Rings,
    /// Consecutive edges of one ring, named by their first points.
    Stretch(Range<usize>, Strip),
}

impl Polygons {
    /// Takes at least one polygon, each of at least one ring, and with each ring whether to turn it
    /// round.
    pub(super) fn of<'a>(
        polygons: impl IntoIterator<Item = impl Iterator<Item = (&'a [Point], bool)>>,
    ) -> Self {
        let mut all =
            Self { points: Vec::new(), rings: Vec::new(), polygons: Vec::new(), nodes: Vec::new() };
        for rings in polygons {
            let first_ring = all.rings.len();
            for (ring, is_backwards) in rings {
                let start = all.points.len();
                all.points.extend(ring);
                if is_backwards {
                    all.points[start..].reverse();
                }
                all.rings.push(start..all.points.len());
            }
            all.polygons.push(first_ring..all.rings.len());
        }
        all.add_polygons(&mut all.polygons.clone());
        all
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0].bounds
    }

    /// The rings of each polygon.
    #[cfg(all(feature = "internal", feature = "std"))]
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = &[Point]>> {
        let points = |ring: &Range<usize>| &self.points[ring.clone()];
        self.polygons.iter().map(move |rings| self.rings[rings.clone()].iter().map(points))
    }

    pub fn relate(&self, sides: Bounds) -> Relation {
        // Cutting the box to the polygons' own makes it finite, and loses only what is outside.
        let bounds = self.bounds();
        let cut = [0, 1].map(|i| (sides[i].0.max(bounds[i].0), sides[i].1.min(bounds[i].1)));
        if cut.iter().any(|(lo, hi)| lo > hi) {
            return Relation::Outside;
        }
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            index = match node.part {
                _ if !overlap(node.bounds, cut) => node.after,
                Part::Polygons => index + 1,
                _ => match self.winding(index, cut, 0..0) {
                    Some(0) => node.after,
                    Some(1) => return Relation::Inside,
                    // Rings that cross just at their points may wind backwards, or twice.
                    _ => return Relation::Crossed,
                },
            };
        }
        Relation::Outside
    }

    /// How often the other rings of the only polygon wind round this one, unless all its points lie
    /// on them.
    pub(super) fn winding_round(&self, ring: usize) -> Option<i32> {
        let own = &self.rings[ring];
        let at = |&[x, y]: &Point| self.winding(0, [(x, x), (y, y)], own.clone());
        self.points[own.clone()].iter().find_map(at)
    }

    /// How often the polygon at node `root` winds round a box, or `None` if an edge may touch it. It
    /// counts the edges that pass to the right of the box's lowest corner, but for those in `ignored`.
    fn winding(&self, root: usize, sides: Bounds, ignored: Range<usize>) -> Option<i32> {
        let y = sides[1].0;
        let turns = |from: usize, to: usize| {
            let (from, to) = (self.points[from], self.points[to]);
            let rise = i32::from(to[1] > y) - i32::from(from[1] > y);
            passes_right(from, to, sides).map(|passes| if passes { rise } else { 0 })
        };
        let (mut winding, mut index) = (0, root);
        while index < self.nodes[root].after {
            let Node { bounds, part, after } = &self.nodes[index];
            let is_near = overlap(*bounds, sides);
            let of_node = match part {
                Part::Polygons | Part::Rings => (!is_near).then_some(0),
                Part::Stretch(edges, _) if ignored.contains(&edges.start) => Some(0),
                Part::Stretch(edges, _) if edges.len() <= LEAF_EDGES && is_near => {
                    Some(edges.clone().map(|edge| turns(edge, edge + 1)).sum::<Option<i32>>()?)
                }
                Part::Stretch(_, strip) if is_near && strip.may_touch(sides) => None,
                Part::Stretch(edges, _) => turns(edges.start, edges.end),
            };
            winding += of_node.unwrap_or(0);
            index = if of_node.is_some() { *after } else { index + 1 };
        }
        Some(winding)
    }

    fn add_polygons(&mut self, polygons: &mut [Range<usize>]) -> Bounds {
        if let [rings] = polygons {
            return self.add_rings(&mut self.rings[rings.clone()].to_vec());
        }
        let (first, second) = halves(polygons, |ring| self.points[self.rings[ring].start]);
        self.add_node(Part::Polygons, |all| {
            union(all.add_polygons(first), all.add_polygons(second))
        })
    }

    fn add_rings(&mut self, rings: &mut [Range<usize>]) -> Bounds {
        if let [ring] = rings {
            return self.add_stretch(ring.start..ring.end - 1);
        }
        let (first, second) = halves(rings, |point| self.points[point]);
        self.add_node(Part::Rings, |all| union(all.add_rings(first), all.add_rings(second)))
    }

    fn add_stretch(&mut self, edges: Range<usize>) -> Bounds {
        let (Range { start, end }, middle) = (edges.clone(), edges.start.midpoint(edges.end));
        let stretch = Part::Stretch(edges, Strip::around(&self.points[start..=end]));
        self.add_node(stretch, |all| match end - start {
            ..=LEAF_EDGES => bounds_of(all.points[start..=end].iter().copied()),
            _ => union(all.add_stretch(start..middle), all.add_stretch(middle..end)),
        })
    }

    /// `fill` adds the descendants, and gives the node's box.
    fn add_node(&mut self, part: Part, fill: impl FnOnce(&mut Self) -> Bounds) -> Bounds {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::default(), part, after: 0 });
        let bounds = fill(self);
        (self.nodes[index].bounds, self.nodes[index].after) = (bounds, self.nodes.len());
        bounds
    }
}

/// Parts rings or polygons across their longer axis, by the `place` of their first point or ring.
fn halves(
    items: &mut [Range<usize>],
    place: impl Fn(usize) -> Point,
) -> (&mut [Range<usize>], &mut [Range<usize>]) {
    let [xs, ys] = bounds_of(items.iter().map(|item| place(item.start)));
    let (axis, middle) = (usize::from(ys.1 - ys.0 > xs.1 - xs.0), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| {
        place(a.start)[axis].total_cmp(&place(b.start)[axis])
    });
    items.split_at_mut(middle)
}
