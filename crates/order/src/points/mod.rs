//! Orders an array of points, of any number of axes, along a curve.
//!
//! `cells` scales the points, `curve` finds their order, and `radix` sorts.

mod cells;
mod curve;
mod radix;

pub use cells::Points;
pub use curve::argsort_points;
