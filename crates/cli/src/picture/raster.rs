//! A canvas of pixels.
//!
//! A round-ended line is the points near a segment, so a pixel's distance gives its coverage. That
//! needs no outline of the path, and draws millions of steps in the memory of the picture.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, point};

use super::color::{Color, PAPER, mix};
use super::{Anchor, BASELINE, Canvas, Point, Rect, Stroke, png, printable};

/// Pixels to a unit of the page, for sharp screens and projectors.
const DENSITY: f64 = 2.0;

static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is valid")
});

pub struct Raster {
    size: [usize; 2],
    pixels: Vec<[u8; 3]>,
    /// The colour and opacity of the strokes in hand. They reach the pixels all at once, so that
    /// soft edges do not darken where segments overlap.
    wet: Vec<([u8; 3], u8)>,
    /// The places in `wet` that are in use.
    touched: Vec<u32>,
}

impl Raster {
    pub fn new(size: Point) -> Self {
        let size = size.map(|length| (length * DENSITY) as usize);
        let area = size[0] * size[1];
        Self { size, pixels: vec![PAPER.rgb; area], wet: vec![([0; 3], 0); area], touched: vec![] }
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        png::encode(&self.pixels, self.size[0])
    }

    /// The pixels on an axis whose centres lie from `from` to `to`.
    fn span(&self, axis: usize, from: f64, to: f64) -> Range<usize> {
        (from + 0.5) as usize..self.size[axis].min((to + 0.5) as usize)
    }

    fn blend(&mut self, index: usize, rgb: [u8; 3], opacity: f32) {
        self.pixels[index] = mix(self.pixels[index], rgb, opacity);
    }

    fn segment(&mut self, [ax, ay]: Point, [bx, by]: Point, radius: f64, color: Color) {
        let (dx, dy, reach) = (bx - ax, by - ay, radius + 0.5);
        let length_squared = (dx * dx + dy * dy).max(f64::MIN_POSITIVE);
        for row in self.span(1, ay.min(by) - reach, ay.max(by) + reach) {
            for column in self.span(0, ax.min(bx) - reach, ax.max(bx) + reach) {
                let (x, y) = (column as f64 + 0.5 - ax, row as f64 + 0.5 - ay);
                let nearest = ((x * dx + y * dy) / length_squared).clamp(0.0, 1.0);
                let (x, y) = (x - nearest * dx, y - nearest * dy);
                let coverage = (reach - (x * x + y * y).sqrt()).min(1.0) as f32;
                let opacity = (coverage * color.opacity * 255.0) as u8;
                if opacity == 0 {
                    continue;
                }
                let index = row * self.size[0] + column;
                let (under, before) = self.wet[index];
                if before == 0 {
                    self.touched.push(index as u32);
                }
                let after = opacity.max(before);
                let share = f32::from(opacity) / f32::from(after);
                self.wet[index] = (mix(under, color.rgb, share), after);
            }
        }
    }
}

impl Canvas for Raster {
    fn fill(&mut self, Rect { min, max }: Rect, color: Color) {
        for row in self.span(1, min[1] * DENSITY, max[1] * DENSITY) {
            for column in self.span(0, min[0] * DENSITY, max[0] * DENSITY) {
                self.blend(row * self.size[0] + column, color.rgb, color.opacity);
            }
        }
    }

    fn dot(&mut self, center: Point, radius: f64, color: Color) {
        self.line(&[center, center], 2.0 * radius, color);
    }

    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>) {
        for Stroke { points, color, .. } in strokes {
            for pair in points.windows(2) {
                let [a, b] = [pair[0], pair[1]].map(|[x, y]| [x * DENSITY, y * DENSITY]);
                self.segment(a, b, width * DENSITY / 2.0, color);
            }
        }
        while let Some(index) = self.touched.pop() {
            let (rgb, opacity) = std::mem::take(&mut self.wet[index as usize]);
            self.blend(index as usize, rgb, f32::from(opacity) / 255.0);
        }
    }

    fn text(&mut self, text: &str, [x, y]: Point, size: f64, anchor: Anchor, color: Color) {
        let mut pen = match anchor {
            Anchor::Start => x,
            Anchor::Middle => x - text_width(text, size) / 2.0,
        };
        let baseline = ((y + BASELINE * size) * DENSITY).round() as f32;
        let height = (size * DENSITY * ems(FONT.height_unscaled())) as f32;
        for (glyph, advance) in glyphs(text) {
            let position = point((pen * DENSITY) as f32, baseline);
            pen += advance * size;
            let glyph = glyph.with_scale_and_position(height, position);
            let Some(outline) = FONT.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|column, row, coverage| {
                let [x, y] = [corner.x + column as f32, corner.y + row as f32];
                let [width, height] = self.size;
                if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
                    let index = y as usize * width + x as usize;
                    self.blend(index, color.rgb, color.opacity * coverage.min(1.0));
                }
            });
        }
    }
}

/// The width in a PNG, which the fonts that an SVG asks for come close to.
pub fn text_width(text: &str, size: f64) -> f64 {
    glyphs(text).map(|(_, advance)| advance * size).sum()
}

/// Each glyph, with its advance as a share of the font's size.
fn glyphs(text: &str) -> impl Iterator<Item = (GlyphId, f64)> {
    let glyphs = printable(text).map(|character| FONT.glyph_id(character));
    glyphs.map(|glyph| (glyph, ems(FONT.h_advance_unscaled(glyph))))
}

fn ems(font_units: f32) -> f64 {
    (font_units / FONT.units_per_em().expect("the embedded font has a size")).into()
}
