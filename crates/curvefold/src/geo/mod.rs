//! Geographic keys.
