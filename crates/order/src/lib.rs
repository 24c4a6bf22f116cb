//! Orders of rows, and what queries read of them. It works on Arrow arrays, and touches no file.
//!
//! [`Axes`] read a batch's sort columns. A [`Sample`] holds some rows' values on them, ranked. An
//! [`Order`] is fitted to a sample once, can be stored, and gives any batch its [`Keys`]. A
//! [`Cutter`] cuts sorted rows into groups, and a [`Plan`] shares rows out among Spark's tasks. A
//! [`Workload`] of random boxes says what share of a [`ZoneMap`]'s rows they read. So do a user's own
//! [`queries`], and [`fit`] finds the order that those read least of. An array of [`points`] needs none of these.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod argsort;
mod axes;
pub mod fit;
pub mod geometry;
mod groups;
pub mod keyed;
pub mod keys;
mod order;
mod plan;
pub mod points;
pub mod queries;
pub mod ranks;
pub mod sample;
mod scale;
pub mod search;
mod shards;
pub mod size;
mod spec;
mod tree;
pub mod types;
mod values;
mod workload;
pub mod zones;

pub use argsort::argsort;
pub use axes::{Axes, SortColumn, columns_for};
pub use groups::{Caps, Cutter, Group};
pub use keys::{FullKey, Keys};
pub use order::Order;
pub use plan::Plan;
pub use sample::{Sample, Sampler};
pub use scale::leading_word_in;
pub use spec::{OrderSpec, QuerySpec, ScaleKind};
pub use workload::Workload;
pub use zones::ZoneMap;
