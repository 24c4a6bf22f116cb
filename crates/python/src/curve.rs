//! `Curve`, for one point and for blocks.

use curvefold::{Coordinate, Error, Key};
use numpy::Element;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::block::{Block, holds, is_interleaved, with_coordinate_type, with_type};
use crate::cover::{Cover, Shape};
use crate::errors::OrRaise;
use crate::plain::plain_ints;
use crate::region::Region;
use crate::whole::{whole, wholes};

#[pyclass(frozen, module = "curvefold._native")]
pub struct Curve(pub curvefold::Curve);

#[pymethods]
impl Curve {
    #[staticmethod]
    fn hilbert(axes: &Bound<PyAny>, bits: &Bound<PyAny>) -> PyResult<Self> {
        curvefold::Curve::hilbert(whole("axes", axes)?, whole("bits", bits)?).map(Self).or_raise()
    }

    #[staticmethod]
    fn morton(axes: &Bound<PyAny>, bits: &Bound<PyAny>) -> PyResult<Self> {
        curvefold::Curve::morton(whole("axes", axes)?, whole("bits", bits)?).map(Self).or_raise()
    }

    #[staticmethod]
    fn gilbert(width: &Bound<PyAny>, height: &Bound<PyAny>) -> PyResult<Self> {
        let (width, height) = (whole("the width", width)?, whole("the height", height)?);
        curvefold::Curve::gilbert(width, height).map(Self).or_raise()
    }

    fn bits(&self) -> u32 {
        self.0.bits()
    }

    fn key_bits(&self) -> u32 {
        self.0.key_bits()
    }

    fn last_key(&self) -> u128 {
        self.0.last_key()
    }

    fn sides(&self) -> Vec<u128> {
        self.0.sides().collect()
    }

    fn encode(&self, point: &Bound<PyAny>) -> PyResult<Option<u128>> {
        plain_ints(point).map(|point| self.0.encode(&point)).transpose().or_raise()
    }

    fn decode<'py>(&self, py: Python<'py>, key: u128) -> PyResult<Bound<'py, PyTuple>> {
        let mut point = vec![0u64; self.0.axes()];
        self.0.decode(key, &mut point).or_raise()?;
        PyTuple::new(py, point)
    }

    fn encode_block(&self, block: Block) -> PyResult<()> {
        with_coordinate_type!(block.input()?, C => self.encode_from::<C>(&block))
    }

    fn decode_block(&self, block: Block) -> PyResult<()> {
        with_coordinate_type!(block.output()?, C => self.decode_into::<C>(&block))
    }

    fn region(
        &self,
        lo: &Bound<PyAny>,
        hi: &Bound<PyAny>,
        wrap: &Bound<PyAny>,
    ) -> PyResult<Region> {
        let (lo, hi) = (wholes("a coordinate", lo)?, wholes("a coordinate", hi)?);
        self.0
            .region(&lo, &hi, &wholes("a wrapping axis", wrap)?)
            .map(|region| Region(region, self.0))
            .or_raise()
    }

    fn cover(&self, shape: &Shape, max_ranges: &Bound<PyAny>) -> PyResult<Cover> {
        Cover::on_curve(self.0, max_ranges, |cap| self.0.cover(&shape.0, cap))
    }

    fn bounding_box(&self, start: &Bound<PyAny>, end: &Bound<PyAny>) -> PyResult<[Vec<u64>; 2]> {
        let (mut lo, mut hi) = (vec![0; self.0.axes()], vec![0; self.0.axes()]);
        let (start, end): (u128, u128) = (whole("start", start)?, whole("end", end)?);
        self.0.bounding_box(start, end, &mut lo, &mut hi).or_raise()?;
        Ok([lo, hi])
    }

    fn neighbor(
        &self,
        key: &Bound<PyAny>,
        axis: &Bound<PyAny>,
        steps: &Bound<PyAny>,
    ) -> PyResult<Option<u128>> {
        let (key, axis) = (whole("the key", key)?, whole("the axis", axis)?);
        self.0.neighbor(key, axis, whole("steps", steps)?).or_raise()
    }
}

/// numpy has no 128-bit integer, so such keys come and go as 16 big-endian bytes.
impl Curve {
    fn encode_from<C: Coordinate + Element>(&self, block: &Block) -> PyResult<()> {
        let interleaved = is_interleaved(block.input()?);
        if holds::<u8>(block.output()?) {
            return block.run::<C, u8>(|points, bytes| {
                let (bytes, _) = bytes[0].as_chunks_mut();
                let mut keys = vec![0u128; bytes.len()];
                self.encode_rows(interleaved, points, &mut keys)?;
                bytes.iter_mut().zip(keys).for_each(|(bytes, key)| *bytes = key.to_be_bytes());
                Ok(())
            });
        }
        with_type!(block.output()?, K in [u64, u32] else i64 => {
            block.run::<C, K>(|points, keys| self.encode_rows(interleaved, points, keys[0]))
        })
    }

    fn decode_into<C: Coordinate + Element>(&self, block: &Block) -> PyResult<()> {
        let interleaved = is_interleaved(block.output()?);
        if holds::<u8>(block.input()?) {
            return block.run::<u8, C>(|bytes, points| {
                let (bytes, _) = bytes[0].as_chunks();
                let keys: Vec<_> = bytes.iter().copied().map(u128::from_be_bytes).collect();
                self.decode_rows(interleaved, &keys, points)
            });
        }
        with_type!(block.input()?, K in [u64, u32] else i64 => {
            block.run::<K, C>(|keys, points| self.decode_rows(interleaved, keys[0], points))
        })
    }

    fn encode_rows<C: Coordinate>(
        &self,
        interleaved: bool,
        points: &[&[C]],
        keys: &mut [impl Key],
    ) -> Result<(), Error> {
        match interleaved {
            true => self.0.encode_points(points[0], keys),
            false => self.0.encode_columns(points, keys),
        }
    }

    fn decode_rows<C: Coordinate>(
        &self,
        interleaved: bool,
        keys: &[impl Key],
        points: &mut [&mut [C]],
    ) -> Result<(), Error> {
        match interleaved {
            true => self.0.decode_points(keys, points[0]),
            false => self.0.decode_columns(keys, points),
        }
    }
}
