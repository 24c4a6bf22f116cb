//! What other programs store in a file's metadata about its columns. Their readers trust it over the
//! file's own schema, so it must follow every change to that.

pub mod avro;
pub mod pandas;
pub mod spark;
