//! Chooses the order that a user's queries read least of, by trying orders on a sample.
//!
//! The sample's rows and the queries become boxes in one `space`. `moves` adds the queries that
//! tomorrow may bring, and `grow` builds a tree for them all. `rivals` finds the best plain order and
//! the best curve. `simulate` cuts the sample into the groups that an order would give.

mod choice;
mod grow;
mod moves;
mod probes;
mod ranked;
mod rivals;
mod simulate;
mod sizes;
mod space;

pub use choice::{Candidates, Fit, Layout};
pub use ranked::examples;
pub use sizes::Sizes;
