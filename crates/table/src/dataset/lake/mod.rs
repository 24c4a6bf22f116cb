//! Delta and Iceberg tables, whose log says which files are live and takes the commits.

mod delta;
mod delta_statistics;
mod iceberg;
mod model;

pub use self::iceberg::Catalog;
pub use self::model::{Lake, NewFile, Purpose, Replacement};
