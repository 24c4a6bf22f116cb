//! The dragon curve.
