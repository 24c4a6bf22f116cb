//! The Problems view: a contest's input, its answer, and the steps that lead there.

use curvefold_contest::{Part, Problem, Solution};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::message::{Message, Result, check_length};
use crate::screen::{Painter, Screen};

/// A page lays out so long an answer at once.
const MAX_TEXT: usize = 100_000;

#[wasm_bindgen]
pub struct Lesson(Solution);

#[wasm_bindgen]
impl Lesson {
    /// It may take many seconds, so the page calls it in a worker.
    #[wasm_bindgen(constructor)]
    pub fn new(problem: &str, input: &str) -> Result<Self> {
        check_length(input, MAX_TEXT)?;
        let problem = Problem::named(problem).ok_or(Message("there is no such problem".into()))?;
        Ok(Self(problem.solve(input.trim_start_matches('\u{feff}'))?))
    }

    pub fn answer(&self) -> Result<String> {
        let mut text = Vec::new();
        self.0.write(&mut text)?;
        Ok(String::from_utf8(text)?)
    }

    pub fn parts(&self) -> usize {
        self.0.parts()
    }

    /// JSON.
    pub fn explain(&self, part: usize) -> String {
        let Part { heading, opening, columns, rows, closing } = self.0.explain(part);
        json!({
            "heading": heading,
            "opening": opening,
            "columns": columns,
            "rows": rows,
            "closing": closing,
        })
        .to_string()
    }

    pub fn paint(&self, painter: &Painter, part: usize, row: usize) -> Result<()> {
        let mut screen = Screen::new(painter);
        let room = screen.room;
        Ok(self.0.paint(part, row, &mut screen, room)?)
    }
}
