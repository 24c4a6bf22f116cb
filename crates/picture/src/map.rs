//! A shape and the cells that cover it, in the shape's own coordinates.
//!
//! A scheme's cells may be curved there, so the picture asks which range holds each of many points.

use crate::canvas::{Canvas, Point, Rect, Stroke};
use crate::color;
use crate::format::Format;
use crate::layout::{AREA, Page, View};

/// The side of a sample, in pixels.
const GRAIN: f64 = 2.0;

pub struct Map<'a> {
    pub bounds: Rect,
    /// Whether x is a longitude, which goes round, and y a latitude.
    pub is_in_degrees: bool,
    pub boundary: Vec<Vec<Point>>,
    pub ranges: usize,
    /// The index of the range that holds a point within the bounds.
    pub range_at: &'a dyn Fn(Point) -> Option<usize>,
}

pub fn draw(format: Format, title: String, map: &Map) -> curvefold_base::Result<Vec<u8>> {
    let data = map.window();
    let [width, height] = [data.size()[0] * map.squeeze(data), data.size()[1]];
    let grains = |side: f64| (side / width.max(height) * AREA / GRAIN).round().max(32.0);
    let [columns, rows] = [grains(width), grains(height)];
    let digits = (2.0 - data.size()[0].min(data.size()[1]).log10()).clamp(0.0, 12.0) as usize;
    let side = |axis: usize| format!("{:.digits$} to {:.digits$}", data.min[axis], data.max[axis]);
    let [x, y] = if map.is_in_degrees { ["Longitude", "latitude"] } else { ["x", "y"] };
    let heading = format!("{x} {}, {y} {}", side(0), side(1));
    let page =
        Page::of_panels(title, note(map.ranges), [columns * GRAIN, rows * GRAIN], vec![heading]);
    let view = View { data, frame: page.panel(0), y_up: true };
    format.render(&page, |canvas| {
        map.shade(canvas, &view, [columns as usize, rows as usize]);
        canvas.outline(view.frame, 1.0, color::PALE);
        match map.is_in_degrees {
            true => boundary(canvas, &view, &repeated(&map.boundary)),
            false => boundary(canvas, &view, &map.boundary),
        }
        Ok(())
    })
}

/// Lines in degrees, and their copies one turn to the west and to the east.
pub fn repeated(lines: &[Vec<Point>]) -> Vec<Vec<Point>> {
    let turned = |line: &Vec<Point>| {
        [-360.0, 0.0, 360.0].map(|turn| line.iter().map(|&[x, y]| [x + turn, y]).collect())
    };
    lines.iter().flat_map(turned).collect()
}

pub(crate) fn note(ranges: usize) -> String {
    match ranges {
        0 => "The shape misses the bounds, so there are no ranges".into(),
        1 => "The dark line is the shape, and the colour is its one range".into(),
        count => format!("The dark line is the shape, and the colours are its {count} ranges"),
    }
}

pub(crate) fn boundary(canvas: &mut dyn Canvas, view: &View, lines: &[Vec<Point>]) {
    let parts = lines.iter().flat_map(|line| view.clipped(line));
    canvas
        .strokes(3.0, &mut parts.map(|points| Stroke { points, color: color::INK, during: None }));
}

impl Map<'_> {
    fn range_at_share(&self, window: Rect, share: Point) -> Option<usize> {
        let [x, y] = [0, 1].map(|axis| window.min[axis] + share[axis] * window.size()[axis]);
        (self.range_at)([
            if self.is_in_degrees { (x + 180.0).rem_euclid(360.0) - 180.0 } else { x },
            y,
        ])
    }

    /// How much narrower a unit of x is than one of y.
    fn squeeze(&self, window: Rect) -> f64 {
        let nearest_equator = 0f64.clamp(window.min[1], window.max[1]);
        if self.is_in_degrees { nearest_equator.to_radians().cos() } else { 1.0 }
    }

    /// The shape's box, widened until no range reaches its sides.
    fn window(&self) -> Rect {
        let Rect { min: lowest, max: highest } = self.bounds;
        let within = |axis: usize, value: f64| match axis {
            0 if self.is_in_degrees => value.clamp(-540.0, 540.0),
            _ => value.clamp(lowest[axis], highest[axis]),
        };
        let extreme = |pick: fn(f64, f64) -> f64| {
            let of = |axis: usize| self.boundary.iter().flatten().map(|at| at[axis]).reduce(pick);
            [0, 1].map(|axis| within(axis, of(axis).unwrap_or_default()))
        };
        let mut window = Rect { min: extreme(f64::min), max: extreme(f64::max) };
        for round in 0.. {
            let before = window;
            for axis in 0..2 {
                let (size, whole) = (window.size()[axis], self.bounds.size()[axis]);
                if round == 0 || self.is_cut(before, axis) {
                    let margin = (size / 8.0).max(whole * 1e-10);
                    window.min[axis] = within(axis, window.min[axis] - margin);
                    window.max[axis] = within(axis, window.max[axis] + margin);
                }
                if window.size()[axis] >= whole || self.ranges == 0 {
                    (window.min[axis], window.max[axis]) = (lowest[axis], highest[axis]);
                }
            }
            if (window.min, window.max) == (before.min, before.max) {
                break;
            }
        }
        window
    }

    /// Whether a range reaches either end of the window on this axis.
    fn is_cut(&self, window: Rect, axis: usize) -> bool {
        let has_more = |end: usize| {
            let is_at_bound = [window.min, window.max][end][axis]
                == [self.bounds.min, self.bounds.max][end][axis];
            !is_at_bound || axis == 0 && self.is_in_degrees
        };
        let is_covered = |end: usize, step: u32| {
            let mut share = [f64::from(step) / 256.0; 2];
            share[axis] = end as f64;
            self.range_at_share(window, share).is_some()
        };
        (0..2).any(|end| has_more(end) && (0..=256).any(|step| is_covered(end, step)))
    }

    /// Rows of samples that are alike are painted together.
    fn shade(&self, canvas: &mut dyn Canvas, view: &View, [columns, rows]: [usize; 2]) {
        let row = |row: usize| {
            let y = 1.0 - (row as f64 + 0.5) / rows as f64;
            let at = |column| {
                self.range_at_share(view.data, [(column as f64 + 0.5) / columns as f64, y])
            };
            Vec::from_iter((0..columns).map(at))
        };
        let mut top = view.frame.min[1];
        for band in Vec::from_iter((0..rows).map(row)).chunk_by(PartialEq::eq) {
            let (mut left, bottom) = (view.frame.min[0], top + band.len() as f64 * GRAIN);
            for run in band[0].chunk_by(PartialEq::eq) {
                let right = left + run.len() as f64 * GRAIN;
                if let Some(range) = run[0] {
                    let shade = color::distinct(range).lightened(0.5);
                    canvas.fill(Rect { min: [left, top], max: [right, bottom] }, shade);
                }
                left = right;
            }
            top = bottom;
        }
    }
}
