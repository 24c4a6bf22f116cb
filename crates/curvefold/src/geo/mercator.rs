//! Web-mercator tiles. The arithmetic is in mercantile's order, which decides points on an edge.

use core::f64::consts::PI;

use super::projection::{Bounds, Patch, Projection, UNBOUNDED, middle};
use super::tile::{MAX_ZOOM, first_id, split_id, zoom_of};
use crate::Curve;
use crate::error::{Error, check_parameter};
use crate::floor::floor_to_cell;

/// Keeps a tile's own corner inside it, despite rounding.
const NUDGE: f64 = 1e-14;
/// More than the degrees by which the nudge and rounding move an edge.
const SLACK: f64 = 1e-10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mercator {
    zoom: u32,
    curve: Curve,
}

impl Mercator {
    pub fn new(zoom: u32) -> Result<Self, Error> {
        check_parameter("the zoom", zoom, 0, MAX_ZOOM)?;
        Ok(Self { zoom, curve: Curve::hilbert(2, MAX_ZOOM)? })
    }
}

impl Projection for Mercator {
    fn curve(&self) -> Curve {
        self.curve
    }

    fn accepted(&self) -> Bounds {
        [UNBOUNDED, (f64::MIN, f64::MAX)]
    }

    #[inline(always)]
    fn cell(&self, [lon, lat]: [f64; 2]) -> ([u32; 2], u8) {
        const TILES: u32 = 1 << MAX_ZOOM;
        let sine = lat.to_radians().sin();
        let x = lon / 360.0 + 0.5;
        // At a pole this is infinite, which gives the tile at the edge.
        let y = 0.5 - (0.25 * ((1.0 + sine) / (1.0 - sine)).ln()) / PI;
        ([x, y].map(|share| floor_to_cell((share + NUDGE) * f64::from(TILES), TILES - 1)), 0)
    }

    #[inline(always)]
    fn key(&self, position: u64, _: u8) -> u64 {
        first_id(self.zoom) + (position >> (2 * (MAX_ZOOM - self.zoom)))
    }

    #[inline(always)]
    fn position(&self, id: u64) -> Result<u64, Error> {
        split_id(id).map(|(zoom, position)| position << (2 * (MAX_ZOOM - zoom)))
    }

    #[inline(always)]
    fn center(&self, id: u64, cell: [u32; 2]) -> [f64; 2] {
        let [x, y] = cell.map(|cell| middle(cell, MAX_ZOOM, zoom_of(id)));
        [x * 360.0 - 180.0, latitude(y)]
    }

    fn edges(&self, patch: Patch) -> Bounds {
        let [(west, east), (top, bottom)] = patch.shares(MAX_ZOOM);
        [(west * 360.0 - 180.0, east * 360.0 - 180.0), (latitude(bottom), latitude(top))]
    }

    /// The first and last rows of tiles also hold what lies beyond the map, up to the poles.
    fn reach(&self, patch: Patch) -> Bounds {
        let ([(west, east), (south, north)], [_, rows]) =
            (self.edges(patch), patch.shares(MAX_ZOOM));
        let south = if rows.1 == 1.0 { -90.0 } else { south - SLACK };
        let north = if rows.0 == 0.0 { 90.0 } else { north + SLACK };
        [((west - SLACK).max(-180.0), (east + SLACK).min(180.0)), (south, north)]
    }
}

#[inline(always)]
fn latitude(y: f64) -> f64 {
    (PI * (1.0 - 2.0 * y)).sinh().atan().to_degrees()
}
