//! Pictures of a cell on a curve, and of the line between two.

use curvefold::Curve;
use curvefold::internal::CurveKind;
use curvefold_base::{Result, refusal};
use curvefold_picture::curves::{Board, CLEAR_ORDER, grid};
use curvefold_picture::pen::Pen;
use curvefold_picture::{AREA, Axes, Canvas, Format, Page, Point, Rect, View, color};

use crate::place::Place;
use crate::problems::Trip;

const MAX_TRIPS: usize = 16;

pub fn plot_place(format: Format, place: Place) -> Result<Vec<u8>> {
    let (number, [x, y]) = (place.number(), place.counted(place.cell()));
    let (title, given) = match place.kind {
        CurveKind::Morton => {
            (format!("Z order reaches the cell at step {number}"), format!("Row {y}, column {x}"))
        }
        _ => (format!("The walk is at {x}, {y}"), format!("Step {number}")),
    };
    let note = format!("{given}. {}", note(place));
    let page = Page::of_cells(title, note, Board::cells(&drawn_curve(place)?));
    format.render(&page, |canvas| paint_place(canvas, page.panel(0), place))
}

pub fn plot_trips(format: Format, trips: &[Trip]) -> Result<Vec<u8>> {
    let count = trips.len();
    if !(1..=MAX_TRIPS).contains(&count) {
        return Err(refusal!("--plot shows 1 to {MAX_TRIPS} cases, not {count}"));
    }
    let heading = |trip: &Trip| format!("{}: {} m", note(trip.ends()[0]), trip.metres());
    let page = Page::of_panels(
        "Fractal streets".into(),
        "The straight distance between two houses, at 10 m a cell".into(),
        [if count == 1 { AREA } else { AREA / 2.0 }; 2],
        trips.iter().map(heading).collect(),
    );
    format.render(&page, |canvas| {
        (0..count).try_for_each(|index| paint_trip(canvas, page.panel(index), &trips[index]))
    })
}

/// The path as far as the cell is in colour, and the rest is grey.
pub fn paint_place(canvas: &mut dyn Canvas, room: Rect, place: Place) -> Result<()> {
    let sketch = Sketch::paint(canvas, room, place)?;
    let reached = (place.key >> (2 * sketch.hidden_bits)) as u64;
    sketch.board.path(canvas, Pen::default(), [0, reached])?;
    sketch.board.labels(canvas, place.first().into(), |key| match key <= reached {
        true => color::ramp(key as f64 / reached.max(1) as f64),
        false => color::PALE,
    })?;
    sketch.mark(canvas, &[place]);
    Ok(())
}

pub fn paint_trip(canvas: &mut dyn Canvas, room: Rect, trip: &Trip) -> Result<()> {
    let places = trip.ends();
    let sketch = Sketch::paint(canvas, room, places[0])?;
    let ends = places.map(|place| sketch.locate(place));
    // The labels come after the line, so that it strikes none through.
    canvas.line(&ends, 7.0, color::ramp(1.0));
    sketch.board.labels(canvas, 1, |_| color::PALE)?;
    sketch.mark(canvas, &places);
    Ok(())
}

/// The axes of a whole grid, named and numbered as the contest does.
pub fn axes(place: Place) -> Axes {
    let names = if place.kind == CurveKind::Morton { ["column", "row"] } else { ["x", "y"] };
    Axes { names, first: place.first().into(), ..Axes::CELLS }
}

fn note(place: Place) -> String {
    match place.order {
        order @ ..=CLEAR_ORDER => format!("Order {order}"),
        order => format!("Order {order}, drawn as {CLEAR_ORDER}"),
    }
}

/// A place's curve, or a coarser one if that is too fine to see.
fn drawn_curve(place: Place) -> Result<Curve> {
    Ok(match place.order {
        0 => Curve::gilbert(1, 1)?,
        order => place.kind.cube(2, Some(order.min(CLEAR_ORDER)))?,
    })
}

/// A curve in the background, on which places are marked exactly.
struct Sketch {
    board: Board,
    /// A cell that is drawn has a side of 2^this.
    hidden_bits: u32,
}

impl Sketch {
    fn paint(canvas: &mut dyn Canvas, room: Rect, place: Place) -> Result<Self> {
        let frame = View::fitted(Rect { min: [0.0; 2], max: [1.0; 2] }, room, true).frame;
        let board = Board::new(drawn_curve(place)?, frame);
        let hidden_bits = place.order.saturating_sub(CLEAR_ORDER);
        grid(canvas, &board.view, board.view.data);
        Axes { unit_bits: hidden_bits, ..axes(place) }.draw(canvas, &board.view);
        board.whole_path(canvas, Pen::plain(color::PALE))?;
        Ok(Self { board, hidden_bits })
    }

    fn locate(&self, place: Place) -> Point {
        let shrink = f64::from(self.hidden_bits).exp2();
        self.board.view.point(place.cell().map(|coordinate| (coordinate as f64 + 0.5) / shrink))
    }

    fn mark(&self, canvas: &mut dyn Canvas, places: &[Place]) {
        let mark = |&place: &Place| (self.locate(place), place.number().to_string());
        self.board.marks(canvas, &Vec::from_iter(places.iter().map(mark)));
    }
}
