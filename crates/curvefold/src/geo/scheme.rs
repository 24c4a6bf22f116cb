//! The list of schemes, and the text of their keys.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use super::text::{Quoted, append};
use super::{geohash, s2, tile};
use crate::error::{Error, Role};
use crate::number::check_value;

/// A system's convention for keys.
///
/// The three S2 schemes have the same `u64` key, and so do the three for tiles. They differ only in
/// how it is written, so parsing with one and writing with another converts between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheme {
    /// An S2 cell id. Levels are 0 to 30, by default 30.
    S2,
    /// An S2 cell id whose bits are read as an `i64`.
    S2Signed,
    /// An S2 cell id as a hexadecimal token.
    S2Token,
    /// A geohash of 1 to 12 characters, by default 12. The key has their bits at the top and their
    /// number in the low four, so keys sort as their text does.
    Geohash,
    /// A web-mercator tile as `z/x/y`. Zooms are 0 to 31. The key is the PMTiles id.
    Tile,
    /// A web-mercator tile as a quadkey. Zooms are 0 to 31. The key is the PMTiles id.
    Quadkey,
    /// A web-mercator tile as its PMTiles id. Zooms are 0 to 31.
    PmTiles,
    /// The planar `hilbert_distance` of GeoPandas. Levels are 1 to 16. At 16, the default, it is
    /// also the key of Flatbush and of DuckDB's `ST_Hilbert`.
    GeoPandas,
    /// The planar sort key of FlatGeobuf. Its only level is 16.
    FlatGeobuf,
}

impl Scheme {
    /// Every scheme.
    pub const ALL: &[Self] = &[
        Self::S2,
        Self::S2Signed,
        Self::S2Token,
        Self::Geohash,
        Self::Tile,
        Self::Quadkey,
        Self::PmTiles,
        Self::GeoPandas,
        Self::FlatGeobuf,
    ];

    /// The name that [`FromStr`] reads and `Display` writes, such as `s2-token`.
    pub fn name(self) -> &'static str {
        match self {
            Self::S2 => "s2",
            Self::S2Signed => "s2-signed",
            Self::S2Token => "s2-token",
            Self::Geohash => "geohash",
            Self::Tile => "tile",
            Self::Quadkey => "quadkey",
            Self::PmTiles => "pmtiles",
            Self::GeoPandas => "geopandas",
            Self::FlatGeobuf => "flatgeobuf",
        }
    }

    /// Whether points are x and y in any unit, within bounds, rather than degrees.
    pub fn is_planar(self) -> bool {
        matches!(self, Self::GeoPandas | Self::FlatGeobuf)
    }

    /// Appends a key as the system writes it, which for a number is in decimal.
    ///
    /// # Errors
    ///
    /// If the key is not one of this scheme. `text` is then unchanged.
    pub fn write_key(self, key: u64, text: &mut String) -> Result<(), Error> {
        self.check_key(key)?;
        match self {
            Self::S2Token => s2::write_token(key, text),
            Self::Geohash => geohash::write(key, text),
            Self::Tile => tile::write_path(key, text)?,
            Self::Quadkey => tile::write_quadkey(key, text)?,
            Self::S2Signed => append(text, format_args!("{}", key.cast_signed())),
            Self::S2 | Self::PmTiles | Self::GeoPandas | Self::FlatGeobuf => {
                append(text, format_args!("{key}"));
            }
        }
        Ok(())
    }

    /// Reads a key of any level from its text, with letters in either case.
    ///
    /// # Errors
    ///
    /// If the text is not a key of this scheme. The message says what one looks like.
    pub fn parse_key(self, text: &str) -> Result<u64, Error> {
        let (key, form) = match self {
            Self::S2 => (text.parse().ok(), "a cell id from 1 to 13835058055282163711"),
            Self::S2Signed => (text.parse().ok().map(i64::cast_unsigned), "a cell id as an int64"),
            Self::S2Token => (s2::parse_token(text), "a cell id in 1 to 16 hexadecimal digits"),
            Self::Geohash => (geohash::parse(text), "1 to 12 digits or letters but a, i, l and o"),
            Self::Tile => (tile::parse_path(text), "z/x/y, with z up to 31 and x and y below 2^z"),
            Self::Quadkey => (tile::parse_quadkey(text), "up to 31 digits from 0 to 3"),
            Self::PmTiles => (text.parse().ok(), "a number from 0 to 6148914691236517204"),
            Self::GeoPandas | Self::FlatGeobuf => (text.parse().ok(), "a number below 2^32"),
        };
        let key = key.ok_or_else(|| {
            let message = format!("{} is no {self} key, which is {form}", Quoted(text));
            Error::out_of_range(message)
        })?;
        self.check_key(key).map(|()| key)
    }

    fn check_key(self, key: u64) -> Result<(), Error> {
        match self {
            Self::S2 | Self::S2Signed | Self::S2Token => s2::level(key).map(drop),
            Self::Geohash => geohash::length(key).map(drop),
            Self::Tile | Self::Quadkey | Self::PmTiles => tile::split_id(key).map(drop),
            Self::GeoPandas | Self::FlatGeobuf => {
                check_value(key, u32::MAX.into(), Role::Key).map(drop)
            }
        }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|scheme| scheme.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|scheme| scheme.name()).collect();
            let message = format!("{} is none of the schemes {}", Quoted(name), names.join(", "));
            Error::invalid(message)
        })
    }
}
