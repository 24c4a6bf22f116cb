//! Where things go on a page.

use crate::canvas::{Anchor, Canvas, Point, Rect};
use crate::color;

/// Places a rectangle of data on a frame of the page.
#[derive(Clone, Copy)]
pub struct View {
    pub data: Rect,
    pub frame: Rect,
    pub y_up: bool,
}

impl View {
    /// The largest view within `room`, and in its middle, in which a unit is as wide as it is high.
    pub fn fitted(data: Rect, room: Rect, y_up: bool) -> Self {
        let scale = (room.size()[0] / data.size()[0]).min(room.size()[1] / data.size()[1]);
        let size = data.size().map(|side| side * scale);
        let min = [0, 1].map(|axis| room.min[axis] + (room.size()[axis] - size[axis]) / 2.0);
        Self { data, frame: Rect { min, max: [min[0] + size[0], min[1] + size[1]] }, y_up }
    }

    pub fn point(&self, [x, y]: Point) -> Point {
        let ([dx, dy], Self { data, frame, .. }) = (self.scale(), self);
        let down = if self.y_up { data.max[1] - y } else { y - data.min[1] };
        [frame.min[0] + (x - data.min[0]) * dx, frame.min[1] + down * dy]
    }

    pub fn rect(&self, a: Point, b: Point) -> Rect {
        Rect::between(self.point(a), self.point(b))
    }

    /// The parts of a line of data that are in view, on the page. Points nearer than half a pixel
    /// to the one before are left out.
    pub fn clipped(&self, line: &[Point]) -> Vec<Vec<Point>> {
        let (mut parts, mut reached) = (Vec::<Vec<Point>>::new(), None);
        for [from, to] in line.windows(2).filter_map(|pair| self.data.clip(pair[0], pair[1])) {
            if reached.replace(to) != Some(from) {
                parts.push(vec![self.point(from); 2]);
            }
            let (part, [x, y]) = (parts.last_mut().expect("one was pushed"), self.point(to));
            let before = part[part.len() - 2];
            if part
                .last()
                .is_some_and(|last| (last[0] - before[0]).hypot(last[1] - before[1]) < 0.5)
            {
                part.pop();
            }
            part.push([x, y]);
        }
        parts
    }

    /// The pixels to a unit of data, on each axis.
    pub fn scale(&self) -> Point {
        [0, 1].map(|axis| self.frame.size()[axis] / self.data.size()[axis])
    }
}

/// The longer side of the area that the panels share.
pub const AREA: f64 = 1024.0;
const MIN_WIDTH: f64 = 720.0;
const MARGIN: f64 = 48.0;
const CAPTION: f64 = 128.0;
const HEADING: f64 = 36.0;

/// A title and a note, over a grid of equal panels.
pub struct Page {
    pub title: String,
    note: String,
    panel: Point,
    /// One for each panel, or none if there is only one.
    headings: Vec<String>,
    columns: usize,
    /// The height that is kept free below the panels.
    footer: f64,
}

impl Page {
    /// One panel, as large as fits, for this many square cells.
    pub fn of_cells(title: String, note: String, cells: Point) -> Self {
        let step = AREA / cells[0].max(cells[1]);
        // Steps of whole pixels keep a fine curve free of moiré.
        let step = if step >= 2.0 { step.floor().min(AREA / 4.0) } else { step };
        Self {
            title,
            note,
            panel: cells.map(|count| count * step),
            headings: Vec::new(),
            columns: 1,
            footer: 0.0,
        }
    }

    /// A panel of the given size under each heading.
    pub fn of_panels(title: String, note: String, panel: Point, headings: Vec<String>) -> Self {
        let panels = headings.len().max(1);
        let columns = if panels <= 3 { panels } else { (panels - 1).isqrt() + 1 };
        Self { title, note, panel, headings, columns, footer: 0.0 }
    }

    pub fn in_columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    pub fn with_footer(self, footer: f64) -> Self {
        Self { footer, ..self }
    }

    /// The room below the panels, between the margins.
    pub fn footer(&self) -> Rect {
        let [width, height] = self.size();
        Rect { min: [MARGIN, height - self.footer], max: [width - MARGIN, height] }
    }

    pub fn panel(&self, index: usize) -> Rect {
        let [columns, _] = self.grid();
        let [column, row] = [index % columns, index / columns].map(|place| place as f64);
        let ([across, down], [width, height]) = (self.pitch(), self.panel);
        let left = ((self.size()[0] - columns as f64 * across + MARGIN) / 2.0).floor();
        let min = [left + column * across, CAPTION + self.heading_height() + row * down];
        Rect { min, max: [min[0] + width, min[1] + height] }
    }

    pub(super) fn size(&self) -> Point {
        let [width, height] = [0, 1].map(|axis| self.grid()[axis] as f64 * self.pitch()[axis]);
        [(width + MARGIN).max(MIN_WIDTH).ceil(), (CAPTION + height + self.footer).ceil()]
    }

    pub(super) fn caption(&self, canvas: &mut dyn Canvas) {
        let mut write = |text: &str, at, size: f64, room: f64, color| {
            canvas.fit(text, at, size, room, Anchor::Start, color);
        };
        let room = self.size()[0] - 2.0 * MARGIN;
        write(&self.title, [MARGIN, 52.0], 30.0, room, color::INK);
        write(&self.note, [MARGIN, 92.0], 19.0, room, color::MUTED);
        for (index, heading) in self.headings.iter().enumerate().filter(|(_, h)| !h.is_empty()) {
            let [x, y] = self.panel(index).min;
            write(heading, [x, y - HEADING / 2.0], 21.0, self.panel[0], color::INK);
        }
    }

    /// The columns and rows.
    fn grid(&self) -> [usize; 2] {
        [self.columns, self.headings.len().max(1).div_ceil(self.columns)]
    }

    fn pitch(&self) -> Point {
        [self.panel[0] + MARGIN, self.panel[1] + MARGIN + self.heading_height()]
    }

    fn heading_height(&self) -> f64 {
        if self.headings.is_empty() { 0.0 } else { HEADING }
    }
}
