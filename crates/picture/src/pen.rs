//! Paints a path, with a width that suits its steps and colours that show its order.

use std::iter;

use crate::canvas::{Canvas, Point, Stroke};
use crate::color::{self, Color};
use crate::layout::View;

/// A path changes colour in this many stages, which the eye takes for a gradient.
const STAGES: u64 = 256;
pub const ANIMATION_SECONDS: f64 = 8.0;
/// With smaller steps, in pixels, the gaps between lines only flicker, so a path is drawn solid.
pub(crate) const MIN_OPEN_STEP: f64 = 4.0;

/// How to paint a path.
#[derive(Clone, Copy, Default)]
pub struct Pen {
    /// One colour, in place of the ramp from start to end.
    pub color: Option<Color>,
    pub animated: bool,
}

impl Pen {
    pub fn plain(color: Color) -> Self {
        Self { color: Some(color), animated: false }
    }

    /// The colour at a share of the way along the path.
    pub fn color_at(self, share: f64) -> Color {
        self.color.unwrap_or(color::ramp(share))
    }

    /// Joins `count` points of data, where a step of the curve is about one unit.
    pub fn draw(
        self,
        canvas: &mut dyn Canvas,
        view: &View,
        count: u64,
        points: impl Iterator<Item = Point>,
    ) {
        let width = line_width(view);
        let mut points = points.map(|point| view.point(point));
        let Some(mut from) = points.next() else { return };
        if count == 1 {
            return canvas.dot(from, width, self.color_at(0.0));
        }
        // A short path has its steps cut into pieces, so that there are enough for every stage.
        let stages = if self.color.is_some() && !self.animated { 1 } else { STAGES };
        let cuts = stages.div_ceil(count - 1);
        let (pieces, mut last) = ((count - 1) * cuts, from);
        let mut ends = points.flat_map(|to| {
            let from = std::mem::replace(&mut from, to);
            (1..=cuts).map(move |cut| between(from, to, cut as f64 / cuts as f64))
        });
        let mut strokes = (0..stages).map(|stage| {
            let [start, end] = [stage, stage + 1].map(|stage| stage * pieces / stages);
            let points: Vec<_> =
                iter::once(last).chain(ends.by_ref().take((end - start) as usize)).collect();
            last = points[points.len() - 1];
            let shares = [start, end].map(|piece| piece as f64 / pieces as f64);
            let color = self.color_at(shares[0].midpoint(shares[1]));
            let during = self.animated.then(|| shares.map(|share| share * ANIMATION_SECONDS));
            Stroke { points, color, during }
        });
        canvas.strokes(width, &mut strokes);
    }
}

/// It grows more slowly than the steps.
pub fn line_width(view: &View) -> f64 {
    let step = view.scale()[0];
    // Solid lines overlap by more than their soft edges, or the paper shows through as moiré.
    if is_solid(view) { 1.5 * step.max(0.5) + 0.5 } else { 0.5 * step.powf(0.7) }
}

/// Whether a path in this view covers all that is behind it.
pub fn is_solid(view: &View) -> bool {
    view.scale()[0] < MIN_OPEN_STEP
}

pub fn between(from: Point, to: Point, share: f64) -> Point {
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
}
