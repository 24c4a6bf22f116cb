//! Polygons with holes. `rings` checks them, with `crossing`, and `edges` answers for a box.

mod crossing;
mod edges;
mod plane;
mod rings;

pub(super) use edges::Polygons;
