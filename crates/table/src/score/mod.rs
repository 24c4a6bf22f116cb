//! How much of a table queries must read, by its sample and its row groups' statistics. The queries
//! are the user's own (`queries`), or else random boxes (`filters`, `comparison`).

mod comparison;
mod examples;
mod filters;
mod plot;
mod queries;
mod report;
mod ruler;
mod verdict;

pub use comparison::{Baseline, Comparison, one_group};
pub use examples::QueryPicture;
pub use filters::{draw, overview, score};
pub use queries::{Prediction, QueryScore, Tally};
pub use report::{ColumnScore, Filter, Score};
