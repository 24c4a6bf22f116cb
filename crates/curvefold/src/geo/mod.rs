//! The keys of other systems, to the bit: S2, geohash, map tiles, GeoPandas and FlatGeobuf.
//!
//! All work alike. A [`Codec`] turns a point `[x, y]`, longitude first, into a `u64` key, and a key
//! into the centre of its cell. The [`Scheme`] turns that key into the system's text and back. A codec
//! also [covers](Codec::cover) a shape with ranges of keys, and finds the cells round a key.
//!
//! ```
//! use curvefold::geo::{Codec, Scheme};
//!
//! let codec = Codec::new(Scheme::Geohash, Some(5), None)?;
//! let mut text = String::new();
//! Scheme::Geohash.write_key(codec.encode([-5.6, 42.6])?, &mut text)?;
//! assert_eq!(text, "ezs42");
//! assert_eq!(codec.decode(Scheme::Geohash.parse_key("e")?)?, [-22.5, 22.5]);
//! # Ok::<(), curvefold::Error>(())
//! ```
//!
//! Codecs for S2 and tiles need trigonometry, and so the `std` feature. A point within rounding of
//! the edge of such a cell follows the platform's maths library, as it does in the originals.

mod cells;
mod codec;
mod cover;
#[cfg(feature = "std")]
mod distance;
mod geohash;
#[cfg(feature = "std")]
mod mercator;
mod planar;
mod projection;
mod s2;
mod scheme;
#[cfg(feature = "std")]
mod sphere;
mod text;
mod tile;

pub use codec::Codec;
#[cfg(feature = "std")]
pub use distance::distance;
pub use scheme::Scheme;
pub use tile::{tile_from_id, tile_id};
