//! Pictures of an answer, and of each step of its explanation.

mod cells;
mod dragons;
mod legend;
mod levels;

use curvefold_base::Result;
use curvefold_picture::{Axes, Canvas, Format, Rect};

use crate::explain::LISTED_ROWS;
use crate::problems::{Solution, Subject};

impl Solution {
    /// The answer, on a page of its own.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>> {
        match self {
            Self::Z(place) | Self::Walk(place) => cells::plot_place(format, *place),
            Self::Streets(trips) => cells::plot_trips(format, trips),
            Self::Dragon { dragons, squares } => dragons::plot(format, dragons, *squares),
        }
    }

    /// Paints what a row of a part's table says. Past the last row, it paints the part's result.
    pub fn paint(
        &self,
        part: usize,
        row: usize,
        canvas: &mut dyn Canvas,
        room: Rect,
    ) -> Result<()> {
        let inner = Axes::within(room);
        match self.subject(part) {
            Subject::Z(place) | Subject::Walk(place) | Subject::Building { place, .. } => {
                match place.levels().nth(row) {
                    Some(level) => levels::paint(canvas, inner, place, &level),
                    None => cells::paint_place(canvas, inner, place)?,
                }
            }
            Subject::Distance { trip, .. } => cells::paint_trip(canvas, inner, trip)?,
            Subject::Dragon { dragon, index } => {
                dragons::paint_generation(canvas, inner, dragon, index, row)?;
            }
            Subject::Squares { dragons, .. } => {
                dragons::paint_squares(canvas, room, dragons, (row < LISTED_ROWS).then_some(row))?;
            }
        }
        Ok(())
    }
}
