//! Reads, orders and writes tables for curvefold's command line and Python package.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

pub mod csv;
mod error;
pub mod format;
mod in_order;
pub mod keys;
pub mod names;
pub mod output_file;
mod sample;
pub mod score;
pub mod sort;
pub mod threads;
mod watch;

pub use error::{Error, InFile, Result};
pub use watch::{Stage, Watch};
