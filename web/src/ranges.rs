//! The Ranges view: a shape on a grid, and the ranges that cover it on each curve.

use curvefold::internal::CurveKind;
use curvefold::{Curve, KeyRange, Shape};
use curvefold_base::words::count;
use curvefold_picture::cover::{self, Query};
use curvefold_picture::{Canvas, Point, color};
use curvefold_shapes::predicate::{Column, Dialect};
use curvefold_shapes::{StoredRange, read_polygons, typed};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::message::{Message, Result, check_length, within};
use crate::screen::{Painter, Screen, placement};

/// Keys then have 62 bits, which every database can compare.
const MAX_ORDER: u32 = 31;
const MAX_CAP: u32 = 256;
/// It bounds the time for a cover, which the page waits for.
const MAX_TEXT: usize = 4000;
/// Of a cover with more cells than this, so many are tried against a circle or a polygon.
const TRIED_CELLS: u64 = 8192;
/// A polygon with more corners than this has no handles.
const MAX_HANDLES: usize = 64;

#[wasm_bindgen]
pub struct Selection {
    order: u32,
    area: Area,
}

enum Area {
    Box([Vec<u64>; 2]),
    /// With its centre and radius.
    Circle(Shape, Vec<f64>),
    Polygon(Shape),
}

#[wasm_bindgen]
impl Selection {
    /// `text` is as the command's flag of the name `shape` takes it.
    #[wasm_bindgen(constructor)]
    pub fn new(shape: &str, text: &str, order: u32) -> Result<Self> {
        let order = within("the order", order, 1, MAX_ORDER)?;
        check_length(text, MAX_TEXT)?;
        let (area, axes) = match shape {
            "box" => {
                let (lo, hi) = typed::corners(typed::cell_intervals(text)?, &[])?;
                let axes = lo.len();
                (Area::Box([lo, hi]), axes)
            }
            "circle" => {
                let (circle, axes) = typed::circle(text)?;
                (Area::Circle(circle, typed::numbers(text).unwrap_or_default()), axes)
            }
            _ => (Area::Polygon(read_polygons(text)?), 2),
        };
        if axes != 2 {
            return Err(Message(format!("this page draws shapes of 2 axes, not of {axes}")));
        }
        // What the library refuses is then known before any painting.
        area.ranges(CurveKind::Hilbert.cube(2, Some(order))?, 1)?;
        Ok(Self { order, area })
    }

    /// The points that can be dragged, as x and y in turn: a box's two corner cells, a circle's
    /// centre and a point on its rim, or the corners of a plain polygon.
    pub fn handles(&self) -> Vec<f64> {
        self.area.handles().concat()
    }

    /// Paints one curve's cover. Gives the placement, the ranges and what they cost. JSON.
    pub fn paint(&self, painter: &Painter, curve: &str, cap: u32) -> Result<String> {
        let kind = CurveKind::named(curve).unwrap_or_default();
        let curve = kind.cube(2, Some(self.order))?;
        let ranges = self.area.ranges(curve, within("the cap", cap, 1, MAX_CAP)? as usize)?;

        let mut screen = Screen::new(painter);
        let room = screen.room;
        let view = cover::paint_whole(&mut screen, room, curve, &self.outline(), &ranges)?;
        for handle in self.area.handles() {
            let at = view.point(handle.map(|at| at + 0.5));
            screen.dot(at, 7.0, color::INK);
            screen.dot(at, 4.0, color::PAPER);
        }

        let stored = Vec::from_iter(ranges.iter().map(|&range| StoredRange::from(range)));
        let ends = |range: &KeyRange<u128>| [range.start(), range.end()].map(|key| key.to_string());
        let report = json!({
            "placement": placement(&view),
            "summary": self.summary(curve, &ranges)?,
            "ranges": Vec::from_iter(ranges.iter().map(ends)),
            "sql": Column::new("key", Dialect::Standard)?.in_any_of(&stored).to_string(),
            "command": format!(
                "curvefold ranges {} --bits {} --curve {} --max-ranges {cap} --format sql",
                self.area.flag(),
                self.order,
                kind.name()
            ),
        });
        Ok(report.to_string())
    }
}

impl Selection {
    fn outline(&self) -> Query {
        match &self.area {
            Area::Box([lo, hi]) => Query::Boxes(vec![[(lo[0], hi[0]), (lo[1], hi[1])]]),
            Area::Circle(shape, _) | Area::Polygon(shape) => {
                let mut lines = shape.trace([(0.0, f64::from(self.order).exp2()); 2], false);
                // A cell's coordinates name its centre.
                lines.iter_mut().flatten().flatten().for_each(|at| *at += 0.5);
                Query::Shape(lines)
            }
        }
    }

    fn summary(&self, curve: Curve, ranges: &[KeyRange<u128>]) -> Result<String> {
        let read: u64 = ranges.iter().map(keys_in).sum();
        let (tried, wasted) = match &self.area {
            _ if read == 0 => return Ok("The shape holds no cell of the grid.".into()),
            Area::Box([lo, hi]) => (read, read - (hi[0] - lo[0] + 1) * (hi[1] - lo[1] + 1)),
            Area::Circle(shape, _) | Area::Polygon(shape) => sample(curve, ranges, read, shape)?,
        };
        let percent = 100.0 * wasted as f64 / tried as f64;
        let waste = match tried == read {
            true if wasted == 0 => "None is wasted".into(),
            true => format!("The waste is {}, or {percent:.1}%", count(wasted, "cell")),
            false => format!("The waste is about {percent:.0}%"),
        };
        let verb = if ranges.len() == 1 { "holds" } else { "hold" };
        Ok(format!(
            "{} {verb} {}. {waste}.",
            count(ranges.len() as u64, "range"),
            count(read, "cell")
        ))
    }
}

/// Tries one cell from each of many equal stretches of the `read` keys of a cover. Gives the number
/// that were tried, and of those the number outside the shape.
fn sample(curve: Curve, ranges: &[KeyRange<u128>], read: u64, shape: &Shape) -> Result<(u64, u64)> {
    const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;
    let tried = read.min(TRIED_CELLS);
    let (mut ranges, mut passed, mut outside) = (ranges, 0, 0);
    for index in 0..tried {
        let [from, to] = [index, index + 1]
            .map(|at| (u128::from(at) * u128::from(read) / u128::from(tried)) as u64);
        // A fixed place in each stretch would fall in step with the curve's quarters.
        let place = from + ((index as f64 * GOLDEN_SECTION).fract() * (to - from) as f64) as u64;
        while place - passed >= keys_in(&ranges[0]) {
            passed += keys_in(&ranges[0]);
            ranges = &ranges[1..];
        }
        let mut cell = [0u32; 2];
        curve.decode(ranges[0].start() + u128::from(place - passed), &mut cell)?;
        outside += u64::from(!shape.holds(cell.map(f64::from)));
    }
    Ok((tried, outside))
}

impl Area {
    fn ranges(&self, curve: Curve, cap: usize) -> Result<Vec<KeyRange<u128>>> {
        Ok(match self {
            Self::Box([lo, hi]) => curve.region(lo, hi, &[])?.ranges(cap)?,
            Self::Circle(shape, _) | Self::Polygon(shape) => curve.cover(shape, cap)?,
        })
    }

    fn handles(&self) -> Vec<Point> {
        match self {
            Self::Box(corners) => corners.iter().map(|at| [at[0] as f64, at[1] as f64]).collect(),
            Self::Circle(_, numbers) => {
                vec![[numbers[0], numbers[1]], [numbers[0] + numbers[2], numbers[1]]]
            }
            Self::Polygon(shape) => match &shape.polygons().unwrap_or_default().concat()[..] {
                [[corners @ .., _]] if corners.len() <= MAX_HANDLES => corners.to_vec(),
                _ => Vec::new(),
            },
        }
    }

    /// From the numbers and never from the typed text, as it is meant for a shell.
    fn flag(&self) -> String {
        match self {
            Self::Box([lo, hi]) => format!("--box {}:{},{}:{}", lo[0], hi[0], lo[1], hi[1]),
            Self::Circle(_, at) => format!("--circle {},{},{}", at[0], at[1], at[2]),
            Self::Polygon(_) => "--polygon polygon.wkt".into(),
        }
    }
}

fn keys_in(range: &KeyRange<u128>) -> u64 {
    (range.end() - range.start() + 1) as u64
}
