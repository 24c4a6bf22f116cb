//! Many files as one table, and the commit that publishes a new one.
//!
//! A [`Listing`] finds the files. [`Dataset::open`] reads their footers, gives them one
//! schema, and makes a [`Table`] for
//! each partition. New files go to a [`Commit`], and appear only when that finishes. A [`Growing`]
//! table is listed by names alone, and replaces its files one partition at a time.

mod align;
mod commit;
mod folder;
mod growing;
mod labels;
pub mod lake;
mod listing;
mod managed;
mod members;
mod merge;
mod new_files;
mod objects;
mod open;
mod overlap;
mod plain;
mod runs;
mod search;
mod sidecars;
mod table;
mod typing;
mod unfinished;
mod unify;
mod uploads;

pub use commit::{Commit, FileCommit, Output, StandardOutput};
pub use folder::FolderCommit;
pub use growing::{Growing, Partition};
pub use labels::{Indexing, Ranges};
pub use listing::Listing;
pub use members::{Listed, Member};
pub use new_files::NewFiles;
pub use open::{Dataset, OpenOptions, Shape};
pub use overlap::{check as check_overlap, has_object};
pub use runs::Run;
pub use search::Search;
pub use table::{Columns, Table};
pub use typing::dictionaries;
pub use uploads::{ObjectCommit, PrefixCommit};
