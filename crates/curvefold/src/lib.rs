//! Space-filling curves at memory speed.
//!
//! A **point** has a **coordinate** on each **axis**. A [`Grid`] turns floats into **cells**, and a
//! [`Curve`] gives each cell its **key**. Cells with close keys are close in space.
//!
//! ```
//! use curvefold::Curve;
//!
//! let curve = Curve::hilbert(2, 4)?;
//! assert_eq!(curve.encode::<u64>(&[3u32, 5])?, 52);
//!
//! let (xs, ys) = ([3u32, 0, 15], [5u32, 0, 0]);
//! let mut keys = [0u64; 3];
//! curve.encode_columns(&[&xs[..], &ys[..]], &mut keys)?;
//! assert_eq!(keys, [52, 0, 255]);
//! # Ok::<(), curvefold::Error>(())
//! ```
//!
//! Every call checks its input and returns an [`Error`] rather than panic or wrap. Keys do not
//! depend on the CPU or the batch size, and are the same in every release.
//!
//! The crate is `no_std` and needs `alloc`. The default feature `std` chooses the vector kernels
//! for the CPU at run time.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod batch;
mod curve;
pub mod dragon;
mod error;
mod floor;
pub mod geo;
mod gilbert;
mod grid;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal;
#[allow(unsafe_code)]
#[cfg_attr(not(feature = "internal"), allow(dead_code, reason = "the back ends' names"))]
mod kernel;
mod number;
mod point;
mod ranges;
mod walk;

pub use curve::Curve;
pub use error::{Error, ErrorKind};
pub use grid::Grid;
pub use number::{Coordinate, Key};
pub use ranges::{ExactRanges, KeyRange, Region};
pub use walk::Walk;
