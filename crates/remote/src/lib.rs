//! Objects in S3, GCS and Azure and on web servers, for code that is synchronous.
//!
//! A job has one [`Stores`], which turns a URL into a [`Place`]. There it finds an [`Object`] to
//! read, or starts an [`Upload`]. Requests run on threads of their own, and callers wait for them.
//!
//! | Module | Job |
//! | --- | --- |
//! | `url` | The parts of a URL, and its name in messages |
//! | `settings` | Endpoints and credentials, as a function of the environment and the options |
//! | `failure` | A failed request as a message, with a remedy and without secrets |
//! | `network` | The threads that make requests, and waits that Ctrl-C can end |
//! | `client` | The connection to one bucket |
//! | `plan`, `cache` | Which ranges to fetch ahead of the readers, and the memory that holds them |
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod cache;
mod client;
mod failure;
mod network;
mod object;
mod place;
mod plan;
mod settings;
mod shared;
mod stores;
mod upload;
mod url;

pub use object::{Object, Stored, check_unchanged, read_ahead, read_tasks_ahead};
pub use place::Place;
pub use settings::StoreOptions;
pub use shared::Room;
pub use stores::Stores;
pub use upload::Upload;
pub use url::{canonical, is_url, shown};
