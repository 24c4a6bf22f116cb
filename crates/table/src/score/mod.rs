//! How much of a table box queries must read, by its sample and its row groups' statistics.

mod comparison;
mod filters;
mod plot;
mod report;
mod ruler;

pub use comparison::{Baseline, Comparison};
pub use filters::{draw, score};
pub use report::{ColumnScore, Filter, Score};
