//! Geometries: which columns hold them, the box around each, and their bytes as WKB.

mod arcs;
mod bounds;
mod columns;
mod geoarrow;
mod vertices;
pub mod wkb;

pub use bounds::Bounds;
pub use columns::{METADATA_KEY, boxes, boxes_with, centres, columns, encoding, metadata};
pub use geoarrow::to_wkb;
pub use vertices::{Edges, of_plain_point};

/// The members of a box, as GeoParquet names them.
pub const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];
