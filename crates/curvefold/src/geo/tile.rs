//! The names of a map tile: PMTiles id, `z/x/y` and quadkey.
//!
//! An id is the number of tiles at lower zooms, plus the tile's Hilbert key at its own.

use alloc::string::String;

use super::text::{Digits, append};
use crate::Curve;
use crate::error::{Error, Role, check_parameter};
use crate::number::check_value;

pub(super) const MAX_ZOOM: u32 = 31;

static BASE_4: Digits = Digits::new(b"0123");

/// The PMTiles id of tile `[x, y]`, where y = 0 is in the north.
///
/// ```
/// assert_eq!(curvefold::geo::tile_id(6, [30, 57])?, 3090);
/// assert_eq!(curvefold::geo::tile_from_id(3090)?, (6, [30, 57]));
/// # Ok::<(), curvefold::Error>(())
/// ```
///
/// # Errors
///
/// If the zoom is above 31, or x or y is `2^zoom` or more.
pub fn tile_id(zoom: u32, tile: [u32; 2]) -> Result<u64, Error> {
    check_parameter("the zoom", zoom, 0, MAX_ZOOM)?;
    for (axis, coordinate) in tile.into_iter().enumerate() {
        check_value(coordinate, (1 << zoom) - 1, Role::Axis(axis))?;
    }
    // A curve has at least one bit. The one tile of zoom 0 is the first of that curve.
    Ok(first_id(zoom) + Curve::hilbert(2, zoom.max(1))?.encode::<u64>(&tile)?)
}

/// The zoom and the tile `[x, y]` that have this PMTiles id.
///
/// # Errors
///
/// If the id is past the last tile of zoom 31.
pub fn tile_from_id(id: u64) -> Result<(u32, [u32; 2]), Error> {
    let (zoom, position) = split_id(id)?;
    let mut tile = [0; 2];
    Curve::hilbert(2, zoom.max(1))?.decode(position, &mut tile)?;
    Ok((zoom, tile))
}

#[inline]
pub(super) fn first_id(zoom: u32) -> u64 {
    (((1u128 << (2 * zoom)) - 1) as u64) / 3
}

/// The inverse of [`first_id`], for a valid id. In integers, as a float's logarithm is off at edges.
#[inline]
pub(super) fn zoom_of(id: u64) -> u32 {
    (3 * id + 1).ilog2() / 2
}

/// The zoom, and the position along that zoom's curve.
#[inline]
pub(super) fn split_id(id: u64) -> Result<(u32, u64), Error> {
    check_value(id, (first_id(MAX_ZOOM + 1) - 1).into(), Role::Key)?;
    let zoom = zoom_of(id);
    Ok((zoom, id - first_id(zoom)))
}

pub(super) fn write_path(id: u64, text: &mut String) -> Result<(), Error> {
    let (zoom, [x, y]) = tile_from_id(id)?;
    append(text, format_args!("{zoom}/{x}/{y}"));
    Ok(())
}

pub(super) fn parse_path(path: &str) -> Option<u64> {
    let mut parts = path.splitn(3, '/').map(|part| part.parse().ok());
    tile_id(parts.next()??, [parts.next()??, parts.next()??]).ok()
}

pub(super) fn write_quadkey(id: u64, text: &mut String) -> Result<(), Error> {
    let (zoom, tile) = tile_from_id(id)?;
    BASE_4.write(Curve::morton(2, MAX_ZOOM)?.encode(&tile)?, zoom, text);
    Ok(())
}

pub(super) fn parse_quadkey(quadkey: &str) -> Option<u64> {
    let mut tile = [0; 2];
    Curve::morton(2, MAX_ZOOM).ok()?.decode(BASE_4.parse(quadkey, MAX_ZOOM)?, &mut tile).ok()?;
    tile_id(quadkey.len() as u32, tile).ok()
}
