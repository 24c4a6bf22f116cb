//! Paints curves and dragons, and marks places on them.

use std::iter;

use curvefold::dragon::Dragon;
use curvefold::{Curve, Error};

use crate::canvas::{Anchor, Canvas, Point, Rect, Stroke};
use crate::color::{self, Color};
use crate::font::text_width;
use crate::layout::{Page, View};

/// A path changes colour in this many stages, which the eye takes for a gradient.
const STAGES: u64 = 256;
const ANIMATION_SECONDS: f64 = 8.0;
/// With smaller steps, in pixels, the gaps between lines only flicker, so a path is drawn solid.
const MIN_OPEN_STEP: f64 = 4.0;
const MIN_GRID_STEP: f64 = 24.0;
const MIN_LABEL_STEP: f64 = 48.0;
const MARK_TEXT: f64 = 20.0;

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

    /// Joins `count` points of data, where a step of the curve is about one unit.
    pub fn draw(
        self,
        canvas: &mut dyn Canvas,
        view: &View,
        count: u64,
        points: impl Iterator<Item = Point>,
    ) {
        let step = view.scale()[0];
        // Solid lines overlap by more than their soft edges, or the paper shows through as moiré.
        let width = if is_solid(view) { 1.5 * step.max(0.5) + 0.5 } else { 0.5 * step.powf(0.7) };
        let mut points = points.map(|point| view.point(point));
        let Some(mut from) = points.next() else { return };
        if count == 1 {
            return canvas.dot(from, width, self.color.unwrap_or(color::ramp(0.0)));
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
            let color = self.color.unwrap_or(color::ramp(shares[0].midpoint(shares[1])));
            let during = self.animated.then(|| shares.map(|share| share * ANIMATION_SECONDS));
            Stroke { points, color, during }
        });
        canvas.strokes(width, &mut strokes);
    }
}

/// Whether a path in this view covers all that is behind it.
pub fn is_solid(view: &View) -> bool {
    view.scale()[0] < MIN_OPEN_STEP
}

fn between(from: Point, to: Point, share: f64) -> Point {
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
}

/// The highest order whose path is still easy to follow behind an answer.
pub const CLEAR_ORDER: u32 = 6;

/// A curve of two axes in a frame. Cell `[x, y]` is the unit square from there up.
pub struct Board {
    curve: Curve,
    pub view: View,
}

impl Board {
    pub fn new(curve: Curve, frame: Rect) -> Self {
        // The Morton curve is a Z only if y grows downwards.
        let y_up = Curve::morton(2, curve.bits()) != Ok(curve);
        let data = Rect { min: [0.0; 2], max: Self::cells(&curve) };
        Self { curve, view: View { data, frame, y_up } }
    }

    pub fn cells(curve: &Curve) -> Point {
        let mut sides = curve.sides().map(|side| side as f64);
        [(); 2].map(|()| sides.next().unwrap_or(1.0))
    }

    /// Where a cell's centre is on the page.
    pub fn center(&self, cell: [u64; 2]) -> Point {
        self.view.point(center(cell))
    }

    pub fn grid(&self, canvas: &mut dyn Canvas) {
        grid(canvas, &self.view, self.view.data.max.map(|count| count as u64));
    }

    /// The path from key `start` to key `end`.
    pub fn path(
        &self,
        canvas: &mut dyn Canvas,
        pen: Pen,
        [start, end]: [u64; 2],
    ) -> Result<(), Error> {
        let cells = self.curve.walk()?.skip(start as usize).take((end - start + 1) as usize);
        pen.draw(canvas, &self.view, end - start + 1, cells.map(center));
        Ok(())
    }

    pub fn whole_path(&self, canvas: &mut dyn Canvas, pen: Pen) -> Result<(), Error> {
        self.path(canvas, pen, [0, self.curve.last_key() as u64])
    }

    /// Each cell's key, counted from `first` and in a ring of its colour, if there is room.
    pub fn labels(
        &self,
        canvas: &mut dyn Canvas,
        first: u64,
        ring: impl Fn(u64) -> Color,
    ) -> Result<(), Error> {
        if has_labels(&self.view) {
            for (key, cell) in (0..).zip(self.curve.walk()?) {
                label(canvas, &self.view, self.center(cell), (first + key).into(), ring(key));
            }
        }
        Ok(())
    }

    /// Picks out a cell, in place of its label if it has one.
    pub fn mark(&self, canvas: &mut dyn Canvas, cell: [u64; 2], label: &str) {
        let at = self.center(cell);
        if !has_labels(&self.view) {
            return mark(canvas, &self.view, at, label);
        }
        let radius = 1.15 * label_radius(&self.view);
        canvas.dot(at, radius, color::INK);
        canvas.text(label, at, 0.76 * radius, Anchor::Middle, color::PAPER);
    }
}

fn center(cell: [u64; 2]) -> Point {
    cell.map(|coordinate| coordinate as f64 + 0.5)
}

/// Whether the view's cells are large enough to be labelled.
pub fn has_labels(view: &View) -> bool {
    view.scale()[0] >= MIN_LABEL_STEP
}

/// A key in a ring, at a point of the page.
pub fn label(canvas: &mut dyn Canvas, view: &View, at: Point, key: u128, ring: Color) {
    let radius = label_radius(view);
    canvas.dot(at, radius, ring);
    canvas.dot(at, 0.86 * radius, color::PAPER);
    canvas.text(&key.to_string(), at, 0.76 * radius, Anchor::Middle, color::INK);
}

/// It grows more slowly than the cells, as the width of a path does.
fn label_radius(view: &View) -> f64 {
    0.95 * view.scale()[0].powf(0.73)
}

/// The borders of this many unit squares from the origin, if they are large enough.
pub fn grid(canvas: &mut dyn Canvas, view: &View, [columns, rows]: [u64; 2]) {
    if view.scale()[0] >= MIN_GRID_STEP {
        let upright = (0..=columns).map(|x| [[x, 0], [x, rows]]);
        let level = (0..=rows).map(|y| [[0, y], [columns, y]]);
        let mut lines = upright.chain(level).map(|ends| {
            let points = ends.map(|[x, y]| view.point([x as f64, y as f64])).into();
            Stroke { points, color: color::FAINT, during: None }
        });
        canvas.strokes(1.0, &mut lines);
    }
}

/// A pin at a point of the page, with a tag that keeps inside the view's frame.
pub fn mark(canvas: &mut dyn Canvas, view: &View, at: Point, label: &str) {
    let Rect { min, max } = view.frame;
    let size =
        MARK_TEXT * (0.9 * view.frame.size()[0] / text_width(label, MARK_TEXT)).clamp(0.3, 1.0);
    let half = text_width(label, size) / 2.0;
    let x = at[0].min(max[0] - half).max(min[0] + half);
    let y = at[1] + if at[1] - min[1] < 48.0 { 32.0 } else { -32.0 };
    canvas.dot(at, 11.0, color::PAPER);
    canvas.line(&[at, [at[0], y]], 3.0, color::INK);
    canvas.dot(at, 8.0, color::INK);
    canvas.tag(label, [x, y], size);
}

/// The part of the plane that some dragons touch.
pub struct Field {
    /// The top left vertex. Points are taken from here, as a float cannot hold a far one exactly.
    pub corner: [i64; 2],
    /// The vertices along each axis.
    pub size: [u64; 2],
}

impl Field {
    /// `None` if there are no dragons.
    pub fn around(dragons: &[Dragon]) -> Option<Self> {
        let [corner, far] = dragons.iter().map(Dragon::bounding_box).reduce(|a, b| {
            [[0, 1].map(|i| a[0][i].min(b[0][i])), [0, 1].map(|i| a[1][i].max(b[1][i]))]
        })?;
        Some(Self { corner, size: [0, 1].map(|axis| far[axis].abs_diff(corner[axis]) + 1) })
    }

    pub fn page(&self, title: String, note: String) -> (Page, View) {
        let cells = self.size.map(|count| count as f64);
        let page = Page::of_cells(title, note, cells);
        let data = Rect { min: [-0.5; 2], max: cells.map(|count| count - 0.5) };
        let view = View { data, frame: page.panel(0), y_up: false };
        (page, view)
    }

    /// A vertex as a point of the view's data.
    pub fn place(&self, vertex: [i64; 2]) -> Point {
        [0, 1].map(|axis| (vertex[axis] - self.corner[axis]) as f64)
    }

    /// Corners are rounded where they can be seen, to show that the curve never crosses itself.
    pub fn path(&self, canvas: &mut dyn Canvas, view: &View, pen: Pen, dragon: Dragon) {
        let vertices = dragon.vertices().map(|vertex| self.place(vertex));
        let shares: &[f64] = match view.scale()[0] {
            ..MIN_OPEN_STEP => return pen.draw(canvas, view, dragon.steps() + 1, vertices),
            ..12.0 => &[0.0, 1.0],
            ..48.0 => &[0.0, 0.3, 0.7, 1.0],
            _ => &[0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0],
        };
        let vertices: Vec<_> = vertices.collect();
        let mut points = vec![vertices[0]];
        for corner in vertices.windows(3) {
            let [entry, exit] = [corner[0], corner[2]].map(|next| between(corner[1], next, 0.46));
            let bend = |&t| between(between(entry, corner[1], t), between(corner[1], exit, t), t);
            points.extend(shares.iter().map(bend));
        }
        points.extend(vertices.last());
        pen.draw(canvas, view, points.len() as u64, points.into_iter());
    }
}
