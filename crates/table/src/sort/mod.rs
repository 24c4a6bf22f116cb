//! Sorts a table.
