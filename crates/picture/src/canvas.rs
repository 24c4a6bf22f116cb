//! What can be painted, whatever the format.

use crate::color::{self, Color};
use crate::font::text_width;

pub type Point = [f64; 2];

#[derive(Clone, Copy)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    /// The rectangle with these opposite corners.
    pub fn between(a: Point, b: Point) -> Self {
        Self { min: [a[0].min(b[0]), a[1].min(b[1])], max: [a[0].max(b[0]), a[1].max(b[1])] }
    }

    /// The corners in turn, back to the first.
    pub fn border(self) -> [Point; 5] {
        let Self { min, max } = self;
        [min, [max[0], min[1]], max, [min[0], max[1]], min]
    }

    /// The part of a straight line that lies within. An end that was within is kept to the bit.
    pub fn clip(self, from: Point, to: Point) -> Option<[Point; 2]> {
        let (mut enters, mut leaves) = (0f64, 1f64);
        for axis in 0..2 {
            let (at, run, edges) =
                (from[axis], to[axis] - from[axis], [self.min[axis], self.max[axis]]);
            if run != 0.0 {
                let [a, b] = edges.map(|edge| (edge - at) / run);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if at < edges[0] || at > edges[1] {
                return None;
            }
        }
        let at = |share: f64| [0, 1].map(|axis| from[axis] * (1.0 - share) + to[axis] * share);
        let ends = [at(enters), at(leaves)];
        (enters <= leaves && ends.as_flattened().iter().all(|at| at.is_finite())).then_some(ends)
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min.map(|at| at - by), max: self.max.map(|at| at + by) }
    }

    pub fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    /// The part that lies in both.
    pub fn common(self, other: Self) -> Option<Self> {
        let min = [0, 1].map(|axis| self.min[axis].max(other.min[axis]));
        let max = [0, 1].map(|axis| self.max[axis].min(other.max[axis]));
        self.meets(other).then_some(Self { min, max })
    }

    pub fn size(self) -> Point {
        [self.max[0] - self.min[0], self.max[1] - self.min[1]]
    }
}

/// What a picture is made of. Later shapes cover earlier ones.
pub trait Canvas {
    fn fill(&mut self, rect: Rect, color: Color);
    fn dot(&mut self, center: Point, radius: f64, color: Color);
    /// Lines with round ends and joints. They come one at a time, so a long curve is never held.
    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>);
    /// Any text will do. `at` is halfway up its digits.
    fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor, color: Color);

    fn dots(&mut self, centers: &[Point], radius: f64, color: Color) {
        centers.iter().for_each(|&center| self.dot(center, radius, color));
    }

    /// Text that shrinks, and at last loses its end, to be no wider than `room`.
    fn fit(&mut self, text: &str, at: Point, size: f64, room: f64, anchor: Anchor, color: Color) {
        let size = size * (room / text_width(text, size)).clamp(0.6, 1.0);
        let mut width = 0.0;
        let fits = |character: &char| {
            width += text_width(character.encode_utf8(&mut [0; 4]), size);
            width <= room + 1.0
        };
        let mut kept = String::from_iter(text.chars().take_while(fits));
        if kept.len() < text.len() {
            kept.pop();
            kept.push('…');
        }
        self.text(&kept, at, size, anchor, color);
    }

    fn line(&mut self, points: &[Point], width: f64, color: Color) {
        let stroke = Stroke { points: points.to_vec(), color, during: None };
        self.strokes(width, &mut std::iter::once(stroke));
    }

    fn outline(&mut self, rect: Rect, width: f64, color: Color) {
        self.line(&rect.border(), width, color);
    }

    /// White text on a dark tag, centred on `at`, to be read over anything.
    fn tag(&mut self, text: &str, [x, y]: Point, size: f64) {
        let half = (text_width(text, size) - 0.5 * size).max(0.0) / 2.0;
        self.line(&[[x - half, y], [x + half, y]], 1.5 * size, color::INK);
        self.text(text, [x, y], size, Anchor::Middle, color::PAPER);
    }
}

pub struct Stroke {
    pub points: Vec<Point>,
    pub color: Color,
    /// In an animation, the seconds at which drawing it starts and ends.
    pub during: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and turned to run upwards.
    Upright,
}
