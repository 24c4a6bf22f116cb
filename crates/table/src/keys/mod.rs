//! Adds keys to a table of points, or points to a table of keys.
//!
//! A [`Mapping`] works on Arrow arrays, whose values it hands to the kernels as slices. `batches`
//! gets those from typed columns, and `text` parses them from CSV that is to stay as it is.

mod any_curve;
pub(crate) mod batches;
mod column;
mod geo;
mod groups;
mod mapping;
mod recipe;
mod refusal;
pub(crate) mod text;
mod wide;

pub use any_curve::AnyCurve;
pub use geo::Geo;
pub use mapping::{Addition, Direction, Mapping, System};
pub use recipe::{Bits, Recipe};
pub use text::map_values;
