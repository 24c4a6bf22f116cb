//! From boxes to key ranges.
