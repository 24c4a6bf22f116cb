//! A canvas of pixels, saved as PNG.

use ab_glyph::{Font, GlyphId, OutlineCurve};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Transform};

use crate::canvas::{Anchor, Canvas, Point, Rect, Stroke};
use crate::color::{Color, PAPER};
use crate::font::{BASELINE, FONT, ems, glyphs, text_width};

/// Pixels to a unit of the page, for sharp screens and projectors.
const DENSITY: f64 = 2.0;
/// A line is stroked this many points at a time. The time to fill an outline grows faster than its
/// length.
const PIECE: usize = 64;
/// A line of at most this many pixels across has joints too small to look round.
const THIN: f32 = 5.0;

pub struct Raster {
    pixmap: Pixmap,
}

impl Raster {
    pub fn new(size: Point) -> Self {
        let [width, height] = pixels(size).map(|length| length as u32);
        let mut pixmap = Pixmap::new(width, height).expect("a page has an area");
        pixmap.fill(ink(PAPER));
        Self { pixmap }
    }

    pub fn finish(self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.pixmap.width(), self.pixmap.height());
        // The paper is opaque, so premultiplied colours are the plain ones.
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixmap.data())?;
        writer.finish()?;
        Ok(file)
    }

    fn fill_path(&mut self, path: Option<Path>, color: Color, transform: Transform) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, &paint(color), FillRule::Winding, transform, None);
        }
    }
}

impl Canvas for Raster {
    fn fill(&mut self, Rect { min, max }: Rect, color: Color) {
        // Whole pixels leave no seam between rectangles that touch.
        let [[left, top], [right, bottom]] = [min, max].map(|at| pixels(at).map(f32::round));
        let rect = tiny_skia::Rect::from_ltrb(left, top, right, bottom);
        if let Some(rect) = rect.filter(|_| left < right && top < bottom) {
            self.pixmap.fill_rect(rect, &paint(color), Transform::identity(), None);
        }
    }

    fn dot(&mut self, center: Point, radius: f64, color: Color) {
        let [x, y] = pixels(center);
        let circle = PathBuilder::from_circle(x, y, (radius * DENSITY) as f32);
        self.fill_path(circle, color, Transform::identity());
    }

    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>) {
        let width = (width * DENSITY) as f32;
        let line_join = if width <= THIN { LineJoin::Bevel } else { LineJoin::Round };
        let pen =
            tiny_skia::Stroke { width, line_join, line_cap: LineCap::Round, ..Default::default() };
        for Stroke { points, color, .. } in strokes {
            let points = visible_points(&points);
            for start in (1..points.len()).step_by(PIECE) {
                let mut path = PathBuilder::new();
                path.move_to(points[start - 1][0], points[start - 1][1]);
                points[start..].iter().take(PIECE).for_each(|&[x, y]| path.line_to(x, y));
                let outline = path.finish().and_then(|path| path.stroke(&pen, 1.0));
                self.fill_path(outline, color, Transform::identity());
            }
        }
    }

    fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor, color: Color) {
        let (share_before, degrees) = match anchor {
            Anchor::Start => (0.0, 0.0),
            Anchor::Middle => (0.5, 0.0),
            Anchor::End => (1.0, 0.0),
            Anchor::Upright => (0.5, -90.0),
        };
        let [x, y] = pixels(at);
        let line = Transform::from_rotate(degrees).post_translate(x.round(), y.round());
        let scale = (size * DENSITY * ems(1.0)) as f32;
        let mut pen = -share_before * text_width(text, size);
        for (glyph, advance) in glyphs(text) {
            let [x, y] = pixels([pen, BASELINE * size]);
            let place = line.pre_translate(x, y.round()).pre_scale(scale, -scale);
            self.fill_path(outline(glyph), color, place);
            pen += advance * size;
        }
    }
}

fn pixels(point: Point) -> [f32; 2] {
    point.map(|length| (length * DENSITY) as f32)
}

/// Leaves out the points within a pixel of the one before, so the work follows the picture's size.
fn visible_points(points: &[Point]) -> Vec<[f32; 2]> {
    let Some((last, rest)) = points.split_last() else { return Vec::new() };
    let mut visible = Vec::from_iter(rest.iter().copied().map(pixels));
    visible.dedup_by(|a, b| (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) < 1.0);
    visible.push(pixels(*last));
    visible
}

fn ink(Color { rgb: [red, green, blue], opacity }: Color) -> tiny_skia::Color {
    let mut color = tiny_skia::Color::from_rgba8(red, green, blue, u8::MAX);
    color.set_alpha(opacity);
    color
}

fn paint(color: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(ink(color));
    paint
}

/// In the font's units, with y growing upwards. A space has none.
fn outline(glyph: GlyphId) -> Option<Path> {
    use OutlineCurve::{Cubic, Line, Quad};
    let mut path = PathBuilder::new();
    for curve in FONT.outline(glyph)?.curves {
        let (Line(from, ..) | Quad(from, ..) | Cubic(from, ..)) = curve;
        if path.last_point() != Some(tiny_skia::Point::from_xy(from.x, from.y)) {
            path.move_to(from.x, from.y);
        }
        match curve {
            Line(_, to) => path.line_to(to.x, to.y),
            Quad(_, a, to) => path.quad_to(a.x, a.y, to.x, to.y),
            Cubic(_, a, b, to) => path.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
        }
    }
    path.finish()
}
