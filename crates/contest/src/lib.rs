//! Four contest problems, for the command line and the playground. Nothing here touches a file.
//!
//! [`Problem::solve`] reads a contest's input and gives a [`Solution`]. That prints the contest's
//! output, explains itself as a series of [`Part`]s, and paints the answer or any step towards it.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod explain;
mod input;
mod pictures;
mod place;
mod problems;
mod squares;

pub use explain::Part;
pub use problems::{Problem, Solution};
