//! What the schemes have in common: point → cell → position along a curve → key, and back.
//!
//! A scheme supplies the outer steps. The middle one is a [`Curve`], so batches use its kernels.
//! Schemes whose keys hold their level use the curve of the deepest level, since a cell's position
//! is the first digits of the position of any cell inside it. A batch can so mix levels.

use crate::Curve;
use crate::error::{Cause, Error};
use crate::kernel::BLOCK;

/// The `(lo, hi)` of x and of y.
pub(super) type Bounds = [(f64, f64); 2];

pub(super) const WORLD: Bounds = [(-180.0, 180.0), (-90.0, 90.0)];
pub(super) const UNBOUNDED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// A block of a projection's curve: the cells that a key or a prefix of keys stands for.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub face: u8,
    /// The lowest cell, and the number of cells along each axis.
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

impl Patch {
    /// The block of `2^bits` positions round one. On a Hilbert curve, `bits` is even.
    #[inline(always)]
    pub fn around(curve: &Curve, face: u8, position: u64, bits: u32) -> Self {
        let (mut cell, size) = ([0u32; 2], [1 << bits.div_ceil(2), 1 << (bits / 2)]);
        crate::point::decode(curve, position.into(), &mut cell);
        Self { face, corner: [cell[0] & !(size[0] - 1), cell[1] & !(size[1] - 1)], size }
    }

    /// Where it starts and ends on each axis, from 0 to 1, on a grid of `depth` bits.
    #[inline(always)]
    pub fn shares(&self, depth: u32) -> Bounds {
        let share = |cell: u32| f64::from(cell) / f64::from(1u32 << depth);
        [0, 1].map(|axis| (share(self.corner[axis]), share(self.corner[axis] + self.size[axis])))
    }
}

/// A scheme's own arithmetic. The methods for one value are inlined into the batch loops.
pub(super) trait Projection {
    fn curve(&self) -> Curve;

    /// The region that the cells cover.
    fn bounds(&self) -> Bounds {
        WORLD
    }

    /// The points that the original system takes.
    fn accepted(&self) -> Bounds {
        self.bounds()
    }

    /// The curve's cell, and the face that it is on, which is 0 for a flat map. It must not panic
    /// on any point, as batches check their points in the same pass.
    fn cell(&self, point: [f64; 2]) -> ([u32; 2], u8);

    fn key(&self, position: u64, face: u8) -> u64;

    /// Checks a key, and gives a position inside the cell that it names.
    fn position(&self, key: u64) -> Result<u64, Error>;

    /// The centre for a valid key, given the curve's cell at its [`position`](Self::position).
    fn center(&self, key: u64, cell: [u32; 2]) -> [f64; 2];

    /// The box of a patch, as the original system gives it. Its east may lie past 180.
    fn edges(&self, patch: Patch) -> Bounds;

    /// A box that holds every point whose cell is in the patch, whatever the rounding.
    fn reach(&self, patch: Patch) -> Bounds;

    #[inline]
    fn encode(&self, point: [f64; 2]) -> Result<u64, Error> {
        self.check_point(point)?;
        let (cell, face) = self.cell(point);
        Ok(self.key(self.curve().encode(&cell)?, face))
    }

    #[inline]
    fn decode(&self, key: u64) -> Result<[f64; 2], Error> {
        let mut cell = [0; 2];
        self.curve().decode(self.position(key)?, &mut cell)?;
        Ok(self.center(key, cell))
    }

    /// The slices have the same length.
    fn encode_columns(&self, [xs, ys]: [&[f64]; 2], keys: &mut [u64]) -> Result<(), Error> {
        let (curve, [x_range, y_range]) = (self.curve(), self.accepted());
        let (mut is, mut js, mut faces) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
        for (start, keys) in (0..).step_by(BLOCK).zip(keys.chunks_mut(BLOCK)) {
            let rows = keys.len();
            let (xs, ys) = (&xs[start..][..rows], &ys[start..][..rows]);
            let (is, js, faces) = (&mut is[..rows], &mut js[..rows], &mut faces[..rows]);
            let all_valid = curve.backend().vectorize(
                #[inline(always)]
                || {
                    let mut valid = true;
                    let cells = is.iter_mut().zip(js.iter_mut()).zip(faces.iter_mut());
                    for ((&x, &y), ((i, j), face)) in xs.iter().zip(ys).zip(cells) {
                        valid &= within(x, x_range) & within(y, y_range);
                        ([*i, *j], *face) = self.cell([x, y]);
                    }
                    valid
                },
            );
            if !all_valid {
                for row in 0..rows {
                    self.check_point([xs[row], ys[row]]).map_err(|e| e.in_row(start + row))?;
                }
            }
            curve.encode_columns(&[&*is, &*js], keys)?;
            keys.iter_mut().zip(faces).for_each(|(key, face)| *key = self.key(*key, *face));
        }
        Ok(())
    }

    /// The slices have the same length.
    fn decode_columns(&self, keys: &[u64], [xs, ys]: [&mut [f64]; 2]) -> Result<(), Error> {
        let curve = self.curve();
        let (mut is, mut js, mut positions) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
        for (start, keys) in (0..).step_by(BLOCK).zip(keys.chunks(BLOCK)) {
            let rows = keys.len();
            for (row, (&key, position)) in keys.iter().zip(&mut positions).enumerate() {
                *position = self.position(key).map_err(|error| error.in_row(start + row))?;
            }
            curve.decode_columns(&positions[..rows], &mut [&mut is[..rows], &mut js[..rows]])?;
            let points = xs[start..].iter_mut().zip(&mut ys[start..]);
            curve.backend().vectorize(
                #[inline(always)]
                || {
                    for ((&key, (&i, &j)), (x, y)) in
                        keys.iter().zip(is.iter().zip(&js)).zip(points)
                    {
                        [*x, *y] = self.center(key, [i, j]);
                    }
                },
            );
        }
        Ok(())
    }

    #[inline]
    fn check_point(&self, point: [f64; 2]) -> Result<(), Error> {
        let Some(axis) = (0..2).find(|&axis| !within(point[axis], self.accepted()[axis])) else {
            return Ok(());
        };
        let (lo, hi) = self.bounds()[axis];
        Err(Cause::OutOfBounds { axis, value: point[axis], lo, hi }.into())
    }
}

#[inline(always)]
fn within(value: f64, (lo, hi): (f64, f64)) -> bool {
    (lo <= value) & (value <= hi)
}

/// How far along its axis, from 0 to 1, the middle of a cell of `bits` bits is. The cell is given by
/// any cell inside it on a grid of `depth` ≤ 31 bits.
#[inline(always)]
pub(super) fn middle(cell: u32, depth: u32, bits: u32) -> f64 {
    let size = 1 << (depth - bits);
    f64::from(2 * (cell & !(size - 1)) + size) / (2u64 << depth) as f64
}
