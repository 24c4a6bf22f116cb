//! Pictures, as SVG or PNG.
//!
//! A command opens a [`PictureFile`] before its work, and later paints on the [`Canvas`] that
//! [`PictureFile::save`] lends it. A [`Page`] lays out the caption and one or more panels, and a
//! [`View`] places data in a panel. Lengths are SVG pixels, with y growing downwards.

pub mod color;
pub mod cover;
pub mod curves;
pub mod groups;
mod layout;
mod raster;
mod svg;

use std::io::Write;
use std::path::Path;

use curvefold_table::output_file::OutputFile;

use crate::failure::usage;
use color::Color;
pub use layout::{AREA, Page, Point, Rect, View};
pub use raster::text_width;

/// What a picture is made of. Later shapes cover earlier ones.
pub trait Canvas {
    fn fill(&mut self, rect: Rect, color: Color);
    fn dot(&mut self, center: Point, radius: f64, color: Color);
    /// Lines with round ends and joints. They come one at a time, so a long curve is never held.
    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>);
    /// Any text will do. `at` is halfway up its digits.
    fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor, color: Color);

    fn dots(&mut self, centers: &[Point], radius: f64, color: Color) {
        centers.iter().for_each(|&center| self.dot(center, radius, color));
    }

    /// Text that shrinks, and at last loses its end, to be no wider than `room`.
    fn fit(&mut self, text: &str, at: Point, size: f64, room: f64, anchor: Anchor, color: Color) {
        let size = size * (room / text_width(text, size)).clamp(0.6, 1.0);
        let mut width = 0.0;
        let fits = |character: &char| {
            width += text_width(character.encode_utf8(&mut [0; 4]), size);
            width <= room + 1.0
        };
        let mut kept = String::from_iter(text.chars().take_while(fits));
        if kept.len() < text.len() {
            kept.pop();
            kept.push('…');
        }
        self.text(&kept, at, size, anchor, color);
    }

    fn line(&mut self, points: &[Point], width: f64, color: Color) {
        let stroke = Stroke { points: points.to_vec(), color, during: None };
        self.strokes(width, &mut std::iter::once(stroke));
    }

    fn outline(&mut self, rect: Rect, width: f64, color: Color) {
        self.line(&rect.border(), width, color);
    }

    /// White text on a dark tag, centred on `at`, to be read over anything.
    fn tag(&mut self, text: &str, [x, y]: Point, size: f64) {
        let half = (text_width(text, size) - 0.5 * size).max(0.0) / 2.0;
        self.line(&[[x - half, y], [x + half, y]], 1.5 * size, color::INK);
        self.text(text, [x, y], size, Anchor::Middle, color::PAPER);
    }
}

pub struct Stroke {
    pub points: Vec<Point>,
    pub color: Color,
    /// In an animation, the seconds at which drawing it starts and ends.
    pub during: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and turned to run upwards.
    Upright,
}

/// From the middle of a digit down to the baseline, as a share of the font's size.
const BASELINE: f64 = 0.36;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
}

impl Format {
    /// Refuses a path of more steps than a browser shows with ease, or than the pixels tell apart.
    pub fn check_steps(self, steps: u128) -> Result<(), String> {
        let (name, limit, remedy) = match self {
            Self::Svg => ("an SVG", 18, "; a PNG takes 2^24"),
            Self::Png => ("a PNG", 24, ""),
        };
        if steps <= 1 << limit {
            return Ok(());
        }
        Err(format!("the picture has {steps} steps, but the limit for {name} is 2^{limit}{remedy}"))
    }
}

/// A picture's file, which appears only once it is whole.
pub struct PictureFile {
    file: OutputFile,
    pub format: Format,
}

impl PictureFile {
    pub fn create(path: &Path, force: bool) -> anyhow::Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Format::Svg,
            Some("png") => Format::Png,
            _ => return Err(usage(format!("{} must end in .svg or .png", path.display()))),
        };
        Ok(Self { file: OutputFile::create(path, force)?, format })
    }

    pub fn save(
        mut self,
        page: &Page,
        paint: impl FnOnce(&mut dyn Canvas) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let paint = |canvas: &mut dyn Canvas| paint(canvas).map(|()| page.caption(canvas));
        let bytes = match self.format {
            Format::Svg => {
                let mut svg = svg::Svg::new(page.size(), &page.title);
                paint(&mut svg)?;
                svg.finish()
            }
            Format::Png => {
                let mut raster = raster::Raster::new(page.size());
                paint(&mut raster)?;
                raster.finish()?
            }
        };
        self.file.write_all(&bytes)?;
        Ok(self.file.finish()?)
    }
}

/// A control character has no glyph, and XML forbids most of them even when escaped.
fn printable(text: &str) -> impl Iterator<Item = char> {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().map(move |c| if is_unfit(c) { char::REPLACEMENT_CHARACTER } else { c })
}
