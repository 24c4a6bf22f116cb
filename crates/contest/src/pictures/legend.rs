//! Says what the lines and shades of a picture stand for.

use curvefold_picture::color::{self, Color};
use curvefold_picture::{Anchor, Canvas, Rect, text_width};

const TEXT: f64 = 14.0;
const LINE: f64 = 22.0;
/// The room for a swatch, before its text.
const SWATCH: f64 = 42.0;

pub struct Entry {
    /// Lines of these widths and colours, one over another.
    pub swatch: Vec<(f64, Color)>,
    pub text: String,
}

pub struct Legend {
    entries: Vec<Entry>,
    columns: usize,
}

impl Legend {
    /// In as many columns as fit. If that takes more than `most_lines`, the last entries are cut.
    pub fn new(mut entries: Vec<Entry>, width: f64, most_lines: usize) -> Self {
        let widths = entries.iter().map(|entry| text_width(&entry.text, TEXT));
        let columns = ((width / (SWATCH + widths.fold(0.0, f64::max) + TEXT)) as usize).max(1);
        if entries.len() > columns * most_lines {
            let cut = entries.drain(columns * most_lines - 1..).len();
            entries.push(Entry { swatch: Vec::new(), text: format!("and {cut} more") });
        }
        Self { entries, columns }
    }

    pub fn lines_within(height: f64) -> usize {
        ((height / LINE) as usize).max(1)
    }

    pub fn height_of(lines: usize) -> f64 {
        (lines as f64 + 0.5) * LINE
    }

    pub fn draw(&self, canvas: &mut dyn Canvas, room: Rect) {
        let width = room.size()[0] / self.columns as f64;
        for (index, Entry { swatch, text }) in self.entries.iter().enumerate() {
            let x = room.min[0] + (index / self.lines()) as f64 * width;
            let y = room.min[1] + ((index % self.lines()) as f64 + 0.5) * LINE;
            for &(width, color) in swatch {
                canvas.line(&[[x + 10.0, y], [x + SWATCH - 16.0, y]], width, color);
            }
            canvas.fit(text, [x + SWATCH, y], TEXT, width - SWATCH, Anchor::Start, color::INK);
        }
    }

    pub fn lines(&self) -> usize {
        self.entries.len().div_ceil(self.columns)
    }
}
