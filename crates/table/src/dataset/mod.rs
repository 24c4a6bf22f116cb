//! Many files as one table, and the commit that publishes a new one.
//!
//! A [`Listing`] finds the files. [`Dataset::open`] reads their footers, gives them one
//! schema, and makes a [`Table`] for
//! each partition. New files go to a [`Commit`], and appear only when that finishes.

mod align;
mod commit;
mod folder;
mod labels;
mod listing;
mod managed;
mod merge;
mod open;
mod overlap;
mod sidecars;
mod table;
mod typing;
mod unfinished;
mod unify;

pub use commit::{Commit, FileCommit, Output, StandardOutput};
pub use folder::FolderCommit;
pub use listing::{Listed, Listing};
pub use open::{Dataset, OpenOptions, Shape};
pub use overlap::check as check_overlap;
pub use table::{Columns, Table};
pub use typing::dictionaries;
