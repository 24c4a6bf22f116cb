//! S2's map of the sphere: a cube, with a Hilbert curve on each face.
//!
//! A point's direction meets a face at `(u, v)`, from −1 to 1. A quadratic warp, which evens out the
//! cells' areas, turns those into shares from 0 to 1. Odd faces swap the axes, which joins the six
//! curves into one.

use super::projection::{Bounds, Patch, Projection, WORLD, middle};
use super::s2::{self, FACE_SHIFT, MAX_LEVEL};
use crate::Curve;
use crate::error::{Error, check_parameter};
use crate::floor::floor_to_cell;

/// More than the angle by which rounding moves a point, in radians.
const SLACK: f64 = 1e-14;
/// Within this angle of a pole, rounding can put a point of any longitude in a cell at the pole.
pub(super) const POLAR: f64 = 1e-10;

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

    /// The patch that lies some steps of its own size from this one, on the next face if need be.
    /// There is none diagonally past a corner of the cube, where only three cells meet.
    pub fn step(patch: Patch, steps: [i32; 2]) -> Option<Patch> {
        let shares = patch.shares(MAX_LEVEL);
        let moved = [0, 1].map(|axis| {
            let (lo, hi) = shares[axis];
            lo + (f64::from(steps[axis]) + 0.5) * (hi - lo)
        });
        if moved.iter().all(|share| !(0.0..1.0).contains(share)) {
            return None;
        }
        // Just past the edge, the next face sees the other coordinate unchanged.
        let uv = moved.map(|share| unwarp(share.clamp(-SLACK, 1.0 + SLACK)));
        let (cell, face) = cell_towards(from_face(patch.face, oriented(uv, patch.face)));
        Some(Patch { face, corner: cell.map(|cell| cell & !(patch.size[0] - 1)), ..patch })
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
        let (sin_lon, cos_lon) = lon.to_radians().sin_cos();
        let (sin_lat, cos_lat) = lat.to_radians().sin_cos();
        cell_towards([cos_lon * cos_lat, sin_lon * cos_lat, sin_lat])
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
        place(face, uv)
    }

    fn edges(&self, patch: Patch) -> Bounds {
        let [(u0, u1), (v0, v1)] = rectangle(patch);
        let [middle, _] = place(patch.face, [u0.midpoint(u1), v0.midpoint(v1)]);
        // Within a quarter of a face, both angles change one way along each axis. So their extremes
        // are at the corners, or for a whole face at its quarters' corners.
        let is_whole_face = patch.size[0] == 1 << MAX_LEVEL;
        let stops = |lo: f64, hi: f64| [lo, hi].into_iter().chain(is_whole_face.then_some(0.0));
        let [mut lons, mut lats] = [(middle, middle), (f64::INFINITY, f64::NEG_INFINITY)];
        for uv in stops(u0, u1).flat_map(|u| stops(v0, v1).map(move |v| [u, v])) {
            let [lon, lat] = place(patch.face, uv);
            lats = (lats.0.min(lat), lats.1.max(lat));
            if lat.abs() < 90.0 {
                let lon = lon + 360.0 * ((middle - lon) / 360.0).round();
                lons = (lons.0.min(lon), lons.1.max(lon));
            }
        }
        let holds_pole = is_whole_face && lats.1.max(-lats.0) == 90.0;
        [if holds_pole { WORLD[0] } else { lons }, lats]
    }

    /// It may run past ±180, where the points at the other end of the map are meant.
    fn reach(&self, patch: Patch) -> Bounds {
        let [(west, east), (south, north)] = self.edges(patch);
        let (along, cosine) = (SLACK.to_degrees(), north.max(-south).to_radians().cos());
        let across = along / cosine.max(POLAR);
        [(west - across, east + across), ((south - along).max(-90.0), (north + along).min(90.0))]
    }
}

/// The `(lo, hi)` of a patch's u and v.
#[inline(always)]
pub(super) fn rectangle(patch: Patch) -> Bounds {
    oriented(patch.shares(MAX_LEVEL), patch.face).map(|(lo, hi)| (unwarp(lo), unwarp(hi)))
}

/// The u and v at the start, middle and end of a patch. With them come the places of its quarters in
/// the curve's order, as `2 * v + u`, given the first two.
#[inline(always)]
pub(super) fn quarters([first, second]: [Patch; 2]) -> ([[f64; 3]; 2], [usize; 4]) {
    let size = first.size[0];
    let stop = |cell: u32| unwarp(f64::from(cell) / f64::from(1u32 << MAX_LEVEL));
    let stops = |cell: u32| [stop(cell & !size), stop(cell | size), stop((cell | size) + size)];
    let place = |patch: Patch| {
        let [u, v] = oriented(patch.corner, patch.face);
        2 * usize::from(v & size != 0) + usize::from(u & size != 0)
    };
    // The third quarter lies opposite the first, and the fourth opposite the second.
    let places = [place(first), place(second), place(first) ^ 3, place(second) ^ 3];
    let [u, v] = oriented(first.corner, first.face);
    ([stops(u), stops(v)], places)
}

/// A face's normal, and the directions of its u and v.
pub(super) fn frame(face: u8) -> [[f64; 3]; 3] {
    let normal = from_face(face, [0.0; 2]);
    let towards = |uv| core::array::from_fn(|axis| from_face(face, uv)[axis] - normal[axis]);
    [normal, towards([1.0, 0.0]), towards([0.0, 1.0])]
}

#[inline(always)]
fn cell_towards(direction: [f64; 3]) -> ([u32; 2], u8) {
    const CELLS: u32 = 1 << MAX_LEVEL;
    let (face, uv) = to_face(direction);
    let cell = uv.map(|u| floor_to_cell(warp(u) * f64::from(CELLS), CELLS - 1));
    (oriented(cell, face), face)
}

/// The longitude and latitude of a point on a face.
#[inline(always)]
fn place(face: u8, uv: [f64; 2]) -> [f64; 2] {
    // Adding zero turns −0 into 0, so that the centres of the faces have one longitude each.
    let [x, y, z] = from_face(face, uv).map(|component| component + 0.0);
    [y.atan2(x).to_degrees(), z.atan2((x * x + y * y).sqrt()).to_degrees()]
}

#[inline(always)]
fn oriented<T>([i, j]: [T; 2], face: u8) -> [T; 2] {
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
