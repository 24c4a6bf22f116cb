#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod batch;
mod cover;
mod curve;
pub mod dragon;
mod error;
mod floor;
mod form;
pub mod geo;
mod gilbert;
mod grid;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal;
#[allow(unsafe_code)]
#[cfg_attr(not(feature = "internal"), allow(dead_code, reason = "the back ends' names"))]
mod kernel;
#[cfg(feature = "internal")]
mod kind;
mod number;
mod point;
mod ranges;
#[cfg(feature = "internal")]
mod stretch;
mod walk;
mod wide;
mod widths;

pub use cover::Shape;
pub use curve::Curve;
pub use error::{Error, ErrorKind};
pub use grid::Grid;
pub use number::{Coordinate, Key};
pub use ranges::{ExactRanges, KeyRange, Region};
pub use walk::Walk;
pub use wide::WideCurve;
