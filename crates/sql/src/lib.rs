//! The filters that SQL statements put on one table. It reads no file, and knows no column's type.
//!
//! A [`Log`] collects statements. Given the table's [`Columns`], it parses each (`parse`), finds the
//! tables that it scans (`scans`), and turns the conditions that reach each scan into a
//! [`Condition`] on columns and [`Constant`]s (`filter`). The columns that the statements name then
//! show which of those tables is ours (`identify`). The result is [`Filters`].
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod calendar;
mod columns;
mod condition;
mod constant;
mod filter;
mod fold;
mod identify;
mod log;
mod mentions;
mod parse;
mod relation;
mod scans;
mod script;

pub use bigdecimal;
pub use columns::Columns;
pub use condition::{Comparison, Condition, Test};
pub use constant::Constant;
pub use log::{Filters, Log, MAX_LOG_BYTES, Place, Unused};
pub use script::looks_like_sql;
