//! A data file as its Delta or Iceberg table sees it: with the table's columns, and without the
//! rows that have been deleted.

mod file;
mod pick;
mod schema;
mod source;

pub use self::file::{Deletes, Fill, View};
pub use self::schema::{Column, Kind, TableSchema, decimal};
pub(super) use self::source::open;
