//! S2's map of the sphere: a cube, with a Hilbert curve on each face.
//!
//! A point's direction meets a face at `(u, v)`, from −1 to 1. A quadratic warp, which evens out the
//! cells' areas, turns those into shares from 0 to 1. Odd faces swap the axes, which joins the six
//! curves into one.

use super::projection::{Bounds, Projection, middle};
use super::s2::{self, FACE_SHIFT, MAX_LEVEL};
use crate::Curve;
use crate::error::{Error, check_parameter};
use crate::floor::floor_to_cell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sphere {
    /// The 1 that ends an id of the chosen level.
    end_bit: u64,
    curve: Curve,
}

impl Sphere {
    pub fn new(level: u32) -> Result<Self, Error> {
        check_parameter("the level of an S2 cell", level, 0, MAX_LEVEL)?;
        Ok(Self { end_bit: 1 << (2 * (MAX_LEVEL - level)), curve: Curve::hilbert(2, MAX_LEVEL)? })
    }
}

impl Projection for Sphere {
    fn curve(&self) -> Curve {
        self.curve
    }

    fn accepted(&self) -> Bounds {
        [(f64::MIN, f64::MAX); 2]
    }

    #[inline(always)]
    fn cell(&self, [lon, lat]: [f64; 2]) -> ([u32; 2], u8) {
        const CELLS: u32 = 1 << MAX_LEVEL;
        let (sin_lon, cos_lon) = lon.to_radians().sin_cos();
        let (sin_lat, cos_lat) = lat.to_radians().sin_cos();
        let (face, uv) = to_face([cos_lon * cos_lat, sin_lon * cos_lat, sin_lat]);
        let cell = uv.map(|u| floor_to_cell(warp(u) * f64::from(CELLS), CELLS - 1));
        (oriented(cell, face), face)
    }

    #[inline(always)]
    fn key(&self, position: u64, face: u8) -> u64 {
        (u64::from(face) << FACE_SHIFT | position << 1) & !(self.end_bit - 1) | self.end_bit
    }

    #[inline(always)]
    fn position(&self, id: u64) -> Result<u64, Error> {
        s2::level(id).map(|_| (id % (1 << FACE_SHIFT)) >> 1)
    }

    #[inline(always)]
    fn center(&self, id: u64, cell: [u32; 2]) -> [f64; 2] {
        let (face, level) = ((id >> FACE_SHIFT) as u8, MAX_LEVEL - id.trailing_zeros() / 2);
        let uv = oriented(cell, face).map(|cell| unwarp(middle(cell, MAX_LEVEL, level)));
        // Adding zero turns −0 into 0, so that the centres of the faces have one longitude each.
        let [x, y, z] = from_face(face, uv).map(|component| component + 0.0);
        [y.atan2(x).to_degrees(), z.atan2((x * x + y * y).sqrt()).to_degrees()]
    }
}

#[inline(always)]
fn oriented([i, j]: [u32; 2], face: u8) -> [u32; 2] {
    if face.is_multiple_of(2) { [i, j] } else { [j, i] }
}

#[inline(always)]
fn to_face(direction @ [x, y, z]: [f64; 3]) -> (u8, [f64; 2]) {
    // The largest component chooses the face, and the later axis wins a tie.
    let axis = usize::from(y.abs() >= x.abs());
    let axis = if z.abs() >= direction[axis].abs() { 2 } else { axis };
    let face = axis + 3 * usize::from(direction[axis] < 0.0);
    let across = [[y, z], [-x, z], [-x, -y], [z, y], [z, -x], [-y, -x]][face];
    (face as u8, across.map(|component| component / direction[axis]))
}

#[inline(always)]
fn from_face(face: u8, [u, v]: [f64; 2]) -> [f64; 3] {
    [[1.0, u, v], [-u, 1.0, v], [-u, -v, 1.0], [-1.0, -v, -u], [v, -1.0, -u], [v, u, -1.0]]
        [usize::from(face)]
}

#[inline(always)]
fn warp(u: f64) -> f64 {
    let share = 0.5 * (1.0 + 3.0 * u.abs()).sqrt();
    if u >= 0.0 { share } else { 1.0 - share }
}

#[inline(always)]
fn unwarp(share: f64) -> f64 {
    let far = share.max(1.0 - share);
    ((1.0 / 3.0) * (4.0 * far * far - 1.0)).copysign(share - 0.5)
}
