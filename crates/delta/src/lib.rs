//! A Delta table's log. It tells which files are live, and takes commits that replace some by others
//! with the same rows. It reads no data file.
//!
//! delta_kernel replays the log, through the small `engine` here. The commit is written by hand, as
//! the kernel writes to few kinds of table and checks no conflict.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod actions;
mod commit;
mod engine;
mod features;
mod storage;
mod table;

pub use actions::{DataFile, NewFile, Replacement};
pub use table::DeltaTable;
