//! Keeps GeoParquet's `geo` metadata true of what is written, and adds coverings to be pruned by.

mod columns;
mod covering;
mod crs;
mod declare;
mod merge;
mod shaper;

pub(crate) use columns::{Geometry, geometries};
pub use crs::Crs;
pub(super) use crs::name as crs_name;
pub(super) use declare::wants_native_type;
pub use declare::{declare_primary, forget_bounds, make_primary};
pub use merge::{check_alike, merge};
pub(super) use shaper::Shaper;
