//! Reads, sorts, scores and writes tables for curvefold's command line and Python package.
//!
//! Each layer uses only those above it in this list:
//!
//! | Layer | Job |
//! | --- | --- |
//! | [`store`] | Bytes in files, and files and folders that appear only when they are whole |
//! | [`format`](mod@format) | Parquet, Arrow IPC and CSV, as sources and sinks of batches |
//! | [`dataset`] | Many files with one schema, and the commit that publishes new ones |
//! | [`sort`], [`score`], [`keys`] | The work itself. They know no path, nor each other |
//! | [`jobs`] | What a command does from start to end |
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod bytes;
pub mod dataset;
pub mod format;
pub mod jobs;
pub mod keys;
pub mod score;
pub mod sort;
pub mod store;
pub mod threads;
