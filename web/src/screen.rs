//! A canvas that paints through the page's `Painter`.

use curvefold_picture::color::Color;
use curvefold_picture::pen::{ANIMATION_SECONDS, between};
use curvefold_picture::{Anchor, Canvas, Point, Rect, Stroke, View};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// See page/painter.js.
    pub type Painter;
    #[wasm_bindgen(method, getter)]
    fn width(this: &Painter) -> f64;
    #[wasm_bindgen(method, getter)]
    fn height(this: &Painter) -> f64;
    #[wasm_bindgen(method, getter, js_name = isDark)]
    fn is_dark(this: &Painter) -> bool;
    #[wasm_bindgen(method)]
    fn fill(this: &Painter, left: f64, top: f64, right: f64, bottom: f64, color: &str);
    #[wasm_bindgen(method)]
    fn dot(this: &Painter, x: f64, y: f64, radius: f64, color: &str);
    #[wasm_bindgen(method)]
    fn line(this: &Painter, points: &[f64], width: f64, color: &str);
    #[wasm_bindgen(method)]
    fn text(this: &Painter, text: &str, x: f64, y: f64, size: f64, anchor: &str, color: &str);
    #[wasm_bindgen(method)]
    fn clip(this: &Painter, left: f64, top: f64, right: f64, bottom: f64);
    #[wasm_bindgen(method)]
    fn unclip(this: &Painter);
}

/// What white becomes in dark mode. It is `--paper` in page/style.css.
const DARK_PAPER: [u8; 3] = [0x16, 0x1a, 0x22];

pub struct Screen<'a> {
    painter: &'a Painter,
    is_dark: bool,
    pub room: Rect,
    /// How far an animated path has come.
    seconds: f64,
}

impl<'a> Screen<'a> {
    pub fn new(painter: &'a Painter) -> Self {
        let room = Rect { min: [0.0; 2], max: [painter.width(), painter.height()] };
        Self { painter, is_dark: painter.is_dark(), room, seconds: ANIMATION_SECONDS }
    }

    /// Shows animated paths only as far as this share of their length.
    pub fn stopped_at(self, share: f64) -> Self {
        Self { seconds: share * ANIMATION_SECONDS, ..self }
    }

    pub fn clipped<T>(&mut self, Rect { min, max }: Rect, paint: impl FnOnce(&mut Self) -> T) -> T {
        self.painter.clip(min[0], min[1], max[0], max[1]);
        let result = paint(self);
        self.painter.unclip();
        result
    }

    /// In dark mode, light and dark change places and the hue stays.
    fn css(&self, Color { mut rgb, opacity }: Color) -> String {
        if self.is_dark {
            let [r, g, b] = rgb.map(i32::from);
            let shift = 255 - r.max(g).max(b) - r.min(g).min(b);
            rgb = std::array::from_fn(|channel| {
                let floor = i32::from(DARK_PAPER[channel]);
                (floor + (i32::from(rgb[channel]) + shift) * (255 - floor) / 255) as u8
            });
        }
        format!("rgb({} {} {} / {opacity})", rgb[0], rgb[1], rgb[2])
    }
}

/// For the page to turn a pixel into a point of the view's data, and back.
pub fn placement(view: &View) -> Value {
    let [x, y] = view.scale();
    json!({ "origin": view.point([0.0; 2]), "scale": [x, if view.y_up { -y } else { y }] })
}

/// Keeps this share of a line's steps.
fn shorten(points: &mut Vec<Point>, share: f64) {
    let reached = share * (points.len() - 1) as f64;
    let step = reached as usize;
    let end = between(points[step], points[step + 1], reached.fract());
    points.splice(step + 1.., [end]);
}

impl Canvas for Screen<'_> {
    fn fill(&mut self, Rect { min, max }: Rect, color: Color) {
        self.painter.fill(min[0], min[1], max[0], max[1], &self.css(color));
    }

    fn dot(&mut self, [x, y]: Point, radius: f64, color: Color) {
        self.painter.dot(x, y, radius, &self.css(color));
    }

    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>) {
        // A browser holds points as 32-bit floats, which would bend a line that comes from far away.
        let near = self.room.grown(width);
        let near = View { data: near, frame: near, y_up: false };
        for Stroke { mut points, color, during } in strokes {
            match during {
                Some([start, _]) if self.seconds <= start => break,
                Some([start, end]) if self.seconds < end => {
                    shorten(&mut points, (self.seconds - start) / (end - start));
                }
                _ => {}
            }
            let is_near = points.iter().all(|&at| near.data.meets(Rect { min: at, max: at }));
            for part in if is_near { vec![points] } else { near.clipped(&points) } {
                self.painter.line(part.as_flattened(), width, &self.css(color));
            }
        }
    }

    fn text(&mut self, text: &str, [x, y]: Point, size: f64, anchor: Anchor, color: Color) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "center",
            Anchor::End => "end",
            Anchor::Upright => "upright",
        };
        self.painter.text(text, x, y, size, anchor, &self.css(color));
    }
}
