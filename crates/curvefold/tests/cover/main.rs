//! Covers of shapes: none misses a point, and a range that is inside holds no other.

mod cells;
mod curves;
mod oracle;
mod rings;
mod schemes;
