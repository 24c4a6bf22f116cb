//! Slow definitions of the shapes, and the one judge of a cover.

use std::f64::consts::{PI, TAU};
use std::fmt::Debug;

use fastrand::Rng;

pub type Point = [f64; 2];
pub const EARTH: f64 = 6_371_008.8;

/// A cover's ranges, with keys in any form that sorts as the column does.
pub struct Cover<K>(Vec<(K, K, bool)>);

impl<K: Ord + Debug> Cover<K> {
    pub fn new(ranges: impl IntoIterator<Item = (K, K, bool)>, cap: usize) -> Self {
        let ranges = Vec::from_iter(ranges);
        assert!(ranges.len() <= cap);
        assert!(ranges.iter().all(|(start, end, _)| start <= end), "{ranges:?}");
        assert!(ranges.is_sorted_by(|a, b| a.1 < b.0), "{ranges:?}");
        Self(ranges)
    }

    /// Whether the range that holds a key is inside, if one does.
    pub fn find(&self, key: &K) -> Option<bool> {
        let range = self.0.get(self.0.partition_point(|(_, end, _)| end < key))?;
        (range.0 <= *key).then_some(range.2)
    }

    #[track_caller]
    pub fn judge(&self, key: &K, is_in_shape: bool, case: impl Debug) {
        match self.find(key) {
            None => assert!(!is_in_shape, "missed: {case:?}"),
            Some(is_inside) => assert!(is_in_shape || !is_inside, "wrongly inside: {case:?}"),
        }
    }
}

pub fn between(random: &mut Rng, lo: f64, hi: f64) -> f64 {
    lo + random.f64() * (hi - lo)
}

/// A length from `lo` to `hi`, with every magnitude as likely as any other.
pub fn magnitude(random: &mut Rng, lo: f64, hi: f64) -> f64 {
    between(random, lo.ln(), hi.ln()).exp()
}

/// A ring whose points are in turn round `center`, from `radii.0` to `radii.1` away.
pub fn star(random: &mut Rng, center: Point, radii: (f64, f64), points: usize) -> Vec<Point> {
    let mut point = |index: usize| {
        let (sin, cos) = (TAU * (index as f64 + 0.5 * random.f64()) / points as f64).sin_cos();
        let radius = between(random, radii.0, radii.1);
        [center[0] + radius * cos, center[1] + radius * sin]
    };
    let mut ring: Vec<_> = (0..points).map(&mut point).collect();
    ring.push(ring[0]);
    if random.bool() {
        ring.reverse();
    }
    ring
}

/// A star, with a hole if `has_hole`.
pub fn polygon(random: &mut Rng, center: Point, size: f64, has_hole: bool) -> Vec<Vec<Point>> {
    let points = random.usize(8..40);
    let mut rings = vec![star(random, center, (0.5 * size, size), points)];
    rings.extend(has_hole.then(|| star(random, center, (0.1 * size, 0.35 * size), 5)));
    rings
}

pub fn cross(from: Point, to: Point, point: Point) -> f64 {
    (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
}

/// By the even-odd rule, with the boundary.
pub fn polygon_holds(rings: &[Vec<Point>], point @ [x, y]: Point) -> bool {
    let mut is_odd = false;
    for edge in rings.iter().flat_map(|ring| ring.windows(2)) {
        let (from, to, side) = (edge[0], edge[1], cross(edge[0], edge[1], point));
        let spans = |value, a: f64, b: f64| (a.min(b)..=a.max(b)).contains(&value);
        if side == 0.0 && spans(x, from[0], to[0]) && spans(y, from[1], to[1]) {
            return true;
        }
        is_odd ^= (from[1] > y) != (to[1] > y) && (side > 0.0) == (to[1] > from[1]);
    }
    is_odd
}

fn direction([lon, lat]: Point) -> [f64; 3] {
    let (lon, lat) = (lon.to_radians(), lat.to_radians());
    [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
}

/// From the two diagonals of the rhombus that the directions span.
pub fn meters(from: Point, to: Point) -> f64 {
    let (a, b) = (direction(from), direction(to));
    let diagonal = |sign: f64| (0..3).map(|i| (a[i] + sign * b[i]).powi(2)).sum::<f64>().sqrt();
    2.0 * EARTH * diagonal(-1.0).atan2(diagonal(1.0))
}

/// The place that lies some metres from another, in a random direction.
pub fn travel(random: &mut Rng, from @ [lon, lat]: Point, meters: f64) -> Point {
    let (here, north, east) =
        (direction(from), direction([lon, lat + 90.0]), direction([lon + 90.0, 0.0]));
    let ((sin, cos), (out, up)) =
        ((TAU * random.f64()).sin_cos(), (meters / EARTH).min(PI).sin_cos());
    let [x, y, z] = [0, 1, 2].map(|i| up * here[i] + out * (cos * north[i] + sin * east[i]));
    [y.atan2(x).to_degrees(), z.atan2(x.hypot(y)).to_degrees()]
}
