//! The vector kernels, and the choice among their back ends.
//!
//! A block of points is transposed into **bit planes**, each of which holds the same bit of every
//! point. Interleaving is then only a matter of where a plane is put, and the Hilbert curve is a
//! small Boolean circuit that handles a point in every bit of a vector. A transposition back gives
//! the keys. One method so serves all axes, bits and integer types. `stream`, `morton` and
//! `running_xor` are shortcuts for the usual shapes, each kept only as long as it is faster.
//!
//! Each kernel is written once over `Vector`. A back end's vector type is private to its module,
//! and reaches a kernel only through that module's `run`, or its `stream`, both of which require
//! the CPU's features.

mod ahead;
mod backend;
mod bit_map;
mod hilbert;
mod morton;
mod planes;
mod portable;
mod running_xor;
mod unequal;
mod vector;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod one_table;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod stream;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod two_tables;

pub(crate) use ahead::Ahead;
pub use backend::Backend;
pub(crate) use hilbert::{hilbert_decode, hilbert_encode};
pub(crate) use morton::{deinterleave, has_shortcut, interleave};
pub(crate) use planes::{Layout, Plane, Planes};
pub(crate) use running_xor::digits_to_points;
pub(crate) use unequal::{unequal_decode, unequal_encode};
pub(crate) use vector::{BLOCK, Pairs};
