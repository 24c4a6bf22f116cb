//! Pictures, as SVG or PNG. Nothing here touches a file.
//!
//! A [`Page`] lays out the caption and one or more panels, and a [`View`] places data in a panel.
//! [`Format::render`] lends a [`Canvas`] to paint on. Lengths are SVG pixels, with y growing
//! downwards.
//!
//! This crate is internal: its API may change in any release.

#![allow(missing_docs, reason = "internal: only what a name leaves unsaid is documented")]

mod axes;
mod canvas;
pub mod chart;
pub mod color;
pub mod cover;
pub mod curves;
pub mod dragons;
mod font;
mod format;
mod layout;
pub mod map;
pub mod pen;
mod raster;
mod svg;
pub mod zoom;

pub use axes::Axes;
pub use canvas::{Anchor, Canvas, Point, Rect, Stroke};
pub use font::text_width;
pub use format::Format;
pub use layout::{AREA, Page, View};
