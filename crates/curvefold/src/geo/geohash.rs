//! Geohashes: Z order on latitude and longitude, five bits to a character.
//!
//! A key has the characters' bits at the top, then zeros, and their number in the low four bits.

use alloc::format;
use alloc::string::String;

use super::projection::{Bounds, Patch, Projection, WORLD, middle};
use super::text::Digits;
use crate::Curve;
use crate::error::{Error, check_parameter};
use crate::floor::floor_to_cell;

pub(super) const MAX_LENGTH: u32 = 12;
/// The bits of an axis at the greatest length.
const DEPTH: u32 = 30;
const LENGTH_BITS: u32 = 4;

static BASE_32: Digits = Digits::new(b"0123456789bcdefghjkmnpqrstuvwxyz");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Geohash {
    length: u32,
    curve: Curve,
}

impl Geohash {
    pub fn new(length: u32) -> Result<Self, Error> {
        check_parameter("the length of a geohash", length, 1, MAX_LENGTH)?;
        Ok(Self { length, curve: Curve::morton(2, DEPTH)? })
    }
}

impl Projection for Geohash {
    fn curve(&self) -> Curve {
        self.curve
    }

    #[inline(always)]
    fn cell(&self, [lon, lat]: [f64; 2]) -> ([u32; 2], u8) {
        ([bisect(lat, WORLD[1]), bisect(lon, WORLD[0])], 0)
    }

    #[inline(always)]
    fn key(&self, position: u64, _: u8) -> u64 {
        join(position >> (5 * (MAX_LENGTH - self.length)), self.length)
    }

    #[inline(always)]
    fn position(&self, key: u64) -> Result<u64, Error> {
        length(key).map(|_| key >> LENGTH_BITS)
    }

    #[inline(always)]
    fn center(&self, key: u64, [lat, lon]: [u32; 2]) -> [f64; 2] {
        // Longitude comes first, so it has the extra bit of an odd length.
        let bits = 5 * stated_length(key);
        let (lon, lat) = (middle(lon, DEPTH, bits.div_ceil(2)), middle(lat, DEPTH, bits / 2));
        [lon * 360.0 - 180.0, lat * 180.0 - 90.0]
    }

    fn edges(&self, patch: Patch) -> Bounds {
        let [(south, north), (west, east)] = patch.shares(DEPTH);
        [(west * 360.0 - 180.0, east * 360.0 - 180.0), (south * 180.0 - 90.0, north * 180.0 - 90.0)]
    }

    /// Edges are exact, and each belongs to the cell above it, if there is one.
    fn reach(&self, patch: Patch) -> Bounds {
        let edges = self.edges(patch);
        let open = |(lo, hi): (f64, f64), end| (lo, if hi == end { hi } else { hi.next_down() });
        [0, 1].map(|axis| open(edges[axis], WORLD[axis].1))
    }
}

/// The cell that halving the range again and again finds. Scaling alone would round a value just
/// below an edge up to it. But edges are exact floats, so comparing with the nearest settles it.
#[inline(always)]
fn bisect(value: f64, (lo, hi): (f64, f64)) -> u32 {
    const CELLS: u32 = 1 << DEPTH;
    let size = (hi - lo) / f64::from(CELLS);
    let edge = floor_to_cell((value - lo) * (1.0 / size) + 0.5, CELLS - 1);
    edge.wrapping_sub(u32::from(value < lo + f64::from(edge.cast_signed()) * size))
}

#[inline(always)]
pub(super) fn join(digits: u64, length: u32) -> u64 {
    digits << (64 - 5 * length) | u64::from(length)
}

#[inline(always)]
fn stated_length(key: u64) -> u32 {
    key as u32 % (1 << LENGTH_BITS)
}

/// The number of characters in a valid key.
#[inline(always)]
pub(super) fn length(key: u64) -> Result<u32, Error> {
    let length = stated_length(key);
    if (1..=MAX_LENGTH).contains(&length) && join(key >> (64 - 5 * length), length) == key {
        return Ok(length);
    }
    let message = format!(
        "{key:#018x} is no geohash key: it must end in a length from 1 to {MAX_LENGTH}, with zeros \
         between that and the characters"
    );
    Err(Error::out_of_range(message))
}

pub(super) fn write(key: u64, text: &mut String) {
    let length = stated_length(key);
    BASE_32.write(key >> (64 - 5 * length), length, text);
}

pub(super) fn parse(text: &str) -> Option<u64> {
    let digits = BASE_32.parse(text, MAX_LENGTH)?;
    (!text.is_empty()).then(|| join(digits, text.len() as u32))
}
