//! What each command does from start to end. The command line and Python both call these.
//!
//! | Job | Modules |
//! | --- | --- |
//! | `sort` | `sort` runs `input`, `destination`, `partition` and `summary` in turn, with `options`; `dry_run` predicts instead |
//! | `optimize`, `score`, `encode` and `decode` | `optimize`, `score`, `keys` |
//! | Reading queries | `queries`, `history`, `sql_column` |
//! | Better messages, and pictures | `culprit`, `wkt`, `picture` |

mod culprit;
mod destination;
mod dry_run;
mod history;
mod input;
mod keys;
mod optimize;
mod options;
mod partition;
mod picture;
mod queries;
mod score;
mod sort;
mod sql_column;
mod summary;
mod wkt;

pub use curvefold_remote::{StoreOptions, is_url};
pub use dry_run::{dry_run, dry_run_stream};
pub use keys::KeyInput;
pub use optimize::{OptimizeOptions, Report, optimize, optimize_iceberg};
pub use options::SortOptions;
pub use picture::PictureFile;
pub use queries::QueryOptions;
pub use score::{Scored, score};
pub use sort::{sort, sort_stream};
pub use summary::Summary;
