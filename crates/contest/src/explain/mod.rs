//! How an answer comes about, in parts that are made one at a time.

mod dragons;
mod part;
mod quarters;

pub use dragons::{LISTED_ROWS, in_words};
pub use part::Part;

use crate::problems::{Solution, Subject};

impl Solution {
    /// Takes an index below [`parts`](Self::parts).
    pub fn explain(&self, part: usize) -> Part {
        match self.subject(part) {
            Subject::Z(place) => quarters::z(place),
            Subject::Walk(place) => quarters::walk(place),
            Subject::Building { case, name, place } => quarters::building(case, name, place),
            Subject::Distance { case, trip } => quarters::distance(case, trip),
            Subject::Dragon { dragon, index } => dragons::generations(index, dragon),
            Subject::Squares { dragons, count } => dragons::squares(dragons, count),
        }
    }
}
