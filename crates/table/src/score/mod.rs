//! Scores a layout.
