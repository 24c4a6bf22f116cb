//! Paints the part of a curve that is in view, in time that follows the view and not the curve.
//!
//! The path is split into ever shorter stretches. One that is out of view is not split: it becomes
//! a straight line from its start to its end, which is out of view too. One that is too small to see
//! becomes a single step of a coarser curve.

use std::ops::Range;

use curvefold::dragon::Dragon;
use curvefold::internal::Stretch;
use curvefold::{Curve, Error};

use crate::canvas::{Canvas, Point, Rect};
use crate::color;
use crate::curves::{Labels, center};
use crate::dragons::draw_rounded;
use crate::layout::View;
use crate::pen::{MIN_OPEN_STEP, Pen};

/// A curve of up to so many steps is drawn in full wherever its steps can be told apart.
const FEW_STEPS: u128 = 1 << 12;

/// The cells along a step that is drawn, which is at least `pixels` long. It is a power of two.
fn step_length(view: &View, steps: u128, pixels: f64) -> f64 {
    let pixels = if steps <= FEW_STEPS { MIN_OPEN_STEP } else { pixels };
    (pixels / view.scale()[0]).log2().ceil().max(0.0).exp2()
}

/// The width of the block of cells that a drawn step stands for. A frame's time falls with its square.
pub fn block_width(view: &View, curve: Curve) -> f64 {
    step_length(view, curve.last_key(), 8.0)
}

/// The real steps that a drawn one stands for. A dragon has two for each cell, with rounded corners,
/// so they are drawn longer than a curve's.
pub fn real_steps(view: &View, dragon: Dragon) -> u64 {
    dragon.steps().min(step_length(view, dragon.steps().into(), 11.0).powi(2) as u64)
}

/// A view and points, in units of `step` cells.
fn in_steps(view: &View, step: f64, points: &[Point]) -> (View, Vec<Point>) {
    let shrunk = |point: &Point| point.map(|at| at / step);
    let data = Rect { min: shrunk(&view.data.min), max: shrunk(&view.data.max) };
    (View { data, ..*view }, points.iter().map(shrunk).collect())
}

/// Paints a curve of two axes, with its keys where there is room. Gives their labels, if so.
pub fn curve(
    canvas: &mut dyn Canvas,
    view: &View,
    pen: Pen,
    curve: Curve,
) -> Result<Option<Labels>, Error> {
    let step = block_width(view, curve);
    // A line reaches into view from up to a step away.
    let seen = view.data.grown(step);
    let (mut points, mut cells, mut waiting) = (vec![], vec![], vec![Stretch::whole(curve)?]);
    while let Some(stretch) = waiting.pop() {
        let [lo, hi] = stretch.corners();
        let [min, max] = [lo, hi].map(center);
        if !seen.meets(Rect { min, max }) {
            points.extend(stretch.ends().map(center));
        } else if (0..2).all(|axis| max[axis] - min[axis] < step) {
            cells.extend((lo == hi).then(|| (points.len(), stretch.first_key())));
            points.push([0, 1].map(|axis| min[axis].midpoint(max[axis])));
        } else {
            waiting.extend(stretch.parts().into_iter().rev());
        }
    }
    let (steps, path) = in_steps(view, step, &points);
    pen.draw(canvas, &steps, path.len() as u64, path.into_iter());
    let labels = cells.last().and_then(|&(_, last_key)| Labels::up_to(view, last_key));
    for (labels, (index, key)) in labels.into_iter().cycle().zip(cells) {
        let share = index as f64 / (points.len() - 1).max(1) as f64;
        // A moving path is seen to reach each key if the rings have no colour before it.
        let ring = if pen.animated { color::PALE } else { pen.color_at(share) };
        labels.draw(canvas, view.point(points[index]), key, ring);
    }
    Ok(labels)
}

/// Paints some of a dragon's steps: a power of two of them, from a multiple of that. `place` makes
/// a vertex a point of the view's data.
pub fn dragon(
    canvas: &mut dyn Canvas,
    view: &View,
    pen: Pen,
    dragon: Dragon,
    steps: Range<u64>,
    place: impl Fn([i64; 2]) -> Point,
) -> Result<(), Error> {
    /// No vertex is further from the middle of a dragon's two ends than this times their distance.
    const REACH: f64 = 1.1;
    let fewest = real_steps(view, dragon);
    let step = (fewest as f64).sqrt();
    let seen = view.data.grown(step);
    let vertex = |step| dragon.vertex(step).map(&place);
    let (mut reached, mut points) = (steps.start, vec![vertex(steps.start)?]);
    let mut waiting = vec![(steps.end, vertex(steps.end)?)];
    while let Some(&(end, to)) = waiting.last() {
        let from = points[points.len() - 1];
        let middle = [0, 1].map(|axis| from[axis].midpoint(to[axis]));
        let reach = REACH * ((end - reached) as f64).sqrt();
        if end - reached > fewest && seen.meets(Rect { min: middle, max: middle }.grown(reach)) {
            let half = reached.midpoint(end);
            waiting.push((half, vertex(half)?));
        } else {
            reached = end;
            points.push(to);
            waiting.pop();
        }
    }
    let (view, points) = in_steps(view, step, &points);
    draw_rounded(canvas, &view, pen, &points);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::{Anchor, Stroke};
    use crate::color::{Color, INK};

    /// The points of all strokes, and all text.
    #[derive(Default)]
    struct Record(Vec<Point>, Vec<String>);

    impl Canvas for Record {
        fn fill(&mut self, _: Rect, _: Color) {}
        fn dot(&mut self, _: Point, _: f64, _: Color) {}
        fn strokes(&mut self, _: f64, strokes: &mut dyn Iterator<Item = Stroke>) {
            self.0.extend(strokes.filter(|stroke| stroke.color == INK).flat_map(|s| s.points));
        }
        fn text(&mut self, text: &str, _: Point, _: f64, _: Anchor, _: Color) {
            self.1.push(text.into());
        }
    }

    fn view(min: Point, span: f64) -> View {
        let data = Rect { min, max: min.map(|at| at + span) };
        View { data, frame: Rect { min: [0.0; 2], max: [640.0; 2] }, y_up: false }
    }

    fn in_frame(view: &View, Record(points, _): &Record) -> Vec<[i64; 2]> {
        let shown = points.iter().filter(|&&at| view.frame.meets(Rect { min: at, max: at }));
        shown.map(|at| at.map(|at| (at * 16.0).round() as i64)).collect()
    }

    #[test]
    fn a_close_view_has_the_steps_of_the_whole_walk() {
        let (view, pen) = (view([21.25, 9.25], 32.0), Pen::plain(INK));
        for whole in [Curve::hilbert(2, 7), Curve::morton(2, 7), Curve::gilbert(101, 38)] {
            let (whole, mut part, mut all) = (whole.unwrap(), Record::default(), Record::default());
            curve(&mut part, &view, pen, whole).unwrap();
            pen.draw(
                &mut all,
                &view,
                whole.last_key() as u64 + 1,
                whole.walk().unwrap().map(center),
            );
            assert_eq!(in_frame(&view, &part), in_frame(&view, &all));
            assert!(in_frame(&view, &part).len() > 900 && part.0.len() < all.0.len() / 2);
        }
        let (whole, place) =
            (Dragon::new(14, [88, -1], 0).unwrap(), |at: [i64; 2]| at.map(|at| at as f64));
        let (mut part, mut all) = (Record::default(), Record::default());
        dragon(&mut part, &view, pen, whole, 0..whole.steps(), place).unwrap();
        draw_rounded(&mut all, &view, pen, &Vec::from_iter(whole.vertices().map(place)));
        assert_eq!(in_frame(&view, &part), in_frame(&view, &all));
        assert!(in_frame(&view, &part).len() > 900 && part.0.len() < all.0.len() / 2);
    }

    #[test]
    fn the_work_follows_the_view_at_any_size_and_zoom() {
        let (pen, side) = (Pen::plain(INK), 1 << 32);
        let curves = [Curve::hilbert(2, 32), Curve::morton(2, 32), Curve::gilbert(side - 1, 3)];
        let far = Dragon::new(62, [0, 0], 0).unwrap();
        let place = |vertex: [i64; 2]| vertex.map(|at| at as f64);
        for span in (1..34).step_by(4).map(|bits| f64::from(bits).exp2()) {
            for whole in curves.iter().flatten() {
                let mut record = Record::default();
                curve(&mut record, &view([1e9 - span / 2.0, 0.0], span), pen, *whole).unwrap();
                assert!((2..40_000).contains(&record.0.len()), "{span}: {}", record.0.len());
            }
            let (mut record, at) = (Record::default(), place(far.vertex(1 << 60 | 77).unwrap()));
            let view = view(at.map(|at| at - span / 2.0), span);
            dragon(&mut record, &view, pen, far, 0..far.steps(), place).unwrap();
            assert!((2..100_000).contains(&record.0.len()), "{span}: {}", record.0.len());
        }
    }

    #[test]
    fn long_keys_are_written_in_full() {
        let (mut record, last) = (Record::default(), f64::from(u32::MAX));
        let whole = Curve::hilbert(2, 32).unwrap();
        curve(&mut record, &view([last - 1.0, 0.0], 2.0), Pen::default(), whole).unwrap();
        assert_eq!(record.1.last(), Some(&u64::MAX.to_string()));
    }
}
