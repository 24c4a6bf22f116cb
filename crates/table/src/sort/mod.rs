//! Sorts a table in a given order, in bounded memory. It knows no path, and no score.
//!
//! 1. `deal` reads every row, gives it a key, and puts it in the bucket of its range of keys.
//!    There the rows are `packed`. They stay in memory as far as it goes, and the rest `spill`.
//! 2. `bucket` sorts one bucket, which is small enough to be reordered in cache. They follow each
//!    other in key order, so there is nothing to merge.
//! 3. `files` cuts the rows into groups and files, and writes them while the next buckets sort.
//!
//! Rows are ordered by key and then by their position in the input. The `budget` decides where
//! one bucket ends, and so never the order.

mod bucket;
mod budget;
mod deal;
mod engine;
mod files;
mod machine;
mod packed;
mod spill;

pub use budget::{Budget, Limits, MIN_MEMORY};
pub use engine::{Sort, Sorted};
pub use files::DataFile;
pub use machine::{default_memory, let_allocator_reuse};
