//! A canvas that writes SVG.

use super::color::{Color, PAPER};
use super::{Anchor, BASELINE, Canvas, Point, Rect, Stroke, printable};

/// A viewer that does not animate shows the finished picture.
const ANIMATION: &str = "<style>
@keyframes draw { from { stroke-dashoffset: 1; visibility: hidden } }
@media not (prefers-reduced-motion) {
  [pathLength] { stroke-dasharray: 1 2; animation: draw linear backwards }
}
</style>
";

pub struct Svg {
    text: String,
    is_animated: bool,
}

impl Svg {
    pub fn new([width, height]: Point, title: &str) -> Self {
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" stroke-linecap=\"round\" \
             stroke-linejoin=\"round\" font-family=\"'DejaVu Sans', Verdana, sans-serif\">\n\
             <title>{}</title>\n",
            escape(title)
        );
        let mut svg = Self { text, is_animated: false };
        svg.fill(Rect { min: [0.0; 2], max: [width, height] }, PAPER);
        svg
    }

    pub fn finish(self) -> Vec<u8> {
        (self.text + if self.is_animated { ANIMATION } else { "" } + "</svg>\n").into_bytes()
    }
}

impl Canvas for Svg {
    fn fill(&mut self, rect: Rect, color: Color) {
        let ([x, y], [width, height]) = (rect.min.map(round), rect.size().map(round));
        let fill = paint("fill", color);
        // Crisp edges leave no seam between rectangles that touch.
        self.text += &format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" {fill} \
             shape-rendering=\"crispEdges\"/>\n"
        );
    }

    fn dot(&mut self, center: Point, radius: f64, color: Color) {
        let ([x, y], radius, fill) = (center.map(round), round(radius), paint("fill", color));
        self.text += &format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\" {fill}/>\n");
    }

    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>) {
        self.text += &format!("<g fill=\"none\" stroke-width=\"{}\">\n", round(width));
        for Stroke { points, color, during } in strokes {
            let (data, stroke) = (path_data(&points), paint("stroke", color));
            self.text += &format!("<path d=\"{data}\" {stroke}");
            if let Some([start, end]) = during {
                self.is_animated = true;
                self.text += &format!(
                    " pathLength=\"1\" style=\"animation-delay:{start:.4}s;\
                     animation-duration:{:.4}s\"",
                    end - start
                );
            }
            self.text += "/>\n";
        }
        self.text += "</g>\n";
    }

    fn text(&mut self, text: &str, [x, y]: Point, size: f64, anchor: Anchor, color: Color) {
        let [x, y, size] = [x, y + BASELINE * size, size].map(round);
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => " text-anchor=\"middle\"",
        };
        let (fill, text) = (paint("fill", color), escape(text));
        self.text += &format!(
            "<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" {fill}{anchor}>{text}</text>\n"
        );
    }
}

/// Moves are relative, which is short. They join rounded points, so errors do not add up.
fn path_data(points: &[Point]) -> String {
    let Some([x, y]) = points.first().map(|point| point.map(round)) else { return String::new() };
    let moves = points.windows(2).map(|pair| {
        match [0, 1].map(|axis| round(round(pair[1][axis]) - round(pair[0][axis]))) {
            [dx, 0.0] => format!("h{dx}"),
            [0.0, dy] => format!("v{dy}"),
            [dx, dy] => format!("l{dx} {dy}"),
        }
    });
    format!("M{x} {y}{}", moves.collect::<String>())
}

fn round(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn paint(attribute: &str, Color { rgb: [red, green, blue], opacity }: Color) -> String {
    let color = format!("{attribute}=\"#{red:02x}{green:02x}{blue:02x}\"");
    if opacity < 1.0 { format!("{color} {attribute}-opacity=\"{opacity}\"") } else { color }
}

/// For an element's content. No text goes into an attribute.
fn escape(text: &str) -> String {
    let text: String = printable(text).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let name = "a<b> & \"c\" ]]> größe\0\u{ffff}";
        let mut svg = Svg::new([100.0, 100.0], name);
        svg.tag(name, [50.0, 50.0], 10.0);
        let svg = String::from_utf8(svg.finish()).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts = document.descendants().filter(|node| node.is_text());
        let texts: Vec<_> = texts.filter_map(|node| node.text()).filter(|&t| t != "\n").collect();
        assert_eq!(texts, ["a<b> & \"c\" ]]> größe\u{fffd}\u{fffd}"; 2]);
    }
}
