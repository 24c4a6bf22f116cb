//! What every layer of curvefold's table engine shares: errors, names of columns, and progress.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod error;
mod message;
pub mod names;
pub mod threads;
mod watch;
pub mod words;

pub use error::{Error, InFile, Kind, Result};
pub use message::{Mention, Message, Phrase, Setting};
pub use watch::{Remark, Stage, Watch};
