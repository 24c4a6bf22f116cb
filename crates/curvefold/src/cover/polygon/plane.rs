//! Points, boxes and strips in the plane. A test that rounding could spoil says "may touch".

use crate::cover::relation::Interval;

pub(super) type Point = [f64; 2];
pub(super) type Bounds = [Interval; 2];

/// The band between two parallel lines. It hugs a slanting spike, as a box cannot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Strip {
    origin: Point,
    along: Point,
    /// The values of [`leftness`] within the strip.
    width: Interval,
}

impl Strip {
    /// It runs from the first of the points towards the farthest.
    pub fn around(points: &[Point]) -> Self {
        let origin = points[0];
        let offsets = points.iter().map(|point| [point[0] - origin[0], point[1] - origin[1]]);
        let length = |[x, y]: Point| x.abs() + y.abs();
        let along = offsets.fold([0.0; 2], |a, b| if length(b) > length(a) { b } else { a });
        let each = points.iter().map(|&[x, y]| leftness(origin, along, [(x, x), (y, y)]));
        Self { origin, along, width: each.fold((0.0, 0.0), hull) }
    }

    pub fn may_touch(&self, sides: Bounds) -> bool {
        let (least, most) = leftness(self.origin, self.along, sides);
        least <= self.width.1 && self.width.0 <= most
    }
}

/// Whether an edge that reaches the height of a box's lowest corner passes to its right. It is `None`
/// if the edge may touch the box.
#[inline]
pub(super) fn passes_right(from: Point, to: Point, sides: Bounds) -> Option<bool> {
    let bounds = bounds_of([from, to].into_iter());
    if !overlap(bounds, sides) {
        return Some(bounds[0].0 > sides[0].0);
    }
    let (least, most) = leftness(from, [to[0] - from[0], to[1] - from[1]], sides);
    (least > 0.0 || most < 0.0).then_some((least > 0.0) == (to[1] > from[1]))
}

/// An interval that holds the cross product of a line's direction with each point of a box. That is
/// positive on the line's left.
#[inline]
fn leftness([x, y]: Point, [dx, dy]: Point, [xs, ys]: Bounds) -> Interval {
    let sorted = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
    let rising = sorted(dx * (ys.0 - y), dx * (ys.1 - y));
    let running = sorted(dy * (xs.0 - x), dy * (xs.1 - x));
    let size = rising.1.max(-rising.0) + running.1.max(-running.0);
    let slack = 4.0 * f64::EPSILON * size + f64::MIN_POSITIVE;
    (rising.0 - running.1 - slack, rising.1 - running.0 + slack)
}

pub(super) fn overlap(a: Bounds, b: Bounds) -> bool {
    (0..2).all(|axis| a[axis].0 <= b[axis].1 && b[axis].0 <= a[axis].1)
}

pub(super) fn union(a: Bounds, b: Bounds) -> Bounds {
    [hull(a[0], b[0]), hull(a[1], b[1])]
}

fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(super) fn bounds_of(points: impl Iterator<Item = Point>) -> Bounds {
    let nothing = [(f64::INFINITY, f64::NEG_INFINITY); 2];
    points.fold(nothing, |bounds, point| union(bounds, point.map(|value| (value, value))))
}
