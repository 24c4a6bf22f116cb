//! Numbered axes along the left and the bottom of a view of cells or vertices.

use crate::canvas::{Anchor, Canvas, Rect};
use crate::color;
use crate::font::text_width;
use crate::layout::View;

const TEXT: f64 = 14.0;
const TICK: f64 = 5.0;
/// The room that axes take to the left of a frame, and below it.
const BAND: f64 = 44.0;
/// A longer number would not fit beside the frame, and is turned upright.
const MAX_LEVEL_DIGITS: usize = 4;

/// How a view's data is numbered.
#[derive(Clone, Copy)]
pub struct Axes {
    pub names: [&'static str; 2],
    /// The coordinates where the data is 0. A float could not hold far ones exactly.
    pub origin: [i128; 2],
    /// A unit of data is 2^this coordinates.
    pub unit_bits: u32,
    /// From a coordinate to where its number stands: a half for a cell, and 0 for a vertex.
    pub offset: f64,
    /// What coordinate 0 is called.
    pub first: i128,
}

impl Axes {
    pub const CELLS: Self =
        Self { names: ["x", "y"], origin: [0; 2], unit_bits: 0, offset: 0.5, first: 0 };
    pub const VERTICES: Self = Self { offset: 0.0, ..Self::CELLS };

    /// The part of `room` that leaves space for axes.
    pub fn within(Rect { min, max }: Rect) -> Rect {
        Rect { min: [min[0] + BAND, min[1] + 26.0], max: [max[0] - 12.0, max[1] - BAND] }
    }

    pub fn draw(&self, canvas: &mut dyn Canvas, view: &View) {
        self.draw_within(canvas, view, view.data);
    }

    /// Numbers only the coordinates within `extent` of the data.
    pub fn draw_within(&self, canvas: &mut dyn Canvas, view: &View, extent: Rect) {
        let Rect { min: [left, top], max: [right, bottom] } = view.frame;
        canvas.line(&[[left, top], [left, bottom], [right, bottom]], 1.0, color::PALE);
        let mut write = |text: &str, at, anchor| canvas.text(text, at, TEXT, anchor, color::INK);
        write(self.names[0], [left.midpoint(right), bottom + 34.0], Anchor::Middle);
        write(self.names[1], [left - 14.0, top - 12.0], Anchor::End);

        for (place, number) in self.ticks(view, extent, 0) {
            let [x, _] = view.point([place, 0.0]);
            let half = text_width(&number, TEXT) / 2.0;
            if x - half >= left - BAND && x + half <= right + 12.0 {
                canvas.line(&[[x, bottom], [x, bottom + TICK]], 1.0, color::PALE);
                canvas.text(&number, [x, bottom + 16.0], TEXT, Anchor::Middle, color::MUTED);
            }
        }
        let ticks = self.ticks(view, extent, 1);
        let is_upright = ticks.iter().any(|(_, number)| number.len() > MAX_LEVEL_DIGITS);
        for (place, number) in ticks {
            let [_, y] = view.point([0.0, place]);
            let (x, half, anchor) = match is_upright {
                true => (left - 18.0, text_width(&number, TEXT) / 2.0, Anchor::Upright),
                false => (left - 8.0, 0.0, Anchor::End),
            };
            if y - half >= top - 8.0 && y + half <= bottom + 8.0 {
                canvas.line(&[[left - TICK, y], [left, y]], 1.0, color::PALE);
                canvas.text(&number, [x, y], TEXT, anchor, color::MUTED);
            }
        }
    }

    /// Places in the data, with their numbers. They are a power of two apart, as quarters are.
    fn ticks(&self, view: &View, extent: Rect, axis: usize) -> Vec<(f64, String)> {
        let (unit, origin) = (f64::from(self.unit_bits).exp2(), self.origin[axis]);
        let ends =
            [view.data.min[axis].max(extent.min[axis]), view.data.max[axis].min(extent.max[axis])];
        let [from, to] = ends.map(|end| end * unit - self.offset);
        let (least, most) = (origin + from.ceil() as i128, origin + to.floor() as i128);
        let number = |coordinate: i128| (coordinate + self.first).to_string();
        let longest = [least, most].map(number).into_iter().max_by_key(String::len);
        let room = match longest.unwrap_or_default() {
            longest if axis == 1 && longest.len() <= MAX_LEVEL_DIGITS => 2.2 * TEXT,
            longest => text_width(&longest, TEXT) + 1.4 * TEXT,
        };
        let stride =
            ((room * unit / view.scale()[axis]).ceil() as u128).next_power_of_two() as i128;
        let multiples = (least + stride - 1).div_euclid(stride)..=most.div_euclid(stride);
        let tick = |at: i128| (((at - origin) as f64 + self.offset) / unit, number(at));
        multiples.map(|multiple| tick(multiple * stride)).collect()
    }
}
