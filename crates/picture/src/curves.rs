//! Paints a curve's cells, path and keys, and marks places on it.

use curvefold::{Curve, Error};

use crate::canvas::{Anchor, Canvas, Point, Rect, Stroke};
use crate::color::{self, Color};
use crate::font::text_width;
use crate::layout::View;
use crate::pen::Pen;

const MIN_GRID_STEP: f64 = 16.0;
const MARK_TEXT: f64 = 20.0;

/// The highest order whose path is still easy to follow behind an answer.
pub const CLEAR_ORDER: u32 = 6;

/// A curve of two axes in a frame. Cell `[x, y]` is the unit square from there up.
pub struct Board {
    curve: Curve,
    pub view: View,
}

impl Board {
    pub fn new(curve: Curve, frame: Rect) -> Self {
        let data = Rect { min: [0.0; 2], max: Self::cells(&curve) };
        Self { curve, view: View { data, frame, y_up: Self::is_y_up(curve) } }
    }

    /// The Morton curve is a Z only if y grows downwards.
    pub fn is_y_up(curve: Curve) -> bool {
        Curve::morton(2, curve.bits()) != Ok(curve)
    }

    pub fn cells(curve: &Curve) -> Point {
        let mut sides = curve.sides().map(|side| side as f64);
        [(); 2].map(|()| sides.next().unwrap_or(1.0))
    }

    /// Where a cell's centre is on the page.
    pub fn center(&self, cell: [u64; 2]) -> Point {
        self.view.point(center(cell))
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
        if let Some(labels) = Labels::up_to(&self.view, self.curve.last_key() + u128::from(first)) {
            for (key, cell) in (0..).zip(self.curve.walk()?) {
                labels.draw(canvas, self.center(cell), (first + key).into(), ring(key));
            }
        }
        Ok(())
    }

    /// Picks out these points of the page. Each takes the place of its cell's label, if cells have any.
    pub fn marks(&self, canvas: &mut dyn Canvas, picked: &[(Point, String)]) {
        match Labels::up_to(&self.view, self.curve.last_key()) {
            Some(labels) => picked.iter().for_each(|(at, text)| labels.pick(canvas, *at, text)),
            None => marks(canvas, &self.view, picked),
        }
    }
}

pub fn center(cell: [u64; 2]) -> Point {
    cell.map(|coordinate| coordinate as f64 + 0.5)
}

/// Keys in rings, one in each cell. Long keys stretch their rings sideways.
#[derive(Clone, Copy)]
pub struct Labels {
    radius: f64,
    stretch: f64,
}

impl Labels {
    /// The text's size, as a share of the radius.
    const TEXT: f64 = 0.76;
    const MIN_TEXT: f64 = 9.5;

    /// `None` if the view's cells have no room for keys as long as this one.
    pub fn up_to(view: &View, key: u128) -> Option<Self> {
        let step = view.scale()[0];
        // A circle has room for three digits.
        let width = |text: &str| text_width(text, Self::TEXT);
        let stretch = (width(&key.to_string()) - width("000")).max(0.0) / 2.0;
        let radius = (0.95 * step.powf(0.73)).min(0.42 * step / (1.0 + stretch));
        (Self::TEXT * radius >= Self::MIN_TEXT)
            .then_some(Self { radius, stretch: stretch * radius })
    }

    pub fn draw(self, canvas: &mut dyn Canvas, at: Point, key: u128, ring: Color) {
        self.disc(canvas, at, 1.0, ring);
        self.disc(canvas, at, 0.86, color::PAPER);
        canvas.text(&key.to_string(), at, Self::TEXT * self.radius, Anchor::Middle, color::INK);
    }

    /// A dark label, which covers the plain one.
    pub fn pick(self, canvas: &mut dyn Canvas, at: Point, text: &str) {
        self.disc(canvas, at, 1.15, color::INK);
        canvas.text(text, at, Self::TEXT * self.radius, Anchor::Middle, color::PAPER);
    }

    fn disc(self, canvas: &mut dyn Canvas, [x, y]: Point, share: f64, color: Color) {
        let (radius, ends) = (share * self.radius, [[x - self.stretch, y], [x + self.stretch, y]]);
        match self.stretch > 0.0 {
            true => canvas.line(&ends, 2.0 * radius, color),
            false => canvas.dot([x, y], radius, color),
        }
    }
}

/// The borders of the unit squares within `area` of the data, if they are large enough.
pub fn grid(canvas: &mut dyn Canvas, view: &View, Rect { min, max }: Rect) {
    if view.scale()[0] >= MIN_GRID_STEP {
        let whole = |axis: usize| min[axis].ceil() as i64..=max[axis].floor() as i64;
        let upright = whole(0).map(|x| [[x as f64, min[1]], [x as f64, max[1]]]);
        let level = whole(1).map(|y| [[min[0], y as f64], [max[0], y as f64]]);
        let mut lines = upright.chain(level).map(|ends| {
            let points = ends.map(|end| view.point(end)).into();
            Stroke { points, color: color::FAINT, during: None }
        });
        canvas.strokes(1.0, &mut lines);
    }
}

/// A pin at each of these points of the page, with a tag. Where they can, tags keep inside the
/// view's frame and clear of the other pins and tags, and of a line between the first two pins.
pub fn marks(canvas: &mut dyn Canvas, view: &View, marks: &[(Point, String)]) {
    const STEM: f64 = 32.0;
    /// Each tag is tried against those before it, so only so many are.
    const MAX_AVOIDED: usize = 256;
    let Rect { min, max } = view.frame;
    let pin = |&(at, _): &(Point, String)| Rect { min: at, max: at }.grown(8.0);
    let mut taken = Vec::from_iter(marks.iter().take(MAX_AVOIDED).map(pin));
    let mut tags = Vec::new();
    for (index, (at, text)) in marks.iter().enumerate() {
        let size =
            MARK_TEXT * (0.9 * view.frame.size()[0] / text_width(text, MARK_TEXT)).clamp(0.3, 1.0);
        let half = (text_width(text, size) + size) / 2.0;
        let x = at[0].min(max[0] - half).max(min[0] + half);
        let tag =
            |y: f64| Rect { min: [x - half, y - 0.75 * size], max: [x + half, y + 0.75 * size] };
        let is_free = |&y: &f64| {
            let Rect { min: [_, top], max: [_, bottom] } = tag(y);
            min[1] <= top && bottom <= max[1] && !taken.iter().any(|other| other.meets(tag(y)))
        };
        let other_is_above = marks.get(index ^ 1).is_some_and(|(other, _)| other[1] < at[1]);
        let away = if other_is_above { STEM } else { -STEM };
        let places = [1.0, -1.0, 2.1, -2.1, 3.2, -3.2].map(|stems| at[1] + stems * away);
        let y = places.into_iter().find(is_free).unwrap_or(places[0]);
        taken.extend((index < MAX_AVOIDED).then(|| tag(y)));
        canvas.dot(*at, 11.0, color::PAPER);
        canvas.line(&[*at, [at[0], y]], 3.0, color::INK);
        tags.push(([x, y], size));
    }
    for ((at, text), (place, size)) in marks.iter().zip(tags) {
        canvas.dot(*at, 8.0, color::INK);
        canvas.tag(text, place, size);
    }
}
