//! Places dragons on a page, and rounds their corners.

use curvefold::dragon::Dragon;

use crate::axes::Axes;
use crate::canvas::{Canvas, Point, Rect};
use crate::layout::{Page, View};
use crate::pen::{Pen, between, is_solid};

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

    /// With half a step to spare on each side.
    pub fn data(&self) -> Rect {
        Rect { min: [-0.5; 2], max: self.size.map(|count| count as f64 - 0.5) }
    }

    pub fn page(&self, title: String, note: String) -> (Page, View) {
        let page = Page::of_cells(title, note, self.data().size());
        let view = View { data: self.data(), frame: page.panel(0), y_up: false };
        (page, view)
    }

    pub fn axes(&self) -> Axes {
        Axes { origin: self.corner.map(i128::from), ..Axes::VERTICES }
    }

    /// A vertex as a point of the view's data.
    pub fn place(&self, vertex: [i64; 2]) -> Point {
        [0, 1].map(|axis| (i128::from(vertex[axis]) - i128::from(self.corner[axis])) as f64)
    }

    pub fn path(&self, canvas: &mut dyn Canvas, view: &View, pen: Pen, dragon: Dragon) {
        let vertices = dragon.vertices().map(|vertex| self.place(vertex));
        match is_solid(view) {
            true => pen.draw(canvas, view, dragon.steps() + 1, vertices),
            false => draw_rounded(canvas, view, pen, &Vec::from_iter(vertices)),
        }
    }
}

/// Rounded corners show that the curve never crosses itself. No step is shorter than one unit.
pub(crate) fn draw_rounded(canvas: &mut dyn Canvas, view: &View, pen: Pen, vertices: &[Point]) {
    const REACH: f64 = 0.46;
    let shares: &[f64] = match view.scale()[0] {
        ..16.0 => &[0.0, 1.0],
        ..48.0 => &[0.0, 0.3, 0.7, 1.0],
        _ => &[0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0],
    };
    let mut points = Vec::from_iter(vertices.first().copied());
    for &[before, corner, after] in vertices.array_windows() {
        let [entry, exit] = [before, after].map(|next| {
            between(corner, next, REACH / (next[0] - corner[0]).hypot(next[1] - corner[1]))
        });
        let bend = |&t| between(between(entry, corner, t), between(corner, exit, t), t);
        points.extend(shares.iter().map(bend));
    }
    points.extend(vertices.last());
    pen.draw(canvas, view, points.len() as u64, points.into_iter());
}
