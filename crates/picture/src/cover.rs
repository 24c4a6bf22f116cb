//! A box or a shape of two axes, and the stretches of the curve that cover it.
//!
//! The picture shows only the neighbourhood of the ranges. Where that has too many cells to see,
//! the path is that of a coarser curve, but the shading and the outline stay exact.

use curvefold::{Curve, Error, KeyRange};

use crate::axes::Axes;
use crate::canvas::{Canvas, Point, Rect};
use crate::color::{self, Color};
use crate::curves::{CLEAR_ORDER, Labels, grid};
use crate::format::Format;
use crate::layout::{Page, View};
use crate::map;
use crate::pen::Pen;

/// A first and a last cell, on each of the two axes.
pub type Cells = [(u64, u64); 2];

/// What the ranges cover.
pub enum Query {
    Boxes(Vec<Cells>),
    /// The boundary of a shape, where cell `n` reaches from `n` to `n + 1`.
    Shape(Vec<Vec<Point>>),
}

pub fn draw(
    format: Format,
    title: String,
    curve: Curve,
    query: &Query,
    ranges: &[KeyRange<u128>],
) -> curvefold_base::Result<Vec<u8>> {
    let window = Window::around(curve, ranges)?;
    let note = match query {
        Query::Boxes(boxes) => note(boxes, ranges),
        Query::Shape(_) => map::note(ranges.len()),
    };
    let (page, view) = window.page(title, note);
    format.render(&page, |canvas| Ok(window.paint(canvas, &view, query, ranges)?))
}

/// Paints the whole grid and its axes within `room`. Gives a view whose data is in cells.
pub fn paint_whole(
    canvas: &mut dyn Canvas,
    room: Rect,
    curve: Curve,
    query: &Query,
    ranges: &[KeyRange<u128>],
) -> Result<View, Error> {
    let window = Window::around(curve, &[])?;
    let data = Rect { min: [0.0; 2], max: window.size.map(|tiles| tiles as f64) };
    let view = View::fitted(data, Axes::within(room), true);
    window.paint(canvas, &view, query, ranges)?;
    Ok(window.in_cells(view))
}

fn note(boxes: &[Cells], ranges: &[KeyRange<u128>]) -> String {
    let side = |(first, last): (u64, u64)| (last - first) as f64 + 1.0;
    let wanted: f64 = boxes.iter().map(|&[x, y]| side(x) * side(y)).sum();
    let covered: f64 = ranges.iter().map(|range| (range.end() - range.start()) as f64 + 1.0).sum();
    match ranges.len() {
        0 => "The box misses the bounds, so there are no ranges".into(),
        1 => format!("One range holds {:.2} times the cells of the box", covered / wanted),
        count => format!("{count} ranges hold {:.2} times the cells of the box", covered / wanted),
    }
}

/// The fewest aligned squares that make up a range.
fn squares(curve: Curve, range: &KeyRange<u128>) -> impl Iterator<Item = Result<Cells, Error>> {
    let (mut next, end) = (Some(range.start()), range.end());
    std::iter::from_fn(move || {
        let start = next?;
        let fits = (end - start).checked_add(1).map_or(128, u128::ilog2);
        let level = start.trailing_zeros().min(fits) / 2;
        let within = ((1u128 << level) - 1) as u64;
        let last = start | u128::from(within) << level | u128::from(within);
        next = (last < end).then(|| last + 1);
        let mut cell = [0u64; 2];
        Some(curve.decode(start, &mut cell).map(|()| cell.map(|at| (at & !within, at | within))))
    })
}

/// The part of the grid that is shown, in tiles of `2^level` cells a side.
struct Window {
    curve: Curve,
    level: u32,
    corner: [u64; 2],
    size: [u64; 2],
}

impl Window {
    /// With a tile to spare on each side, or the whole grid if there are no ranges.
    fn around(curve: Curve, ranges: &[KeyRange<u128>]) -> Result<Self, Error> {
        let last_cell = u64::MAX >> (64 - curve.bits());
        let [mut lo, mut hi] = [[last_cell; 2], [0; 2]];
        for square in ranges.iter().flat_map(|range| squares(curve, range)) {
            for (axis, (first, last)) in square?.into_iter().enumerate() {
                (lo[axis], hi[axis]) = (lo[axis].min(first), hi[axis].max(last));
            }
        }
        if ranges.is_empty() {
            (lo, hi) = (hi, lo);
        }
        let span = (hi[0] - lo[0]).max(hi[1] - lo[1]);
        let level = (u64::BITS - span.leading_zeros()).saturating_sub(CLEAR_ORDER);
        let corner = lo.map(|cell| (cell >> level).saturating_sub(1));
        let far = hi.map(|cell| (cell >> level).saturating_add(1).min(last_cell >> level));
        Ok(Self { curve, level, corner, size: [0, 1].map(|axis| far[axis] - corner[axis] + 1) })
    }

    fn page(&self, title: String, note: String) -> (Page, View) {
        let note = match self.level {
            0 => note,
            level => format!("{note}. A step drawn is 2^{level} cells"),
        };
        let size = self.size.map(|tiles| tiles as f64);
        let page = Page::of_cells(title, note, size);
        let view =
            View { data: Rect { min: [0.0; 2], max: size }, frame: page.panel(0), y_up: true };
        (page, view)
    }

    fn paint(
        &self,
        canvas: &mut dyn Canvas,
        view: &View,
        query: &Query,
        ranges: &[KeyRange<u128>],
    ) -> Result<(), Error> {
        for (index, range) in ranges.iter().enumerate() {
            for square in squares(self.curve, range) {
                canvas.fill(self.rect(view, square?), color::distinct(index).tint());
            }
        }
        grid(canvas, view, view.data);
        let origin = self.corner.map(|tile| i128::from(tile) << self.level);
        Axes { origin, unit_bits: self.level, ..Axes::CELLS }.draw(canvas, view);
        let tiles = self.tiles()?;
        let colors = self.paths(canvas, view, &tiles, ranges);
        match query {
            Query::Boxes(boxes) => {
                for &cells in boxes {
                    canvas.outline(self.rect(view, cells), 4.0, color::INK);
                }
            }
            Query::Shape(lines) => map::boundary(canvas, &self.in_cells(*view), lines),
        }
        let last = tiles.last().filter(|_| self.level == 0);
        if let Some(labels) = last.and_then(|&(key, _)| Labels::up_to(view, key)) {
            for ((key, center), color) in tiles.into_iter().zip(colors) {
                labels.draw(canvas, view.point(center), key, color);
            }
        }
        Ok(())
    }

    /// The same view, with data in cells rather than tiles.
    fn in_cells(&self, view: View) -> View {
        let cells = |tiles: Point| {
            [0, 1]
                .map(|axis| (self.corner[axis] as f64 + tiles[axis]) * f64::from(self.level).exp2())
        };
        View { data: Rect { min: cells(view.data.min), max: cells(view.data.max) }, ..view }
    }

    fn rect(&self, view: &View, cells: Cells) -> Rect {
        let place = |axis: usize, cell: u64, edge: f64| {
            ((cell - (self.corner[axis] << self.level)) as f64 + edge)
                / f64::from(self.level).exp2()
        };
        let min = [0, 1].map(|axis| place(axis, cells[axis].0, 0.0));
        view.rect(min, [0, 1].map(|axis| place(axis, cells[axis].1, 1.0)))
    }

    /// The tiles in the order of the curve: the coarser curve's key, and the centre.
    fn tiles(&self) -> Result<Vec<(u128, Point)>, Error> {
        let places = (0..self.size[0]).flat_map(|x| (0..self.size[1]).map(move |y| [x, y]));
        let tile = |place: [u64; 2]| {
            let cell = [0, 1].map(|axis| (self.corner[axis] + place[axis]) << self.level);
            let key = self.curve.encode::<u128>(&cell)? >> (2 * self.level);
            Ok((key, place.map(|at| at as f64 + 0.5)))
        };
        let mut tiles = places.map(tile).collect::<Result<Vec<_>, Error>>()?;
        tiles.sort_unstable_by_key(|&(key, _)| key);
        Ok(tiles)
    }

    /// Gives each tile's colour.
    fn paths(
        &self,
        canvas: &mut dyn Canvas,
        view: &View,
        tiles: &[(u128, Point)],
        ranges: &[KeyRange<u128>],
    ) -> Vec<Color> {
        let mut colors = vec![color::PALE; tiles.len()];
        let mut join = |stretch: &[(u128, Point)], color: Color| {
            let centers = stretch.iter().map(|&(_, center)| center);
            Pen::plain(color).draw(canvas, view, stretch.len() as u64, centers);
        };
        tiles.chunk_by(|a, b| a.0 + 1 == b.0).for_each(|stretch| join(stretch, color::PALE));
        for (index, range) in ranges.iter().enumerate() {
            let first = tiles.partition_point(|&(key, _)| key < range.start() >> (2 * self.level));
            let end = tiles.partition_point(|&(key, _)| key <= range.end() >> (2 * self.level));
            join(&tiles[first..end], color::distinct(index));
            colors[first..end].fill(color::distinct(index));
        }
        colors
    }
}
