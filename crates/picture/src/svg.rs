//! A canvas that writes SVG.

use quick_xml::Writer;
use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};

use crate::canvas::{Anchor, Canvas, Point, Rect, Stroke};
use crate::color::{Color, PAPER};
use crate::font::{BASELINE, printable};

/// A viewer that does not animate shows the finished picture.
const ANIMATION: &str = "
@keyframes draw { from { stroke-dashoffset: 1; visibility: hidden } }
@media not (prefers-reduced-motion) {
  [pathLength] { stroke-dasharray: 1 2; animation: draw linear backwards }
}
";

pub struct Svg {
    xml: Writer<Vec<u8>>,
    is_animated: bool,
}

/// An opening tag, as it is built.
struct Tag(BytesStart<'static>);

impl Tag {
    fn new(name: &'static str) -> Self {
        Self(BytesStart::new(name))
    }

    fn with(mut self, attribute: &str, value: impl ToString) -> Self {
        self.0.push_attribute((attribute, value.to_string().as_str()));
        self
    }

    fn lengths<const N: usize>(self, attributes: [&str; N], values: [f64; N]) -> Self {
        attributes.iter().zip(values).fold(self, |tag, (name, value)| tag.with(name, round(value)))
    }

    fn paint(self, attribute: &str, Color { rgb: [red, green, blue], opacity }: Color) -> Self {
        let tag = self.with(attribute, format!("#{red:02x}{green:02x}{blue:02x}"));
        if opacity < 1.0 { tag.with(&format!("{attribute}-opacity"), opacity) } else { tag }
    }
}

impl Svg {
    pub fn new(size @ [width, height]: Point, title: &str) -> Self {
        let xml = Writer::new_with_indent(Vec::new(), b' ', 0);
        let mut svg = Self { xml, is_animated: false };
        let root = Tag::new("svg")
            .with("xmlns", "http://www.w3.org/2000/svg")
            .lengths(["width", "height"], size)
            .with("viewBox", format!("0 0 {width} {height}"))
            .with("role", "img")
            .with("stroke-linecap", "round")
            .with("stroke-linejoin", "round")
            .with("font-family", "DejaVu Sans, Verdana, sans-serif");
        svg.write(Event::Start(root.0));
        svg.enclose(Tag::new("title"), &String::from_iter(printable(title)));
        svg.fill(Rect { min: [0.0; 2], max: size }, PAPER);
        svg
    }

    pub fn finish(mut self) -> Vec<u8> {
        if self.is_animated {
            self.enclose(Tag::new("style"), ANIMATION);
        }
        self.write(Event::End(BytesEnd::new("svg")));
        self.xml.into_inner()
    }

    fn write(&mut self, event: Event) {
        self.xml.write_event(event).expect("writing to memory does not fail");
    }

    fn shape(&mut self, tag: Tag) {
        self.write(Event::Empty(tag.0));
    }

    fn enclose(&mut self, Tag(tag): Tag, text: &str) {
        self.write(Event::Start(tag.borrow()));
        self.write(Event::Text(BytesText::new(text)));
        self.write(Event::End(tag.to_end()));
    }
}

impl Canvas for Svg {
    fn fill(&mut self, rect: Rect, color: Color) {
        let tag = Tag::new("rect").lengths(["x", "y"], rect.min);
        let tag = tag.lengths(["width", "height"], rect.size()).paint("fill", color);
        // Crisp edges leave no seam between rectangles that touch.
        self.shape(tag.with("shape-rendering", "crispEdges"));
    }

    fn dot(&mut self, [x, y]: Point, radius: f64, color: Color) {
        let circle = Tag::new("circle").lengths(["cx", "cy", "r"], [x, y, radius]);
        self.shape(circle.paint("fill", color));
    }

    /// As lines of no length, which are a fifth as long as circles.
    fn dots(&mut self, centers: &[Point], radius: f64, color: Color) {
        let data = String::from_iter(centers.iter().map(|&center| path_data(&[center; 2])));
        let path = Tag::new("path").with("d", data).lengths(["stroke-width"], [2.0 * radius]);
        self.shape(path.paint("stroke", color));
    }

    fn strokes(&mut self, width: f64, strokes: &mut dyn Iterator<Item = Stroke>) {
        let Tag(group) = Tag::new("g").with("fill", "none").lengths(["stroke-width"], [width]);
        self.write(Event::Start(group.borrow()));
        for Stroke { points, color, during } in strokes {
            let mut path = Tag::new("path").with("d", path_data(&points)).paint("stroke", color);
            if let Some([start, end]) = during {
                self.is_animated = true;
                let timing =
                    format!("animation-delay:{start:.4}s;animation-duration:{:.4}s", end - start);
                path = path.with("pathLength", 1).with("style", timing);
            }
            self.shape(path);
        }
        self.write(Event::End(group.to_end()));
    }

    fn text(&mut self, text: &str, [x, y]: Point, size: f64, anchor: Anchor, color: Color) {
        let tag = Tag::new("text").lengths(["x", "y", "font-size"], [x, y + BASELINE * size, size]);
        let tag = match anchor {
            Anchor::Start => tag,
            Anchor::Middle => tag.with("text-anchor", "middle"),
            Anchor::End => tag.with("text-anchor", "end"),
            Anchor::Upright => tag
                .with("text-anchor", "middle")
                .with("transform", format!("rotate(-90 {} {})", round(x), round(y))),
        };
        self.enclose(tag.paint("fill", color), &String::from_iter(printable(text)));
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
