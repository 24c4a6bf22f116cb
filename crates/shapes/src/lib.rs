//! What the front ends share round a cover: shapes and lengths from text, and ranges as a column
//! stores them and as SQL. Nothing here touches a file.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod length;
mod polygons;
pub mod predicate;
mod stored;
pub mod typed;
pub mod well_known;

pub use length::meters;
pub use polygons::{not_a_polygon, read_polygons};
pub use stored::{Stored, StoredRange};
