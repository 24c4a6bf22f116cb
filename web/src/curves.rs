//! The Curves view: a curve or a dragon of any size, seen through a camera.

use std::num::IntErrorKind;

use curvefold::Curve;
use curvefold::dragon::Dragon;
use curvefold::internal::CurveKind;
use curvefold_base::words::shortened;
use curvefold_picture::curves::{Board, center, grid, marks};
use curvefold_picture::pen::Pen;
use curvefold_picture::{Axes, Canvas, Point, Rect, View, color, zoom};
use curvefold_shapes::typed;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::message::{Message, Result, within};
use crate::screen::{Painter, Screen, placement};

/// A camera's floats still place a cell of so fine a grid to a fraction of a pixel.
const MAX_ORDER: u32 = 32;

/// The command words these refusals in its table engine, which a browser cannot load. The page's
/// tests compare the two.
const WHOLE: &str = "which is a whole number from 0, written in full";

#[wasm_bindgen]
pub struct Figure(Kind);

enum Kind {
    /// With its size, as the command's messages name it.
    Curve(Curve, String),
    Dragon(Dragon),
}

#[wasm_bindgen]
impl Figure {
    /// `size` is gilbert's, and `order` the other curves' bits or the dragon's generation.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, order: u32, size: &str) -> Result<Self> {
        Ok(Self(match CurveKind::named(name) {
            Some(CurveKind::Gilbert) => {
                let [width, height] = typed::rectangle(size, 1 << MAX_ORDER).map_err(Message)?;
                Kind::Curve(Curve::gilbert(width, height)?, format!("--size {width}x{height}"))
            }
            Some(kind) => {
                let curve = kind.cube(2, Some(within("the order", order, 1, MAX_ORDER)?))?;
                Kind::Curve(curve, format!("2 axes of {order} bits"))
            }
            None => Kind::Dragon(Dragon::new(order, [0, 0], 0)?),
        }))
    }

    /// The least x and y of all of it, and then the greatest.
    pub fn bounds(&self) -> Vec<f64> {
        let Rect { min, max } = self.extent();
        [min, max].concat()
    }

    /// The width and the height that the axes leave of a picture.
    pub fn frame(width: f64, height: f64) -> Vec<f64> {
        Axes::within(Rect { min: [0.0; 2], max: [width, height] }).size().into()
    }

    /// The cell or the vertex at a point of the plane, and its keys or steps. JSON.
    pub fn at(&self, x: f64, y: f64) -> Option<String> {
        let (cell, keys) = match self.0 {
            Kind::Curve(curve, _) => {
                let cell = [x, y].map(|at| at.floor() as i64);
                (cell, vec![curve.encode::<u128>(&cell).ok()?.to_string()])
            }
            Kind::Dragon(dragon) => {
                let vertex = [x, y].map(|at| at.round() as i64);
                (vertex, dragon.steps_at(vertex).map(|step| step.to_string()).collect())
            }
        };
        let cell = format!("{},{}", cell[0], cell[1]);
        (!keys.is_empty()).then(|| json!({ "cell": cell, "keys": keys }).to_string())
    }

    /// The point of the plane that has this key, or step.
    #[wasm_bindgen(js_name = findKey)]
    pub fn find_key(&self, text: &str) -> Result<Vec<f64>> {
        let refusal = |fault: &str| Message(format!("{:?} {fault}", shortened(text.trim())));
        let key = match text.trim().parse::<u128>() {
            Ok(key) => key,
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => u128::MAX,
            Err(_) if text.trim().parse::<f64>().is_err() => {
                return Err(refusal("is not a number"));
            }
            Err(_) => {
                return Err(refusal(&format!("is not a key, {WHOLE}")));
            }
        };
        match &self.0 {
            Kind::Curve(curve, size) if key > curve.last_key() => {
                Err(refusal(&format!("is above {}, the last key of {size}", curve.last_key())))
            }
            Kind::Curve(curve, _) => {
                let mut cell = [0; 2];
                curve.decode(key, &mut cell)?;
                Ok(center(cell).into())
            }
            Kind::Dragon(dragon) => {
                let too_large = |_| refusal(&format!("is above {}, the last step", dragon.steps()));
                Ok(place(dragon.vertex(key.try_into().map_err(too_large)?)?).into())
            }
        }
    }

    /// The point of the plane that `X,Y` names.
    #[wasm_bindgen(js_name = findCell)]
    pub fn find_cell(&self, text: &str) -> Result<Vec<f64>> {
        let cell @ [x, y] = typed::vertex(text).map_err(|why| Message(why.into()))?;
        match self.0 {
            Kind::Curve(curve, ref size) => {
                let last = (1u64 << curve.bits()) - 1;
                let fault = cell.iter().zip(curve.sides()).find_map(|(&at, side)| match at {
                    ..0 => Some(format!("\"{at}\" is not a cell, {WHOLE}")),
                    _ if (at as u128) < side => None,
                    _ if size.starts_with("--") => {
                        Some(format!("\"{at}\" is outside {size}, whose cells count from 0"))
                    }
                    _ => Some(format!(
                        "\"{at}\" is above {last}, the last cell of {} bits",
                        curve.bits()
                    )),
                });
                fault
                    .map_or(Ok(center(cell.map(i64::unsigned_abs)).into()), |why| Err(Message(why)))
            }
            Kind::Dragon(dragon) if dragon.steps_at(cell).next().is_none() => {
                Err(Message(format!("the dragon does not pass through {x},{y}")))
            }
            Kind::Dragon(_) => Ok(place(cell).into()),
        }
    }

    /// `camera` is the point in the middle, and then the cells along the picture's shorter side.
    /// `share` is how much of the path has been drawn. Gives the placement and a caption. JSON.
    pub fn paint(
        &self,
        painter: &Painter,
        camera: &[f64],
        share: f64,
        key: &str,
    ) -> Result<String> {
        let &[x, y, span] = camera else {
            return Err(Message("a camera has three numbers".into()));
        };
        let mut screen = Screen::new(painter).stopped_at(share);
        let frame = Axes::within(screen.room);
        let [width, height] = frame.size();
        let [across, down] = [width, height].map(|side| side / width.min(height) * span / 2.0);
        let data = Rect { min: [x - across, y - down], max: [x + across, y + down] };
        let (y_up, axes) = match self.0 {
            Kind::Curve(curve, _) => (Board::is_y_up(curve), Axes::CELLS),
            Kind::Dragon(_) => (false, Axes::VERTICES),
        };
        let view = View { data, frame, y_up };
        screen.clipped(frame, |screen| self.paint_within(screen, &view, share < 1.0, key))?;
        axes.draw_within(&mut screen, &view, self.extent());
        let caption = self.caption(&view);
        Ok(json!({ "placement": placement(&view), "caption": caption }).to_string())
    }
}

impl Figure {
    fn extent(&self) -> Rect {
        match self.0 {
            Kind::Curve(curve, _) => Rect { min: [0.0; 2], max: Board::cells(&curve) },
            Kind::Dragon(dragon) => {
                let [min, max] = dragon.bounding_box().map(place);
                Rect { min, max }.grown(0.5)
            }
        }
    }

    fn paint_within(
        &self,
        screen: &mut Screen,
        view: &View,
        animated: bool,
        key: &str,
    ) -> Result<()> {
        let area = self.extent().common(view.data);
        area.into_iter().for_each(|area| grid(screen, view, area));
        let picked = self.find_key(key).ok().map(|at| [at[0], at[1]]);
        let pen = Pen { animated, ..Pen::default() };
        match self.0 {
            Kind::Curve(curve, _) => {
                let cell = picked.map(|at| Rect { min: at, max: at }.grown(0.5));
                if let Some(Rect { min, max }) = cell.and_then(|cell| cell.common(view.data)) {
                    screen.fill(view.rect(min, max), color::HIGHLIGHT);
                }
                let labels = zoom::curve(screen, view, pen, curve)?;
                if let (Some(labels), Some(at)) = (labels, picked) {
                    labels.pick(screen, view.point(at), key.trim());
                    return Ok(());
                }
            }
            Kind::Dragon(dragon) => {
                zoom::dragon(screen, view, pen, dragon, 0..dragon.steps(), place)?
            }
        }
        if let Some(at) = picked.filter(|&at| view.data.meets(Rect { min: at, max: at })) {
            marks(screen, view, &[(view.point(at), key.trim().into())]);
        }
        Ok(())
    }

    fn caption(&self, view: &View) -> String {
        let (whole, stands_for) = match self.0 {
            Kind::Curve(curve, _) => {
                let ([x, y], last) = (Board::cells(&curve), curve.last_key());
                let side = zoom::block_width(view, curve);
                let block = (side > 1.0).then(|| format!("a block up to {side} cells wide"));
                (format!("{x} × {y} cells, keys 0 to {last}."), block)
            }
            Kind::Dragon(dragon) => {
                let each = zoom::real_steps(view, dragon);
                (
                    format!("Steps 0 to {}.", dragon.steps()),
                    (each > 1).then(|| format!("{each} real steps")),
                )
            }
        };
        match stands_for {
            None => whole,
            Some(more) => format!("{whole} Each step shown stands for {more}: zoom in for more."),
        }
    }
}

fn place(vertex: [i64; 2]) -> Point {
    vertex.map(|at| at as f64)
}
