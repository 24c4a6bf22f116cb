//! From circles and polygons to key ranges.
//!
//! Keys with a common prefix are a **block**, and fill a box. `search` walks down the tree of blocks
//! and asks how each one's box lies to the `shape`. Curves, grids and schemes differ only in that
//! box, which may be too large but never too small. Every test leans towards `Crossed`, so rounding
//! can neither lose a point nor call a wrong one inside.

#[cfg(feature = "std")]
mod cap;
#[cfg(feature = "std")]
mod cone;
mod curves;
mod polygon;
mod relation;
mod search;
mod shape;
#[cfg(all(feature = "internal", feature = "std"))]
mod trace;

#[cfg(feature = "std")]
pub(crate) use cap::{EARTH_RADIUS, check_place, haversine};
#[cfg(feature = "std")]
pub(crate) use cone::Cone;
pub(crate) use curves::Ruler;
pub(crate) use relation::Relation;
pub(crate) use search::{Block, search};
pub use shape::Shape;
