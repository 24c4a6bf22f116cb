//! One interface to every scheme.

use alloc::format;

use super::geohash::{self, Geohash};
use super::planar::{self, FlatGeobuf, GeoPandas};
use super::projection::Projection;
use super::scheme::Scheme;
#[cfg(feature = "std")]
use super::{mercator::Mercator, s2, sphere::Sphere};
use crate::batch::check_columns;
use crate::error::Error;

/// Turns points into the keys of a [`Scheme`] at one level, and keys into their cells' centres.
///
/// Batches run on the calling thread and allocate nothing. Their errors name the first bad row, and
/// leave the output partly written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Codec {
    scheme: Scheme,
    level: u32,
    pub(super) projection: AnyProjection,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum AnyProjection {
    #[cfg(feature = "std")]
    Sphere(Sphere),
    #[cfg(feature = "std")]
    Mercator(Mercator),
    Geohash(Geohash),
    GeoPandas(GeoPandas),
    FlatGeobuf(FlatGeobuf),
}

/// Calls a method of the codec's projection. The choice is made once for a whole batch.
macro_rules! project {
    ($codec:ident.$method:ident($($argument:expr),*)) => {
        match &$codec.projection {
            #[cfg(feature = "std")]
            AnyProjection::Sphere(projection) => projection.$method($($argument),*),
            #[cfg(feature = "std")]
            AnyProjection::Mercator(projection) => projection.$method($($argument),*),
            AnyProjection::Geohash(projection) => projection.$method($($argument),*),
            AnyProjection::GeoPandas(projection) => projection.$method($($argument),*),
            AnyProjection::FlatGeobuf(projection) => projection.$method($($argument),*),
        }
    };
}
pub(super) use project;

impl Codec {
    /// A codec for a scheme. `level` is the level, length or zoom; `None` takes the default, which
    /// tiles lack. `bounds` is the `(lo, hi)` of x and of y, for the planar schemes alone.
    ///
    /// # Errors
    ///
    /// If the level or the bounds are missing or not valid, if a scheme in degrees is given bounds,
    /// or if the scheme needs the `std` feature and that is off.
    pub fn new(
        scheme: Scheme,
        level: Option<u32>,
        bounds: Option<[(f64, f64); 2]>,
    ) -> Result<Self, Error> {
        let invalid = |fault| Error::invalid(format!("{scheme} {fault}"));
        if bounds.is_some() && !scheme.is_planar() {
            return Err(invalid("takes longitude and latitude, and no bounds"));
        }
        let bounds = || bounds.ok_or_else(|| invalid("needs the bounds of x and y"));
        let (level, projection) = match scheme {
            Scheme::Geohash => {
                let length = level.unwrap_or(geohash::MAX_LENGTH);
                (length, AnyProjection::Geohash(Geohash::new(length)?))
            }
            Scheme::GeoPandas => {
                let level = level.unwrap_or(planar::MAX_LEVEL);
                (level, AnyProjection::GeoPandas(GeoPandas::new(level, bounds()?)?))
            }
            Scheme::FlatGeobuf => {
                let level = level.unwrap_or(planar::MAX_LEVEL);
                (level, AnyProjection::FlatGeobuf(FlatGeobuf::new(level, bounds()?)?))
            }
            #[cfg(feature = "std")]
            Scheme::S2 | Scheme::S2Signed | Scheme::S2Token => {
                let level = level.unwrap_or(s2::MAX_LEVEL);
                (level, AnyProjection::Sphere(Sphere::new(level)?))
            }
            #[cfg(feature = "std")]
            Scheme::Tile | Scheme::Quadkey | Scheme::PmTiles => {
                let zoom = level.ok_or_else(|| invalid("needs a level: the zoom, from 0 to 31"))?;
                (zoom, AnyProjection::Mercator(Mercator::new(zoom)?))
            }
            #[cfg(not(feature = "std"))]
            _ => return Err(invalid("needs trigonometry, from curvefold's `std` feature")),
        };
        Ok(Self { scheme, level, projection })
    }

    /// The scheme, which also writes and parses the keys.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The level, length or zoom of the keys that this codec makes.
    pub fn level(&self) -> u32 {
        self.level
    }

    /// The `(lo, hi)` of x and of y: ±180 and ±90 unless the scheme is planar.
    pub fn bounds(&self) -> [(f64, f64); 2] {
        project!(self.bounds())
    }

    /// The key of a point, longitude first. For a box, the planar systems take `(min + max) / 2`.
    ///
    /// # Errors
    ///
    /// If a coordinate is NaN, or the original system has no key for it: outside the
    /// [`bounds`](Self::bounds) for geohash and FlatGeobuf, or an infinite angle for a sine.
    #[inline]
    pub fn encode(&self, point: [f64; 2]) -> Result<u64, Error> {
        project!(self.encode(point))
    }

    /// The centre of a key's cell. Unless the scheme is planar, a key holds its own level, and the
    /// codec's plays no part.
    ///
    /// # Errors
    ///
    /// If the key names no cell.
    #[inline]
    pub fn decode(&self, key: u64) -> Result<[f64; 2], Error> {
        project!(self.decode(key))
    }

    /// [`encode`](Self::encode) for a column of x and a column of y, as long as `keys`.
    pub fn encode_columns(&self, columns: [&[f64]; 2], keys: &mut [u64]) -> Result<(), Error> {
        check_columns(&columns, 2, keys.len())?;
        project!(self.encode_columns(columns, keys))
    }

    /// [`decode`](Self::decode) into a column of x and a column of y, as long as `keys`.
    pub fn decode_columns(&self, keys: &[u64], columns: [&mut [f64]; 2]) -> Result<(), Error> {
        check_columns(&columns, 2, keys.len())?;
        project!(self.decode_columns(keys, columns))
    }
}
