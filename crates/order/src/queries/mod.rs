//! A user's own queries, and the shares of a table that they match and read.
//!
//! [`Filtered`] finds the columns that a log filters on. Once their types are known it becomes
//! [`Queries`], whose tests are ranges of *codes*: a value's code on an axis is the number of the
//! queries' bounds there that are at or below it. Codes keep all that the tests can tell apart.
//! [`Zones`] hold row groups or single rows in codes, and one evaluation serves both.

mod coded;
mod filtered;
mod partitions;
mod ranges;
mod shares;

pub use coded::Queries;
pub(crate) use coded::{Code, Test};
pub use filtered::Filtered;
pub use partitions::PartitionValues;
pub use shares::{Shares, Zones};
