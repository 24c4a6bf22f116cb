//! A cell of a scheme: its place in the tree of cells, its neighbours and its bounds.

use alloc::{format, vec::Vec};

use super::codec::{AnyProjection, Codec, project};
use super::projection::{Patch, Projection};
use super::scheme::Scheme;
#[cfg(feature = "std")]
use super::sphere::Sphere;
use super::{geohash, s2, tile};
use crate::error::Error;

/// A key taken apart. Every scheme has the cells of a level in a row.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub level: u32,
    /// Its place in the row, which for S2 runs over all six faces.
    pub index: u64,
}

/// Whether cells nest, and how a key spells one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    S2,
    Geohash,
    Tile,
    Planar,
}

impl Family {
    /// The bits that a level adds to an index.
    pub fn bits_per_level(self) -> u32 {
        if self == Self::Geohash { 5 } else { 2 }
    }

    pub fn key(self, Cell { level, index }: Cell) -> u64 {
        match self {
            Self::S2 => (index << 1 | 1) << (2 * (s2::MAX_LEVEL - level)),
            Self::Geohash => geohash::join(index, level),
            Self::Tile => tile::first_id(level) + index,
            Self::Planar => index,
        }
    }
}

impl Codec {
    /// The key of the cell one level up that holds this one, or `None` at the top level.
    ///
    /// ```
    /// use curvefold::geo::{Codec, Scheme};
    ///
    /// let (codec, key) = (Codec::new(Scheme::Geohash, None, None)?, |t| Scheme::Geohash.parse_key(t));
    /// assert_eq!(codec.parent(key("ezs42")?)?, Some(key("ezs4")?));
    /// assert!(codec.neighbors(key("ezs42")?)?.contains(&key("ezs48")?));
    /// assert_eq!(codec.cell_bounds(key("e")?)?, [(-45.0, 0.0), (0.0, 45.0)]);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the key names no cell, or the scheme is planar, since those cells do not nest.
    pub fn parent(&self, key: u64) -> Result<Option<u64>, Error> {
        let (family, Cell { level, index }) = (self.nested_family()?, self.cell(key)?);
        let (top, index) = (u32::from(family == Family::Geohash), index >> family.bits_per_level());
        Ok((level > top).then(|| family.key(Cell { level: level - 1, index })))
    }

    /// The keys of the cells one level down, in ascending order: 32 for a geohash, four for the
    /// others, and none at the deepest level.
    ///
    /// # Errors
    ///
    /// Those of [`parent`](Self::parent).
    pub fn children(&self, key: u64) -> Result<Vec<u64>, Error> {
        let (family, Cell { level, index }) = (self.nested_family()?, self.cell(key)?);
        let bits = family.bits_per_level();
        let count = if self.bits_below(level) == 0 { 0 } else { 1 << bits };
        let child = |digit| family.key(Cell { level: level + 1, index: index << bits | digit });
        Ok((0..count).map(child).collect())
    }

    /// The keys of the cells of the same level that share an edge or a corner with this one, in
    /// ascending order. Most cells have eight. Maps in degrees join at the antimeridian, but only S2
    /// has neighbours across a pole.
    ///
    /// # Errors
    ///
    /// If the key names no cell.
    pub fn neighbors(&self, key: u64) -> Result<Vec<u64>, Error> {
        let (cell, curve) = (self.cell(key)?, project!(self.curve()));
        let (patch, mut keys) = (self.patch(cell), Vec::new());
        for steps in (0..9).map(|around| [around % 3 - 1, around / 3 - 1]) {
            if let Some(Patch { face, corner, .. }) = self.step(patch, steps) {
                let position =
                    u64::from(face) << curve.key_bits() | curve.encode::<u64>(&corner)?;
                let index = position >> self.bits_below(cell.level);
                keys.push(self.family().key(Cell { index, ..cell }));
            }
        }
        keys.retain(|&other| other != key);
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    /// The `(lo, hi)` of x and of y in the smallest box round a key's cell.
    ///
    /// Only S2's fourth face lies across the antimeridian, and has the longitudes `(135, -135)`. A
    /// cell at the edge of a map also holds the points that the scheme takes from beyond it.
    ///
    /// # Errors
    ///
    /// If the key names no cell.
    pub fn cell_bounds(&self, key: u64) -> Result<[(f64, f64); 2], Error> {
        let [(west, east), ys] = project!(self.edges(self.patch(self.cell(key)?)));
        let runs_past = self.family() == Family::S2 && east > 180.0;
        Ok([(west, if runs_past { east - 360.0 } else { east }), ys])
    }

    pub(super) fn family(&self) -> Family {
        match self.scheme() {
            Scheme::S2 | Scheme::S2Signed | Scheme::S2Token => Family::S2,
            Scheme::Geohash => Family::Geohash,
            Scheme::Tile | Scheme::Quadkey | Scheme::PmTiles => Family::Tile,
            Scheme::GeoPandas | Scheme::FlatGeobuf => Family::Planar,
        }
    }

    /// The bits of a position on the projection's curve that vary within a cell of this level.
    pub(super) fn bits_below(&self, level: u32) -> u32 {
        project!(self.curve()).key_bits() - self.family().bits_per_level() * level
    }

    fn nested_family(&self) -> Result<Family, Error> {
        match self.family() {
            Family::Planar => Err(Error::invalid(format!(
                "a {} cell has no parent or children, as the edges of its levels do not line up",
                self.scheme()
            ))),
            family => Ok(family),
        }
    }

    fn cell(&self, key: u64) -> Result<Cell, Error> {
        let (level, index) = match self.family() {
            Family::S2 => (s2::level(key)?, key >> (key.trailing_zeros() + 1)),
            Family::Geohash => geohash::length(key).map(|n| (n, key >> (64 - 5 * n)))?,
            Family::Tile => tile::split_id(key)?,
            Family::Planar => (self.level(), project!(self.position(key))?),
        };
        Ok(Cell { level, index })
    }

    fn patch(&self, Cell { level, index }: Cell) -> Patch {
        let (curve, bits) = (project!(self.curve()), self.bits_below(level));
        let (face, position) = (index << bits >> curve.key_bits(), index << bits);
        Patch::around(&curve, face as u8, position & curve.last_key() as u64, bits)
    }

    /// The patch that lies some steps of its own size from this one, if the map goes on there.
    fn step(&self, patch: Patch, steps: [i32; 2]) -> Option<Patch> {
        let longitude = match self.projection {
            #[cfg(feature = "std")]
            AnyProjection::Sphere(_) => return Sphere::step(patch, steps),
            #[cfg(feature = "std")]
            AnyProjection::Mercator(_) => Some(0),
            AnyProjection::Geohash(_) => Some(1),
            AnyProjection::GeoPandas(_) | AnyProjection::FlatGeobuf(_) => None,
        };
        let side = 1i64 << project!(self.curve()).bits();
        let moved = |axis: usize| {
            let cell = i64::from(patch.corner[axis])
                + i64::from(steps[axis]) * i64::from(patch.size[axis]);
            let exists = (0..side).contains(&cell) || longitude == Some(axis);
            exists.then_some(cell.rem_euclid(side) as u32)
        };
        Some(Patch { corner: [moved(0)?, moved(1)?], ..patch })
    }
}
