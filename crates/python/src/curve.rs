//! `Curve`, for one point and for blocks.

use curvefold::internal::CurveKind;
use curvefold::{Coordinate, Error};
use curvefold_table::keys::AnyCurve;
use numpy::{Element, PyReadwriteArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::block::{Block, holds, with_coordinate_type, with_type};
use crate::cover::{Cover, Shape};
use crate::errors::OrRaise;
use crate::plain::plain_ints;
use crate::region::Region;
use crate::whole::{whole, wholes};

#[pyclass(frozen, module = "curvefold._native")]
pub struct Curve(AnyCurve);

#[pymethods]
impl Curve {
    /// This and `morton` take a list with the bits of each axis, or of all.
    #[staticmethod]
    fn hilbert(axes: &Bound<PyAny>, bits: &Bound<PyAny>) -> PyResult<Self> {
        Self::of_bits(CurveKind::Hilbert, axes, bits)
    }

    #[staticmethod]
    fn morton(axes: &Bound<PyAny>, bits: &Bound<PyAny>) -> PyResult<Self> {
        Self::of_bits(CurveKind::Morton, axes, bits)
    }

    #[staticmethod]
    fn gilbert(width: &Bound<PyAny>, height: &Bound<PyAny>) -> PyResult<Self> {
        let (width, height) = (whole("the width", width)?, whole("the height", height)?);
        curvefold::Curve::gilbert(width, height).map(AnyCurve::Narrow).map(Self).or_raise()
    }

    #[staticmethod]
    fn gilbert3d(
        width: &Bound<PyAny>,
        height: &Bound<PyAny>,
        depth: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let (width, height) = (whole("the width", width)?, whole("the height", height)?);
        let curve = curvefold::Curve::gilbert3d(width, height, whole("the depth", depth)?);
        curve.map(AnyCurve::Narrow).map(Self).or_raise()
    }

    fn bits(&self) -> Vec<u32> {
        self.0.bits()
    }

    fn key_bits(&self) -> usize {
        self.0.key_bits()
    }

    fn key_bytes(&self) -> usize {
        self.0.key_bytes()
    }

    fn sides(&self) -> Vec<u128> {
        self.0.sides()
    }

    /// This and `decode` leave to the batches what they give `None` for.
    fn encode(&self, point: &Bound<PyAny>) -> PyResult<Option<u128>> {
        let AnyCurve::Narrow(curve) = &self.0 else { return Ok(None) };
        plain_ints(point).map(|point| curve.encode(&point)).transpose().or_raise()
    }

    fn decode<'py>(&self, py: Python<'py>, key: u128) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let AnyCurve::Narrow(curve) = &self.0 else { return Ok(None) };
        let mut point = vec![0u64; curve.axes()];
        curve.decode(key, &mut point).or_raise()?;
        PyTuple::new(py, point).map(Some)
    }

    fn encode_block(&self, block: Block) -> PyResult<()> {
        with_coordinate_type!(block.input()?, C => self.encode_from::<C>(&block))
    }

    fn decode_block(&self, block: Block) -> PyResult<()> {
        with_coordinate_type!(block.output()?, C => self.decode_into::<C>(&block))
    }

    /// Writes the cells of a curve of two or three axes, from a key on.
    fn walk_block(&self, first: usize, mut cells: PyReadwriteArray2<u32>) -> PyResult<()> {
        let (curve, py) = (self.0.narrow("walks").or_raise()?, cells.py());
        let cells = cells.as_slice_mut()?;
        match curve.axes() {
            2 => py.detach(|| walk::<2>(&curve, first, cells)).or_raise(),
            _ => py.detach(|| walk::<3>(&curve, first, cells)).or_raise(),
        }
    }

    fn region(
        &self,
        lo: &Bound<PyAny>,
        hi: &Bound<PyAny>,
        wrap: &Bound<PyAny>,
    ) -> PyResult<Region> {
        let (lo, hi) = (wholes("a coordinate", lo)?, wholes("a coordinate", hi)?);
        let (curve, wrap) = (self.with_ranges()?, wholes("a wrapping axis", wrap)?);
        Ok(Region(curve.region(&lo, &hi, &wrap).or_raise()?, curve))
    }

    fn cover(&self, shape: &Shape, max_ranges: &Bound<PyAny>) -> PyResult<Cover> {
        let curve = self.with_ranges()?;
        Cover::on_curve(curve, max_ranges, |cap| curve.cover(&shape.0, cap))
    }

    fn bounding_box(&self, start: &Bound<PyAny>, end: &Bound<PyAny>) -> PyResult<[Vec<u64>; 2]> {
        let curve = self.with_ranges()?;
        let (mut lo, mut hi) = (vec![0; curve.axes()], vec![0; curve.axes()]);
        let (start, end): (u128, u128) = (whole("start", start)?, whole("end", end)?);
        curve.bounding_box(start, end, &mut lo, &mut hi).or_raise()?;
        Ok([lo, hi])
    }

    fn neighbor(
        &self,
        key: &Bound<PyAny>,
        axis: &Bound<PyAny>,
        steps: &Bound<PyAny>,
    ) -> PyResult<Option<u128>> {
        let curve = self.0.narrow("neighbours").or_raise()?;
        let (key, axis) = (whole("the key", key)?, whole("the axis", axis)?);
        curve.neighbor(key, axis, whole("steps", steps)?).or_raise()
    }
}

/// numpy has no integer of over 64 bits, so such keys come and go as bytes.
impl Curve {
    fn of_bits(kind: CurveKind, axes: &Bound<PyAny>, bits: &Bound<PyAny>) -> PyResult<Self> {
        AnyCurve::new(kind, whole("axes", axes)?, &wholes("bits", bits)?).map(Self).or_raise()
    }

    pub fn with_ranges(&self) -> PyResult<curvefold::Curve> {
        self.0.narrow("ranges").or_raise()
    }

    fn encode_from<C: Coordinate + Element>(&self, block: &Block) -> PyResult<()> {
        if holds::<u8>(block.output()?) {
            return block.run::<C, u8>(|points, bytes| self.0.encode_bytes(points, bytes[0]));
        }
        let curve = self.0.narrow("integers").or_raise()?;
        with_type!(block.output()?, K in [u64, u32] else i64 => {
            block.run::<C, K>(|points, keys| AnyCurve::encode_numbers(&curve, points, keys[0]))
        })
    }

    fn decode_into<C: Coordinate + Element>(&self, block: &Block) -> PyResult<()> {
        if holds::<u8>(block.input()?) {
            return block.run::<u8, C>(|bytes, points| self.0.decode_bytes(bytes[0], points));
        }
        let curve = self.0.narrow("integers").or_raise()?;
        with_type!(block.input()?, K in [u64, u32] else i64 => {
            block.run::<K, C>(|keys, points| AnyCurve::decode_numbers(&curve, keys[0], points))
        })
    }
}

fn walk<const AXES: usize>(
    curve: &curvefold::Curve,
    first: usize,
    cells: &mut [u32],
) -> Result<(), Error> {
    let (mut walk, (cells, _)) = (curve.walk::<u32, AXES>()?, cells.as_chunks_mut());
    if let Some(before) = first.checked_sub(1) {
        walk.nth(before);
    }
    // Cut from both ends, as `take` or `zip` would make it go by `next`, which is slower.
    if let Some(after) = (curve.last_key() as usize).checked_sub(first + cells.len()) {
        walk.nth_back(after);
    }
    walk.enumerate().for_each(|(index, cell)| cells[index] = cell);
    Ok(())
}
